package vfs

import (
	"context"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/internal/system/superuser"
	"github.com/vbash-dev/vbash/internal/text/quote"
)

// ApplyOptions tune [Overlay.Apply]. The zero value applies everything, with every check.
type ApplyOptions struct {
	// Paths, if not empty, chooses the changes at and below these paths of the overlay.
	Paths []string
	// Force writes over conflicts.
	Force bool
	// Unsafe allows what makes other programs of the host read or run something that
	// the patch does not show: links that lead out, and git's hooks and configuration.
	Unsafe bool
}

// ApplyError says why an apply wrote nothing.
type ApplyError struct {
	Conflicts []Objection // what ApplyOptions.Force would write over
	Refused   []Objection // what ApplyOptions.Unsafe would allow
}

// Objection is what stands against the change to one path.
type Objection struct{ Path, Reason string }

// Error has a line for each path.
func (e *ApplyError) Error() string {
	var text strings.Builder
	text.WriteString("nothing was written")
	add := func(kind string, list []Objection) {
		for _, o := range list {
			text.WriteString("\n" + kind + ": " + quote.Always(o.Path[1:]) + " " + o.Reason)
		}
	}
	add("conflict", e.Conflicts)
	add("refused", e.Refused)
	return text.String()
}

// Pending lists the changes that the lower layer does not have yet, sorted by path.
// Before is a file's base. Times, hard links and named pipes are not changes here.
func (o *Overlay) Pending(ctx context.Context) ([]Change, error) {
	p, err := o.plan(ctx, o.layers.backing.fsys, nil)
	if err != nil {
		return nil, err
	}
	return p.unwritten(), nil
}

// Apply writes the overlay's changes to a writable back end, as a rule the one under
// it, and returns those that it had to write. The overlay then forgets each change
// that its lower layer has, and follows that layer there again.
//
// If to no longer has what a change was based on, or a change is unsafe, the error is
// an [*ApplyError] and nothing is written. All new content is stored under temporary
// names before any file is replaced. If Apply fails or dies after that, each file is
// whole, old or new, and a second Apply finishes the job.
func (o *Overlay) Apply(ctx context.Context, to FS, opts ApplyOptions) ([]Change, error) {
	if err := refresh(ctx, to); err != nil {
		return nil, err
	}
	p, err := o.checkedPlan(ctx, to, opts)
	if err != nil {
		return nil, err
	}
	// A moved file still reads from its old place, which is about to be removed.
	moved, err := o.layers.ownMoved(ctx)
	if err == nil && moved {
		p, err = o.checkedPlan(ctx, to, opts)
	}
	if err == nil {
		err = p.write(ctx)
	}
	if err == nil {
		err = refresh(ctx, to) // Only a store knows the versions of what was just written.
	}
	if err != nil {
		return nil, err
	}
	return p.unwritten(), o.layers.settle(ctx, p)
}

// plan is an overlay's changes at one moment, set against a back end.
type plan struct {
	view   *Overlay // a fork that holds still and ignores modes
	target side
	steps  []step   // the chosen changes, sorted by path
	others []string // the paths of those that were not chosen
	strays []Change // what the host has made in folders that are to be removed
}

// step is a change, and what the target has at its path. An Info with no name is no file.
type step struct {
	Change
	found    Info
	done     bool   // whether the target has the change already
	conflict string // why the target is not what the change was based on
}

func (i Info) exists() bool { return i.Name != "" }

func (p *plan) unwritten() (changes []Change) {
	for _, s := range p.steps {
		if !s.done {
			changes = append(changes, s.Change)
		}
	}
	return changes
}

// stepAt returns the chosen step of a path, or nil.
func (p *plan) stepAt(path string) *step {
	i, found := slices.BinarySearchFunc(p.steps, path, func(s step, path string) int { return strings.Compare(s.Path, path) })
	if !found {
		return nil
	}
	return &p.steps[i]
}

func (o *Overlay) plan(ctx context.Context, to FS, paths []string) (*plan, error) {
	ctx = superuser.With(ctx)
	p := &plan{view: o.fork(ctx), target: newSide(to)}
	changes, err := Changes(ctx, baseline(o.over(newUpper()), p.view), p.view)
	if err != nil {
		return nil, err
	}
	if err := p.choose(storable(changes), paths); err != nil {
		return nil, err
	}
	for i := range p.steps {
		if err := p.examine(ctx, &p.steps[i]); err != nil {
			return nil, pathError("apply", p.steps[i].Path, cause(err))
		}
	}
	return p, nil
}

// storable keeps the changes to content and modes of files, folders and symbolic links.
func storable(changes []Change) (kept []Change) {
	for _, c := range changes {
		special := c.After.Mode.Type()&^(fs.ModeDir|fs.ModeSymlink) != 0
		switch {
		case c.Path == "/", c.Kind == Touched && (special || c.Before.Mode == c.After.Mode), special && c.Kind == Created:
			continue
		case special:
			c.Kind, c.After = Deleted, Info{}
		}
		kept = append(kept, c)
	}
	return kept
}

// choose takes the changes at and below paths, and the new folders that they need.
func (p *plan) choose(changes []Change, paths []string) error {
	paths = slices.Clone(paths)
	for i, name := range paths {
		paths[i] = path.Join("/", name)
		if !slices.ContainsFunc(changes, func(c Change) bool { return within(c.Path, paths[i]) }) {
			return pathError("apply", paths[i], errNoChange)
		}
	}
	for _, c := range changes {
		newFolder := c.After.IsDir() && !c.Before.IsDir()
		wanted := func(name string) bool { return within(c.Path, name) || newFolder && within(name, c.Path) }
		if len(paths) == 0 || slices.ContainsFunc(paths, wanted) {
			p.steps = append(p.steps, step{Change: c})
		} else {
			p.others = append(p.others, c.Path)
		}
	}
	return nil
}

var errNoChange = &errno{text: "No change is pending there", kind: fs.ErrNotExist}

func within(path, dir string) bool {
	_, ok := below(path, dir)
	return ok
}

// checkedPlan returns a plan that opts allow to be written.
func (o *Overlay) checkedPlan(ctx context.Context, to FS, opts ApplyOptions) (*plan, error) {
	p, err := o.plan(ctx, to, opts.Paths)
	if err != nil {
		return nil, err
	}
	if err := p.findStrays(ctx); err != nil {
		return nil, err
	}
	var objections ApplyError
	if !opts.Force {
		objections.Conflicts = p.conflicts()
	}
	if !opts.Unsafe {
		objections.Refused = p.hazards(ctx)
	}
	if len(objections.Conflicts)+len(objections.Refused) > 0 {
		return nil, &objections
	}
	return p, nil
}
