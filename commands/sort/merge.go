package sort

import (
	"bytes"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/budget"
)

// source is one input of a merge, at a line.
type source struct {
	r    *tool.Reader
	name string
	rank int // the earlier file wins a tie
	line []byte
}

func openAll(c *tool.Call, names []string) []*source {
	sources := make([]*source, len(names))
	for i, name := range names {
		sources[i] = &source{r: open(c, name, "cannot read"), name: name}
	}
	return sources
}

// merge emits the lines of sources that are each in order.
func merge(c *tool.Call, o *order, sources []*source, emit func([]byte)) {
	// queue holds the inputs that have a line, in the order of those lines.
	queue := make([]*source, 0, len(sources))
	advance := func(s *source) {
		line := s.r.Line(o.eol)
		if line == nil {
			finish(c, s.r, s.name)
			return
		}
		s.line = tool.Chomp(line, o.eol)
		queue = o.enqueue(c.Meter, queue, s)
	}
	for i, s := range sources {
		s.rank = i
		advance(s)
	}
	var last []byte
	for printed := false; len(queue) > 0; printed = true {
		s := queue[0]
		if !o.unique || !printed || o.compare(c.Meter, last, s.line) != 0 {
			last = append(append(budget.Grow(c.Meter, last[:0], len(s.line)+1, 1), s.line...), o.eol)
			emit(last)
			last = bytes.TrimSuffix(last, []byte{o.eol})
		}
		queue = queue[:copy(queue, queue[1:])]
		advance(s)
	}
}
