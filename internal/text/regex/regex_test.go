package regex

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/vbash-dev/vbash/internal/budget"
)

// findTests give the groups of the first match, joined by commas: "-" is a group
// that took no part, and "none" is no match.
var findTests = []struct {
	syntax        Syntax
	flags         Flags
	pattern, text string
	want          string
}{
	{Basic, 0, `a\|ab`, "xab", "ab"},
	{Basic, 0, `\(a*\)b\1`, "aaba", "aba,a"},
	{Basic, 0, `\(a\|ab\)\1*`, "ababab", "ababab,ab"},
	{Basic, IgnoreCase, `\(é\)\1`, "éÉ", "éÉ,é"},
	{Basic, 0, `*a^$b`, "*a^$b", "*a^$b"},
	{Basic, 0, `\(^a\)\{1,\}`, "aa", "a,a"},
	{Basic, 0, `\<é.\>`, "aéb éc", "éc"},
	{Basic, 0, `a.*`, "ab\xffc", "ab"},
	{Basic, Bytes, `a.*`, "ab\xffc", "ab\xffc"},
	{Basic, 0, "\xe9.", "caf\xe9s", "\xe9s"},
	{Basic, 0, `a.b`, "a\x00b", "a\x00b"},
	{Basic, Multiline, `^b.*`, "a\nbc\nd", "bc"},
	{Basic, WholeWord, `ab*`, "abbc a", "a"},
	{Basic, List | WholeLine, "\\(a\\)\\1\n\\(b\\)\\1", "bb", "bb,-,b"},
	{Extended, 0, `(a|ab)(c|bcd)(d*)`, "abcd", "abcd,a,bcd,"},
	{Extended, 0, `(a*)*b`, "aab", "aab,aa"},
	{Extended, 0, `(a*)+`, "b", ","},
	{Extended, 0, `((a)|b)*`, "ab", "ab,b,a"},
	{Extended, 0, `(|a)(a?b)`, "ab", "ab,a,b"},
	{Extended, 0, `[]a-]+[^]]`, "x]-ab", "]-ab"},
	{Extended, 0, `[[:upper:][.-.]]+`, "aÉ-B", "É-B"},
	{Extended, 0, `a)`, "a)", "a)"},
	{Extended, Grep, `a{1`, "a{1", "a{1"},
	{Extended, 0, `((a*)*|b)*c|a*b`, strings.Repeat("a", 60) + "b", strings.Repeat("a", 60) + "b,-,-"},
	{Awk, 0, `\y[\]\t]+\/\101`, "a]\t/A", "]\t/A"},
	{Awk, 0, `+{a`, "+{a", "+{a"},
	{Fixed, IgnoreCase, `a.É`, "axé A.é", "A.é"},
	{Emacs, 0, `\(a\|b\)+{1}`, "ab{1}", "ab{1},b"},
	{Perl, 0, `a|ab`, "ab", "a"},
	{Perl, 0, `id=\K\d+`, "id=42;", "42"},
	{Perl, 0, `(?<=a|bc)x(?!y)`, "axy bcx", "x"},
	{Perl, 0, `(?=(\w+))\1:`, "ab:", "ab:,ab"},
	{Perl, 0, `a++a`, "aaa", "none"},
	{Perl, 0, `\((?:[^()]++|(?R))*\)`, "(a(b(c))", "(b(c))"},
	{Perl, 0, `^((.)(?1)\2|.?)$`, "abcba", "abcba,abcba,a"},
	{Perl, 0, `(<)?a(?(1)>|!)`, "<a!", "a!,-"},
	{Perl, 0, `"[^"]*"(*SKIP)(*F)|\w+`, `"ab" cd`, "cd"},
	{Perl, 0, `(?|(a)|(b))\g{-1}`, "bb", "bb,b"},
	{Perl, 0, `(?x) \Qa.\E \h+ (?i:B) # note`, "a. \tb", "a. \tb"},
	{Perl, 0, `\w+`, "éa", "a"},
	{Perl, 0, `\p{Lu}[^\x00-\x7F]`, "AaÉé", "Éé"},
	{Perl, 0, `(a*)*`, "aa", "aa,"},
	{Onig, 0, `(?<x>\w+) \k<x>$`, "é é\n", "é é,é"},
	{Onig, 0, `(?<=a+)b`, "aab", "b"},
	{Onig, Longest, `\w+`, "a bbb c", "bbb"},
	{Onig, NotEmpty, `a*`, "baa", "aa"},
	{Rust, 0, `[a-z&&[^a]]+`, "abc", "bc"},
	{Rust, SmartCase, `a\W`, "A-", "A-"},
	{Rust, SmartCase, `aB`, "AB", "none"},
}

func TestFind(t *testing.T) {
	m := budget.NewMeter(t.Context())
	for _, row := range findTests {
		re, err := Compile(row.pattern, row.syntax, row.flags)
		if err != nil {
			t.Errorf("%q: %v", row.pattern, err)
			continue
		}
		groups := []string{"none"}
		if g := re.FindStringSubmatch(m, row.text, 0, nil); g != nil {
			for groups = nil; len(g) > 0; g = g[2:] {
				if g[0] < 0 {
					groups = append(groups, "-")
				} else {
					groups = append(groups, row.text[g[0]:g[1]])
				}
			}
		}
		if got := strings.Join(groups, ","); got != row.want {
			t.Errorf("%q on %q: got %q, want %q", row.pattern, row.text, got, row.want)
		}
	}
}

func TestErrors(t *testing.T) {
	for _, row := range []struct {
		syntax        Syntax
		pattern, want string
	}{
		{Basic, `\(a`, `Unmatched ( or \(`},
		{Basic, `a\{1`, `Unmatched \{`},
		{Basic, `\(a\)\|\1`, "Invalid back reference"},
		{Extended, `*a`, "Invalid preceding regular expression"},
		{Extended, `a{2,1}`, `Invalid content of \{\}`},
		{Extended, `[a-c-e]`, "Invalid range end"},
		{Extended, `[[:foo:]]`, "Invalid character class name"},
		{Extended, `((a{999}){999}){999}`, "Regular expression too big"},
		{Extended, strings.Repeat("(", 1e6), "Regular expression too big"},
		{Extended, "a" + strings.Repeat("?", 1e6), "Regular expression too big"},
		{Perl, `(?<=a+)b`, "lookbehind assertion is not fixed length"},
		{Perl, `a(*PRUNE)`, "(*PRUNE) is not supported"},
		{Onig, `[a`, "premature end of char-class"},
		{Rust, `\/`, "unrecognized escape sequence"},
		{Rust, strings.Repeat("[", 1e6), TooBig},
	} {
		if _, err := Compile(row.pattern, row.syntax, 0); err == nil || err.Error() != row.want {
			t.Errorf("%.20q: got %v, want %s", row.pattern, err, row.want)
		}
	}
}

func TestLimitsStopAMatch(t *testing.T) {
	for _, row := range []struct {
		pattern, text string
		limits        budget.Limits
		want          string
	}{
		{`^(a*)*(a*)*\1\2$`, strings.Repeat("a", 400) + "!", budget.Limits{Timeout: 1e7}, budget.Timeout},
		{`a[ab]{50000}[cd]`, strings.Repeat("a", 1e6), budget.Limits{Timeout: 1e7}, budget.Timeout},
		{`^(?:(a)|b)*$`, strings.Repeat("a", 1e6), budget.Limits{Memory: 1 << 20}, budget.Memory},
		{`(?R)`, "a", budget.Limits{Memory: 1 << 20}, budget.Memory},
	} {
		t.Run(row.pattern, func(t *testing.T) {
			re, err := Compile(row.pattern, Perl, 0)
			if err != nil {
				t.Fatal(err)
			}
			ctx, b := budget.Start(context.Background(), row.limits)
			defer b.End()
			defer func() {
				abort, _ := recover().(budget.Abort)
				if limit, ok := errors.AsType[*budget.LimitError](abort.Cause); !ok || limit.Limit != row.want {
					t.Errorf("stopped by %v, want %s", abort.Cause, row.want)
				}
			}()
			re.FindStringSubmatch(budget.NewMeter(ctx), row.text, 0, nil)
		})
	}
}

func BenchmarkFirstUse(b *testing.B) {
	m := budget.NewMeter(b.Context())
	for b.Loop() {
		re, _ := parse(`^([a-z]+)-([0-9]+)\.txt$`, Extended, 0)
		re.findLiterals()
		re.FindStringSubmatch(m, "report-2026.txt", 0, nil)
	}
}

func BenchmarkLines(b *testing.B) {
	var text []byte
	for i := 0; len(text) < 256<<10; i++ {
		text = fmt.Appendf(text, "10.0.%d.%d 2026-03-01T10:00:00Z %s /v1/users/%d %d agent=client/1.2\n",
			i%4, i%250, []string{"GET", "POST", "PUT"}[i%3], i*7919%100000, 200+i%7*50)
	}
	m := budget.NewMeter(b.Context())
	for _, pattern := range []string{`Timeout`, `users/77`, `(?i)timeout`, `error|warn|fatal`, `(POST|PUT) /v1/[a-z]+/[0-9]+ [45]`, `^10\.0\.1\.`, `(?<=/)\d{5} 5`} {
		b.Run(pattern, func(b *testing.B) {
			re, _ := Compile(pattern, Perl, 0)
			b.SetBytes(int64(len(text)))
			var ends []int
			for b.Loop() {
				ends = re.MatchLines(m, text, '\n', len(text), ends[:0])
			}
		})
	}
}
