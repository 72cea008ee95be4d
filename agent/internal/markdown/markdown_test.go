package markdown

import (
	"strings"
	"testing"
)

func TestHTMLHasOnlyMarkdownsOwnMarkup(t *testing.T) {
	for source, want := range map[string]string{
		"**a** `<b>`":                  "<p><strong>a</strong> <code>&lt;b&gt;</code></p>",
		"<script>alert(1)</script>":    "<p>&lt;script&gt;alert(1)&lt;/script&gt;</p>",
		"![x](https://a.example/p)":    `<p><a href="https://a.example/p">x</a></p>`,
		"![![x](/a)](/b)":              `<p><a href="/b"><a href="/a">x</a></a></p>`,
		"[x](javascript:alert(1))":     `<p><a href="">x</a></p>`,
		"<javascript:alert(1)>":        "<p>&lt;javascript:alert(1)&gt;</p>",
		"```\"><img src=x>\ncode\n```": "<pre><code class=\"language-&quot;&gt;&lt;img\">code\n</code></pre>",
	} {
		if got := strings.TrimSpace(HTML(source)); got != want {
			t.Errorf("%q gives %q, want %q", source, got, want)
		}
	}
}

func TestSlack(t *testing.T) {
	for source, want := range map[string]string{
		"# Done\n**a** *b* ~~c~~ `d_e`":         "*Done*\n\n*a* _b_ ~c~ `d_e`",
		"- a\n  - b\n\n3. c\n4. d":              "• a\n    • b\n\n3. c\n4. d",
		"[docs](https://a.example/?x=1&y=2)":    "docs (https://a.example/?x=1&amp;y=2)",
		"```sh\n**a** <!here>\n```":             "```\n**a** &lt;!here&gt;\n```",
		"a | b\n-|-\n1 | 2":                     "a | b\n1 | 2",
		`<!channel> &lt;@U1> \<!here> @channel`: "&lt;!channel&gt; &lt;@U1&gt; &lt;!here&gt; @\u2060channel",
	} {
		if got := Slack(source); got != want {
			t.Errorf("%q gives %q, want %q", source, got, want)
		}
	}
}
