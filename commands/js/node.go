package js

import (
	"path"
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/tool"
)

// nodeOptions is the part of a program that only node's command line gives.
type nodeOptions struct {
	Node        bool     `json:"node"` // File is to be looked for, as require does
	Check       bool     `json:"check"`
	Test        bool     `json:"test"`
	Quiet       bool     `json:"quiet"`
	Reporter    string   `json:"reporter"`
	NamePattern []string `json:"namePatterns"`
	Preload     []string `json:"preload"`
	EnvFiles    []string `json:"envFiles"`
}

func (cfg Config) nodeSpec() *tool.Spec {
	const always = "this is always so"
	return &tool.Spec{
		Name:    "node",
		Summary: "Run JavaScript or TypeScript.",
		Usage:   "[OPTION]... [-e CODE | FILE | -] [ARG]...",
		Options: []tool.Option{
			{Spec: "-e, --eval=CODE", Help: "run CODE"},
			{Spec: "-p, --print", Help: "print the value of the code, which may be the first operand"},
			{Spec: "-c, --check", Help: "check the syntax, and run nothing"},
			{Spec: "-r, --require=MODULE", Help: "load MODULE first"},
			{Spec: "--input-type=TYPE", Help: "take code that is in no file for commonjs or module, with or without -typescript"},
			{Spec: "--env-file=FILE", Help: "add the variables of FILE"},
			{Spec: "--test", Help: "run the tests in the FILEs, or in the working directory"},
			{Spec: "--test-reporter=NAME", Help: "report tests as tap, which is the default, or as spec"},
			{Spec: "--test-name-pattern=REGEX", Help: "run only the tests whose names match"},
			{Spec: "--no-warnings", Help: "print no warnings"},
			{Spec: "--max-old-space-size=MIB", Help: "no effect: the sandbox's memory limit holds"},
			{Spec: "--experimental-strip-types", Help: always},
			{Spec: "--experimental-transform-types", Help: always},
			{Spec: "-i, --interactive", Help: tool.Unsupported},
			{Spec: "--import=MODULE", Help: tool.Unsupported},
			{Spec: "--watch", Help: tool.Unsupported},
			{Spec: "-h, --help", Help: "show this help and exit"},
			{Spec: "-v, --version", Help: "show the version and exit"},
		},
		Notes:       notes,
		Version:     "v22.0.0",
		InOrder:     true,
		UsageStatus: 9,
		Run:         func(c *tool.Call) int { return cfg.run(c, readNodeProgram(c)) },
	}
}

func readNodeProgram(c *tool.Call) program {
	p := program{Label: "[eval]", Print: c.Has("p"), nodeOptions: nodeOptions{
		Node: true, Check: c.Has("c"), Test: c.Has("test"), Quiet: c.Has("no-warnings"), Reporter: c.Value("test-reporter", "tap"),
		NamePattern: c.Values("test-name-pattern"), Preload: c.Values("r"), EnvFiles: c.Values("env-file"),
	}}
	p.Kind, p.TypeScript = strings.CutSuffix(c.Value("input-type", ""), "-typescript")
	if !slices.Contains([]string{"", "commonjs", "module"}, p.Kind) {
		c.Fatalf(9, `--input-type must be "commonjs" or "module"`)
	}
	if p.Reporter != "tap" && p.Reporter != "spec" {
		c.Fatalf(9, "the test reporter %s is not supported", tool.Quote(p.Reporter))
	}
	operands := slices.Clone(c.Operands)
	switch {
	case p.Test:
	case c.Has("e"):
		p.source = c.Value("e", "")
	case p.Print && len(operands) > 0:
		p.source, operands = operands[0], operands[1:]
	case c.Inputs()[0] == "-":
		p.source, p.Label = readSource(c, "-"), "[stdin]"
	default:
		p.File = path.Clean(c.Path(operands[0]))
		operands[0] = p.File
	}
	p.Argv = append([]string{"/usr/bin/node"}, operands...)
	return p
}
