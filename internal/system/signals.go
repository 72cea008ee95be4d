package system

import (
	"slices"
	"strconv"
	"strings"
)

// MaxSignal is the highest signal number.
const MaxSignal = 64

var signalNames = []string{
	"EXIT", "HUP", "INT", "QUIT", "ILL", "TRAP", "ABRT", "BUS", "FPE", "KILL", "USR1", "SEGV", "USR2", "PIPE", "ALRM", "TERM",
	"STKFLT", "CHLD", "CONT", "STOP", "TSTP", "TTIN", "TTOU", "URG", "XCPU", "XFSZ", "VTALRM", "PROF", "WINCH", "IO", "PWR", "SYS",
}

// SignalName returns the name of signal n without "SIG", or "" if it has none.
func SignalName(n int) string {
	switch {
	case n < 0 || n > MaxSignal || n == 32 || n == 33:
		return ""
	case n < len(signalNames):
		return signalNames[n]
	case n == 34:
		return "RTMIN"
	case n < 50:
		return "RTMIN+" + strconv.Itoa(n-34)
	case n < MaxSignal:
		return "RTMAX-" + strconv.Itoa(MaxSignal-n)
	}
	return "RTMAX"
}

// ParseSignal reads a number or a name, in any case and with or without "SIG".
func ParseSignal(text string) (int, bool) {
	if n, err := strconv.Atoi(strings.TrimSpace(text)); err == nil {
		return n, n >= 0 && n <= MaxSignal
	}
	name := strings.TrimPrefix(strings.ToUpper(text), "SIG")
	for n := 0; n <= MaxSignal && name != ""; n++ {
		if SignalName(n) == name {
			return n, true
		}
	}
	return 0, false
}

// Fatal reports whether signal n ends a process that has no handler for it.
// Nothing can be stopped and continued here, so the stop signals do nothing.
func Fatal(n int) bool {
	return !slices.Contains([]int{0, 17, 18, 19, 20, 21, 22, 23, 28}, n)
}
