package glob

import (
	"context"
	"flag"
	"path"
	"strings"
	"testing"
	"time"

	"github.com/vbash-dev/vbash/internal/budget"
	"pgregory.net/rapid"
)

// The searches for a prefix, a suffix and a match inside must agree with Match on each piece.
func FuzzSearches(f *testing.F) {
	for _, pattern := range []string{"a*b?", "[!a-c]*[[:digit:]]", "+(a|b*)c", "!(ab)?(c)", "\\*[", "*(*(a))b", "@(|a)"} {
		f.Add(pattern, "aabc1b*[", byte(Ext))
	}
	f.Fuzz(func(t *testing.T, pattern, text string, flags byte) {
		ctx, b := budget.Start(context.Background(), budget.Limits{Timeout: time.Second})
		defer b.End()
		defer func() {
			if r := recover(); r != nil && ctx.Err() == nil {
				panic(r)
			}
		}()
		m, p := budget.NewMeter(ctx), Compile(pattern, Flags(flags)&(Ext|Fold)|Bytes)
		text = text[:min(len(text), 12)]
		longestPrefix, shortestSuffix, firstStart := -1, -1, -1
		for i := range len(text) + 1 {
			if p.Match(m, text[:i]) {
				longestPrefix = i
			}
			if p.Match(m, text[i:]) {
				shortestSuffix = i
			}
			if firstStart < 0 && p.Prefix(m, text[i:], false) >= 0 {
				firstStart = i
			}
		}
		start, _ := p.Find(m, text)
		if got, want := [...]int{p.Prefix(m, text, true), p.Suffix(m, text, false), start}, [...]int{longestPrefix, shortestSuffix, firstStart}; got != want {
			t.Errorf("%q in %q: prefix, suffix and start are %v, want %v", pattern, text, got, want)
		}
	})
}

func TestAgreesWithPathMatch(t *testing.T) {
	seed(t)
	pieces := rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", "é", "/", "*", "?", "[ab]", "[b-z]", `\*`}), 0, 6)
	rapid.Check(t, func(t *rapid.T) {
		pattern, text := strings.Join(pieces.Draw(t, "pattern"), ""), rapid.StringMatching(`[abé/*]{0,6}`).Draw(t, "text")
		want, _ := path.Match(pattern, text)
		if got := Compile(pattern, Pathname).Match(budget.NewMeter(t.Context()), text); got != want {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestQuotedTextMatchesOnlyItself(t *testing.T) {
	seed(t)
	texts := rapid.StringMatching(`[a*?\[\]\\()|+@!^-]{0,5}`)
	rapid.Check(t, func(t *rapid.T) {
		text, other := texts.Draw(t, "text"), texts.Draw(t, "other")
		m, p := budget.NewMeter(t.Context()), Compile(string(AppendQuoted(nil, text)), Ext)
		if !p.Match(m, text) || p.Match(m, other) != (other == text) {
			t.Fatal("the quoted pattern is wrong")
		}
	})
}

func seed(t *testing.T) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
}
