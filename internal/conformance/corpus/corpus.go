// Package corpus fetches just-bash's test files, which their licences keep out of
// this repository, and checks them against the pin in fixtures.
package corpus

import (
	"archive/tar"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const maxFileSize = 16 << 20

// Pin names one commit of a repository, and the files to take from it.
type Pin struct {
	Repository string
	Commit     string
	Folder     string            // where in the repository the files' paths start
	Sums       map[string]string // path to SHA-256
}

// ReadPin reads lines of "KEY VALUE" and "SHA256 PATH".
func ReadPin(name string) (Pin, error) {
	data, err := os.ReadFile(name)
	if err != nil {
		return Pin{}, err
	}
	pin := Pin{Sums: map[string]string{}}
	for line := range strings.Lines(string(data)) {
		key, value, _ := strings.Cut(strings.TrimSpace(line), " ")
		value = strings.TrimSpace(value)
		switch {
		case key == "" || key[0] == '#':
		case key == "repository":
			pin.Repository = value
		case key == "commit":
			pin.Commit = value
		case key == "folder":
			pin.Folder = value
		case len(key) == 2*sha256.Size && fs.ValidPath(value):
			pin.Sums[value] = key
		default:
			return Pin{}, fmt.Errorf("%s: cannot read the line %q", name, strings.TrimSpace(line))
		}
	}
	if pin.Repository == "" || pin.Commit == "" || len(pin.Sums) == 0 {
		return Pin{}, fmt.Errorf("%s: a pin needs a repository, a commit and files", name)
	}
	return pin, nil
}

// URL returns the address of the commit's archive.
func (p Pin) URL() string { return p.Repository + "/archive/" + p.Commit + ".tar.gz" }

// Verify checks that dir holds every pinned file, unchanged.
func (p Pin) Verify(dir string) error {
	return p.check(func(name string) ([]byte, error) { return fs.ReadFile(os.DirFS(dir), name) })
}

func (p Pin) check(read func(name string) ([]byte, error)) error {
	for _, name := range slices.Sorted(maps.Keys(p.Sums)) {
		data, err := read(name)
		if err != nil {
			return err
		}
		if sum := fmt.Sprintf("%x", sha256.Sum256(data)); sum != p.Sums[name] {
			return fmt.Errorf("%s has checksum %s, but the pin says %s", name, sum, p.Sums[name])
		}
	}
	return nil
}

// Fetch downloads the archive and puts the pinned files in dir. It writes nothing
// unless all of them are right.
func (p Pin) Fetch(ctx context.Context, dir string) error {
	files, err := p.download(ctx)
	if err == nil {
		err = p.check(func(name string) ([]byte, error) {
			if data, ok := files[name]; ok {
				return data, nil
			}
			return nil, fmt.Errorf("%s is not in the archive", name)
		})
	}
	if err != nil {
		return fmt.Errorf("%s: %w", p.URL(), err)
	}
	for name, data := range files {
		name = filepath.Join(dir, filepath.FromSlash(name))
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, data, 0o644)); err != nil {
			return err
		}
	}
	return nil
}

func (p Pin) download(ctx context.Context) (map[string][]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, p.URL(), nil)
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return nil, errors.New(response.Status)
	}
	unzipped, err := gzip.NewReader(response.Body)
	if err != nil {
		return nil, err
	}
	return p.extract(tar.NewReader(unzipped))
}

func (p Pin) extract(archive *tar.Reader) (map[string][]byte, error) {
	files := map[string][]byte{}
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return files, nil
		}
		if err != nil {
			return nil, err
		}
		_, name, _ := strings.Cut(header.Name, "/") // the top folder is named for the commit
		name, inFolder := strings.CutPrefix(name, p.Folder+"/")
		if _, pinned := p.Sums[name]; inFolder && pinned {
			if files[name], err = io.ReadAll(io.LimitReader(archive, maxFileSize)); err != nil {
				return nil, err
			}
		}
	}
}
