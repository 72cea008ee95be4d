package agent

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/agent/internal/model"
)

// prepared works out once what every later request needs of an entry.
func (e entry) prepared() entry {
	e.Diff, e.Previews = "", nil // They are only for people.
	switch e.Type {
	case EventPrompt, EventContext:
		e.spoken = []model.Block{model.Text(e.Text)}
	case EventReply:
		e.spoken = slices.DeleteFunc(slices.Clone(e.Content), model.IsThinking)
	case EventToolResult:
		e.spoken = []model.Block{model.ToolResult(e.CallID, e.Text, e.IsError)}
		if e.Image != nil {
			e.spoken = []model.Block{model.ImageResult(e.CallID, *e.Image)}
		}
	}
	return e
}

// view is the conversation as the model is to see it, while it is being put together.
type view []model.Message

func (v *view) add(role string, blocks ...model.Block) { *v = model.Append(*v, role, blocks...) }
func (v *view) say(text string)                        { v.add(model.User, model.Text(text)) }

// messages is the conversation as the model is to see it.
func (t transcript) messages() []model.Message {
	var v view
	start, trimmed, refused := t.covered(EventSummary), t.covered(EventTrim), t.refusedRuns()
	if start > 0 {
		v.say("[A summary of the conversation so far]\n" + t.last(EventSummary).Text)
		underWay := t[:t.lastIndex(EventSummary)].lastIndex(EventPrompt)
		if underWay < start && !refused[t[underWay].Run] {
			v.say(t[underWay].Text)
		}
	}
	rewritten, failed := t.lastRewrite(), t.lastIndex(EventError)
	for i := start; i < len(t); i++ {
		switch e := &t[i]; {
		case refused[e.Run]:
			v.noteRefusal(t[:i+1])
		case e.Type == EventReply:
			v.addReply(e, i > rewritten, i+1 < len(t) && t[i+1].Type == EventDone)
		case e.Image != nil && i < max(trimmed, failed): // An image that the API cannot read would fail every later request.
			v.add(model.User, model.ToolResult(e.CallID, e.Text+" [This image is no longer shown.]", false))
		case e.Type == EventToolResult && i < trimmed:
			v.add(model.User, model.ToolResult(e.CallID, trim(e.Text), e.IsError))
		case e.Type == EventDone && e.Status != StatusCompleted:
			v.say(fmt.Sprintf("[That run ended early (%s). Take it up again only if you are asked to.]", e.Status))
		case e.Type == EventDecision:
			v.say(e.verdict())
		default:
			v.add(model.User, e.spoken...)
		}
	}
	return v.resultsFirst()
}

func (v *view) addReply(e *entry, withThinking, endedRun bool) {
	if withThinking && len(e.spoken) > 0 {
		v.add(model.Assistant, e.Content...)
	} else {
		v.add(model.Assistant, e.spoken...)
	}
	switch {
	case e.StopReason == model.MaxTokens && !slices.ContainsFunc(e.spoken, model.IsCall):
		v.say("[Your reply was cut off at the limit on its length. Go on from where it stopped.]")
	case e.isFinal() && len(e.spoken) == 0 && !endedRun:
		v.say("[Your reply was empty. Answer the user, or say why you cannot.]")
	}
}

// noteRefusal stands in for a refused run, at its end. If what was refused stayed in
// view, every later message would be refused too.
func (v *view) noteRefusal(t transcript) {
	if t[len(t)-1].Type != EventDone {
		return
	}
	run := t.since(EventPrompt)
	if len(run.only(EventToolResult)) == 0 {
		return
	}
	note := []string{"[A request was refused here, and is left out with its work. Files may have changed."}
	for _, effect := range run.only(EventEffect) {
		note = append(note, "It had begun to "+clip(effect.Text, trimmedBytes)+".")
	}
	v.say(strings.Join(note, " ") + "]")
}

// resultsFirst orders each message as the API demands. A person may have answered
// a request for approval between the results of two calls.
func (v view) resultsFirst() view {
	for _, m := range v {
		if m.Role == model.User && len(m.Content) > 2 {
			slices.SortStableFunc(m.Content, model.ResultsFirst)
		}
	}
	return v
}

func (t transcript) refusedRuns() map[int]bool {
	refused := map[int]bool{}
	for i := range t {
		if t[i].StopReason == model.Refusal {
			refused[t[i].Run] = true
		}
	}
	return refused
}

// lastRewrite finds the last entry before which the API would not take thinking back.
func (t transcript) lastRewrite() int {
	last := t.lastIndex(EventSystem, EventTrim, EventSummary)
	for i := last + 1; i < len(t); i++ {
		if t[i].DropsThinking {
			last = i
		}
	}
	return last
}

// hasThinking reports whether the next request would carry any.
func (t transcript) hasThinking() bool {
	return slices.ContainsFunc(t[t.lastRewrite()+1:], func(e entry) bool { return len(e.Content) > len(e.spoken) })
}
