package vbash

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/commands"
	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/vfs"
)

// Description is what a sandbox offers, for a host that tells a model of it.
type Description struct {
	Standard []string           // the names of its standard programs, sorted
	Commands []commands.Command // those of Config.Commands, sorted by name
	Mounts   []Mount            // sorted by path
	Limits   Limits             // with the defaults filled in; one that is off is negative
}

// Mount describes a part of a sandbox's files.
type Mount struct {
	Path string
	// Kind is "memory", "overlay" (changes are held back from what is under it),
	// "read-only" or "writable" (changes go straight to the back end).
	Kind string
}

// Describe returns what the sandbox offers.
func (s *Sandbox) Describe() Description {
	d := Description{
		Standard: slices.Sorted(maps.Keys(s.standard)),
		Commands: slices.SortedFunc(maps.Values(s.host), func(a, b commands.Command) int { return strings.Compare(a.Name, b.Name) }),
		Mounts:   describeMounts(s.files, "/"),
		Limits:   budget.Resolve(s.limits),
	}
	slices.SortFunc(d.Mounts, func(a, b Mount) int { return cmp.Compare(a.Path, b.Path) })
	l := &d.Limits
	for _, limit := range []*int64{(*int64)(&l.Timeout), (*int64)(&l.JobTimeout), &l.Memory, &l.FileBytes, &l.Files, &l.Output, &l.Depth, &l.Jobs, &l.Script, &l.Steps, &l.LoopTurns} {
		if *limit == budget.None {
			*limit = -1
		}
	}
	return d
}

func describeMounts(fsys vfs.FS, dir string) (all []Mount) {
	switch f := fsys.(type) {
	case *vfs.Mounts:
		for _, m := range f.All() {
			all = append(all, describeMounts(m.FS, path.Join(dir, m.Path))...)
		}
		return all
	case *vfs.Memory:
		return []Mount{{dir, "memory"}}
	case *vfs.Overlay:
		return []Mount{{dir, "overlay"}}
	}
	if vfs.IsReadOnly(fsys) {
		return []Mount{{dir, "read-only"}}
	}
	return []Mount{{dir, "writable"}}
}

// Sandbox returns the sandbox that the shell runs in.
func (s *Shell) Sandbox() *Sandbox { return s.sandbox }
