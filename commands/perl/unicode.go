package perl

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/vbash-dev/vbash/internal/text/printf"
	"github.com/vbash-dev/vbash/internal/text/regex"
)

// Text is bytes, unless -C or "use utf8" makes the machine wide. Every string is then
// UTF-8, and a byte that comes from a source without a layer is one Latin-1 character.

// layers says which sources and streams are UTF-8. The bits are those of -C.
type layers int

const (
	layerStdin layers = 1 << iota
	layerStdout
	layerStderr
	layerRead
	layerWrite
	layerArguments
	layerLocale // The others count only in a UTF-8 locale.
	layerSource
	noLayer layers = 0
)

// parseLayers reads what follows -C.
func parseLayers(text string) (all layers, ok bool) {
	if n, err := strconv.ParseUint(text, 10, 7); err == nil {
		return layers(n), true
	}
	if text == "" {
		text = "SDL"
	}
	for _, letter := range strings.NewReplacer("S", "IOE", "D", "io").Replace(text) {
		i := strings.IndexRune("IOEioAL", letter)
		if i < 0 {
			return 0, false
		}
		all |= 1 << i
	}
	return all, true
}

func (m *machine) wide() bool { return m.layers != 0 }

// decode turns bytes from a source into a string.
func (m *machine) decode(s string, source layers) string {
	if !m.wide() || m.layers&source != 0 {
		return s
	}
	m.charge(2 * len(s))
	b := make([]byte, 0, len(s))
	for i := range len(s) {
		b = utf8.AppendRune(b, rune(s[i]))
	}
	return string(b)
}

// encode turns a string into the bytes for a stream.
func (m *machine) encode(s string, stream layers) string {
	if !m.wide() || m.layers&stream != 0 {
		return s
	}
	m.charge(len(s))
	b := make([]byte, 0, len(s))
	for _, r := range s {
		if r > unicode.MaxLatin1 {
			m.Eprintf("Wide character in print%s", m.where())
			return s
		}
		b = append(b, byte(r))
	}
	return string(b)
}

// write prints to the selected output, which -i makes a file.
func (m *machine) write(s string) {
	if m.edit != nil {
		m.out.String(m.encode(s, layerWrite))
	} else {
		m.out.String(m.encode(s, layerStdout))
	}
}

func (m *machine) regexFlags() regex.Flags {
	if m.wide() {
		return regex.Unicode
	}
	return regex.Bytes
}

func (m *machine) length(s string) int {
	if m.wide() {
		return utf8.RuneCountInString(s)
	}
	return len(s)
}

// first returns the first character of a string that is not empty, and its size.
func (m *machine) first(s string) (rune, int) {
	if m.wide() {
		return utf8.DecodeRuneInString(s)
	}
	return rune(s[0]), 1
}

// offset returns where the character with index n starts.
func (m *machine) offset(s string, n int) int {
	if !m.wide() {
		return min(n, len(s))
	}
	for i := range s {
		if n == 0 {
			return i
		}
		n--
	}
	return len(s)
}

func (m *machine) appendCharacter(b []byte, r rune) []byte {
	if m.wide() {
		return utf8.AppendRune(b, r)
	}
	return append(b, byte(r))
}

func (m *machine) character(code int) string {
	if code < 0 || code > unicode.MaxRune || code > unicode.MaxLatin1 && !m.wide() {
		m.Fatalf(fatal, "characters beyond \\xFF are not supported without -C; try -CSD")
	}
	return string(m.appendCharacter(nil, rune(code)))
}

func (m *machine) reversed(s string) string {
	m.charge(5 * len(s))
	if m.wide() {
		characters := []rune(s)
		slices.Reverse(characters)
		return string(characters)
	}
	b := []byte(s)
	slices.Reverse(b)
	return string(b)
}

func (m *machine) recaseWide(s string, upper, firstOnly bool) string {
	end := len(s)
	if firstOnly {
		end = m.offset(s, 1)
	}
	if upper {
		return strings.ReplaceAll(strings.ToUpper(s[:end]), "ß", "SS") + s[end:]
	}
	return strings.ToLower(s[:end]) + s[end:]
}

// padded is the format %s, whose width and precision count characters.
func (m *machine) padded(spec printf.Spec, s string) []byte {
	if spec.Prec >= 0 {
		s = s[:m.offset(s, spec.Prec)]
	}
	return spec.AppendPadded(m.Meter, nil, s, m.length(s))
}
