package vfs

import (
	"context"
	"io/fs"
	"slices"
	"strings"
)

// The reasons for a conflict.
const (
	wasChanged    = "was changed in the meantime"
	wasMade       = "was made in the meantime"
	wasRemoved    = "was removed in the meantime"
	lostItsFolder = "is in a folder that was removed or replaced in the meantime"
	hasNoBase     = "comes from a state that does not say what it was based on"
)

// examine looks at what the target has at a step's path.
func (p *plan) examine(ctx context.Context, s *step) (err error) {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	s.found, _, err = p.target.lstat(ctx, s.Path)
	if err != nil {
		return err
	}
	sameContent, err := p.targetHasContent(ctx, s)
	if err != nil {
		return err
	}
	s.done = sameContent && (s.found.Mode == s.After.Mode || s.found.IsSymlink() || !keepsModes(p.target.layer))
	base := p.view.layers.upper.bases.get(s.Path)
	switch {
	case s.done:
	case base != nil && base.Unknown:
		s.conflict = hasNoBase
	case sameContent && (base == nil || s.found.IsDir() || s.found.Mode == base.Mode && s.Kind != Touched):
		// Only the mode is left to set, as after git apply or an apply that was cut short.
	case !s.found.exists():
		s.conflict = p.judgeMissing(s, base)
	case base == nil:
		s.conflict = wasMade
	default:
		s.conflict, err = p.judgeFound(ctx, base, s.found)
	}
	return err
}

func keepsModes(layer FS) bool {
	_, ok := layer.(AttrFS)
	return ok
}

// targetHasContent reports whether the target is as the step leaves it, but for the mode.
func (p *plan) targetHasContent(ctx context.Context, s *step) (bool, error) {
	if !s.found.exists() || !s.After.exists() {
		return s.found.exists() == s.After.exists(), nil
	}
	if s.found.Mode.Type() != s.After.Mode.Type() {
		return false, nil
	}
	return sameContent(ctx, p.target.layer, p.view.layer, &Change{Path: s.Path, Before: s.found, After: s.After})
}

// judgeMissing returns the conflict, if any, of a step whose path the target lacks.
func (p *plan) judgeMissing(s *step, base *lowerBase) string {
	// A file and a folder swap in two moves, and an apply may have stopped between them.
	if base != nil && base.Mode.IsDir() == s.After.IsDir() {
		return wasRemoved
	}
	_, foldersAreImplied := p.target.layer.(*storeLayer)
	if parent := parentOf(s.Path); !p.target.dirs[parent] && p.stepAt(parent) == nil && !foldersAreImplied {
		return lostItsFolder
	}
	return ""
}

// judgeFound returns the conflict, if any, between a base and what is there now.
func (p *plan) judgeFound(ctx context.Context, base *lowerBase, found Info) (conflict string, err error) {
	now := stampOf(base.Path, found)
	same := base.Mode == found.Mode || base.Mode.Type() == found.Mode.Type() && !found.IsRegular()
	switch {
	case !same:
	case found.IsSymlink():
		var target string
		target, err = Readlink(ctx, p.target.layer, base.Path)
		same = target == string(base.Content)
	case !found.IsRegular():
	case !base.digested() || base.Size != found.Size:
		same = base.sameStamp(now)
	default:
		err = now.digestFile(ctx, readerOf{p.target.layer}, -1)
		same = now.Digest == base.Digest
	}
	if same {
		return "", err
	}
	return wasChanged, err
}

// findStrays notes what is in the target's doomed folders and in no step.
func (p *plan) findStrays(ctx context.Context) error {
	var doomed []string
	for _, s := range p.steps {
		if s.found.IsDir() && !s.After.IsDir() {
			doomed = append(doomed, s.Path)
		}
	}
	for i := 0; i < len(doomed); i++ {
		infos, err := p.target.layer.ReadDir(ctx, doomed[i])
		if err != nil {
			return pathError("apply", doomed[i], cause(err))
		}
		for _, info := range infos {
			path := join(doomed[i], info.Name)
			if p.stepAt(path) != nil {
				continue
			}
			p.strays = append(p.strays, Change{Path: path, Kind: Deleted, Before: info})
			if info.IsDir() {
				doomed = append(doomed, path)
			}
		}
	}
	return nil
}

func (p *plan) conflicts() (list []Objection) {
	for _, s := range p.steps {
		if s.conflict != "" {
			list = append(list, Objection{s.Path, s.conflict})
		}
	}
	for _, c := range p.strays {
		list = append(list, Objection{c.Path, wasMade})
	}
	return list
}

// hazards lists the changes that would reach past the folder once other programs use it.
func (p *plan) hazards(ctx context.Context) (list []Objection) {
	for _, c := range slices.Concat(p.unwritten(), p.strays) {
		switch {
		case steersGit(c):
			list = append(list, Objection{c.Path, "decides which programs git runs"})
		case c.After.IsSymlink() && p.mayLeadOut(ctx, c.Path):
			list = append(list, Objection{c.Path, "is a link that may lead out of the folder"})
		}
	}
	return list
}

// steersGit reports whether a change is to a repository's hooks or configuration, or
// makes git look for them elsewhere.
func steersGit(c Change) bool {
	// macOS and Windows ignore case, and Windows has more spellings of one name.
	names := strings.Split(strings.ToLower(c.Path), "/")
	for i := range names {
		names[i], _, _ = strings.Cut(names[i], ":")
		names[i] = strings.TrimRight(names[i], ". ")
	}
	steers := func(name string) bool {
		return name == "hooks" || name == "config" || name == "config.worktree" || name == "commondir"
	}
	redirects := c.After.exists() && !c.After.IsDir()
	for i, name := range names {
		inside := names[i+1:]
		switch {
		case name != ".git" && name != "git~1":
		case len(inside) == 0:
			return redirects
		case steers(inside[0]):
			return true
		case inside[0] == "modules" || inside[0] == "worktrees":
			return c.After.IsSymlink() || slices.ContainsFunc(inside, steers)
		}
	}
	return false
}

// mayLeadOut follows a new link through the tree as the plan leaves it.
func (p *plan) mayLeadOut(ctx context.Context, link string) bool {
	target, _ := p.linkAt(ctx, link)
	// What "a/.." means changes if a later apply makes a link of a.
	named := false
	for name := range strings.SplitSeq(target, "/") {
		if name == ".." && named {
			return true
		}
		named = named || name != ".." && name != "." && name != ""
	}
	at, rest := parentOf(link), baseName(link)
	for hops := 0; rest != "" && hops <= maxSymlinks; {
		var name string
		name, rest, _ = cutElement(rest)
		switch name {
		case "", ".":
		case "..":
			if at == "/" {
				return true
			}
			at = parentOf(at)
		default:
			target, isLink := p.linkAt(ctx, join(at, name))
			if !isLink {
				at = join(at, name)
				continue
			}
			// A backslash or a drive letter would mean more on Windows.
			if strings.HasPrefix(target, "/") || strings.ContainsAny(target, `\:`) {
				return true
			}
			rest, hops = target+"/"+rest, hops+1
		}
	}
	return false
}

// linkAt returns the target of the link that the plan leaves at path, if there is one.
func (p *plan) linkAt(ctx context.Context, path string) (target string, ok bool) {
	layer := p.view.layer
	var mode fs.FileMode
	if s := p.stepAt(path); s != nil {
		mode = s.After.Mode
	} else {
		info, _, _ := p.target.lstat(ctx, path) // What cannot be seen is no link.
		layer, mode = p.target.layer, info.Mode
	}
	if mode&fs.ModeSymlink == 0 {
		return "", false
	}
	target, err := Readlink(ctx, layer, path)
	if err != nil {
		return "/", true
	}
	return target, true
}
