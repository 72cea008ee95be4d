package awk

import "github.com/vbash-dev/vbash/internal/budget"

// record is $0 and its fields, which are split only as far as they are asked for.
type record struct {
	whole value
	spans []span
	split bool // whether spans is complete

	// Once a field or NF is assigned, fields takes over from spans.
	fields []value
	edited bool
	stale  bool // whether whole lacks an edit
}

// missingField is an empty string, and not a number, which typeof calls unassigned.
var missingField = value{kind: kindString, n: -1}

const valueSize = 32

func (r *record) set(v value) {
	r.whole, r.spans = v, r.spans[:0]
	r.split, r.edited, r.stale = false, false, false
}

func (m *machine) wholeRecord() value {
	if m.record.stale {
		m.joinFields()
	}
	return m.record.whole
}

func (m *machine) joinFields() {
	mark := len(m.buf)
	m.putRecord()
	m.record.whole, m.record.stale = input(m.take(mark)), false
}

// putRecord appends $0, which it need not make a string of.
func (m *machine) putRecord() {
	r := &m.record
	if !r.stale {
		m.put(r.whole.s)
		return
	}
	m.work(len(r.fields))
	for i := range r.fields {
		if i > 0 {
			m.putSeparator(m.ofs)
		}
		if field := &r.fields[i]; field.kind == kindInput {
			m.put(field.s)
		} else {
			m.putValue(*field, m.convfmt)
		}
	}
}

// splitRecord finds at least the first want fields, if there are as many.
func (m *machine) splitRecord(want int) {
	r := &m.record
	r.spans, r.split = m.splitter.split(m, r.whole.s, r.spans, want)
}

func (m *machine) fieldCount() int {
	r := &m.record
	if r.edited {
		return len(r.fields)
	}
	if !r.split {
		m.splitRecord(allFields)
	}
	return len(r.spans)
}

// field returns $i. One past the last is an empty string, and not a number.
func (m *machine) field(i int) value {
	r := &m.record
	switch {
	case i <= 0:
		m.checkField(i)
		return m.wholeRecord()
	case r.edited && i <= len(r.fields):
		return r.fields[i-1]
	case r.edited:
		return missingField
	case i > len(r.spans) && !r.split:
		m.splitRecord(i)
	}
	if i > len(r.spans) {
		return missingField
	}
	return input(m.splitter.piece(m, r.whole.s, r.spans[i-1]))
}

func (m *machine) checkField(i int) {
	if i < 0 {
		m.fatalf("attempt to access field %d", i)
	}
}

func (m *machine) setField(i int, v value) {
	m.checkField(i)
	if i > 0 {
		m.setFieldCount(max(i, m.fieldCount()))
		m.record.fields[i-1] = v
		return
	}
	if v.isNumber() {
		v = input(m.string(v))
	}
	m.record.set(v)
}

func (m *machine) setFieldCount(n int) {
	if n < 0 {
		m.fatalf("NF set to negative value")
	}
	r := &m.record
	if !r.edited {
		r.fields = budget.Grow(m.meter, r.fields[:0], m.fieldCount(), valueSize)
		r.fields = r.fields[:len(r.spans)]
		for i, s := range r.spans {
			field := &r.fields[i]
			field.s, field.kind = m.splitter.piece(m, r.whole.s, s), kindInput
		}
	}
	if more := n - len(r.fields); more > 0 {
		m.work(more)
		r.fields = budget.Grow(m.meter, r.fields, more, valueSize)
		for range more {
			r.fields = append(r.fields, missingField)
		}
	}
	r.fields, r.edited, r.stale = r.fields[:n], true, true
}
