package markup

import (
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// converter walks an HTML tree. It is our own because the libraries for this
// can be neither stopped nor charged while they work.
type converter struct {
	page
	bullet, fence, rule string
	setext              bool

	styles    []string // the marks of the emphasis that is open
	listDepth int
}

func attribute(n *html.Node, name string) string {
	for _, a := range n.Attr {
		if a.Key == name {
			return a.Val
		}
	}
	return ""
}

func (v *converter) children(n *html.Node) {
	for child := range n.ChildNodes() {
		v.node(child)
	}
}

func (v *converter) node(n *html.Node) {
	v.m.Check()
	if n.Type == html.TextNode {
		v.text(n.Data)
	} else if n.Type == html.ElementNode && !v.block(n) {
		v.inline(n)
	}
}

// block converts an element that stands on lines of its own, and reports whether n is one.
func (v *converter) block(n *html.Node) bool {
	content, gap := func() { v.children(n) }, 2
	switch n.DataAtom {
	case atom.Head, atom.Title, atom.Script, atom.Style, atom.Footer, atom.Template, atom.Svg, atom.Iframe:
		return true
	case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		content = func() { v.heading(n, int(n.Data[1]-'0')) }
	case atom.Ul, atom.Ol, atom.Menu:
		content = func() { v.list(n) }
		if v.listDepth > 0 {
			gap = 1
		}
	case atom.Blockquote:
		content = func() { v.indented("> ", "> ", func() { v.children(n) }) }
	case atom.Pre:
		content = func() { v.codeBlock(n) }
	case atom.Hr:
		content = func() { v.write(v.rule) }
	case atom.Table:
		content = func() { v.table(n) }
	case atom.P, atom.Div, atom.Section, atom.Article, atom.Aside, atom.Header, atom.Main, atom.Nav, atom.Figure, atom.Figcaption,
		atom.Address, atom.Center, atom.Details, atom.Summary, atom.Dl, atom.Dt, atom.Dd, atom.Fieldset, atom.Form, atom.Li,
		atom.Caption, atom.Tr, atom.Td, atom.Th:
	default:
		return false
	}
	v.lineBreak(gap)
	content()
	v.lineBreak(gap)
	return true
}

func (v *converter) heading(n *html.Node, level int) {
	content := func() { v.inOneLine(func() { v.children(n) }) }
	switch {
	case v.oneLine:
		content()
	case !v.setext || level > 2:
		marks := strings.Repeat("#", level) + " "
		v.indented(marks, marks, content)
	default:
		wrote := false
		v.indented("", "", func() { content(); wrote = v.margins[len(v.margins)-1].used })
		if width := v.column; wrote {
			v.lineBreak(1)
			v.m.Room(width)
			v.write(strings.Repeat("=-"[level-1:level], width))
		}
	}
}

func (v *converter) list(n *html.Node) {
	number, err := strconv.Atoi(attribute(n, "start"))
	if err != nil || number < 0 {
		number = 1
	}
	v.listDepth++
	indent := "  "
	for item := range n.ChildNodes() {
		marker := v.bullet + " "
		switch {
		case item.Type == html.TextNode:
			v.text(item.Data)
		case item.Type != html.ElementNode:
		case item.DataAtom != atom.Li: // such as a list that belongs in the item before
			v.lineBreak(1)
			v.indented(indent, indent, func() { v.node(item) })
		default:
			if n.DataAtom == atom.Ol {
				marker, number = strconv.Itoa(number)+". ", number+1
			}
			indent = strings.Repeat(" ", len(marker))
			v.lineBreak(1)
			v.indented(marker, indent, func() { v.children(item) })
		}
	}
	v.listDepth--
}

// plainText returns the text inside n as it is.
func (v *converter) plainText(n *html.Node) string {
	var text strings.Builder
	for d := range n.Descendants() {
		v.m.Check()
		if d.Type == html.TextNode {
			v.m.Alloc(2 * len(d.Data))
			text.WriteString(d.Data)
		} else if d.DataAtom == atom.Br {
			text.WriteByte('\n')
		}
	}
	return text.String()
}

// fenceFor returns a run of mark's character that is longer than any in code.
func fenceFor(mark, code string) string {
	longest, run := 0, 0
	for i := range len(code) {
		run++
		if code[i] != mark[0] {
			run = 0
		}
		longest = max(longest, run)
	}
	return strings.Repeat(mark[:1], max(len(mark), longest+1))
}

func (v *converter) codeBlock(n *html.Node) {
	if v.oneLine {
		v.codeSpan(n)
		return
	}
	code, classes, language := v.plainText(n), attribute(n, "class"), ""
	if n.FirstChild != nil {
		classes += " " + attribute(n.FirstChild, "class")
	}
	for class := range strings.FieldsSeq(classes) {
		if name, ok := strings.CutPrefix(class, "language-"); ok {
			language = name
		}
	}
	fence := fenceFor(v.fence, code)
	v.write(fence + language)
	for line := range strings.Lines(code) {
		v.lineBreak(1)
		v.write(strings.TrimSuffix(line, "\n"))
	}
	v.lineBreak(1)
	v.write(fence)
}

func (v *converter) codeSpan(n *html.Node) {
	code := strings.ReplaceAll(v.plainText(n), "\n", " ")
	if strings.TrimSpace(code) == "" {
		v.text(code)
		return
	}
	fence := fenceFor("`", code)
	if code[0] == '`' || code[len(code)-1] == '`' {
		code = " " + code + " "
	}
	if v.inCell {
		code = strings.ReplaceAll(code, "|", `\|`)
	}
	v.write(fence + code + fence)
}

func (v *converter) inline(n *html.Node) {
	switch n.DataAtom {
	case atom.B, atom.Strong:
		v.emphasis(n, "**")
	case atom.I, atom.Em:
		v.emphasis(n, "_")
	case atom.S, atom.Del, atom.Strike:
		v.emphasis(n, "~~")
	case atom.Code, atom.Kbd, atom.Samp, atom.Tt:
		v.codeSpan(n)
	case atom.A:
		v.link(n)
	case atom.Img:
		v.image(n)
	case atom.Br:
		v.hardBreak()
	case atom.Input:
		if attribute(n, "type") == "checkbox" {
			v.checkbox(n)
		}
	default:
		v.children(n)
	}
}

func (v *converter) hardBreak() {
	if v.inCell {
		v.write("<br>")
		return
	}
	v.lineBreak(min(v.breaks+1, 2))
	if !v.oneLine {
		v.hard = true
	}
}

func (v *converter) checkbox(n *html.Node) {
	box := "[ ]"
	for _, a := range n.Attr {
		if a.Key == "checked" {
			box = "[x]"
		}
	}
	v.write(box)
	v.space = true
}

func (v *converter) emphasis(n *html.Node, style string) {
	if slices.Contains(v.styles, style) {
		v.children(n)
		return
	}
	mark, next := style, n.NextSibling
	joinsBefore := !v.space && !v.atLineStart() && isAlphanumeric(v.last)
	if style == "_" && (joinsBefore || next != nil && next.Type == html.TextNode && next.Data != "" && isAlphanumeric(next.Data[0])) {
		mark = "*" // an underscore means nothing inside a word
	}
	v.styles = append(v.styles, style)
	v.between(mark, mark, func() { v.children(n) })
	v.styles = v.styles[:len(v.styles)-1]
}

// destination returns the "(url "title")" of a link or an image.
func (v *converter) destination(url, title string) string {
	v.m.Room(4 * (len(url) + len(title)))
	url = strings.NewReplacer(" ", "%20", "(", `\(`, ")", `\)`, "|", "%7C", "\n", "", "\t", "").Replace(strings.TrimSpace(url))
	if title != "" {
		url += ` "` + strings.NewReplacer(`"`, `\"`, "\n", " ").Replace(title) + `"`
	}
	return "(" + url + ")"
}

func (v *converter) link(n *html.Node) {
	url := attribute(n, "href")
	if url == "" {
		v.children(n)
		return
	}
	v.between("[", "]"+v.destination(url, attribute(n, "title")), func() { v.inOneLine(func() { v.children(n) }) })
}

func (v *converter) image(n *html.Node) {
	if url := attribute(n, "src"); url != "" {
		v.write("![")
		v.text(strings.TrimSpace(attribute(n, "alt")))
		v.put("]" + v.destination(url, attribute(n, "title")))
	}
}
