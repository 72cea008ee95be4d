package agent

import (
	"context"
	"errors"
	"fmt"
	"slices"
)

type guardKey struct{}

// guard is what [Permit] and [Intend] find in their context.
type guard struct {
	allow  []string
	step   *step // nil outside a conversation
	callID string
}

// Permit is for a plug-in to call just before it does what must not be done twice,
// such as sending a message, with the context that its command or tool was given.
//
// It fails unless the action is in [Config.Allow]. Otherwise it stores an
// [EventEffect]. Should the step then be interrupted, it is not run again: the model
// is told that the outcome of what the description names is not known.
func Permit(ctx context.Context, action, description string) error {
	g, _ := ctx.Value(guardKey{}).(guard)
	if !slices.Contains(g.allow, action) {
		return fmt.Errorf("the host does not allow the action %q; leave it to a person", action)
	}
	return g.log(ctx, description, "")
}

// Intend is for a plug-in to call just before a write that is safe to repeat with the
// same content, of which digest is a hash. It stores an [EventEffect].
//
// Should the step then be interrupted, it is run again, and Intend fails if the same
// description comes with other content. A script that reads, adds and writes would
// otherwise add twice.
func Intend(ctx context.Context, description, digest string) error {
	g, _ := ctx.Value(guardKey{}).(guard)
	if g.step == nil {
		return nil
	}
	digest = "=" + digest // never empty, as that of Permit is
	earlier := slices.DeleteFunc(g.step.earlierEffects(), func(e entry) bool { return e.Text != description })
	if len(earlier) > 0 && !slices.ContainsFunc(earlier, func(e entry) bool { return e.Digest == digest }) {
		return fmt.Errorf("not done: this call is being run again after an interruption, and had already begun to %s with other content. "+
			"That has most likely taken effect, so read it again before you change it", description)
	}
	return g.log(ctx, description, digest)
}

func (g guard) log(ctx context.Context, description, digest string) error {
	if ctx.Err() != nil || g.step == nil {
		return context.Cause(ctx)
	}
	return g.step.job.Append(ctx, g.step.record(Event{Type: EventEffect, CallID: g.callID, Text: description}, private{Digest: digest}))
}

// earlierEffects lists what earlier tries at the next call had begun.
func (s *step) earlierEffects() transcript {
	return s.log.since(EventReply, EventToolResult).only(EventEffect)
}

func (s *step) repeatable() bool {
	return !slices.ContainsFunc(s.earlierEffects(), func(e entry) bool { return e.Digest == "" })
}

// unknownOutcome words the earlier effects for the model.
func (s *step) unknownOutcome() error {
	text := "This call was interrupted after it had begun to:\n"
	for _, effect := range s.earlierEffects() {
		text += "- " + effect.Text + "\n"
	}
	return errors.New(text + "It is not known whether that took effect, so the call was not run again. The sandbox is as it was before the call. " +
		"Find out what happened before you repeat any of it; if you cannot, tell the user.")
}
