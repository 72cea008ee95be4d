package xmllint

import (
	"bytes"
	"encoding/xml"

	"golang.org/x/net/html"

	"github.com/vbash-dev/vbash/commands/internal/htmlread"
	"github.com/vbash-dev/vbash/commands/internal/tool"
)

// parseHTML is parse for --html.
func parseHTML(c *tool.Call, data []byte) (doc *document, line int, err error) {
	page, err := htmlread.Parse(c.Meter, bytes.TrimPrefix(data, []byte("\ufeff")))
	if err != nil {
		return nil, 1, err
	}
	// A browser adds these elements where a page leaves them out, and libxml2 does not.
	lower := bytes.ToLower(data)
	implied := map[string]bool{"tbody": !bytes.Contains(lower, []byte("<tbody")), "colgroup": !bytes.Contains(lower, []byte("<colgroup"))}
	doc = &document{encoding: "UTF-8"}
	b := &builder{Call: c, doc: doc, open: &doc.node}
	b.copyHTML(page, implied)
	return doc, 0, nil
}

// copyHTML adds a node's children to the open element.
func (b *builder) copyHTML(parent *html.Node, implied map[string]bool) {
	for n := range parent.ChildNodes() {
		switch {
		case n.Type == html.TextNode:
			b.add(&b.open.children, node{kind: text, value: n.Data})
		case n.Type == html.CommentNode:
			b.add(&b.open.children, node{kind: comment, value: n.Data})
		case n.Type != html.ElementNode, n.Data == "head" && n.FirstChild == nil:
		case implied[n.Data]:
			b.copyHTML(n, implied)
		default:
			b.open = b.add(&b.open.children, node{kind: element, name: xml.Name{Local: n.Data}})
			for _, a := range n.Attr {
				b.add(&b.open.attributes, node{kind: attribute, name: xml.Name{Local: a.Key}, value: a.Val})
			}
			b.copyHTML(n, implied)
			b.open = b.open.parent
		}
	}
}
