package vfs

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"maps"
	"slices"
	"strings"
)

// stagePrefix starts the name of a file that waits to take another's place.
const stagePrefix = ".vbash-apply-"

// writer carries out a plan. It calls the target's layer with clean paths, and has
// seen that each folder on their way is one, so no link is followed.
type writer struct {
	*plan
	to     FS
	todo   []step            // sorted by path
	staged map[string]string // the temporary path of each file that is not in place yet
	swept  map[string]bool   // the folders that hold nothing staged by an earlier apply
	probed map[string]bool   // the folders that are known to be writable
}

// pass is one thing that is done to every step, before the next is done to any.
type pass struct {
	steps []step
	do    func(context.Context, *step) error
}

func (p *plan) write(ctx context.Context) error {
	w := writer{plan: p, to: p.target.layer, staged: map[string]string{}, swept: map[string]bool{}, probed: map[string]bool{}}
	if err := w.gather(ctx); err != nil {
		return err
	}
	defer w.discard(context.WithoutCancel(ctx))
	backward := slices.Clone(w.todo)
	slices.Reverse(backward)
	passes := []pass{
		{w.todo, w.stage}, {w.todo, w.probe}, {w.todo, w.recheck}, {w.todo, w.unlock},
		{backward, w.clear}, {w.todo, w.place}, {backward, w.setMode},
	}
	if store, ok := w.to.(*storeLayer); ok {
		passes = storeWriter{p, store}.passes(w.todo, backward)
	}
	for _, pass := range passes {
		for i := range pass.steps {
			s := &pass.steps[i]
			err := context.Cause(ctx)
			if err == nil {
				err = pass.do(ctx, s)
			}
			if _, objection := err.(*ApplyError); objection {
				return err
			}
			if err != nil {
				return pathError("apply", s.Path, cause(err))
			}
		}
	}
	return nil
}

// gather lists the steps that are not done, with those that force makes necessary: to
// remove what the host added to a doomed folder, and to restore a folder that it removed.
func (w *writer) gather(ctx context.Context) error {
	byPath := map[string]step{}
	for _, c := range w.strays {
		byPath[c.Path] = step{Change: c, found: c.Before}
	}
	for _, s := range w.steps {
		if s.done {
			continue
		}
		byPath[s.Path] = s
		for dir := parentOf(s.Path); s.After.exists() && !w.target.dirs[dir]; dir = parentOf(dir) {
			if _, planned := byPath[dir]; planned {
				break
			}
			found, _, errFound := w.target.lstat(ctx, dir)
			after, errAfter := w.view.layers.Lstat(ctx, dir)
			if err := cmp.Or(errFound, errAfter); err != nil {
				return pathError("apply", dir, cause(err))
			}
			byPath[dir] = step{Change: Change{Path: dir, Kind: Created, After: after}, found: found}
		}
	}
	for _, path := range slices.Sorted(maps.Keys(byPath)) {
		w.todo = append(w.todo, byPath[path])
	}
	return nil
}

// needsContent reports whether a step writes a file or a link, and not just a mode.
func (s *step) needsContent() bool {
	return s.After.exists() && !s.After.IsDir() && (s.Kind != Touched || s.conflict != "")
}

// stage writes new content in the nearest folder that exists, where a full disk or a
// denied folder shows before anything has been replaced.
func (w *writer) stage(ctx context.Context, s *step) error {
	if s.found.IsDir() && s.After.IsDir() && s.After.Mode&^s.found.Mode&mayWrite != 0 {
		// The script made this folder writable, perhaps to change what is in it.
		return w.chmod(ctx, s.Path, s.found.Mode|mayWrite)
	}
	if !s.needsContent() {
		return nil
	}
	dir := parentOf(s.Path)
	for !w.target.dirs[dir] {
		dir = parentOf(dir)
	}
	w.sweep(ctx, dir)
	temp := join(dir, stagePrefix+rand.Text())
	w.staged[s.Path] = temp
	if s.After.IsSymlink() {
		target, err := w.view.layers.Readlink(ctx, s.Path)
		if err != nil {
			return err
		}
		return Symlink(ctx, w.to, target, temp)
	}
	if err := w.copy(ctx, s, temp); err != nil {
		return err
	}
	return w.chmod(ctx, temp, s.After.Mode)
}

// probe tries a temporary file in the folder of an entry that is only removed or made, so
// that a denied folder shows before anything has changed.
func (w *writer) probe(ctx context.Context, s *step) error {
	dir := parentOf(s.Path)
	parent := w.stepAt(dir)
	changesEntry := s.needsClearing() || !s.found.exists()
	if !changesEntry || s.needsContent() || !w.target.dirs[dir] || w.probed[dir] || parent != nil && parent.needsClearing() {
		return nil
	}
	w.probed[dir] = true
	w.sweep(ctx, dir)
	temp := join(dir, stagePrefix+rand.Text())
	f, err := w.to.Open(ctx, temp, Write|Create|Exclusive, 0o600)
	if errors.Is(err, ErrNoSpace) {
		return nil // A full disk must not stop a removal.
	}
	if err != nil {
		return err
	}
	w.staged[temp] = temp // If it stays, it is discarded with the rest.
	if err := cmp.Or(f.Close(), w.to.Remove(ctx, temp)); err != nil {
		return err
	}
	delete(w.staged, temp)
	return nil
}

// sweep removes what an apply that was killed has staged in dir and above it.
func (w *writer) sweep(ctx context.Context, dir string) {
	for ; !w.swept[dir]; dir = parentOf(dir) {
		w.swept[dir] = true
		infos, _ := w.to.ReadDir(ctx, dir) // What stays is untidy, and does no harm.
		for _, info := range infos {
			if strings.HasPrefix(info.Name, stagePrefix) && !info.IsDir() {
				_ = w.to.Remove(ctx, join(dir, info.Name))
			}
		}
	}
}

func (w *writer) copy(ctx context.Context, s *step, to string) error {
	in, err := w.view.layers.Open(ctx, s.Path, Read, 0)
	if err != nil {
		return err
	}
	defer func() { _ = in.Close() }() // it was only read
	out, err := w.to.Open(ctx, to, Write|Create|Exclusive, s.After.Mode.Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(out, boundFile{ctx, in})
	return cmp.Or(err, out.Close())
}

// chmod is content with a back end that keeps no modes.
func (w *writer) chmod(ctx context.Context, path string, mode fs.FileMode) error {
	err := SetAttrs(ctx, w.to, path, Attrs{Mode: &mode})
	if errors.Is(err, errors.ErrUnsupported) {
		return nil
	}
	return err
}

// recheck notices a file that the host wrote while the content was being staged.
func (w *writer) recheck(ctx context.Context, s *step) error {
	if s.conflict != "" || s.found.IsDir() || s.After.IsDir() && !s.found.exists() {
		return nil
	}
	now, _, err := w.target.lstat(ctx, s.Path)
	if err == nil && !stampOf(s.Path, now).sameStamp(stampOf(s.Path, s.found)) {
		return &ApplyError{Conflicts: []Objection{{s.Path, wasChanged}}}
	}
	return err
}

// unlock makes a doomed folder writable, as the script must have done to empty it.
func (w *writer) unlock(ctx context.Context, s *step) error {
	if !s.found.IsDir() || s.After.IsDir() || s.found.Mode&mayWrite != 0 {
		return nil
	}
	return w.chmod(ctx, s.Path, s.found.Mode|mayWrite)
}

// needsClearing reports whether a step deletes something, or swaps a file and a folder.
func (s *step) needsClearing() bool {
	return s.found.exists() && (!s.After.exists() || s.found.IsDir() != s.After.IsDir())
}

func (w *writer) clear(ctx context.Context, s *step) error {
	if !s.needsClearing() {
		return nil
	}
	return w.to.Remove(ctx, s.Path)
}

func (w *writer) place(ctx context.Context, s *step) error {
	temp, staged := w.staged[s.Path]
	switch {
	case staged:
		err := w.to.Rename(ctx, temp, s.Path)
		if err == nil {
			delete(w.staged, s.Path)
		}
		return err
	case s.After.IsDir() && !s.found.IsDir():
		return w.to.Mkdir(ctx, s.Path, s.After.Mode.Perm()|0o700)
	}
	return nil
}

// setMode comes last, since a folder's mode may forbid the work in it.
func (w *writer) setMode(ctx context.Context, s *step) error {
	if !s.After.exists() || s.needsContent() {
		return nil
	}
	return w.chmod(ctx, s.Path, s.After.Mode)
}

// discard removes what was staged and never put in place.
func (w *writer) discard(ctx context.Context) {
	for _, temp := range w.staged {
		_ = w.to.Remove(ctx, temp) // The next apply sweeps up what stays.
	}
}
