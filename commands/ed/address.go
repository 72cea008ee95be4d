package ed

import (
	"slices"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/internal/text/regex"
)

// take removes the command's next character if it is one of chars, and returns it or 0.
func (e *editor) take(chars string) byte {
	if e.rest == "" || strings.IndexByte(chars, e.rest[0]) < 0 {
		return 0
	}
	c := e.rest[0]
	e.rest = e.rest[1:]
	return c
}

// next removes the command's next character, which must be there.
func (e *editor) next(missing problem) byte {
	if e.rest == "" {
		panic(missing)
	}
	return e.take(e.rest[:1])
}

func (e *editor) number() (n int, ok bool) {
	rest := strings.TrimLeft(e.rest, "0123456789")
	if len(rest) == len(e.rest) {
		return 0, false
	}
	parsed, err := strconv.ParseInt(e.rest[:len(e.rest)-len(rest)], 10, 32)
	if err != nil {
		panic(problem("Number out of range"))
	}
	e.rest = rest
	return int(parsed), true
}

// readAddresses reads the addresses before a command, and keeps the last two.
func (e *editor) readAddresses() (list []int) {
	n, ok := e.address()
	for separator := e.take(",;%"); separator != 0; separator = e.take(",;%") {
		first, open := n, !ok
		if open && separator == ';' {
			first = e.current
		} else if open {
			first = 1
		}
		if separator == ';' {
			e.current = first
		}
		n, ok = e.address()
		if !ok && open {
			n = len(e.lines)
		} else if !ok {
			n = first
		}
		list, ok = []int{first}, true
	}
	if ok {
		list = append(list, n)
	}
	return list
}

// address reads one address with its offsets.
func (e *editor) address() (n int, ok bool) {
	e.rest = strings.TrimLeft(e.rest, " \t")
	n, ok = e.base()
	for {
		e.rest = strings.TrimLeft(e.rest, " \t")
		sign := e.take("+-")
		offset, given := e.number()
		if sign == 0 && !given {
			break
		} else if !given {
			offset = 1
		}
		if sign == '-' {
			offset = -offset
		}
		n, ok = n+offset, true
	}
	if n < 0 || n > len(e.lines) {
		panic(badAddress)
	}
	return n, ok
}

func (e *editor) base() (n int, ok bool) {
	c := e.take(".$/?'")
	switch c {
	case '.':
		return e.current, true
	case '$':
		return len(e.lines), true
	case '/', '?':
		return e.search(c), true
	case '\'':
		i := slices.Index(e.lines, e.marks[e.next("Invalid mark character")])
		if i < 0 {
			panic(badAddress)
		}
		return i + 1, true
	}
	if n, ok := e.number(); ok {
		return n, true
	}
	return e.current, false
}

// search finds the next line that matches, or for "?" the previous one, and wraps around.
func (e *editor) search(delimiter byte) int {
	text := e.patternText(delimiter)
	re := e.compile(text, e.take("I") != 0)
	n := e.current
	for range e.lines {
		e.Meter.Check()
		if delimiter == '/' {
			n = n%len(e.lines) + 1
		} else if n <= 1 {
			n = len(e.lines)
		} else {
			n--
		}
		if re.MatchString(e.Meter, e.lines[n-1].text) {
			return n
		}
	}
	panic(noMatch)
}

// patternText reads up to a delimiter that is neither escaped nor in brackets, or to the end.
func (e *editor) patternText(delimiter byte) string {
	text, i := e.rest, 0
	for ; i < len(text) && text[i] != delimiter; i++ {
		e.Meter.Check()
		if text[i] == '\\' {
			i++
		} else if text[i] == '[' {
			i += bracketLen(text[i:]) - 1
		}
	}
	e.rest = text[min(i+1, len(text)):]
	return text[:min(i, len(text))]
}

// bracketLen measures the bracket expression that text starts with.
func bracketLen(text string) int {
	rest := strings.TrimPrefix(strings.TrimPrefix(text[1:], "^"), "]")
	for rest != "" && rest[0] != ']' {
		if strings.HasPrefix(rest, "[:") {
			_, rest, _ = strings.Cut(rest, ":]")
		} else {
			rest = rest[1:]
		}
	}
	if rest == "" {
		panic(problem("Unbalanced brackets ([])"))
	}
	return len(text) - len(rest) + 1
}

// compile makes text the last pattern. An empty one stands for the last.
func (e *editor) compile(text string, ignoreCase bool) *regex.Regexp {
	if text == "" && e.pattern == nil {
		panic(problem("No previous pattern"))
	} else if text == "" {
		return e.pattern
	}
	syntax, flags := regex.Basic, regex.Flags(0)
	if e.Has("E") {
		syntax = regex.Extended
	}
	if ignoreCase {
		flags |= regex.IgnoreCase
	}
	if !e.UTF8() {
		flags |= regex.Bytes
	}
	re, err := regex.Compile(text, syntax, flags)
	if err != nil {
		panic(problem(err.Error()))
	}
	e.Meter.Room(re.Size())
	e.pattern = re
	return re
}

// span returns the lines that the command applies to, which are first to last if it names none.
func (e *editor) span(first, last int) (int, int) {
	if n := len(e.addresses); n > 0 {
		first, last = e.addresses[0], e.addresses[n-1]
	}
	if first < 1 || first > last || last > len(e.lines) {
		panic(badAddress)
	}
	return first, last
}

// position returns the command's last address, which may be 0.
func (e *editor) position(fallback int) int {
	if n := len(e.addresses); n > 0 {
		return e.addresses[n-1]
	}
	return fallback
}
