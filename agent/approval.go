package agent

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/vbash-dev/vbash/agent/internal/store"
)

// An action that needs approval fails at once, and its call runs to the end. The run
// then rests until a person has answered, and the model is told the answer. So no
// script is ever replayed, and an approval covers only the action that was shown.

// ErrAnswered is the error of a second answer to one request for approval.
var ErrAnswered = store.ErrRepeated

// maxRequests keeps a loop from burying a person in questions.
const maxRequests = 10

// Decide answers the [EventApproval] with that ID. An approval lets the run do that
// one action once, provided that what it would change is still what was shown.
func (a *Agent) Decide(ctx context.Context, conversation string, approval int64, approve bool) error {
	if err := checkID(conversation); err != nil {
		return err
	}
	records, err := a.store.Records(ctx, conversation, approval-1)
	if err != nil {
		return err
	}
	if len(records) == 0 || records[0].ID != approval || records[0].Type != EventApproval {
		return fmt.Errorf("%w, or event %d does not ask for approval", ErrNotFound, approval)
	}
	request, err := decode(conversation, records[0])
	if err != nil {
		return err
	}
	decision := Event{Type: EventDecision, Run: request.Run, Approval: approval, Text: request.Text, Status: StatusRefused}
	if approve {
		decision.Status = StatusApproved
	}
	return a.store.Answer(ctx, conversation, request.Run, approval, encode(decision, private{Digest: request.Digest}))
}

// approvals is what one tool call may use, and what it asks for.
type approvals struct {
	mu       sync.Mutex
	run      transcript // the run so far
	used     []int64
	requests []entry
	closed   bool
}

var (
	errAsked   = errors.New("a person must approve this, and has been asked; you will be told the answer before your next turn")
	errRefused = errors.New("a person has refused this")
)

// claim uses up an approval of the request, and returns its ID. Without one it files the request.
func (a *approvals) claim(request Event) (int64, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	digest := fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q %q %q", request.Action, request.Text, request.Diff)))
	same := func(e entry) bool { return e.Digest == digest }
	for _, decision := range a.run.only(EventDecision) {
		switch {
		case !same(decision) || a.spent(decision.Approval):
		case decision.Status != StatusApproved:
			return 0, errRefused
		default:
			a.used = append(a.used, decision.Approval)
			return decision.Approval, nil
		}
	}
	open := append(a.run.unanswered(), a.requests...)
	switch {
	case a.closed:
		return 0, errors.New("a person must approve this, and a background job cannot ask")
	case slices.ContainsFunc(open, same):
	case len(open) >= maxRequests:
		return 0, fmt.Errorf("a person must approve this, and %d other actions are waiting for that", maxRequests)
	default:
		request.Diff = clipDiff(request.Diff)
		a.requests = append(a.requests, entry{Event: request, private: private{Digest: digest}})
	}
	return 0, errAsked
}

func (a *approvals) spent(approval int64) bool {
	return slices.Contains(a.used, approval) ||
		slices.ContainsFunc(a.run.only(EventEffect), func(e entry) bool { return e.Approval == approval })
}

// close returns the requests, and takes no more.
func (a *approvals) close() []entry {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.closed = true
	return a.requests
}

// unanswered lists the requests for approval that have no decision.
func (t transcript) unanswered() transcript {
	decisions := t.only(EventDecision)
	return slices.DeleteFunc(t.only(EventApproval), func(request entry) bool {
		return slices.ContainsFunc(decisions, func(decision entry) bool { return decision.Approval == request.ID })
	})
}

// verdict words a decision for the model.
func (e entry) verdict() string {
	if e.Status == StatusApproved {
		return fmt.Sprintf("[A person approved this, once: %s. It is not done yet. Run that command again, unchanged, and whatever depended on it.]", e.Text)
	}
	return fmt.Sprintf("[A person refused this: %s. Do not look for another way to do it.]", e.Text)
}
