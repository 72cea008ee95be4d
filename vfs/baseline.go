package vfs

import (
	"context"
	"errors"
	"io/fs"
	"slices"
)

// baseline returns before as the changes in after found it. The two are forks of one
// file system, and before is the older. Overlays share a lower layer that the host may
// change, so a plain comparison would show the host's later edits as undone by after.
// In the result, each lower file that after has taken over is as its base says.
// A file whose content was not kept is shown as it is now.
func baseline(before, after FS) FS {
	switch b := before.(type) {
	case *Overlay:
		if a, ok := after.(*Overlay); ok && a.layers.backing == b.layers.backing {
			based := b.over(b.layers.upper)
			based.layers.lower = &baseReader{readerOf{a.layers.backing.fsys}, a.layers.upper.Fork()}
			return based
		}
	case *Mounts:
		if a, ok := after.(*Mounts); ok && a.table.sameShape(&b.table) {
			mounts := b.All()
			for i := range mounts {
				mounts[i].FS = baseline(mounts[i].FS, a.table.mounts[i].FS)
			}
			return newMounts(mounts)
		}
	}
	return before
}

// baseReader is an overlay's lower layer with the overlay's bases laid over it.
type baseReader struct {
	live  reader
	upper *Memory // never changes, so it needs no lock
}

// vanished reports whether err says that a path, or a folder on its way, is gone.
func vanished(err error) bool { return errors.Is(err, fs.ErrNotExist) || errors.Is(err, ErrNotDir) }

// find returns the base that stands for path, or nil if the live file does.
func (r *baseReader) find(path string) (*lowerBase, error) {
	base, through := r.upper.bases.get(path), r.upper.showsThrough(path)
	switch {
	case through && (base == nil || r.upper.lookup(path) == nil):
		return nil, nil
	case base == nil:
		return nil, fs.ErrNotExist // If it is there now, the host has made it since.
	case base.Unknown:
		return nil, nil
	}
	return base, nil
}

func (r *baseReader) Lstat(ctx context.Context, path string) (Info, error) {
	base, err := r.find(path)
	if err != nil {
		return Info{}, err
	}
	if base != nil && base.whole() {
		return syntheticInfo(0, path, base.Mode, base.Size, base.ModTime), nil
	}
	info, err := r.live.Lstat(ctx, path)
	switch {
	case vanished(err):
		return Info{}, fs.ErrNotExist
	case base != nil && info.IsRegular():
		info.Mode = base.Mode
	}
	return info, err
}

func (r *baseReader) Readlink(ctx context.Context, path string) (string, error) {
	if base, _ := r.find(path); base != nil && base.Mode&fs.ModeSymlink != 0 {
		return string(base.Content), nil
	}
	return r.live.Readlink(ctx, path)
}

func (r *baseReader) open(ctx context.Context, path string) (File, error) {
	base, _ := r.find(path)
	if base == nil || !base.whole() {
		return r.live.open(ctx, path)
	}
	info, err := r.Lstat(ctx, path)
	return &bytesFile{readOnlyFile: readOnlyFile{info}, data: base.Content}, err
}

func (r *baseReader) ReadDir(ctx context.Context, dir string) ([]Info, error) {
	live, err := r.live.ReadDir(ctx, dir)
	if err != nil && !vanished(err) {
		return nil, err
	}
	names := r.upper.bases.namesIn(dir)
	for _, info := range live {
		names = append(names, info.Name)
	}
	slices.Sort(names)
	var infos []Info
	for _, name := range slices.Compact(names) {
		info, err := r.Lstat(ctx, join(dir, name))
		if err == nil {
			infos = append(infos, info)
		} else if !vanished(err) {
			return nil, err
		}
	}
	return infos, nil
}
