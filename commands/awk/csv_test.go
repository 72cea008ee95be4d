package awk_test

import (
	"testing"

	"github.com/vbash-dev/vbash"
	"github.com/vbash-dev/vbash/internal/testing/shelltest"
)

// The gawk that records the fixtures has no --csv. The expected text is from gawk 5.4.1.
func TestCSV(t *testing.T) {
	const (
		input  = "a,\"b,c\",\"d \"\"q\"\"\"\r\n\"x\ny\",,3\n\n\"a\"b,c\"d\"e,\"f\r\ng\"\n\"\",last,\"1\""
		script = `awk --csv '{ printf "%d", NF; for (i = 1; i <= NF; i++) printf "<%s>", $i; print "" }
			NR == 1 { print; $1 = "z"; print; print split("p,\"q,r\"", a), a[2], split("p;q", a, ";"), PROCINFO["CSV"] }' /in.csv`
		want = "3<a><b,c><d \"q\">\na,\"b,c\",\"d \"\"q\"\"\"\nz b,c d \"q\"\n2 q,r 2 1\n3<x\ny><><3>\n0\n1<a\"b,c\"d\"e,\"f\ng>\n3<><last><1>\n"
	)
	got, err := shelltest.New(t, vbash.Config{Files: map[string]string{"/in.csv": input}}).Exec(t.Context(), script)
	if err != nil || got.Stdout != want {
		t.Errorf("got %+v, %v; want %q", got, err, want)
	}
}
