package markup

import (
	"bytes"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// tableFinder turns the end of a paragraph into a table, from the line before a row of dashes.
type tableFinder struct{ guard }

func (t tableFinder) Transform(paragraph *ast.Paragraph, reader text.Reader, _ parser.Context) {
	lines, source := paragraph.Lines(), reader.Source()
	for i := 1; i < lines.Len(); i++ {
		styles := t.alignments(source, lines.At(i))
		if styles == nil || len(t.cells(source, lines.At(i-1))) != len(styles) {
			continue
		}
		table, parent := &taggedBlock{tags: tags{"<table>\n", "</table>\n"}}, paragraph.Parent()
		t.addRow(addSection(table, "thead"), "th", t.cells(source, lines.At(i-1)), styles)
		if i+1 < lines.Len() {
			body := addSection(table, "tbody")
			for _, line := range lines.Sliced(i+1, lines.Len()) {
				t.addRow(body, "td", t.cells(source, line), styles)
			}
		}
		parent.InsertAfter(parent, paragraph, table)
		if lines.SetSliced(0, i-1); i == 1 {
			parent.RemoveChild(parent, paragraph)
		} else {
			last := lines.At(i - 2)
			lines.Set(i-2, last.TrimRightSpace(source))
		}
		return
	}
}

func addSection(parent ast.Node, name string) ast.Node {
	section := &taggedBlock{tags: tags{"<" + name + ">\n", "</" + name + ">\n"}}
	parent.AppendChild(parent, section)
	return section
}

func (t tableFinder) addRow(section ast.Node, name string, cells []text.Segment, styles []string) {
	t.charge(2 * len(styles))
	row := addSection(section, "tr")
	for i, style := range styles {
		cell := &taggedBlock{tags: tags{"<" + name + style + ">", "</" + name + ">\n"}}
		if i < len(cells) {
			cell.Lines().Append(cells[i])
		}
		row.AppendChild(row, cell)
	}
}

// cells splits a line at the bars that are not escaped.
func (t tableFinder) cells(source []byte, line text.Segment) []text.Segment {
	trim := func(s text.Segment) text.Segment {
		s = s.TrimLeftSpace(source)
		return s.TrimRightSpace(source)
	}
	line = trim(line)
	var cells []text.Segment
	for start, i := line.Start, line.Start; start < line.Stop; i++ {
		if i < line.Stop && (source[i] != '|' || i > start && source[i-1] == '\\') {
			continue
		}
		if t.charge(1); i > line.Start {
			cells = append(cells, trim(text.NewSegment(start, i)))
		}
		start = i + 1
	}
	return cells
}

// alignments returns an attribute for each column of a row of dashes, or nil for another line.
func (t tableFinder) alignments(source []byte, line text.Segment) []string {
	if whole := line.Value(source); len(bytes.Trim(whole, "|-: \t\n")) > 0 || !bytes.ContainsAny(whole, "|:") {
		return nil
	}
	var styles []string
	for _, cell := range t.cells(source, line) {
		dashes, left := bytes.CutPrefix(cell.Value(source), []byte{':'})
		dashes, right := bytes.CutSuffix(dashes, []byte{':'})
		switch {
		case len(dashes) == 0 || len(bytes.Trim(dashes, "-")) > 0:
			return nil
		case left && right:
			styles = append(styles, ` style="text-align:center"`)
		case left:
			styles = append(styles, ` style="text-align:left"`)
		case right:
			styles = append(styles, ` style="text-align:right"`)
		default:
			styles = append(styles, "")
		}
	}
	return styles
}

// unescapeBars drops the backslash of each \| in code that is in a table, where that is how to write a bar.
func (g guard) unescapeBars(code *ast.CodeSpan, source []byte) {
	for child := code.FirstChild(); child != nil; child = child.NextSibling() {
		part := child.(*ast.Text)
		if i := bytes.Index(part.Segment.Value(source), []byte(`\|`)); i >= 0 {
			g.charge(1)
			at := part.Segment.Start + i
			code.InsertAfter(code, part, ast.NewRawTextSegment(part.Segment.WithStart(at+1)))
			part.Segment = part.Segment.WithStop(at)
		}
	}
}
