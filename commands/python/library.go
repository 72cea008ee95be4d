package python

import (
	"context"
	"embed"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/internal/text/timefmt"
	"github.com/vbash-dev/vbash/vfs"
)

// The library is a read-only file system that only Python sees, laid over these folders.
const (
	libraryDir = "/usr/lib/python3.14"
	scriptDir  = libraryDir + "/scripts"
	zoneDir    = "/usr/share/zoneinfo"
)

func inLibrary(name string) bool {
	if !strings.HasPrefix(name, "/usr/") {
		return false
	}
	name = path.Clean(name) + "/"
	return strings.HasPrefix(name, libraryDir+"/") || strings.HasPrefix(name, zoneDir+"/")
}

// own is the Python that fits the standard library to the sandbox. Its files take the
// place of those of the same names.
//
//go:embed all:lib
var own embed.FS

// ownSources returns the part of own that a started interpreter has run.
func ownSources() []byte {
	var all []byte
	for _, name := range []string{"__init__", "system"} {
		source, _ := own.ReadFile("lib/_vbash/" + name + ".py") // it is embedded
		all = append(all, source...)
	}
	return all
}

// amendment returns a line to add to the end of a standard module, or "". The module of
// lib/_vbash that the line imports changes the standard one, and only if that is used.
func amendment(file string) string {
	name, ok := map[string]string{
		"asyncio/selector_events.py": "eventloop",
		"hashlib.py":                 "hashes",
		"http/client.py":             "web",
		"locale.py":                  "locales",
		"zoneinfo/_common.py":        "zones",
		"socket.py":                  "sockets",
		"subprocess.py":              "children",
	}[strings.TrimPrefix(file, libraryDir+"/")]
	if !ok {
		return ""
	}
	return "\n__import__('_vbash." + name + "', fromlist=['amend']).amend(globals())\n"
}

// compiler returns the bytecode of a file.
type compiler func(ctx context.Context, name string, source []byte) ([]byte, error)

// newLibrary returns the library. With a compiler, each module has its .pyc file, which
// is made when it is first opened.
func newLibrary(standard fs.FS, packages []fs.FS, scripts map[string]string, compile compiler) vfs.FS {
	ours, _ := fs.Sub(own, "lib") // the name is valid
	root := folder{[]fs.FS{ours, standard}, ".", libraryDir, compile}
	library, _ := vfs.NewLazy(map[string]vfs.Lazy{ // the names are clean
		zoneDir: {List: folder{layers: []fs.FS{timefmt.Database()}, dir: "."}.list},
		libraryDir: {List: func(ctx context.Context) (map[string]vfs.Lazy, error) {
			entries, err := root.list(ctx)
			for _, name := range []string{"_pyodide", "pyodide", "ctypes"} { // these need JavaScript
				delete(entries, name)
			}
			// The name of this file depends on sys.platform.
			entries["_sysconfigdata__linux_wasm32-emscripten.py"] = entries["_sysconfigdata__emscripten_wasm32-emscripten.py"]
			entries["lib-dynload"] = vfs.Lazy{List: folder{}.list}
			entries["site-packages"] = vfs.Lazy{List: folder{packages, ".", libraryDir + "/site-packages", compile}.list}
			for name, source := range scripts {
				entries[path.Base(scriptDir)+"/"+name] = vfs.Lazy{Load: func(context.Context) ([]byte, error) { return []byte(source), nil }}
			}
			return entries, err
		}},
	})
	return library
}

// folder is the same directory in several file systems, of which the first wins.
type folder struct {
	layers  []fs.FS
	dir     string
	place   string // where Python sees it
	compile compiler
}

func (f folder) list(context.Context) (map[string]vfs.Lazy, error) {
	entries := map[string]vfs.Lazy{}
	for _, layer := range slices.Backward(f.layers) {
		list, _ := fs.ReadDir(layer, f.dir) // most layers do not have it
		for _, entry := range list {
			info, err := entry.Info()
			if entry.Type()&fs.ModeSymlink != 0 {
				info, err = fs.Stat(layer, path.Join(f.dir, entry.Name()))
			}
			if err == nil && entry.Name() != "__pycache__" {
				f.add(entries, layer, entry.Name(), info)
			}
		}
	}
	return entries, nil
}

func (f folder) add(entries map[string]vfs.Lazy, layer fs.FS, name string, info fs.FileInfo) {
	file, place := path.Join(f.dir, name), path.Join(f.place, name)
	if info.IsDir() {
		entries[name] = vfs.Lazy{List: folder{f.layers, file, place, f.compile}.list}
		return
	}
	load := func(context.Context) ([]byte, error) {
		source, err := fs.ReadFile(layer, file)
		return append(source, amendment(place)...), err
	}
	entries[name] = vfs.Lazy{Size: info.Size() + int64(len(amendment(place))), Load: load}
	if module, ok := strings.CutSuffix(name, ".py"); ok && f.compile != nil {
		entries["__pycache__/"+module+".cpython-314.pyc"] = vfs.Lazy{Load: func(ctx context.Context) ([]byte, error) {
			source, err := load(ctx)
			if err != nil {
				return nil, err
			}
			return f.compile(ctx, place, source)
		}}
	}
}
