package markup

import (
	"bytes"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer"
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
	c.Meter.Alloc(len(source))
	source = bytes.ReplaceAll(source, []byte("\r\n"), []byte("\n"))
	g := guard{c.Meter}
	md := newMarkdown(c, g)
	document := md.Parser().Parse(guardedReader{text.NewReader(source), g}, parser.WithContext(guardedContext{parser.NewContext(), g}))
	g.review(document, source, 0, false)
	if err := md.Renderer().Render(c.Out, source, document); err != nil {
		return c.Errorf("%s", err)
	}
	return 0
}

func newMarkdown(c *tool.Call, g guard) goldmark.Markdown {
	md := goldmark.New()
	md.Renderer().AddOptions(html.WithUnsafe(), renderer.WithNodeRenderers(util.Prioritized(taggedRenderer{}, 0)))
	md.Parser().AddOptions(parser.WithInlineParsers(util.Prioritized(&inlineParser{" !\"'(*-.<[]_`~", g.beforeInline}, 0)))
	if c.Last("gfm", "no-gfm") != "no-gfm" {
		md.Parser().AddOptions(gfmParsers(), parser.WithParagraphTransformers(util.Prioritized(tableFinder{g}, 200)))
	}
	if c.Has("smartypants") {
		md.Parser().AddOptions(parser.WithInlineParsers(util.Prioritized(&inlineParser{`"'-.`, parsePunctuation}, 9999)))
	}
	if c.Has("breaks") {
		md.Renderer().AddOptions(html.WithHardWraps())
	}
	return md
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

// review caps the depth that the renderer will go to, and mends the code in tables.
func (g guard) review(n ast.Node, source []byte, depth int, inTable bool) {
	g.m.Nest(depth, maxInlineDepth)
	if code, ok := n.(*ast.CodeSpan); ok && inTable {
		g.unescapeBars(code, source)
	}
	_, isTable := n.(*taggedBlock)
	for child := n.FirstChild(); child != nil; child = child.NextSibling() {
		g.review(child, source, depth+1, inTable || isTable)
	}
}

// beforeInline is an inline parser that is tried first, and never matches.
func (g guard) beforeInline(ast.Node, text.Reader, parser.Context) ast.Node {
	g.charge(1)
	return nil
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
	r.m.Churn(nodeSize)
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
