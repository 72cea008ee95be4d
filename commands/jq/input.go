package jq

import (
	"bytes"
	"errors"
	"io"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/jqeval"
	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/text/ordjson"
	"github.com/vbash-dev/vbash/vfs"
)

// input reads the files as one stream, so that a value may span two, as in jq.
type input struct {
	runner   *jqeval.Runner // is told of each piece, since values share it
	call     *tool.Call
	settings *settings
	waiting  []string // the files not yet opened
	reader   *tool.Reader
	decoder  ordjson.Decoder
	failed   bool // a file could not be read
	slurped  bool

	name   string
	lines  int    // of the file, in the pieces before this one
	piece  string // the last piece that was read
	unread string // with -R, what is left of it
}

// pieceSize bounds how much input one kept string can keep alive.
const pieceSize = 16 << 10

func (in *input) start(c *tool.Call, s *settings) {
	in.call, in.settings, in.waiting = c, s, s.files
	if len(s.files) == 0 {
		in.waiting = []string{"-"}
	}
	in.decoder = ordjson.Decoder{Meter: c.Meter, Fill: in.fill, Stream: s.stream || s.streamErrors, Seq: s.seq}
}

// fill returns the next piece of input, which ends at a line's end if it can.
func (in *input) fill() string {
	in.lines, in.piece = in.lines+strings.Count(in.piece, "\n"), ""
	for in.reader != nil || in.open() {
		data := in.reader.Peek()
		if data == nil {
			in.close()
			continue
		}
		if len(data) > pieceSize {
			data = data[:pieceSize]
			if i := bytes.LastIndexByte(data, '\n'); i >= 0 {
				data = data[:i+1]
			}
		}
		in.call.Meter.Alloc(len(data))
		in.piece = string(data)
		if in.runner != nil {
			in.runner.Reading(in.piece)
		}
		in.reader.Skip(len(data))
		break
	}
	return in.piece
}

func (in *input) open() bool {
	for len(in.waiting) > 0 {
		name := in.waiting[0]
		in.waiting, in.name, in.lines = in.waiting[1:], name, 0
		if name == "-" {
			in.name = "<stdin>"
		}
		var err error
		if in.reader, err = in.call.Open(name); err == nil {
			return true
		}
		in.failed = true
		in.call.Errorf("error: Could not open file %s: %s", name, vfs.Reason(err))
	}
	return false
}

func (in *input) close() {
	if err := in.reader.Err(); err != nil {
		in.failed = true
		in.call.Errorf("error: %s", vfs.Reason(err))
	}
	in.reader.Close()
	in.reader = nil
}

// Next returns the next input.
func (in *input) Next() (ordjson.Value, error) {
	switch s := in.settings; {
	case in.slurped:
		return ordjson.Value{}, io.EOF
	case s.rawInput:
		in.slurped = s.slurp
		return in.text(s.slurp)
	case !s.slurp:
		return in.value()
	}
	var all []ordjson.Value
	for {
		v, err := in.value()
		switch {
		case err == nil:
			all = append(ordjson.Grow(in.call.Meter, all, 1), v)
		case errors.Is(err, io.EOF):
			in.slurped = true
			return ordjson.ArrayOf(all...), nil
		case in.settings.seq:
			in.call.Errorf("ignoring parse error: %s", err)
		default:
			return v, err
		}
	}
}

func (in *input) value() (ordjson.Value, error) {
	v, err := in.decoder.Next()
	if err != nil && in.settings.streamErrors {
		if syntax, ok := errors.AsType[*ordjson.SyntaxError](err); ok {
			return ordjson.ArrayOf(ordjson.String(syntax.Message), syntax.Path), nil
		}
	}
	return v, err
}

// text returns the next line, or with whole all the input.
func (in *input) text(whole bool) (ordjson.Value, error) {
	m := in.call.Meter
	var joined []byte
	for found := false; !found; {
		if in.unread == "" {
			in.unread = in.fill()
			if in.unread == "" {
				break
			}
		}
		part := in.unread
		in.unread = ""
		if !whole {
			part, in.unread, found = strings.Cut(part, "\n")
		}
		if found && joined == nil {
			return ordjson.String(ordjson.Repair(m, part)), nil
		}
		joined = append(ordjson.Grow(m, joined, len(part)), part...)
	}
	if joined == nil && !whole {
		return ordjson.Value{}, io.EOF
	}
	return ordjson.String(ordjson.Repair(m, ordjson.OwnString(joined).Str())), nil
}

// Position returns the file being read, and its line. jq reads a line at a time,
// so the line that holds the end of the last value counts if it is whole.
func (in *input) Position() (name ordjson.Value, line int) {
	if in.name == "" {
		return ordjson.Value{}, 0
	}
	unread := in.decoder.Unread()
	if in.settings.rawInput {
		unread = in.unread
	}
	read := in.piece[:max(len(in.piece)-len(unread), 0)]
	line = in.lines + strings.Count(read, "\n")
	if !strings.HasSuffix(read, "\n") && strings.Contains(unread, "\n") {
		line++
	}
	return ordjson.String(ordjson.Repair(in.call.Meter, in.name)), line
}

func (in *input) where() string {
	name, line := in.Position()
	if name.IsNull() {
		return "<unknown>"
	}
	return name.Str() + ":" + strconv.Itoa(line)
}
