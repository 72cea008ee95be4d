package text

import (
	"bytes"
	"errors"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/vfs"
)

var joinSpec = &tool.Spec{
	Name: "join", Summary: "Join the lines of two sorted files that have the same key field.", Usage: "[OPTION]... FILE1 FILE2",
	Options: []tool.Option{
		{Spec: "-a FILENUM", Help: "also print the lines of file 1 or 2 that have no partner"},
		{Spec: "-e STRING", Help: "print STRING for a missing field"},
		{Spec: "-i, --ignore-case", Help: "ignore case when comparing keys"},
		{Spec: "-j FIELD", Help: "the same as -1 FIELD -2 FIELD"},
		{Spec: "-o FORMAT", Help: "print these fields: a list of FILENUM.FIELD and 0 (the key), or auto"},
		{Spec: "-t CHAR", Help: "fields are separated by CHAR, not by blanks"},
		{Spec: "-v FILENUM", Help: "like -a, but print no joined lines"},
		{Spec: "-1 FIELD", Help: "the key of file 1"},
		{Spec: "-2 FIELD", Help: "the key of file 2"},
		checkOrder, noCheckOrder,
		{Spec: "--header", Help: "join the first lines, whatever their keys"},
		zeroTerminated,
	},
	Run: runJoin,
}

// record is a line, split into fields. Those of one input are reused.
type record struct {
	text   []byte
	fields [][]byte
}

// field returns a field of a record that may be nil, or nothing.
func (r *record) field(i int) []byte {
	if r == nil || i >= len(r.fields) {
		return nil
	}
	return r.fields[i]
}

type joinInput struct {
	r        *tool.Reader
	side     int
	key      int // the field, from 0
	unpaired bool
	columns  int // with -o auto, the number of fields on the first line

	lines   int64
	current *record // nil at the end
	lastKey []byte
	spare   []*record
}

// joinField is an item of -o. A side of -1 is the key.
type joinField struct{ side, index int }

type joiner struct {
	c              *tool.Call
	in             [2]joinInput
	order          orderCheck
	format         []joinField
	auto, fold     bool
	byBlanks       bool
	separator, eol byte
	missing        string
}

func runJoin(c *tool.Call) int {
	j := newJoiner(c)
	a, b := &j.in[0], &j.in[1]
	a.r, b.r = c.MustOpen(c.Operands[0]), c.MustOpen(c.Operands[1])
	if c.Operands[0] == "-" && c.Operands[1] == "-" {
		return c.Errorf("both files cannot be standard input: No such file or directory")
	}
	for _, in := range []*joinInput{a, b} {
		j.read(in)
		if in.current != nil {
			in.columns = len(in.current.fields)
		}
	}
	if c.Has("header") && (a.current != nil || b.current != nil) {
		j.print(a.current, b.current)
		a.lastKey, b.lastKey = nil, nil
		j.skip(a)
		j.skip(b)
	}
	j.merge(!c.Has("v"))
	for _, in := range []*joinInput{a, b} {
		for in.current != nil && (in.unpaired || !j.order.never && !j.order.warned[in.side]) {
			j.passUnpaired(in)
		}
	}
	return j.order.status(c)
}

func (j *joiner) merge(printPairs bool) {
	a, b := &j.in[0], &j.in[1]
	var left, right []*record
	for a.current != nil && b.current != nil {
		if order := j.compare(a.current.field(a.key), b.current.field(b.key)); order != 0 {
			if order < 0 {
				j.passUnpaired(a)
			} else {
				j.passUnpaired(b)
			}
			j.order.unpaired = true
			continue
		}
		left, right = j.readGroup(a, left[:0]), j.readGroup(b, right[:0])
		for i := 0; printPairs && i < len(left); i++ {
			for _, r := range right {
				j.print(left[i], r)
			}
		}
		a.spare, b.spare = append(a.spare, left...), append(b.spare, right...)
	}
}

// readGroup collects the current line and those after it that have its key.
func (j *joiner) readGroup(in *joinInput, group []*record) []*record {
	key := in.current.field(in.key)
	for in.current != nil && j.compare(key, in.current.field(in.key)) == 0 {
		group = append(group, in.current)
		j.read(in)
	}
	return group
}

func (j *joiner) passUnpaired(in *joinInput) {
	if in.unpaired {
		var pair [2]*record
		pair[in.side] = in.current
		j.print(pair[0], pair[1])
	}
	j.skip(in)
}

// skip drops the current line and reads the next.
func (j *joiner) skip(in *joinInput) {
	if in.current != nil {
		in.spare = append(in.spare, in.current)
		j.read(in)
	}
}

func (j *joiner) read(in *joinInput) {
	line := in.r.Line(j.eol)
	if line == nil {
		if in.r.Err() != nil {
			j.c.Fatalf(1, "read error: %s", vfs.Reason(in.r.Err()))
		}
		in.current = nil
		return
	}
	if len(in.spare) == 0 {
		j.c.Meter.Alloc(80)
		in.spare = append(in.spare, new(record))
	}
	last := len(in.spare) - 1
	in.current, in.spare = in.spare[last], in.spare[:last]
	in.lines++
	in.current.text = budget.Append(j.c.Meter, in.current.text[:0], tool.Chomp(line, j.eol))
	j.split(in.current)
	key := in.current.field(in.key)
	if j.order.watches(in.side) && j.compare(in.lastKey, key) > 0 {
		j.c.Errorf("%s:%d: is not sorted: %s", j.c.Operands[in.side], in.lines, in.current.text)
		j.order.fail(j.c, in.side)
	}
	in.lastKey = budget.Append(j.c.Meter, in.lastKey[:0], key)
}

func (j *joiner) split(r *record) {
	r.fields = r.fields[:0]
	text := r.text
	if j.byBlanks {
		text = trimSeparators(text)
	}
	for more := len(text) > 0; more; {
		end := 0
		if !j.byBlanks {
			end = bytes.IndexByte(text, j.separator)
		}
		for j.byBlanks && end < len(text) && !isSeparator(text[end]) {
			end++
		}
		field := text
		more = end >= 0 && end < len(text)
		if more {
			field, text = text[:end], text[end+1:]
		}
		if j.byBlanks {
			text = trimSeparators(text)
		}
		r.fields = append(budget.Grow(j.c.Meter, r.fields, 1, 24), field)
	}
}

func trimSeparators(text []byte) []byte {
	for len(text) > 0 && isSeparator(text[0]) {
		text = text[1:]
	}
	return text
}

func (j *joiner) compare(a, b []byte) int {
	if j.fold {
		return compareFolded(a, b)
	}
	return bytes.Compare(a, b)
}

// print writes the line for two records, of which one may be nil.
func (j *joiner) print(a, b *record) {
	j.c.Meter.Check()
	pair, key := [2]*record{a, b}, a.field(j.in[0].key)
	if a == nil {
		key = b.field(j.in[1].key)
	}
	for i, f := range j.format {
		if f.side < 0 {
			j.printField(key, i > 0)
		} else {
			j.printField(pair[f.side].field(f.index), i > 0)
		}
	}
	if j.format == nil {
		j.printField(key, false)
		j.printOthers(&j.in[0], a)
		j.printOthers(&j.in[1], b)
	}
	j.c.Out.Byte(j.eol)
}

func (j *joiner) printOthers(in *joinInput, r *record) {
	n := 0
	if j.auto {
		n = in.columns
	} else if r != nil {
		n = len(r.fields)
	}
	for i := range n {
		if i != in.key {
			j.printField(r.field(i), true)
		}
	}
}

func (j *joiner) printField(field []byte, separated bool) {
	if separated {
		j.c.Out.Byte(j.separator)
	}
	if len(field) == 0 {
		j.c.Out.String(j.missing)
	}
	j.c.Out.Bytes(field)
}

func newJoiner(c *tool.Call) *joiner {
	j := &joiner{
		c: c, order: newOrderCheck(c), fold: c.Has("i"), missing: c.Value("e", ""),
		byBlanks: true, separator: ' ', eol: tool.LineEnd(c.Has("z")),
		in: [2]joinInput{{key: -1}, {key: -1, side: 1}},
	}
	for _, f := range c.Flags {
		switch f.Name {
		case "a", "v":
			if f.Value != "1" && f.Value != "2" {
				c.Fatalf(1, "invalid field number: %s", tool.QuoteText(f.Value))
			}
			j.in[f.Value[0]-'1'].unpaired = true
		case "1", "2":
			j.setKey(&j.in[f.Name[0]-'1'], f.Value)
		case "j":
			j.setKey(&j.in[0], f.Value)
			j.setKey(&j.in[1], f.Value)
		case "e":
			if f.Value != j.missing {
				c.Fatalf(1, "conflicting empty-field replacement strings")
			}
		case "t":
			j.setSeparator(f.Value)
		case "o":
			j.addFormat(f.Value)
			// The old form gives each field an argument of its own.
			for f.Operands == 0 && len(c.Operands) > 2 {
				j.addFormat(c.Operands[0])
				c.Operands = c.Operands[1:]
			}
		}
	}
	if len(c.Operands) > 2 {
		c.Exit(c.UsageError("extra operand %s", tool.Quote(c.Operands[2])))
	}
	c.WantOperands(2, 2)
	j.in[0].key, j.in[1].key = max(j.in[0].key, 0), max(j.in[1].key, 0)
	return j
}

func (j *joiner) fieldIndex(text string) int {
	n, err := tool.ParseCount(text, "")
	if n == 0 || err != nil && !errors.Is(err, tool.ErrCountRange) {
		j.c.Fatalf(1, "invalid field number: %s", tool.QuoteText(text))
	}
	return tool.Clamp(n) - 1
}

func (j *joiner) setKey(in *joinInput, text string) {
	index := j.fieldIndex(text)
	if in.key >= 0 && in.key != index {
		j.c.Fatalf(1, "incompatible join fields %d, %d", in.key, index)
	}
	in.key = index
}

func (j *joiner) setSeparator(text string) {
	switch {
	case text == "":
		text = "\n"
	case text == `\0`:
		text = "\x00"
	case len(text) > 1:
		j.c.Fatalf(1, "multi-character tab %s", tool.QuoteText(text))
	}
	if !j.byBlanks && j.separator != text[0] {
		j.c.Fatalf(1, "incompatible tabs")
	}
	j.byBlanks, j.separator = false, text[0]
}

func (j *joiner) addFormat(list string) {
	if list == "auto" {
		j.auto = true
		return
	}
	for item := range strings.SplitSeq(strings.NewReplacer(" ", ",", "\t", ",").Replace(list), ",") {
		f := joinField{side: -1}
		switch {
		case item == "0":
		case item == "" || item[0] < '0' || item[0] > '2':
			j.c.Fatalf(1, "invalid file number in field spec: %s", tool.QuoteText(item))
		case item[0] == '0' || !strings.HasPrefix(item[1:], "."):
			j.c.Fatalf(1, "invalid field specifier: %s", tool.QuoteText(item))
		default:
			f = joinField{int(item[0] - '1'), j.fieldIndex(item[2:])}
		}
		j.format = append(budget.Grow(j.c.Meter, j.format, 1, 16), f)
	}
}
