package agent_test

import (
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/vbash-dev/vbash/agent"
)

// fakeSlack takes posts. It stores the first and then fails, so that the agent cannot
// know whether it arrived.
type fakeSlack struct {
	mu              sync.Mutex
	posts, messages []string
}

func (s *fakeSlack) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if r.URL.Path == "/chat.postMessage" {
		s.posts = append(s.posts, r.FormValue("channel")+" "+r.FormValue("thread_ts")+" "+r.FormValue("text"))
		if s.messages = append(s.messages, `{"metadata":`+r.FormValue("metadata")+`}`); len(s.posts) == 1 {
			w.WriteHeader(http.StatusBadGateway)
		}
	}
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprintf(w, `{"ok": true, "messages": [%s]}`, strings.Join(s.messages, ","))
}

func TestSlack(t *testing.T) {
	t.Parallel()
	slack, acknowledged := &fakeSlack{}, make(chan bool)
	api := httptest.NewServer(slack)
	t.Cleanup(api.Close)
	h := start(t, agent.Config{Lease: shortLease, Slack: agent.Slack{Token: "bot", SigningSecret: "signing", URL: api.URL}}, func(r *request) reply {
		<-acknowledged
		return reply{Text: fmt.Sprintf("%d %s <!channel>", r.Turn(), r.Last().Text)}
	})
	url := h.serve("a token that Slack does not have") + "/slack/events"
	post, event := h.slackPoster(url), slackEvent
	contains(t, post(`{"type":"url_verification","challenge":"abc"}`, "signing", 0, 200), "abc")
	mention := event(`"type":"app_mention","ts":"1.1","text":"<@UBOT> a &amp; b"`)
	post(mention, "wrong", 0, 401)
	post(mention, "signing", 6*time.Minute, 401)
	post(mention, "signing", -6*time.Minute, 401)
	h.fetch("POST "+url, mention, 401)
	for _, body := range []string{
		mention, mention, event(`"type":"message","ts":"1.1","text":"<@UBOT> a &amp; b"`),
		event(`"type":"message","ts":"1.2","thread_ts":"1.1","text":"more"`),
		event(`"type":"message","ts":"1.3","thread_ts":"1.1","text":"our own answer","bot_id":"B1"`),
		event(`"type":"message","ts":"1.4","thread_ts":"1.1","text":"an edit","subtype":"message_changed"`),
		event(`"type":"message","ts":"2.1","text":"not for us"`),
		event(`"type":"something_new","item":{}`),
	} {
		post(body, "signing", 0, 200)
	}
	close(acknowledged)
	h.conversation = "slack-T1-C1-1.1"
	equal(t, h.texts(agent.EventPrompt), "a & b", "more")
	slack.mu.Lock()
	defer slack.mu.Unlock()
	equal(t, slack.posts, "C1 1.1 0 a &amp; b &lt;!channel&gt;", "C1 1.1 1 more &lt;!channel&gt;")
	equal(t, []int{len(h.model.Requests())}, 2)
}

func (h *harness) slackPoster(url string) func(body, secret string, age time.Duration, status int) string {
	return func(body, secret string, age time.Duration, status int) string {
		at, mac := fmt.Sprint(time.Now().Add(-age).Unix()), hmac.New(sha256.New, []byte(secret))
		fmt.Fprintf(mac, "v0:%s:%s", at, body)
		return h.fetch("POST "+url, body, status, "X-Slack-Request-Timestamp", at, "X-Slack-Signature", fmt.Sprintf("v0=%x", mac.Sum(nil)))
	}
}

func slackEvent(fields string) string {
	return `{"type":"event_callback","team_id":"T1","authorizations":[{"user_id":"UBOT"}],"event":{"user":"U1","channel":"C1",` + fields + `}}`
}

// The thread can be read once, and then no more. The first post is limited, and the second fails.
func TestSlackInAThreadAndInTrouble(t *testing.T) {
	t.Parallel()
	var mu sync.Mutex
	var posts []time.Time
	var posted string
	reads := 0
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		w.Header().Set("Content-Type", "application/json")
		if r.URL.Path == "/conversations.replies" {
			reads++
			fmt.Fprint(w, []string{`{"ok": true, "messages": [{"user": "U2", "ts": "1.1", "text": "Ada gets no mail"}]}`,
				`{"ok": false, "error": "missing_scope"}`}[min(reads-1, 1)])
			return
		}
		posts, posted = append(posts, time.Now()), r.FormValue("text")
		switch len(posts) {
		case 1:
			w.Header().Set("Retry-After", "1")
			w.WriteHeader(http.StatusTooManyRequests)
		case 2:
			fmt.Fprint(w, `{"ok": false, "error": "internal_error"}`)
		default:
			fmt.Fprint(w, `{"ok": true}`)
		}
	}))
	t.Cleanup(api.Close)
	cfg := agent.Config{Slack: agent.Slack{Token: "bot", SigningSecret: "signing", URL: api.URL}, Logger: slog.New(slog.DiscardHandler)}
	h := start(t, cfg, script(reply{Text: "She **bounces**."}))
	h.slackPoster(h.serve("")+"/slack/events")(slackEvent(`"type":"app_mention","ts":"1.5","thread_ts":"1.1","text":"<@UBOT> why?"`), "signing", 0, 200)
	h.conversation = "slack-T1-C1-1.1"
	equal(t, h.texts(agent.EventError))
	contains(t, h.lastRequest().Body, "why?", "U2: Ada gets no mail")
	mu.Lock()
	defer mu.Unlock()
	if len(posts) != 3 || posts[1].Sub(posts[0]) < time.Second || posted != "She *bounces*." {
		t.Errorf("%q was posted at %v", posted, posts)
	}
}
