package find

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/vfs"
)

// itemReader splits the input of xargs into items.
type itemReader struct {
	c          *tool.Call
	r          *tool.Reader
	delimiter  int // negative for blanks and quotes
	wholeLines bool
	stopAt     string
	limit      int    // an item must be shorter than this
	problem    string // why the input ended early

	item      []byte
	quote     byte
	escaped   bool
	started   bool // an item is under way, though it may still be empty
	warnedNUL bool
}

func parseDelimiter(c *tool.Call, text string) int {
	if len(text) == 1 {
		return int(text[0])
	}
	escape, ok := strings.CutPrefix(text, `\`)
	if !ok {
		c.Fatalf(1, "Invalid input delimiter specification %s: the delimiter must be either a single character or an escape sequence starting with \\.", text)
	}
	if i := strings.IndexByte(`abfnrtv\`, escape[0]); i >= 0 {
		return int("\a\b\f\n\r\t\v\\"[i])
	}
	base := 8
	if hex, ok := strings.CutPrefix(escape, "x"); ok {
		escape, base = hex, 16
	}
	n, err := strconv.ParseUint(escape, base, 8)
	if err != nil {
		c.Fatalf(1, "Invalid escape sequence %s in input delimiter specification.", text)
	}
	return int(n)
}

// next returns an item, and whether it ends a line for -L.
func (in *itemReader) next() (item string, endsLine, ok bool) {
	in.item, in.started = in.item[:0], false
	for done := false; !done; {
		in.c.Meter.Check()
		data := in.r.Peek()
		if data == nil {
			if !in.atEnd() {
				return "", false, false
			}
			break
		}
		var used int
		used, done, endsLine = in.scan(data[:min(len(data), 32<<10)])
		in.r.Skip(used)
		if len(in.item) >= in.limit {
			in.problem = "argument line too long"
		}
		if in.problem != "" {
			return "", false, false
		}
	}
	if nul := bytes.IndexByte(in.item, 0); nul >= 0 {
		in.item = in.item[:nul]
		if !in.warnedNUL && in.delimiter < 0 {
			in.c.Errorf("WARNING: a NUL character occurred in the input.  It cannot be passed through in the argument list.  Did you mean to use the --null option?")
		}
		in.warnedNUL = true
	}
	return string(in.item), endsLine, in.delimiter >= 0 || in.stopAt == "" || string(in.item) != in.stopAt
}

// atEnd reports whether the end of the input finishes an item.
func (in *itemReader) atEnd() bool {
	if err := in.r.Err(); err != nil {
		in.problem = "read error: " + vfs.Reason(err)
	}
	in.checkQuote()
	return in.problem == "" && len(in.item) > 0
}

func (in *itemReader) checkQuote() {
	if in.quote != 0 {
		kind := "double"
		if in.quote == '\'' {
			kind = "single"
		}
		in.problem = "unmatched " + kind + " quote; by default quotes are special to xargs unless you use the -0 option"
	}
}

// scan adds to the item from data, up to the item's end if that is in it.
func (in *itemReader) scan(data []byte) (used int, done, endsLine bool) {
	if in.delimiter >= 0 {
		part, _, found := bytes.Cut(data, []byte{byte(in.delimiter)})
		in.item = append(in.item, part...)
		return min(len(part)+1, len(data)), found, true
	}
	for i, b := range data {
		switch {
		case b > '\'' && b != '\\' || in.escaped:
			in.escaped = false
		case in.quote != 0 && b == '\n':
			in.checkQuote()
			return i, true, true
		case in.quote != 0 && b == in.quote:
			in.quote = 0
			continue
		case in.quote != 0:
		case !in.started && (b == ' ' || b >= '\t' && b <= '\r'):
			continue
		case b == '\n' || (b == ' ' || b == '\t') && !in.wholeLines:
			return i + 1, true, b == '\n'
		case b == '\\':
			in.escaped, in.started = true, true
			continue
		case b == '\'' || b == '"':
			in.quote, in.started = b, true
			continue
		}
		in.item, in.started = append(in.item, b), true
	}
	return len(data), false, false
}
