package regex

import (
	"bytes"
	"context"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/vbash-dev/vbash/internal/budget"
)

// randomPattern writes a pattern that means the same here and in package regexp.
func randomPattern(r *rand.Rand, depth int, lazy bool) string {
	atoms := []string{"a", "b", "c", "ab", "é", "É", " ", ".", "[ab]", "[^a]", "[a-cé]", "[^ é]", "\n", "abc", "(aab|bca)"}
	var b strings.Builder
	for range 1 + r.IntN(4) {
		switch n := r.IntN(12); {
		case n == 0:
			b.WriteString([]string{"^", "$"}[r.IntN(2)])
			continue
		case n < 3 && depth > 0:
			b.WriteString("(" + randomPattern(r, depth-1, lazy) + ")")
		case n == 3 && depth > 0:
			b.WriteString("(" + randomPattern(r, depth-1, lazy) + "|" + randomPattern(r, depth-1, lazy) + ")")
		default:
			b.WriteString(atoms[r.IntN(len(atoms))])
		}
		if repeats := []string{"*", "+", "?", "{2}", "{1,3}", "{2,}"}; r.IntN(5) < 2 {
			b.WriteString(repeats[r.IntN(len(repeats))])
			if lazy && r.IntN(3) == 0 {
				b.WriteString("?")
			}
		}
	}
	return b.String()
}

func randomText(r *rand.Rand, size int) []byte {
	var b []byte
	for range r.IntN(size) {
		b = utf8.AppendRune(b, []rune("aaabbcéÉ A\n")[r.IntN(11)])
	}
	return b
}

func TestAgreesWithPackageRegexp(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	m := budget.NewMeter(t.Context())
	for i := range 6000 {
		syntax, flags, prefix := Extended, Flags(0), "(?s)"
		if i%2 == 1 {
			syntax, flags, prefix = Rust, Multiline, "(?m)"
		}
		if i%5 == 0 {
			flags, prefix = flags|IgnoreCase, prefix+"(?i)"
		}
		pattern := randomPattern(r, 2, syntax == Rust)
		if syntax == Rust && i%3 == 0 {
			pattern = strings.NewReplacer("$", `(?-u:\b)`).Replace(pattern)
		}
		want := regexp.MustCompile(prefix + strings.ReplaceAll(pattern, "(?-u:", "(?:"))
		if syntax == Extended {
			want.Longest()
		}
		re, err := Compile(pattern, syntax, flags)
		if err != nil {
			t.Fatalf("%q: %v", pattern, err)
		}
		for range 8 {
			text := randomText(r, 14)
			got, expected := re.FindSubmatch(m, text, 0, nil), want.FindSubmatchIndex(text)
			if got != nil && expected != nil && hasEmptyLoop(re.tree) { // the engines differ on empty turns
				if got, expected = got[:2], expected[:2]; syntax == Rust {
					got, expected = got[:1], expected[:1]
				}
			}
			if !slices.Equal(got, expected) {
				t.Fatalf("%s%q (syntax %d) on %q: got %v, want %v", prefix, pattern, syntax, text, got, expected)
			}
			checkEnginesAgree(t, m, re, text)
		}
		if i%20 < 2 {
			checkLines(t, m, re, randomText(r, 6000))
		}
	}
}

func hasEmptyLoop(n *node) bool {
	return n.op == nRepeat && n.subs[0].nullable || slices.ContainsFunc(n.subs, hasEmptyLoop)
}

// checkEnginesAgree compares each way to an answer with the backtracker alone.
func checkEnginesAgree(t *testing.T, m *budget.Meter, re *Regexp, text []byte) {
	t.Helper()
	for from := range string(text) + "." {
		want := re.machine(m).back.search(text, from, from, true)
		got := re.FindSubmatch(m, text, from, nil)
		start, end, ok := re.Find(m, text, from)
		if ok != (want != nil) || ok && (start != want[0] || end != want[1] || !slices.Equal(got[:2], want[:2])) {
			t.Fatalf("on %q from %d: Find %d %d %v, FindSubmatch %v, backtracker %v", text, from, start, end, ok, got, want)
		}
		if from == 0 && re.Match(m, text) != ok {
			t.Fatalf("on %q: Match disagrees with Find, which says %v", text, ok)
		}
	}
}

func checkLines(t *testing.T, m *budget.Meter, re *Regexp, text []byte) {
	t.Helper()
	var want []int
	pos := 0
	for line := range bytes.Lines(text) {
		if bare := bytes.TrimSuffix(line, []byte("\n")); re.Match(m, bare) {
			want = append(want, pos+len(bare))
		}
		pos += len(line)
	}
	if got := re.MatchLines(m, text, '\n', len(text), nil); !slices.Equal(got, want) {
		t.Fatalf("MatchLines on %q: got %v, want %v", text, got, want)
	}
}

func TestNeedleAgreesWithIndex(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	m := budget.NewMeter(t.Context())
	random := func(size int) []byte {
		b := make([]byte, size)
		for i := range b {
			b[i] = "aaAbB@`\n\x00\x01 !"[r.IntN(12)]
		}
		return b
	}
	for i := range 4000 {
		text, fold, want := random(r.IntN(600)), i%2 == 0, random(1+r.IntN(5))
		if i%100 < 2 {
			text, want = random(20_000), random(6)
		}
		subject := text
		if fold {
			subject, want = bytes.ToLower(text), bytes.ToLower(want)
		}
		n := newNeedle(string(want), fold).tuned(text)
		if got := n.index(m, text); got != bytes.Index(subject, want) {
			t.Fatalf("%q in %q, fold %v: got %d", want, text, fold, got)
		}
		if got := LineStart(text, want[0]); got != bytes.LastIndexByte(text, want[0])+1 {
			t.Fatalf("LineStart(%q, %q) = %d", text, want[0], got)
		}
	}
}

func TestDictionaryAgreesWithDFA(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 8))
	m := budget.NewMeter(t.Context())
	random := func(size int) string {
		b := make([]byte, size)
		for i := range b {
			b[i] = "abcB -"[r.IntN(6)]
		}
		return string(b)
	}
	for i := range 48 {
		words := make([]string, minWords)
		shared := random(r.IntN(3) * 3) // Words that start alike are searched for in another way.
		for j := range words {
			words[j] = shared + random(i%12+r.IntN(4))
		}
		pattern, syntax := strings.Join(words, "\n"), []Syntax{Fixed, Rust}[r.IntN(2)]
		flags := List | []Flags{0, WholeWord, WholeLine}[r.IntN(3)] | []Flags{0, IgnoreCase}[r.IntN(2)]
		re, _ := Compile(pattern, syntax, flags)
		plain, err := parse(pattern, syntax, flags)
		if err != nil || re.dictionary == nil {
			t.Fatalf("%v, or no dictionary", err)
		}
		for range 200 {
			text := []byte(random(r.IntN(3)) + words[r.IntN(len(words))] + random(r.IntN(3)))
			from := r.IntN(2)
			if got, want := re.FindSubmatch(m, text, from, nil), plain.FindSubmatch(m, text, from, nil); !slices.Equal(got, want) {
				t.Fatalf("syntax %d, flags %b, on %q from %d: got %v, want %v", syntax, flags, text, from, got, want)
			}
		}
		checkLines(t, m, re, []byte(pattern+random(5)))
	}
}

func TestDFAOutgrowsItsCache(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	text := make([]byte, 400_000)
	for i := range text {
		if text[i] = "ab"[r.IntN(2)]; r.IntN(300) == 0 {
			text[i] = '\n'
		}
	}
	re, err := Compile(`[a][ab]{24}$`, Extended, 0)
	if err != nil {
		t.Fatal(err)
	}
	var want []int
	for _, span := range regexp.MustCompile(`(?m)a[ab]{24}$`).FindAllIndex(text, -1) {
		want = append(want, span[1])
	}
	if got := re.MatchLines(budget.NewMeter(t.Context()), text, '\n', len(text), nil); !slices.Equal(got, want) {
		t.Errorf("got %d lines, want %d", len(got), len(want))
	}
}

func FuzzPatterns(f *testing.F) {
	for _, row := range findTests {
		f.Add(row.pattern, uint8(row.syntax), uint16(row.flags), row.text)
	}
	f.Fuzz(func(t *testing.T, pattern string, syntax uint8, flags uint16, text string) {
		re, err := Compile(pattern, Syntax(syntax)%(Rust+1), Flags(flags))
		if err != nil || len(text) > 200 {
			return
		}
		ctx, b := budget.Start(context.Background(), budget.Limits{Timeout: 100 * time.Millisecond, Memory: 16 << 20})
		defer b.End()
		defer func() {
			if r := recover(); r != nil {
				if _, stopped := r.(budget.Abort); !stopped {
					panic(r)
				}
			}
		}()
		m := budget.NewMeter(ctx)
		g := re.FindStringSubmatch(m, text, 0, nil)
		for i := 0; i < len(g); i += 2 {
			if g[i] > g[i+1] || g[i+1] > len(text) || (g[i] < 0) != (g[i+1] < 0) {
				t.Fatalf("bad groups %v", g)
			}
		}
		// A stray byte in a pattern finds part of a character only in some engines.
		if utf8.ValidString(pattern) && !strings.ContainsAny(pattern, `x01234567`) && utf8.ValidString(text) {
			checkEnginesAgree(t, m, re, []byte(text))
			checkLines(t, m, re, []byte(text))
		}
	})
}
