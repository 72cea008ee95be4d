package vfs

// way is a cache that shortens walks. It holds the directories that the last long name went
// through before any symbolic link, since the next name mostly starts with the same ones.
// It is forgotten whenever a directory moves, goes or changes its mode.
type way struct {
	name  [255]byte
	depth int
	ends  [maxWay]uint8 // where the name goes on after each directory
	inos  [maxWay]uint64
}

const (
	maxWay = 16
	// shortName is the length below which a name is quicker walked than remembered.
	shortName = 24
)

// resume returns the deepest known directory on name's way, and the rest of name.
func (m *Memory) resume(name string) (dir *node, rest string) {
	if m.way == nil {
		m.way = new(way)
	}
	w := m.way
	for ; w.depth > 0; w.depth-- {
		if end := int(w.ends[w.depth-1]); end < len(name) && name[end] != '/' && name[:end] == string(w.name[:end]) {
			return m.nodes.get(w.inos[w.depth-1]), name[end:]
		}
	}
	return m.root, name
}

// extend adds the directory that start leads to, which is the next on the way.
func (w *way) extend(start string, ino uint64) {
	if w.depth < maxWay && len(start) <= len(w.name) {
		copy(w.name[:], start)
		w.ends[w.depth], w.inos[w.depth] = uint8(len(start)), ino
		w.depth++
	}
}

func (w *way) forget() {
	if w != nil {
		w.depth = 0
	}
}
