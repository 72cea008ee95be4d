package knock

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/vbash-dev/vbash/knock/internal/api"
	"github.com/vbash-dev/vbash/vfs"
)

const status = `knock status | jq -r '.[] | "\(.resource) \(.states | join(",")) \(.files | join(","))"'`

func TestStatusDiffAndRevert(t *testing.T) {
	const signOff = "partials/sign-off/content.html"
	const hunk = "@@ -1 +1,2 @@\n <p>Happy growing,<br>{{ vars.company_name }}</p>\n+more"
	scripts(t, map[string][2]string{
		"nothing": {`edit ` + mainFile + ` 'to_entries | reverse | from_entries'; knock status; knock diff; knock diff --uncommitted`, "[]"},
		"each state": {`echo more >>` + template + `; echo more >>` + signOff + `; knock push partials/sign-off >/dev/null
			cp -r audiences/beta-testers audiences/new; rm layouts/default/text_layout.txt; ` + status,
			"audiences/new unsaved audience.json\npartials/sign-off uncommitted \nlayouts/default edited text_layout.txt\n" + orders + " edited steps/email_1/template.html"},
		"files against the draft": {`echo more >>` + signOff + `; knock diff; knock diff --uncommitted; knock revert partials/sign-off | jq -r '.[].status'; knock status`,
			"--- draft/" + signOff + "\n+++ files/" + signOff + "\n" + hunk + "\nreverted\n[]"},
		"the draft against the commit": {`echo more >>` + signOff + `; knock push partials/sign-off >/dev/null; knock diff; knock diff --uncommitted partials/sign-off
			knock revert --uncommitted partials/sign-off >/dev/null; knock status; wc -l <` + signOff,
			"--- commit/" + signOff + "\n+++ draft/" + signOff + "\n" + hunk + "\n[]\n1"},
		"a translation in another format": {`rm translations/es/es.json; printf 'msgid "a"\nmsgstr "b"\n' >translations/es/es.po; ` + status + `
			knock push translations/es 2>&1 | grep -o 'loaded in another format'; knock translations push es --force | jq -r '.. | .status? | values'`,
			"translations/es edited es.json,es.po\nloaded in another format\nupdated"},
		"nothing to go back to": {`cp -r audiences/beta-testers audiences/new; knock revert audiences/new 2>&1 | grep -o 'never saved'; ls audiences/new`, "never saved\naudience.json"},
		"archiving": {`knock guides archive free-delivery >/dev/null; cat guides.json; knock guides list --environment production | jq -c .entries; knock workflows delete welcome`,
			"[]\n[]\nknock: Knock has no route that deletes or archives a workflow; a person can do it in the dashboard\n[1]"},
		"the catalogue is read-only": {`knock pull workflows >/dev/null; for f in workflows.json account.json; do { echo x >$f; } 2>&1 | grep -o 'Permission denied'; done; true`,
			"Permission denied\nPermission denied"},
		"why nothing came": {`knock users preferences user_11 | jq -c '.[0].categories'; knock objects subscriptions products trowel | jq -r '.entries[].recipient.id'
			knock users schedules user_03 | jq -r '.entries[].workflow'; knock tenants get sample-nursery | jq -r .name`,
			`{"orders":{"channel_types":{"email":false}}}` + "\nuser_01\nuser_04\nback-in-stock\nSample Nursery"},
		"all pages read as one": {`cmp <(knock users list --all --limit 3) <(knock users list --all | jq .); knock users list --all --limit 3 --format table | wc -l
			cmp <(knock messages list --all --workflow none) <(knock messages list --all --workflow none | jq .)`, "12"},
	})
}

func TestStatusSeesAChangeOnTheServer(t *testing.T) {
	d := newDesk(t, Config{})
	d.mustLoad(orders)
	d.another().sh("knock pull " + orders + "; echo theirs >" + template + "; knock push " + orders)
	if got := d.sh(status); got != orders+" changed on the server,uncommitted " {
		t.Errorf("got %s", got)
	}
}

// failing serves an account that refuses the requests that it picks, and asks for no retry.
func failing(t *testing.T, fails func(*http.Request) bool) Config {
	return Config{Token: testToken, ManagementURL: serve(t, func(h http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if !fails(r) {
				h.ServeHTTP(w, r)
				return
			}
			w.Header().Set("X-Should-Retry", "false")
			w.WriteHeader(http.StatusInternalServerError)
		})
	})}
}

func TestAListThatIsCutShortShowsItsRows(t *testing.T) {
	d := newDesk(t, failing(t, func(r *http.Request) bool { return r.URL.Query().Has("after") }))
	got := d.sh(`knock users list --all --limit 2 --format ndjson 2>/tmp/err | jq -r .id; grep -o '2 rows were printed, and --after' /tmp/err
		knock users list --all --limit 2 2>/dev/null >/tmp/cut; jq . /tmp/cut >/dev/null 2>&1 || echo not whole`)
	if got != "user_01\nuser_02\n2 rows were printed, and --after\nnot whole" {
		t.Errorf("got %s", got)
	}
}

func TestOneFailedListLeavesTheRestOfTheCatalog(t *testing.T) {
	var broken atomic.Value
	broken.Store("/v1/broadcasts")
	d := newDesk(t, failing(t, func(r *http.Request) bool { return strings.HasPrefix(r.URL.Path, broken.Load().(string)) }))
	const look = `jq -c '.unavailable | keys' account.json; jq length broadcasts.json workflows.json`
	if got := d.sh(look); got != "[\"broadcasts\"]\n0\n5" {
		t.Errorf("at first: %s", got)
	}
	broken.Store("/v1/workflows")
	if got := d.sh("knock catalog; " + look); got != "[\"workflows\"]\n1\n5" {
		t.Errorf("the earlier list was not kept: %s", got)
	}
	broken.Store("/")
	if d.WriteCatalog(t.Context(), vfs.NewMemory()) == nil {
		t.Error("an account that answers nothing gave no error")
	}
}

func TestAudiencesAndBroadcastsStayOutOfBranches(t *testing.T) {
	dir := t.TempDir()
	trunk := newDesk(t, Config{DataDir: dir, Allow: allowAll})
	_, err := trunk.client.Do(t.Context(), api.Request{Method: "POST", Path: "/branches/idea", Scope: trunk.scope})
	check(t, err)
	branch := newDesk(t, Config{DataDir: dir, Branch: "idea", Allow: allowAll})
	branch.mustLoad("audiences", "broadcasts")
	before := storedAccount(t, dir)
	for _, script := range []string{
		`edit audiences/beta-testers/audience.json '.name = "B"'; knock push audiences/beta-testers`,
		`edit broadcasts/spring-sale/broadcast.json '.name = "B"'; knock push broadcasts/spring-sale`,
		"knock broadcasts send spring-sale", "knock guides archive free-delivery",
	} {
		if got := branch.sh(edit + script); !strings.Contains(got, "branch") || !strings.HasSuffix(got, "[1]") || storedAccount(t, dir) != before {
			t.Errorf("%s: %s", script, got)
		}
	}
	if got := trunk.sh("knock branches delete idea >/dev/null; knock branches list | jq -c .entries"); got != "[]" {
		t.Errorf("after deleting the branch: %s", got)
	}
}
