package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"net/http"
	"strings"
	"time"

	"github.com/slack-go/slack"
	"github.com/slack-go/slack/slackutilsx"

	"github.com/vbash-dev/vbash/agent/internal/store"
)

// Slack connects the agent to a Slack app. A thread is a conversation.
type Slack struct {
	Token         string // the bot's
	SigningSecret string
	URL           string // of the Web API; default Slack's
}

// slackEnvelope is the little that we read of what Slack sends. The library's parser
// fails on events that it does not know, and Slack would send those again.
type slackEnvelope struct {
	Type, Challenge string
	Team            string `json:"team_id"`
	Authorizations  []struct {
		User string `json:"user_id"`
	}
	Event json.RawMessage
}

type slackMessage struct {
	Type, Subtype, User, Text, Channel, TS string

	Bot         string `json:"bot_id"`
	ChannelType string `json:"channel_type"`
	Thread      string `json:"thread_ts"`
}

// serveSlack acknowledges an event as soon as its message is stored.
func (a *Agent) serveSlack(w http.ResponseWriter, r *http.Request) error {
	body, err := readBody(w, r)
	if err != nil {
		return err
	}
	verifier, err := slack.NewSecretsVerifier(r.Header, a.cfg.Slack.SigningSecret) // refuses a time five minutes off
	if err == nil {
		_, _ = verifier.Write(body) // a hash takes any write
		err = verifier.Ensure()
	}
	if err != nil {
		return httpError{http.StatusUnauthorized, "the signature is missing, wrong or too old"}
	}
	var envelope slackEnvelope
	if err := json.Unmarshal(body, &envelope); err != nil {
		return httpError{http.StatusBadRequest, "the body is not an event"}
	}
	if envelope.Type == "url_verification" {
		writeJSON(w, http.StatusOK, map[string]string{"challenge": envelope.Challenge})
		return nil
	}
	err = a.takeSlackMessage(r.Context(), envelope)
	if errors.Is(err, ErrNotFound) || errors.Is(err, ErrInvalid) || errors.Is(err, store.ErrForeign) {
		return nil // it is not for us, and sending it again would not help
	}
	return err
}

func (a *Agent) takeSlackMessage(ctx context.Context, envelope slackEnvelope) error {
	var m slackMessage
	if json.Unmarshal(envelope.Event, &m) != nil || m.Type != "message" && m.Type != "app_mention" || m.Bot != "" || m.User == "" ||
		m.Subtype != "" && m.Subtype != "thread_broadcast" && m.Subtype != "file_share" {
		return nil
	}
	for _, bot := range envelope.Authorizations {
		m.Text = strings.ReplaceAll(m.Text, "<@"+bot.User+">", "")
	}
	thread := m.Channel + "-" + cmp.Or(m.Thread, m.TS)
	id := "slack-" + envelope.Team + "-" + thread
	if err := checkID(id); err != nil {
		return err
	}
	if m.Type == "app_mention" || m.ChannelType == "im" { // any other message only goes on with a thread
		if err := a.store.Create(ctx, id); err != nil {
			return err
		}
	}
	// The key is the message and not the event, since a mention comes as two events.
	_, err := a.Send(ctx, Message{Conversation: id, Text: strings.TrimSpace(html.UnescapeString(m.Text)), Key: m.TS, replyTo: thread})
	return err
}

// maxSlackBytes keeps a message, once it is escaped, within what Slack takes.
const maxSlackBytes = 35_000

// postToSlack posts a run's answer, once. again says that a later try may succeed.
func (s *step) postToSlack(ctx context.Context, done Event) (again bool, err error) {
	if s.cfg.Slack.Token == "" {
		return false, errors.New("this worker has no token for Slack")
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 20*time.Second)
	defer cancel()
	client := slack.New(s.cfg.Slack.Token, slack.OptionAPIURL(strings.TrimSuffix(cmp.Or(s.cfg.Slack.URL, slack.APIURL), "/")+"/"))
	channel, thread, _ := strings.Cut(s.prompt.ReplyTo, "-")
	mark := fmt.Sprint(s.job.Conversation, "/", s.job.Run)
	posted := false
	if s.job.Attempt > 1 {
		posted, err = hasSlackAnswer(ctx, client, channel, thread, mark)
	}
	if err == nil && !posted {
		_, _, err = client.PostMessageContext(ctx, channel, slack.MsgOptionTS(thread), slack.MsgOptionText(slackText(done), false),
			slack.MsgOptionDisableLinkUnfurl(), slack.MsgOptionDisableMediaUnfurl(),
			slack.MsgOptionMetadata(slack.SlackMetadata{EventType: "agent_answer", EventPayload: map[string]any{"run": mark}}))
	}
	_, refused := errors.AsType[slack.SlackErrorResponse](err)
	return err != nil && !refused && s.job.Attempt < maxAttempts, err
}

// slackText is escaped, so that a model can neither ping a channel nor disguise a link.
func slackText(done Event) string {
	text := cmp.Or(strings.TrimSpace(done.Text), "Done.")
	if done.Status != StatusCompleted {
		text = "I had to stop: " + text
	}
	if text = slackutilsx.EscapeMessage(text); len(text) > maxSlackBytes {
		return clip(text, maxSlackBytes) + "\n[The rest is too long for Slack.]"
	}
	return text
}

func hasSlackAnswer(ctx context.Context, client *slack.Client, channel, thread, mark string) (bool, error) {
	query := &slack.GetConversationRepliesParameters{ChannelID: channel, Timestamp: thread, IncludeAllMetadata: true}
	for {
		messages, _, next, err := client.GetConversationRepliesContext(ctx, query)
		for _, m := range messages {
			if m.Metadata.EventPayload["run"] == mark {
				return true, nil
			}
		}
		if query.Cursor = next; err != nil || next == "" {
			return false, err
		}
	}
}
