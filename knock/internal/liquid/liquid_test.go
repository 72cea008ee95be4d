package liquid

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/vbash-dev/vbash/knock/internal/jsonx"
)

type testHost struct{}

func (testHost) Partial(key string) (string, bool) {
	source, found := map[string]string{"row": "[{{ item }}{{ local }}{{ n }}]", "self": "{% render 'self' %}"}[key]
	return source, found
}

func (testHost) Translation(key string) jsonx.Value {
	return jsonx.Obj("hi", "Hola {{ who }}", "Bye", "Adiós", "loop", "{{ 'loop' | t }}", "items", jsonx.Obj("one", "uno", "other", "{{ count }} cosas")).Get(key)
}

func (testHost) Load(filter, id, collection string) jsonx.Value {
	return jsonx.Obj("name", filter+" "+id+collection)
}

func run(source string) (string, error) {
	globals, _ := jsonx.Parse([]byte(`{"n": 2, "list": ["a", "b"], "none": [], "space": " ", "at": "2023-12-31T14:30:45Z", "o": {"a b": "<x>"}}`))
	return NewEngine(context.Background()).NewScope(testHost{}, time.Unix(86400, 0), globals).Render(source, jsonx.Value{})
}

// The results follow Liquid's reference, and for Knock's own filters the examples in its documentation.
var rendered = map[string]string{
	"plain { text } 100% { a }} b %}{{}}":                                                                                                 "plain { text } 100% { a }} b %}",
	`{{ o["a b"] }} {{ no.such | default: 'x}}y', allow_false: true | upcase }}`:                                                          "<x> X}}Y",
	"a \n{{- -1.5 | plus: 2 -}}\n b{{\n n\n | times: 3\n}}":                                                                               "a0.5b6",
	`{{ "it's" }}{{ '\' }}{{ 'a "b"' }}{{ größe }}`:                                                                                       `it's\a "b"`,
	"{% if n == 1 %}1{% elsif n >= 2 and list contains 'b' %}2{% else %}3{% endif %}":                                                     "2",
	"{% if true or false and false %}right{% endif %}{% unless n <> 2 %}!{% endunless %}":                                                 "right!",
	"{% if none == empty and space == blank and list != empty %}yes{% endif %}":                                                           "yes",
	"{% for x in (1..n) reversed %}{{ x }}{% cycle 7, 8 %}{% endfor %}":                                                                   "2718",
	"{% for x in list, limit: 1 %}{{ x }}{% endfor %}{% for x in none %}{% else %}-{% endfor %}":                                          "a-",
	"{% unless n %}a{% elsif n == 1 %}b{% elsif n == 2 %}c{% else %}d{% endunless %}":                                                     "c",
	"{% cycle 'g': n, 'x' %}{% cycle 'g': n, 'x' %}{% cycle n, 'x' %}":                                                                    "2x2",
	"{% case n %}{% when 1, 2 %}low{% else %}high{% endcase %}":                                                                           "low",
	"{% assign a-b = 'x,y' | split: ',' %}{% capture d %}{{ a-b.last }}{% endcapture %}{{ d }}":                                           "y",
	"{% raw %}{{ {% if {% endraw %}{% comment %}don't {% if %}{%- endcomment -%} {% # it's %}.":                                           "{{ {% if .",
	"{% liquid\n assign a = 1\n # note\n if a\n echo a | plus: 1\n endif\n%}":                                                             "2",
	"{% increment c %}{% increment c %}{% decrement d %}":                                                                                 "01-1",
	"{% assign local = 1 %}{% render 'row', item: 'i' %}{% render 'row' for list as item %}":                                              "[i2][a2][b2]",
	"{{ 'hi' | t: who: list[0] | upcase }} {{ 'items' | t: count: 1 }} {{ 'items' | t: count: n }}":                                       "HOLA A uno 2 cosas",
	"{% t %}Bye{% endt %} {% t %}Kept{% endt %}{{ 'no.such' | t }}":                                                                       "Adiós Kept",
	`{{ at | date: "%-I:%M %p %Z", "America/New_York" }} {{ "now" | date: "%F" }}`:                                                        "9:30 AM EST 1970-01-02",
	`{{ at | timezone: "America/New_York" }}`:                                                                                             "2023-12-31T09:30:45-05:00",
	`{{ at | format_date_in_locale: "en-GB", "long" }}`:                                                                                   "31 December 2023",
	`{{ at | format_datetime_in_locale: "en-GB", "medium", "short" }}`:                                                                    "31 Dec 2023, 14:30",
	`{{ 10000 | format_number: "en" }} {{ 10 | currency: "GBP", "en" }} {{ 10.99 | rounded_currency: "GBP", "en" }} {{ "5" | currency }}`: "10,000 £10.00 £11 $5.00",
	`{{ n | pluralize: "user", "users" }} {{ "my project" | titlecase }} {{ o | json }}`:                                                  `users My Project {"a b":"<x>"}`,
	`{{ "# Hello" | from_markdown }} {{ "1.0.0" | compare_versions: "2.0.0" }} {{ list | intersect: list | size }}`:                       "<h1>Hello</h1> -1 2",
	`{{ "abc" | md5 }} {% assign p = "p1" | object: "s" %}{{ p.name }}`:                                                                   "900150983cd24fb0d6963f7d28e17f72 object p1s",
}

func TestRendering(t *testing.T) {
	for source, want := range rendered {
		if got, err := run(source); got != want || err != nil {
			t.Errorf("%s\n got %q, %v\nwant %q", source, got, err, want)
		}
	}
}

func TestFaults(t *testing.T) {
	for source, want := range map[string]string{
		"Hi\né {{ name }":    `line 2, column 3: "{{" is not closed by "}}"`,
		"{{ a } and {{ b }}": `line 1, column 1: "{{" is not closed before the next one begins`,
		"{% if a }":          `line 1, column 1: "{%" is not closed by "%}"`,
		"x{% if a %}{% for b in c %}{% endfor %}": `line 1, column 2: unterminated "if" block in {% if a %}`,
		"{% if a %}{% endfor %}":                  "line 1, column 11: {% endif %} was due in {% endfor %}",
		"{% if a %}{% else if b %}":               "line 1, column 11: else takes no condition; use elsif in {% else if b %}",
		"{% if a %}{% elif b %}":                  `line 1, column 11: unknown tag "elif"; did you mean "elsif"?`,
		"{% include 'a' %}":                       "line 1, column 1: {% include %} is not allowed: call a partial with {% render 'key' %}",
		"{% raw %}{{":                             "line 1, column 1: {% raw %} has no {% endraw %}",
		"\n{% if %}{% endif %}":                   "line 2, column 1: syntax error in {% if %}",
		"{% if a && b %}{% endif %}":              `line 1, column 1: unexpected "&" in {% if a && b %}`,
		"{% for a of b %}{% endfor %}":            "line 1, column 1: syntax error in {% for a of b %}",
		"a\n{{ 'x\ny' }}{{ a | }}":                "line 3, column 6: syntax error in {{ a | }}",
		"{{ a | default: 'x }}":                   "line 1, column 1: a quote is not closed in {{ a | default: 'x }}",
		"{{ a | default: “x” }}":                  `line 1, column 1: unexpected "“" in {{ a | default: “x” }}`,
		"{% render row %}":                        "line 1, column 1: a partial's key must be between quotes in {% render row %}",
		strings.Repeat("{%if a%}", 1000):          "line 1, column 801: blocks nest more than 100 deep",
	} {
		if _, err := Parse(source); err == nil || err.Error() != want {
			t.Errorf("%.60q:\n got %v\nwant %s", source, err, want)
		}
	}
}

func TestLimits(t *testing.T) {
	for source, want := range map[string]string{
		"{% for a in (1..999999999999) %}{% endfor %}":                                               "a range holds at most",
		"{% assign r = (1..2000) %}{% for a in r %}{% for b in r %}{% endfor %}{% endfor %}":         "rendering takes more than",
		"{% assign s = 'xx' %}{% for a in (1..9) %}{% assign s = s | replace: 'x', s %}{% endfor %}": "more than 64 MiB",
		"{% for a in (1..99) %}{% capture s %}x{{ s }}{{ s }}{% endcapture %}{% endfor %}":           "more than 64 MiB",
		"{% render 'self' %}":            "nest more than 5 deep",
		"{{ 'loop' | t }}":               "nest more than 5 deep",
		"{{ at | date: '%999999999Y' }}": "too wide",
		"{{ 'abc' | slice: 1, -5 }}":     "a value that it cannot take",
		"{% render 'go.mod' %}":          `there is no partial "go.mod"`,
		"\n{{ n | upcas }}":              `line 2, column 1: undefined filter "upcas"`,
	} {
		if _, err := run(source); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\n got %.300v\nwant %s", source, err, want)
		}
	}
}

func FuzzRender(f *testing.F) {
	for source := range rendered {
		f.Add(source)
	}
	f.Fuzz(func(t *testing.T, source string) {
		template, err := Parse(source)
		if err != nil {
			if err.Line > strings.Count(source, "\n")+1 || !strings.Contains(source, "{") {
				t.Errorf("%q: %v is at no place in the text", source, err)
			}
			return
		}
		template.Uses()
		if got, _ := run(source); !strings.Contains(source, "{") && got != source {
			t.Errorf("%q has no tags, and gave %q", source, got)
		}
	})
}
