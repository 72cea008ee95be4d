package expand

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/vbash-dev/vbash/internal/shell"
	"github.com/vbash-dev/vbash/internal/shell/arith"
	"github.com/vbash-dev/vbash/internal/shell/ast"
)

// value is what a parameter stands for: one text, or with all set a list.
type value struct {
	text  string
	list  []string
	all   byte // '@' or '*'
	set   bool
	place arith.Place // of a variable; the name is empty for the other parameters
}

func special(sh *shell.State, p *ast.Param) (text string, set, ok bool) {
	switch {
	case p.Number == 0:
		return sh.Params.Name, true, true
	case p.Number > len(sh.Params.List):
		return "", false, true
	case p.Number > 0:
		return sh.Params.List[p.Number-1], true, true
	}
	switch p.Name[0] {
	case '#':
		return strconv.Itoa(len(sh.Params.List)), true, true
	case '?':
		return strconv.Itoa(sh.Status), true, true
	case '-':
		return sh.OptionLetters(), true, true
	case '$':
		return strconv.Itoa(sh.Params.Pid), true, true
	case '!':
		if sh.Jobs.LastPid == 0 {
			return "", false, true
		}
		return strconv.Itoa(sh.Jobs.LastPid), true, true
	}
	return "", false, false
}

// isBare reports whether a parameter is only $name or ${name}.
func isBare(p *ast.Param) bool { return p.Op == "" && p.All == 0 && p.Index == nil && !p.Indirect }

// scalar is the quick way to a parameter's value. It reports false, and the caller must go
// the long way, if the parameter is unset or is a nameref.
func scalar(sh *shell.State, p *ast.Param) (string, bool) {
	if p.Name[0] < 'A' {
		text, set, _ := special(sh, p)
		return text, set
	}
	if v := sh.Vars.Find(p.Name); !v.Is(shell.Nameref) {
		return v.Value()
	}
	return "", false
}

// lookup returns what a parameter holds, before any operator is applied.
func lookup(sh *shell.State, p *ast.Param) value {
	if p.Name == "@" || p.Name == "*" {
		return value{list: sh.Params.List, all: p.All, set: len(sh.Params.List) > 0}
	}
	if text, set, ok := special(sh, p); ok {
		return value{text: text, set: set}
	}
	if p.All == 0 && p.Index == nil {
		if v := sh.Vars.Find(p.Name); !v.Is(shell.Nameref) {
			text, set := v.Value()
			return value{text: text, set: set, place: arith.Place{Name: p.Name}}
		}
	}
	name, subscript := resolve(sh, p.Name)
	val := value{all: p.All, place: arith.Place{Name: name}}
	switch {
	case subscript != "" && (p.All != 0 || p.Index != nil):
		return value{all: p.All}
	case subscript == "@" || subscript == "*":
		val.all = subscript[0]
	case subscript != "":
		val.place = element(sh, name, subscript, false)
	case p.Index != nil:
		val.place = indexed(sh, name, p.Index)
	}
	if val.all == 0 {
		val.text, val.set = load(sh, val.place)
	} else if p.Op != ast.OpLength && p.Op != ast.OpKeys {
		val.list = sh.Vars.Target(name).Values(&sh.Meter)
		val.set = len(val.list) > 0
	}
	return val
}

// indirect returns the parameter that the value of p names.
func indirect(sh *shell.State, p *ast.Param) *ast.Param {
	target := *p
	target.Indirect, target.Op = false, ""
	val := lookup(sh, &target)
	text := val.text
	if val.all != 0 {
		text = strings.Join(val.list, " ")
	}
	if !val.set && val.place.Name != "" && sh.Vars.Target(val.place.Name) == nil {
		sh.Failf("%s: invalid indirect expansion", display(p))
	}
	target = ast.Param{Name: text, Number: -1, Op: p.Op, Arg: p.Arg, With: p.With, Offset: p.Offset, Count: p.Count, Braced: true}
	name, subscript, ok := SplitReference(text)
	switch n, err := strconv.ParseUint(text, 10, 31); {
	case !val.set:
		target.Name, target.Number = "!"+display(p), len(sh.Params.List)+1
	case err == nil:
		target.Number = int(n)
	case text == "@" || text == "*":
		target.All = text[0]
	case len(text) == 1 && strings.Contains("#?-$!", text):
	case !ok:
		sh.Failf("%s: invalid variable name", text)
	case subscript == "@" || subscript == "*":
		target.Name, target.All = name, subscript[0]
	case subscript != "":
		target.Name, target.Index = name, &ast.Arith{Word: parseWord(sh, subscript)}
	}
	return &target
}

// display returns a parameter as messages name it.
func display(p *ast.Param) string {
	switch {
	case p.Index != nil:
		return p.Name + "[" + p.Index.Word.Raw + "]"
	case p.All != 0 && ast.IsName(p.Name):
		return p.Name + "[" + string(p.All) + "]"
	}
	return p.Name
}

func unbound(sh *shell.State, p *ast.Param) {
	if !p.Braced && !ast.IsName(p.Name) {
		sh.Fatalf("$%s: unbound variable", p.Name)
	}
	sh.Fatalf("%s: unbound variable", display(p))
}

// pushParam expands a parameter, and reports whether it was an empty "$@".
func pushParam(sh *shell.State, p *ast.Param, cx context) (vanished bool) {
	if isBare(p) {
		if text, ok := scalar(sh, p); ok {
			pushResult(sh, cx, text)
			return false
		}
	}
	if p.Op == ast.OpNames {
		return pushValue(sh, value{all: p.All, list: namesWith(sh, p.Name)}, cx)
	}
	if p.Indirect {
		if v := sh.Vars.Find(p.Name); v.Is(shell.Nameref) && p.Index == nil && p.All == 0 {
			return pushOperated(sh, p, value{text: v.Text(), set: v.IsSet()}, cx)
		}
		p = indirect(sh, p)
	}
	return pushOperated(sh, p, lookup(sh, p), cx)
}

func pushOperated(sh *shell.State, p *ast.Param, val value, cx context) (vanished bool) {
	if p.Op != "" && strings.IndexByte("-=?+", p.Op[len(p.Op)-1]) >= 0 {
		return pushDefault(sh, p, val, cx)
	}
	if !val.set && sh.Options.Has(shell.NoUnset) {
		switch exists := sh.Vars.Target(val.place.Name).IsSet(); {
		case p.Op == ast.OpLength && val.all != 0 && val.place.Name != "" && !exists:
			sh.Failf("%s: unbound variable", p.Name)
		case (p.Op == "@a" || p.Op == "@A") && p.Index == nil && sh.Vars.Target(val.place.Name).Len() > 0:
		case val.all == 0 && (p.Op != ast.OpLength || p.Index == nil || !exists):
			unbound(sh, p)
		}
	}
	if p.Op != "" {
		val = operate(sh, p, val)
	}
	return pushValue(sh, val, cx)
}

func namesWith(sh *shell.State, prefix string) []string {
	return slices.DeleteFunc(sh.Vars.Names(), func(name string) bool {
		return !strings.HasPrefix(name, prefix) || !sh.Vars.Find(name).IsSet()
	})
}

// glue returns what joins the words of "$*".
func glue(sh *shell.State) string {
	ifs := sh.Vars.IFS()
	if _, size := utf8.DecodeRuneInString(ifs); sh.UTF8 {
		return ifs[:size]
	}
	return ifs[:min(len(ifs), 1)]
}

// Join is strings.Join under the budget.
func Join(sh *shell.State, list []string, separator string) string {
	for _, text := range list {
		sh.Meter.Alloc(len(text) + len(separator))
	}
	return strings.Join(list, separator)
}

func pushValue(sh *shell.State, val value, cx context) (vanished bool) {
	switch {
	case val.all == 0:
		pushResult(sh, cx, val.text)
	case val.all == '*' && cx&(quoted|splitting) != splitting, cx&(quoted|splitting) == splitting && sh.Vars.IFS() != "":
		pushResult(sh, cx, Join(sh, val.list, glue(sh)))
	default:
		for i, text := range val.list {
			if i > 0 {
				push(sh, shell.Boundary, " ")
			}
			sh.Meter.Check()
			pushResult(sh, cx, text)
		}
		return len(val.list) == 0
	}
	return false
}

func (val *value) null(sh *shell.State, cx context) bool {
	if val.all == '*' && cx&quoted != 0 && sh.Vars.IFS() == "" {
		return !slices.ContainsFunc(val.list, func(text string) bool { return text != "" })
	}
	return val.text == "" && (len(val.list) == 0 || len(val.list) == 1 && val.list[0] == "")
}

// pushDefault handles the operators that test whether a parameter has a value.
func pushDefault(sh *shell.State, p *ast.Param, val value, cx context) (vanished bool) {
	op := p.Op[len(p.Op)-1]
	missing := !val.set || p.Op[0] == ':' && val.null(sh, cx)
	switch {
	case missing == (op == '+'):
		if missing {
			val.text = ""
		}
		return pushValue(sh, val, cx)
	case op == '?':
		message := String(sh, p.Arg)
		if p.Arg.Raw == "" && p.Op == "?" {
			message = "parameter not set"
		} else if p.Arg.Raw == "" {
			message = "parameter null or not set"
		}
		sh.Fatalf("%s: %s", display(p), message)
	case op == '=' && val.place.Name == "":
		sh.Failf("$%s: cannot assign in this way", p.Name)
	case op == '=' && val.all != 0:
		sh.Failf("%s: bad array subscript", display(p))
	}
	sh.Nest() // There is no Unnest, since the segments outlive this call and must stay charged.
	if op == '=' {
		if !Store(sh, val.place, String(sh, p.Arg), false) {
			sh.Discard()
		}
		text, _ := load(sh, val.place)
		pushResult(sh, cx, text)
	} else {
		pushParts(sh, p.Arg.Parts, cx|operand)
	}
	sh.Depth.Stack--
	return false
}
