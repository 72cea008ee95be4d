package fileutil

import (
	"cmp"
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/text/chars"
)

// The ways in which ParseSize fails.
var (
	ErrNotSize  = errors.New("invalid size")
	ErrSuffix   = errors.New("invalid suffix")
	ErrTooLarge = errors.New("size too large")
)

// ParseSize reads a size such as 10, 4K, 2MB or GiB.
func ParseSize(text string) (int64, error) {
	digits, suffix := chars.CutDigits(text)
	base, power := int64(1024), 0
	if suffix != "" {
		power = 1 + strings.IndexByte("KMGTPEZY", suffix[0]&^0x20)
		if suffix[1:] == "B" {
			base = 1000
		} else if suffix[1:] != "" && suffix[1:] != "iB" {
			power = 0
		}
	}
	switch {
	case digits == "" && power == 0:
		return 0, ErrNotSize
	case suffix != "" && power == 0:
		return 0, ErrSuffix
	}
	n, err := strconv.ParseInt(cmp.Or(digits, "1"), 10, 64)
	for ; power > 0 && n <= math.MaxInt64/base; power-- {
		n *= base
	}
	if err != nil || power > 0 {
		return 0, ErrTooLarge
	}
	return n, nil
}

// Scale is a way to print sizes: in a fixed unit, or in the one that fits each.
type Scale struct {
	Unit   int64  // bytes in the unit; for Fit, 1024 or 1000
	Suffix string // follows each number
	Fit    bool
}

// The scales that options name.
var (
	Bytes     = Scale{Unit: 1}
	Kibibytes = Scale{Unit: 1024}
	Human     = Scale{Unit: 1024, Fit: true}
	SI        = Scale{Unit: 1000, Fit: true}
)

func parseScale(text string) (Scale, error) {
	switch text {
	case "human-readable":
		return Human, nil
	case "si":
		return SI, nil
	}
	text = strings.TrimPrefix(text, "'")
	unit, err := ParseSize(text)
	if err != nil || unit == 0 {
		return Scale{}, cmp.Or(err, ErrNotSize)
	}
	scale := Scale{Unit: unit}
	if text[0] > '9' {
		scale.Suffix = strings.Replace(strings.ToUpper(text[:1])+text[1:], "KB", "kB", 1)
	}
	return scale, nil
}

// ScaleOption reads the argument of --block-size, or ends the command with status.
func ScaleOption(c *tool.Call, option, text string, status int) Scale {
	scale, err := parseScale(text)
	if err != nil {
		BadSize(c, option, text, err, status)
	}
	return scale
}

// BadSize ends the command for an option whose argument ParseSize refused.
func BadSize(c *tool.Call, option, text string, err error, status int) {
	switch {
	case errors.Is(err, ErrSuffix):
		c.Fatalf(status, "invalid suffix in %s argument '%s'", option, text)
	case errors.Is(err, ErrTooLarge):
		c.Fatalf(status, "%s argument '%s' too large", option, text)
	}
	c.Fatalf(status, "invalid %s argument '%s'", option, text)
}

// DefaultScale returns the scale that the command's own variable or BLOCK_SIZE
// sets, and whether one does.
func DefaultScale(c *tool.Call, variable string) (Scale, bool) {
	if scale, err := parseScale(cmp.Or(c.Getenv(variable), c.Getenv("BLOCK_SIZE"))); err == nil {
		return scale, true
	}
	if _, posix := c.LookupEnv("POSIXLY_CORRECT"); posix {
		return Scale{Unit: 512}, false
	}
	return Kibibytes, false
}

// Format prints a size in bytes, rounding up.
func (s Scale) Format(size int64) string {
	if !s.Fit {
		return strconv.FormatInt(CeilDiv(size, s.Unit), 10) + s.Suffix
	}
	if size < s.Unit {
		return strconv.FormatInt(size, 10)
	}
	letters, unit := "KMGTPE", s.Unit
	if s.Unit == 1000 {
		letters = "kMGTPE"
	}
	for CeilDiv(size, unit) >= s.Unit {
		letters, unit = letters[1:], unit*s.Unit
	}
	if tenths := size/unit*10 + int64((uint64(size%unit)*10+uint64(unit)-1)/uint64(unit)); tenths < 100 {
		return strconv.FormatInt(tenths/10, 10) + "." + strconv.FormatInt(tenths%10, 10) + letters[:1]
	}
	return strconv.FormatInt(CeilDiv(size, unit), 10) + letters[:1]
}
