package sys

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/vbash-dev/vbash/commands/internal/tool"
)

const forever = time.Duration(math.MaxInt64)

// parseDuration reads a number of seconds, or of the unit s, m, h or d that follows it.
func parseDuration(text string) (time.Duration, bool) {
	unit := 1.0
	if text != "" {
		if i := strings.IndexByte("smhd", text[len(text)-1]); i >= 0 {
			unit, text = [...]float64{1, 60, 3600, 86400}[i], text[:len(text)-1]
		}
	}
	text = strings.TrimLeft(text, " \t\n")
	if strings.HasPrefix(text, "0x") && !strings.Contains(text, "p") {
		text += "p0"
	}
	n, err := strconv.ParseFloat(text, 64)
	if err != nil && !errors.Is(err, strconv.ErrRange) || n < 0 || math.IsNaN(n) || strings.Contains(text, "_") {
		return 0, false
	}
	if nanos := math.Ceil(n * unit * 1e9); nanos < float64(forever) {
		return time.Duration(nanos), true
	}
	return forever, true
}

var sleepSpec = &tool.Spec{
	Name: "sleep", Summary: "Wait for a time.", Usage: "NUMBER[s|m|h|d]...",
	Run: func(c *tool.Call) int {
		if len(c.Operands) == 0 {
			return c.UsageError("missing operand")
		}
		total, status := time.Duration(0), 0
		for _, text := range c.Operands {
			d, ok := parseDuration(text)
			if !ok {
				status = c.Errorf("invalid time interval %s", tool.QuoteText(text))
			}
			total += min(d, forever-total)
		}
		if status != 0 {
			c.Eprintf("Try 'sleep --help' for more information.\n")
			return status
		}
		timer := time.NewTimer(total)
		defer timer.Stop()
		select {
		case <-timer.C:
		case <-c.Ctx.Done():
		}
		c.Meter.Check()
		return 0
	},
}
