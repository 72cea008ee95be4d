package moonblade

import (
	"strings"

	"github.com/vbash-dev/vbash/internal/budget"
)

// A cell shares the text that its row was read from, and what an expression makes is
// charged only until the next row. Whatever outlives its row is copied and charged here.

// Remember replaces a kept text with a copy of another.
func Remember(m *budget.Meter, kept *string, text string) {
	if *kept != text {
		m.Alloc(len(text))
		m.Free(len(*kept))
		*kept = strings.Clone(text)
	}
}

// kept returns a lasting copy of v.
func (v Value) kept(m *budget.Meter) Value {
	m.Check()
	m.Alloc(len(v.text))
	v.text = strings.Clone(v.text)
	if v.rich == nil {
		return v
	}
	m.Alloc(96 + len(v.rich.items)*valueSize)
	copied := rich{re: v.rich.re, time: v.rich.time}
	for _, item := range v.rich.items {
		copied.items = append(copied.items, item.kept(m))
	}
	for _, key := range v.rich.keys {
		copied.keys = append(copied.keys, Text(key).kept(m).text)
	}
	v.rich = &copied
	return v
}

// Tallies counts texts. A count is behind a pointer, since a store into a Go map would replace the key's copy too.
type Tallies map[string]*int

// Add counts text once more.
func (t Tallies) Add(m *budget.Meter, text string) {
	n := t[text]
	if n == nil {
		m.Alloc(64 + len(text))
		n = new(int)
		t[strings.Clone(text)] = n
	}
	*n++
}
