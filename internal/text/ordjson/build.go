package ordjson

// container is an array or an object that the Decoder has not yet seen the end of.
type container struct {
	start    int // of its parts on the stack
	isObject bool
	hasKey   bool // a key and its colon were read, and its value was not placed
}

const (
	needSeparator = "Expected separator between values"
	needPairs     = "Objects must consist of key:value pairs"
	needValue     = "Expected value before ','"
	needKey       = "Expected string key before ':'"
	needElement   = "Expected another array element"
	needStringKey = "Object keys must be strings"
	strayColon    = "':' not as part of an object"
	tooDeep       = "Exceeds depth limit for parsing"
)

// value takes a finished value.
func (d *Decoder) value(v Value) (problem string) {
	if d.Stream {
		return d.events.value(d.Meter, v)
	}
	if d.hasNext {
		return needSeparator
	}
	d.next, d.hasNext = v, true
	return ""
}

// place moves the last value into the open container.
func (d *Decoder) place() {
	d.stack = append(Grow(d.Meter, d.stack, 1), d.next)
	d.hasNext = false
}

func (d *Decoder) punctuation(c byte) (problem string) {
	if d.Stream {
		return d.events.punctuation(d.Meter, c)
	}
	var top *container
	if n := len(d.open); n > 0 {
		top = &d.open[n-1]
	}
	switch c {
	case ':':
		return d.colon(top)
	case ',':
		return d.comma(top)
	case ']':
		return d.closeArray(top)
	case '}':
		return d.closeObject(top)
	}
	switch {
	case len(d.open) >= MaxDepth:
		return tooDeep
	case d.hasNext:
		return needSeparator
	}
	d.open = append(Grow(d.Meter, d.open, 1), container{start: len(d.stack), isObject: c == '{'})
	return ""
}

func (d *Decoder) colon(top *container) (problem string) {
	switch {
	case !d.hasNext:
		return needKey
	case !top.isObject || top.hasKey:
		return strayColon
	case d.next.Kind() != KindString:
		return needStringKey
	}
	top.hasKey = true
	d.place()
	return ""
}

func (d *Decoder) comma(top *container) (problem string) {
	switch {
	case !d.hasNext:
		return needValue
	case top.isObject && !top.hasKey:
		return needPairs
	}
	top.hasKey = false
	d.place()
	return ""
}

func (d *Decoder) closeArray(top *container) (problem string) {
	switch {
	case top == nil || top.isObject:
		return "Unmatched ']'"
	case d.hasNext:
		d.place()
	case len(d.stack) > top.start:
		return needElement
	}
	d.close(top, CopyArray(d.Meter, d.stack[top.start:]))
	return ""
}

func (d *Decoder) closeObject(top *container) (problem string) {
	switch {
	case d.hasNext && !top.hasKey:
		return needPairs
	case d.hasNext:
		d.place()
	case top == nil || !top.isObject || top.hasKey:
		return "Unmatched '}'"
	case len(d.stack) > top.start:
		return "Expected another key-value pair"
	}
	parts := d.stack[top.start:]
	o := NewObject(d.Meter, len(parts)/2)
	for ; len(parts) >= 2; parts = parts[2:] {
		check(d.Meter)
		o.Set(d.Meter, parts[0].text(), parts[1])
	}
	d.close(top, o.Value())
	return ""
}

func (d *Decoder) close(top *container, v Value) {
	d.stack, d.open = d.stack[:top.start], d.open[:len(d.open)-1]
	d.next, d.hasNext = v, true
}
