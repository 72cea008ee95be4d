package awk_test

import (
	"testing"
	"time"

	"github.com/vbash-dev/vbash"
	"github.com/vbash-dev/vbash/internal/testing/shelltest"
)

// FuzzProgram checks that no program, valid or not, makes awk panic.
func FuzzProgram(f *testing.F) {
	for _, seed := range []string{
		`{ n[$1]++; s = s $2 } END { for (k in n) printf "%-5s %*d %c\n", k, 3, n[k], k; print s > "/dev/stderr" }`,
		`function f(a, b) { a[1][b] = @/x/; return length(a) } BEGIN { g = "f"; print @g(x, 1), typeof(x[1]); delete x[1] }`,
		`BEGIN { RS = ""; FS = "[, ]+"; OFS = "-" } /a/,/b/ { $3 = NF--; gsub(/a*/, "\\&&", $1); print }`,
		`BEGIN { FPAT = "[^,]*"; FIELDWIDTHS = "1 2:*"; RS = "a|\n+" } { switch ($1) { case /a/: next; default: getline x < "in" } }`,
		`{ print match($0, /(a)(b)?/, m), split($0, p, //, q), asorti(m, r, "@val_num_desc"), gensub(/(.)/, "\\1", 2), substr($0, 2, 1e9) }`,
		`BEGINFILE { nextfile } ENDFILE { do print strftime("%F", mktime("1 2 3 4 5 6")), and(1, 0x1f) ^ -2; while (++i < 2) }`,
		`@namespace "n"; BEGIN { print 1 |& "cat"; "cat" |& getline SYMTAB["NF"]; close("cat", "to"); CONVFMT = "%s"; x = (1, 2) in a ? .1 "" : !y }`,
	} {
		f.Add(seed, "a b,c\n\n1 é\xff 2.5\n")
	}
	f.Fuzz(func(t *testing.T, program, input string) {
		sandbox := shelltest.New(t, vbash.Config{
			Files:  map[string]string{"/home/user/p": program, "/home/user/in": input},
			Limits: vbash.Limits{Timeout: time.Second, Memory: 8 << 20, Steps: 2000},
		})
		result, _ := sandbox.Exec(t.Context(), "awk -f p in") // a limit is a fair end
		if shelltest.Panicked(result) {
			t.Fatal(result.Stderr)
		}
	})
}
