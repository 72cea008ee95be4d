package tool

import (
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/internal/text/chars"
)

// The ways in which ParseCount fails.
var (
	ErrCountSyntax = errors.New("invalid number")
	ErrCountSuffix = errors.New("invalid suffix")
	ErrCountRange  = errors.New("number too large")
)

// CountSuffixes are the multipliers that head, tail and od accept.
const CountSuffixes = "bkKmMGTPEZY"

// ParseCount reads a decimal count that may end in one of the given suffix
// letters: b is 512, K and KiB are 1024, KB is 1000, and so on. Counts between
// 2^63 and 2^64, which coreutils accepts, come back as math.MaxInt64, and so do
// larger ones, with ErrCountRange.
func ParseCount(text, suffixes string) (int64, error) {
	text = strings.TrimPrefix(strings.TrimLeft(text, " \t\n"), "+")
	digits, suffix := chars.CutDigits(text)
	if digits == "" {
		if suffix == "" || !strings.Contains(suffixes, suffix[:1]) {
			return 0, ErrCountSyntax
		}
		digits = "1"
	}
	n, err := strconv.ParseUint(digits, 10, 64)
	base, power, ok := countMultiplier(suffix, suffixes)
	if !ok {
		return 0, ErrCountSuffix
	}
	for ; power > 0 && err == nil; power-- {
		if n > math.MaxUint64/base {
			err = ErrCountRange
		}
		n *= base
	}
	if err != nil {
		return math.MaxInt64, ErrCountRange
	}
	return int64(min(n, math.MaxInt64)), nil
}

func countMultiplier(suffix, allowed string) (base uint64, power int, ok bool) {
	switch {
	case suffix == "":
		return 1, 0, true
	case !strings.Contains(allowed, suffix[:1]):
		return 0, 0, false
	case suffix == "b":
		return 512, 1, true
	}
	power = strings.Index("KMGTPEZY", strings.ToUpper(suffix[:1])) + 1
	switch suffix[1:] {
	case "", "iB":
		return 1024, power, power > 0
	case "B", "D":
		return 1000, power, power > 0
	}
	return 0, 0, false
}

// Clamp turns a count into an int that small sums cannot overflow.
func Clamp(n int64) int { return int(min(n, math.MaxInt/4)) }

// The ends of the messages for a number that does not fit.
const (
	TooLarge   = ": Value too large for defined data type"
	OutOfRange = ": Numerical result out of range"
)

// Count reads an option's number, or ends the command with "problem: ‘text’".
func (c *Call) Count(text, suffixes string, least int64, problem string) int64 {
	n, err := ParseCount(text, suffixes)
	switch {
	case errors.Is(err, ErrCountRange):
		c.Fatalf(1, "%s: %s%s", problem, QuoteText(text), TooLarge)
	case err != nil:
		c.Fatalf(1, "%s: %s", problem, QuoteText(text))
	case n < least:
		c.Fatalf(1, "%s: %s%s", problem, QuoteText(text), OutOfRange)
	}
	return n
}
