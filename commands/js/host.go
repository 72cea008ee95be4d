package js

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"io/fs"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/commands/js/internal/engine"
	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/text/timefmt"
	"github.com/vbash-dev/vbash/vfs"
)

// host is the Go side of one program: all that the library in lib/ can reach.
type host struct {
	*tool.Call
	cfg     Config
	program program

	dir      string
	files    map[int]vfs.File
	lastFile int
	stdin    *tool.Reader
	captured [2][]byte // the last child's stdout and stderr
}

func (h *host) funcs() map[string]engine.Func {
	zone := h.Zone()
	funcs := map[string]engine.Func{
		"program": func(engine.Args) (any, error) { return toJSON(h.program) },
		"source":  func(engine.Args) (any, error) { return validText(h.Meter, []byte(h.program.source)), nil },
		"builtin": func(a engine.Args) (any, error) {
			source, err := library.ReadFile("lib/" + a.String(0) + ".js")
			return string(source), err
		},
		"exit": func(a engine.Args) (any, error) { h.Exit(a.Int(0) & 0xff); return nil, nil },
		"now":  func(engine.Args) (any, error) { return float64(h.Now().UnixMilli()), nil },
		"zone": func(a engine.Args) (any, error) {
			_, seconds := time.UnixMilli(int64(a.Int(0))).In(zone).Zone()
			return float64(seconds) * 1000, nil
		},
		"elapsed":     elapsedSince(time.Now()),
		"sleep":       h.sleep,
		"random":      h.random,
		"encode":      h.encode,
		"decode":      h.decode,
		"digest":      digest,
		"pbkdf2":      h.pbkdf2,
		"scrypt":      h.scrypt,
		"cipher":      h.cipher,
		"compress":    h.compress,
		"expand":      h.expand,
		"zoneAt":      zoneAt,
		"needRoom":    func(a engine.Args) (any, error) { h.Meter.Room(a.Int(0)); return nil, nil },
		"memoryLimit": func(engine.Args) (any, error) { return float64(h.Meter.Budget().Limits.Memory), nil },
		"memory":      func(engine.Args) (any, error) { return float64(h.Meter.Held()), nil },
		"pid":         func(engine.Args) (any, error) { pid, _ := h.System.Kernel().Self(); return float64(pid), nil },
		"tool":        h.callTool,
		"spawn":       h.spawn,
		"captured":    h.takeCaptured,
	}
	for name, f := range h.fileFuncs() {
		funcs[name] = h.withErrno(f)
	}
	return funcs
}

func toJSON(v any) (any, error) {
	data, err := json.Marshal(v)
	return string(data), err
}

// zoneAt takes a zone's name and a time, and returns its offset in milliseconds and its
// abbreviation, or nothing if there is no such zone.
func zoneAt(a engine.Args) (any, error) {
	if info, err := fs.Stat(timefmt.Database(), a.String(0)); err != nil || info.IsDir() {
		return nil, nil
	}
	name, seconds := time.UnixMilli(int64(a.Int(1))).In(timefmt.Zone(a.String(0))).Zone()
	return toJSON([]any{seconds * 1000, name})
}

func elapsedSince(start time.Time) engine.Func {
	return func(engine.Args) (any, error) { return time.Since(start).Seconds() * 1000, nil }
}

func (h *host) sleep(a engine.Args) (any, error) {
	h.Out.Flush()
	timer := time.NewTimer(time.Duration(min(a.Number(0), 1<<31) * float64(time.Millisecond)))
	defer timer.Stop()
	select {
	case <-timer.C:
	case <-h.Ctx.Done():
	}
	h.Meter.Check()
	return nil, nil
}

func (h *host) random(a engine.Args) (any, error) {
	h.Meter.Room(a.Int(0))
	data := make([]byte, a.Int(0))
	h.System.Random(data)
	return data, nil
}

func (h *host) callTool(a engine.Args) (any, error) {
	h.Out.Flush()
	output, err := h.cfg.Tool(h.Ctx, a.String(0), a.Bytes(1))
	h.Meter.Check()
	return string(output), err
}

// encode turns text into bytes, as leniently as Buffer.from does.
func (h *host) encode(a engine.Args) (any, error) {
	text := a.String(0)
	h.Meter.Room(2 * len(text))
	switch a.String(1) {
	case "hex":
		data, _ := hex.DecodeString(text) // what comes before a bad digit
		return data, nil
	case "base64", "base64url":
		text, _, _ = strings.Cut(text, "=")
		text = strings.Map(base64Digit, text)
		if len(text)%4 == 1 {
			text = text[:len(text)-1]
		}
		return base64.RawStdEncoding.DecodeString(text)
	}
	return []byte(text), nil
}

func base64Digit(r rune) rune {
	switch {
	case r == '-':
		return '+'
	case r == '_':
		return '/'
	case r == '+' || r == '/' || '0' <= r && r <= '9' || 'a' <= r|0x20 && r|0x20 <= 'z':
		return r
	}
	return -1
}

func (h *host) decode(a engine.Args) (any, error) {
	data := a.Bytes(0)
	h.Meter.Room(2 * len(data))
	switch a.String(1) {
	case "hex":
		return hex.EncodeToString(data), nil
	case "base64":
		return base64.StdEncoding.EncodeToString(data), nil
	case "base64url":
		return base64.RawURLEncoding.EncodeToString(data), nil
	}
	return validText(h.Meter, data), nil
}

// validText puts one U+FFFD for each byte, or beginning of a character, that is not UTF-8.
func validText(m *budget.Meter, data []byte) string {
	if utf8.Valid(data) {
		return string(data)
	}
	m.Room(budget.Mul(len(data), 3))
	var text bytes.Buffer
	for len(data) > 0 {
		m.Check()
		r, size := utf8.DecodeRune(data)
		for r == utf8.RuneError && size < len(data) && !utf8.FullRune(data[:size+1]) {
			size++
		}
		text.WriteRune(r)
		data = data[size:]
	}
	return text.String()
}
