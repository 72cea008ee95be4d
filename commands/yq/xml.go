package yq

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/vbash-dev/vbash/commands/yq/internal/yamldoc"
	"github.com/vbash-dev/vbash/internal/budget"
)

// meteredText lets the budget stop the XML decoder inside a token.
type meteredText struct {
	strings.Reader
	m *budget.Meter
}

// tokenBytes bounds what the decoder allocates for a byte of a token, which is most among attributes.
const tokenBytes = 32

func (r *meteredText) ReadByte() (byte, error) {
	r.m.Check()
	r.m.Alloc(tokenBytes)
	return r.Reader.ReadByte()
}

// The keys of <?target ...?>, which end in the target, and of <!...>.
const (
	instructionPrefix = "+p_"
	directiveKey      = "+directive"
)

// xmlKeys are what starts the key of an attribute, and the key of an element's text.
type xmlKeys struct{ attribute, content string }

func (c *codec) xmlKeys() xmlKeys {
	return xmlKeys{c.session.Value("xml-attribute-prefix", "+@"), c.session.Value("xml-content-name", "+content")}
}

// element is an XML element whose end was not read yet.
type element struct {
	name    string
	node    *yamldoc.Node  // a mapping, with a sequence for a name that is repeated
	places  map[string]int // of the keys
	text    []byte
	comment string // above it
	pending []byte // the comments in it since its last child
}

func xmlName(name xml.Name) string {
	if name.Space != "" {
		return name.Space + ":" + name.Local
	}
	return name.Local
}

func (e *element) add(m *budget.Meter, name string, child *yamldoc.Node, comment string) {
	m.Alloc(len(name) + len(child.Value))
	at, found := e.places[name]
	commented := child
	switch {
	case !found:
		if e.places == nil {
			e.places = map[string]int{}
		}
		e.places[name], commented = len(e.node.Content), yamldoc.New(m, yamldoc.String, name)
		e.node.Add(commented, child)
	case e.node.Content[at+1].Kind == yamldoc.Sequence:
		e.node.Content[at+1].Add(child)
	default:
		earlier := e.node.Content[at+1]
		e.node.Content[at+1] = yamldoc.New(m, yamldoc.Sequence, "").TakePlaceOf(earlier).Add(earlier, child)
	}
	if comment != "" {
		commented.Annotate(m).Head = comment
	}
}

func (e *element) takeComment() string {
	comment := strings.TrimSuffix(string(e.pending), "\n")
	e.pending = nil
	return comment
}

func (e *element) close(m *budget.Meter, contentKey string) *yamldoc.Node {
	n, text, comment := e.node, string(bytes.TrimSpace(e.text)), e.takeComment()
	m.Free(cap(e.text))
	switch {
	case len(n.Content) == 0 && text == "":
		n.Kind = yamldoc.Null
	case len(n.Content) == 0:
		n.Kind, n.Value = yamldoc.String, text
	case text != "":
		m.Alloc(len(text))
		n.SetContent(append([]*yamldoc.Node{yamldoc.New(m, yamldoc.String, contentKey), yamldoc.New(m, yamldoc.String, text)}, n.Content...))
	}
	if comment != "" && len(n.Content) > 0 {
		n.Content[len(n.Content)-2].Annotate(m).Foot = comment
	} else if comment != "" {
		n.Annotate(m).Line = strings.ReplaceAll(comment, "\n#", "")
	}
	return n
}

// xmlDecoder reads UTF-8 and Latin-1. It knows no entities but XML's five, and so opens nothing.
// Its tokens are charged to scratch.
func xmlDecoder(m, scratch *budget.Meter, text string) *xml.Decoder {
	r := &meteredText{m: scratch}
	r.Reset(text)
	d := xml.NewDecoder(r)
	d.CharsetReader = func(charset string, _ io.Reader) (io.Reader, error) {
		switch strings.ToLower(charset) {
		case "iso-8859-1", "latin1", "us-ascii":
			rest := text[len(text)-r.Len():]
			buf := budget.Grow(m, []byte(nil), 2*len(rest), 1)
			for i := range len(rest) {
				buf = utf8.AppendRune(buf, rune(rest[i]))
			}
			r.Reset(string(buf))
			return r, nil
		}
		return nil, errors.New("not supported; convert it with iconv")
	}
	return d
}

// xmlReader builds nodes from the tokens of a decoder.
type xmlReader struct {
	*codec
	xmlKeys
	open []element
}

func (c *codec) readXML(text string) (*yamldoc.Node, error) {
	scratch := budget.NewMeter(c.m.Context())
	defer scratch.Release()
	d := xmlDecoder(c.m, scratch, text)
	r := xmlReader{c, c.xmlKeys(), []element{{node: yamldoc.New(c.m, yamldoc.Mapping, "")}}}
	for {
		scratch.FreeTo(0)
		token, err := d.RawToken()
		switch syntax, isSyntax := errors.AsType[*xml.SyntaxError](err); {
		case err == nil:
			err = r.take(token)
		case isSyntax:
			err = errors.New(syntax.Msg)
		case errors.Is(err, io.EOF) && len(r.open) > 1:
			err = fmt.Errorf("element <%s> is never closed", r.open[len(r.open)-1].name)
		case errors.Is(err, io.EOF):
			return r.open[0].close(c.m, r.content), nil
		}
		if err != nil {
			line, _ := d.InputPos()
			return nil, fmt.Errorf("line %d: %w", line, err)
		}
	}
}

func (r *xmlReader) take(token xml.Token) error {
	m, top := r.m, &r.open[len(r.open)-1]
	addText := func(e *element, name, text string) {
		e.add(m, name, yamldoc.New(m, yamldoc.String, text), e.takeComment())
	}
	switch t := token.(type) {
	case xml.StartElement:
		m.Nest(len(r.open), maxDepth)
		e := element{name: xmlName(t.Name), node: yamldoc.New(m, yamldoc.Mapping, ""), comment: top.takeComment()}
		for _, attribute := range t.Attr {
			addText(&e, r.attribute+xmlName(attribute.Name), attribute.Value)
		}
		r.open = append(r.open, e)
	case xml.EndElement:
		if xmlName(t.Name) != top.name {
			return fmt.Errorf("unexpected </%s>", xmlName(t.Name))
		}
		r.open = r.open[:len(r.open)-1]
		r.open[len(r.open)-1].add(m, top.name, top.close(m, r.content), top.comment)
	case xml.CharData:
		if len(r.open) == 1 && len(bytes.TrimSpace(t)) > 0 {
			return errors.New("text outside any element")
		}
		top.text = budget.Append(m, top.text, t)
	case xml.Comment:
		for line := range bytes.Lines(bytes.TrimSpace(t)) {
			top.pending = budget.Append(m, top.pending, fmt.Appendf(nil, "# %s\n", bytes.TrimSuffix(line, []byte("\n"))))
		}
	case xml.ProcInst:
		if r.keeps("xml-skip-proc-inst") {
			addText(top, instructionPrefix+t.Target, strings.NewReplacer("ISO-8859-1", "UTF-8", "iso-8859-1", "UTF-8", "latin1", "UTF-8").Replace(string(t.Inst)))
		}
	case xml.Directive:
		if r.keeps("xml-skip-directives") {
			addText(top, directiveKey, string(t))
		}
	}
	return nil
}

// keeps reports whether what an option may skip is wanted. A filter of jq sees only the elements, unless it edits the file.
func (r *xmlReader) keeps(skipOption string) bool {
	return !switched(r.session.Call, skipOption, r.jq && !r.session.inPlace)
}
