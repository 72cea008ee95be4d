package calc_test

import (
	"testing"
	"time"

	"github.com/vbash-dev/vbash"
	"github.com/vbash-dev/vbash/internal/testing/shelltest"
)

// mustNotPanic runs a script that finds text in the file in.
func mustNotPanic(t *testing.T, script, text string) {
	sandbox := shelltest.New(t, vbash.Config{
		Files:  map[string]string{"/home/user/in": text},
		Limits: vbash.Limits{Timeout: 200 * time.Millisecond, Memory: 8 << 20, Output: 1 << 14, Steps: 2000},
	})
	result, _ := sandbox.Exec(t.Context(), script) // a limit is a fair end
	if shelltest.Panicked(result) {
		t.Fatal(result.Stderr)
	}
}

func FuzzBc(f *testing.F) {
	f.Add("define f(x, *a[]) { auto b[]; if (x-- > 0) return f(x, a[]) else a[1] += 2; }\nf(2, c[])\n")
	f.Add("obase=17; ibase=16; for (i=0; i<2; i++) { print A.8^-2 % 3, \"\\n\"; continue } /* c */\nread()\n")
	f.Add("scale=3; sqrt(2) + l(.1) * e(-1) / s(9) - j(1, c(a(1))); length(last) || !scale(.)\n")
	f.Fuzz(func(t *testing.T, program string) { mustNotPanic(t, "bc -l < in", program) })
}

// FuzzArguments gives each line of the text as an argument.
func FuzzArguments(f *testing.F) {
	f.Add("-w\n-1.5\n.5e1\n0x10")
	f.Add("-f\n%%%08.2Lf\n1\ninf")
	f.Add("%*.*s\\u00e9%b%q%a\\x4\n3\n'a\n\\0101")
	f.Add("(\nsubstr\nabc\n1\n2\n:\n\\(a\\)\n)\n*\n-3")
	f.Add("--from=auto\n--to=iec-i\n--format=%'-8.2f\n--field=1-\n--to-unit=Ki\n1.5Ki -2")
	f.Fuzz(func(t *testing.T, lines string) {
		mustNotPanic(t, `mapfile -t a < in; for c in printf echo expr numfmt seq; do env $c "${a[@]}"; done`, lines)
	})
}
