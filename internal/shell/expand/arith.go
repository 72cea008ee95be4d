package expand

import (
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/internal/shell"
	"github.com/vbash-dev/vbash/internal/shell/arith"
	"github.com/vbash-dev/vbash/internal/shell/ast"
)

// env gives an arithmetic expression a shell's variables. It implements arith.Env.
type env shell.State

func (e *env) Element(name, subscript string, expanded bool) arith.Place {
	sh := (*shell.State)(e)
	name, _ = resolve(sh, name)
	return element(sh, name, subscript, expanded)
}

func (e *env) Load(p arith.Place) int64 {
	sh := (*shell.State)(e)
	var text string
	var set bool
	if p.Element {
		text, set = load(sh, p)
	} else if v := sh.Vars.Find(p.Name); v.Is(shell.Nameref) {
		text, set = load(sh, locate(sh, p.Name))
	} else if n, ok := v.Number(); ok {
		return n
	} else {
		text, set = v.Value()
	}
	if !set && sh.Options.Has(shell.NoUnset) && !sh.Vars.Target(p.Name).IsSet() {
		sh.Fatalf("%s: unbound variable", p.Name)
	}
	return Evaluate(sh, text)
}

func (e *env) Store(p arith.Place, n int64) {
	sh := (*shell.State)(e)
	if !p.Element {
		if v := sh.Vars.Plain(p.Name); v != nil {
			sh.Vars.SetNumber(p.Name, v, n)
			return
		}
		p = locate(sh, p.Name)
	}
	if !Store(sh, p, strconv.FormatInt(n, 10), false) {
		sh.Unwind(shell.ArithFailed, 1)
	}
}

func (e *env) Fail(err *arith.Error) {
	sh := (*shell.State)(e)
	sh.Complain("%s", err)
	sh.Unwind(shell.ArithFailed, 1)
}

// Evaluate computes text as an expression, as it stands.
func Evaluate(sh *shell.State, text string) int64 {
	if n, ok := arith.Decimal(text); ok || text == "" {
		return n
	}
	mark := sh.Nest()
	sh.Descend()
	sh.Meter.Check()
	expr, err := arith.ParseCached(&sh.Meter, text)
	if err != nil {
		(*env)(sh).Fail(err)
	}
	sh.Meter.Alloc(96 * len(text))
	n := run(sh, expr, nil)
	sh.Depth.Reentries--
	sh.Unnest(mark)
	return n
}

func run(sh *shell.State, expr *arith.Expr, holes []string) int64 {
	// The tree's height counts as nesting, since a variable in it may hold another tree.
	levels := expr.Height() / 4
	sh.Depth.Stack += levels
	n := expr.Eval((*env)(sh), holes)
	sh.Depth.Stack -= levels
	return n
}

// unparsable marks an expression whose text must be expanded before it can be parsed.
var unparsable = new(arith.Expr)

// parsed returns an expression's tree, in which each expansion is a hole to be filled in when
// it runs. The tree is kept in the node, so that a loop parses $(( $a + 1 )) only once.
func parsed(sh *shell.State, a *ast.Arith) *arith.Expr {
	expr := a.Parsed.Load()
	if expr != nil {
		return expr
	}
	var text []byte
	for _, part := range a.Word.Parts {
		if lit, ok := part.(*ast.Lit); ok {
			text = append(text, lit.Text...)
		} else {
			text = append(text, arith.Hole)
		}
	}
	expr, err := arith.Parse(&sh.Meter, string(text))
	if err != nil {
		expr = unparsable
	}
	a.Parsed.Store(expr)
	return expr
}

// Arith expands and computes an expression.
func Arith(sh *shell.State, a *ast.Arith) int64 { return compute(sh, a, false) }

func compute(sh *shell.State, a *ast.Arith, traced bool) int64 {
	expr := parsed(sh, a)
	if a.Word.Constant && expr != unparsable && !traced {
		return run(sh, expr, nil)
	}
	mark := sh.Nest()
	builtin := sh.At.Builtin
	var space [4]string
	holes := space[:0]
	for i, part := range a.Word.Parts {
		if _, ok := part.(*ast.Lit); !ok {
			sh.At.Builtin = ""
			holes = append(holes, partsText(sh, a.Word.Parts[i:i+1], 0))
		}
	}
	sh.At.Builtin = builtin
	if traced {
		Trace(sh, "(( "+fill(sh, a.Word, holes)+" ))")
	}
	var n int64
	if expr != unparsable && expr.Accepts(holes) {
		n = run(sh, expr, holes)
	} else {
		n = Evaluate(sh, fill(sh, a.Word, holes))
	}
	sh.Unnest(mark)
	return n
}

// fill returns an expression's expanded text. What was expanded inside a subscript
// is quoted, so that it is not expanded a second time.
func fill(sh *shell.State, w *ast.Word, holes []string) string {
	var text []byte
	brackets := 0
	for _, part := range w.Parts {
		if lit, ok := part.(*ast.Lit); ok {
			brackets += strings.Count(lit.Text, "[") - strings.Count(lit.Text, "]")
			text = append(text, lit.Text...)
			continue
		}
		value := holes[0]
		if brackets > 0 {
			value = protect(sh, value)
		}
		sh.Meter.Alloc(2 * len(value))
		text = append(text, value...)
		holes = holes[1:]
	}
	return string(text)
}

// arithNamed is Arith with a name at the start of its messages.
func arithNamed(sh *shell.State, a *ast.Arith, name string) int64 {
	builtin := sh.At.Builtin
	sh.At.Builtin = name
	n := Arith(sh, a)
	sh.At.Builtin = builtin
	return n
}

// Try calls f, and reports false if arithmetic in it failed. Messages start with name.
func Try(sh *shell.State, name string, f func()) (ok bool) {
	builtin, depth, nesting, scratch := sh.At.Builtin, sh.Depth.Reentries, sh.Depth.Stack, len(sh.Segments)
	defer func() {
		sh.At.Builtin = builtin
		if sh.Flow.Unwinding == shell.ArithFailed {
			sh.Caught(recover())
			sh.Depth.Reentries, sh.Depth.Stack = depth, nesting
			drop(sh, scratch)
		}
	}()
	sh.At.Builtin = name
	f()
	return true
}

// Command computes the expression of (( )), and reports whether it could.
func Command(sh *shell.State, a *ast.Arith) (n int64, ok bool) {
	ok = Try(sh, "((", func() { n = compute(sh, a, sh.Options.Has(shell.XTrace)) })
	return n, ok
}
