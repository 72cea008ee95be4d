package markdown

import (
	"fmt"
	"html"
	"strings"

	"github.com/yuin/goldmark/ast"
	extended "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// slackEscapes disarms Slack's links and mentions. A word joiner after the @ does
// the same for a workspace that would look for names in plain text.
var slackEscapes = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;",
	"@channel", "@\u2060channel", "@here", "@\u2060here", "@everyone", "@\u2060everyone")

// Slack returns source in Slack's own format, mrkdwn. A link shows its address.
func Slack(source string) string {
	s := slackSource(source)
	return slackEscapes.Replace(s.join(converter.Parser().Parse(text.NewReader(s)), "\n\n"))
}

// slackSource is the text that the nodes point into.
type slackSource []byte

func (s slackSource) join(parent ast.Node, separator string) string {
	var parts []string
	for child := parent.FirstChild(); child != nil; child = child.NextSibling() {
		parts = append(parts, s.block(child))
	}
	return strings.Join(parts, separator)
}

func (s slackSource) block(n ast.Node) string {
	switch n := n.(type) {
	case *ast.Heading:
		return "*" + strings.ReplaceAll(s.join(n, ""), "*", "") + "*"
	case *ast.CodeBlock, *ast.FencedCodeBlock:
		return "```\n" + string(n.Lines().Value(s)) + "```"
	case *ast.Blockquote:
		return "│ " + strings.ReplaceAll(s.join(n, "\n"), "\n", "\n│ ")
	case *ast.ThematicBreak:
		return "———"
	case *ast.List:
		return s.list(n)
	case *extended.Table:
		return s.join(n, "\n")
	case *extended.TableHeader, *extended.TableRow:
		return s.join(n, " | ")
	}
	return s.inline(n)
}

func (s slackSource) list(list *ast.List) string {
	var lines []string
	for item := list.FirstChild(); item != nil; item = item.NextSibling() {
		marker := "•"
		if list.IsOrdered() {
			marker = fmt.Sprint(list.Start+len(lines), ".")
		}
		lines = append(lines, marker+" "+strings.ReplaceAll(s.join(item, "\n"), "\n", "\n    "))
	}
	return strings.Join(lines, "\n")
}

func (s slackSource) inline(n ast.Node) string {
	inside := s.join(n, "")
	switch n := n.(type) {
	case *ast.Text:
		return s.words(n)
	case *ast.CodeSpan:
		return "`" + inside + "`"
	case *extended.Strikethrough:
		return "~" + inside + "~"
	case *ast.Emphasis:
		if n.Level == 1 {
			return "_" + inside + "_"
		}
		return "*" + inside + "*"
	case *ast.Link:
		if inside != string(n.Destination) {
			return fmt.Sprintf("%s (%s)", inside, n.Destination)
		}
	}
	return inside
}

func (s slackSource) words(n *ast.Text) string {
	words := string(n.Value(s))
	if !n.IsRaw() {
		words = html.UnescapeString(string(util.UnescapePunctuations(n.Value(s))))
	}
	if n.SoftLineBreak() || n.HardLineBreak() {
		words += "\n"
	}
	return words
}
