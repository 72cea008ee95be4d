package awk_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/vbash-dev/vbash"
	"github.com/vbash-dev/vbash/internal/testing/shelltest"
)

func BenchmarkPrograms(b *testing.B) {
	var log strings.Builder
	for i := range 120_000 {
		fmt.Fprintf(&log, "10.0.%d.%d 2026-03-01T00:00:%02dZ GET /v1/users/%d %d %d agent=client/%d.%d\n",
			i%4, i*7%250, i%60, i*7919%100_000, 200+i%7*50, i*31%5000, i%7, i%13)
	}
	sandbox := shelltest.New(b, vbash.Config{Files: map[string]string{"/log": log.String()}})
	for _, bench := range [][2]string{
		{"start", `BEGIN { print 1 }`},
		{"count", `END { print NR }`},
		{"group", `{ n[$5]++; ms[$5] += $6 } END { for (c in n) print c, n[c], ms[c] }`},
		{"columns", `{ print $1, $4 }`},
		{"last", `{ s += $NF } END { print s }`},
		{"regex", `$4 ~ /^\/v1\/(users|tenants)\// { n++ } END { print n }`},
		{"unique", `!seen[$0]++`},
		{"rebuild", `BEGIN { OFS = "," } { $1 = $1; print }`},
		{"sub", `{ sub(/agent=/, ""); print }`},
		{"printf", `{ printf "%-15s %5d %.2f\n", $1, $5, $6 / 1000 }`},
		{"sort", `{ a[NR] = $6 } END { n = asort(a); print a[n / 2] }`},
		{"loop", `BEGIN { for (i = 0; i < 3e6; i++) { s += i % 7; c[i % 1000]++ } print s }`},
		{"calls", `function f(n) { return n < 2 ? n : f(n-1) + f(n-2) } BEGIN { print f(29) }`},
	} {
		b.Run(bench[0], func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if result, err := sandbox.Exec(b.Context(), "awk '"+bench[1]+"' /log > /dev/null"); err != nil || result.ExitCode != 0 {
					b.Fatal(result, err)
				}
			}
		})
	}
}
