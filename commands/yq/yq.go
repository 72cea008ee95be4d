// Package yq is mikefarah's yq, over YAML, JSON, TOML, XML, INI, CSV and properties.
// What the real one refuses is tried as a filter in jq's language.
package yq

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/vbash-dev/vbash/commands"
	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/commands/yq/internal/expr"
	"github.com/vbash-dev/vbash/commands/yq/internal/yamldoc"
	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/text/view"
	"github.com/vbash-dev/vbash/vfs"
)

// Commands returns yq.
func Commands() []commands.Command {
	return tool.Commands(&tool.Spec{
		Name:    "yq",
		Summary: "Query and edit YAML, JSON, TOML, XML, INI, CSV or properties.",
		Usage:   "[eval | eval-all] [OPTION]... [EXPRESSION] [FILE]...",
		Options: options,
		Notes:   notes,
		Version: "yq (https://github.com/mikefarah/yq/) version v4.53.2",
		Rewrite: rewriteArguments,
		Run:     run,
	})
}

// session is one run of the command.
type session struct {
	*tool.Call
	settings
	// work holds the charge for one document and all that is made of it, and texts that for one file.
	work, texts *budget.Meter
	stdin       *string // once it has been read
	acted       bool    // something was printed or written, so it is too late to try the other language
}

// language evaluates the expression on the documents of an input, and prints the results.
type language func(in *input, out *printer) error

// refusal is a fault that the expression met, as opposed to one in a file.
type refusal struct{ error }

func run(c *tool.Call) int {
	s := &session{Call: c, settings: readSettings(c), work: budget.NewMeter(c.Ctx), texts: budget.NewMeter(c.Ctx)}
	defer s.work.Release()
	defer s.texts.Release()
	first, second := s.runYq, s.runJq
	if s.jqFirst {
		first, second = second, first
	}
	compiled, err := first()
	if _, refused := errors.AsType[refusal](err); refused && !s.acted && (!compiled || !s.jqFirst) {
		otherCompiled, other := second()
		// The fault to tell of is that of the language in which the expression got further.
		if other == nil || s.acted || otherCompiled && !compiled {
			err = other
		} else if !compiled {
			err = errors.Join(err, other)
		}
	}
	if err != nil {
		c.Eprintf("Error: %s\n", err)
		return 1
	}
	return 0
}

// runYq runs the expression in yq's language.
func (s *session) runYq() (compiled bool, _ error) {
	if s.slurp {
		return false, refusal{errors.New("--slurp needs a filter in jq's language; see also eval-all")}
	}
	var names []string
	for _, global := range s.globals {
		names = append(names, global.Key)
	}
	program, err := expr.Compile(s.Meter, s.expression, names...)
	if err != nil {
		return false, refusal{err}
	}
	return true, s.process(false, func(in *input, out *printer) error {
		evaluate := func(roots ...*yamldoc.Node) error { return s.evaluate(program, roots, out) }
		switch {
		case s.nullInput:
			return evaluate(yamldoc.New(s.work, yamldoc.Null, ""))
		case s.together:
			roots, err := in.all()
			if err != nil {
				return err
			}
			return evaluate(roots...)
		}
		return in.each(func(doc *yamldoc.Document) error { return evaluate(doc.Root) })
	})
}

func (s *session) evaluate(program *expr.Program, roots []*yamldoc.Node, out *printer) error {
	variables := map[string]*yamldoc.Node{}
	for _, global := range s.globals {
		variables[global.Key] = (&yamldoc.Converter{Meter: s.work}).Node(global.Value)
	}
	results, err := program.Run(s.host(), variables, roots...)
	if err != nil {
		return refusal{err}
	}
	for _, result := range results {
		if err := out.result(result); err != nil {
			return err
		}
	}
	return nil
}

func (s *session) host() *expr.Host {
	return &expr.Host{
		Meter: s.work, LookupEnv: s.LookupEnv, Together: s.together, MergeBySpec: s.mergeBySpec,
		Now:      func() time.Time { return s.Now().In(s.Zone()) },
		ReadFile: func(name string) (string, error) { return s.readFile(s.work, name) },
		Decode: func(name, text string) (*yamldoc.Node, error) {
			return s.codec(false).decodeAll(format(name), text)
		},
		Encode: func(name string, n *yamldoc.Node, indent int) (string, error) {
			c := s.codec(false)
			c.indent, c.compact, c.unwrap = indent, indent == 0, format(name) != formatJSON
			err := c.encode(format(name), n, nil)
			return string(c.buf), err
		},
	}
}

// process runs a language on the files. With -i it edits each by itself, unless the documents are one input.
func (s *session) process(jq bool, run language) error {
	step := len(s.files)
	if s.inPlace && !s.together {
		step = 1
	}
	for files := range slices.Chunk(s.files, step) {
		in := &input{session: s, jq: jq, waiting: files}
		out := &printer{session: s, in: in, jq: jq, file: files[0]}
		if err := run(in, out); err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		if s.exitStatus && !out.truthy {
			return errors.New("no matches found")
		}
		if err := out.finish(); err != nil {
			return err
		}
	}
	return nil
}

// readFile returns the text of a file, charged to m, or for "-" that of standard input.
func (s *session) readFile(m *budget.Meter, name string) (string, error) {
	if name == "-" && s.stdin != nil {
		return *s.stdin, nil
	}
	if name == "-" {
		m = s.Meter
	}
	text, err := readText(s.Call, m, name)
	if name == "-" {
		s.stdin = &text
	}
	return text, err
}

func readText(c *tool.Call, m *budget.Meter, name string) (string, error) {
	r, err := c.Open(name)
	var data []byte
	if err == nil {
		defer r.Close()
		data = budget.Grow(m, data, int(r.Info().Size), 1)
		for chunk := r.Chunk(); chunk != nil; chunk = r.Chunk() {
			data = budget.Append(m, data, chunk)
		}
		err = r.Err()
	}
	if err != nil {
		return "", fmt.Errorf("open %s: %s", name, strings.ToLower(vfs.Reason(err)))
	}
	return view.String(data), nil
}
