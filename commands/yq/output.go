package yq

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"

	"github.com/vbash-dev/vbash/commands/yq/internal/yamldoc"
	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/text/ordjson"
)

// builder gathers text under the budget.
type builder struct {
	m   *budget.Meter
	buf []byte
}

func (b *builder) text(parts ...string) {
	b.m.Check()
	for _, s := range parts {
		b.buf = append(ordjson.Grow(b.m, b.buf, len(s)), s...)
	}
}

func (b *builder) json(v ordjson.Value) { b.buf = (&ordjson.Printer{Meter: b.m}).Append(b.buf, v) }

// scalarText returns a string as it is, null as nothing, and anything else as JSON.
func scalarText(m *budget.Meter, v ordjson.Value) string {
	if v.Kind() == ordjson.KindString || v.IsNull() {
		return v.Str()
	}
	return ordjson.OwnString((&ordjson.Printer{Meter: m}).Append(nil, v)).Str()
}

func isScalar(v ordjson.Value) bool { return v.Kind() < ordjson.KindArray }

func cannotWrite(m *budget.Meter, v ordjson.Value, f format, why string) error {
	return fmt.Errorf("cannot write %s (%s) as %s: %s", v.Kind(), ordjson.Abbreviate(m, v), strings.ToUpper(string(f)), why)
}

// printer writes the outputs: to standard output, or with -i to buf.
type printer struct {
	*session
	target format // of the file that -i replaces
	buf    []byte
	anew   bool // some output was not made from its input's text

	from      *document // the input of the filter, if it is one document
	count     int       // of outputs so far
	isFirst   bool      // the next output is the first for this input
	wasScalar bool
}

func (p *printer) begin(from *document) { p.from, p.isFirst = from, true }

// formatFor returns the format of what is made from a source, which may be nil.
func (p *printer) formatFor(s *source) format {
	switch {
	case p.to != "":
		return p.to
	case s != nil && (p.inPlace || p.keepBody):
		return s.format
	}
	return cmp.Or(p.target, formatYAML)
}

// rewrites reports whether the outputs are to be made from the text of s.
func (p *printer) rewrites(s *source) bool {
	return p.formatFor(s) == s.format && !p.slurp && !p.nullInput && (p.inPlace || p.program.Edits())
}

func (p *printer) emit(v ordjson.Value) error {
	p.truthy = p.truthy || v.Truthy()
	var s *source
	if p.from != nil {
		s = p.from.source
	}
	b := builder{p.Meter, p.buf}
	if err := p.write(&b, v, p.formatFor(s), s); err != nil {
		return err
	}
	if p.buf = b.buf; p.join {
		p.buf = bytes.TrimSuffix(p.buf, []byte("\n"))
	}
	p.count, p.isFirst, p.wasScalar = p.count+1, false, isScalar(v)
	if !p.keepBody {
		p.flush()
	}
	return nil
}

func (p *printer) flush() {
	if !p.inPlace {
		p.Out.Bytes(p.buf)
		p.buf = p.buf[:0]
	}
}

// wrapFrontMatter puts the outputs back in the place of the source's front matter.
func (p *printer) wrapFrontMatter(s *source) {
	b := builder{m: p.Meter}
	b.text(s.opening, ordjson.OwnString(s.restoreLineEnds(p.Meter, p.buf)).Str(), s.body)
	p.buf, p.count = b.buf, 0
	p.flush()
}

func (p *printer) write(b *builder, v ordjson.Value, f format, s *source) error {
	rewrites := s != nil && p.rewrites(s)
	switch {
	case f == formatYAML:
		p.writeYAML(b, v, rewrites)
		return nil
	case f == formatJSON && !(p.raw && v.Kind() == ordjson.KindString):
		b.buf = (&ordjson.Printer{Meter: p.Meter, Pretty: !p.compact, Indent: p.jsonIndent(s)}).Append(b.buf, v)
		b.text("\n")
	case v.IsNull() && !p.inPlace:
		b.text("null\n")
	case isScalar(v) && (!p.inPlace || f == formatJSON):
		b.text(scalarText(p.Meter, v), "\n")
	case rewrites && p.from.table != nil && p.from.table.rewrite(b, v, dialectOf(f)):
		return nil
	default:
		p.anew = true
		return p.writeAnew(b, v, f, s)
	}
	p.anew = true
	return nil
}

// jsonIndent keeps the indentation of a file that is edited in place.
func (p *printer) jsonIndent(s *source) string {
	if p.inPlace && !p.indentGiven && s != nil && s.format == formatJSON {
		_, rest, _ := strings.Cut(s.text, "\n")
		if n := len(rest) - len(strings.TrimLeft(rest, " \t")); n > 0 && n <= 8 {
			return rest[:n]
		}
	}
	return strings.Repeat(" ", p.indent)
}

func (p *printer) writeAnew(b *builder, v ordjson.Value, f format, s *source) error {
	edited := p.inPlace && s != nil && s.format == f
	switch f {
	case formatXML:
		if edited && strings.HasPrefix(s.text, "<?xml") {
			b.text(`<?xml version="1.0" encoding="UTF-8"?>`, "\n")
		}
		return writeXML(b, v, &p.settings)
	case formatCSV, formatTSV:
		delimiter := defaultDelimiter(f)
		if edited {
			delimiter = s.delimiter
		}
		return writeCSV(b, v, cmp.Or(p.delimiter, delimiter), !p.noHeader)
	}
	if v.Object() == nil {
		return cannotWrite(p.Meter, v, f, "the top level must be an object")
	}
	var like *tableText
	if p.from != nil {
		like = p.from.table
	}
	return dialectOf(f).write(b, v, like)
}

func (p *printer) writeYAML(b *builder, v ordjson.Value, rewrites bool) {
	// Scalars on standard output are words for a script, not documents.
	isWord := isScalar(v) && !p.inPlace
	separate := p.count > 0 && !p.noMarkers && (p.inPlace || p.isFirst && !(isWord && p.wasScalar))
	if rewrites && !isWord && (p.inPlace || !p.from.yaml.Bracketed()) {
		text, kept := p.from.yaml.Rewrite(p.Meter, v, p.layout())
		if p.count == 0 && !strings.HasPrefix(p.from.source.text, "---") || p.noMarkers {
			text = strings.TrimPrefix(text, "---\n")
		} else if separate && !yamldoc.Marked(p.Meter, text) {
			b.text("---\n")
		}
		b.text(text)
		p.anew = p.anew || !kept
		return
	}
	if p.anew = true; separate {
		b.text("---\n")
	}
	if isWord && v.Kind() == ordjson.KindString {
		b.text(v.Str(), "\n")
	} else {
		b.buf = yamldoc.Append(p.Meter, b.buf, v, p.indent)
	}
}

func (p *printer) layout() yamldoc.Layout {
	if !p.pretty && !p.indentGiven {
		return yamldoc.Layout{}
	}
	return yamldoc.Layout{Indent: p.indent, Block: p.pretty}
}
