package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"html"
	"net/http"
	"strings"

	"github.com/slack-go/slack"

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
	message := Message{Conversation: id, Text: strings.TrimSpace(html.UnescapeString(m.Text)), Key: m.TS, replyTo: thread}
	if m.Thread != "" && m.Thread != m.TS {
		message.joinedAt = m.TS
		if m.Type == "app_mention" {
			message.Text = cmp.Or(message.Text, "(You were mentioned in this thread.)")
		}
	}
	_, err := a.Send(ctx, message)
	return err
}
