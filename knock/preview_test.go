package knock

import (
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
)

// edit is a shell function that applies a jq filter to a file.
const edit = `edit() { jq "$2" "$1" >/tmp/edited && mv /tmp/edited "$1"; }; `

// scripts runs each script on an account of its own, with everything loaded, and compares its output.
func scripts(t *testing.T, cases map[string][2]string) {
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := newDesk(t, Config{Allow: allowAll})
			d.mustLoad(allKinds...)
			if got := d.sh(edit + "cd /account; " + c[0]); got != c[1] {
				t.Errorf("%s\ngot  %s\nwant %s", c[0], got, c[1])
			}
		})
	}
}

func TestPreview(t *testing.T) {
	const preview = "knock workflows preview order-confirmation --step email_1 "
	scripts(t, map[string][2]string{
		"sample data": {preview + `--recipient user_01 | jq -r '.subject, .text_body'`, "We have your order [order_id]\nHi Sample User 1,\n\n" +
			"Thanks for your order [order_id]. The total is [total].\n\nView your order (https://example.com/order_url)\n\n" +
			"Happy growing,\nExample Garden Supply\n\nQuestions? Write to help@example.com.\n"},
		"unsaved files of each kind": {`echo '{{ "thanks" | t: who: actor.name }} {{ tenant.name }} {{ data.total | currency }}{% render "sign-off" %}' >` + template + `
			echo ' Bye' >partials/sign-off/content.html; echo '<i>{{ content }}</i>' >layouts/default/html_layout.html
			edit translations/es/es.json '.thanks = "Gracias, {{ who }}"'; edit translations/en/en.json '.thanks = "Thanks"'
			for user in user_04 user_01; do
				` + preview + `--recipient $user --actor user_02 --tenant sample-nursery --data '{"total": 1200}' | jq -r .html_body | tr -d '\n'
			done; knock diff --uncommitted`,
			"<i>Gracias, Sample User 2 Sample Nursery $1,200.00 Bye</i><i>Thanks Sample Nursery $1,200.00 Bye</i>"},
		"an unsaved layout":             {`echo '[{{ content }}]' >layouts/default/text_layout.txt; echo hi >` + template + "; " + preview + `--recipient user_01 | jq -j '.text_body, .notes'`, "[hi]\nnull"},
		"a partial that cannot be read": {`rm partials/button/content.html; ` + preview + `--recipient user_01 2>&1 | sed -n 1p`, "knock: partials/button is not valid:\n[1]"},
		"blocks": {`knock workflows preview welcome --recipient user_01 | jq -r .html_body | grep -o '<p>Hi.*\|<a.*'`,
			"<p>Hi Sample User 1,</p>\n" + `<a href="https://shop.example.com/guide">Read the guide</a></p>`},
		"a broadcast":       {`knock broadcasts preview spring-sale --recipient user_03 | jq -r .html_body | grep -o 'Hi[^<]*'`, "Hi Sample User 3,"},
		"a partial":         {`knock partials preview button | jq -r .content | grep -o 'href="[^"]*"\|#2f6b4f\|\[label]' | xargs`, "href=https://example.com/url #2f6b4f [label]"},
		"one for a user":    {`echo '{{ recipient.plan }}' >partials/sign-off/content.html; knock partials preview sign-off --recipient user_03 | jq -j .content`, "business"},
		"a layout":          {`echo 'Top {{ content }}' >layouts/default/text_layout.txt; knock layouts preview default --recipient user_01 | jq -j .text_body`, "Top The content of the email goes here."},
		"with no schema":    {`knock workflows preview back-in-stock --recipient user_01 | jq -c .sample_data`, `{"product":"[product]"}`},
		"no such step":      {`knock workflows preview order-confirmation --recipient user_01`, "knock: workflows/order-confirmation: --step must name a step that has a template: email_1, in_app_1\n[1]"},
		"no such recipient": {preview + `--recipient nobody`, "knock: workflows/order-confirmation: the recipient \"nobody\" does not exist (HTTP 404 resource_missing)\n[1]"},
		"a fault": {`echo '{{ 1 | divided_by: 0 }}' >` + template + "; " + preview + `--recipient user_01`,
			"knock: workflows/order-confirmation: it cannot be rendered\nhtml_body: line 1, column 1: division by zero in {{ 1 | divided_by: 0 }}\n[1]"},
	})
}

func TestPreviewUsesKnocksRoutes(t *testing.T) {
	var mu sync.Mutex
	var routes []string
	origin := serve(t, func(h http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			mu.Lock()
			defer mu.Unlock()
			if strings.Contains(r.URL.Path, "preview") || r.Method == http.MethodPut {
				routes = append(routes, r.URL.Path)
			}
			likeKnock(h).ServeHTTP(w, r)
		})
	})
	got := newDesk(t, Config{Token: testToken, ManagementURL: origin}).sh(`p() { knock "$@" | jq -r '.notes[]?'; }
		step() { p workflows preview order-confirmation --step email_1 --recipient user_01; }
		step; knock pull --all >/dev/null; echo more >>` + template + `; step; p partials preview button; p layouts preview default --recipient user_01
		echo more >>partials/sign-off/content.html; step`)
	want := []string{"/v1/workflows/order-confirmation/steps/email_1/preview_template", "/v1/templates/preview", "/v1/partials/preview", "/v1/email_layouts/preview"}
	if !slices.Equal(routes, want) || got != "rendered here and not by Knock, since partials/sign-off is not committed as it is now" {
		t.Errorf("the routes were %q, and the notes: %s", routes, got)
	}
}
