package ordjson

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/vbash-dev/vbash/internal/budget"
)

// Parse reads one JSON value. Like jq, it allows a byte order mark, and the
// numbers that [Number] does.
func Parse(data []byte) (Value, error) { return ParseString(nil, string(data)) }

// ParseString is Parse for a string, which the value may share. The meter may be nil.
func ParseString(m *budget.Meter, s string) (Value, error) {
	d := Decoder{Meter: m, window: s}
	v, err := d.Next()
	if errors.Is(err, io.EOF) {
		return Value{}, errors.New("Expected JSON value") //nolint:staticcheck // jq's words
	} else if err != nil {
		return Value{}, err
	}
	if _, err = d.Next(); err == nil {
		return Value{}, errors.New("Unexpected extra JSON values") //nolint:staticcheck // jq's words
	} else if !errors.Is(err, io.EOF) {
		return Value{}, err
	}
	return v, nil
}

// SyntaxError says what is wrong with the input, and where, in jq's words.
type SyntaxError struct {
	Message string
	Path    Value // in a stream of events, the path at which it happened
}

func (e *SyntaxError) Error() string { return e.Message }

// Decoder reads a sequence of JSON values. It reads no further
// than the value that it returns.
type Decoder struct {
	Meter  *budget.Meter // may be nil
	Fill   func() string // returns the next piece of input, or "" at its end; values share it
	Stream bool          // return [path, leaf] events, as jq --stream does
	Seq    bool          // each text follows an RS character, as in RFC 7464

	window       string // the piece being read
	pos          int
	line, column int // of the start of window, from 0
	started      bool
	ended        bool
	inSequence   bool // an RS was seen
	failures     int  // of quickly, in this piece

	next    Value // the last value, until a separator or a bracket places it
	hasNext bool
	open    []container
	stack   []Value // the elements, or keys and values, of the open containers
	events  eventState
}

// Unread returns the part of the last piece of input that was not used yet.
func (d *Decoder) Unread() string { return d.window[d.pos:] }

const recordSeparator = 0x1E

// endsWord marks the bytes that end a number or a keyword.
var endsWord = [256]bool{
	' ': true, '\t': true, '\r': true, '\n': true, '"': true,
	'[': true, ']': true, '{': true, '}': true, ',': true, ':': true,
}

// Next returns the next value, io.EOF, or a *SyntaxError. After an error it goes
// on at the next line.
func (d *Decoder) Next() (Value, error) {
	if !d.started {
		d.started = true
		if !d.skipByteOrderMark() {
			d.ended = true
			return Value{}, &SyntaxError{Message: "Malformed BOM"}
		}
	}
	for tokens := 0; ; tokens++ {
		if d.Stream {
			if v, ok := d.events.take(); ok {
				return v, nil
			}
		} else if d.hasNext && len(d.open) == 0 {
			d.hasNext = false
			return d.next, nil
		}
		if tokens&1023 == 0 {
			check(d.Meter)
		}
		if d.ended {
			return Value{}, io.EOF
		}
		if problem := d.token(); problem != "" {
			return Value{}, d.fail(problem)
		}
	}
}

func (d *Decoder) skipByteOrderMark() bool {
	const mark = "\xEF\xBB\xBF"
	for i := range len(mark) {
		if d.pos == len(d.window) && !d.refill() || d.window[d.pos] != mark[i] {
			return i == 0
		}
		d.pos++
		d.column--
	}
	return true
}

// refill moves on to the next piece of input, and reports whether there is one.
func (d *Decoder) refill() bool {
	if d.Fill == nil {
		return false
	}
	check(d.Meter)
	piece := d.Fill()
	if piece == "" {
		d.Fill = nil
		return false
	}
	d.line, d.column = d.position()
	d.window, d.pos, d.failures = piece, 0, 0
	return true
}

func (d *Decoder) position() (line, column int) {
	read := d.window[:d.pos]
	if last := strings.LastIndexByte(read, '\n'); last >= 0 {
		return d.line + strings.Count(read, "\n"), len(read) - last - 1
	}
	return d.line, d.column + len(read)
}

func (d *Decoder) fail(problem string) error {
	line, column := d.position()
	if d.ended {
		problem += " at EOF"
	}
	err := &SyntaxError{Message: fmt.Sprintf("%s at line %d, column %d", problem, line+1, column)}
	if d.Stream {
		err.Path = CopyArray(d.Meter, d.events.path)
	}
	d.open, d.stack, d.hasNext, d.events = d.open[:0], d.stack[:0], false, eventState{}
	switch {
	case d.ended:
	case d.Seq && d.window[d.pos-1] != recordSeparator:
		err.Message += " (need RS to resync)"
	case !d.Seq && d.window[d.pos-1] != '\n':
		_, rest, _ := strings.Cut(d.Unread(), "\n")
		d.pos = len(d.window) - len(rest)
	}
	return err
}

// token reads one token, and returns what is wrong with it, if anything.
func (d *Decoder) token() (problem string) {
	s, i := d.window, d.pos
	for i < len(s) && s[i] <= ' ' && endsWord[s[i]] {
		i++
	}
	d.pos = i
	if i == len(s) {
		if d.refill() {
			return ""
		}
		return d.end()
	}
	c := s[i]
	switch {
	case d.Seq && (c == recordSeparator || !d.inSequence):
		d.pos++
		d.inSequence = c == recordSeparator
		if d.unfinished() {
			return "Truncated value"
		}
		return ""
	case c == '"':
		return d.quoted()
	case (c == '{' || c == '[') && d.quickly():
		return ""
	case endsWord[c]:
		d.pos++
		return d.punctuation(c)
	}
	return d.word()
}

func (d *Decoder) unfinished() bool { return len(d.open) > 0 || len(d.events.path) > 0 }

func (d *Decoder) end() (problem string) {
	d.ended = true
	switch {
	case d.Seq && !d.inSequence:
		return "Unfinished abandoned text"
	case d.unfinished():
		return "Unfinished JSON term"
	}
	return ""
}

// quoted reads a string.
func (d *Decoder) quoted() (problem string) {
	d.pos++
	rest := d.window[d.pos:]
	if n := plainPrefix(rest); n < len(rest) && rest[n] == '"' {
		d.pos += n + 1
		return d.value(String(rest[:n]))
	}
	escaped := false
	raw := d.span(func(s string) int {
		for i := 0; i < len(s); i++ {
			switch {
			case d.Seq && s[i] == recordSeparator, s[i] == '"' && !escaped:
				return i
			case s[i] == '\\' || escaped:
				escaped = !escaped
			}
		}
		return len(s)
	})
	if d.ended {
		return "Unfinished string"
	}
	d.pos++
	if d.window[d.pos-1] == recordSeparator {
		return "Truncated value"
	}
	decoded, problem := unquote(d.Meter, raw)
	if problem != "" {
		return problem
	}
	return d.value(String(decoded))
}

// span reads a token that may run over several pieces, up to the byte at which
// length stops short.
func (d *Decoder) span(length func(string) int) string {
	var joined []byte
	for {
		rest := d.window[d.pos:]
		n := length(rest)
		d.pos += n
		if n < len(rest) && joined == nil {
			return rest[:n]
		}
		joined = append(Grow(d.Meter, joined, n), rest[:n]...)
		if n == len(rest) {
			d.ended = !d.refill()
		}
		if n < len(rest) || d.ended {
			return OwnString(joined).Str()
		}
	}
}

func (d *Decoder) wordLength(s string) int {
	for i := range len(s) {
		if endsWord[s[i]] || s[i] == recordSeparator && d.Seq {
			return i
		}
	}
	return len(s)
}

// word reads a number or a keyword, and the byte that ends it, since an error in
// that byte takes the word with it.
func (d *Decoder) word() (problem string) {
	v, problem := wordValue(d.span(d.wordLength))
	top := !d.unfinished()
	if problem == "" {
		problem = d.value(v)
	}
	cutShort := d.Seq && top && v.Kind() == KindNumber
	if d.ended {
		switch {
		case problem != "":
			return problem
		case cutShort:
			return "Potentially truncated top-level numeric value"
		}
		return d.end()
	}
	c := d.window[d.pos]
	d.pos++
	switch {
	case c == recordSeparator && cutShort:
		return "Potentially truncated top-level numeric value"
	case c == recordSeparator:
		return "Truncated value"
	case problem != "" || c <= ' ':
		return problem
	case c == '"' || top && (c == '[' || c == '{'):
		d.pos--
		return ""
	case top:
		d.hasNext = false
	}
	return d.punctuation(c)
}

func wordValue(word string) (v Value, problem string) {
	switch word {
	case "true":
		return Bool(true), ""
	case "false":
		return Bool(false), ""
	case "null":
		return Value{}, ""
	}
	if v, ok := Number(word); ok {
		return v, ""
	}
	switch {
	case word[0] == 't', word[0] == 'f', strings.HasPrefix(word, "nu"):
		return v, "Invalid literal"
	case word[0] == '\'':
		return v, `Invalid string literal; expected ", but got '`
	}
	if before, _, found := strings.Cut(word, "\x00"); found { // jq reads a number as a C string
		if v, ok := Number(before); ok {
			return v, ""
		}
	}
	return v, "Invalid numeric literal"
}
