package commands

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/opts"
)

// help is the text of --help for the node that path names. flags include its own.
func (t *Tree) help(path string, flags []Flag) string {
	var b strings.Builder
	operands := t.Args
	if t.Run == nil {
		operands = "COMMAND"
	}
	fmt.Fprintf(&b, "Usage: %s\n", joinWords(path, "[OPTION]...", operands))
	if t.Summary != "" {
		fmt.Fprintln(&b, t.Summary)
	}
	if len(t.Aliases) > 0 {
		fmt.Fprintf(&b, "Also called: %s\n", strings.Join(t.Aliases, ", "))
	}
	if t.Run == nil {
		t.listSubcommands(&b)
	}
	options := make([]opts.Option, 0, len(flags)+1)
	for _, f := range slices.Concat(t.Flags, flags[:len(flags)-len(t.Flags)]) {
		spec := f.long()
		if f.Short != "" {
			spec = "-" + f.Short + ", " + spec
		}
		options = append(options, opts.Option{Spec: spec, Help: f.describe()})
	}
	options = append(options, opts.Option{Spec: helpSpec(flags), Help: "show this help and exit"})
	fmt.Fprintf(&b, "\nOptions:\n%s", opts.Compile(options).Help())
	if t.Details != "" {
		fmt.Fprintf(&b, "\n%s\n", strings.TrimRight(t.Details, "\n"))
	}
	return b.String()
}

func (t *Tree) listSubcommands(b *strings.Builder) {
	width := 0
	for _, sub := range t.Subcommands {
		width = max(width, len(joinWords(sub.Name, sub.Args)))
	}
	b.WriteString("\nCommands:\n")
	for _, sub := range t.Subcommands {
		line := fmt.Sprintf("  %-*s  %s", width, joinWords(sub.Name, sub.Args), sub.Summary)
		b.WriteString(strings.TrimRight(line, " ") + "\n")
	}
}

func (f Flag) describe() string {
	var notes []string
	if f.Choices != nil {
		notes = append(notes, strings.Join(f.Choices, ", "))
	}
	if f.Default != "" {
		notes = append(notes, "default "+f.Default)
	}
	if f.Required {
		notes = append(notes, "required")
	}
	if notes == nil {
		return f.Help
	}
	return joinWords(f.Help, "("+strings.Join(notes, "; ")+")")
}

// Prompt describes the command for a model's system prompt: a line for each
// subcommand, with its operands and flags. The rest is left to --help.
func (t Tree) Prompt() string {
	var b strings.Builder
	t.prompt(&b, t.Name)
	if t.Run == nil {
		fmt.Fprintf(&b, "Add --help to any %s command for its details.\n", t.Name)
	}
	return b.String()
}

func (t *Tree) prompt(b *strings.Builder, path string) {
	words := []string{path, t.Args}
	if t.Run == nil {
		words[1] = "COMMAND"
	}
	for _, f := range t.Flags {
		word := f.long()
		if f.Choices != nil {
			word = "--" + f.Name + "=" + strings.Join(f.Choices, "|")
		}
		if !f.Required {
			word = "[" + word + "]"
		}
		words = append(words, word)
	}
	if t.Summary != "" {
		words = append(words, "#", t.Summary)
	}
	b.WriteString(joinWords(words...) + "\n")
	for i := range t.Subcommands {
		t.Subcommands[i].prompt(b, path+" "+t.Subcommands[i].Name)
	}
}

func joinWords(words ...string) string {
	return strings.Join(slices.DeleteFunc(words, func(w string) bool { return w == "" }), " ")
}
