package yq

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/vbash-dev/vbash/commands/yq/internal/yamldoc"
	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/text/ordjson"
)

// maxDepth is how deep the readers and writers go.
const maxDepth = yamldoc.MaxDepth

// builder gathers text under the budget.
type builder struct {
	m   *budget.Meter
	buf []byte
}

func (b *builder) text(parts ...string) {
	b.m.Check()
	for _, s := range parts {
		b.buf = append(budget.Grow(b.m, b.buf, len(s), 1), s...)
	}
}

func (b *builder) json(v ordjson.Value) { b.buf = (&ordjson.Printer{Meter: b.m}).Append(b.buf, v) }

// scalarText returns a string as it is, null as nothing, and anything else as JSON.
func scalarText(m *budget.Meter, v ordjson.Value) string {
	if v.Kind() == ordjson.KindString || v.IsNull() {
		return v.Str()
	}
	return string((&ordjson.Printer{Meter: m}).Append(nil, v))
}

func isScalar(v ordjson.Value) bool { return v.Kind() < ordjson.KindArray }

func cannotWrite(what string, f format, why string) error {
	return fmt.Errorf("cannot write %.60q as %s: %s", what, strings.ToUpper(string(f)), why)
}

// codec reads and writes nodes in any format.
type codec struct {
	builder
	session *session
	// jq says that the expression is a filter of jq. It then sees types and spellings as JSON has them.
	jq      bool
	indent  int
	compact bool // JSON and XML take one line
	unwrap  bool // a scalar is printed as it is
}

func (s *session) codec(jq bool) *codec {
	return &codec{builder: builder{m: s.work}, session: s, jq: jq, indent: s.indent, compact: s.indent == 0 || s.Has("c") || s.Has("compact")}
}

func (c *codec) merging() yamldoc.Merging {
	if c.jq || c.session.mergeBySpec {
		return yamldoc.BySpec
	}
	return yamldoc.LastEntry
}

func (c *codec) converter(f format) *yamldoc.Converter {
	return &yamldoc.Converter{Meter: c.m, Merging: c.merging(), Round: f == formatJSON && !c.jq && !c.session.inPlace}
}

// entries returns a mapping's keys and values in turn, with what << gives, or a sequence's items.
func (c *codec) entries(n *yamldoc.Node) []*yamldoc.Node {
	return n.Resolved().Merged(c.m, c.merging())
}

// decoder returns what gives each document of a source, and then io.EOF.
func (c *codec) decoder(s *source, preamble bool) func() (*yamldoc.Document, error) {
	if s.format == formatYAML {
		return (&yamldoc.Decoder{Meter: c.m, Text: s.text, Preamble: preamble}).Next
	}
	unread := s.text
	values := ordjson.Decoder{Meter: c.m, Fill: func() (piece string) {
		piece, unread = unread, ""
		return piece
	}}
	done := false
	return func() (*yamldoc.Document, error) {
		if done {
			return nil, io.EOF
		}
		doc := new(yamldoc.Document)
		var err error
		if s.format == formatJSON {
			doc.Root, err = c.readJSON(&values)
		} else {
			done = true
			doc.Root, err = c.decodeWhole(s)
		}
		if err != nil {
			return nil, err
		}
		doc.Root.Doc = doc
		return doc, nil
	}
}

// readJSON reads the next value. The decoder is jq's, which takes NaN and Infinity. yq refuses
// them, and an edit would otherwise write other values in their place.
func (c *codec) readJSON(values *ordjson.Decoder) (*yamldoc.Node, error) {
	v, err := values.Next()
	if err != nil {
		return nil, err
	}
	converter := c.converter(formatJSON)
	root := converter.Node(v)
	if converter.NotFinite && !c.jq {
		return nil, errors.New("NaN and Infinity are not JSON")
	}
	return root, nil
}

// decodeWhole reads a format that has one document a file.
func (c *codec) decodeWhole(s *source) (_ *yamldoc.Node, err error) {
	switch s.format {
	case formatXML:
		return c.readXML(s.text)
	case formatCSV, formatTSV:
		return c.readCSV(s)
	case formatProps:
		return c.readProperties(s.text)
	}
	s.table, err = dialectOf(s.format).read(c.m, s.text)
	if err != nil {
		return nil, err
	}
	root := c.converter(s.format).Node(s.table.value)
	root.Walk(c.m, func(n *yamldoc.Node) {
		if n.Kind == yamldoc.Bool && s.format == formatINI && !c.jq {
			n.Kind = yamldoc.String
		} else if s.table.dates[n.Value] && yamldoc.KindOf(n.Value) == yamldoc.Time {
			n.Kind = yamldoc.Time
		}
	})
	return root, nil
}

// decodeAll returns the document in a text, or a sequence if there are several.
func (c *codec) decodeAll(f format, text string) (*yamldoc.Node, error) {
	s := &source{format: f}
	if err := s.take(c.m, text); err != nil {
		return nil, err
	}
	var roots []*yamldoc.Node
	for next := c.decoder(s, false); ; {
		doc, err := next()
		switch {
		case errors.Is(err, io.EOF) && len(roots) == 1:
			return roots[0], nil
		case errors.Is(err, io.EOF):
			return yamldoc.New(c.m, yamldoc.Sequence, "").Add(roots...), nil
		case err != nil:
			return nil, err
		}
		roots = append(roots, doc.Root)
	}
}

// holds reports whether a format can have n as a whole document.
func (f format) holds(n *yamldoc.Node) bool {
	switch f {
	case formatTOML, formatXML, formatINI:
		return n.Resolved().Kind != yamldoc.Sequence
	case formatCSV, formatTSV:
		return n.Resolved().Kind != yamldoc.Mapping
	}
	return true
}

// encode writes n, to the end of a line. like is the source that n came from, or nil.
func (c *codec) encode(f format, n *yamldoc.Node, like *source) error {
	if f != formatYAML {
		n = n.Resolved()
	}
	switch {
	case f == formatShell:
		c.writeShell(n, "", 0)
	case f == formatXML && !c.jq && n.IsScalar():
		c.text(escapeXML(c.m, n.Value, false)) // the real yq ends no line here
	case f == formatYAML:
		c.writeYAML(n)
	case n.IsScalar() && (c.unwrap || f != formatJSON):
		c.text(n.Value, "\n")
	case f == formatJSON:
		printer := ordjson.Printer{Meter: c.m, Pretty: !c.compact, Indent: c.jsonIndent(like)}
		c.buf = printer.Append(c.buf, c.converter(f).Value(n))
		c.text("\n")
	case f == formatXML:
		return c.writeXML(n)
	case f == formatCSV, f == formatTSV:
		return c.writeCSV(n, f, like)
	case f == formatProps:
		c.text(withoutMarkers(n.Notes().Preamble))
		c.writeProperties(nil, n, "", len(c.buf), 0)
	default:
		return c.writeTable(f, n, like)
	}
	return nil
}

func (c *codec) writeYAML(n *yamldoc.Node) {
	preamble := c.preamble(n)
	c.text(preamble)
	switch {
	case preamble != "" && n.Kind == yamldoc.Null && n.Value == "":
	case c.unwrap && n.IsScalar():
		c.text(n.Value, "\n")
	default:
		c.buf = yamldoc.Append(c.m, c.buf, n, yamldoc.Layout{Indent: cmp.Or(c.indent, 4), CompactSequences: c.session.Has("c")})
	}
}

func (c *codec) preamble(n *yamldoc.Node) string {
	if c.session.noMarkers {
		return withoutMarkers(n.Notes().Preamble)
	}
	return n.Notes().Preamble
}

func withoutMarkers(text string) string {
	return strings.ReplaceAll("\n"+text, "\n---\n", "\n")[1:]
}

// jsonIndent keeps the indentation of a file that is edited in place.
func (c *codec) jsonIndent(like *source) string {
	if c.session.inPlace && !c.session.Has("I") && like != nil && like.format == formatJSON {
		_, rest, _ := strings.Cut(like.text, "\n")
		if n := len(rest) - len(strings.TrimLeft(rest, " \t")); n > 0 && n <= 8 {
			return rest[:n]
		}
	}
	return strings.Repeat(" ", c.indent)
}

// writeTable writes TOML or INI. A whole document keeps the text of the lines that did not change.
func (c *codec) writeTable(f format, n *yamldoc.Node, like *source) error {
	if n.Kind != yamldoc.Mapping {
		return cannotWrite(n.Tag(), f, "the top level must be a map")
	}
	v := c.converter(f).Value(n)
	var table *tableText
	if like != nil && like.format == f {
		table = like.table
	}
	isWhole := n.Parent == nil && n.Doc != nil
	if table != nil && (c.session.inPlace || isWhole && f == formatTOML) {
		if table.rewrite(&c.builder, v, dialectOf(f)) {
			return nil
		}
		if c.session.inPlace && strings.ContainsAny(like.text, ";#") {
			c.session.Errorf("warning: %s is written anew, without its comments", like.name)
		}
	}
	return dialectOf(f).write(&c.builder, v, table)
}
