package shelltest

import (
	"context"
	"testing"

	"github.com/vbash-dev/vbash"
	"github.com/vbash-dev/vbash/commands"
)

// The fuzzers rely on Panicked, so it must see a panic of any kind, wherever the command ran.
func TestPanickedSeesAPlantedPanic(t *testing.T) {
	planted := commands.Command{Name: "planted", Run: func(_ context.Context, p *commands.Process) error { panic(p.Args[1]) }}
	sandbox := New(t, vbash.Config{Commands: []commands.Command{planted}})
	for script, want := range map[string]bool{"planted": true, "planted text | cat": true, "x=$(planted text); true": true, "cat missing": false} {
		if result, err := sandbox.Exec(t.Context(), script); err != nil || Panicked(result) != want {
			t.Errorf("%s: %+v, %v", script, result, err)
		}
	}
}
