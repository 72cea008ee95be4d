package xmllint

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/vbash-dev/vbash/commands/internal/tool"
)

// printer writes nodes as libxml2 does.
type printer struct {
	*tool.Writer
	format bool
	indent string
	// Characters above these are written as references, in text and in attributes.
	textLimit, attributeLimit rune
	latin1                    bool
}

func newPrinter(c *tool.Call, out *tool.Writer, doc *document) *printer {
	p := &printer{Writer: out, format: c.Has("format"), indent: "  ", textLimit: unicode.MaxASCII}
	if indent, ok := c.LookupEnv("XMLLINT_INDENT"); ok {
		p.indent = indent
	}
	if doc.latin1() && !c.Has("xpath") {
		p.textLimit, p.latin1 = unicode.MaxLatin1, true
	} else if doc.latin1() || strings.EqualFold(doc.encoding, "UTF-8") {
		p.textLimit = unicode.MaxRune
	}
	p.attributeLimit = p.textLimit
	if c.Has("xpath") {
		p.textLimit = unicode.MaxRune
	}
	return p
}

func (p *printer) document(doc *document) {
	p.String(`<?xml version="1.0"`)
	if doc.encoding != "" {
		p.String(` encoding="` + doc.encoding + `"`)
	}
	if doc.standalone != "" {
		p.String(` standalone="` + doc.standalone + `"`)
	}
	p.Line("?>")
	for _, child := range doc.children {
		p.node(child, 0, p.format)
		p.Byte('\n')
	}
}

func (p *printer) node(n *node, depth int, format bool) {
	switch n.kind {
	case element:
		p.element(n, depth, format)
	case attribute:
		p.plain(" " + qualified(n.name) + `="`)
		p.escaped(n.value, "\"\n\t\r", p.attributeLimit)
		p.Byte('"')
	case text:
		p.escaped(n.value, "\r", p.textLimit)
	case cdata:
		p.plain("<![CDATA[" + n.value + "]]>")
	case comment:
		p.plain("<!--" + n.value + "-->")
	default:
		p.plain(n.value)
	}
}

func (p *printer) element(n *node, depth int, format bool) {
	p.plain("<" + qualified(n.name))
	for _, a := range slices.Concat(n.declarations, n.attributes) {
		p.node(a, depth, false)
	}
	if len(n.children) == 0 {
		p.String("/>")
		return
	}
	p.Byte('>')
	// Indenting would change an element that has text of its own.
	format = format && !slices.ContainsFunc(n.children, (*node).isText)
	for _, child := range n.children {
		p.newLine(depth+1, format)
		p.node(child, depth+1, format)
	}
	p.newLine(depth, format)
	p.plain("</" + qualified(n.name) + ">")
}

func (p *printer) newLine(depth int, format bool) {
	const widest = 60 // libxml2 indents no further.
	if format {
		p.Byte('\n')
		p.String(strings.Repeat(p.indent, min(depth, widest/max(len(p.indent), 1))))
	}
}

func (p *printer) plain(s string) {
	if !p.latin1 {
		p.String(s)
		return
	}
	for _, r := range s {
		p.Byte(byte(r))
	}
}

// escaped writes references for markup, for the characters of also, and for those above limit.
func (p *printer) escaped(s, also string, limit rune) {
	for i, r := range s {
		special := strings.ContainsRune(also, r)
		switch {
		case r == '<':
			p.String("&lt;")
		case r == '>':
			p.String("&gt;")
		case r == '&':
			p.String("&amp;")
		case special && r == '"':
			p.String("&quot;")
		case special || r > limit && p.latin1:
			p.Printf("&#%d;", r)
		case r > limit:
			p.Printf("&#x%X;", r)
		default:
			p.plain(s[i : i+utf8.RuneLen(r)])
		}
	}
}
