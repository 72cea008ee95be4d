package markup

import (
	"bytes"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/tool"
)

var markdownSpec = &tool.Spec{
	Name: "markdown", Summary: "Convert GitHub-flavoured Markdown to HTML.", Usage: inputUsage,
	Options: []tool.Option{
		{Spec: "--gfm", Help: "read tables, task lists, ~~strikethrough~~ and bare links; the default"},
		{Spec: "--no-gfm", Help: "read only CommonMark"},
		{Spec: "--breaks", Help: "turn each newline in a paragraph into <br>"},
		{Spec: "--smartypants", Help: "use curly quotes, dashes and ellipses"},
		{Spec: "-h, --help", Help: "show this help and exit"},
	},
	Notes:   "HTML in the input is passed through, so the output is no safer than the input.",
	Version: "markdown (vbash)",
	Run:     runMarkdown,
}

func runMarkdown(c *tool.Call) int {
	source := readInput(c)
	c.Meter.Alloc(len(source))
	source = bytes.ReplaceAll(source, []byte("\r\n"), []byte("\n"))
	g := guard{c.Meter}
	options := []goldmark.Option{
		goldmark.WithRendererOptions(html.WithUnsafe()),
		goldmark.WithParserOptions(parser.WithInlineParsers(util.Prioritized(g, 0)), parser.WithParagraphTransformers(util.Prioritized(g, 0))),
	}
	if c.Last("gfm", "no-gfm") != "no-gfm" {
		options = append(options, goldmark.WithExtensions(extension.GFM))
	}
	if c.Has("smartypants") {
		options = append(options, goldmark.WithExtensions(extension.Typographer))
	}
	if c.Has("breaks") {
		options = append(options, goldmark.WithRendererOptions(html.WithHardWraps()))
	}
	md := goldmark.New(options...)
	document := md.Parser().Parse(guardedReader{text.NewReader(source), g}, parser.WithContext(guardedContext{parser.NewContext(), g}))
	g.checkDepth(document, 0)
	if err := md.Renderer().Render(c.Out, source, document); err != nil {
		return c.Errorf("%s", err)
	}
	return 0
}

// guard puts goldmark under the budget. It has no notion of one, but each of its
// loops that hostile input can make long calls an interface that we supply.
type guard struct{ m *budget.Meter }

const (
	nodeSize       = 256 // about what goldmark allocates for one
	maxBlockDepth  = 200
	maxInlineDepth = 1000
)

func (g guard) charge(nodes int) {
	g.m.Check()
	g.m.Churn(budget.Mul(nodes, nodeSize))
}

func (g guard) checkDepth(n ast.Node, depth int) {
	g.m.Nest(depth, maxInlineDepth)
	for child := n.FirstChild(); child != nil; child = child.NextSibling() {
		g.checkDepth(child, depth+1)
	}
}

// Trigger and Parse make a guard an inline parser that is tried first, and never matches.
func (g guard) Trigger() []byte { return []byte(" !\"'(*,-.<>[]_`~") }

func (g guard) Parse(ast.Node, text.Reader, parser.Context) ast.Node {
	g.charge(1)
	return nil
}

// Transform pays for a paragraph's lines, and for its cells should it be a table, whose short rows are padded.
func (g guard) Transform(paragraph *ast.Paragraph, reader text.Reader, _ parser.Context) {
	lines, columns := paragraph.Lines(), 0
	for i := range lines.Len() {
		segment := lines.At(i)
		if line := segment.Value(reader.Source()); len(bytes.Trim(line, "|-: \t\n")) == 0 {
			columns = max(columns, bytes.Count(line, []byte{'|'})+1)
		}
	}
	g.charge(budget.Mul(lines.Len(), 1+columns))
}

type guardedReader struct {
	text.Reader
	guard
}

func (r guardedReader) PeekLine() ([]byte, text.Segment) {
	r.m.Check()
	return r.Reader.PeekLine()
}

func (r guardedReader) AdvanceLine() {
	r.m.Churn(nodeSize / 4)
	r.Reader.AdvanceLine()
}

func (r guardedReader) Source() []byte {
	r.m.Check()
	return r.Reader.Source()
}

type guardedContext struct {
	parser.Context
	guard
}

func (c guardedContext) SetOpenedBlocks(blocks []parser.Block) {
	c.m.Nest(len(blocks), maxBlockDepth)
	c.charge(1)
	c.Context.SetOpenedBlocks(blocks)
}

func (c guardedContext) Get(key parser.ContextKey) any {
	c.m.Check()
	return c.Context.Get(key)
}

func (c guardedContext) PushDelimiter(d *parser.Delimiter) {
	d.Processor = &guardedProcessor{DelimiterProcessor: d.Processor, guard: c.guard}
	c.Context.PushDelimiter(d)
}

func (c guardedContext) RemoveDelimiter(d *parser.Delimiter) {
	c.m.Check()
	c.Context.RemoveDelimiter(d)
}

type guardedProcessor struct {
	parser.DelimiterProcessor
	guard
	matches int
}

func (p *guardedProcessor) CanOpenCloser(opener, closer *parser.Delimiter) bool {
	p.m.Check()
	return p.DelimiterProcessor.CanOpenCloser(opener, closer)
}

func (p *guardedProcessor) OnMatch(consumes int) ast.Node {
	p.matches++
	p.m.Nest(p.matches, maxInlineDepth)
	p.charge(1)
	return p.DelimiterProcessor.OnMatch(consumes)
}
