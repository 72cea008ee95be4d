package yamldoc

import (
	"strings"

	"github.com/vbash-dev/vbash/internal/budget"
)

// YAML does not say which node a comment belongs to. The rules here give the
// answers that the real yq gives, since they decide what moves or goes with a node.

// comment is one on a line of its own that no node has taken yet.
type comment struct {
	text                    string
	column                  int
	blankBefore, blankAfter bool
}

// noteLineEnd is called at the end of each line's tokens. It keeps a comment that is there.
func (p *parser) noteLineEnd() {
	text := strings.TrimSuffix(p.s[p.pos:lineEnd(p.s, p.pos)], "\n")
	switch {
	case text == "" && p.atLineStart():
		p.afterBlank = true
		if len(p.pending) > 0 {
			p.pending[len(p.pending)-1].blankAfter = true
		}
	case text == "":
		p.afterBlank = false
	case !p.atLineStart() && p.last != nil:
		p.last.Annotate(p.m).Line = text
		p.afterBlank = false
	default:
		p.pending = append(budget.Grow(p.m, p.pending, 1, 32), comment{text, p.pos - p.line, p.afterBlank && p.atLineStart(), false})
		p.afterBlank = false
	}
}

// takeComments returns the first n of the pending comments as one text.
func (p *parser) takeComments(n int) string {
	var text strings.Builder
	for i, c := range p.pending[:n] {
		p.m.Alloc(2 * (len(c.text) + 2))
		text.WriteString(c.text)
		if i < n-1 {
			text.WriteString("\n")
		}
		if i < n-1 && c.blankAfter {
			text.WriteString("\n")
		}
	}
	p.pending = p.pending[:copy(p.pending, p.pending[n:])]
	return text.String()
}

func (p *parser) setHead(n *Node, head string) {
	if head != "" {
		n.Annotate(p.m).Head = head
	}
}

// takeFoot gives the last entry of a block collection the comments that are about
// it rather than about what follows: those that touch it and end in a blank line, and
// those that are indented more than what follows.
func (c *collection) takeFoot(column int) {
	owner := c.value.Content[len(c.value.Content)-1]
	if c.value.Kind == Mapping {
		owner = c.value.Content[len(c.value.Content)-2]
	}
	if len(c.pending) == 0 || owner.Kind >= Sequence {
		return
	}
	touching := 1
	for touching < len(c.pending) && !c.pending[touching].blankBefore && c.pending[touching].column >= c.pending[0].column {
		touching++
	}
	atEnd := c.pos == len(c.s)
	afterValue := c.last != nil && !c.last.IsKey
	n := 0
	switch first := c.pending[0]; {
	case !first.blankBefore && (atEnd || afterValue && c.pending[touching-1].blankAfter):
		if first.column < column {
			return
		}
		n = touching
	case atEnd:
		return
	}
	for !atEnd && c.indent < column && n < len(c.pending) && c.pending[n].column > c.indent {
		n++
	}
	if n > 0 {
		owner.Annotate(c.m).Foot = c.takeComments(n)
	}
}
