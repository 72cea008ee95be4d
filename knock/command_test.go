package knock

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/vbash-dev/vbash"
	"github.com/vbash-dev/vbash/commands"
)

// sh returns a script's output, and its status if that is not 0.
func (d desk) sh(script string) string {
	d.t.Helper()
	sandbox, err := vbash.New(vbash.Config{FS: d.files, Dir: d.Dir(), Commands: []commands.Command{d.Command()}, Now: testNow})
	check(d.t, err)
	result, err := sandbox.Exec(d.t.Context(), "exec 2>&1; set -o pipefail; "+script)
	if check(d.t, err); result.ExitCode != 0 {
		return fmt.Sprintf("%s[%d]", result.Stdout, result.ExitCode)
	}
	return strings.TrimSuffix(result.Stdout, "\n")
}

func TestQueries(t *testing.T) {
	d := newDesk(t, Config{})
	const bounced = `$(knock messages list --status bounced --limit 1 | jq -r '.items[0].id')`
	for script, want := range map[string]string{
		`knock messages list | jq '.items | length'`:                                                                          "knock: there are more rows than these 50; use --all",
		`knock messages list --all --limit 7 | jq '[.items[].id] | length == (unique | length) and length > 50'`:              "true",
		`knock message list --all --status bounced,undelivered | jq -c '[.items[].recipient] | unique'`:                       `["user_06","user_07"]`,
		`knock messages list --all --workflow shipping-update --channel twilio | jq -c '[.items[].source.step_ref] | unique'`: `["sms_1"]`,
		`knock messages list --user user_02 | jq -c '[.items[].recipient] | unique'`:                                          `["user_02"]`,
		`knock messages list --since 2d --until 1d | jq -c '[.items[].inserted_at[:10]] | unique'`:                            `["2026-03-08","2026-03-09"]`,
		`knock messages get ` + bounced + ` | jq -r .status`:                                                                  "bounced",
		`knock messages content ` + bounced + ` | jq -r .data.to`:                                                             "user7@exmaple.invalid",
		`knock messages events ` + bounced + ` | jq -r '.items[0].type'`:                                                      "message.bounced",
		`knock messages delivery_logs ` + bounced + ` | jq '.items[0].response.status'`:                                       "422",
		`knock workflow_runs list --has-errors | jq -c '[.items[].workflow]'`:                                                 `["invoice-overdue","invoice-overdue"]`,
		`knock api_logs list --status 4xx | jq -c '[.items[].status]'`:                                                        "[404,422,422]",
		`knock api_logs get $(knock api_logs list --status 404 | jq -r '.items[].id') | jq -r .path`:                          "/v1/workflows/order-confirmed/trigger",
		`a=$(knock users list --limit 2 | jq -r .page_info.after); knock users list --after $a --limit 1 --format table`:      "ID       NAME           EMAIL\nuser_03  Sample User 3  user3@example.com",
		`knock audience members beta-testers --format ndjson | jq -r .user_id | xargs`:                                        "user_01 user_03 user_09",
		`knock commit list --resource-type workflow --resource-id welcome | jq -r '.entries[].commit_message'`:                "Add welcome",
		`knock workflow get welcome --environment production | jq -r .environment`:                                            "production",
		`knock workflow pull welcome >/dev/null; ls workflows/welcome`:                                                        "steps\nworkflow.json",
		`knock users get nobody`:                         "knock: 'nobody' does not exist (HTTP 404 resource_missing)\n[1]",
		`knock messages list --since yesterday`:          "knock messages list: invalid argument 'yesterday' for '--since'",
		`knock workflows push --all --environment other`: "knock workflows push: the files belong to the environment and branch that the host chose",
	} {
		if got := d.sh(script); !strings.HasPrefix(got, want) || !strings.HasPrefix(want, "knock") && got != want {
			t.Errorf("%s\ngot  %s\nwant %s", script, got, want)
		}
	}
}

func TestEveryNounHasHelp(t *testing.T) {
	d := newDesk(t, Config{})
	for _, noun := range d.Account.tree().Subcommands {
		for _, name := range append(noun.Aliases, noun.Name) {
			if got := d.sh("knock " + name + " --help"); !strings.HasPrefix(got, "Usage: knock "+noun.Name) {
				t.Errorf("knock %s --help: %s", name, got)
			}
		}
	}
}

var effects = map[string]string{
	"knock commit -m x":                                "commit",
	"knock commits create":                             "commit",
	"knock workflows push welcome --commit":            "commit",
	"knock commits promote --to production":            "promote",
	"knock workflows activate welcome --status false":  "activate",
	"knock guides activate free-delivery":              "activate",
	"knock workflows run welcome --recipients user_01": "send",
	"knock guides archive free-delivery":               "delete",
	"knock audiences delete beta-testers":              "delete",
	"knock clock advance 1h":                           "send",
	`sed -i '1a "archived_at": "2026-01-01T00:00:00Z",' guides/free-delivery/guide.json; knock push guides/free-delivery`: "delete",
	`sed -i '1a "deleted_at": "2026-01-01T00:00:00Z",' guides/free-delivery/guide.json; knock push guides/free-delivery`:  "delete",
	"knock broadcasts send spring-sale": "send",
	`cd broadcasts/spring-sale; jq '.scheduled_at = "2030-01-01T00:00:00Z"' broadcast.json >/tmp/b; mv /tmp/b broadcast.json; knock broadcasts push spring-sale`: "send",
}

func TestEffectsNeedTheHost(t *testing.T) {
	for script, action := range effects {
		dir, asked := t.TempDir(), ""
		for _, allow := range []func(context.Context, Effect) error{nil, func(_ context.Context, e Effect) error { asked = e.Action; return errors.New("no") }} {
			d := newDesk(t, Config{DataDir: dir, Allow: allow})
			d.mustLoad(allKinds...)
			before := storedAccount(t, dir)
			if got := d.sh(script); !strings.Contains(got, "refused to") || !strings.HasSuffix(got, "[1]") || storedAccount(t, dir) != before {
				t.Errorf("%s: %s", script, got)
			}
		}
		d := newDesk(t, Config{Allow: allowAll})
		d.mustLoad(allKinds...)
		if got := d.sh(script + " >/dev/null"); got != "" || asked != action {
			t.Errorf("%s asked for %q, and then gave: %s", script, asked, got)
		}
	}
}

func TestASendWithNoReplyIsNotRepeated(t *testing.T) {
	var sends atomic.Int32
	origin := serve(t, func(h http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if h.ServeHTTP(w, r); strings.HasSuffix(r.URL.Path, "/run") {
				sends.Add(1)
				panic(http.ErrAbortHandler)
			}
		})
	})
	got := newDesk(t, Config{Token: testToken, ManagementURL: origin, Allow: allowAll}).sh("knock workflows run welcome --recipients user_01")
	if sends.Load() != 1 || !strings.Contains(got, "it is not known whether Knock carried this out") {
		t.Errorf("after %d sends: %s", sends.Load(), got)
	}
}

// likeKnock hides that the account is a local one.
func likeKnock(h http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		reply := httptest.NewRecorder()
		h.ServeHTTP(reply, r)
		w.WriteHeader(reply.Code)
		_, _ = io.WriteString(w, strings.Replace(reply.Body.String(), `,"local_account":true`, "", 1))
	})
}

func TestOnRealKnock(t *testing.T) {
	d := newDesk(t, Config{Token: testToken, ManagementURL: serve(t, likeKnock)})
	if got := d.sh("knock api_logs list"); !strings.Contains(got, "Knock has no public route") || !strings.HasSuffix(got, "[1]") {
		t.Errorf("API logs: %s", got)
	}
	if got := d.sh("knock pull --all; knock whoami; knock messages list; env; find /account -type f | xargs cat"); strings.Contains(got, testToken) ||
		strings.Contains(got, "sk_development") || strings.Contains(got, `"sample_data"`) || !strings.Contains(got, "Happy growing") {
		t.Errorf("the sandbox shows a secret or the mark of the sample, or lacks its files: %.2000s", got)
	}
}

// tour uses every subcommand that Knock has a route for, with all its filters.
const tour = `set -e
for kind in audience partial layout message-type guide workflow translation broadcast; do
	knock $kind list --limit 1 --all --hide-uncommitted-changes
done
knock workflows preview order-confirmation --step email_1 --recipient user_01 --actor user_02 --tenant sample-nursery
knock workflows preview order-confirmation --step in_app_1 --recipient user_01
knock broadcasts preview spring-sale --recipient user_01; knock partials preview button --layout default; knock layouts preview default --recipient user_01
knock pull --all; knock validate --all; knock catalog
for f in */*/{audience,partial,layout,message_type,guide,workflow,broadcast}.json; do
	jq '.name += "!"' $f >/tmp/f; mv /tmp/f $f
done
echo '{"greeting": "Hey"}' >translations/en/en.json
mkdir translations/fr; printf 'msgid "a"\nmsgstr "b"\n' >translations/fr/admin.fr.po
knock workflows preview shipping-update --step sms_1 --recipient user_01
knock push --all; knock status; knock diff --uncommitted partials/button; knock revert --uncommitted partials/button; knock translations pull admin.fr
knock workflows get welcome --hide-uncommitted-changes; knock translations get en
m=$(knock messages list --status bounced --limit 1 | jq -r '.items[0].id')
knock messages list --all
knock messages list --workflow w --status sent,queued --engagement seen --channel twilio --tenant t --category c \
	--run-id r --recipient-run-id r --trigger-data '{}' --since 7d --until 1h
knock messages list --user user_01 --status delivered --since 7d
for part in get events delivery_logs activities; do knock messages $part $m; done
for channel in postmark twilio in-app; do knock messages content $(knock messages list --channel $channel --limit 1 | jq -r '.items[0].id'); done
knock workflow_runs list --all --workflow invoice-overdue --status completed --since 7d --until 1h; knock workflow_runs list --user user_01 --tenant t
knock workflow_runs get $(knock workflow_runs list --has-errors | jq -r '.items[0].id')
knock users list --all --limit 5; knock users get user_05
knock users preferences user_11; knock users subscriptions user_01; knock users schedules user_03 --workflow back-in-stock
knock tenants list; knock tenants get sample-nursery; knock schedules list --workflow back-in-stock; knock objects list products
for part in get preferences subscriptions schedules; do knock objects $part products trowel; done
knock audiences members paying-customers --all
for noun in channels environments variables branches schemas; do knock $noun list; done
knock channels get twilio; knock environments get production; knock variables get app_url
knock workflows push welcome --commit -m one; knock commit -m rest
knock commits get $(knock commits list --promoted false --resource-type workflow --resource-id welcome | jq -r '.entries[0].id')
knock commits promote --to production
knock workflows activate welcome; knock guides activate free-delivery
knock workflows run welcome --recipients user_01 --data '{"a": 1}' --actor user_02 --tenant t
knock broadcasts send spring-sale; knock messages list --limit 9; knock workflow_runs list --limit 9
knock messages mark $m --as seen
knock guides archive free-delivery; knock audiences archive beta-testers`

func TestTrafficFitsTheOpenAPIFiles(t *testing.T) {
	t.Parallel()
	specs := loadSpecs(t)
	origin := serve(t, func(h http.Handler) http.Handler { return specs.watch(t, h) })
	if got := newDesk(t, Config{Token: testToken, ManagementURL: origin, Allow: allowAll}).sh("{ " + tour + "; } >/dev/null"); got != "" {
		t.Error(got)
	}
	if len(specs.seen) < 79 {
		t.Errorf("only %d operations were checked: %v", len(specs.seen), specs.seen)
	}
}
