package encode

import (
	"encoding/binary"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/unicode/norm"
)

// charset reads and writes the characters of one encoding.
type charset struct {
	unit      int // the size of a code unit in UTF-16 and UTF-32; else 1
	most      rune
	table     *charmap.Charmap
	controls  bool // 0x80 to 0x9f are control characters, which the table lacks
	bigEndian bool
	marked    bool // a byte order mark may start the input, and does start the output
}

// charsetTables has each single-byte encoding under its names, the usual one first.
var charsetTables = []struct {
	names string
	table *charmap.Charmap
}{
	{"ISO-8859-2 LATIN2", charmap.ISO8859_2}, {"ISO-8859-3 LATIN3", charmap.ISO8859_3}, {"ISO-8859-4 LATIN4", charmap.ISO8859_4},
	{"ISO-8859-5 CYRILLIC", charmap.ISO8859_5}, {"ISO-8859-6 ARABIC", charmap.ISO8859_6}, {"ISO-8859-7 GREEK", charmap.ISO8859_7},
	{"ISO-8859-8 HEBREW", charmap.ISO8859_8}, {"ISO-8859-9 LATIN5", charmap.ISO8859_9}, {"ISO-8859-10 LATIN6", charmap.ISO8859_10},
	{"ISO-8859-13 LATIN7", charmap.ISO8859_13}, {"ISO-8859-14 LATIN8", charmap.ISO8859_14}, {"ISO-8859-15 LATIN9", charmap.ISO8859_15},
	{"ISO-8859-16 LATIN10", charmap.ISO8859_16},
	{"WINDOWS-874 CP874", charmap.Windows874}, {"WINDOWS-1250 CP1250", charmap.Windows1250}, {"WINDOWS-1251 CP1251", charmap.Windows1251},
	{"WINDOWS-1252 CP1252", charmap.Windows1252}, {"WINDOWS-1253 CP1253", charmap.Windows1253}, {"WINDOWS-1254 CP1254", charmap.Windows1254},
	{"WINDOWS-1256 CP1256", charmap.Windows1256}, {"WINDOWS-1257 CP1257", charmap.Windows1257},
	{"CP437 IBM437", charmap.CodePage437}, {"CP850 IBM850", charmap.CodePage850}, {"CP852 IBM852", charmap.CodePage852},
	{"CP866 IBM866", charmap.CodePage866}, {"CP037 IBM037", charmap.CodePage037}, {"CP1047 IBM1047", charmap.CodePage1047},
	{"KOI8-R", charmap.KOI8R}, {"MACINTOSH MAC", charmap.Macintosh},
}

const unicodeNames = "UTF-8 UTF-16 UTF-16LE UTF-16BE UTF-32 UTF-32LE UTF-32BE UCS-2 UCS-2LE UCS-2BE UCS-4 UCS-4LE UCS-4BE ASCII US-ASCII ISO-8859-1 LATIN1"

func plainName(name string) string {
	return strings.ToUpper(strings.ReplaceAll(strings.ReplaceAll(name, "-", ""), "_", ""))
}

// charsetNamed returns nil for a name that it does not know.
func charsetNamed(name string) *charset {
	name = plainName(name)
	base, big := strings.CutSuffix(name, "BE")
	base = strings.TrimSuffix(base, "LE")
	switch {
	case name == "UTF8":
		return &charset{unit: 1, most: unicode.MaxRune}
	case name == "ASCII" || name == "USASCII" || name == "ANSIX3.41968":
		return &charset{unit: 1, most: unicode.MaxASCII}
	case name == "ISO88591" || name == "LATIN1" || name == "L1":
		return &charset{unit: 1, most: unicode.MaxLatin1}
	case base == "UTF16":
		return &charset{unit: 2, most: unicode.MaxRune, bigEndian: big, marked: name == base}
	case base == "UCS2":
		return &charset{unit: 2, most: 0xffff, bigEndian: big}
	case base == "UTF32" || base == "UCS4":
		return &charset{unit: 4, most: unicode.MaxRune, bigEndian: big || name == "UCS4", marked: name == "UTF32"}
	}
	for _, row := range charsetTables {
		if isWordOf(plainName(row.names), name) {
			return &charset{unit: 1, table: row.table, controls: strings.HasPrefix(row.names, "ISO")}
		}
	}
	return nil
}

// keepsASCII reports whether ASCII text is written as it is.
func (s *charset) keepsASCII() bool {
	return s.unit == 1 && (s.table == nil || s.table.DecodeByte('A') == 'A')
}

const invalid rune = -1

// decode returns the first character, or invalid, and its size: 0 if data holds only a part of it.
func (s *charset) decode(data []byte) (rune, int) {
	r := rune(data[0])
	switch {
	case s.unit > 1:
		return s.decodeUnits(data)
	case s.controls && r >= 0x80 && r < 0xa0:
	case s.table != nil:
		r = s.table.DecodeByte(data[0])
		if r == utf8.RuneError {
			r = invalid
		}
	case s.most <= unicode.MaxLatin1 || r < utf8.RuneSelf:
		if r > s.most {
			r = invalid
		}
	case !utf8.FullRune(data):
		return invalid, 0
	default:
		if r, size := utf8.DecodeRune(data); size > 1 {
			return r, size
		}
		r = invalid
	}
	return r, 1
}

func (s *charset) order() binary.ByteOrder {
	if s.bigEndian {
		return binary.BigEndian
	}
	return binary.LittleEndian
}

func (s *charset) decodeUnits(data []byte) (rune, int) {
	if len(data) < s.unit {
		return invalid, 0
	}
	r := rune(s.order().Uint16(data))
	if s.unit == 4 {
		r = rune(s.order().Uint32(data))
	} else if r >= 0xd800 && r < 0xdc00 && s.most > 0xffff {
		if len(data) < 4 {
			return invalid, 0
		}
		r = utf16.DecodeRune(r, rune(s.order().Uint16(data[2:])))
		if r == utf8.RuneError {
			return invalid, 2
		}
		return r, 4
	}
	if !utf8.ValidRune(r) {
		r = invalid
	}
	return r, s.unit
}

// encode appends r, and reports whether the encoding has it.
func (s *charset) encode(dst []byte, r rune) ([]byte, bool) {
	switch {
	case s.controls && r >= 0x80 && r < 0xa0:
	case s.table != nil:
		b, ok := s.table.EncodeRune(r)
		r = rune(b)
		if !ok {
			return dst, false
		}
	case r > s.most:
		return dst, false
	case s.unit == 2 && r > 0xffff:
		high, low := utf16.EncodeRune(r)
		return s.appendUnit(s.appendUnit(dst, high), low), true
	case s.unit == 1 && s.most > unicode.MaxLatin1:
		return utf8.AppendRune(dst, r), true
	}
	return s.appendUnit(dst, r), true
}

func (s *charset) appendUnit(dst []byte, r rune) []byte {
	for i := range s.unit {
		if s.bigEndian {
			i = s.unit - 1 - i
		}
		dst = append(dst, byte(r>>(8*i)))
	}
	return dst
}

// standIns pairs characters that do not decompose with what glibc writes for them.
const standIns = ` «<< »>> ©(C) ®(R) µu ·. ¸, ÆAE æae ÐD ðd ×x ØO øo ÞTH þth ßss ẞSS ĐD đd ĦH ħh ıi ŁL łl ŊN ŋn ŒOE œoe ŦT ŧt ƒf` +
	` ‐- ‑- ‒- –- —-- ―- −- ‘' ’' ‚, ‛' “" ”" „,, ‟" †+ •o ‹< ›> ⁄/ €EUR £GBP ¥JPY ¢c ₹INR ™(TM) ←<- →-> ↔<-> ⇐<= ⇒=> ≤<= ≥>= ≠!=` +
	" ÷/ ±+- ¦| ¬! ´' ₩KRW ₪ILS ₱PHP ₴UAH ₺TL ₽RUB ¡! \u00ad- ˆ^ ˜~ ─- │| ┌+ ┐+ └+ ┘+ ├+ ┤+ ┬+ ┴+ ┼+ \u200b \u2060 \ufeff "

// transliterate returns ASCII that looks like r, or a question mark.
func transliterate(r rune) string {
	if _, rest, ok := strings.Cut(standIns, " "+string(r)); ok {
		text, _, _ := strings.Cut(rest, " ")
		return text
	}
	var text []byte
	for _, part := range norm.NFKD.String(string(r)) {
		switch {
		case part < utf8.RuneSelf:
			text = append(text, byte(part))
		case part == '⁄':
			text = append(text, '/')
		case !unicode.Is(unicode.Mn, part) || string(text) == " ":
			return "?"
		}
	}
	if unicode.Is(unicode.No, r) && strings.Contains(string(text), "/") {
		return " " + string(text) + " "
	}
	return string(text)
}
