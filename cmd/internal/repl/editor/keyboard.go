package editor

import (
	"context"
	"io"
)

// keyboard reads the terminal only on demand. A read that its caller gave up on
// goes to the next caller, so that an interrupted command swallows no keys.
type keyboard struct {
	from    io.Reader
	turn    chan struct{} // held while using the fields below
	pending chan chunk
	unread  []byte
}

type chunk struct {
	data []byte
	err  error
}

func newKeyboard(from io.Reader) *keyboard {
	return &keyboard{from: from, turn: make(chan struct{}, 1)}
}

func (k *keyboard) read(ctx context.Context, p []byte) (int, error) {
	select {
	case k.turn <- struct{}{}:
		defer func() { <-k.turn }()
	case <-ctx.Done():
	}
	if ctx.Err() != nil {
		return 0, context.Cause(ctx)
	}
	if len(k.unread) == 0 {
		if err := k.fill(ctx); err != nil {
			return 0, err
		}
	}
	n := copy(p, k.unread)
	k.unread = k.unread[n:]
	return n, nil
}

func (k *keyboard) fill(ctx context.Context) error {
	if k.pending == nil {
		k.pending = make(chan chunk, 1)
		go func(done chan<- chunk) {
			data := make([]byte, 4096)
			n, err := k.from.Read(data)
			done <- chunk{data[:n], err}
		}(k.pending)
	}
	select {
	case c := <-k.pending:
		k.pending, k.unread = nil, c.data
		return c.err
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

type input struct {
	ctx      context.Context
	keyboard *keyboard
}

func (in input) Read(p []byte) (int, error) { return in.keyboard.read(in.ctx, p) }

// keys feeds term.Terminal a byte at a time, so that it holds none that are meant for
// a command. It turns Ctrl-C, which that takes for the end of input, into a line.
type keys struct {
	keyboard    *keyboard
	interrupted bool
}

func (k *keys) Read(p []byte) (int, error) {
	const ctrlC, ctrlE = 3, "\x05"
	n, err := k.keyboard.read(context.Background(), p[:1])
	if n == 1 && p[0] == ctrlC {
		k.interrupted = true
		return copy(p, ctrlE+"^C\r"), nil
	}
	return n, err
}
