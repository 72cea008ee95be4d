// Package js gives a sandbox js-exec, which runs JavaScript with the most used parts
// of Node's library, on the sandbox's files and under its limits.
//
// The engine is QuickJS, translated from C, so unlike the rest of vbash it is not
// memory-safe: a bug in it could let a hostile script reach the host process.
package js

import (
	"context"
	"embed"
	"encoding/json"
	"path"
	"slices"

	"github.com/vbash-dev/vbash/commands"
	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/commands/js/internal/engine"
	"github.com/vbash-dev/vbash/vfs"
)

// Config is what a host adds to each program. The zero Config works.
type Config struct {
	// Bootstrap is a script that runs first, to define globals.
	Bootstrap string
	// Tool answers calls on the global tools: tools.crm.find({id: 1}) gives the name
	// "crm.find" and the input {"id":1}, and returns the parsed output or throws the
	// error. With a nil Tool there is no such global. It is called concurrently.
	Tool func(ctx context.Context, name string, input json.RawMessage) (json.RawMessage, error)
}

// library is the part of js-exec that is written in JavaScript, a file a module.
//
//go:embed lib/*.js
var library embed.FS

// Command returns js-exec. Its fetch goes through the sandbox's curl, and so fails
// unless the commands of package curl are there too.
func Command(cfg Config) commands.Command {
	return tool.Commands(&tool.Spec{
		Name:    "js-exec",
		Summary: "Run JavaScript, much as node does.",
		Usage:   "[OPTION]... [-c CODE | FILE | -] [ARG]...",
		Options: []tool.Option{
			{Spec: "-c, -e, --eval=CODE", Help: "run CODE"},
			{Spec: "-p, --print=CODE", Help: "run CODE and print its value"},
			{Spec: "-m, --module", Help: "run it as an ES module, even with no import, export or top-level await"},
			{Spec: "--strip-types", Help: tool.Unsupported},
			{Spec: "-h, --help", Help: "show this help and exit"},
			{Spec: "-V, -v, --version", Help: "show the version and exit"},
		},
		Notes: "With no CODE or FILE, the program is read from standard input.\n" +
			"Modules: assert buffer child_process console crypto events fs fs/promises os path\n" +
			"process readline timers timers/promises url util, and the sandbox's own files.\n" +
			"Not supported: TypeScript, Intl, stream, http, net, zlib and Node's other modules.",
		Version:     "js-exec (QuickJS)",
		InOrder:     true,
		UsageStatus: 2,
		Run:         cfg.run,
	})[0]
}

// program is what lib/boot.js is to run.
type program struct {
	File      string   `json:"file"` // absolute; empty for code that is in no file
	Label     string   `json:"label"`
	Module    bool     `json:"module"`
	Print     bool     `json:"print"`
	Argv      []string `json:"argv"`
	Env       []string `json:"env"`
	Bootstrap string   `json:"bootstrap"`
	Tools     bool     `json:"tools"`

	source string
}

func (cfg Config) run(c *tool.Call) int {
	p := readProgram(c)
	p.Bootstrap, p.Tools = cfg.Bootstrap, cfg.Tool != nil
	h := &host{Call: c, cfg: cfg, program: p, dir: c.Dir, files: map[int]vfs.File{}}
	defer h.closeFiles()
	boot, err := library.ReadFile("lib/boot.js")
	if err == nil {
		err = engine.Run(c.Meter, string(boot), h.funcs())
	}
	if err != nil {
		return c.Errorf("%v", err)
	}
	return 0
}

func readProgram(c *tool.Call) program {
	p := program{Label: "[eval]", Module: c.Has("m"), Env: c.Environ(), Argv: append([]string{"/usr/bin/js-exec"}, c.Operands...)}
	if option := c.Last("c", "p"); option != "" {
		p.source, p.Print = c.Value(option, ""), option == "p"
		return p
	}
	name := c.Inputs()[0]
	if slices.Contains([]string{".ts", ".mts", ".cts", ".tsx"}, path.Ext(name)) {
		c.Fatalf(2, "%s: TypeScript is not supported", name)
	}
	source, err := c.ReadFile(name)
	if err != nil {
		c.Fatalf(2, "can't open file %s: %s", tool.Quote(name), vfs.Reason(err))
	}
	if p.source, p.Label = string(source), "[stdin]"; name != "-" {
		p.File = path.Clean(c.Path(name))
		p.Argv[1] = p.File
	}
	return p
}
