// Package markdown shows a model's Markdown in a page or in Slack. Whatever the text
// holds, the result has no markup but Markdown's own, loads nothing and pings nobody.
package markdown

import (
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// converter has no parsers for HTML, which therefore stays text.
var converter = goldmark.New(
	goldmark.WithParser(parser.NewParser(
		parser.WithBlockParsers(
			util.Prioritized(parser.NewSetextHeadingParser(), 1), util.Prioritized(parser.NewThematicBreakParser(), 2),
			util.Prioritized(parser.NewListParser(), 3), util.Prioritized(parser.NewListItemParser(), 4),
			util.Prioritized(parser.NewCodeBlockParser(), 5), util.Prioritized(parser.NewATXHeadingParser(), 6),
			util.Prioritized(parser.NewFencedCodeBlockParser(), 7), util.Prioritized(parser.NewBlockquoteParser(), 8),
			util.Prioritized(parser.NewParagraphParser(), 1000)),
		parser.WithInlineParsers(
			util.Prioritized(parser.NewCodeSpanParser(), 1), util.Prioritized(parser.NewLinkParser(), 2),
			util.Prioritized(parser.NewEmphasisParser(), 3)),
		parser.WithASTTransformers(util.Prioritized(imagesToLinks{}, 1)))),
	goldmark.WithExtensions(extension.Table, extension.Strikethrough),
	goldmark.WithRendererOptions(html.WithHardWraps()))

// HTML returns source as a fragment of a page.
func HTML(source string) string {
	var out strings.Builder
	_ = converter.Convert([]byte(source), &out) // A builder takes any write.
	return out.String()
}

// imagesToLinks keeps a page from fetching an address that the model chose.
type imagesToLinks struct{}

func (imagesToLinks) Transform(document *ast.Document, _ text.Reader, _ parser.Context) {
	var images []*ast.Image
	_ = ast.Walk(document, func(n ast.Node, entering bool) (ast.WalkStatus, error) { // It has no error to return.
		if image, ok := n.(*ast.Image); ok && entering {
			images = append(images, image)
		}
		return ast.WalkContinue, nil
	})
	for _, image := range images {
		link := ast.NewLink()
		link.Destination = image.Destination
		for image.HasChildren() {
			link.AppendChild(link, image.FirstChild())
		}
		image.Parent().ReplaceChild(image.Parent(), image, link)
	}
}
