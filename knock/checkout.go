package knock

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/knock/internal/bundle"
	"github.com/vbash-dev/vbash/knock/internal/jsonx"
	"github.com/vbash-dev/vbash/knock/internal/resource"
	"github.com/vbash-dev/vbash/vfs"
)

// record is what was last loaded or saved, kept in the sandbox as
// .knock/KIND/KEY.json. It holds digests and no copy, since a copy would turn up in
// every grep -r, and be changed by every sed that follows one.
type record struct {
	Version int               `json:"version"`
	Content string            `json:"content"` // the digest of the resource on the server
	Files   map[string]string `json:"files"`   // the SHA-256 of each file
}

const recordVersion = 1

// checkout is the files of one resource, as they are now.
type checkout struct {
	ref          resource.Ref
	account, dir folder
	record       record         // zero if it was never loaded
	bundle       *bundle.Bundle // nil if there is no main file
	problems     []bundle.Problem
	present      []string // every file in dir that could be the bundle's
}

func (a *Account) folder(ctx context.Context, fsys vfs.FS) folder { return folder{ctx, fsys, a.dir} }

// withCheckout reads a resource's files, and keeps this process's other loads and
// upserts of it waiting until f returns.
func (a *Account) withCheckout(account folder, ref resource.Ref, f func(*checkout) error) error {
	return a.locks.with(account.ctx, ref.String(), func() error {
		c, err := readCheckout(account, ref)
		if err != nil {
			return err
		}
		return f(c)
	})
}

func readCheckout(account folder, ref resource.Ref) (*checkout, error) {
	if err := ref.Check(); err != nil {
		return nil, err
	}
	c := &checkout{ref: ref, account: account, dir: account.sub(ref.Dir())}
	return c, errors.Join(context.Cause(account.ctx), c.readRecord(), c.readBundle())
}

func (c *checkout) recordName() string { return ".knock/" + c.ref.String() + ".json" }

// readRecord takes a damaged record for none, after which nothing is overwritten unasked.
func (c *checkout) readRecord() error {
	data, _ := c.account.read(c.recordName(), maxBundleBytes)
	err := json.Unmarshal(data, &c.record)
	if c.record.Version > recordVersion {
		return fmt.Errorf("%s has format version %d, and this build reads up to %d", c.account.path(c.recordName()), c.record.Version, recordVersion)
	}
	if err != nil {
		c.record = record{}
	}
	return nil
}

func (c *checkout) readBundle() (err error) {
	mains := []string{c.ref.Kind.Main}
	if c.ref.Kind == resource.Translation { // its folder is shared with the other namespaces
		mains = []string{c.ref.Key + ".json", c.ref.Key + ".po"}
		c.present = jsonx.Filter(mains, c.dir.has)
	} else if c.present, err = c.dir.list(); err != nil {
		return err
	}
	mains = jsonx.Filter(mains, c.dir.has)
	if len(mains) == 0 {
		return nil
	}
	room := maxBundleBytes
	c.bundle, c.problems = bundle.Read(c.ref.Kind, mains[0], func(name string) ([]byte, error) {
		data, err := c.dir.read(name, room)
		room -= len(data)
		if err != nil {
			return nil, errors.New(vfs.Reason(err))
		}
		return data, nil
	})
	if len(mains) > 1 {
		c.problems = append(c.problems, bundle.Problem{File: mains[1], Message: "there is " + mains[0] + " too; keep one"})
	}
	return nil
}

// format is the one to ask the server for: a translation's, or else none.
func (c *checkout) format() string {
	switch {
	case c.ref.Kind != resource.Translation:
		return ""
	case c.bundle != nil && path.Ext(c.bundle.Main) == ".po":
		return "po"
	}
	return "json"
}

// changedFormat reports whether a translation was loaded as JSON and is now a .po file, or the reverse.
func (c *checkout) changedFormat() bool {
	return c.ref.Kind == resource.Translation && c.bundle != nil && c.record.Content != "" && c.record.Files[c.bundle.Main] == ""
}

// pristine reports whether a file is as the last load or upsert left it.
func (c *checkout) pristine(name string) bool {
	if c.record.Files[name] == "" {
		return false
	}
	data, err := c.dir.read(name, maxBundleBytes)
	return err == nil && jsonx.Sum(data) == c.record.Files[name]
}

// used reports whether the bundle refers to a file.
func (c *checkout) used(name string) bool {
	if c.bundle == nil {
		return false
	}
	_, ok := c.bundle.Files[name]
	return ok || name == c.bundle.Main
}

// holds reports whether the files are sound, and have the content with this digest.
func (c *checkout) holds(digest string) bool {
	return c.bundle != nil && c.problems == nil && c.ref.Kind.Digest(c.bundle.Content) == digest
}

// edited lists the bundle's files that are new or changed since the last load or upsert.
func (c *checkout) edited() []string {
	return jsonx.Filter(c.present, func(name string) bool {
		return (c.used(name) || c.record.Files[name] != "") && !c.pristine(name)
	})
}

// replace makes the files those of v. A file that the bundle does not refer to is
// somebody's own, and stays, unless it is a leftover of an earlier load.
func (c *checkout) replace(v jsonx.Value, status string, force bool) (Result, error) {
	others := jsonx.Filter(c.present, func(name string) bool {
		return !c.used(name) && !c.pristine(name) && (!force || c.record.Files[name] == "")
	})
	old := c.bundle
	if c.problems != nil {
		old = nil
	}
	files := bundle.Write(c.ref.Kind, v, old, others)
	if err := c.dir.write(files); err != nil {
		return Result{}, err
	}
	for _, name := range c.present {
		if _, written := files[name]; !written && !slices.Contains(others, name) {
			if err := c.dir.remove(name); err != nil {
				return Result{}, err
			}
		}
	}
	next := record{recordVersion, c.ref.Kind.Digest(v), map[string]string{}}
	for name, data := range files {
		next.Files[name] = jsonx.Sum(data)
	}
	data, err := json.Marshal(next)
	if err != nil {
		return Result{}, err
	}
	return c.result(status, files, others), c.account.write(map[string][]byte{c.recordName(): append(data, '\n')})
}

func (c *checkout) result(status string, files bundle.Files, others []string) Result {
	r := Result{Resource: c.ref.String(), Status: status, Dir: c.dir.dir, Files: slices.Sorted(maps.Keys(files))}
	if len(others) > 0 {
		r.Warnings = []string{`no "field@" refers to these files, so they are not part of the resource: ` + someOf(others)}
	}
	return r
}

func someOf(names []string) string {
	const most = 8
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}

func (c *checkout) invalid(problems []bundle.Problem) error {
	return &InvalidError{c.ref.String(), c.located(problems)}
}

// located gives each problem its file's whole path.
func (c *checkout) located(problems []bundle.Problem) []Problem {
	return jsonx.Map(problems, func(p bundle.Problem) Problem {
		p.File = c.dir.path(p.File)
		return Problem(p)
	})
}

// checkedOut lists the resources of a kind that have files.
func checkedOut(account folder, kind *resource.Kind) ([]resource.Ref, error) {
	dir := account.sub(kind.Name)
	var refs []resource.Ref
	if kind == resource.Translation {
		files, err := dir.list()
		for _, name := range files {
			if key, ok := translationKey(path.Base(name)); ok && !slices.Contains(refs, resource.Ref{Kind: kind, Key: key}) {
				refs = append(refs, resource.Ref{Kind: kind, Key: key})
			}
		}
		return refs, err
	}
	entries, err := dir.fsys.ReadDir(dir.ctx, dir.dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		if dir.has(entry.Name + "/" + kind.Main) {
			refs = append(refs, resource.Ref{Kind: kind, Key: entry.Name})
		}
	}
	return refs, err
}
