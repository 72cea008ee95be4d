package perl_test

import (
	"strings"
	"testing"
	"time"

	"github.com/vbash-dev/vbash"
	"github.com/vbash-dev/vbash/internal/testing/shelltest"
)

const original = "a=1\nb=2\n"

// edit runs code in place on a file, and returns the result and the directory's content afterwards.
func edit(t *testing.T, switches, code string) (vbash.Result, string) {
	t.Helper()
	sandbox, err := vbash.New(vbash.Config{
		Files:  map[string]string{"/home/user/f": original},
		Env:    map[string]string{"CODE": strings.ReplaceAll(code, "\x00", "")},
		Limits: vbash.Limits{Steps: 1000, Memory: 8 << 20, Timeout: 10 * time.Second},
	})
	if err != nil {
		t.Fatal(err)
	}
	result, _ := sandbox.Exec(t.Context(), "perl "+switches+` -pi -e "$CODE" f`) // a limit shows in the result
	after, err := sandbox.Exec(t.Context(), "ls -A; cat f")
	if err != nil {
		t.Fatal(err)
	}
	return result, after.Stdout
}

func TestFailureIsLoudAndLosesNothing(t *testing.T) {
	for _, c := range []struct{ switches, code, says string }{
		{"-MJSON::PP", "1", "use JSON::PP is not supported"},
		{"-T", "1", `"-T" is not supported`},
		{"-MList::Util=pairs", "1", "use python3"},
		{"-Mstrict", "$x = 1", `Global symbol "$x"`},
		{"", "use POSIX;", "use POSIX is not supported"},
		{"", "s/a/b/; sub f { 1 }", `"sub" is not supported`},
		{"", `open my $f, "<", "f"`, `"open" is not supported`},
		{"", `$h{a}{b} = 1`, "nested subscript is not supported"},
		{"", `$r = \@a`, "syntax that this perl lacks"},
		{"", `print <<END`, "syntax that this perl lacks"},
		{"", `s/(a)/$1[0]/`, "write ${1}"},
		{"", `s/(/x/`, "in regex"},
		{"", `s/./\x{2014}/`, "not supported"},
		{"", `s/a/x/; die "late" if eof`, "late at -e line 1, <> line 2."},
		{"", `s/a/x/; 1 while eof`, "Steps"},
	} {
		result, after := edit(t, c.switches, c.code)
		if result.ExitCode == 0 || !strings.Contains(result.Stderr, c.says) || after != "f\n"+original {
			t.Errorf("%s %s: got %+v, and left %q", c.switches, c.code, result, after)
		}
	}
}

func FuzzProgram(f *testing.F) {
	for _, code := range []string{
		`s{(?<k>\w+)=(\d)}{"\U$+{k}\E" . ($2 + 1)}gex; tr/a-c\n//cds; print "@F[0,1] $h{x} $#F\x41" if 1..2`,
		`my ($a, @b) = split /=/, $_, 2; for my $x (sort { $b <=> $a } keys %h) { next unless $x; $s .= substr $x, -1 } END { printf "%5s", $s }`,
		`BEGIN { undef $/ } local $, = q(-); print map { lc } grep /a/, qw(a b), <>; $n++ while /\Q$x\E/g; close ARGV if eof`,
	} {
		f.Add(code)
	}
	f.Fuzz(func(t *testing.T, code string) {
		if result, _ := edit(t, "-a", code); shelltest.Panicked(result) {
			t.Fatal(result.Stderr)
		}
	})
}
