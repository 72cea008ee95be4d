package markup

import (
	"bytes"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
	"golang.org/x/text/encoding/charmap"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/budget"
)

var htmlSpec = &tool.Spec{
	Name: "html-to-markdown", Summary: "Convert HTML to Markdown.", Usage: inputUsage,
	Options: []tool.Option{
		{Spec: "-b, --bullet=CHAR", Help: "start list items with -, + or *"},
		{Spec: "-c, --code=FENCE", Help: "fence code with ``` or ~~~"},
		{Spec: "-r, --hr=TEXT", Help: "write TEXT for a rule, not ---"},
		{Spec: "--heading-style=STYLE", Help: "atx for #, or setext to underline the first two levels"},
		{Spec: "-h, --help", Help: "show this help and exit"},
	},
	Notes: "The head, scripts, styles and footers are left out. A table of data becomes a GitHub table; one that only lays a\n" +
		"page out becomes paragraphs. Input that is not UTF-8 is read as Windows-1252.",
	Version: "html-to-markdown (vbash)",
	Run:     runHTML,
}

func runHTML(c *tool.Call) int {
	v := &converter{
		page:   page{m: c.Meter, out: c.Out},
		bullet: c.Choose("--bullet", c.Value("b", "-"), "-", "+", "*"),
		fence:  c.Choose("--code", c.Value("c", "```"), "```", "~~~"),
		rule:   c.Value("r", "---"),
		setext: c.Choose("--heading-style", c.Value("heading-style", "atx"), "atx", "setext") == "setext",
	}
	source := readInput(c)
	if !utf8.Valid(source) {
		c.Meter.Alloc(4 * len(source))
		source, _ = charmap.Windows1252.NewDecoder().Bytes(source) // it has a character for every byte
	}
	input := chargingReader{c.Meter, bytes.NewReader(source), chargeForTree(c.Meter, source)}
	document, err := html.ParseWithOptions(input, html.ParseOptionEnableScripting(false))
	c.Meter.Check() // the parser turns an abort into an error
	if err != nil {
		return c.Errorf("%s", strings.TrimPrefix(err.Error(), "html: "))
	}
	v.children(document) // the parser refuses a tree that is deeper than 512
	v.finish()
	return 0
}

// chargingReader feeds the parser in small pieces, and pays for what each tag may make it allocate.
type chargingReader struct {
	m      *budget.Meter
	from   io.Reader
	perTag int
}

func (r chargingReader) Read(p []byte) (int, error) {
	r.m.Check()
	n, err := r.from.Read(p[:min(len(p), 256)])
	r.m.Alloc(budget.Mul(bytes.Count(p[:n], []byte{'<'}), r.perTag))
	return n, err
}

// chargeForTree pays for the nodes that source spells out. The parser also opens
// unclosed formatting again in each later block; the result is the most that this takes.
func chargeForTree(m *budget.Meter, source []byte) (reopened int) {
	const elementSize, attributeSize, mostAttributes = 128, 48, 1000
	m.Alloc(2 * len(source))
	unclosed, open := map[string][]int{}, 0 // the sizes of such elements by name, and their sum
	tokens := html.NewTokenizer(chargingReader{m, bytes.NewReader(source), 0})
	for kind := tokens.Next(); kind != html.ErrorToken; kind = tokens.Next() {
		size, attributes := elementSize, 0
		name, more := tokens.TagName()
		for ; more; attributes++ {
			_, _, more = tokens.TagAttr()
		}
		m.Nest(attributes, mostAttributes)
		size += attributes * attributeSize
		switch sizes := unclosed[string(name)]; {
		case !isFormatting(atom.Lookup(name)):
		case kind != html.EndTagToken && len(sizes) < 512:
			unclosed[string(name)], open = append(sizes, size), open+size
		case kind == html.EndTagToken && len(sizes) > 0:
			unclosed[string(name)], open = sizes[:len(sizes)-1], open-sizes[len(sizes)-1]
		}
		m.Alloc(size)
		reopened = max(reopened, open)
	}
	return reopened
}

func isFormatting(a atom.Atom) bool {
	switch a {
	case atom.A, atom.B, atom.Big, atom.Code, atom.Em, atom.Font, atom.I, atom.Nobr, atom.S, atom.Small, atom.Strike, atom.Strong, atom.Tt, atom.U:
		return true
	}
	return false
}
