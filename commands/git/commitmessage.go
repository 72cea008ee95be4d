package git

import (
	"cmp"
	"strings"
)

// draftMessage returns the message before any editor or hook, and whether it needs an editor.
func (g *git) draftMessage() (message string, edit bool) {
	message, given := g.givenMessage()
	switch option := g.last("fixup", "squash"); {
	case option != "":
		rev, amends := strings.CutPrefix(g.value(option), "amend:")
		target := g.repo.Commit(g.need(commitKind, rev, "could not lookup commit '%s'"))
		message = choose(amends, "amend", option) + "! " + subject(target.Message) + "\n\n" + choose(amends, target.Message, message)
		return message, amends || option == "squash" && !given
	case given:
		return message, false
	case g.model() != nil:
		return g.model().Message, !g.has("reuse-message")
	}
	return g.repo.State("SQUASH_MSG") + g.repo.State("MERGE_MSG"), true
}

func (g *git) commitMessage() string {
	message, edit := g.draftMessage()
	edit = g.enabled("edit", "", edit)
	mode := cmp.Or(g.value("cleanup"), g.config().Get("commit.cleanup"), "default")
	if mode != "verbatim" {
		message = tidy(message, false)
	}
	message = g.signedOff(message)
	for _, trailer := range g.values("trailer") {
		at := strings.IndexAny(trailer+":", ":=")
		message = withTrailer(message, strings.TrimSpace(trailer[:at])+": "+strings.TrimSpace(trailer[min(at+1, len(trailer)):]))
	}
	source := cmp.Or(choose(g.has("message", "file"), "message", ""), choose(g.has("amend"), "commit", ""), choose(g.repo.HasState("MERGE_MSG"), "merge", ""))
	message = g.reviewMessage(message, source, edit)
	if mode != "verbatim" {
		message = tidy(message, mode == "strip" || edit && mode != "whitespace")
	}
	if strings.TrimSpace(message) == "" && !g.has("allow-empty-message") {
		g.warn("Aborting commit due to empty commit message.\n")
		g.Exit(1)
	}
	return message
}

// reviewMessage passes a message by the hooks and perhaps the editor. It ends the command if one of them refuses.
func (g *git) reviewMessage(message, source string, edit bool) string {
	const state = "COMMIT_EDITMSG"
	staged := g.staged
	defer func() { g.staged = staged }() // What -a has staged is only in memory so far.
	g.repo.SetState(state, message)
	name := strings.TrimPrefix(g.repo.Dir+"/"+state, g.top+"/")
	ok := g.hook("prepare-commit-msg", append([]string{name}, strings.Fields(source)...)...)
	if ok && edit {
		const help = "Please enter the commit message for your changes. Lines starting\nwith '#' will be ignored, and an empty message aborts the commit.\n"
		_, ok = g.edit(g.editor(), state, g.repo.State(state)+"\n"+commented(help))
		g.warn("%s", choose(ok, "", "Please supply the message using either -m or -F option.\n"))
	}
	if !ok || !g.has("no-verify") && !g.hook("commit-msg", name) {
		g.Exit(1)
	}
	return g.repo.State(state)
}
