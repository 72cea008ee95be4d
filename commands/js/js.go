// Package js gives a sandbox node and js-exec, which run JavaScript and TypeScript with the
// most used parts of Node's library, on the sandbox's files and under its limits.
//
// The engine is QuickJS, compiled to WebAssembly, so a bug in it cannot reach the host.
package js

import (
	"context"
	"embed"
	"encoding/json"
	"path"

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

// library is the part of the commands that is written in JavaScript, a file a module.
//
//go:embed lib/*.js
var library embed.FS

// Commands returns node and js-exec. Their fetch goes through the sandbox's curl, and so
// fails unless the commands of package curl are there too.
//
// The engine is compiled when a script first needs it. The result is kept in the folder
// that VBASH_CACHE names, or else in the user's cache.
func Commands(cfg Config) []commands.Command {
	return append(tool.Commands(cfg.nodeSpec()), Command(cfg))
}

const notes = "With no CODE or FILE, the program is read from standard input. A file may be TypeScript.\n" +
	"Modules: assert buffer child_process console crypto events fs os path process\n" +
	"querystring readline stream string_decoder test timers url util zlib, and the sandbox's files.\n" +
	"Not supported: http, net, vm, worker_threads and Node's other modules."

// Command returns js-exec alone, which has the options of just-bash's.
func Command(cfg Config) commands.Command {
	return tool.Commands(&tool.Spec{
		Name:    "js-exec",
		Summary: "Run JavaScript, much as node does.",
		Usage:   "[OPTION]... [-c CODE | FILE | -] [ARG]...",
		Options: []tool.Option{
			{Spec: "-c, -e, --eval=CODE", Help: "run CODE"},
			{Spec: "-p, --print=CODE", Help: "run CODE and print its value"},
			{Spec: "-m, --module", Help: "run it as an ES module, even with no import, export or top-level await"},
			{Spec: "--strip-types", Help: "take it for TypeScript, whatever its name"},
			{Spec: "-h, --help", Help: "show this help and exit"},
			{Spec: "-V, -v, --version", Help: "show the version and exit"},
		},
		Notes:       notes,
		Version:     "js-exec (QuickJS)",
		InOrder:     true,
		UsageStatus: 2,
		Run:         func(c *tool.Call) int { return cfg.run(c, readProgram(c)) },
	})[0]
}

// program is what lib/boot.js is to run.
type program struct {
	File       string   `json:"file"` // absolute; empty for code that is in no file
	Label      string   `json:"label"`
	Kind       string   `json:"kind"` // "module" or "commonjs", or empty to go by the code
	TypeScript bool     `json:"typescript"`
	Print      bool     `json:"print"`
	Argv       []string `json:"argv"`
	Env        []string `json:"env"`
	Bootstrap  string   `json:"bootstrap"`
	Tools      bool     `json:"tools"`
	nodeOptions

	source string
}

func (cfg Config) run(c *tool.Call, p program) int {
	p.Env, p.Bootstrap, p.Tools = c.Environ(), cfg.Bootstrap, cfg.Tool != nil
	h := &host{Call: c, cfg: cfg, program: p, dir: c.Dir, files: map[int]vfs.File{}}
	defer h.closeFiles()
	boot, err := library.ReadFile("lib/boot.js")
	if err == nil {
		err = engine.Run(c.Meter, c.Now, string(boot), h.funcs())
	}
	if err != nil {
		return c.Errorf("%v", err)
	}
	return 0
}

func readProgram(c *tool.Call) program {
	p := program{Label: "[eval]", TypeScript: c.Has("strip-types"), Argv: append([]string{"/usr/bin/js-exec"}, c.Operands...)}
	if c.Has("m") {
		p.Kind = "module"
	}
	if option := c.Last("c", "p"); option != "" {
		p.source, p.Print = c.Value(option, ""), option == "p"
		return p
	}
	name := c.Inputs()[0]
	p.source, p.Label = readSource(c, name), "[stdin]"
	if name != "-" {
		p.File = path.Clean(c.Path(name))
		p.Argv[1] = p.File
	}
	return p
}

func readSource(c *tool.Call, name string) string {
	source, err := c.ReadFile(name)
	if err != nil {
		c.Fatalf(2, "can't open file %s: %s", tool.Quote(name), vfs.Reason(err))
	}
	return string(source)
}
