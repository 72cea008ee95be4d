package git

import (
	"maps"
	"path"
	"slices"

	"github.com/vbash-dev/vbash/commands/git/internal/store"
)

// findRenames returns the new path of each file that one side renamed. Empty files are all alike, so they do not count.
func (m *treeMerge) findRenames(changes []change) map[string]string {
	renames := map[string]string{}
	changes = slices.DeleteFunc(changes, func(c change) bool { return isEmptyBlob(c.before) || isEmptyBlob(c.after) })
	for _, c := range m.git.withRenames(changes, usualScore, false) {
		if c.isMoved() {
			renames[c.before.Path] = c.path()
		}
	}
	return renames
}

// followRename brings the versions of a file together under its new path. rival is where the other side put it, if anywhere.
func (m *treeMerge) followRename(side int, from, to, rival string) {
	other := otherSide(side)
	old, moved := m.files[from], m.files[to]
	base := old.side[baseSide]
	switch {
	case rival != "" && side == theirSide: // Our side's turn has dealt with both.
	case rival == to:
		moved.side[baseSide] = base
	case rival != "":
		merged, _ := m.mergeContent(from, [3]file{base, moved.side[ourSide], m.files[rival].side[theirSide]})
		m.tell(from, "CONFLICT (rename/rename): %s renamed to %s in %s and to %s in %s.", from, to, m.ours, rival, m.theirs)
		old.settled, moved.settled, m.files[rival].settled = &file{}, &merged, &merged
		moved.side[ourSide], m.files[rival].side[theirSide] = merged, merged
	case !old.side[other].Exists():
		m.tell(to, "CONFLICT (rename/delete): %s renamed to %s in %s, but deleted in %s.", from, to, m.label(side), m.label(other))
		if !moved.side[other].Exists() {
			moved.side[baseSide] = base
			moved.settled = choose(moved.side[side].ID == base.ID, &moved.side[side], nil)
		}
	case moved.side[other].Exists(): // The other side has added a file of that name.
		three := old.side
		three[side] = moved.side[side]
		moved.side[side], _ = m.mergeContent(from, three)
		old.side = [3]file{}
	default:
		moved.side[baseSide], moved.side[other] = base, old.side[other]
		old.side = [3]file{}
	}
}

// movedDirectories returns where most files went of each directory that a side no longer has.
func (m *treeMerge) movedDirectories(renames map[string]string, tree objectID) map[string]string {
	votes := map[string]map[string]int{}
	for from, to := range renames {
		from, to = path.Dir(from), path.Dir(to)
		for from != "." && m.git.repo.Lookup(tree, from).Mode != store.Directory {
			if votes[from] == nil {
				votes[from] = map[string]int{}
			}
			votes[from][to]++
			if path.Base(from) != path.Base(to) {
				break
			}
			from, to = path.Dir(from), path.Dir(to)
		}
	}
	moved := map[string]string{}
	for from, targets := range votes {
		most := slices.Max(slices.Collect(maps.Values(targets)))
		maps.DeleteFunc(targets, func(_ string, n int) bool { return n < most })
		if len(targets) == 1 {
			moved[from] = slices.Collect(maps.Keys(targets))[0]
		}
	}
	return moved
}

// followDirectories moves the files that the other side added to a directory that this side renamed.
func (m *treeMerge) followDirectories(side int, renames map[string]string, tree objectID) {
	setting, other := m.git.config().Get("merge.directoryrenames"), otherSide(side)
	moved := m.movedDirectories(renames, tree)
	for _, name := range slices.Sorted(maps.Keys(m.files)) {
		v, dir := m.files[name], path.Dir(name)
		if setting == "false" || moved[dir] == "" || v.side[baseSide].Exists() || v.side[side].Exists() || !v.side[other].Exists() {
			continue
		}
		to := path.Join(moved[dir], path.Base(name))
		if m.files[to] != nil || m.git.repo.Lookup(tree, to).Exists() {
			continue
		}
		m.files[name], m.files[to] = &versions{}, v
		if setting == "true" {
			m.tell(to, "Path updated: %s added in %s inside a directory that was renamed in %s; moving it to %s.", name, m.label(other), m.label(side), to)
			continue
		}
		m.tell(to, "CONFLICT (file location): %s added in %s inside a directory that was renamed in %s, suggesting it should perhaps be moved to %s.",
			name, m.label(other), m.label(side), to)
		v.settled = &v.side[other]
	}
}
