package markup_test

import (
	"os"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"

	"github.com/vbash-dev/vbash"
	"github.com/vbash-dev/vbash/conformance"
	"github.com/vbash-dev/vbash/internal/testing/shelltest"
)

func TestCases(t *testing.T) {
	if err := conformance.Check(t.Context(), os.DirFS("testdata"), nil); err != nil {
		t.Fatal(err)
	}
}

func TestTheHostIsOutOfReach(t *testing.T) {
	shelltest.CheckHostIsOutOfReach(t, "host.csv", "secret\n"+shelltest.Secret+"\n", []shelltest.Script{
		{Text: `markdown "$file"`, Status: 1},
		{Text: `html-to-markdown "$file"`, Status: 1},
		{Text: `echo "![a](file://$file) <iframe src=$file>" | markdown`, Status: 0},
		{Text: `echo "<img src=$file><object data=$file></object><link href=$file>" | html-to-markdown`, Status: 0},
		{Text: `echo a | markdown > "$file"`, Status: 1},
		{Text: `echo a | html-to-markdown > "$dir/new"`, Status: 1},
	})
}

func run(t *testing.T, script, input string) vbash.Result {
	t.Helper()
	sandbox := shelltest.New(t, vbash.Config{Files: map[string]string{"/in": input}})
	result, _ := sandbox.Exec(t.Context(), script) // a limit shows in the result
	return result
}

var gfmSamples = []string{
	"| a | b |\n|:--|---|\n| 1 | *2* |\n| `x\\|y` | p\\|q | extra |\nshort\n\nafter",
	"text\nmore\na | b\n:-: | -\n", "a | b | c\n--: | ---\n", "a\n--:", "> | a |\n> |---|\n> | |\n", "- x\n\n  | a |\n  |-|\n  | b |\n",
	"- [ ] todo\n- [x] done\n- [y] no\n\n[ ] not in a list", "~~gone~~ ~one~ ~~~three~~~ a~~b~~c ~~*in*~~ ~~open",
	"See https://example.com/a_b?q=1, (www.example.org/x(y)). Mail me@example.com. [https://example.com](x) `https://example.com`",
	"https://example.com\n*https://example.com/a* nothttps://example.com a@b www. http://",
}

func TestTheGuardsChangeNothing(t *testing.T) {
	reference := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(html.WithUnsafe()))
	for _, sample := range gfmSamples {
		var want strings.Builder
		if err := reference.Convert([]byte(sample), &want); err != nil {
			t.Fatal(err)
		}
		if got := run(t, "markdown /in", sample).Stdout; got != want.String() {
			t.Errorf("%q gave\n%s\nwant\n%s", sample, got, &want)
		}
	}
}

func TestEachLineEndingReadsTheSame(t *testing.T) {
	for _, end := range []string{"\n", "\r\n", "\r"} {
		got := run(t, "markdown /in", "# Title"+end+end+"text"+end).Stdout
		if got != "<h1>Title</h1>\n<p>text</p>\n" {
			t.Errorf("%q gave %q", end, got)
		}
	}
}

// FuzzConvert checks that no input upsets either command.
func FuzzConvert(f *testing.F) {
	for _, sample := range gfmSamples {
		f.Add(sample)
	}
	f.Add(`<h1>a<i>b</i></h1><ol start=3><li><pre class=language-x>c</pre></ol><table><tr><th colspan=2><a href=u><img src=s></a><br></table>`)
	f.Fuzz(func(t *testing.T, input string) {
		result := run(t, "markdown --smartypants /in; html-to-markdown --heading-style=setext /in", input)
		if result.Stderr != "" && !strings.Contains(result.Stderr, "limit") && !strings.Contains(result.Stderr, "UTF-16") && !strings.Contains(result.Stderr, "512") {
			t.Fatal(result.Stderr)
		}
	})
}
