package awk_test

import (
	"testing"

	"github.com/vbash-dev/vbash"
	"github.com/vbash-dev/vbash/internal/testing/shelltest"
)

// FuzzCSV checks that any text is read under --csv, and that split finds a record's fields.
func FuzzCSV(f *testing.F) {
	f.Add("a,\"b,\"\"c\"\"\r\nd\",\r\n\n\"open,é\xff")
	const script = `awk --csv '{ if (split($0, f) != NF) exit 9; for (i = 1; i <= NF; i++) if (f[i] "" != $i "") exit 9 }' /in`
	f.Fuzz(func(t *testing.T, input string) {
		result, err := shelltest.New(t, vbash.Config{Files: map[string]string{"/in": input}}).Exec(t.Context(), script)
		if err != nil || result.ExitCode != 0 {
			t.Errorf("got %+v, %v", result, err)
		}
	})
}
