package main

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"time"
	"unicode"

	"github.com/vbash-dev/vbash/agent"
)

func printJSON(e agent.Event) error {
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(e)
}

// printer shows the work on standard error, and what the model says on standard output.
type printer struct {
	streams  bool // it shows all the model's text as it comes, and not just the answer
	named    bool // it has shown the conversation's id
	streamed string
}

func newPrinter(streams bool) *printer { return &printer{streams: streams} }

func (p *printer) print(e agent.Event) error {
	switch e.Type {
	case agent.EventPrompt:
		if !p.named {
			p.named = true
			note("conversation " + e.Conversation)
		}
	case agent.EventText:
		if p.streams {
			p.streamed += e.Text
			return say(e.Text)
		}
	case agent.EventReply:
		return p.endReply("")
	case agent.EventRetry:
		defer note(retryText(e))
		return p.endReply("")
	case agent.EventToolCall:
		var in struct{ Command string }
		if e.Tool == "bash" && json.Unmarshal(e.Input, &in) == nil {
			note("$ " + brief(in.Command))
		} else {
			note(e.Tool + " " + brief(string(e.Input)))
		}
	case agent.EventToolResult:
		if e.IsError {
			note("  " + strings.ReplaceAll(brief(e.Text), "\n", "\n  "))
		}
	case agent.EventDone:
		if e.Status != agent.StatusCompleted {
			defer note("vbash-agent: " + e.Text)
			return p.endReply("")
		} else if !p.streams {
			return p.endReply(e.Text)
		}
	}
	return nil
}

func retryText(e agent.Event) string {
	if wait := e.RetryAt.Sub(e.Time).Round(time.Second); wait > 0 {
		return fmt.Sprintf("trying again in %s: %s", wait, e.Text)
	}
	return "trying again: " + e.Text
}

func (p *printer) endReply(rest string) error {
	if whole := p.streamed + rest; whole != "" && !strings.HasSuffix(whole, "\n") {
		rest += "\n"
	}
	p.streamed = ""
	return say(rest)
}

func say(text string) error {
	_, err := os.Stdout.WriteString(harmless(text))
	return err
}

func note(text string) { fmt.Fprintln(os.Stderr, harmless(text)) }

// harmless keeps what a model or a file says from driving the terminal.
func harmless(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\r':
			return -1
		case unicode.IsControl(r) && r != '\n' && r != '\t':
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// brief keeps the first few lines.
func brief(text string) string {
	text = strings.TrimSpace(text)
	lines := strings.SplitN(fmt.Sprintf("%.600s", text), "\n", 7)
	if short := strings.Join(lines[:min(len(lines), 6)], "\n"); short != text {
		return short + " ..."
	}
	return text
}
