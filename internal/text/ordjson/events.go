package ordjson

import (
	"fmt"

	"github.com/vbash-dev/vbash/internal/budget"
)

// eventState turns tokens into the events of jq --stream: [path, leaf] for each
// scalar or empty container, and [path] after the last part of a container.
type eventState struct {
	path    []Value // an index for each open array; a key, or null before one, for each object
	last    byte    // the last punctuation, or 0 after a value
	leaf    Value
	hasLeaf bool
	ready   []Value
}

func (e *eventState) take() (Value, bool) {
	if len(e.ready) == 0 {
		return Value{}, false
	}
	v := e.ready[0]
	e.ready = append(e.ready[:0], e.ready[1:]...)
	return v, true
}

func (e *eventState) value(m *budget.Meter, v Value) (problem string) {
	if len(e.path) > 0 && e.last == 0 {
		return needSeparator
	}
	e.leaf, e.hasLeaf, e.last = v, true, 0
	if len(e.path) == 0 {
		e.emitLeaf(m)
	}
	return ""
}

func (e *eventState) emitLeaf(m *budget.Meter) {
	if e.hasLeaf {
		e.ready = append(e.ready, CopyArray(m, []Value{CopyArray(m, e.path), e.leaf}))
		e.hasLeaf = false
	}
}

func (e *eventState) punctuation(m *budget.Meter, c byte) (problem string) {
	if c == '[' || c == '{' {
		return e.open(m, c)
	}
	if len(e.path) == 0 {
		switch c {
		case ':':
			return strayColon
		case ',':
			return needValue
		}
		return fmt.Sprintf("Unmatched '%c' at the top-level", c)
	}
	top := &e.path[len(e.path)-1]
	switch c {
	case ':':
		return e.colon(top)
	case ',':
		return e.comma(m, top)
	case ']':
		return e.closeArray(m, *top)
	}
	return e.closeObject(m, *top)
}

func (e *eventState) open(m *budget.Meter, c byte) (problem string) {
	switch n := len(e.path); {
	case n >= MaxDepth:
		return tooDeep
	case n > 0 && e.last == 0 && c == '[':
		return "Expected a separator between values"
	case n > 0 && e.last == 0:
		return needSeparator
	case n > 0 && e.last == '{':
		return fmt.Sprintf("Expected string key after '{', not '%c'", c)
	case n > 0 && e.path[n-1].IsNull():
		return fmt.Sprintf("Expected string key after ',' in object, not '%c'", c)
	}
	step := Value{}
	if c == '[' {
		step = Int(0)
	}
	e.path, e.last = append(Grow(m, e.path, 1), step), c
	return ""
}

func (e *eventState) colon(top *Value) (problem string) {
	switch {
	case top.Kind() == KindNumber:
		return strayColon
	case !e.hasLeaf:
		return needKey
	case e.leaf.Kind() != KindString:
		return needStringKey
	case !top.IsNull():
		return "':' should follow a key"
	}
	*top, e.hasLeaf, e.last = e.leaf, false, ':'
	return ""
}

func (e *eventState) comma(m *budget.Meter, top *Value) (problem string) {
	switch {
	case e.last != 0:
		return needValue
	case top.IsNull():
		return needPairs
	}
	e.emitLeaf(m)
	e.last = ','
	if top.Kind() == KindNumber {
		*top = Float(top.Float() + 1)
	} else {
		*top = Value{}
	}
	return ""
}

func (e *eventState) closeArray(m *budget.Meter, top Value) (problem string) {
	switch {
	case e.last == ',':
		return needElement
	case top.Kind() != KindNumber:
		return "Unmatched ']' in the middle of an object"
	}
	return e.close(m, ArrayOf())
}

func (e *eventState) closeObject(m *budget.Meter, top Value) (problem string) {
	switch {
	case e.last == ',':
		return "Expected another key:value pair"
	case top.Kind() == KindNumber:
		return "Unmatched '}' in the middle of an array"
	case e.last == ':':
		return "Missing value in key:value pair"
	case e.hasLeaf && top.IsNull():
		return needPairs
	}
	return e.close(m, ObjectOf())
}

func (e *eventState) close(m *budget.Meter, empty Value) (problem string) {
	if e.last != 0 {
		e.path = e.path[:len(e.path)-1]
		return e.value(m, empty)
	}
	e.emitLeaf(m)
	e.ready = append(e.ready, CopyArray(m, []Value{CopyArray(m, e.path)}))
	e.path = e.path[:len(e.path)-1]
	return ""
}
