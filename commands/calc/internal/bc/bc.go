// Package bc is the calculator language of GNU bc 1.07.
package bc

import (
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/opts"
	"github.com/vbash-dev/vbash/commands/internal/tool"
)

var options = []tool.Option{
	{Spec: "-l, --mathlib", Help: "set scale to 20, and define s, c, a, l, e and j"},
	{Spec: "-q, --quiet", Help: "show no banner (there never is one)"},
	{Spec: "-h, --help", Help: "show this help and exit"},
	{Spec: "-v, --version", Help: "show the version and exit"},
	{Spec: "-i, --interactive", Help: tool.Unsupported},
	{Spec: "-s, --standard", Help: tool.Unsupported},
	{Spec: "-w, --warn", Help: tool.Unsupported},
}

// Spec describes the command.
var Spec = &tool.Spec{
	Name:    "bc",
	Summary: "Calculate with decimals of any length, reading each FILE and then standard input.",
	Usage:   "[OPTION]... [FILE]...",
	Options: options,
	Notes: "BC_LINE_LENGTH=0 keeps long numbers on one line.\n" +
		"The functions of -l keep more guard digits than those of GNU bc, so at a small scale the last digit can differ.\nNot supported: the warranty statement.",
	Version: "bc 1.07.1",
	Run:     run,
}

const defaultLineLength = 70

func run(c *tool.Call) int {
	files, library := c.Operands, c.Has("l")
	if args := strings.Fields(c.Getenv("BC_ENV_ARGS")); len(args) > 0 {
		parsed, err := opts.Compile(options).Parse(args, false)
		if err != nil {
			return c.UsageError("%s", err)
		}
		files, library = append(parsed.Operands, files...), library || parsed.Has("l")
	}
	m := newMachine(c)
	defer m.kept.Release()
	if text, ok := c.LookupEnv("BC_LINE_LENGTH"); ok {
		if n, _ := strconv.Atoi(text); n == 0 || n >= 3 {
			m.lineLength = n
		}
	}
	if library {
		m.loadLibrary()
	}
	for _, name := range files {
		r, err := c.Open(name)
		if err != nil {
			c.Eprintf("File %s is unavailable.\n", name)
			return 1
		}
		m.interpret(name, r)
		r.Close()
	}
	m.interpret("(standard_in)", m.stdin)
	return 0
}

// interpret runs each line as soon as it is complete.
func (m *machine) interpret(name string, r *tool.Reader) {
	p := parser{lexer: lexer{machine: m, name: name, from: r, line: 1}}
	for p.peek().kind != tokenEnd {
		mark, defined := m.Meter.Held(), m.definitions
		item := p.item()
		treeCost := m.Meter.Held() - mark
		if item != nil && !p.faulty {
			m.runItem(item)
		}
		if m.definitions == defined {
			m.Meter.Free(int(treeCost))
		}
		p.faulty = false
	}
	if r.Err() != nil {
		m.Eprintf("read() in flex scanner failed\n")
		m.Exit(1)
	}
}
