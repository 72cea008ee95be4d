package interp

import (
	"fmt"
	"strings"
	"time"

	"github.com/vbash-dev/vbash/internal/shell"
	"github.com/vbash-dev/vbash/internal/shell/ast"
)

// runTimed runs the time keyword. A sandbox has no processor time of its own, so
// only the real time is above zero.
func runTimed(sh *shell.State, c *ast.Time) {
	start := sh.Now()
	if c.Stmt != nil {
		runStmt(sh, c.Stmt)
	} else {
		sh.Status = 0
	}
	format, ok := sh.Vars.Lookup("TIMEFORMAT")
	switch {
	case c.Posix:
		format = "real %2R\nuser %2U\nsys %2S"
	case !ok:
		format = "\nreal\t%3lR\nuser\t%3lU\nsys\t%3lS"
	case format == "":
		return
	}
	sh.Meter.Alloc(8 * len(format))
	if text, bad := formatTimes(format, sh.Now().Sub(start)); bad != "" {
		sh.Errorf("TIMEFORMAT: `%s': invalid format character", bad)
	} else {
		sh.Eprint(text + "\n")
	}
}

// formatTimes fills in a TIMEFORMAT, or returns the letter that it cannot use.
func formatTimes(format string, elapsed time.Duration) (text, bad string) {
	var b strings.Builder
	for {
		before, rest, found := strings.Cut(format, "%")
		b.WriteString(before)
		if !found {
			return b.String(), ""
		}
		digits := 3
		if rest != "" && rest[0] >= '0' && rest[0] <= '9' {
			digits, rest = min(int(rest[0]-'0'), 3), rest[1:]
		}
		rest, long := strings.CutPrefix(rest, "l")
		if rest == "" {
			return b.String() + "%", ""
		}
		format = rest[1:]
		switch rest[0] {
		case '%':
			b.WriteByte('%')
		case 'P':
			b.WriteString("0.00")
		case 'R', 'E':
			b.WriteString(formatSeconds(elapsed, digits, long))
		case 'U', 'S':
			b.WriteString(formatSeconds(0, digits, long))
		default:
			return "", rest[:1]
		}
	}
}

func formatSeconds(d time.Duration, digits int, long bool) string {
	ms, fraction := d.Milliseconds(), ""
	if digits > 0 {
		fraction = fmt.Sprintf(".%03d", ms%1000)[:digits+1]
	}
	if long {
		return fmt.Sprintf("%dm%d%ss", ms/60000, ms/1000%60, fraction)
	}
	return fmt.Sprintf("%d%s", ms/1000, fraction)
}
