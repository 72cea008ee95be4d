package git

import (
	"iter"
	"slices"
	"sort"
)

// commitQueue gives commits back the newest first, and those of one time in the order in which they came.
type commitQueue struct {
	commits []*commit // the next one last
	seen    map[objectID]bool
}

// push adds a commit, unless it has been in the queue before.
func (q *commitQueue) push(c *commit) {
	if q.seen == nil {
		q.seen = map[objectID]bool{}
	}
	if q.seen[c.ID] {
		return
	}
	q.seen[c.ID] = true
	at := sort.Search(len(q.commits), func(i int) bool { return !q.commits[i].Committer.When.Before(c.Committer.When) })
	q.commits = slices.Insert(q.commits, at, c)
}

func (q *commitQueue) pop() *commit {
	next := q.commits[len(q.commits)-1]
	q.commits = q.commits[:len(q.commits)-1]
	return next
}

// traverse yields commits, the newest first, going on to those that follow returns for each.
func (g *git) traverse(from []objectID, follow func(*commit) []objectID) iter.Seq[*commit] {
	return func(yield func(*commit) bool) {
		var queue commitQueue
		for next := from; ; {
			for _, id := range next {
				if !id.IsZero() {
					queue.push(g.repo.Commit(id))
				}
			}
			if len(queue.commits) == 0 {
				return
			}
			c := queue.pop()
			next = follow(c)
			if !yield(c) {
				return
			}
		}
	}
}

// ancestors yields some commits and all their ancestors, the newest first.
func (g *git) ancestors(from []objectID) iter.Seq[*commit] {
	return g.traverse(from, func(c *commit) []objectID { return c.Parents })
}

// reachableOnly returns the commits that from leads to and not does not, without reading all of history.
func (g *git) reachableOnly(from, not []objectID) map[objectID]bool {
	// Clocks go wrong, so the search goes on for this many commits after it seems to be done.
	const margin = 200
	visible, hidden, visited := map[objectID]bool{}, map[objectID]bool{}, map[objectID]bool{}
	waiting := map[objectID]bool{} // the visible commits that are still to be visited
	hide := func(ids []objectID) {
		for todo := slices.Clone(ids); len(todo) > 0; todo = todo[1:] {
			if id := todo[0]; !hidden[id] {
				hidden[id] = true
				delete(visible, id)
				delete(waiting, id)
				if visited[id] {
					todo = append(todo, g.repo.Commit(id).Parents...)
				}
			}
		}
	}
	show := func(ids []objectID) {
		for _, id := range ids {
			if !hidden[id] && !visited[id] && !id.IsZero() {
				visible[id], waiting[id] = true, true
			}
		}
	}
	hide(not)
	show(from)
	var oldest *commit
	spare := margin
	for c := range g.ancestors(slices.Concat(from, not)) {
		visited[c.ID] = true
		delete(waiting, c.ID)
		if hidden[c.ID] {
			hide(c.Parents)
		} else {
			show(c.Parents)
			oldest, spare = c, margin
		}
		if len(waiting) == 0 && (oldest == nil || c.Committer.When.Before(oldest.Committer.When)) {
			spare--
		}
		if spare == 0 || len(visible) == 0 {
			break
		}
	}
	return visible
}

// distance returns the number of commits that a has and b lacks.
func (g *git) distance(a, b objectID) int { return len(g.reachableOnly([]objectID{a}, []objectID{b})) }

// contains reports whether old is tip or one of its ancestors.
func (g *git) contains(tip, old objectID) bool { return g.distance(old, tip) == 0 }

// mergeBases returns the best common ancestors of one commit and any of some others, the newest first.
func (g *git) mergeBases(one objectID, others ...objectID) []objectID {
	own := g.reachableOnly([]objectID{one}, others)
	var shared []objectID
	for c := range g.traverse([]objectID{one}, func(c *commit) []objectID { return choose(own[c.ID], c.Parents, nil) }) {
		if !own[c.ID] {
			shared = append(shared, c.ID)
		}
	}
	return slices.DeleteFunc(slices.Clone(shared), func(id objectID) bool {
		return slices.ContainsFunc(shared, func(other objectID) bool { return other != id && g.contains(other, id) })
	})
}
