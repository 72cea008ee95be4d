package liquid

import (
	"strings"
	"testing"
)

var sound = []string{
	"", "plain { text } 100% {", "a }} b %}", "{{}}",
	`{{ data.items[0]["a b"].size | default: 'x}}y', allow_false: true | upcase }}`,
	"{{- -1.5 | plus: 2 -}}", "{{\n a\n | b\n}}", `{{ "it's" }}`, `{{ '\' }}`, "{{ größe }}",
	"{% if a == 'b' and c contains d or e %}1{% elsif f >= 2 %}2{% else %}3{% endif %}",
	"{%- for x in (1..data.n) reversed limit: 2 -%}{% cycle 'g': 1, 2 %}{% break %}{% else %}{% endfor %}",
	"{% case a %}{% when 1, 2 or 3 %}{% else %}{% endcase %}",
	"{% assign a-b = c | split: ',' %}{% capture d %}{{ a-b }}{% endcapture %}",
	"{% raw %}{{ {% if {% endraw %}{% comment %}don't {% if %}{%- endcomment -%}", "{% # it's a note %} isn't",
	"{% render 'footer', name: recipient.name, n: 1 %}{% render 'row' for items as item %}",
	"{% liquid\n assign a = 1\n # note\n if a\n echo a | plus: 1\n endif\n%}", "{% t %}Hello{% endt %}",
}

func TestSound(t *testing.T) {
	for _, src := range sound {
		if err := Check(src); err != nil {
			t.Errorf("%q: %v", src, err)
		}
	}
}

func TestFaults(t *testing.T) {
	for src, want := range map[string]string{
		"Hi\né {{ name }":    `line 2, column 3: "{{" is not closed by "}}"`,
		"{{ a } and {{ b }}": `line 1, column 1: "{{" is not closed by "}}"`,
		"{% if a }":          `line 1, column 1: "{%" is not closed by "%}"`,
		"x{% if a %}{% for b in c %}{% endfor %}": "line 1, column 2: {% if %} has no {% endif %}",
		"{% if a %}{% endfor %}":                  "line 1, column 11: found {% endfor %} where {% endif %} was due",
		"{% endif %}":                             "line 1, column 1: {% endif %} closes nothing",
		"{% else %}":                              "line 1, column 1: {% else %} is not directly inside {% if %}",
		"{% if a %}{% else %}{% elsif b %}":       "line 1, column 21: {% elsif %} comes after {% else %}",
		"{% if a %}{% else if b %}":               "line 1, column 11: else takes no condition; use elsif in {% else if b %}",
		"{% if a %}{% elif b %}":                  `line 1, column 11: unknown tag "elif"; did you mean "elsif"?`,
		"{% set a = 1 %}":                         `line 1, column 1: unknown tag "set"`,
		"{% include 'a' %}":                       "line 1, column 1: {% include %} is not allowed: call a partial with {% render 'key' %}",
		"{% raw %}{{":                             "line 1, column 1: {% raw %} has no {% endraw %}",
		"{% if %}":                                "line 1, column 1: expected a value at the end in {% if %}",
		"{% if a && b %}":                         `line 1, column 1: expected the end or a filter at "&& b" in {% if a && b %}`,
		"{% for a of b %}":                        `line 1, column 1: expected "in" at "of b" in {% for a of b %}`,
		"{% assign a 1 %}":                        `line 1, column 1: expected "=" at "1" in {% assign a 1 %}`,
		"{{ a | }}":                               "line 1, column 1: expected a name at the end in {{ a | }}",
		"{{ a | default: 'x }}":                   `line 1, column 1: expected a closing quote at "'x" in {{ a | default: 'x }}`,
		"{{ a | default: “x” }}":                  `line 1, column 1: expected a value at "“x”" in {{ a | default: “x” }}`,
		"{{ a[0 }}":                               `line 1, column 1: expected "]" at the end in {{ a[0 }}`,
		"{% liquid\nif a\n%}{% endif %}":          "line 1, column 1: {% if %} has no {% endif %}",
		strings.Repeat("{%if a%}", 1000):          "line 1, column 1601: blocks nest more than 200 deep",
	} {
		if err := Check(src); err == nil || err.Error() != want {
			t.Errorf("%.60q:\n got %v\nwant %s", src, err, want)
		}
	}
}

func FuzzCheck(f *testing.F) {
	for _, src := range sound {
		f.Add(src)
	}
	f.Fuzz(func(t *testing.T, src string) {
		if err := Check(src); err != nil && (err.Line > strings.Count(src, "\n")+1 || !strings.Contains(src, "{")) {
			t.Errorf("%q: %v is at no place in the text", src, err)
		}
	})
}
