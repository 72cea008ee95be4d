package yq

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/commands/yq/internal/yamldoc"
	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/text/ordjson"
	"github.com/vbash-dev/vbash/vfs"
)

// maxDepth is how deep the readers and writers go.
const maxDepth = 5000

// source is a file that was read.
type source struct {
	name   string
	format format
	text   string // with no byte order mark, and LF after each line
	bom    bool
	crlf   bool

	opening, body string // what is before and after front matter
	delimiter     rune   // of CSV
}

// document is one input.
type document struct {
	source *source
	value  ordjson.Value
	yaml   *yamldoc.Document
	table  *tableText // of TOML and INI
}

// input reads the documents of one file after another.
type input struct {
	*session
	waiting  []string
	source   *source
	next     func() (*document, error) // nil between files
	document *document                 // the last one, unless it was slurped
	slurped  bool
}

func (in *input) Next() (ordjson.Value, error) {
	if !in.slurp {
		return in.one()
	} else if in.slurped {
		return ordjson.Null(), io.EOF
	}
	var all []ordjson.Value
	for in.slurped = true; ; {
		v, err := in.one()
		if in.document = nil; errors.Is(err, io.EOF) {
			return ordjson.ArrayOf(all...), nil
		} else if err != nil {
			return v, err
		}
		all = append(ordjson.Grow(in.Meter, all, 1), v)
	}
}

func (in *input) one() (v ordjson.Value, err error) {
	for in.next != nil || len(in.waiting) > 0 {
		if in.Meter.Check(); in.next == nil {
			name := in.waiting[0]
			in.waiting = in.waiting[1:]
			err = in.open(name)
		}
		if err == nil {
			in.document, err = in.next()
		}
		if err == nil {
			in.document.source = in.source
			return in.document.value, nil
		}
		if in.next = nil; !errors.Is(err, io.EOF) {
			return v, fmt.Errorf("%s: %w", in.source.name, err)
		}
		err = nil
	}
	return v, io.EOF
}

func (in *input) Position() (name ordjson.Value, line int) {
	if in.source == nil {
		return ordjson.Null(), 0
	}
	return ordjson.String(ordjson.Repair(in.Meter, in.source.name)), 0
}

func (in *input) where() string {
	if in.source == nil {
		return "<unknown>"
	}
	return in.source.name
}

func readFile(c *tool.Call, name string) string {
	r, err := c.Open(name)
	var text []byte
	if err == nil {
		defer r.Close()
		for chunk := r.Chunk(); chunk != nil; chunk = r.Chunk() {
			text = append(ordjson.Grow(c.Meter, text, len(chunk)+1), chunk...)
		}
		err = r.Err()
	}
	if err != nil {
		c.Fatalf(statusFile, "%s: %s", name, vfs.Reason(err))
	}
	return ordjson.OwnString(text).Str()
}

func (in *input) open(name string) error {
	s := &source{name: name, format: in.formatOf(name)}
	if in.source = s; name == "-" {
		s.name = "<stdin>"
	}
	s.text, s.bom = strings.CutPrefix(readFile(in.Call, name), "\uFEFF")
	if in.frontMatter && !s.cutFrontMatter() {
		in.Fatalf(1, "%s: no front-matter found", s.name)
	}
	s.normalize(in.Meter)
	if s.format != formatJSON && s.format != formatXML {
		if err := checkEncoding(s.text); err != nil {
			return err
		}
	}
	in.next = in.reader(s)
	return nil
}

// cutFrontMatter narrows the source to its front matter, if it has any.
func (s *source) cutFrontMatter() bool {
	start, at, fence := 0, 0, ""
	for line := range strings.Lines(s.text) {
		switch word := strings.TrimRight(line, " \t\r\n"); {
		case fence != "" && (word == fence || fence == "---" && word == "..."):
			s.opening, s.text, s.body = s.text[:start], s.text[start:at], s.text[at:]
			return true
		case fence != "" || word == "":
		case word == "---":
			start, fence, s.format = at+len(line), word, formatYAML
		case word == "+++":
			start, fence, s.format = at+len(line), word, formatTOML
		case word == "{{{":
			start, fence, s.format = at+len(line), "}}}", formatJSON
		default:
			return false
		}
		at += len(line)
	}
	return false
}

func (s *source) normalize(m *budget.Meter) {
	if n := strings.Count(s.text, "\r\n"); n > 0 {
		m.Churn(len(s.text))
		s.crlf, s.text = 2*n > strings.Count(s.text, "\n"), strings.ReplaceAll(s.text, "\r\n", "\n")
	} else if !strings.Contains(s.text, "\n") {
		m.Churn(len(s.text))
		s.text = strings.ReplaceAll(s.text, "\r", "\n")
	}
	if s.text != "" && !strings.HasSuffix(s.text, "\n") {
		m.Churn(len(s.text))
		s.text += "\n"
	}
}

// restoreLineEnds gives text the line ends that the source had.
func (s *source) restoreLineEnds(m *budget.Meter, text []byte) []byte {
	if !s.crlf {
		return text
	}
	m.Churn(2 * len(text))
	return bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n"))
}

// restore returns text as the source's file was saved.
func (s *source) restore(m *budget.Meter, text []byte) []byte {
	if s.opening == "" {
		text = s.restoreLineEnds(m, text)
	}
	if s.bom {
		m.Churn(len(text))
		text = append([]byte("\uFEFF"), text...)
	}
	return text
}

func (s *source) mayHaveComments() bool {
	switch s.format {
	case formatYAML, formatTOML:
		return strings.HasPrefix(s.text, "#") || strings.Contains(s.text, "\n#") || strings.Contains(s.text, " #")
	case formatINI:
		return strings.ContainsAny(s.text, ";#")
	}
	return s.format == formatXML && strings.Contains(s.text, "<!--")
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

// reader returns what gives each document of s, and then io.EOF.
func (in *input) reader(s *source) func() (*document, error) {
	switch s.format {
	case formatYAML:
		d := yamldoc.Decoder{Meter: in.Meter, Text: s.text, Editable: in.printer.rewrites(s)}
		return func() (*document, error) {
			doc, err := d.Next()
			if err != nil {
				return nil, err
			}
			return &document{value: doc.Value, yaml: doc}, nil
		}
	case formatJSON:
		text := s.text
		d := ordjson.Decoder{Meter: in.Meter, Fill: func() (piece string) {
			piece, text = text, ""
			return piece
		}}
		return func() (*document, error) {
			v, err := d.Next()
			return &document{value: v}, err
		}
	}
	done := false
	return func() (*document, error) {
		if done {
			return nil, io.EOF
		}
		done = true
		return in.whole(s)
	}
}

// whole reads a format that has one document a file.
func (in *input) whole(s *source) (doc *document, err error) {
	switch doc = new(document); s.format {
	case formatXML:
		doc.value, err = readXML(in.Meter, s.text, &in.settings)
	case formatCSV, formatTSV:
		doc.value, err = readCSV(in.Meter, s, &in.settings)
	default:
		if doc.table, err = dialectOf(s.format).read(in.Meter, s.text); err == nil {
			doc.value = doc.table.value
		}
	}
	return doc, err
}
