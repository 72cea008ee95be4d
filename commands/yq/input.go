package yq

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/vbash-dev/vbash/commands/yq/internal/yamldoc"
	"github.com/vbash-dev/vbash/internal/budget"
)

// source is a file that was read.
type source struct {
	name   string
	format format
	text   string // with no byte order mark, and LF after each line
	bom    bool
	crlf   bool

	opening, body string     // what is before and after front matter
	delimiter     rune       // of CSV
	table         *tableText // of TOML and INI
}

// input reads the documents of one file after another.
type input struct {
	*session
	jq      bool
	waiting []string
	first   *source // only with -i or front matter, which need it at the end
	source  *source
	decode  func() (*yamldoc.Document, error) // nil between files
	files   int                               // how many were opened
	current *yamldoc.Document                 // the one that each is at
	index   int                               // of the next document in its file
	found   bool                              // whether a document has been returned
}

// each calls use for each document. What use charges for one is given back before the next.
func (in *input) each(use func(*yamldoc.Document) error) error {
	for {
		in.work.FreeTo(0)
		doc, err := in.read(true)
		if err == nil {
			in.current = doc
			err = use(doc)
		}
		if err != nil {
			return err
		}
	}
}

// all returns the roots of all the documents.
func (in *input) all() (roots []*yamldoc.Node, _ error) {
	for {
		doc, err := in.next()
		if errors.Is(err, io.EOF) {
			return roots, nil
		} else if err != nil {
			return nil, err
		}
		roots = append(roots, doc.Root)
	}
}

// next returns the next document, or io.EOF.
func (in *input) next() (*yamldoc.Document, error) { return in.read(false) }

// read is next. With forget, nothing that came from an earlier file is still in use.
func (in *input) read(forget bool) (*yamldoc.Document, error) {
	for in.decode != nil || len(in.waiting) > 0 {
		in.Meter.Check()
		if in.decode == nil {
			if forget && in.first == nil {
				in.texts.FreeTo(0)
			}
			if err := in.open(); err != nil {
				return nil, err
			}
		}
		doc, err := in.decode()
		if errors.Is(err, io.EOF) && !in.found && len(in.waiting) == 0 && !in.jq {
			// With no document at all, yq works on null. That is how an empty file gets its first key.
			doc, err = &yamldoc.Document{Root: yamldoc.New(in.work, yamldoc.Null, "")}, nil
			doc.Root.Doc = doc
		}
		if err == nil {
			in.found = true
			in.work.Alloc(128)
			doc.File, doc.FileIndex, doc.Index = in.source.name, in.files-1, in.index
			in.index++
			return doc, nil
		}
		in.decode = nil
		if !errors.Is(err, io.EOF) {
			return nil, fmt.Errorf("bad file '%s': %s: %w", in.source.name, in.source.format, err)
		}
	}
	return nil, io.EOF
}

// origin returns the document that a result was made from, and its file if that is still at hand.
func (in *input) origin(n *yamldoc.Node) (*yamldoc.Document, *source) {
	doc := cmp.Or(in.current, n.Document())
	switch {
	case doc == nil:
		return nil, nil
	case doc.FileIndex == in.files-1:
		return doc, in.source
	case doc.FileIndex == 0:
		return doc, in.first
	}
	return doc, nil
}

func (in *input) open() error {
	name := in.waiting[0]
	s := &source{name: name, format: in.formatOf(name)}
	if in.from == "" && formatByName(name) == "" && in.source != nil {
		s.format = in.source.format
	}
	in.source, in.waiting, in.files, in.index = s, in.waiting[1:], in.files+1, 0
	text, err := in.readFile(in.texts, name)
	if err != nil {
		return err
	}
	s.text, s.bom = strings.CutPrefix(text, "\uFEFF")
	if in.frontMatter && in.files == 1 {
		s.cutFrontMatter()
	}
	if s.opening != "" && s.format == formatYAML && !in.keepBody {
		s.text = "---\n" + s.text // the real yq prints the marker too
	}
	if in.files == 1 && (in.inPlace || in.keepBody) {
		in.first = s
	}
	if err := s.take(in.texts, s.text); err != nil {
		return fmt.Errorf("bad file '%s': %w", name, err)
	}
	in.decode = in.codec(in.jq).decoder(s, switched(in.Call, "header-preprocess", true) && (!in.together || in.files == 1))
	return nil
}

// cutFrontMatter narrows the source to its front matter, if it has any.
func (s *source) cutFrontMatter() {
	start, at, fence := 0, 0, ""
	for line := range strings.Lines(s.text) {
		switch word := strings.TrimRight(line, " \t\r\n"); {
		case fence != "" && (word == fence || fence == "---" && word == "..."):
			s.opening, s.text, s.body = s.text[:start], s.text[start:at], s.text[at:]
			return
		case fence != "" || word == "":
		case word == "---":
			start, fence, s.format = at+len(line), word, formatYAML
		case word == "+++":
			start, fence, s.format = at+len(line), word, formatTOML
		case word == "{{{":
			start, fence, s.format = at+len(line), "}}}", formatJSON
		default:
			return
		}
		at += len(line)
	}
}

// take sets the text, with its line ends made LF.
func (s *source) take(m *budget.Meter, text string) error {
	text = strings.TrimPrefix(text, "\uFEFF")
	if strings.Contains(text, "\r") || !strings.HasSuffix(text, "\n") {
		m.Alloc(len(text))
		s.crlf = 2*strings.Count(text, "\r\n") > strings.Count(text, "\n")
		if !strings.Contains(text, "\n") {
			text = strings.ReplaceAll(text, "\r", "\n")
		}
		text = strings.ReplaceAll(text, "\r\n", "\n")
	}
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	s.text = text
	if s.format == formatJSON || s.format == formatXML {
		return nil
	}
	return checkEncoding(text)
}

// restore returns text as the source's file was saved, and in the place of its front matter.
func (s *source) restore(m *budget.Meter, text []byte) []byte {
	if s.crlf {
		m.Alloc(2 * len(text))
		text = bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n"))
	}
	if !s.bom && s.opening == "" {
		return text
	}
	b := builder{m: m}
	if s.bom {
		b.text("\uFEFF")
	}
	b.text(s.opening, string(text), s.body)
	return b.buf
}

func checkEncoding(text string) error {
	if utf8.ValidString(text) {
		return nil
	}
	n := 1
	for line := range strings.Lines(text) {
		if !utf8.ValidString(line) {
			break
		}
		n++
	}
	return fmt.Errorf("line %d: the text is not UTF-8; convert it with iconv", n)
}
