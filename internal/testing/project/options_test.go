package project

import (
	"slices"
	"strings"
	"testing"

	"github.com/vbash-dev/vbash"
	"github.com/vbash-dev/vbash/internal/sandbox/standard"
	"github.com/vbash-dev/vbash/internal/testing/shelltest"
)

// The case unknown-options compares the statuses with those of the real programs.
func TestEveryCommandRefusesAnUnknownOption(t *testing.T) {
	takesAnyWord := []string{"[", "echo", "expr", "false", "printf", "test", "true"}
	sandbox := shelltest.New(t, vbash.Config{Commands: optIn()})
	for _, command := range slices.Concat(standard.Commands(), optIn()) {
		if slices.Contains(takesAnyWord, command.Name) {
			continue
		}
		for _, option := range []string{"--zz-nonsense", "-%"} {
			result, err := sandbox.Run(t.Context(), []string{command.Name, option})
			// The real less complains, and then goes on.
			refused := result.ExitCode != 0 || command.Name == "less"
			if err != nil || !refused || strings.TrimSpace(result.Stderr+result.Stdout) == "" || shelltest.Panicked(result) {
				t.Errorf("%s %s: %+v, %v", command.Name, option, result, err)
			}
		}
	}
}
