package yq

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/text/ordjson"
)

// meteredText lets the budget stop the XML decoder inside a token.
type meteredText struct {
	strings.Reader
	m *budget.Meter
}

// tokenBytes bounds what the decoder allocates for a byte, which is most among attributes.
const tokenBytes = 32

func (r *meteredText) ReadByte() (byte, error) {
	r.m.Churn(tokenBytes)
	return r.Reader.ReadByte()
}

// element is an XML element whose end was not read yet.
type element struct {
	name     string
	children *ordjson.Object // a list for a name that is repeated
	text     []byte
}

func xmlName(name xml.Name) string {
	if name.Space != "" {
		return name.Space + ":" + name.Local
	}
	return name.Local
}

func (e *element) add(m *budget.Meter, key string, v ordjson.Value) {
	if e.children == nil {
		e.children = ordjson.NewObject(m, 2)
	}
	if earlier, found := e.children.Get(m, key); earlier.Array() != nil {
		v = earlier.Array().WithAppended(m, []ordjson.Value{v}).Value()
	} else if found {
		v = ordjson.CopyArray(m, []ordjson.Value{earlier, v})
	}
	e.children.Set(m, key, v)
}

func (e *element) value(m *budget.Meter, contentKey string) ordjson.Value {
	text := strings.TrimSpace(ordjson.OwnString(e.text).Str())
	switch {
	case e.children == nil && text == "":
		return ordjson.Null()
	case e.children == nil:
		return ordjson.String(text)
	case text != "":
		e.add(m, contentKey, ordjson.String(text))
	}
	return e.children.Value()
}

// xmlDecoder reads UTF-8 and Latin-1. It knows no entities but XML's five, and so opens nothing.
func xmlDecoder(m *budget.Meter, text string) *xml.Decoder {
	r := &meteredText{m: m}
	r.Reset(text)
	d := xml.NewDecoder(r)
	d.CharsetReader = func(charset string, _ io.Reader) (io.Reader, error) {
		switch strings.ToLower(charset) {
		case "iso-8859-1", "latin1", "us-ascii":
			rest := text[len(text)-r.Len():]
			buf := ordjson.Grow(m, []byte(nil), 2*len(rest))
			for i := range len(rest) {
				buf = utf8.AppendRune(buf, rune(rest[i]))
			}
			r.Reset(ordjson.OwnString(buf).Str())
			return r, nil
		}
		return nil, errors.New("not supported; convert it with iconv")
	}
	return d
}

func readXML(m *budget.Meter, text string, with *settings) (ordjson.Value, error) {
	d := xmlDecoder(m, text)
	fail := func(problem string) (ordjson.Value, error) {
		line, _ := d.InputPos()
		return ordjson.Null(), fmt.Errorf("line %d: %s", line, problem)
	}
	for open := []element{{}}; ; {
		token, err := d.RawToken()
		top := &open[len(open)-1]
		switch syntax, isSyntax := errors.AsType[*xml.SyntaxError](err); {
		case isSyntax:
			return fail(syntax.Msg)
		case errors.Is(err, io.EOF) && len(open) > 1:
			return fail("element <" + top.name + "> is never closed")
		case errors.Is(err, io.EOF):
			return top.value(m, with.xmlContent), nil
		case err != nil:
			return fail(strings.TrimPrefix(err.Error(), "xml: "))
		}
		switch t := token.(type) {
		case xml.StartElement:
			m.Nest(len(open), maxDepth)
			e := element{name: xmlName(t.Name)}
			for _, attribute := range t.Attr {
				m.Check()
				e.add(m, with.xmlAttribute+xmlName(attribute.Name), ordjson.String(attribute.Value))
			}
			open = append(open, e)
		case xml.EndElement:
			if xmlName(t.Name) != top.name {
				return fail("unexpected </" + xmlName(t.Name) + ">")
			}
			open = open[:len(open)-1]
			open[len(open)-1].add(m, top.name, top.value(m, with.xmlContent))
		case xml.CharData:
			if len(open) == 1 && strings.TrimSpace(string(t)) != "" {
				return fail("text outside any element")
			}
			top.text = append(ordjson.Grow(m, top.text, len(t)), t...)
		}
	}
}

type xmlWriter struct {
	*builder
	*settings
}

func writeXML(b *builder, v ordjson.Value, with *settings) error {
	if v.Object() == nil {
		return cannotWrite(b.m, v, formatXML, "the top level must be an object")
	}
	for _, member := range v.Members() {
		if err := (xmlWriter{b, with}).element(member.Key, member.Value, 0); err != nil {
			return err
		}
	}
	if with.compact {
		b.text("\n")
	}
	return nil
}

func (w xmlWriter) startLine(depth int) {
	if !w.compact {
		w.text(strings.Repeat(" ", depth*w.indent))
	}
}

func (w xmlWriter) endLine() {
	if !w.compact {
		w.text("\n")
	}
}

func (w xmlWriter) checkName(name string) error {
	for i, r := range name {
		if !unicode.IsLetter(r) && r != '_' && r != ':' && (i == 0 || !unicode.IsDigit(r) && r != '-' && r != '.') {
			return cannotWrite(w.m, ordjson.String(name), formatXML, "it is not a name for an element or an attribute")
		}
	}
	if name == "" {
		return cannotWrite(w.m, ordjson.String(name), formatXML, "a name is empty")
	}
	return nil
}

// escaped writes a scalar, with references for the given characters.
func (w xmlWriter) escaped(v ordjson.Value, special string) {
	s := scalarText(w.m, v)
	for i := strings.IndexAny(s, special); i >= 0; i = strings.IndexAny(s, special) {
		w.text(s[:i], [...]string{"&amp;", "&lt;", "&gt;", "&#13;", "&quot;", "&#10;", "&#9;"}[strings.IndexByte(special, s[i])])
		s = s[i+1:]
	}
	w.text(s)
}

const (
	specialInText      = "&<>\r"
	specialInAttribute = specialInText + "\"\n\t"
)

func (w xmlWriter) isAttribute(member ordjson.Member) bool {
	return member.Key != w.xmlContent && strings.HasPrefix(member.Key, w.xmlAttribute) && isScalar(member.Value)
}

func (w xmlWriter) element(name string, v ordjson.Value, depth int) error {
	w.m.Nest(depth, maxDepth)
	for _, item := range v.Items() {
		if item.Array() != nil {
			return cannotWrite(w.m, item, formatXML, "it is directly inside another array")
		} else if err := w.element(name, item, depth); err != nil {
			return err
		}
	}
	if err := w.checkName(name); err != nil || v.Array() != nil {
		return err
	}
	w.startLine(depth)
	w.text("<", name)
	content, hasChildren := v, false
	if v.Object() != nil {
		content = v.Get(w.xmlContent)
	}
	for _, member := range v.Members() {
		if !w.isAttribute(member) {
			hasChildren = hasChildren || member.Key != w.xmlContent
		} else if err := w.attribute(member); err != nil {
			return err
		}
	}
	if content.IsNull() && !hasChildren {
		w.text("/>")
		w.endLine()
		return nil
	}
	w.text(">")
	if w.escaped(content, specialInText); hasChildren {
		if err := w.children(v, depth); err != nil {
			return err
		}
	}
	w.text("</", name, ">")
	w.endLine()
	return nil
}

func (w xmlWriter) attribute(member ordjson.Member) error {
	name := member.Key[len(w.xmlAttribute):]
	w.text(" ", name, `="`)
	w.escaped(member.Value, specialInAttribute)
	w.text(`"`)
	return w.checkName(name)
}

func (w xmlWriter) children(v ordjson.Value, depth int) error {
	w.endLine()
	for _, member := range v.Members() {
		if w.m.Check(); !w.isAttribute(member) && member.Key != w.xmlContent {
			if err := w.element(member.Key, member.Value, depth+1); err != nil {
				return err
			}
		}
	}
	w.startLine(depth)
	return nil
}
