// Package xan is a CSV toolkit with the subcommands, flags and expression
// language of medialab's xan.
package xan

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/commands"
	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/commands/xan/internal/moonblade"
	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/text/suggest"
)

// Commands returns the package's commands.
func Commands() []commands.Command { return tool.Commands(spec) }

var spec = &tool.Spec{
	Name: "xan", Summary: "Select, filter, aggregate, join and convert CSV files.", Usage: "COMMAND [OPTION]... [FILE]",
	Notes: `Commands ('xan COMMAND --help' describes one):
  look      headers count view flatten
  rows      head tail slice sample filter search top sort dedup reverse shuffle behead
  columns   select drop rename enum map transform fill separate window
  reshape   explode implode flatmap pivot unpivot transpose fixlengths
  sum up    agg groupby frequency stats bins hist
  files     cat join merge split partition to from fmt
  learn     help cheatsheet, help functions, help aggs, help window

Input may have a byte order mark and any line ends. Without -d, the delimiter comes from the file's extension, or else is
whichever of comma, semicolon and tab the first line has most of. Rows with nothing but delimiters are skipped.
Not supported: the commands ` + unsupportedCommands + `; compressed files.`,
	Version: "xan (vbash)", Raw: true,
	Run: run,
}

const unsupportedCommands = "bisect blank cluster complete eval fuzzy-join glob grep heatmap input matrix network " +
	"parallel plot progress range scrape tokenize union-find vocab"

// subcommand is one of xan's commands.
type subcommand struct {
	names, usage, summary string // the first name is the usual one
	options               []tool.Option
	notes                 string
	run                   func(j *job)
}

var subcommands = []*subcommand{
	&headersCommand, &countCommand, &viewCommand, &flattenCommand,
	&headCommand, &tailCommand, &sliceCommand, &sampleCommand, &filterCommand, &searchCommand, &topCommand,
	&sortCommand, &dedupCommand, &reverseCommand, &shuffleCommand, &beheadCommand,
	&selectCommand, &dropCommand, &renameCommand, &enumCommand, &mapCommand, &transformCommand,
	&explodeCommand, &implodeCommand, &flatmapCommand, &pivotCommand, &transposeCommand, &fixlengthsCommand,
	&aggCommand, &groupbyCommand, &frequencyCommand, &statsCommand,
	&catCommand, &joinCommand, &mergeCommand, &splitCommand, &partitionCommand, &toCommand, &fromCommand, &fmtCommand,
	&fillCommand, &separateCommand, &windowCommand, &unpivotCommand, &binsCommand, &histCommand,
	&helpCommand,
}

var commonOptions = []tool.Option{
	{Spec: "-n, --no-headers", Help: "the first row is data"},
	{Spec: "-d, --delimiter=CHAR", Help: `the input's delimiter; \t is tab`},
	{Spec: "-o, --output=FILE", Help: "write to FILE, which may be an input"},
	{Spec: "-h, --help", Help: "show this help and exit"},
}

func run(c *tool.Call) int {
	if len(c.Operands) == 0 || c.Operands[0] == "-h" {
		return c.Errorf("expected a command; see 'xan --help'")
	}
	name := c.Operands[0]
	var known []string
	for _, s := range subcommands {
		known = append(known, strings.Fields(s.names)...)
		if slices.Contains(strings.Fields(s.names), name) {
			return s.start(c)
		}
	}
	if slices.Contains(strings.Fields(unsupportedCommands), name) {
		return c.Errorf("the command %s is not supported", name)
	}
	if near := suggest.Nearest(name, known); near != "" {
		return c.UsageError("unknown command '%s'; did you mean '%s'?", name, near)
	}
	return c.UsageError("unknown command '%s'", name)
}

// start runs the subcommand as a command of its own.
func (s *subcommand) start(c *tool.Call) int {
	sub := &tool.Spec{
		Name: "xan " + strings.Fields(s.names)[0], Summary: s.summary, Usage: "[OPTION]... " + s.usage, Notes: s.notes,
		Options: slices.Concat(s.options, commonOptions), Version: "xan (vbash)",
		Run: func(c *tool.Call) int { return (&job{Call: c}).run(s) },
	}
	if s == &headCommand || s == &tailCommand {
		sub.Rewrite = rewriteLimit
	}
	process := *c.Process
	process.Args = c.Operands
	status, _ := errors.AsType[commands.ExitStatus](tool.Commands(sub)[0].Run(c.Ctx, &process))
	return int(status)
}

// job is one run of a subcommand.
type job struct {
	*tool.Call
	// scratch is charged for what is made of one row, and Meter for what is kept.
	scratch *budget.Meter
	out     *writer
	reading *reader // the input whose row is being worked on, for messages
	rng     *rand.Rand
}

func (j *job) run(s *subcommand) (status int) {
	j.scratch = budget.NewMeter(j.Ctx)
	defer j.scratch.Release()
	defer func() {
		switch r := recover().(type) {
		case nil:
		case moonblade.Error:
			status = j.Errorf("%s%s", j.reading.place(), r)
		default:
			panic(r)
		}
	}()
	name := j.Value("o", "-")
	if name == "-" {
		j.out = newWriter(j.Out, ',')
		s.run(j)
		return 0
	}
	held := j.NewCapture() // until the input has been read without fault
	defer held.Release()
	j.out = newWriter(j.NewWriter(held), outputDelimiter(name))
	s.run(j)
	j.out.Close()
	if err := j.Overwrite(name, held.Bytes()); err != nil {
		return j.FileError(name, err)
	}
	return 0
}

// forget gives back the charges for what was made of the last row.
func (j *job) forget() { j.scratch.FreeTo(0) }

func (j *job) failf(format string, args ...any) { j.Fatalf(1, format, args...) }

// take removes and returns the next operand, which the usage calls name.
func (j *job) take(name string) string {
	if len(j.Operands) == 0 {
		j.Exit(j.UsageError("missing %s", name))
	}
	operand := j.Operands[0]
	j.Operands = j.Operands[1:]
	return operand
}

// input opens the last operand, or standard input.
func (j *job) input() *reader {
	j.WantOperands(0, 1)
	return j.open(j.Inputs()[0])
}

func (j *job) number(option string, fallback int) int {
	text, ok := j.Lookup(option)
	if !ok {
		return fallback
	}
	return j.parseNumber(text)
}

func (j *job) parseNumber(text string) int {
	n, err := strconv.ParseUint(text, 10, 62)
	if err != nil {
		j.failf("expected a whole number, not '%s'", text)
	}
	return int(n)
}

// character reads an option that is one byte.
func (j *job) character(option string, fallback byte) byte {
	switch text, ok := j.Lookup(option); {
	case text == `\t`:
		return '\t'
	case len(text) == 1:
		return text[0]
	case ok:
		j.failf("expected a single ASCII character, not '%s'", text)
	}
	return fallback
}

func (j *job) random() *rand.Rand {
	if j.rng == nil {
		var seed [32]byte
		j.System.Random(seed[:])
		j.rng = rand.New(rand.NewChaCha8(seed))
	}
	return j.rng
}

// seeded is random for a command that has --seed.
func (j *job) seeded() *rand.Rand {
	if j.Has("seed") {
		return rand.New(rand.NewPCG(uint64(j.number("seed", 0)), 0))
	}
	return j.random()
}

// env returns the environment of expressions over in's rows, and has in keep it up to date.
func (j *job) env(in *reader) *moonblade.Env {
	in.env = &moonblade.Env{
		Meter: j.scratch, Lasting: j.Meter, Headers: in.headers, Now: j.Now().In(j.Zone()),
		Random: func() float64 { return j.random().Float64() }, ReadFile: j.ReadFile,
	}
	return in.env
}

var evaluateFileOption = tool.Option{Spec: "-f, --evaluate-file", Help: "the operand names a file that holds the expression"}

// expression takes the operand that is, or with -f names, an expression.
func (j *job) expression() string {
	operand := j.take("EXPRESSION")
	if j.Has("f") {
		return j.mustRead(operand)
	}
	return operand
}

func (j *job) mustRead(name string) string {
	data, err := j.ReadFile(name)
	if err != nil {
		j.Exit(j.FileError(name, err))
	}
	j.Meter.Alloc(len(data))
	return strings.TrimPrefix(string(data), byteOrderMark)
}
