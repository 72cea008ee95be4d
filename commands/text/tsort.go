package text

import (
	"bytes"
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/tool"
)

var tsortSpec = &tool.Spec{
	Name: "tsort", Summary: "Order items so that the first of each pair comes before the second.", Usage: "[FILE]",
	Run: runTsort,
}

type vertex struct {
	name    string
	after   []*vertex
	waiting int // edges that lead here from vertices not yet printed
	printed bool
	trail   *vertex // the next in a path, while a loop is looked for
}

func runTsort(c *tool.Call) int {
	c.WantOperands(0, 1)
	name := c.Inputs()[0]
	left, status := readGraph(c, name), 0
	for len(left) > 0 {
		var queue []*vertex
		for _, v := range left {
			if v.waiting == 0 {
				queue = append(queue, v)
			}
		}
		for ; len(queue) > 0; queue = queue[1:] {
			c.Meter.Check()
			c.Out.Line(queue[0].name)
			queue[0].printed = true
			for _, v := range slices.Backward(queue[0].after) {
				v.waiting--
				if v.waiting == 0 {
					queue = append(queue, v)
				}
			}
		}
		left = slices.DeleteFunc(left, func(v *vertex) bool { return v.printed })
		if len(left) > 0 {
			status = c.Errorf("%s: input contains a loop:", tool.QuoteIfNeeded(name))
			breakLoop(c, left)
		}
	}
	return status
}

// readGraph returns the vertices in the order of their names.
func readGraph(c *tool.Call, name string) []*vertex {
	data, err := c.ReadFile(name)
	if err != nil {
		c.Exit(c.FileError(name, err))
	}
	byName := map[string]*vertex{}
	var all []*vertex
	var first *vertex
	for field := range bytes.FieldsFuncSeq(data, func(r rune) bool { return r == ' ' || r == '\t' || r == '\n' }) {
		c.Meter.Check()
		v := byName[string(field)]
		if v == nil {
			c.Meter.Alloc(len(field) + 160)
			v = &vertex{name: string(field)}
			byName[v.name], all = v, append(all, v)
		}
		if first == nil {
			first = v
			continue
		}
		if first != v {
			c.Meter.Alloc(16)
			first.after = append(first.after, v)
			v.waiting++
		}
		first = nil
	}
	if first != nil {
		c.Fatalf(1, "%s: input contains an odd number of tokens", tool.QuoteIfNeeded(name))
	}
	slices.SortFunc(all, func(a, b *vertex) int {
		c.Meter.Check()
		return strings.Compare(a.name, b.name)
	})
	return all
}

// breakLoop walks edges backwards until it meets its own trail, reports that
// loop, and removes the edge that closed it. Each vertex has an edge into it.
func breakLoop(c *tool.Call, left []*vertex) {
	head := left[0]
	for i := 1; ; i++ {
		c.Meter.Check()
		v := left[i%len(left)]
		edge := slices.Index(v.after, head)
		if edge < 0 {
			continue
		}
		if v.trail == nil {
			v.trail, head = head, v
			continue
		}
		for c.Errorf("%s", head.name); head != v; c.Errorf("%s", head.name) {
			head = head.trail
		}
		v.after[edge].waiting--
		v.after = slices.Delete(v.after, edge, edge+1)
		for _, v := range left {
			v.trail = nil
		}
		return
	}
}
