package git

import (
	"archive/tar"
	"archive/zip"
	"cmp"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"strings"
	"time"

	"github.com/vbash-dev/vbash/commands/git/internal/store"
)

const archiveOptions = `
--format=FORMAT  tar, tar.gz, tgz or zip
--prefix=TEXT  put TEXT before each name
-o, --output=FILE  write to FILE, whose name may give the format`

// member is a file or a directory of an archive.
type member struct {
	name string
	file
}

func (g *git) archive() int {
	args := g.needArgs(1, anyNumber)
	tree, when, comment := g.need(store.TreeKind, args[0], "not a valid object name: %s"), g.now(), ""
	if id := g.lookupCommit(args[0]); !id.IsZero() {
		when, comment = g.repo.Commit(id).Committer.When, id.String()
	}
	members, format := g.members(tree, g.pathspecHere(args[1:])), "tar"
	for _, known := range []string{"zip", "tgz", "tar.gz"} {
		format = choose(strings.HasSuffix(g.value("output"), "."+known), known, format)
	}
	format = cmp.Or(g.value("format"), format)
	if format != "tar" && format != "zip" && format != "tgz" && format != "tar.gz" {
		g.die("Unknown archive format '%s'", format)
	}
	switch format {
	case "zip":
		g.disk.Must("the archive", g.writeZip(g.Out, members, when, comment))
	case "tar":
		g.disk.Must("the archive", g.writeTar(g.Out, members, when, comment))
	default:
		zipped := gzip.NewWriter(g.Out)
		g.disk.Must("the archive", g.writeTar(zipped, members, when, comment))
		g.disk.Must("the archive", zipped.Close())
	}
	return 0
}

// members lists the files to archive, each after its directories.
func (g *git) members(tree objectID, spec pathspec) (list []member) {
	prefix, listed := g.value("prefix"), map[string]bool{}
	if strings.HasSuffix(prefix, "/") {
		list = append(list, member{prefix, file{Mode: store.Directory}})
	}
	exported := func(name string, isDir bool) bool {
		return spec.filter(name, isDir) && g.attribute(name, "export-ignore") != "set"
	}
	for _, f := range g.repo.Files(tree, exported) {
		name := strings.TrimPrefix(f.Path, g.prefix)
		for end := range len(name) {
			if dir := name[:end+1]; name[end] == '/' && !listed[dir] {
				list, listed[dir] = append(list, member{prefix + dir, file{Mode: store.Directory}}), true
			}
		}
		list = append(list, member{prefix + name + choose(f.Mode == store.Submodule, "/", ""), f})
	}
	for _, p := range spec.unused() {
		g.die("pathspec '%s' did not match any files", p.typed)
	}
	return list
}

func (m member) isDir() bool { return m.Mode.Kind() != store.BlobKind }

func (g *git) writeTar(out io.Writer, members []member, when time.Time, comment string) error {
	w := tar.NewWriter(out)
	if comment != "" {
		if err := w.WriteHeader(&tar.Header{Typeflag: tar.TypeXGlobalHeader, Name: "pax_global_header",
			PAXRecords: map[string]string{"comment": comment}}); err != nil {
			return err
		}
	}
	for _, m := range members {
		mark := g.Meter.Held()
		h := &tar.Header{Name: m.name, Mode: choose[int64](m.Mode == store.Regular, 0o664, 0o775), ModTime: when, Uname: "root", Gname: "root"}
		var data []byte
		if m.Mode == store.Symlink {
			h.Typeflag, h.Linkname, h.Mode = tar.TypeSymlink, string(g.content(m.file)), 0o777
		} else if !m.isDir() {
			data = g.content(m.file)
		}
		h.Size = int64(len(data))
		if err := w.WriteHeader(h); err != nil {
			return err
		}
		if _, err := w.Write(data); err != nil {
			return err
		}
		g.Meter.FreeTo(mark)
	}
	return w.Close()
}

func (g *git) writeZip(out io.Writer, members []member, when time.Time, comment string) error {
	w := zip.NewWriter(out)
	for _, m := range members {
		mark := g.Meter.Held()
		h := &zip.FileHeader{Name: m.name, Method: zip.Deflate, Modified: when}
		h.SetMode(cmp.Or(map[store.Mode]fs.FileMode{store.Regular: 0o644, store.Executable: 0o755, store.Symlink: fs.ModeSymlink | 0o777}[m.Mode],
			fs.ModeDir|0o755))
		body, err := w.CreateHeader(h)
		if err == nil && !m.isDir() {
			_, err = body.Write(g.content(m.file))
		}
		if err != nil {
			return err
		}
		g.Meter.FreeTo(mark)
	}
	return errors.Join(w.SetComment(comment), w.Close())
}
