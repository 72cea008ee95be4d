package xmllint

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding/charmap"

	"github.com/vbash-dev/vbash/commands/internal/tool"
)

type kind uint8

const (
	root kind = iota
	element
	attribute
	text
	cdata
	comment
	verbatim // a processing instruction or a DOCTYPE
)

type node struct {
	kind                     kind
	name                     xml.Name // Space is the prefix
	value                    string
	parent                   *node
	children                 []*node
	attributes, declarations []*node // the second are the xmlns attributes
	index                    int     // among its parent's children or attributes
	order                    int     // in the document
}

const (
	nodeCost = 256
	maxDepth = 257 // as in libxml2
)

func (n *node) isText() bool { return n.kind == text || n.kind == cdata }

func qualified(name xml.Name) string {
	if name.Space == "" {
		return name.Local
	}
	return name.Space + ":" + name.Local
}

type document struct {
	node
	encoding, standalone string
}

func (d *document) latin1() bool { return strings.EqualFold(d.encoding, "ISO-8859-1") }

// builder makes a tree of tokens. It checks what the decoder's raw mode leaves unchecked.
type builder struct {
	*tool.Call
	doc          *document
	open         *node
	depth, nodes int
	rooted       bool // the root element has begun
	dropBlanks   bool
}

// parse returns the document, or an error and its line.
func parse(c *tool.Call, data []byte) (doc *document, line int, err error) {
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	c.Meter.Alloc(2 * len(data))
	doc = &document{}
	if bytes.HasPrefix(data, []byte("<?xml ")) {
		head, _, _ := bytes.Cut(data, []byte("?>"))
		doc.encoding, doc.standalone = declared(string(head), "encoding"), declared(string(head), "standalone")
	}
	if doc.latin1() {
		data, _ = charmap.ISO8859_1.NewDecoder().Bytes(data) // Every byte is a character.
	} else if !strings.EqualFold(cmp.Or(doc.encoding, "UTF-8"), "UTF-8") && !strings.EqualFold(doc.encoding, "US-ASCII") {
		return nil, 1, fmt.Errorf("the encoding %s is not supported", doc.encoding)
	}
	// The decoder gathers a tag's attributes before they can be charged for.
	c.Meter.Room(bytes.Count(data, []byte("=")) * nodeCost / 2)
	decoder := xml.NewDecoder(bytes.NewReader(data))
	decoder.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	b := &builder{Call: c, doc: doc, open: &doc.node, dropBlanks: c.Has("format") || c.Has("noblanks")}
	for err == nil {
		start := decoder.InputOffset()
		var token xml.Token
		if token, err = decoder.RawToken(); err == nil {
			err = b.take(token, data[start:decoder.InputOffset()], data[decoder.InputOffset():], start == 0)
		}
	}
	line, _ = decoder.InputPos()
	return doc, line, b.conclude(err)
}

// declared returns a value from the XML declaration.
func declared(head, name string) string {
	_, rest, _ := strings.Cut(head, name)
	rest = strings.TrimLeft(rest, " \t=\"'")
	return rest[:max(strings.IndexAny(rest, `"'`), 0)]
}

func (b *builder) conclude(err error) error {
	if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
		return errors.New(syntax.Msg)
	}
	switch {
	case !errors.Is(err, io.EOF):
		return err
	case b.depth > 0:
		return errors.New("Premature end of data in tag " + qualified(b.open.name))
	case !b.rooted:
		return errors.New("Document is empty")
	}
	return nil
}

func (b *builder) add(list *[]*node, n node) *node {
	b.Meter.Check()
	b.Meter.Alloc(nodeCost)
	b.nodes++
	n.parent, n.index, n.order = b.open, len(*list), b.nodes
	*list = append(*list, &n)
	return &n
}

// take adds a token, which was written as raw and has rest after it.
func (b *builder) take(token xml.Token, raw, rest []byte, first bool) error {
	switch t := token.(type) {
	case xml.StartElement:
		return b.start(t, raw)
	case xml.EndElement:
		if b.depth == 0 || t.Name != b.open.name {
			return fmt.Errorf("Opening and ending tag mismatch: %s and %s", qualified(b.open.name), qualified(t.Name))
		}
		b.open, b.depth = b.open.parent, b.depth-1
	case xml.CharData:
		return b.characters(string(t), raw, rest)
	case xml.Comment:
		b.add(&b.open.children, node{kind: comment, value: string(t)})
	case xml.ProcInst:
		if t.Target != "xml" {
			b.add(&b.open.children, node{kind: verbatim, value: string(raw)})
		} else if !first {
			return errors.New("XML or text declaration not at start of entity")
		}
	case xml.Directive:
		b.add(&b.open.children, node{kind: verbatim, value: string(raw)})
	}
	return nil
}

func (b *builder) start(t xml.StartElement, raw []byte) error {
	if b.depth == 0 && b.rooted {
		return errors.New("Extra content at the end of the document")
	} else if b.depth == maxDepth {
		return errors.New("Excessive depth in document: 256")
	}
	b.open, b.depth, b.rooted = b.add(&b.open.children, node{kind: element, name: t.Name}), b.depth+1, true
	seen, literal := map[xml.Name]bool{}, !bytes.Contains(raw, []byte("&#"))
	for _, a := range t.Attr {
		if seen[a.Name] {
			return fmt.Errorf("Attribute %s redefined", qualified(a.Name))
		}
		seen[a.Name] = true
		if literal { // White space that is not written as a reference counts as a space.
			a.Value = strings.ReplaceAll(strings.ReplaceAll(a.Value, "\n", " "), "\t", " ")
		}
		list := &b.open.attributes
		if cmp.Or(a.Name.Space, a.Name.Local) == "xmlns" {
			list = &b.open.declarations
		}
		b.add(list, node{kind: attribute, name: a.Name, value: a.Value})
	}
	return nil
}

func (b *builder) characters(value string, raw, rest []byte) error {
	blank, siblings := len(bytes.Trim(raw, " \t\r\n")) == 0, b.open.children
	switch {
	case b.depth == 0 && !blank && b.rooted:
		return errors.New("Extra content at the end of the document")
	case b.depth == 0 && !blank:
		return errors.New("Start tag expected, '<' not found")
	case b.depth == 0, blank && b.dropBlanks && b.ignorable(rest):
	case bytes.HasPrefix(raw, []byte("<![CDATA[")) && !b.Has("nocdata"):
		b.add(&b.open.children, node{kind: cdata, value: value})
	case len(siblings) > 0 && siblings[len(siblings)-1].kind == text:
		last := siblings[len(siblings)-1]
		b.Meter.Check()
		last.value += value
	default:
		b.add(&b.open.children, node{kind: text, value: value})
	}
	return nil
}

// ignorable reports whether white space here only lays the elements out.
func (b *builder) ignorable(rest []byte) bool {
	for n := b.open; n != nil; n = n.parent {
		for _, a := range n.attributes {
			b.Meter.Check()
			if a.name == (xml.Name{Space: "xml", Local: "space"}) {
				return a.value != "preserve"
			}
		}
	}
	siblings := b.open.children
	if len(siblings) == 0 {
		return !bytes.HasPrefix(rest, []byte("</"))
	}
	return siblings[0].kind != text && siblings[len(siblings)-1].kind != text
}
