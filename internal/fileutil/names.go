package fileutil

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/chars"
	"github.com/vbash-dev/vbash/internal/glob"
	"github.com/vbash-dev/vbash/internal/tool"
)

// Escape writes s with C's backslash escapes, and a backslash before each byte in also.
func Escape(s, also string, utf8Locale bool) string {
	var b strings.Builder
	for s != "" {
		ok, size := chars.Printable(s, utf8Locale)
		switch i := strings.IndexByte("\a\b\t\n\v\f\r\\", s[0]); {
		case i >= 0:
			b.WriteString(`\` + `abtnvfr\`[i:i+1])
		case strings.IndexByte(also, s[0]) >= 0:
			b.WriteString(`\` + s[:1])
		case ok:
			b.WriteString(s[:size])
		default:
			for i := range size {
				fmt.Fprintf(&b, `\%03o`, s[i])
			}
		}
		s = s[size:]
	}
	return b.String()
}

// CompareVersions orders file names as ls -v does.
func CompareVersions(a, b string) int {
	if order := cmp.Compare(dotRank(a), dotRank(b)); order != 0 {
		return order
	}
	return cmp.Or(compareRuns(withoutExtensions(a), withoutExtensions(b)), compareRuns(a, b), strings.Compare(a, b))
}

func dotRank(name string) int {
	switch {
	case name == "" || name == "." || name == "..":
		return len(name)
	case name[0] == '.':
		return 3
	}
	return 4
}

func withoutExtensions(name string) string {
	for {
		dot := strings.LastIndexByte(name, '.')
		if dot < 1 || dot == len(name)-1 || chars.IsDigit(name[dot+1]) || strings.ContainsFunc(name[dot+1:], func(r rune) bool {
			return r > '~' || r != '~' && !chars.IsDigit(byte(r)) && !chars.IsLetter(byte(r))
		}) {
			return name
		}
		name = name[:dot]
	}
}

// compareRuns compares text and numbers by turns, as Debian's versions are.
func compareRuns(a, b string) int {
	for a != "" || b != "" {
		for rank(a) != 0 || rank(b) != 0 {
			if order := cmp.Compare(rank(a), rank(b)); order != 0 {
				return order
			}
			a, b = a[1:], b[1:]
		}
		var x, y string
		x, a = leadingNumber(a)
		y, b = leadingNumber(b)
		if order := cmp.Or(cmp.Compare(len(x), len(y)), strings.Compare(x, y)); order != 0 {
			return order
		}
	}
	return 0
}

// rank orders the first byte of a run of text; it is 0 where the run ends.
func rank(s string) int {
	switch {
	case s == "" || chars.IsDigit(s[0]):
		return 0
	case s[0] == '~':
		return -1
	case chars.IsLetter(s[0]):
		return int(s[0])
	}
	return int(s[0]) + 256
}

func leadingNumber(s string) (digits, rest string) {
	s = strings.TrimLeft(s, "0")
	rest = strings.TrimLeft(s, "0123456789")
	return s[:len(s)-len(rest)], rest
}

// CompileGlob compiles a pattern for names. It stays charged until the command ends.
func CompileGlob(c *tool.Call, pattern string, flags glob.Flags) *glob.Pattern {
	c.Meter.Alloc(budget.Mul(len(pattern)+1, glob.NodeCost))
	return glob.Compile(pattern, flags)
}
