package knock

import (
	"testing"
	"time"
)

// These shell functions save a workflow with some steps, run it for a user, and print the texts that it has sent.
const trying = `
flow() { mkdir workflows/try; jq -n 'def sms(r; t): {ref: r, type: "channel", channel_key: "twilio", template: {text_body: t}};
	def when(v; o; a): {conditions: {all: [{variable: v, operator: o, argument: a}]}}; def hours(n): {unit: "hours", value: n};
	{name: "Try", categories: ["orders"], steps: ['"$1"']}' >workflows/try/workflow.json; knock workflows push try >/dev/null; }
run() { knock workflows run try --recipients "$1" --data "${2:-"{}"}" "${@:3}" >/dev/null; }
later() { knock clock advance "$1" >/dev/null; }
ids() { knock messages list --workflow "${1:-try}" | jq -r '.items | reverse[].id'; }
sent() { echo "$(for id in $(ids); do knock messages content $id | jq -r '.data | .body // .subject_line // .blocks[0].rendered'; done | paste -sd,)"; }
events() { knock workflow_runs get $(knock workflow_runs list --workflow try | jq -r '.items[0].id') | jq -c "[.events[] | $1]"; }
`

func TestRuns(t *testing.T) {
	const email = `{ref: "e", type: "channel", channel_key: "postmark", template: {subject: "mail", html_body: "x", settings: {}}}`
	cases := map[string][2]string{
		"conditions": {`flow 'sms("a"; "big") + when("data.n"; "greater_than"; "9"), sms("b"; "own") + when("data.who"; "equal_to"; "recipient.id"), sms("c"; "end")'
			run user_01 '{"n": 10}'; run user_01 '{"n": 9, "who": "user_01"}'; sent`, "big,end,own,end"},
		"branches": {`flow '{ref: "b", type: "branch", branches: [when("recipient.id"; "is_audience_member"; "paying-customers") + {terminates: true, steps: [sms("a"; "paid")]},
			{steps: [sms("c"; "free")]}]}, sms("d"; "end")'; run user_01,user_02; sent`, "paid,free,end"},
		"a delay, and an earlier message": {`flow '{ref: "f", type: "channel", channel_key: "in-app", template: {markdown_body: "*hi*"}},
			{ref: "d", type: "delay", settings: {delay_for: hours(2)}}, sms("s"; "{{ recipient.id }}") + when("refs.f.engagement_status"; "not_contains"; "$message.seen")'
			run user_01,user_02; knock messages mark $(ids | head -1) --as seen >/dev/null; later 119m; ids | wc -l
			knock workflow_runs list --status paused | jq '.items | length'; later 1d; sent; knock messages list --limit 1 | jq -r '.items[0].inserted_at[:16]'`,
			"2\n2\n<p><em>hi</em></p>,<p><em>hi</em></p>,user_02\n2026-03-10T14:00"},
		"a batch": {`flow '{ref: "b", type: "batch", settings: {batch_window: hours(1), batch_key: "k"}},
			sms("s"; "{{ total_activities }}:{% for a in activities %}{{ a.data.n }}{% endfor %}:{{ total_actors }}")'
			run user_01 '{"k": 1, "n": "a"}' --actor user_02; later 30m; run user_01 '{"k": 1, "n": "b"}' --actor user_02; run user_01 '{"k": 2, "n": "c"}'
			later 30m; sent; later 30m; sent`, "2:ab:1\n2:ab:1,1:c:0"},
		"a sliding batch": {`flow '{ref: "b", type: "batch", settings: {batch_window: hours(2), batch_window_type: "sliding", batch_window_extension_limit: hours(3)}},
			sms("s"; "{{ total_activities }}")'; run user_01; later 90m; run user_01; later 89m; sent; later 1m; sent`, "\n2"},
		"a batch that leads and fills": {`flow '{ref: "b", type: "batch", settings: {batch_window: hours(1), batch_execution_mode: "flush_leading", batch_items_max_limit: 2}},
			sms("s"; "{{ total_activities }}")'; run user_01; sent; run user_01; run user_01; sent; run user_01; later 2h; sent`, "1\n1,2\n1,2,1"},
		"a throttle": {`flow '{ref: "t", type: "throttle", settings: {throttle_window: hours(1), throttle_limit: 2}}, sms("s"; "{{ data.n }}")'
			for n in 1 2 3; do run user_01 "{\"n\": $n}"; done; run user_02 '{"n": 4}'; later 1h; run user_01 '{"n": 5}'; sent`, "1,2,4,5"},
		"preferences": {`flow '` + email + `, sms("s"; "text")'; run user_11; sent; events '.data.preference | values'
			edit workflows/try/workflow.json '.settings.override_preferences = true'; knock push workflows/try >/dev/null; run user_11; sent`,
			"text\n[\"categories.orders.channel_types.email\"]\ntext,mail,text"},
		"no address": {`flow 'sms("s"; "x")'; run user_05; events .data.reason`, `["the recipient has no phone_number"]`},
		"a send window": {`flow 'sms("s"; "x") + {send_windows: ["mon", "tues", "wednes", "thurs", "fri", "satur", "sun" | {day: (. + "day"), type: "send", from: "09:00"}]}'
			run user_01; later 1d; knock messages list --limit 1 | jq -r '.items[0].inserted_at[:16]'`, "2026-03-10T13:00"},
		"nothing outside": {`flow '{ref: "h", type: "http_fetch", settings: {method: "get", url: "https://billing.invalid/"}},
			{ref: "u", type: "update_data", settings: {data: "{\"n\": {{ 1 | plus: 1 }}}"}}, sms("s"; "{{ data.n }}")'; run user_01; sent; events .event`,
			"2\n[\"step_skipped\",\"data_updated\",\"message_enqueued\"]"},
		"a workflow that triggers itself": {`flow '{ref: "t", type: "trigger_workflow", settings: {workflow_key: "try", recipients: "{{ recipient.id }}"}}' 2>/dev/null
			run user_01; events .data.error`, `["workflows trigger one another more than 10 deep"]`},
		"a template that fails": {`flow 'sms("a"; "{{ 1 | divided_by: 0 }}"), sms("b"; "next")'; run user_01; sent; events .status`, "next\n[\"error\",\"ok\"]"},
		"data that does not fit": {`knock workflows run order-confirmation --recipients user_01 --data '{"order_id": 1, "total": "2"}'`,
			"knock: The parameters are invalid (HTTP 422 invalid_params)\n  data.order_url: is required\n  data.order_id: is invalid; its type must be string\n[1]"},
		"a broadcast": {`edit broadcasts/spring-sale/broadcast.json '.target_audience_key = "beta-testers"'; knock push broadcasts/spring-sale >/dev/null
			knock broadcasts send spring-sale | jq -r .broadcast.status; knock messages list --workflow spring-sale | jq -r '[.items[].recipient] | join(" ")'`,
			"sent\nuser_09 user_03 user_01"},
	}
	for name, c := range cases {
		cases[name] = [2]string{trying + c[0], c[1]}
	}
	scripts(t, cases)
}

func TestAWaitingRunOutlivesItsProcess(t *testing.T) {
	dir := t.TempDir()
	newDesk(t, Config{DataDir: dir, Allow: allowAll}).sh(`knock workflows run back-in-stock --recipients user_01 --data '{"product": "Trowel"}'`)
	account, err := New(Config{DataDir: dir, Now: func() time.Time { return testNow().Add(24 * time.Hour) }})
	check(t, err)
	got := desk{Account: account, t: t}.another().sh(`knock messages content $(knock messages list --limit 1 | jq -r '.items[0].id') | jq -r '.data.blocks[0].rendered'`)
	if got != "<p><strong>Trowel</strong> is back in stock.</p>" {
		t.Errorf("a day later: %s", got)
	}
}
