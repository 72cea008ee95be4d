package encode

import (
	"math"
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/tool"
)

// ddOperands is what dd was asked to do.
type ddOperands struct {
	text map[string]string // the last value of each operand
	set  map[string]bool   // the words of the lists, as "conv=sync"

	ibs, obs, cbs     int64
	limit, skip, seek int64 // in bytes
}

const (
	ddConversions = "block unblock lcase ucase swab sync notrunc nocreat excl sparse noerror fsync fdatasync"
	ddFlags       = "append fullblock count_bytes skip_bytes seek_bytes binary text direct dsync sync nonblock noatime nocache noctty"
	ddUnsupported = "ascii ebcdic ibm directory nofollow"
)

func isWordOf(list, word string) bool { return slices.Contains(strings.Fields(list), word) }

func parseDdOperands(c *tool.Call) ddOperands {
	o := ddOperands{text: map[string]string{}, set: map[string]bool{}}
	for _, operand := range c.Operands {
		name, value, ok := strings.Cut(operand, "=")
		switch name {
		case "conv":
			o.addWords(c, name, value, ddConversions, "conversion")
		case "iflag":
			o.addWords(c, name, value, ddFlags, "input flag")
		case "oflag":
			o.addWords(c, name, value, ddFlags, "output flag")
		case "status":
			o.addWords(c, name, value, "none noxfer progress", "status level")
		case "iseek":
			name = "skip"
		case "oseek":
			name = "seek"
		default:
			ok = ok && isWordOf("if of bs ibs obs cbs count skip seek", name)
		}
		o.text[name] = value
		if !ok {
			c.Exit(c.UsageError("unrecognized operand %s", tool.QuoteText(operand)))
		}
	}
	for _, pair := range [][2]string{{"block", "unblock"}, {"lcase", "ucase"}, {"excl", "nocreat"}} {
		if o.set["conv="+pair[0]] && o.set["conv="+pair[1]] {
			c.Fatalf(1, "cannot combine %s and %s", pair[0], pair[1])
		}
	}
	o.ibs, o.obs = o.number(c, "bs", o.number(c, "ibs", 512, 1), 1), o.number(c, "bs", o.number(c, "obs", 512, 1), 1)
	o.cbs = o.number(c, "cbs", 0, 1)
	if !o.set["conv=block"] && !o.set["conv=unblock"] {
		o.cbs = 0
	}
	o.limit = o.extent(c, "count", "iflag=count_bytes", o.ibs, math.MaxInt64)
	o.skip = o.extent(c, "skip", "iflag=skip_bytes", o.ibs, 0)
	o.seek = o.extent(c, "seek", "oflag=seek_bytes", o.obs, 0)
	return o
}

func (o ddOperands) addWords(c *tool.Call, name, list, known, what string) {
	for word := range strings.SplitSeq(list, ",") {
		if isWordOf(ddUnsupported, word) {
			c.Fatalf(1, "%s=%s is not supported", name, word)
		} else if !isWordOf(known, word) {
			c.Exit(c.UsageError("invalid %s: %s", what, tool.QuoteText(word)))
		}
		o.set[name+"="+word] = true
	}
}

// extent returns in bytes an operand that counts blocks, unless it ends in B or flag is set.
func (o ddOperands) extent(c *tool.Call, name, flag string, blockSize, fallback int64) int64 {
	n := o.number(c, name, -1, 0)
	switch {
	case n < 0:
		return fallback
	case o.set[flag] || strings.HasSuffix(o.text[name], "B"):
		return n
	}
	return product(n, blockSize)
}

func product(a, b int64) int64 {
	if b != 0 && a > math.MaxInt64/b {
		return math.MaxInt64
	}
	return a * b
}

func (o ddOperands) number(c *tool.Call, name string, fallback, least int64) int64 {
	text, ok := o.text[name]
	if !ok {
		return fallback
	}
	total := int64(1)
	for factor := range strings.SplitSeq(text, "x") {
		if digits := strings.TrimRight(factor, "cwB"); len(digits) == len(factor)-1 && strings.Trim(digits, decimal) == "" {
			factor = digits
			if strings.Contains(text, digits+"w") {
				total = product(total, 2)
			}
		}
		n, err := tool.ParseCount(factor, "bEGkKMPTYZ")
		total = product(total, n)
		if total == math.MaxInt64 {
			c.Fatalf(1, "invalid number: %s%s", tool.QuoteText(text), tool.TooLarge)
		} else if err != nil || total < least {
			c.Fatalf(1, "invalid number: %s", tool.QuoteText(text))
		}
	}
	return total
}
