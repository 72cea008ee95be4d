package python

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/bzip2"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/wasm"
	"github.com/vbash-dev/vbash/vfs"
)

// This is the one file of the package that touches the host, and no script reaches it.

const (
	moduleFile  = "pyodide.asm.wasm"
	libraryFile = "python_stdlib.zip"
	npmFile     = "pyodide-" + version + ".tgz"
	releaseFile = "pyodide-core-" + version + ".tar.bz2"
)

// readVerified reads a file of the runtime. The package depends on the layout of this
// very build, so any other is refused.
func readVerified(runtime fs.FS, name string) ([]byte, error) {
	want := map[string]string{
		moduleFile:  "cc36e3cab04fdfc9a63ff13eb52eae2b911bf46c025cc7b281f394bd3de1d5e6",
		libraryFile: "fa1957e5777068fc4f7437f96d860ae2fbe9c19732ba06c84e004ec16dd7dd7a",
	}[name]
	data, err := fs.ReadFile(runtime, name)
	if err != nil {
		return nil, fmt.Errorf("the runtime has no %s: %s", name, vfs.Reason(err))
	}
	if sum := sha256.Sum256(data); hex.EncodeToString(sum[:]) != want {
		return nil, fmt.Errorf("%s is not that of Pyodide %s: its SHA-256 is %x, not %s", name, version, sum, want)
	}
	return data, nil
}

// Open opens a path of the host for [Config]: a folder, a wheel, or an archive of Pyodide
// that ends in .tgz or .tar.bz2.
func Open(name string) (fs.FS, error) {
	info, err := os.Stat(name)
	if err != nil {
		return nil, err
	}
	if info.IsDir() {
		return os.DirFS(name), nil
	}
	data, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	fsys, err := openArchive(name, data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return fsys, nil
}

func openArchive(name string, data []byte) (fs.FS, error) {
	switch r := bytes.NewReader(data); filepath.Ext(name) {
	case ".whl", ".zip":
		return zip.NewReader(r, r.Size())
	case ".bz2":
		return runtimeIn(bzip2.NewReader(r))
	case ".tgz", ".gz":
		unzipped, err := gzip.NewReader(r)
		if err != nil {
			return nil, err
		}
		return runtimeIn(unzipped)
	}
	return nil, errors.New("not a folder, a wheel or an archive of Pyodide")
}

// runtimeIn takes the two files that matter out of a tar archive.
func runtimeIn(r io.Reader) (fs.FS, error) {
	const most = 64 << 20
	ctx, files, found := context.Background(), vfs.NewMemory(), 0
	for archive := tar.NewReader(r); found < 2; {
		header, err := archive.Next()
		if err != nil {
			return nil, fmt.Errorf("not an archive of Pyodide: %w", err)
		}
		if name := path.Base(header.Name); name == moduleFile || name == libraryFile {
			data, err := io.ReadAll(io.LimitReader(archive, most))
			if err := errors.Join(err, vfs.WriteFile(ctx, files, "/"+name, data, 0o644)); err != nil {
				return nil, err
			}
			found++
		}
	}
	return vfs.ToFS(ctx, files), nil
}

// Install returns the runtime: from the path that VBASH_PYODIDE names, or else from the
// cache. If it is not there yet, Install fetches it with the machine's npm, checks its
// digests, and tells progress, which may be nil.
func Install(ctx context.Context, progress io.Writer) (fs.FS, error) {
	if name := os.Getenv("VBASH_PYODIDE"); name != "" {
		runtime, err := Open(name)
		if err != nil {
			return nil, fmt.Errorf("VBASH_PYODIDE: %w", err)
		}
		return runtime, nil
	}
	cache := string(wasm.UserCache())
	if cache == "" {
		return nil, errors.New("there is no folder to install Python in; set VBASH_CACHE or VBASH_PYODIDE")
	}
	dir := filepath.Join(cache, "pyodide-"+version)
	if _, err := os.Stat(dir); err == nil {
		return os.DirFS(dir), nil
	}
	if err := install(ctx, dir, progress); err != nil {
		return nil, fmt.Errorf("cannot install Python: %w", err)
	}
	return os.DirFS(dir), nil
}

// install makes dir appear whole, or not at all.
func install(ctx context.Context, dir string, progress io.Writer) error {
	cache := filepath.Dir(dir)
	if err := os.MkdirAll(cache, 0o700); err != nil {
		return err
	}
	work, err := os.MkdirTemp(cache, "install-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(work) }() // at worst it stays
	archive := filepath.Join(cache, releaseFile)
	if _, err := os.Stat(archive); err != nil {
		archive = filepath.Join(work, npmFile)
		if err := fetch(ctx, work, progress); err != nil {
			return fmt.Errorf("%w\nDownload https://github.com/pyodide/pyodide/releases/download/%s/%s and put it in %s", err, version, releaseFile, cache)
		}
	}
	staged := filepath.Join(work, "runtime")
	if err := unpack(archive, staged); err != nil {
		return err
	}
	if err := os.Rename(staged, dir); !errors.Is(err, fs.ErrExist) { // another process may have been quicker
		return err
	}
	return nil
}

func fetch(ctx context.Context, into string, progress io.Writer) error {
	if _, err := exec.LookPath("npm"); err != nil {
		return errors.New("npm was not found")
	}
	report(progress, "Fetching Pyodide "+version+" (7 MB) with npm. This is done once.")
	npm := exec.CommandContext(ctx, "npm", "pack", "--ignore-scripts", "--no-update-notifier", "--loglevel=error", "pyodide@"+version)
	npm.Dir = into
	if output, err := npm.CombinedOutput(); err != nil {
		return fmt.Errorf("npm pack: %w\n%s", err, strings.TrimSpace(string(output)))
	}
	return nil
}

func unpack(archive, dir string) error {
	runtime, err := Open(archive)
	if err != nil {
		return err
	}
	for _, name := range []string{moduleFile, libraryFile} {
		if _, err := readVerified(runtime, name); err != nil {
			return err
		}
	}
	return os.CopyFS(dir, runtime)
}

func report(progress io.Writer, message string) {
	if progress != nil {
		fmt.Fprintln(progress, message)
	}
}
