package regex

import (
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/vbash-dev/vbash/internal/text/chars"
)

// stray is added to a byte that is no UTF-8 character, to tell it from any rune.
const stray = unicode.MaxRune + 1

// decode returns the character that starts b.
func decode(b []byte) (rune, int) {
	r, size := utf8.DecodeRune(b)
	if r == utf8.RuneError && size == 1 {
		return stray + rune(b[0]), 1
	}
	return r, size
}

// decodeLast returns the character that ends b.
func decodeLast(b []byte) (rune, int) {
	r, size := utf8.DecodeLastRune(b)
	if r == utf8.RuneError && size == 1 {
		return stray + rune(b[len(b)-1]), 1
	}
	return r, size
}

const allBits = ^uint64(0)

// bitmap is a set of bytes.
type bitmap [4]uint64

func (b *bitmap) has(c byte) bool { return b[c>>6]>>(c&63)&1 != 0 }
func (b *bitmap) add(c byte)      { b[c>>6] |= 1 << (c & 63) }

func (b *bitmap) addRange(lo, hi rune) {
	for c := lo; c <= hi; c++ {
		b.add(byte(c))
	}
}

func (b *bitmap) union(o bitmap) {
	for i := range b {
		b[i] |= o[i]
	}
}

func (b bitmap) and(o bitmap) bitmap {
	return bitmap{b[0] & o[0], b[1] & o[1], b[2] & o[2], b[3] & o[3]}
}

func (b bitmap) not() bitmap { return bitmap{^b[0], ^b[1], ^b[2], ^b[3]} }

// set is a set of characters. Those of one byte are in a bitmap. The others are
// described, never listed, so that [[:alpha:]] costs no more to compile than [a-z].
type set struct {
	low    bitmap
	ranges []rune // pairs of bounds
	tests  []func(rune) bool
	fold   bool
	negate bool
}

// hasWide reports whether the set has r, a character of more than one byte.
func (s *set) hasWide(r rune) bool {
	if r >= stray {
		return false
	}
	found := s.lists(r)
	if s.fold {
		for f := unicode.SimpleFold(r); !found && f != r; f = unicode.SimpleFold(f) {
			if f < utf8.RuneSelf {
				found = s.low.has(byte(f)) != s.negate
			} else {
				found = s.lists(f)
			}
		}
	}
	return found != s.negate
}

func (s *set) lists(r rune) bool {
	for i := 0; i < len(s.ranges); i += 2 {
		if s.ranges[i] <= r && r <= s.ranges[i+1] {
			return true
		}
	}
	for _, test := range s.tests {
		if test(r) {
			return true
		}
	}
	return false
}

// addRange adds lo to hi, where characters up to lastByte are single bytes.
func (s *set) addRange(lo, hi, lastByte rune) {
	s.low.addRange(lo, min(hi, lastByte))
	if hi > lastByte {
		s.ranges = append(s.ranges, lo, hi)
	}
}

func (s *set) addSet(o *set) {
	s.low.union(o.low)
	if o.negate || o.fold {
		s.tests = append(s.tests, o.hasWide)
		return
	}
	s.ranges = append(s.ranges, o.ranges...)
	s.tests = append(s.tests, o.tests...)
}

// foldCase adds the other case of each member. It comes before invert.
func (s *set) foldCase() {
	const letters = 1<<26 - 1
	both := (s.low[1]>>('A'-64) | s.low[1]>>('a'-64)) & letters
	s.low[1] |= both<<('A'-64) | both<<('a'-64)
	s.fold = true
}

func (s *set) invert(lastByte rune) {
	s.low, s.negate = s.low.not(), !s.negate
	if lastByte < utf8.RuneSelf {
		s.low[2], s.low[3] = 0, 0
	}
}

// class is a named set, such as [:alpha:].
type class struct {
	ascii string // pairs of bounds
	wide  func(rune) bool
}

func (c class) set(asciiOnly bool) *set {
	s := new(set)
	for i := 0; i < len(c.ascii); i += 2 {
		s.low.addRange(rune(c.ascii[i]), rune(c.ascii[i+1]))
	}
	if c.wide != nil && !asciiOnly {
		s.tests = []func(rune) bool{c.wide}
	}
	return s
}

// localeClass returns a class as glibc's UTF-8 locales define it.
func localeClass(name string) (class, bool) {
	switch name {
	case "alpha":
		return class{"AZaz", isAlnum}, true
	case "digit":
		return class{"09", nil}, true
	case "alnum":
		return class{"09AZaz", isAlnum}, true
	case "upper":
		return class{"AZ", isUpper}, true
	case "lower":
		return class{"az", isLower}, true
	case "space":
		return class{"\t\r  ", isSpace}, true
	case "blank":
		return class{"\t\t  ", func(r rune) bool { return isSpace(r) && unicode.Is(unicode.Zs, r) }}, true
	case "punct":
		return class{"!/:@[`{~", func(r rune) bool { return isGraph(r) && !isAlnum(r) }}, true
	case "print":
		return class{" ~", chars.IsPrintable}, true
	case "graph":
		return class{"!~", isGraph}, true
	case "cntrl":
		return class{"\x00\x1f\x7f\x7f", isControl}, true
	case "xdigit":
		return class{"09AFaf", nil}, true
	}
	return class{}, false
}

const asciiWord = "09AZ__az"

// unicodeClass returns a class as Perl and its kin define it for Unicode.
func unicodeClass(name string) (class, bool) {
	switch name {
	case "alpha", "alphabetic":
		return class{"AZaz", isAlphabetic}, true
	case "digit":
		return class{"09", unicode.IsDigit}, true
	case "space", "whitespace":
		return class{"\t\r  ", unicode.IsSpace}, true
	case "blank":
		return class{"\t\t  ", func(r rune) bool { return unicode.Is(unicode.Zs, r) }}, true
	case "punct":
		return class{"!/:@[`{~", unicode.IsPunct}, true
	case "word":
		return class{asciiWord, isUnicodeWord}, true
	case "ascii":
		return class{"\x00\x7f", nil}, true
	case "uppercase", "lowercase":
		name = name[:5]
	}
	return localeClass(name)
}

func isAlphabetic(r rune) bool {
	return unicode.IsLetter(r) || unicode.In(r, unicode.Nl, unicode.Other_Alphabetic, unicode.Other_Lowercase, unicode.Other_Uppercase)
}

func isAlnum(r rune) bool { return isAlphabetic(r) || unicode.IsDigit(r) }

func isUnicodeWord(r rune) bool { return isAlnum(r) || unicode.In(r, unicode.M, unicode.Pc) }

func isUpper(r rune) bool { return unicode.In(r, unicode.Lu, unicode.Lt, unicode.Other_Uppercase) }

func isLower(r rune) bool { return unicode.In(r, unicode.Ll, unicode.Other_Lowercase) }

// isSpace leaves out the spaces that do not break a line.
func isSpace(r rune) bool {
	return unicode.IsSpace(r) && r != 0x85 && r != 0xa0 && r != 0x2007 && r != 0x202f
}

func isControl(r rune) bool { return unicode.IsControl(r) || r == 0x2028 || r == 0x2029 }

func isGraph(r rune) bool { return chars.IsPrintable(r) && !isSpace(r) }

func isASCIIWord(c byte) bool { return c == '_' || chars.IsDigit(c) || chars.IsLetter(c) }

// property returns the set of a \p{name}, or nil.
func property(name string) *set {
	name = looseName(name)
	if key, value, ok := strings.Cut(strings.Replace(name, ":", "=", 1), "="); ok {
		switch key {
		case "sc", "scx", "script", "scriptextensions", "gc", "generalcategory":
			name = value
		}
	}
	var test func(rune) bool
	if table := propertyTables()[name]; table != nil {
		test = func(r rune) bool { return unicode.Is(table, r) }
	} else if name == "any" {
		test = func(rune) bool { return true }
	} else if c, ok := unicodeClass(name); ok {
		return c.set(false)
	} else {
		return nil
	}
	s := &set{tests: []func(rune) bool{test}}
	for c := range byte(utf8.RuneSelf) {
		if test(rune(c)) {
			s.low.add(c)
		}
	}
	return s
}

func looseName(name string) string {
	return strings.Map(func(r rune) rune {
		if r == ' ' || r == '_' || r == '-' {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
}

var propertyTables = sync.OnceValue(func() map[string]*unicode.RangeTable {
	all := map[string]*unicode.RangeTable{"l&": unicode.Categories["LC"]}
	for _, tables := range []map[string]*unicode.RangeTable{unicode.Categories, unicode.Scripts, unicode.Properties} {
		for name, table := range tables {
			all[looseName(name)] = table
		}
	}
	for alias, name := range unicode.CategoryAliases {
		all[looseName(alias)] = unicode.Categories[name]
	}
	return all
})
