package vbash_test

import (
	"math/rand/v2"
	"testing"

	"github.com/vbash-dev/vbash"
)

// Each way that the shell quotes a value gives text that reads back as that value.
func TestQuotingRoundTrips(t *testing.T) {
	const script = `v=$1
show() { printf '%s\0' "$@"; }
eval "show $(printf %q "$v") ${v@Q}"
(t=$(declare -p v); unset v; eval "$t"; show "$v")
(t=$(set | grep -a ^v=); unset v; eval "$t"; show "$v")
(a=("$v"); t=${a[@]@A}; unset a; eval "$t"; show "${a[0]}")
(declare -A m; m[k$v]=1; t=$(declare -p m); unset m; eval "$t"; for k in "${!m[@]}"; do show "${k#k}"; done)
(alias x="$v"; t=$(alias x); unalias x; eval "$t"; show "${BASH_ALIASES[x]}")
t=$(exec 2>&1; PS4=; set -x; : "$v"); eval "show ${t#: }"`
	pieces := []string{"a", " ", "\t", "\n", "'", `"`, `\`, "$", "`", "!", "*", "[", "]", "~", "#", "=", "{", ",", "}", "é", "\xff", "\x01", "\x7f", "\r", "(", "&"}
	sandbox, random := must(vbash.New(vbash.Config{})), rand.New(rand.NewPCG(1, 2))
	for range 500 {
		value, want := "", ""
		for range random.IntN(6) {
			value += pieces[random.IntN(len(pieces))]
		}
		for range 8 {
			want += value + "\x00"
		}
		if got := must(sandbox.Exec(t.Context(), script, vbash.WithArgs(value))); got.Stdout != want {
			t.Fatalf("%q came back as %q\n%s", value, got.Stdout, got.Stderr)
		}
	}
}
