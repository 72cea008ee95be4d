package rpc

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"sync"
	"unicode/utf8"

	"github.com/creachadair/jrpc2"
)

// lines is a channel of messages, one a line, that outlives a line which is too long.
type lines struct {
	in     *bufio.Reader
	most   int
	linger func() // is called at the end of the input

	mu  sync.Mutex
	out io.Writer
}

func newLines(in io.Reader, out io.Writer, most int, linger func()) *lines {
	return &lines{in: bufio.NewReaderSize(in, 64<<10), out: out, most: most, linger: linger}
}

func (l *lines) Close() error { return nil }

func (l *lines) Send(message []byte) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	_, err := l.out.Write(append(message, '\n'))
	return err
}

func (l *lines) Recv() ([]byte, error) {
	for {
		line, size, err := l.readLine()
		switch {
		case size > l.most:
			refusal, isAnswer := l.refuse(line, size)
			if isAnswer {
				return refusal, nil // The script that waits for it gets the error.
			}
			if err := l.Send(refusal); err != nil {
				return nil, err
			}
		case len(bytes.TrimSpace(line)) > 0:
			return line, nil
		case err != nil:
			l.linger()
			return nil, err
		}
	}
}

// readLine keeps no more of a line than the limit allows, and returns its whole size.
func (l *lines) readLine() (line []byte, size int, err error) {
	for {
		piece, err := l.in.ReadSlice('\n')
		size += len(bytes.TrimSuffix(piece, []byte{'\n'}))
		if len(line) <= l.most {
			line = append(line, piece...)
		}
		if err != bufio.ErrBufferFull {
			return line, size, err
		}
	}
}

// envelope finds the id of a message that cannot be parsed, if that comes before the content.
var envelope = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\s*\{[^{\[]*?"id"\s*:\s*(0|[1-9]\d*|"[\w-]*")\s*,(?:\s*"jsonrpc"\s*:\s*"2\.0"\s*,)?\s*("result"|"error")?`)
})

// refuse returns the error for a line that is too long, and whether that line answered a
// request of the server's.
func (l *lines) refuse(start []byte, size int) (refusal []byte, isAnswer bool) {
	id := []byte("null")
	if match := envelope().FindSubmatch(start[:min(len(start), 200)]); match != nil {
		id, isAnswer = match[1], match[2] != nil
	}
	const format = `{"jsonrpc":"2.0","id":%s,"error":{"code":%d,"message":"a message of %d bytes is over the limit of %d"}}`
	return fmt.Appendf(nil, format, id, jrpc2.InvalidRequest, size, l.most), isAnswer
}

// data is bytes on the wire: a string if they are UTF-8, and otherwise {"base64": "..."}.
type data []byte

type encoded struct {
	Base64 *[]byte `json:"base64"`
}

func (d data) MarshalJSON() ([]byte, error) {
	if utf8.Valid(d) && bytes.IndexByte(d, 0) < 0 { // A NUL would take six bytes.
		return json.Marshal(string(d))
	}
	return json.Marshal(encoded{(*[]byte)(&d)})
}

func (d *data) UnmarshalJSON(raw []byte) error {
	if raw[0] != '{' {
		var text string
		err := json.Unmarshal(raw, &text)
		*d = data(text)
		return err
	}
	var e encoded
	if err := json.Unmarshal(raw, &e); err != nil {
		return err
	}
	if e.Base64 == nil {
		return fmt.Errorf(`bytes must be a string or {"base64": "..."}`)
	}
	*d = *e.Base64
	return nil
}
