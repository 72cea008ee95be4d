package jq_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/vbash-dev/vbash"
)

// The command's behaviour is tested by fixtures/cases/jq.txtar.

func BenchmarkJq(b *testing.B) {
	var rows strings.Builder
	for i := range 20_000 {
		fmt.Fprintf(&rows, `{"id":"msg_%d","status":"s%d","to":{"id":"user_%d","email":"user%[3]d@example.com"},"ms":%d,"tags":["a","b"]}`+"\n", i, i%5, i%900, i%777)
	}
	step := `{"ref":"step","type":"delay","settings":{"duration":{"unit":"hours","value":3}}}`
	sandbox, err := vbash.New(vbash.Config{Files: map[string]string{
		"/home/user/rows.json":  rows.String(),
		"/home/user/small.json": `{"name":"n","active":true,"steps":[` + strings.Repeat(step+",", 11) + step + "]}\n",
	}})
	if err != nil {
		b.Fatal(err)
	}
	for _, row := range [][2]string{
		{"field", `jq -r 'select(.active) | .name' small.json`},
		{"edit", `jq '.steps[].settings.duration.value += 1' small.json`},
		{"stream", `jq -r 'select(.status == "s1") | .to.email' rows.json`},
		{"group", `jq -sc 'group_by(.status) | map(map(.ms) | add)' rows.json`},
		{"print", `jq . rows.json > /dev/null`},
		{"reduce", `jq -n 'reduce range(200000) as $i (0; . + $i)'`},
	} {
		b.Run(row[0], func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if result, err := sandbox.Exec(b.Context(), row[1]); err != nil || result.ExitCode != 0 {
					b.Fatal(result, err)
				}
			}
		})
	}
}
