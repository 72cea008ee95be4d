package glob

import (
	"strings"
	"unicode"
)

// charSet is a bracket expression.
type charSet struct {
	negated bool
	ranges  [][2]rune
	classes []string
}

// parseSet reads what follows a "[", and returns its size with the "]", or nil.
func parseSet(s string, flags Flags) (*charSet, int) {
	set := &charSet{negated: s != "" && (s[0] == '!' || s[0] == '^')}
	i := 0
	if set.negated {
		i++
	}
	for first := i; i < len(s); {
		if s[i] == ']' && i > first {
			return set, i + 1
		}
		if name, ok := enclosed(s[i:], ":"); ok {
			set.classes = append(set.classes, name)
			i += len(name) + 4
			continue
		}
		low, size := member(s[i:], flags)
		high := low
		i += size
		if i+1 < len(s) && s[i] == '-' && s[i+1] != ']' {
			high, size = member(s[i+1:], flags)
			i += 1 + size
		}
		set.ranges = append(set.ranges, [2]rune{low, high})
	}
	return nil, 0
}

// enclosed reads a name written as [:name:], with mark in place of the colon.
func enclosed(s, mark string) (string, bool) {
	if len(s) < 4 || s[0] != '[' || s[1] != mark[0] {
		return "", false
	}
	name, _, ok := strings.Cut(s[2:min(len(s), 32)], mark+"]")
	return name, ok
}

// characterNames has POSIX's names for the characters that are awkward inside brackets.
var characterNames = map[string]rune{
	"tab": '\t', "newline": '\n', "carriage-return": '\r', "space": ' ', "exclamation-mark": '!', "quotation-mark": '"',
	"number-sign": '#', "dollar-sign": '$', "percent-sign": '%', "ampersand": '&', "apostrophe": '\'', "left-parenthesis": '(',
	"right-parenthesis": ')', "asterisk": '*', "plus-sign": '+', "comma": ',', "hyphen": '-', "hyphen-minus": '-', "period": '.',
	"full-stop": '.', "slash": '/', "colon": ':', "semicolon": ';', "equals-sign": '=', "question-mark": '?', "backslash": '\\',
	"left-square-bracket": '[', "right-square-bracket": ']', "circumflex": '^', "underscore": '_', "grave-accent": '`', "tilde": '~',
}

// collatingElement returns the character of a [.name.], or for an unknown name one that matches nothing.
func collatingElement(name string, flags Flags) rune {
	if r, size := decode(name, flags); size == len(name) {
		return r
	} else if r, ok := characterNames[name]; ok {
		return r
	}
	return unicode.MaxRune + 1<<16
}

func member(s string, flags Flags) (rune, int) {
	for _, mark := range []string{".", "="} {
		if name, ok := enclosed(s, mark); ok && name != "" {
			return collatingElement(name, flags), len(name) + 4
		}
	}
	if s[0] == '\\' && len(s) > 1 {
		r, size := decode(s[1:], flags)
		return r, size + 1
	}
	return decode(s, flags)
}

func (set *charSet) has(r rune, fold bool) bool {
	for _, name := range set.classes {
		if inClass(name, r) {
			return !set.negated
		}
	}
	for _, span := range set.ranges {
		in := func(r rune) bool { return span[0] <= r && r <= span[1] }
		if in(r) || fold && (in(unicode.ToLower(r)) || in(unicode.ToUpper(r))) {
			return !set.negated
		}
	}
	return set.negated
}

func inClass(name string, r rune) bool {
	digit := '0' <= r && r <= '9'
	switch name {
	case "alpha":
		return unicode.IsLetter(r)
	case "digit":
		return digit
	case "alnum":
		return digit || unicode.IsLetter(r)
	case "word":
		return digit || r == '_' || unicode.IsLetter(r)
	case "upper":
		return unicode.IsUpper(r)
	case "lower":
		return unicode.IsLower(r)
	case "space":
		return unicode.IsSpace(r) && r != 0xa0 && r != 0x85
	case "blank":
		return r == '\t' || unicode.Is(unicode.Zs, r) && r != 0xa0
	case "punct":
		return unicode.IsPunct(r) || unicode.IsSymbol(r)
	case "cntrl":
		return unicode.IsControl(r)
	case "print":
		return unicode.IsGraphic(r)
	case "graph":
		return unicode.IsGraphic(r) && !unicode.IsSpace(r)
	case "xdigit":
		return digit || 'a' <= r|0x20 && r|0x20 <= 'f'
	case "ascii":
		return r < 0x80
	}
	return false
}
