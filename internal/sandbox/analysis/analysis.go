// Package analysis finds what a script runs and redirects, without running it.
package analysis

import (
	"cmp"
	"strings"

	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/shell/ast"
	"github.com/vbash-dev/vbash/internal/shell/parse"
)

// Kind is what a finding is about.
type Kind int

// The kinds of finding.
const (
	Command Kind = iota
	Function
	Read
	Write
	Unknown
)

// Report is told of each finding. text is a name, or for Unknown a reason.
type Report func(kind Kind, line int, text, source string)

// maxScripts caps scripts in scripts, as in bash -c "eval '...'".
const maxScripts = 10

// Script reports a script's findings. Like m's methods, it aborts at a limit.
func Script(m *budget.Meter, script string, report Report) error {
	return walker{m: m, report: report}.walk(script)
}

type walker struct {
	m      *budget.Meter
	report Report
	spans  map[any]parse.Span
	depth  int // how many scripts this one is inside of
	line   int // if it is inside any, its line in the outermost
}

func (w walker) walk(text string) error {
	script, err := parse.Read(w.m, text)
	if err != nil {
		return err
	}
	w.spans = script.Spans
	ast.Walk(script.Body, w.visit)
	if rest := script.Unread; rest != "" {
		line := cmp.Or(w.line, 1+strings.Count(text, "\n")-strings.Count(rest, "\n"))
		w.report(Unknown, line, "the rest does not parse as it stands", rest)
	}
	return nil
}

func (w walker) lineOf(node any) int { return cmp.Or(w.line, w.spans[node].Line) }

func (w walker) found(kind Kind, node any, text string) {
	const findingSize = 48
	w.m.Alloc(findingSize + len(text))
	w.report(kind, w.lineOf(node), text, w.spans[node].Text())
}

func (w walker) visit(node any) bool {
	w.m.Check()
	switch n := node.(type) {
	case *ast.Simple:
		args := make([]arg, len(n.Words))
		for i, word := range n.Words {
			args[i] = evaluate(word)
		}
		w.command(n, args)
	case *ast.Function:
		w.found(Function, n, n.Name)
	case *ast.Redirect:
		w.redirect(n)
	}
	if hasSpan(node, w.spans) && expandsPrompt(node, w.spans) {
		w.found(Unknown, node, "the variable may hold a command")
	}
	return true
}

// expandsPrompt reports whether node has a ${name@P}, other than in a smaller node with a place of its own.
func expandsPrompt(node any, spans map[any]parse.Span) (found bool) {
	ast.Walk(node, func(inner any) bool {
		if p, ok := inner.(*ast.Param); ok && p.Op == "@P" {
			found = true
		}
		return !hasSpan(inner, spans) || inner == node
	})
	return found
}

func hasSpan(node any, spans map[any]parse.Span) bool {
	if _, isList := node.(ast.List); isList {
		return false // A slice cannot be the key of a map.
	}
	_, ok := spans[node]
	return ok
}

func (w walker) redirect(r *ast.Redirect) {
	if r.Doc != nil || r.Op == "<<<" || r.Op == "<&" || isProcSub(r.Target) {
		return
	}
	target := evaluate(r.Target)
	isDescriptor := strings.Trim(strings.TrimSuffix(target.text, "-"), "0123456789") == ""
	switch {
	case !target.known:
		w.found(Unknown, r, "the file's name is computed")
	case r.Op == ">&" && isDescriptor:
	case r.Op == "<":
		w.found(Read, r, target.text)
	case r.Op == "<>":
		w.found(Read, r, target.text)
		w.found(Write, r, target.text)
	default:
		w.found(Write, r, target.text)
	}
}

func isProcSub(word *ast.Word) bool {
	if len(word.Parts) != 1 {
		return false
	}
	_, ok := word.Parts[0].(*ast.ProcSub)
	return ok
}

// arg is a word of a command.
type arg struct {
	text  string // with quotes removed; if it is not known, the start that is
	known bool   // no expansion can change it
}

func evaluate(word *ast.Word) arg {
	if word.Constant {
		return arg{word.Text, !word.Glob && !word.Brace}
	}
	var start strings.Builder
	writeLiteralStart(&start, word.Parts)
	return arg{text: start.String()}
}

// writeLiteralStart writes the text before the first expansion, and reports whether there is none.
func writeLiteralStart(out *strings.Builder, parts []ast.Part) bool {
	for _, part := range parts {
		switch p := part.(type) {
		case *ast.Lit:
			out.WriteString(p.Text)
		case *ast.Quoted:
			if !writeLiteralStart(out, p.Parts) {
				return false
			}
		default:
			return false
		}
	}
	return true
}
