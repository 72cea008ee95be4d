package xan_test

import (
	"encoding/csv"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/vbash-dev/vbash"
	"github.com/vbash-dev/vbash/conformance"
	"github.com/vbash-dev/vbash/internal/testing/shelltest"
)

func TestCases(t *testing.T) {
	if err := conformance.Check(t.Context(), os.DirFS("testdata"), nil); err != nil {
		t.Fatal(err)
	}
}

func TestTheHostIsOutOfReach(t *testing.T) {
	shelltest.CheckHostIsOutOfReach(t, "host.csv", "secret\n"+shelltest.Secret+"\n", []shelltest.Script{
		{Text: `xan head "$file"`, Status: 1},
		{Text: `xan from -f txt "$file"`, Status: 1},
		{Text: `seq 2 | xan map -f "$file"`, Status: 1},
		{Text: `seq 2 | xan map "read(\"$file\")"`, Status: 1},
		{Text: `seq 2 | xan search --patterns "$file"`, Status: 1},
		{Text: `echo "$file" | xan cat rows --paths -`, Status: 1},
		{Text: `seq 2 | xan head -o "$file"`, Status: 1},
		{Text: `seq 2 | xan split -O "$dir" && test -f "$dir/0.csv"`, Status: 0},
		{Text: `seq 2 | xan partition -O "$dir" -f "{}/../host.csv" 0`, Status: 0},
	})
}

// TestCellsSurvive sends awkward cells through a pipe, whose pieces end anywhere, and compares with package csv.
func TestCellsSurvive(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var want strings.Builder
	w := csv.NewWriter(&want)
	for row := []string{"a", "b", "c"}; want.Len() < 1<<20; w.Flush() {
		if err := w.Write(row); err != nil {
			t.Fatal(err)
		}
		for i := range row {
			row[i] = "x"
			for range random.IntN(6) {
				row[i] += []string{`"`, ",", "\n", " ", ";", "é", "\r"}[random.IntN(7)]
			}
		}
	}
	sandbox := shelltest.New(t, vbash.Config{Files: map[string]string{"/in.csv": want.String()}})
	result, err := sandbox.Exec(t.Context(), `xan fmt --crlf -t ';' /in.csv | xan select c,b,a | xan select 2:0`)
	if err != nil || result.Stdout != want.String() {
		t.Fatalf("the rows changed: %v %s", err, result.Stderr)
	}
}

// FuzzInput checks that whatever is read is written so that it reads back the same.
func FuzzInput(f *testing.F) {
	for _, text := range []string{"a,b\n1,\"x\"\"\ny\"\r\n,\n", "\ufeffa;b\r1;2", "sep=|\na|b\n", "sep=0", "\"a\"b\n \n\"\"\n"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		sandbox := shelltest.New(t, vbash.Config{Files: map[string]string{"/in": text}})
		result, err := sandbox.Exec(t.Context(), `xan stats -A /in; xan from -f md /in; xan fmt /in > /once || exit 0; xan fmt /once | cmp - /once`)
		if err != nil || result.ExitCode != 0 || shelltest.Panicked(result) {
			t.Fatalf("%v: %+v", err, result)
		}
	})
}

// TestOnlyWhatIsKeptStaysCharged runs on rows that together are several times the limit.
func TestOnlyWhatIsKeptStaysCharged(t *testing.T) {
	var rows strings.Builder
	rows.WriteString("id,group,text\n")
	for i := range 30_000 {
		fmt.Fprintf(&rows, "%d,g%d,%s%d\n", i, i%7, strings.Repeat("word ", 40), i)
	}
	sandbox := shelltest.New(t, vbash.Config{Files: map[string]string{"/in": rows.String()}, Limits: vbash.Limits{Memory: 2 << 20}})
	for command, fits := range map[string]bool{
		`map 'join(split(upper(text), " "), "-") as t'`: true, `search -r 'w.rd' -R x`: true, "stats": true, "tail": true, "top id": true,
		"sample 5": true, "dedup -S": true, "fill": true, "sort --check -N -s id": true, "merge -u": true, "implode group": true,
		"groupby group 'first(text), last(text), lex_last(text)'": true, "agg -R id 'sum(_)'": true, "separate text ' ' -M 41": true,
		"sort": false, "dedup": false, "frequency": false, "reverse": false, "groupby text 'count()'": false, "agg 'values(upper(text))'": false,
	} {
		result, err := sandbox.Exec(t.Context(), "xan "+command+" /in > /dev/null")
		if _, limited := errors.AsType[*vbash.LimitError](err); limited == fits || fits && result.ExitCode != 0 {
			t.Errorf("xan %s: %v %s", command, err, result.Stderr)
		}
	}
}
