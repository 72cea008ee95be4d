package agent

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/vbash-dev/vbash/agent/internal/model"
	"github.com/vbash-dev/vbash/agent/internal/store"
)

func (s *step) callModel(ctx context.Context) (store.Outcome, error) {
	if err := s.logSystemPrompt(ctx); err != nil {
		return store.Outcome{}, err
	}
	stream := s.newStream(ctx)
	reply, err := s.model.Call(ctx, model.Request{
		Model: s.cfg.Model, System: s.kit.system, Tools: s.kit.specs, Messages: s.log.messages(),
		MaxTokens: s.cfg.MaxReplyTokens, Cache: true, OnText: stream.write, OnRetry: stream.void,
	})
	records := stream.close()
	if errors.Is(err, model.ErrThinking) && s.log.hasThinking() {
		return outcome(append(records, s.record(Event{Type: EventRetry, Text: err.Error()}, private{DropsThinking: true}))...), nil
	}
	if err != nil {
		return outcome(append(records, s.failure(ctx, err).Records...)...), nil
	}
	e := Event{Type: EventReply, Text: model.TextOf(reply.Content), Model: reply.Model, Usage: Usage(reply.Usage)}
	e.StopReason, e.StopDetails = reply.Stop, reply.StopDetails
	switch reply.Stop {
	case model.EndTurn, model.StopSequence, model.ToolUse, model.MaxTokens, model.PauseTurn:
	default: // the reply is not to be used, and its calls are not to be run
		reply.Content = nil
	}
	records = append(records, s.record(e, private{Content: reply.Content}))
	for _, block := range reply.Content {
		if call := model.Read(block); model.IsCall(block) {
			records = append(records, s.record(Event{Type: EventToolCall, CallID: call.ID, Tool: call.Name, Input: call.Input}, private{}))
		}
	}
	return outcome(records...), nil
}

func (s *step) logSystemPrompt(ctx context.Context) error {
	p := private{Digest: fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q %q %q", s.cfg.Model, s.kit.system, s.kit.specs)))}
	if s.log.last(EventSystem).Digest == p.Digest {
		return nil
	}
	e := Event{Type: EventSystem, Text: s.kit.system, Model: s.cfg.Model}
	s.log = append(s.log, entry{Event: Event{ID: -1, Type: EventSystem}})
	return s.job.Append(ctx, s.record(e, p))
}

const flushInterval = 100 * time.Millisecond

// stream stores a reply's text as it comes, without making the reply wait for the database.
type stream struct {
	step    *step
	stop    chan struct{}
	flusher sync.WaitGroup

	mu      sync.Mutex
	records []store.Record // older than text
	text    strings.Builder
}

func (s *step) newStream(ctx context.Context) *stream {
	w := &stream{step: s, stop: make(chan struct{})}
	w.flusher.Go(func() {
		for {
			select {
			case <-w.stop:
				return
			case <-time.After(flushInterval):
			}
			// Lost text is no loss, since the reply has all of it.
			if records := w.take(); len(records) > 0 {
				_ = s.job.Append(ctx, records...)
			}
		}
	})
	return w
}

func (w *stream) write(text string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.text.WriteString(text)
}

func (w *stream) void(why error, wait time.Duration) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.text.Reset()
	retry := Event{Type: EventRetry, Text: why.Error(), RetryAt: time.Now().Add(wait).UTC().Truncate(time.Millisecond)}
	w.records = append(w.records, w.step.record(retry, private{}))
}

func (w *stream) take() []store.Record {
	w.mu.Lock()
	defer w.mu.Unlock()
	records := w.records
	if w.text.Len() > 0 {
		records = append(records, w.step.record(Event{Type: EventText, Text: w.text.String()}, private{}))
	}
	w.records = nil
	w.text.Reset()
	return records
}

// close returns what is not stored yet.
func (w *stream) close() []store.Record {
	close(w.stop)
	w.flusher.Wait()
	return w.take()
}
