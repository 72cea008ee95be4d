package knock

import (
	"path"
	"strings"
	"testing"
)

func TestLikelyMistakesAreWarnedOf(t *testing.T) {
	const (
		total    = "{{ data.total }}"
		channel  = `"channel_key": "in-app",`
		audience = "audiences/paying-customers/audience.json"
	)
	when := func(variable, argument string) string {
		return channel + `"conditions": {"all": [{"variable": "` + variable + `", "operator": "contains", "argument": "` + argument + `"}]},`
	}
	for _, c := range []struct{ file, old, new, line, want string }{
		{template, total, "{{ data.totl }}", "data.totl", `the trigger's schema has no field "totl"; did you mean "total"?`},
		{template, total, "{{ totl }}", "totl", `the trigger's schema has no field "totl"; did you mean "total"?`},
		{template, total, "{% if recipient.emial %}{% endif %}", "emial", `schemas.json has no user property "emial"; did you mean "email"?`},
		{template, total, "{{ recipent.name }}", "recipent", `there is no variable "recipent"; did you mean "recipient"?`},
		{template, total, "{{ vars.app_uri }}", "app_uri", `the account has no variable "app_uri"; did you mean "app_url"?`},
		{template, total, "{{ data.total | upcas }}", "upcas", `Knock documents no filter "upcas"; did you mean "upcase"?`},
		{template, "'sign-off'", "'signoff'", "signoff", `the account has no partial "signoff"; did you mean "sign-off"?`},
		{template, "label:", "lable:", "lable", `the partial does not read the argument "lable"; did you mean "label"?`},
		{template, total, "{{ 'no.such' | t }}", "no.such", `no translation has the key "no.such"; there are greeting, track`},
		{template, "'sign-off'", "'footnote'", "footnote", `the account has no partial "footnote"; there are button, sign-off`},
		{mainFile, channel, channel + `"channel_overrides": {"link_trackng": true},`, "trackng", `Knock has no field "link_trackng" here, and ignores it; did you mean "link_tracking"?`},
		{template, total, "{{ 'greting' | t }}", "greting", `no translation has the key "greting"; did you mean "greeting"?`},
		{template, total, "{{ vars.billing_api_key }}", "billing", `the variable "billing_api_key" is a secret, and the recipient would see it`},
		{mainFile, "{{ data.order_id }}", "{{ data.orderid }}", "orderid", `the trigger's schema has no field "orderid"; did you mean "order_id"?`},
		{mainFile, channel, channel + `"condition": {},`, `"condition"`, `Knock has no field "condition" here, and ignores it; did you mean "conditions"?`},
		{mainFile, `"action_url"`, `"actionurl"`, "actionurl", `Knock has no field "actionurl" here, and ignores it; did you mean "action_url"?`},
		{mainFile, channel, when("refs.email1.engagement_status", "$message.seen"), "refs.", `no earlier channel step has the ref "email1"; did you mean "email_1"?`},
		{mainFile, channel, when("refs.email_1.engagement_status", "seen"), `"seen"`, `"seen" is not a status of a message; did you mean "$message.seen"?`},
		{audience, "recipient.plan", "recipient.plna", "plna", `schemas.json has no user property "plna"; did you mean "plan"?`},
		{"partials/button/content.html", "brand_color", "brand_colour", "colour", `the account has no variable "brand_colour"; did you mean "brand_color"?`},
		{"translations/es/es.json", "Sigue", "{{ recipient.nme }}", "nme", `schemas.json has no user property "nme"; did you mean "name"?`},
	} {
		t.Run(c.line, func(t *testing.T) {
			t.Parallel()
			d := newDesk(t, Config{})
			name := path.Join(strings.Split(c.file, "/")[:2]...)
			d.mustLoad(name)
			d.edit(c.file, c.old, c.new)
			for _, verb := range []string{"validate", "push"} {
				got := d.sh("knock " + verb + " " + name + " 2>/dev/null | jq -r '.[].warnings[]'")
				place := "/account/" + c.file + ":" + d.sh("grep -nF -m1 '"+c.line+"' "+c.file+" | cut -d: -f1") + ":"
				if !strings.HasPrefix(got, place) || !strings.HasSuffix(got, ": "+c.want) || strings.Contains(got, "\n") {
					t.Errorf("%s: got %s\nwant %s ... %s", verb, got, place, c.want)
				}
			}
		})
	}
}

func TestWarnings(t *testing.T) {
	scripts(t, map[string][2]string{
		"none for sound files": {`echo '{% assign a = data.total %}{% for x in activities %}{{ a }}{{ x.any }}{{ forloop.index }}{% endfor %}
			{{ recipient.timezone }}{{ order_id | size }}{{ "track" | t }}{{ vars.branding.logo_url }}' >>` + template + `
			knock validate --all | jq -c '[.[].warnings | values]'`, "[]"},
		"an item of a list": {`edit ` + mainFile + ` '.trigger_data_json_schema.properties.lines = {items: {properties: {price: {}}}}'
			echo '{% for l in data.lines %}{{ l.prise }}{% endfor %}' >` + template + `; knock validate ` + orders + ` 2>/dev/null | grep -c 'prise.*mean .*price'`, "1"},
		"a language lacks a key": {`edit translations/es/es.json 'del(.track)'; echo '{{ "track" | t }}' >` + template + `
			knock validate ` + orders + ` | jq -r '.[].warnings[] | sub(".*: "; "")'`,
			"knock: likely mistakes: 1; see \"warnings\" in the output\nthe key \"track\" has no translation in es"},
		"beside a fault": {`sed -i 's/"subject"/"subjet"/' ` + mainFile + `; knock push ` + orders + ` 2>&1 | grep -o 'subje.*'`,
			"subject: can't be blank\nsubjet: warning: Knock has no field \"subjet\" here, and ignores it; did you mean \"subject\"?\n[1]"},
	})
}
