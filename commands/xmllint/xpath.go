package xmllint

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/antchfx/xpath"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/text/regex"
)

// maxExpression bounds the library's recursion over an expression.
const maxExpression = 10_000

// refused matches a call, outside quotes, of a function that XPath 1.0 lacks and whose work the budget
// could not bound, or of a test that the library gets wrong.
const refused = `^(?:[^"']|"[^"]*"|'[^']*')*\b(matches|replace|string-join|processing-instruction)\s*\(`

func query(c *tool.Call, doc *document, expression string) int {
	result, err := evaluate(c, doc, expression)
	if err != nil {
		c.Eprintf("XPath error : %s\nXPath evaluation failure\n", err)
		return xpathError
	}
	switch result := result.(type) {
	case []*node:
		if len(result) == 0 {
			c.Eprintf("XPath set is empty\n")
			return xpathError
		}
		for _, n := range result {
			c.Meter.Check()
			printSelected(c, doc, n)
		}
	case float64:
		c.Out.Line(formatNumber(result))
	default:
		c.Out.Printf("%v\n", result)
	}
	return 0
}

func printSelected(c *tool.Call, doc *document, n *node) {
	if n.kind == root {
		whole := *doc
		whole.encoding = "UTF-8"
		newPrinter(c, c.Out, &whole).document(&whole)
	} else {
		newPrinter(c, c.Out, doc).node(n, 0, c.Has("format"))
	}
	c.Out.Byte('\n')
}

func formatNumber(n float64) string {
	if math.IsInf(n, 0) {
		return strings.TrimPrefix(fmt.Sprint(n), "+") + "inity"
	}
	return strconv.FormatFloat(n, 'g', 6, 64)
}

// evaluate returns a string, a number, a boolean, or nodes in the document's order.
func evaluate(c *tool.Call, doc *document, expression string) (result any, err error) {
	if len(expression) > maxExpression {
		return nil, errors.New("the expression is too long")
	}
	re, err := regex.Compile(refused, regex.Perl, regex.Bytes)
	if err != nil {
		return nil, err
	}
	if found := re.FindStringSubmatch(c.Meter, expression, 0, nil); found != nil {
		return nil, errors.New(expression[found[2]:found[3]] + "() is not supported")
	}
	compiled, err := xpath.Compile(expression)
	if err != nil {
		return nil, fmt.Errorf("Invalid expression: %w", err)
	}
	defer func() {
		// The library panics on an argument of the wrong type.
		switch r := recover().(type) {
		case nil:
		case budget.Abort:
			panic(r)
		default:
			err = fmt.Errorf("%v", r)
		}
	}()
	result = compiled.Evaluate(&cursor{
		node: &doc.node, meter: c.Meter, copies: 1 + strings.Count(expression, ","),
		showsNames: strings.Count(expression, "name(") > strings.Count(expression, "local-name("),
	})
	set, ok := result.(*xpath.NodeIterator)
	if !ok {
		return result, nil
	}
	var nodes []*node
	for set.MoveNext() {
		c.Meter.Alloc(16)
		nodes = append(nodes, set.Current().(*cursor).node)
	}
	slices.SortFunc(nodes, func(a, b *node) int { return cmp.Compare(a.order, b.order) })
	return slices.Compact(nodes), nil
}

// cursor is the library's view of the tree. Each move checks the budget.
type cursor struct {
	*node
	meter      *budget.Meter
	copies     int  // how many values the expression can hold at once
	showsNames bool // the expression calls name()
}

func (c *cursor) NodeType() xpath.NodeType {
	return [...]xpath.NodeType{
		root: xpath.RootNode, element: xpath.ElementNode, attribute: xpath.AttributeNode,
		text: xpath.TextNode, cdata: xpath.TextNode, comment: xpath.CommentNode,
	}[c.kind]
}

func (c *cursor) Identity() uint64  { return uint64(c.order) }
func (c *cursor) LocalName() string { return c.name.Local }

// Prefix is what the library compares in a test of names. An element in a default namespace must
// not match a bare name, so it gets a prefix that none can have, unless name() would show that.
func (c *cursor) Prefix() string {
	if c.name.Space == "" && !c.showsNames && c.NamespaceURL() != "" {
		return " "
	}
	return c.name.Space
}

func (c *cursor) NamespaceURL() string {
	if c.kind == attribute && c.name.Space == "" {
		return ""
	}
	for n := c.node; n != nil; n = n.parent {
		for _, d := range n.declarations {
			c.meter.Check()
			if d.name.Local == cmp.Or(c.name.Space, "xmlns") {
				return d.value
			}
		}
	}
	return ""
}

func (c *cursor) Value() string {
	value := c.value
	if len(c.children) > 0 {
		value = string(c.appendText(nil, c.node))
	}
	c.meter.Room(budget.Mul(len(value), c.copies))
	return value
}

func (c *cursor) appendText(b []byte, n *node) []byte {
	c.meter.Check()
	if n.isText() {
		return append(b, n.value...)
	}
	for _, child := range n.children {
		b = c.appendText(b, child)
	}
	return b
}

func (c *cursor) Copy() xpath.NodeNavigator { return new(*c) }

func (c *cursor) MoveTo(other xpath.NodeNavigator) bool {
	c.node = other.(*cursor).node
	return true
}

func (c *cursor) MoveToRoot() {
	for c.MoveToParent() {
	}
}

func (c *cursor) MoveToParent() bool {
	c.meter.Check()
	if c.parent == nil {
		return false
	}
	c.node = c.parent
	return true
}

func (c *cursor) MoveToNextAttribute() bool {
	if c.kind == attribute {
		return c.seek(c.parent.attributes, c.index+1, 1)
	}
	return c.seek(c.attributes, 0, 1)
}

func (c *cursor) MoveToChild() bool    { return c.seek(c.children, 0, 1) }
func (c *cursor) MoveToFirst() bool    { return c.seek(c.siblings(), 0, 1) }
func (c *cursor) MoveToNext() bool     { return c.seek(c.siblings(), c.index+1, 1) }
func (c *cursor) MoveToPrevious() bool { return c.seek(c.siblings(), c.index-1, -1) }

func (c *cursor) siblings() []*node {
	if c.parent == nil || c.kind == attribute {
		return nil
	}
	return c.parent.children
}

// seek moves to the first node that the library has a type for, from index i in steps of step.
func (c *cursor) seek(list []*node, i, step int) bool {
	for ; i >= 0 && i < len(list); i += step {
		c.meter.Check()
		if list[i].kind != verbatim {
			c.node = list[i]
			return true
		}
	}
	return false
}
