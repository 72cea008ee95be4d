// Package yq is the yq command: jq filters over YAML, JSON, TOML, XML, INI and CSV.
package yq

import (
	"errors"
	"io"
	"strings"

	"github.com/vbash-dev/vbash/commands"
	"github.com/vbash-dev/vbash/commands/internal/jqeval"
	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/text/ordjson"
	"github.com/vbash-dev/vbash/vfs"
)

// Commands returns yq.
func Commands() []commands.Command {
	return tool.Commands(&tool.Spec{
		Name:    "yq",
		Summary: "Run a jq filter over YAML, JSON, TOML, XML, INI or CSV.",
		Usage:   "[eval] [OPTION]... [FILTER] [FILE]...",
		Options: options,
		Notes:   notes,
		Version: "yq (vbash), with the filters of jq 1.8",
		Rewrite: joinArguments,
		Run:     run,
	})
}

// The exit statuses, beside 1 for a bad command line.
const (
	statusFalse   = 1
	statusFile    = 2
	statusCompile = 3
	statusError   = 5
)

// session is one run of the command.
type session struct {
	*tool.Call
	settings
	input   input
	program *jqeval.Program
	runner  *jqeval.Runner
	printer printer
	truthy  bool // some output was neither null nor false
}

func run(c *tool.Call) int {
	s := &session{Call: c, settings: readSettings(c)}
	s.input, s.printer = input{session: s}, printer{session: s}
	host := &jqeval.Host{
		Meter: c.Meter, System: c.System, Inputs: &s.input, Globals: s.globals,
		Stderr: func(text string) { c.Eprintf("%s", text) },
	}
	var err error
	if s.program, err = jqeval.Compile(host, s.filter); err != nil {
		c.Eprintf("%s\n%s\n", strings.ReplaceAll("\n"+err.Error(), "\njq: ", "\nyq: ")[1:], dialectHint)
		return statusCompile
	}
	s.runner = s.program.Start(host, s.printer.emit)
	if !s.inPlace {
		s.process(s.files)
		return s.verdict()
	}
	for _, name := range s.files {
		s.edit(name)
	}
	return 0
}

func (s *session) verdict() int {
	if s.exitStatus && !s.truthy {
		return statusFalse
	}
	return 0
}

// process runs the filter on the documents of files. A failure ends the command.
func (s *session) process(files []string) {
	s.input.waiting, s.input.slurped = files, false
	if s.nullInput {
		s.apply(ordjson.Null(), nil)
	}
	for !s.nullInput {
		v, err := s.input.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			s.Fatalf(statusError, "parse error: %s", err)
		}
		s.apply(v, s.input.document)
	}
}

func (s *session) apply(v ordjson.Value, from *document) {
	s.printer.begin(from)
	err := s.runner.Run(v)
	if halt, ok := errors.AsType[*jqeval.Halt](err); ok {
		s.Eprintf("%s", halt.Text(s.Meter))
		s.Exit(halt.Status)
	} else if err != nil {
		s.Fatalf(statusError, "error (at %s)%s", s.input.where(), jqeval.Explain(s.Meter, err))
	}
	if s.keepBody && from != nil {
		s.printer.wrapFrontMatter(from.source)
	}
}

// edit replaces a file by its outputs, once all of them are known.
func (s *session) edit(name string) {
	s.printer, s.truthy = printer{session: s, target: s.formatOf(name)}, false
	s.input.source = nil
	s.process([]string{name})
	if status := s.verdict(); status != 0 {
		s.Fatalf(status, "no matches found; %s is unchanged", name)
	}
	text := s.printer.buf
	if source := s.input.source; source != nil {
		text = source.restore(s.Meter, text)
		if s.printer.anew && source.mayHaveComments() {
			s.Errorf("warning: %s was written anew, without its comments", name)
		}
	}
	if err := s.Overwrite(name, text); err != nil {
		s.Fatalf(statusFile, "%s: %s", name, vfs.Reason(err))
	}
}
