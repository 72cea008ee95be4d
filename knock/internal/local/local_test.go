package local

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"
)

type tester struct {
	*testing.T
	server *Server
	token  string
}

func newTester(t *testing.T, token string) tester {
	server, err := Open("", token, "", time.Now)
	if err != nil {
		t.Fatal(err)
	}
	return tester{t, server, "any"}
}

// want makes a request, such as "GET /whoami", whose reply must have the status and hold the text.
func (t tester) want(request, body string, status int, text string) {
	t.Helper()
	method, path, _ := strings.Cut(request, " ")
	r, w := httptest.NewRequest(method, "/v1"+path, strings.NewReader(body)), httptest.NewRecorder()
	r.Header.Set("Authorization", "Bearer "+t.token)
	if t.server.ServeHTTP(w, r); w.Code != status || !strings.Contains(w.Body.String(), text) {
		t.Errorf("%s %.200s\ngot  %d %.500s\nwant %d %s", request, body, w.Code, w.Body, status, text)
	}
}

func TestValidationOfSteps(t *testing.T) {
	const (
		email  = `"type":"channel","channel_key":"postmark",`
		when   = `"conditions":{"all":[{"variable":"data.x","operator":"exists"}]}`
		minute = `{"unit":"minutes","value":1}`
	)
	server := newTester(t, "")
	for step, field := range map[string]string{
		`"type":"email"`: "type",
		`"type":"channel","channel_key":"twilio","channel_group_key":"g"`:                             "channel_key",
		`"type":"channel","channel_key":"twilio","channel_type":"email","template":{"text_body":"x"}`: "channel_type",
		`"type":"channel","channel_key":"twilio","template":{"body":"x"}`:                             "template.text_body",
		`"type":"channel","channel_key":"twilio","template":{"text_body":"{% if %}"}`:                 "template.text_body",
		`"type":"channel","channel_key":"apns","template":{"title":"x","text_body":"x"}`:              "template.settings.delivery_type",
		`"type":"channel","channel_key":"knock-guide","channel_type":"in_app_guide","guide_key":"no"`: "guide_key",
		email + `"template":{"subject":"x","settings":{"layout_key":"no"},"html_body":"x"}`:           "template.settings.layout_key",
		email + `"template":{"subject":"x","settings":{},"html_body":"x","visual_blocks":[]}`:         "template.html_body",
		email + `"template":{"subject":"x","settings":{},"visual_blocks":[{"type":"video"}]}`:         "template.visual_blocks[0].type",
		`"type":"delay","settings":{"delay_for":{"unit":"days","value":366}}`:                         "settings.delay_for",
		`"type":"delay","settings":{"delay_for":{"unit":"hours","value":1.5}}`:                        "settings.delay_for.value",
		`"type":"throttle","settings":{"throttle_window":{"unit":"days","value":32}}`:                 "settings.throttle_window",
		`"type":"batch","settings":{"batch_window_type":"sliding","batch_window":` + minute + `}`:     "settings.batch_window_extension_limit",
		`"type":"batch",` + when + `,"settings":{"batch_window":` + minute + `}`:                      "conditions",
		`"type":"http_fetch","settings":{"method":"get","url":"x","headers":{"a":"b"}}`:               "settings.headers",
		`"type":"branch","branches":[{}]`:                                                             "branches",
		`"type":"branch","branches":[{},{}]`:                                                          "branches[0].conditions",
		`"type":"branch","branches":[{` + when + `},{` + when + `}]`:                                  "branches[1].conditions",
		`"type":"branch","branches":[{` + when + `},{"steps":[{"ref":"a"}]}]`:                         "branches[1].steps[0].ref",
		`"type":"random_cohort","cohort_branches":[{"percentage":50},{"percentage":40}]`:              "cohort_branches",
		`"type":"ai_agent","settings":{"model":"m","request_prompt":"p","response_type":"json"}`:      "settings.response_schema",
		`"type":"update_data","settings":{"data":"{}"},"conditions":{"all":[{"variable":"x"}]}`:       "conditions.all[0].operator",
	} {
		body := `{"workflow":{"name":"N","steps":[{"ref":"a",` + step + `}]}}`
		server.want("PUT /workflows/new-one", body, http.StatusUnprocessableEntity, `"field":"steps[0].`+field+`"`)
	}
	server.want("GET /workflows/new-one", "", http.StatusNotFound, "resource_missing")
}

func TestValidationOfResources(t *testing.T) {
	server := newTester(t, "")
	for _, c := range []struct{ path, body, field string }{
		{"workflows/AB", `{"workflow":{"name":"N","steps":[]}}`, "key"},
		{"workflows/abc", `{"workflow":{"steps":[]}}`, "name"},
		{"workflows/abc", `{"name":"N","steps":[]}`, "workflow"},
		{"broadcasts/abc", `{"broadcast":{"name":"N","steps":[{"ref":"a","type":"batch"}]}}`, "steps[0].type"},
		{"email_layouts/abc", `{"email_layout":{"name":"N","html_layout":"<p>","text_layout":"x"}}`, "html_layout"},
		{"partials/abc", `{"partial":{"name":"N","type":"pdf","content":"x"}}`, "type"},
		{"audiences/abc", `{"audience":{"name":"N","type":"dynamic","segments":[{"conditions":[{"variable":"x"}]}]}}`, "segments[0].conditions[0].property"},
		{"guides/abc", `{"guide":{"name":"N","channel_key":"postmark","steps":[]}}`, "channel_key"},
		{"message_types/abc", `{"message_type":{"name":"N","preview":"x"}}`, "description"},
		{"translations/fr", `{"translation":{"format":"json","content":"[]"}}`, "content"},
	} {
		server.want("PUT /"+c.path+"/validate", c.body, http.StatusUnprocessableEntity, `"field":"`+c.field+`"`)
	}
	server.want("PUT /workflows/abc", "{", http.StatusBadRequest, "invalid_json")
	server.want("PUT /workflows/abc", strings.Repeat("[", 100)+strings.Repeat("]", 100), http.StatusBadRequest, "nests")
	server.want("PUT /workflows/abc", strings.Repeat(" ", maxBody+1), http.StatusRequestEntityTooLarge, "")
}

func TestDraftsBranchesAndPromotion(t *testing.T) {
	const body = `{"partial":{"name":"N","type":"text","content":"mine"}}`
	s := newTester(t, "")
	s.want("PUT /partials/abc/validate", body, 200, "mine")
	s.want("GET /partials/abc", "", 404, "")
	s.want("PUT /partials/abc?environment=production", body, 422, "must be development")
	s.want("PUT /partials/abc?branch=b", body, 404, "branch_not_found")
	s.want("POST /branches/b", "", 201, "")
	s.want("PUT /partials/abc?branch=b", body, 200, "mine")
	s.want("GET /partials/abc?branch=b&hide_uncommitted_changes=true", "", 404, "")
	s.want("PUT /commits?branch=b", "", 200, "success")
	s.want("GET /partials/abc", "", 404, "")
	s.want("PUT /commits/promote?branch=b&to_environment=development", "", 200, "success")
	s.want("GET /partials/abc?hide_uncommitted_changes=true", "", 200, "mine")
	s.want("GET /partials/abc?environment=production", "", 404, "")
	s.want("PUT /commits/promote?to_environment=production", "", 200, "success")
	s.want("GET /partials/abc?environment=production", "", 200, "mine")
}

func TestAScheduledBroadcastIsSentWhenItIsDue(t *testing.T) {
	s := newTester(t, "")
	s.want("PUT /broadcasts/spring-sale/send", `{"send_at":"`+time.Now().Add(24*time.Hour).Format(time.RFC3339)+`"}`, 200, `"scheduled"`)
	s.want("PUT /clock/advance", `{"seconds":3600}`, 200, "")
	s.want("GET /messages?source=spring-sale", "", 200, `"items":[]`)
	s.want("PUT /clock/advance", `{"seconds":86400}`, 200, "")
	s.want("GET /messages?source=spring-sale", "", 200, `"recipient":"user_10"`)
	s.want("GET /broadcasts/spring-sale", "", 200, `"status":"sent"`)
	s.want("PUT /clock/advance", `{"seconds":-1}`, 422, "seconds")
}

func TestAConfiguredTokenIsTheOnlyOne(t *testing.T) {
	s := newTester(t, "right")
	s.want("GET /whoami", "", 401, "bearer_token_invalid")
	s.token = "right"
	s.want("GET /whoami", "", 200, "sample data")
	s.want("GET /messages", "", 401, "api_key_invalid")
	s.token = s.server.apiKey(development)
	s.want("GET /messages", "", 200, `"items"`)
	s.want("GET /whoami", "", 401, "")
}
