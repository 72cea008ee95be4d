package fileutil

import (
	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/vfs"
)

// MaxDepth caps every walk of a directory tree.
const MaxDepth = 10_000

// entryCost is about what one vfs.Info takes.
const entryCost = 144

// List reads a directory that lies depth levels into a walk. The listing stays
// charged until the caller passes cost to Meter.Free.
func List(c *tool.Call, dir string, depth int) (entries []vfs.Info, cost int, err error) {
	return list(c, c.ReadDir, dir, depth)
}

// ListTypes is List through Call.ReadTypes.
func ListTypes(c *tool.Call, dir string, depth int) (entries []vfs.Info, cost int, err error) {
	return list(c, c.ReadTypes, dir, depth)
}

func list(c *tool.Call, read func(string) ([]vfs.Info, error), dir string, depth int) (entries []vfs.Info, cost int, err error) {
	c.Meter.Nest(depth, MaxDepth)
	entries, err = read(dir)
	cost = len(entries)*entryCost + len(dir)
	c.Meter.Alloc(cost)
	return entries, cost, err
}

// Each calls visit with the path of each entry of a directory.
func Each(c *tool.Call, dir string, depth int, visit func(path string, entry vfs.Info)) error {
	entries, cost, err := List(c, dir, depth)
	defer c.Meter.Free(cost)
	for _, entry := range entries {
		c.Meter.Check()
		visit(Join(dir, entry.Name), entry)
	}
	return err
}
