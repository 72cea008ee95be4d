package cases

import (
	"errors"
	"fmt"
	"maps"
	"strconv"
	"strings"

	"golang.org/x/tools/txtar"
)

// section is one file of a txtar archive, whose name reads "KIND: ARG (MODE)".
type section struct {
	kind, arg string
	escaped   bool
	match     Match
	text      string
}

func parseSection(f txtar.File) (section, error) {
	var s section
	name := f.Name
	for {
		var ok bool
		if name, ok = strings.CutSuffix(name, " (escaped)"); ok {
			s.escaped = true
		} else if name, ok = strings.CutSuffix(name, " (unordered)"); ok {
			s.match = Unordered
		} else if name, ok = strings.CutSuffix(name, " (any stdout)"); ok {
			s.match = Ignored
		} else {
			break
		}
	}
	s.kind, s.arg, _ = strings.Cut(name, ":")
	s.arg, s.text = strings.TrimSpace(s.arg), string(f.Data)
	if s.match != Exact && !s.startsStep() {
		return s, errors.New("only a case or a then section says how stdout is compared")
	}
	var err error
	if s.escaped {
		s.text, err = unescape(s.text)
	}
	return s, err
}

func (s section) startsStep() bool { return s.kind == "case" || s.kind == "then" }

func (s section) isOutput() bool {
	return s.kind == "stdout" || s.kind == "stderr" || s.kind == "status"
}

// ParseTxtar reads our own format, which docs/conformance.md describes.
func ParseTxtar(prefix string, data []byte) ([]Case, error) {
	p := txtarParser{prefix: prefix, seen: map[string]bool{}}
	p.shared = Case{Env: map[string]string{}, Files: map[string]string{}}
	for _, f := range txtar.Parse(data).Files {
		s, err := parseSection(f)
		if err == nil {
			err = p.add(s)
		}
		if err != nil {
			return nil, fmt.Errorf("-- %s --%s: %w", f.Name, p.place(), err)
		}
	}
	return p.cases, nil
}

type txtarParser struct {
	prefix string
	shared Case // what stands before the first case
	cases  []Case
	seen   map[string]bool
}

func (p *txtarParser) place() string {
	if len(p.cases) == 0 {
		return ""
	}
	return " after the start of " + p.current().ID
}

func (p *txtarParser) current() *Case {
	if len(p.cases) == 0 {
		return &p.shared
	}
	return &p.cases[len(p.cases)-1]
}

func (p *txtarParser) add(s section) error {
	c := p.current()
	switch s.kind {
	case "case":
		return p.startCase(s)
	case "file":
		if s.arg == "" {
			return errors.New("a file needs a name")
		}
		c.Files[s.arg] = s.text
	case "cwd":
		c.Dir = s.arg
	case "env":
		for line := range strings.Lines(s.text) {
			if name, value, ok := strings.Cut(strings.TrimSuffix(line, "\n"), "="); ok {
				c.Env[name] = value
			}
		}
	default:
		return addToStep(c, s)
	}
	return nil
}

func (p *txtarParser) startCase(s section) error {
	id := p.prefix + "/" + strings.Join(strings.Fields(s.arg), "-")
	if s.arg == "" || p.seen[id] {
		return errors.New("a case needs a name of its own")
	}
	p.seen[id] = true
	p.cases = append(p.cases, Case{
		ID: id, Dir: p.shared.Dir, Env: maps.Clone(p.shared.Env), Files: maps.Clone(p.shared.Files),
		Steps: []Step{newStep(s)},
	})
	return nil
}

func newStep(s section) Step {
	return Step{Script: strings.TrimRight(s.text, "\n"), Match: s.match, Statuses: []int{0}, Unrecorded: true}
}

func addToStep(c *Case, s section) error {
	if len(c.Steps) == 0 {
		return errors.New("only file, env and cwd sections come before the first case")
	}
	step := &c.Steps[len(c.Steps)-1]
	switch s.kind {
	case "then":
		c.Steps = append(c.Steps, newStep(s))
	case "stdin":
		step.Stdin = s.text
	case "stdout":
		step.Stdout, step.Unrecorded = s.text, false
	case "stderr":
		step.Stderr = s.text
	case "status":
		status, err := strconv.Atoi(s.arg)
		step.Statuses = []int{status}
		return err
	default:
		return errors.New("unknown section; (escaped) with \\x2d for the first dash keeps such a line in a file or script")
	}
	return nil
}

// Record returns the archive with new expected output. outputs has an entry for
// each case of the archive, in order; a nil one leaves its case as it is.
func Record(data []byte, outputs [][]Output) ([]byte, error) {
	archive := txtar.Parse(data)
	var files, pending []txtar.File
	caseIndex, stepIndex := -1, 0
	for _, f := range archive.Files {
		s, err := parseSection(f)
		if err != nil {
			return nil, err
		}
		if s.kind == "case" {
			caseIndex, stepIndex = caseIndex+1, 0
		}
		recorded := caseIndex >= 0 && outputs[caseIndex] != nil
		if s.startsStep() {
			files, pending = append(files, pending...), nil
			if recorded {
				pending = outputSections(outputs[caseIndex][stepIndex], s.match)
			}
			stepIndex++
		}
		if !recorded || !s.isOutput() {
			files = append(files, f)
		}
	}
	archive.Files = append(files, pending...)
	return txtar.Format(archive), nil
}

func outputSections(out Output, match Match) []txtar.File {
	if match == Ignored {
		out.Stdout = ""
	}
	files := []txtar.File{textSection("stdout", out.Stdout)}
	if out.Stderr != "" {
		files = append(files, textSection("stderr", out.Stderr))
	}
	if out.Status != 0 {
		files = append(files, txtar.File{Name: "status: " + strconv.Itoa(out.Status)})
	}
	return files
}

func textSection(name, text string) txtar.File {
	if needsEscaping(text) {
		return txtar.File{Name: name + " (escaped)", Data: []byte(escape(text))}
	}
	return txtar.File{Name: name, Data: []byte(text)}
}
