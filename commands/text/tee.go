package text

import (
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/system"
	"github.com/vbash-dev/vbash/vfs"
)

var teeSpec = &tool.Spec{
	Name: "tee", Summary: "Copy standard input to files and to standard output.", Usage: filesUsage,
	Options: []tool.Option{
		{Spec: "-a, --append", Help: "add to the files instead of replacing them"},
		{Spec: "-i, --ignore-interrupts", Help: "has no effect: there is no terminal"},
		{Spec: "-p+--output-error[=MODE]", Help: "on a failed write: warn, warn-nopipe (as -p), exit or exit-nopipe"},
	},
	Run: runTee,
}

// teeOutput is one of the places that tee writes to.
type teeOutput struct {
	name string
	to   io.Writer
	file vfs.File // nil for standard output
}

func runTee(c *tool.Call) int {
	mode, status := "", 0
	for _, f := range c.Flags {
		if f.Name == "p" {
			mode = "warn-nopipe"
			if f.HasValue {
				mode = c.Choose("--output-error", f.Value, "warn", "warn-nopipe", "exit", "exit-nopipe")
			}
		}
	}
	flag := vfs.Write | vfs.Create | vfs.Truncate
	if c.Has("a") {
		flag = vfs.Write | vfs.Create | vfs.Append
	}
	outputs := []teeOutput{{"standard output", c.Stdout, nil}}
	for _, name := range c.Operands {
		f, err := c.OpenFile(name, flag)
		if err != nil {
			status = teeFailed(c, name, err, mode)
			continue
		}
		defer func() { _ = f.Close() }() // for an early end; a second Close is harmless
		outputs = append(outputs, teeOutput{name, f, f})
	}
	r := c.NewReader(c.Stdin)
	for chunk := r.Chunk(); chunk != nil && len(outputs) > 0; chunk = r.Chunk() {
		outputs = slices.DeleteFunc(outputs, func(o teeOutput) bool {
			c.Meter.Check()
			_, err := o.to.Write(chunk)
			if err != nil {
				status |= teeFailed(c, o.name, err, mode)
			}
			return err != nil
		})
	}
	for _, o := range outputs {
		if o.file == nil {
			continue
		}
		if err := o.file.Close(); err != nil {
			status |= teeFailed(c, o.name, err, mode)
		}
	}
	if r.Err() != nil {
		return c.Errorf("read error: %s", vfs.Reason(r.Err()))
	}
	return status
}

// teeFailed deals with a failed output as --output-error says, and returns a status.
func teeFailed(c *tool.Call, name string, err error, mode string) int {
	if limit, ok := errors.AsType[*budget.LimitError](err); ok {
		c.Meter.Exceed(limit.Limit, limit.Value)
	}
	if errors.Is(err, vfs.ErrBrokenPipe) {
		if mode == "" {
			panic(budget.Abort{Cause: system.SigPipe})
		}
		if strings.HasSuffix(mode, "nopipe") {
			return 0
		}
	}
	c.FileError(name, err)
	if strings.HasPrefix(mode, "exit") {
		c.Exit(1)
	}
	return 1
}
