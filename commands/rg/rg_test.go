package rg_test

import (
	"strings"
	"testing"
	"time"

	"github.com/vbash-dev/vbash"
	"github.com/vbash-dev/vbash/internal/testing/shelltest"
)

func TestSearchesTheDirectoryOnlyWithoutInput(t *testing.T) {
	sandbox := shelltest.New(t, vbash.Config{Files: map[string]string{"/home/user/a": "x on disk\n"}})
	tests := []struct {
		script  string
		options []vbash.ExecOption
		want    string
	}{
		{"rg x", nil, "a:x on disk\n"},
		{"echo x | xargs rg", nil, "a:x on disk\n"},
		{": | rg x", nil, ""},
		{"rg x", []vbash.ExecOption{vbash.WithStdin(strings.NewReader("x given\n"))}, "x given\n"},
	}
	for _, test := range tests {
		if result, err := sandbox.Exec(t.Context(), test.script, test.options...); err != nil || result.Stdout != test.want {
			t.Errorf("%s: got %+v, %v; want %q", test.script, result, err, test.want)
		}
	}
}

// FuzzSearch covers the arguments, globs, ignore files, replacements and decoders.
func FuzzSearch(f *testing.F) {
	for _, args := range []string{
		`-U -r${1}x$$ (a)\n|$ --vimgrep`, `-g**/{a,[!b-c]}* -C1 --json \b`, `-oP --crlf a\K. -M2 --max-columns-preview --color=always`,
		`--type-add=x:include:c,py -tx --files`, `-Eutf-16be -v --passthru --trim -m1 .`, `-U --json -v -A1 a\s* --null-data`,
	} {
		f.Add(args, "ab\r\n é\n\na", "!/d/**\n*.[ch]\n")
	}
	f.Fuzz(func(t *testing.T, args, content, rules string) {
		sandbox, err := vbash.New(vbash.Config{
			Files:  map[string]string{"/home/user/d/a": content, "/home/user/b.c": content, "/home/user/.ignore": rules},
			Env:    map[string]string{"ARGS": strings.ReplaceAll(args, "\x00", "")},
			Limits: vbash.Limits{Timeout: 200 * time.Millisecond, Memory: 4 << 20, Output: 1 << 20},
		})
		if err != nil {
			t.Skip(err)
		}
		result, _ := sandbox.Exec(t.Context(), "set -f; rg $ARGS . d/a") // a limit is a fair end
		if shelltest.Panicked(result) && !strings.Contains(args+rules, "internal error") {
			t.Fatal(result.Stderr)
		}
	})
}
