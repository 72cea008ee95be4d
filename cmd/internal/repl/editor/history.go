package editor

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const maxHistory = 1000

// history is the lines entered so far, oldest first. Its file is a convenience, so
// failing to read or write it is no error.
type history struct {
	file  string
	lines []string
}

func loadHistory(file string) *history {
	data, _ := os.ReadFile(file)
	h := &history{file: file, lines: strings.FieldsFunc(string(data), func(r rune) bool { return r == '\n' })}
	if len(h.lines) > 2*maxHistory {
		h.lines = slices.Clone(h.lines[len(h.lines)-maxHistory:])
		_ = os.WriteFile(file, []byte(strings.Join(h.lines, "\n")+"\n"), 0o600)
	}
	return h
}

// Add ignores term.Terminal's offer, which includes abandoned lines.
func (h *history) Add(string)      {}
func (h *history) Len() int        { return len(h.lines) }
func (h *history) At(i int) string { return h.lines[len(h.lines)-1-i] }

func (h *history) remember(line string) {
	if strings.TrimSpace(line) == "" || h.Len() > 0 && h.At(0) == line {
		return
	}
	h.lines = append(h.lines, line)
	if h.file == "" {
		return
	}
	_ = os.MkdirAll(filepath.Dir(h.file), 0o700)
	if f, err := os.OpenFile(h.file, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600); err == nil {
		_, _ = f.WriteString(line + "\n")
		_ = f.Close()
	}
}
