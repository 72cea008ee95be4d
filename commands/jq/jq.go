// Package jq is the jq command, as jq 1.8.
package jq

import (
	"cmp"
	"errors"
	"io"
	"path"
	"strings"

	"github.com/vbash-dev/vbash/commands"
	"github.com/vbash-dev/vbash/commands/internal/jqeval"
	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/text/ordjson"
	"github.com/vbash-dev/vbash/vfs"
)

// Commands returns jq.
func Commands() []commands.Command {
	spec := &tool.Spec{
		Name:    "jq",
		Summary: "Run a filter over JSON.",
		Usage:   "[OPTION]... FILTER [FILE]...",
		Options: options,
		Notes:   "Named arguments are also in $ARGS.named, and positional ones in $ARGS.positional.",
		Version: version,
		Raw:     true, // options such as --arg take two words
	}
	spec.Run = func(c *tool.Call) int { return run(c, spec) }
	return tool.Commands(spec)
}

const version = "jq-1.8.2"

// jq's exit statuses.
const (
	statusFalse    = 1
	statusUsage    = 2
	statusCompile  = 3
	statusNoOutput = 4
	statusError    = 5
)

// session is one run of the command.
type session struct {
	*tool.Call
	settings
	printer ordjson.Printer
	write   func([]byte)
	input   input
	outcome int // what -e makes of the outputs so far
}

func run(c *tool.Call, spec *tool.Spec) int {
	s := &session{Call: c, write: c.Out.Bytes, outcome: statusNoOutput}
	s.printer = ordjson.Printer{Meter: c.Meter, Pretty: true, Indent: "  "}
	s.parseArguments(spec)
	s.setColors()
	s.input.start(c, &s.settings)
	library := &jqeval.Library{Search: s.search, Dir: c.Dir, Origin: c.Dir, Read: s.readModule}
	source := s.filter
	if s.fromFile {
		var err error
		if source, err = s.load(s.filter); err != nil {
			c.Fatalf(statusUsage, "%s", err)
		}
		library.Origin = path.Dir(c.Path(s.filter))
	}
	host := &jqeval.Host{
		Meter: c.Meter, System: c.System, Inputs: &s.input, Library: library, Globals: s.globals(source),
		Stderr: func(text string) { c.Eprintf("%s", text) },
	}
	program, err := jqeval.Compile(host, source)
	if err != nil {
		c.Eprintf("%s\n", err)
		return statusCompile
	}
	status := s.runAll(program.Start(host, s.emit))
	if s.input.failed {
		return statusUsage
	}
	return status
}

// globals returns the variables that a program can see. Only a module or the
// program's own text can name jq's two, so most runs go without them.
func (s *session) globals(source string) []ordjson.Member {
	if !strings.Contains(source, "$ARGS") && !strings.Contains(source, "$JQ_") &&
		!strings.Contains(source, "import") && !strings.Contains(source, "include") {
		return s.named
	}
	args := ordjson.ObjectOf(
		ordjson.Member{Key: "positional", Value: ordjson.ArrayOf(s.positional...)},
		ordjson.Member{Key: "named", Value: ordjson.ObjectOf(s.named...)})
	all := append([]ordjson.Member{{Key: "ARGS", Value: args}}, s.named...)
	return append(all, ordjson.Member{Key: "JQ_BUILD_CONFIGURATION", Value: ordjson.String(buildConfiguration)})
}

// runAll runs the program on each input. As in jq, the last one decides whether it failed.
func (s *session) runAll(runner *jqeval.Runner) (status int) {
	s.input.runner = runner
	mark := s.Meter.Held()
	for first := true; !s.input.failed && (first || !s.nullInput); first = false {
		s.Meter.LetGo(mark)
		var v ordjson.Value
		var err error
		if !s.nullInput {
			v, err = s.input.Next()
		}
		switch {
		case err == nil:
			err = runner.Run(v)
		case errors.Is(err, io.EOF):
			return s.finalStatus(status)
		case s.seq:
			s.Errorf("ignoring parse error: %s", err)
			continue
		default:
			s.Errorf("parse error: %s", err)
			return statusError
		}
		status = 0
		if err == nil {
			continue
		}
		if halt, ok := errors.AsType[*jqeval.Halt](err); ok {
			s.Eprintf("%s", halt.Text(s.Meter))
			return halt.Status
		}
		s.Errorf("error (at %s)%s", s.input.where(), jqeval.Explain(s.Meter, err))
		status = statusError
	}
	return s.finalStatus(status)
}

func (s *session) finalStatus(status int) int {
	if s.exitStatus {
		return cmp.Or(status, s.outcome)
	}
	return status
}

func (s *session) emit(v ordjson.Value) error {
	switch {
	case !s.rawOutput || v.Kind() != ordjson.KindString:
		if s.seq {
			s.Out.Byte(0x1E)
		}
		s.printer.Print(s.write, v)
	case s.printer.ASCII:
		(&ordjson.Printer{Meter: s.Meter, ASCII: true}).Print(s.write, v)
	case s.nulOutput && strings.Contains(v.Str(), "\x00"):
		return errors.New("Cannot dump a string containing NUL with --raw-output0 option")
	default:
		s.Out.String(v.Str())
	}
	if s.nulOutput {
		s.Out.Byte(0)
	} else if !s.joinOutput {
		s.Out.Byte('\n')
	}
	if s.unbuffered {
		s.Out.Flush()
	}
	s.outcome = 0
	if !v.Truthy() {
		s.outcome = statusFalse
	}
	return nil
}

func (s *session) setColors() {
	custom := s.Getenv("JQ_COLORS")
	if strings.Trim(custom, "0123456789;:") != "" {
		s.Eprintf("Failed to set $JQ_COLORS\n")
		custom = ""
	}
	if !s.color || s.monochrome {
		return
	}
	s.printer.Colors = ordjson.DefaultPalette()
	if custom != "" {
		copy(s.printer.Colors[:], strings.Split(strings.TrimSuffix(custom, ":"), ":"))
	}
}

// load returns the content of a file that an option names.
func (s *session) load(name string) (string, error) {
	fail := func(reason string) (string, error) {
		return "", errors.New("Could not open " + name + ": " + reason)
	}
	file := name
	if name == "-" {
		file = "./-"
	}
	r, err := s.Open(file)
	if err != nil {
		return fail(vfs.Reason(err))
	}
	defer r.Close()
	var text []byte
	for chunk := r.Chunk(); chunk != nil; chunk = r.Chunk() {
		text = append(ordjson.Grow(s.Meter, text, len(chunk)), chunk...)
	}
	if r.Info().Mode.IsDir() {
		return fail("It's a directory")
	} else if r.Err() != nil {
		return fail(vfs.Reason(r.Err()))
	}
	return ordjson.OwnString(text).Str(), nil
}

func (s *session) readModule(name string) (string, bool) {
	text, err := s.load(name)
	return text, err == nil
}
