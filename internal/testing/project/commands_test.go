package project

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/vbash-dev/vbash"
	"github.com/vbash-dev/vbash/commands"
	"github.com/vbash-dev/vbash/commands/curl"
	"github.com/vbash-dev/vbash/commands/js"
	"github.com/vbash-dev/vbash/commands/sqlite"
	"github.com/vbash-dev/vbash/internal/sandbox/standard"
)

var update = flag.Bool("update", false, "rewrite docs/commands.md, and add to api.txt")

const commandsIntro = `# Commands

Each entry is what the command prints for ` + "`--help`" + `. An option that is listed as not supported fails with a message that names it.
The shell's builtins are listed by ` + "`help`" + `. This page is generated: run ` + "`go test ./internal/testing/project -update`" + `.
`

// optIn lists the commands that a host has to register.
func optIn() []commands.Command {
	network, _ := curl.Commands(curl.Config{}) // with no rules there is no error
	return slices.Concat(network, js.Commands(js.Config{}), []commands.Command{sqlite.Command()})
}

// manual is a command and its --help.
type manual struct {
	commands.Command
	help string
}

func manuals(t *testing.T, list []commands.Command) []manual {
	sandbox, err := vbash.New(vbash.Config{Commands: optIn()})
	if err != nil {
		t.Fatal(err)
	}
	var all []manual
	for _, command := range list {
		result, err := sandbox.Run(t.Context(), []string{command.Name, "--help"})
		// As in coreutils, test takes --help for a string.
		if command.Name != "test" && (err != nil || !strings.Contains(result.Stdout, "Usage:") || command.Summary == "") {
			t.Errorf("%s lacks a summary or --help: %+v, %v", command.Name, result, err)
		}
		all = append(all, manual{command, result.Stdout})
	}
	slices.SortFunc(all, func(a, b manual) int { return strings.Compare(a.Name, b.Name) })
	return all
}

func TestCommandsPageIsCurrent(t *testing.T) {
	const name = "../../../docs/commands.md"
	standardSet, optional := manuals(t, standard.Commands()), manuals(t, optIn())
	want := commandsIntro + index("Standard", standardSet) + index("Opt-in", optional) + "\n## Reference\n"
	for _, m := range slices.Concat(standardSet, optional) {
		want += fmt.Sprintf("\n### %s\n\n```text\n%s\n```\n", m.Name, strings.TrimSpace(m.help))
	}
	if *update {
		if err := os.WriteFile(name, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	got, err := os.ReadFile(name)
	if diff := cmp.Diff(string(got), want); err != nil || diff != "" {
		t.Errorf("docs/commands.md is out of date; run go test ./internal/testing/project -update\n%v\n%.3000s", err, diff)
	}
}

func index(title string, all []manual) string {
	cell := strings.NewReplacer("|", `\|`, "*", `\*`, "<", `\<`, "_", `\_`).Replace
	text := fmt.Sprintf("\n## %s\n\n| Command | What it does | Not supported |\n|---|---|---|\n", title)
	for _, m := range all {
		var gaps []string
		for _, rest := range strings.Split(m.help, "Not supported:")[1:] {
			paragraph, _, _ := strings.Cut(rest, "\n\n")
			gaps = append(gaps, strings.TrimSuffix(strings.Join(strings.Fields(paragraph), " "), "."))
		}
		link := fmt.Sprintf("[%s](#%s)", strings.ReplaceAll(m.Name, "[", `\[`), strings.Trim(m.Name, "["))
		text += fmt.Sprintf("| %s | %s | %s |\n", link, cell(m.Summary), cell(strings.Join(gaps, "; ")))
	}
	return text
}
