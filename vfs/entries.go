package vfs

import (
	"iter"
	"slices"
)

// entries is a directory's names in sorted order. They are kept in pages, so that
// the first change after a fork copies one page and not the directory.
type entries struct {
	pages []*page // none is empty
	count int
}

type page struct {
	gen  generation
	list []entry
}

type entry struct {
	name string
	ino  uint64
	head uint64 // of name
}

// headOf returns a name's first eight bytes as a number. Two heads that differ sort as
// their names do, and are much quicker to compare.
func headOf(name string) uint64 {
	var head uint64
	for i := range min(len(name), 8) {
		head |= uint64(name[i]) << (56 - 8*i)
	}
	return head
}

// before reports whether the entry sorts before a name with the given head.
func (e *entry) before(name string, head uint64) bool {
	return e.head < head || e.head == head && e.name != name && e.name < name
}

const pageSize = 128

// search returns where name is, or where it belongs.
func (e *entries) search(name string) (p, i int, found bool) {
	if len(e.pages) == 0 {
		return 0, 0, false
	}
	head := headOf(name)
	for end := len(e.pages) - 1; p < end; {
		mid := (p + end) / 2
		if list := e.pages[mid].list; list[len(list)-1].before(name, head) {
			p = mid + 1
		} else {
			end = mid
		}
	}
	list := e.pages[p].list
	for end := len(list); i < end; {
		if mid := (i + end) / 2; list[mid].before(name, head) {
			i = mid + 1
		} else {
			end = mid
		}
	}
	return p, i, i < len(list) && list[i].name == name
}

// get returns the inode number of name, or zero.
func (e *entries) get(name string) uint64 {
	if p, i, found := e.search(name); found {
		return e.pages[p].list[i].ino
	}
	return 0
}

// own returns page p, or a copy of it, that gen may change.
func (e *entries) own(gen generation, p int) *page {
	if e.pages[p].gen != gen {
		e.pages[p] = &page{gen, slices.Clone(e.pages[p].list)}
	}
	return e.pages[p]
}

// add inserts a name that is not there yet.
func (e *entries) add(gen generation, name string, ino uint64) {
	p, i, _ := e.search(name)
	if len(e.pages) == 0 {
		e.pages = append(e.pages, &page{gen: gen})
	}
	pg := e.own(gen, p)
	pg.list = slices.Insert(pg.list, i, entry{name, ino, headOf(name)})
	e.count++
	if len(pg.list) >= pageSize {
		e.pages = slices.Insert(e.pages, p+1, &page{gen, slices.Clone(pg.list[pageSize/2:])})
		pg.list = slices.Delete(pg.list, pageSize/2, len(pg.list))
	}
}

// delete removes a name that is there.
func (e *entries) delete(gen generation, name string) {
	p, i, _ := e.search(name)
	e.count--
	if len(e.pages[p].list) == 1 {
		e.pages = slices.Delete(e.pages, p, p+1)
		return
	}
	pg := e.own(gen, p)
	pg.list = slices.Delete(pg.list, i, i+1)
}

func (e *entries) clone() entries { return entries{slices.Clone(e.pages), e.count} }

func (e *entries) all() iter.Seq[entry] { return e.from("") }

// from yields the entries in order, starting where name is or belongs.
func (e *entries) from(name string) iter.Seq[entry] {
	return func(yield func(entry) bool) {
		p, i, _ := e.search(name)
		for ; p < len(e.pages); p, i = p+1, 0 {
			for _, en := range e.pages[p].list[i:] {
				if !yield(en) {
					return
				}
			}
		}
	}
}
