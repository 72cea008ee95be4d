// Package analysis finds what a script runs and redirects, without running it.
package analysis

import (
	"cmp"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/sandbox/syntaxtree"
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
	tree   syntaxtree.Tree
	depth  int // of scripts in scripts
	line   int // in the outermost script, if this is not it
}

func (w walker) walk(script string) (err error) {
	if w.tree, err = syntaxtree.Parse(w.m, script); err == nil {
		syntax.Walk(w.tree.File, w.visit)
	}
	return err
}

func (w walker) lineOf(node syntax.Node) int { return cmp.Or(w.line, int(node.Pos().Line())) }

func (w walker) found(kind Kind, node syntax.Node, text string) {
	source := w.tree.Source(node)
	w.m.Alloc(len(source) + len(text))
	w.report(kind, w.lineOf(node), text, source)
}

func (w walker) visit(node syntax.Node) bool {
	w.m.Check()
	switch n := node.(type) {
	case *syntax.CallExpr:
		args := make([]arg, len(n.Args))
		for i, word := range n.Args {
			args[i] = evaluate(word)
		}
		w.command(n, args)
	case *syntax.DeclClause:
		w.found(Command, n, n.Variant.Value)
	case *syntax.LetClause:
		w.found(Command, n, "let")
	case *syntax.FuncDecl:
		if n.Name != nil {
			w.found(Function, n, syntaxtree.Unmask(n.Name.Value))
		}
	case *syntax.Redirect:
		w.redirect(n)
	case *syntax.ExtGlob:
		if strings.ContainsAny(n.Pattern.Value, "$`<>") { // the parser keeps it as text
			w.found(Unknown, n, "the pattern may hold a command")
		}
	case *syntax.ParamExp:
		if n.Exp != nil && n.Exp.Op == syntax.OtherParamOps && n.Exp.Word != nil && n.Exp.Word.Lit() == "P" {
			w.found(Unknown, n, "the variable may hold a command")
		}
	}
	return true
}

func (w walker) redirect(r *syntax.Redirect) {
	if r.Op == syntax.Hdoc || r.Op == syntax.DashHdoc || r.Op == syntax.WordHdoc || r.Op == syntax.DplIn {
		return
	}
	if _, ok := r.Word.Parts[0].(*syntax.ProcSubst); ok && len(r.Word.Parts) == 1 {
		return
	}
	target := evaluate(r.Word)
	_, notNumber := strconv.ParseUint(cmp.Or(strings.TrimSuffix(target.text, "-"), "0"), 10, 32)
	switch {
	case !target.known:
		w.found(Unknown, r, "the file's name is computed")
	case r.Op == syntax.DplOut && notNumber == nil:
	case r.Op == syntax.RdrIn:
		w.found(Read, r, target.text)
	case r.Op == syntax.RdrInOut:
		w.found(Read, r, target.text)
		fallthrough
	default:
		w.found(Write, r, target.text)
	}
}

// arg is a word of a command.
type arg struct {
	text  string // with quotes removed; if it is not known, the start that is
	known bool   // no expansion can change it
}

func evaluate(word *syntax.Word) arg {
	var text strings.Builder
	var unquoted strings.Builder // with a placeholder for what is quoted
	known := true
	for _, part := range word.Parts {
		switch p := part.(type) {
		case *syntax.Lit:
			unescape(&text, &unquoted, p.Value, "")
		case *syntax.SglQuoted:
			if known = !p.Dollar || !strings.Contains(p.Value, `\`); known {
				text.WriteString(p.Value)
			}
			unquoted.WriteByte('_')
		case *syntax.DblQuoted:
			for _, inner := range p.Parts {
				lit, ok := inner.(*syntax.Lit)
				if known = known && ok; known {
					unescape(&text, new(strings.Builder), lit.Value, "$`\"\\")
				}
			}
			unquoted.WriteByte('_')
		default:
			known = false
		}
		if !known {
			break
		}
	}
	return arg{syntaxtree.Unmask(text.String()), known && !expands(unquoted.String())}
}

// unescape writes text without the backslashes before the given bytes, or before any.
func unescape(out, unquoted *strings.Builder, text, only string) {
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) && (only == "" || strings.IndexByte(only, text[i+1]) >= 0) {
			i++
			unquoted.WriteByte('_')
		} else {
			unquoted.WriteByte(text[i])
		}
		out.WriteByte(text[i])
	}
}

// expands reports whether unquoted text has a pattern, braces or a tilde.
func expands(text string) bool {
	_, afterBracket, _ := strings.Cut(text, "[")
	_, afterBrace, _ := strings.Cut(text, "{")
	return strings.ContainsAny(text, "*?") || strings.HasPrefix(text, "~") || strings.Contains(afterBracket, "]") ||
		strings.Contains(afterBrace, "}") && (strings.Contains(afterBrace, ",") || strings.Contains(afterBrace, ".."))
}
