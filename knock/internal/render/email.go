package render

import (
	"fmt"
	"html"
	"regexp"
	"strings"

	"github.com/vbash-dev/vbash/knock/internal/jsonx"
	"github.com/vbash-dev/vbash/knock/internal/liquid"
	"github.com/vbash-dev/vbash/knock/internal/resource"
)

func (r *Renderer) email(template, layout Value) (Value, error) {
	// The pre-content shows nothing, and sets variables for the body and the layout.
	var prelude string
	if pre := template.Get("settings").Get("pre_content").Str(); pre != "" {
		prelude = "{% capture pre_content %}" + pre + "{% endcapture %}"
	}
	v, err := r.strings(jsonx.Pick(template, "subject", "html_body", "text_body", "visual_blocks"), nil, prelude)
	if err != nil {
		return Value{}, err
	}
	body := []string{v.Get("html_body").Str()}
	for i, block := range v.Get("visual_blocks").Items() {
		markup, err := r.block(block)
		if err != nil {
			return Value{}, &Error{jsonx.Path{"visual_blocks"}.Index(i), err}
		}
		body = append(body, markup, "\n")
	}
	markup, text := strings.Join(body, ""), v.Get("text_body").Str()
	if text == "" {
		text = plainText(markup)
	}
	bodies, err := r.inLayout(layout, prelude, markup, text)
	return jsonx.With(jsonx.Merge(jsonx.Pick(v, "subject"), bodies), "settings", jsonx.Pick(template.Get("settings"), "layout_key")), err
}

// inLayout returns an html_body and a text_body.
func (r *Renderer) inLayout(layout Value, prelude, markup, text string) (_ Value, err error) {
	links := jsonx.Map(layout.Get("footer_links").Items(), func(l Value) string { return link(l.Get("url"), l.Get("text")) })
	if source := layout.Get("html_layout").Str(); source != "" {
		locals := jsonx.Obj("content", markup, "footer_links", strings.Join(links, " "))
		if markup, err = r.text(prelude+source, jsonx.Path{"html_layout"}, locals); err != nil {
			return Value{}, err
		}
	}
	if source := layout.Get("text_layout").Str(); source != "" {
		locals := jsonx.Obj("content", text, "footer_links", plainText(strings.Join(links, "\n")))
		text, err = r.text(prelude+source, jsonx.Path{"text_layout"}, locals)
	}
	return jsonx.Obj("html_body", markup, "text_body", text), err
}

func link(url, label Value) string {
	return fmt.Sprintf(`<a href="%s">%s</a>`, html.EscapeString(url.Str()), html.EscapeString(label.Str()))
}

// block returns the plainest HTML for a visual block whose strings have been rendered.
func (r *Renderer) block(block Value) (string, error) {
	switch block.Get("type").Str() {
	case "markdown":
		return liquid.Markdown(block.Get("content").Str())
	case "image":
		return fmt.Sprintf(`<img src="%s" alt="%s">`, html.EscapeString(block.Get("url").Str()), html.EscapeString(block.Get("alt").Str())), nil
	case "divider":
		return "<hr>", nil
	case "button_set":
		buttons := jsonx.Map(block.Get("buttons").Items(), func(b Value) string { return link(b.Get("action"), b.Get("label")) })
		return "<p>" + strings.Join(buttons, " ") + "</p>", nil
	case "partial":
		partial := r.account.Resource(resource.Ref{Kind: resource.Partial, Key: block.Get("key").Str()})
		if partial.IsNull() {
			return "", fmt.Errorf("there is no partial %s", block.Get("key"))
		}
		text, err := r.scope.Render(partial.Get("content").Str(), block.Get("attrs"))
		if err != nil || partial.Get("type").Str() != "markdown" {
			return text, err
		}
		return liquid.Markdown(text)
	}
	return block.Get("content").Str(), nil
}

var (
	anchor    = regexp.MustCompile(`(?is)<a\s[^>]*href="([^"]*)"[^>]*>(.*?)</a>`)
	lineBreak = regexp.MustCompile(`(?i)<br\s*/?>|</(?:p|div|li|tr|h[1-6])>`)
	tag       = regexp.MustCompile(`(?is)<style.*?</style>|<[^>]*>`)
	gap       = regexp.MustCompile(`\n\s*\n\s*`)
)

// plainText makes the text version of an email that has none of its own.
func plainText(markup string) string {
	text := anchor.ReplaceAllString(markup, "$2 ($1)")
	text = tag.ReplaceAllString(lineBreak.ReplaceAllString(text, "\n"), "")
	return strings.TrimSpace(gap.ReplaceAllString(html.UnescapeString(text), "\n\n"))
}
