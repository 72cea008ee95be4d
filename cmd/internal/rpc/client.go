package rpc

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/vbash-dev/vbash/commands"
	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/system"
)

// call is a run of one of the client's commands.
type call struct {
	id int64
	// input reads all of the command's standard input, once.
	input func() ([]byte, error)
}

type commandResult struct {
	Stdout, Stderr data
	ExitCode       int
	// KeepStdin gives input that was fetched and not used back, for the next command.
	KeepStdin bool
}

var errNoSandbox = errors.New("the sandbox is being closed")

// runOnClient returns the function of a command that the client carries out.
func (s *server) runOnClient(name string) func(context.Context, *commands.Process) error {
	return func(ctx context.Context, p *commands.Process) error {
		b, ok := ctx.Value(boxKey{}).(*box)
		if !ok {
			return errNoSandbox
		}
		c := &call{input: sync.OnceValues(func() ([]byte, error) { return s.readInput(ctx, p.Stdin) })}
		s.register(c, &c.id)
		defer s.drop(c.id)
		env := map[string]string{}
		for _, entry := range p.Environ() {
			name, value, _ := strings.Cut(entry, "=")
			env[name] = value
		}
		var result commandResult
		err := s.ask(ctx, "command", map[string]any{"sandbox": b.id, "call": c.id, "name": name, "args": p.Args[1:], "cwd": p.Dir, "env": env}, &result)
		if ctx.Err() != nil {
			_ = s.rpc.Notify(context.Background(), "abandon", map[string]any{"call": c.id}) // The client may be gone.
		}
		if err != nil {
			return err
		}
		return c.finish(p, &result)
	}
}

func (c *call) finish(p *commands.Process, result *commandResult) error {
	if stdin, ok := p.Stdin.(system.Unreader); ok && result.KeepStdin {
		input, _ := c.input() // The client has had any error.
		stdin.Unread(input)
	}
	if _, err := p.Stdout.Write(result.Stdout); err != nil && len(result.Stdout) > 0 {
		return err
	}
	if _, err := p.Stderr.Write(result.Stderr); err != nil && len(result.Stderr) > 0 {
		return err
	}
	return commands.ExitStatus(result.ExitCode & 0xff)
}

// readInput reads a command's input, which is several times as large once it is encoded.
func (s *server) readInput(ctx context.Context, from io.Reader) ([]byte, error) {
	most := min(budget.From(ctx).Limits.Memory/4, int64(s.MaxMessage))
	input, err := io.ReadAll(io.LimitReader(from, most+1))
	if int64(len(input)) > most {
		return nil, fmt.Errorf("the input is over %d bytes, which is the most that a host's command can be given", most)
	}
	return input, err
}

func (s *server) stdin(_ context.Context, p struct{ Call int64 }) (any, error) {
	c, err := find[*call](s, p.Call, "running command")
	if err != nil {
		return nil, err
	}
	input, err := c.input()
	return data(input), err
}

// loadFromClient returns the function that fetches a lazy file.
func (s *server) loadFromClient(name string) func(context.Context) ([]byte, error) {
	return func(ctx context.Context) ([]byte, error) {
		b, ok := ctx.Value(boxKey{}).(*box)
		if !ok {
			return nil, errNoSandbox
		}
		var content data
		err := s.ask(ctx, "lazyFile", map[string]any{"sandbox": b.id, "path": name}, &content)
		return content, err
	}
}
