// Package tools gives a model a shell and files: bash, read_file, edit_file and
// write_file. A tool is a name, a JSON schema and a function, so it fits any model
// SDK, and it works through [Sandbox], so a container can stand in for vbash.
package tools

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"strings"
	"time"
)

// Sandbox is where the tools work. A relative name starts from the shell's
// working directory.
type Sandbox interface {
	// Exec runs a script in a shell that keeps its state from one call to the next,
	// and writes stdout and stderr to output in the order in which they came. A script
	// that fails, or that a limit stops, is a status and a message, not an error.
	Exec(ctx context.Context, script string, output io.Writer) (status int, err error)
	// ReadFile returns the content of a regular file.
	ReadFile(ctx context.Context, name string) ([]byte, error)
	// WriteFile replaces a file's content. It creates the file and its parents.
	WriteFile(ctx context.Context, name string, data []byte) error
}

// Describer is a [Sandbox] that can say what it has, for the bash tool's description.
type Describer interface{ Describe() string }

// Timer is a [Sandbox] in which a call may choose its time limit. The bash tool has its
// timeout parameter only over such a sandbox.
type Timer interface {
	// Timeout returns the usual limit, which is negative if there is none.
	Timeout() time.Duration
	// WithTimeout returns the same sandbox with another limit.
	WithTimeout(limit time.Duration) Sandbox
}

// Options tune the tools. The zero value works.
type Options struct {
	// MaxOutput is the most bytes of output or of a file that one result shows, apart
	// from a note on what is missing. The default is 30,000.
	MaxOutput int
	// OutputDir is the sandbox's folder for output that was cut. The default is /tmp.
	OutputDir string
	// Notes ends the bash tool's description.
	Notes string
	// MaxTimeout is the longest time limit that a call may ask for. The default is the
	// sandbox's usual limit, and a negative one allows any.
	MaxTimeout time.Duration
}

func (o Options) withDefaults() Options {
	o.MaxOutput, o.OutputDir = cmp.Or(max(o.MaxOutput, 0), 30_000), cmp.Or(o.OutputDir, "/tmp")
	return o
}

// Tool is one thing that a model can call.
type Tool struct {
	Name        string
	Description string
	Schema      json.RawMessage // of the input, which is a JSON object
	ReadOnly    bool            // whether a call changes nothing
	// Call runs the tool. Whatever the model can mend, bad input included, is a
	// Result. An error means that ctx ended or the sandbox could not run a script.
	Call func(ctx context.Context, input json.RawMessage) (Result, error)
}

// Result is what the model is told.
type Result struct {
	Text    string // valid UTF-8, with no NUL, and never empty
	IsError bool
	Image   *Image // what read_file found, if it was a picture; Text then only names its type
}

// New returns bash, read_file, edit_file and write_file, in that order. Calls to them
// take turns, so that two edits made at once both hold.
func New(s Sandbox, o Options) []Tool {
	k := kit{s, o.withDefaults(), make(chan struct{}, 1)}
	return []Tool{k.bashTool(), k.readTool(), k.editTool(), k.writeTool()}
}

// kit is what the tools share.
type kit struct {
	sandbox Sandbox
	Options
	turn chan struct{} // held by the call that is running
}

// fatal wraps an error that is for the host. Any other is for the model.
type fatal struct{ error }

// define completes a tool from its parameters, which give both the schema and the checks.
func (k kit) define(t Tool, params []param, run func(context.Context, input) (Result, error)) Tool {
	t.Schema = schema(params)
	t.Call = func(ctx context.Context, raw json.RawMessage) (Result, error) {
		select {
		case k.turn <- struct{}{}:
			defer func() { <-k.turn }()
		case <-ctx.Done():
			return Result{}, context.Cause(ctx)
		}
		var result Result
		in, err := decode(raw, params)
		if err == nil {
			result, err = run(ctx, in)
		}
		switch f, isFatal := errors.AsType[fatal](err); {
		case err == nil:
			result.Text = printable(result.Text)
			return result, nil
		case isFatal:
			return Result{}, f.error
		case ctx.Err() != nil:
			return Result{}, context.Cause(ctx)
		}
		return Result{Text: printable(err.Error()), IsError: true}, nil
	}
	return t
}

// textOnly adapts a tool's function whose result is only text.
func textOnly(run func(context.Context, input) (string, error)) func(context.Context, input) (Result, error) {
	return func(ctx context.Context, in input) (Result, error) {
		text, err := run(ctx, in)
		return Result{Text: text}, err
	}
}

// printable replaces the bytes that JSON, model APIs and databases refuse.
func printable(text string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\x00", "\uFFFD")
}
