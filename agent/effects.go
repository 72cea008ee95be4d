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
	allow     []string
	step      *step // nil outside a conversation
	callID    string
	approvals *approvals
}

// Permit is for a plug-in to call just before it does what must not be done twice,
// such as sending a message, with the context that its command or tool was given.
//
// It fails unless the action is in [Config.Allow], or a person has approved it; see
// [Message.Ask]. Otherwise it stores an [EventEffect]. Should the step then be
// interrupted, it is not run again: the model is told that the outcome of what the
// description names is not known.
func Permit(ctx context.Context, action, description string) error {
	return PermitShowing(ctx, action, description, func() (string, error) { return "", nil })
}

// PermitShowing is [Permit] with details of what will change, such as a diff, for the
// person who is asked. An approval holds only while the details stay the same.
func PermitShowing(ctx context.Context, action, description string, details func() (string, error)) error {
	g, _ := ctx.Value(guardKey{}).(guard)
	effect := Event{Type: EventEffect, Text: description}
	if slices.Contains(g.allow, action) {
		return g.log(ctx, effect, "")
	}
	if g.step == nil || !g.step.prompt.Ask {
		return fmt.Errorf("the host does not allow the action %q; leave it to a person, who can start the agent with --allow %[1]s, "+
			"or ask again on its page or in its chat and approve it there", action)
	}
	shown, err := details()
	if err != nil {
		return fmt.Errorf("finding what would change, for a person to approve: %w", err)
	}
	effect.Approval, err = g.approvals.claim(Event{Type: EventApproval, CallID: g.callID, Action: action, Text: description, Diff: shown})
	if err != nil {
		return err
	}
	return g.log(ctx, effect, "")
}

// Report is for a plug-in to call after it has changed something outside the sandbox.
// It stores an [EventChange], which only people see.
func Report(ctx context.Context, name, diff string, previews ...Preview) error {
	g, _ := ctx.Value(guardKey{}).(guard)
	return g.log(context.WithoutCancel(ctx), Event{Type: EventChange, Text: name, Diff: clipDiff(diff), Previews: previews}, "")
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
	return g.log(ctx, Event{Type: EventEffect, Text: description}, digest)
}

func (g guard) log(ctx context.Context, e Event, digest string) error {
	if ctx.Err() != nil || g.step == nil {
		return context.Cause(ctx)
	}
	e.CallID = g.callID
	return g.step.job.Append(ctx, g.step.record(e, private{Digest: digest}))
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
