package yamldoc

import (
	"math"
	"math/big"
	"strconv"
	"strings"
	"time"
)

// longestNumber bounds the conversion of numbers, which cannot be stopped.
const longestNumber = 1000

// KindOf returns what a scalar without quotes is.
func KindOf(text string) Kind {
	switch text {
	case "", "~", "null", "Null", "NULL":
		return Null
	case "true", "True", "TRUE", "false", "False", "FALSE":
		return Bool
	case "<<":
		return Merge
	}
	if text[0] > '9' || text[0] < '+' || len(text) > longestNumber {
		return String
	}
	if _, ok := ParseTime(text); ok {
		return Time
	}
	if strings.Trim(text, "0123456789") == "" {
		return Int
	}
	if _, ok := ParseInt(text); ok {
		return Int
	}
	if _, ok := ParseFloat(text); ok {
		return Float
	}
	return String
}

// ParseInt reads an integer in any of YAML's spellings. A leading zero does not make it octal.
func ParseInt(text string) (*big.Int, bool) {
	if len(text) > longestNumber {
		return nil, false
	}
	text = strings.ReplaceAll(text, "_", "")
	if strings.ContainsAny(text, "xXoObB") {
		return new(big.Int).SetString(text, 0)
	}
	return new(big.Int).SetString(text, 10)
}

// ParseFloat reads any number.
func ParseFloat(text string) (float64, bool) {
	switch strings.TrimPrefix(text, "+") {
	case ".inf", ".Inf", ".INF":
		return math.Inf(1), true
	case "-.inf", "-.Inf", "-.INF":
		return math.Inf(-1), true
	case ".nan", ".NaN", ".NAN":
		return math.NaN(), true
	}
	if strings.Trim(text, "0123456789_.eE+-") == "" {
		f, err := strconv.ParseFloat(strings.ReplaceAll(text, "_", ""), 64)
		return f, err == nil
	}
	n, ok := ParseInt(text)
	if !ok {
		return 0, false
	}
	f, _ := n.Float64() // the nearest will do
	return f, true
}

// ParseTime reads a date, with or without a time.
func ParseTime(text string) (time.Time, bool) {
	if len(text) >= len("2006-1-2") && len(text) < 50 && text[4] == '-' {
		for _, layout := range [...]string{"2006-1-2", "2006-1-2T15:4:5Z07:00", "2006-1-2t15:4:5Z07:00", "2006-1-2 15:4:5"} {
			if t, err := time.Parse(layout, text); err == nil {
				return t, true
			}
		}
	}
	return time.Time{}, false
}

// IsOldBool reports whether a reader of YAML 1.1 takes text for a boolean, though we do not.
func IsOldBool(text string) bool {
	return len(text) <= len("yes") && text != "" && strings.Contains(" y yes n no on off ", " "+strings.ToLower(text)+" ")
}
