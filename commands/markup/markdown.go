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

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/budget"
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
	c.Meter.Alloc(2 * len(source))
	// CommonMark has three line endings, and goldmark knows only one of them well.
	source = bytes.ReplaceAll(source, []byte("\r\n"), []byte("\n"))
	source = bytes.ReplaceAll(source, []byte("\r"), []byte("\n"))
	g := guard{c}
	md := newMarkdown(c, g)
	document := md.Parser().Parse(guardedReader{text.NewReader(source), g}, parser.WithContext(guardedContext{parser.NewContext(), g}))
	g.checkDepth(document, 0)
	if err := md.Renderer().Render(c.Out, source, document); err != nil {
		return c.Errorf("%s", err)
	}
	return 0
}

func newMarkdown(c *tool.Call, g guard) goldmark.Markdown {
	md := goldmark.New(goldmark.WithRendererOptions(html.WithUnsafe()))
	md.Parser().AddOptions(parser.WithInlineParsers(util.Prioritized(inlineGuard{g}, -1)))
	if c.Last("gfm", "no-gfm") != "no-gfm" {
		extension.GFM.Extend(md)
		md.Parser().AddOptions(parser.WithParagraphTransformers(util.Prioritized(&tableGuard{guard: g}, 199)))
	}
	if c.Has("smartypants") {
		extension.Typographer.Extend(md)
	}
	if c.Has("breaks") {
		md.Renderer().AddOptions(html.WithHardWraps())
	}
	return md
}

// guard puts goldmark under the budget. It has no notion of one, but each of its
// loops that hostile input can make long calls an interface that we supply.
type guard struct{ *tool.Call }

const (
	nodeSize       = 256 // about what goldmark allocates for one
	maxBlockDepth  = 200
	maxInlineDepth = 1000
	maxEscapedBars = 10_000
)

func (g guard) charge(nodes int) {
	g.Meter.Check()
	g.Meter.Alloc(budget.Mul(nodes, nodeSize))
}

// checkDepth caps the depth that the renderer will go to.
func (g guard) checkDepth(n ast.Node, depth int) {
	g.Meter.Nest(depth, maxInlineDepth)
	for child := n.FirstChild(); child != nil; child = child.NextSibling() {
		g.checkDepth(child, depth+1)
	}
}

// inlineGuard is an inline parser that is tried first, and never matches.
type inlineGuard struct{ guard }

func (inlineGuard) Trigger() []byte { return []byte(" !\"'(*,-.<>[]_`~") }

func (g inlineGuard) Parse(ast.Node, text.Reader, parser.Context) ast.Node {
	g.charge(1)
	return nil
}

// tableGuard sees a paragraph just before goldmark makes a table of it, which it does
// without calling us. It pads every row to the width of the row of dashes, and takes a
// time that grows with the square of the number of bars that are escaped in code.
type tableGuard struct {
	guard
	escapedBars int
}

func (g *tableGuard) Transform(paragraph *ast.Paragraph, reader text.Reader, _ parser.Context) {
	columns := 0
	for _, segment := range paragraph.Lines().Sliced(0, paragraph.Lines().Len()) {
		line := segment.Value(reader.Source())
		bars := bytes.Count(line, []byte("|"))
		if len(bytes.Trim(line, "|-: \t\n")) == 0 {
			columns = max(columns, bars+1)
		}
		g.charge(max(columns, bars))
		if columns > 0 && bytes.Contains(line, []byte("`")) {
			g.escapedBars += bytes.Count(line, []byte(`\|`))
		}
	}
	if g.escapedBars > maxEscapedBars {
		g.Fatalf(1, "the code in tables has more than the limit of %d escaped bars", maxEscapedBars)
	}
}

type guardedReader struct {
	text.Reader
	guard
}

func (r guardedReader) PeekLine() ([]byte, text.Segment) {
	r.Meter.Check()
	return r.Reader.PeekLine()
}

func (r guardedReader) AdvanceLine() {
	r.Meter.Alloc(nodeSize)
	r.Reader.AdvanceLine()
}

func (r guardedReader) Source() []byte {
	r.Meter.Check()
	return r.Reader.Source()
}

type guardedContext struct {
	parser.Context
	guard
}

func (c guardedContext) SetOpenedBlocks(blocks []parser.Block) {
	c.Meter.Nest(len(blocks), maxBlockDepth)
	c.charge(1)
	c.Context.SetOpenedBlocks(blocks)
}

func (c guardedContext) Get(key parser.ContextKey) any {
	c.Meter.Check()
	return c.Context.Get(key)
}

func (c guardedContext) PushDelimiter(d *parser.Delimiter) {
	d.Processor = &guardedProcessor{DelimiterProcessor: d.Processor, guard: c.guard}
	c.Context.PushDelimiter(d)
}

func (c guardedContext) RemoveDelimiter(d *parser.Delimiter) {
	c.Meter.Check()
	c.Context.RemoveDelimiter(d)
}

type guardedProcessor struct {
	parser.DelimiterProcessor
	guard
	matches int
}

func (p *guardedProcessor) CanOpenCloser(opener, closer *parser.Delimiter) bool {
	p.Meter.Check()
	return p.DelimiterProcessor.CanOpenCloser(opener, closer)
}

func (p *guardedProcessor) OnMatch(consumes int) ast.Node {
	p.matches++
	p.Meter.Nest(p.matches, maxInlineDepth)
	p.charge(1)
	return p.DelimiterProcessor.OnMatch(consumes)
}
