package fileutil

import (
	"fmt"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/text/chars"
	"github.com/vbash-dev/vbash/internal/text/glob"
)

// Escape writes s with C's backslash escapes, and a backslash before each byte in also.
func Escape(s, also string, utf8Locale bool) string {
	if !strings.ContainsFunc(s, func(r rune) bool { return r < ' ' || r > '~' || r == '\\' }) && !strings.ContainsAny(s, also) {
		return s
	}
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

// CompileGlob compiles a pattern for names. It stays charged until the command ends.
func CompileGlob(c *tool.Call, pattern string, flags glob.Flags) *glob.Pattern {
	c.Meter.Alloc(budget.Mul(len(pattern)+1, glob.NodeCost))
	return glob.Compile(pattern, flags)
}
