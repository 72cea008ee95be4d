// Package editor shares one terminal between line editing and the commands that run
// between prompts.
package editor

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"sync"

	"golang.org/x/term"
)

// ErrInterrupt is the error of a line that Ctrl-C abandoned.
var ErrInterrupt = errors.New("interrupt")

// Completer returns the words that could replace line[start:], where line is the
// text before the cursor.
type Completer func(line string) (start int, words []string)

// Editor reads lines from a terminal.
type Editor struct {
	in, out  *os.File
	keyboard *keyboard
	keys     *keys
	terminal *term.Terminal
	history  *history
	prompt   string

	mu      sync.Mutex
	editing bool
	isRaw   bool // the terminal adds no CR to a newline
	midLine bool // the last output did not end its line
}

// New returns an editor that keeps its history in historyFile, unless that is empty.
func New(in, out *os.File, historyFile string, complete Completer) *Editor {
	e := &Editor{in: in, out: out, keyboard: newKeyboard(in), history: loadHistory(historyFile)}
	e.keys = &keys{keyboard: e.keyboard}
	e.terminal = term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{e.keys, out}, "")
	e.terminal.History = e.history
	e.terminal.AutoCompleteCallback = func(line string, cursor int, key rune) (string, int, bool) {
		if key != '\t' {
			return "", 0, false
		}
		head := e.complete(line[:cursor], complete)
		return head + line[cursor:], len(head), true
	}
	return e
}

// ReadLine returns the next line, io.EOF or ErrInterrupt. pasted is true for a line
// of a paste that the user has not yet confirmed with Enter.
func (e *Editor) ReadLine(prompt string) (line string, pasted bool, err error) {
	e.EndLine()
	restore, err := e.raw()
	if err != nil {
		return "", false, err
	}
	defer restore()
	_ = e.terminal.SetSize(e.size()) // a failed write shows in ReadLine
	e.prompt = prompt
	e.terminal.SetPrompt(prompt)
	e.terminal.SetBracketedPasteMode(true)
	defer e.terminal.SetBracketedPasteMode(false)
	e.setEditing(true)
	defer e.setEditing(false)

	line, err = e.terminal.ReadLine()
	pasted = errors.Is(err, term.ErrPasteIndicator)
	if pasted {
		err = nil
	}
	if e.keys.interrupted {
		e.keys.interrupted = false
		return "", false, ErrInterrupt
	}
	e.history.remember(line)
	return line, pasted, err
}

// ReadKey shows a question, unless it is empty, and waits for one key.
func (e *Editor) ReadKey(ctx context.Context, question string) (byte, error) {
	restore, err := e.raw()
	if err != nil {
		return 0, err
	}
	defer restore()
	if question != "" {
		e.WriteLine(question)
	}
	var key [1]byte
	_, err = e.keyboard.read(ctx, key[:])
	return key[0], err
}

func (e *Editor) raw() (restore func(), err error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	state, err := term.MakeRaw(int(e.in.Fd()))
	e.isRaw = err == nil
	return func() {
		e.mu.Lock()
		defer e.mu.Unlock()
		e.isRaw = false
		_ = term.Restore(int(e.in.Fd()), state)
	}, err
}

func (e *Editor) size() (width, height int) {
	if width, height, err := term.GetSize(int(e.out.Fd())); err == nil && width > 0 {
		return width, height
	}
	return 80, 24
}

func (e *Editor) setEditing(editing bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.editing = editing
}

// Write shows output. While a line is being edited, it goes above that line.
func (e *Editor) Write(p []byte) (int, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.write(p)
}

func (e *Editor) write(p []byte) (int, error) {
	if e.editing {
		return e.terminal.Write(p)
	}
	if len(p) > 0 {
		e.midLine = p[len(p)-1] != '\n'
	}
	if e.isRaw {
		_, err := e.out.Write(bytes.ReplaceAll(p, []byte("\n"), []byte("\r\n")))
		return len(p), err
	}
	return e.out.Write(p)
}

// WriteLine shows text on a line of its own.
func (e *Editor) WriteLine(text string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.midLine {
		text = "\n" + text
	}
	_, _ = e.write([]byte(text + "\n")) // a terminal that is gone fails the next read too
}

// EndLine moves to a new line if the last output left one open.
func (e *Editor) EndLine() {
	e.mu.Lock()
	open := e.midLine
	e.mu.Unlock()
	if open {
		_, _ = e.Write([]byte("\n"))
	}
}

// Input returns the keyboard as a command's input, until ctx ends.
func (e *Editor) Input(ctx context.Context) io.Reader { return input{ctx, e.keyboard} }
