package markup

import (
	"github.com/vbash-dev/vbash/commands/internal/htmlread"
	"github.com/vbash-dev/vbash/commands/internal/tool"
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
	document, err := htmlread.Parse(c.Meter, readInput(c))
	if err != nil {
		return c.Errorf("%s", err)
	}
	v.children(document) // the parser refuses a tree that is deeper than 512
	v.finish()
	return 0
}
