// Package yamldoc reads YAML as a tree that keeps tags, styles, anchors and comments,
// writes such a tree as mikefarah's yq does, and rewrites a document so that only the
// lines of what changed differ.
//
// The parser is our own because an edit needs the bytes that each node spans, and
// because no library charges its work to a budget. Like libyaml, it does not insist
// on indentation inside brackets and quotes.
package yamldoc

import (
	"fmt"
	"io"
	"strings"

	"github.com/vbash-dev/vbash/internal/budget"
)

// MaxDepth is how deep the parser and the writers go.
const MaxDepth = 5000

// SyntaxError says what is wrong with the input, and where.
type SyntaxError struct {
	Line    int
	Problem string
}

func (e *SyntaxError) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Problem) }

// Document is one document of a stream.
type Document struct {
	Root             *Node
	File             string
	FileIndex, Index int // among the inputs, and in its file

	text        string // with the comments and markers around it
	preamble    int    // the length of its root's preamble
	linesBefore int
	bracketed   bool
}

// Decoder reads the documents in a text.
type Decoder struct {
	Meter *budget.Meter
	Text  string // valid UTF-8 with no byte order mark; every line ends in LF alone
	// Preamble sets the comments at the top apart, so that they stay there whatever
	// happens to the first entry.
	Preamble bool

	pos, lines int
	started    bool
}

// Next returns the next document, io.EOF or a *SyntaxError. A text with no
// documents reads as one null.
func (d *Decoder) Next() (doc *Document, err error) {
	if d.started && d.pos == len(d.Text) {
		return nil, io.EOF
	}
	frame := findFrame(d.Meter, d.Text[d.pos:])
	doc = &Document{text: d.Text[d.pos:][:frame.end], linesBefore: d.lines}
	if d.Preamble && !d.started {
		doc.preamble = preambleLength(doc.text[:frame.bodyEnd])
	}
	d.started, d.pos, d.lines = true, d.pos+frame.end, d.lines+strings.Count(doc.text, "\n")
	defer func() {
		switch r := recover().(type) {
		case nil:
		case fault:
			doc, err = nil, &SyntaxError{doc.linesBefore + strings.Count(doc.text[:r.at], "\n") + 1, r.problem}
			d.pos = len(d.Text)
		default:
			panic(r)
		}
	}()
	doc.Root = parse(d.Meter, doc, frame, false).value
	doc.bracketed = doc.Root.Style == Flow
	return doc, nil
}

func preambleLength(text string) (length int) {
	for line := range strings.Lines(text) {
		if !isTrivia(line) && line[0] != '%' && (!isMarker(line, "---") || !isTrivia(line[3:])) {
			break
		}
		length += len(line)
	}
	return length
}

// frame is where a document lies in a text that starts with it.
type frame struct {
	body, bodyEnd int // between the markers
	end           int
	marked        bool // it has a "---"
	directed      bool // it has a directive
}

// findFrame needs no parser, since a marker at the start of a line ends any node.
func findFrame(m *budget.Meter, text string) frame {
	f, begun, closed := frame{}, false, false
	for line := range strings.Lines(text) {
		m.Check()
		switch {
		case isMarker(line, "...") && isTrivia(line[3:]):
			if !begun {
				f.body = f.end + len(line)
			}
			closed = begun
		case isMarker(line, "---") && !begun:
			f.body, f.marked, begun = f.end+3, true, true
		case isMarker(line, "---"), closed && !isTrivia(line):
			return f
		case !begun && line[0] == '%':
			f.body, f.directed = f.end+len(line), true
		case !begun:
			begun = !isTrivia(line)
		}
		f.end += len(line)
		if !closed {
			f.bodyEnd = f.end
		}
	}
	return f
}

func isMarker(line, marker string) bool {
	return strings.HasPrefix(line, marker) && (len(line) == len(marker) || isSpace(line[len(marker)]))
}

// isTrivia reports whether the rest of a line is blank or a comment.
func isTrivia(rest string) bool {
	rest = strings.TrimLeft(rest, " \t")
	return rest == "" || rest[0] == '\n' || rest[0] == '#'
}

func isSpace(c byte) bool { return c == ' ' || c == '\n' || c == '\t' }

// Marked reports whether a document's text has its own "---".
func Marked(m *budget.Meter, text string) bool { return findFrame(m, text).marked }
