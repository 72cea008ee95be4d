package expand

import (
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/internal/shell"
	"github.com/vbash-dev/vbash/internal/shell/arith"
	"github.com/vbash-dev/vbash/internal/shell/ast"
	"github.com/vbash-dev/vbash/internal/shell/parse"
)

// SplitReference takes name or name[subscript] apart, and reports whether text is either.
func SplitReference(text string) (name, subscript string, ok bool) {
	n := ast.NameLen(text)
	switch {
	case n == len(text):
		return text, "", n > 0
	case n == 0 || text[n] != '[' || len(text) < n+3 || text[len(text)-1] != ']':
		return text, "", false
	}
	size := arith.SubscriptLen(text[n:])
	return shell.Detach(text[:n], text), text[n+1 : len(text)-1], size == len(text)-n
}

func isReference(text string) bool {
	_, _, ok := SplitReference(text)
	return ok
}

func parseWord(sh *shell.State, text string) *ast.Word {
	return parse.Word(&sh.Meter, text, sh.ParseOptions())
}

// resolve follows namerefs. The last may name an element.
func resolve(sh *shell.State, name string) (target, subscript string) {
	target, ok := sh.Vars.Resolve(name)
	if !ok || target != name && shell.PlainName(target) == name {
		sh.Errorf("warning: %s: circular name reference", name)
	}
	if !ok {
		return "", ""
	}
	if strings.HasSuffix(target, "]") {
		target, subscript, _ = SplitReference(target)
	}
	return target, subscript
}

// locate returns the place that a variable's name leads to.
func locate(sh *shell.State, name string) arith.Place {
	name, subscript := resolve(sh, name)
	if subscript != "" {
		return element(sh, name, subscript, false)
	}
	return arith.Place{Name: name}
}

// Locate returns the place that name or name[subscript] leads to.
func Locate(sh *shell.State, name, subscript string) arith.Place {
	if subscript == "" {
		return locate(sh, name)
	}
	name, _ = resolve(sh, name)
	return element(sh, name, subscript, false)
}

// absolute turns a negative index, which counts from the end, into one from the start. The
// result is still negative if the array is too short.
func absolute(v *shell.Var, index int64) int64 {
	if index < 0 {
		return index + v.List().Last() + 1
	}
	return index
}

func load(sh *shell.State, p arith.Place) (string, bool) {
	v := sh.Vars.Target(p.Name)
	switch {
	case !p.Element:
		return v.Value()
	case v.Assoc() != nil && p.Key != "":
		return v.Assoc().Get(p.Key)
	case v.Assoc() != nil || absolute(v, p.Index) < 0 || p.Index < 0 && !v.IsArray():
		sh.Errorf("%s: bad array subscript", shell.PlainName(p.Name))
		return "", false
	}
	return v.List().Get(absolute(v, p.Index))
}

// IsSet reports whether a reference, as test -v takes it, has a value.
func IsSet(sh *shell.State, reference string) bool {
	if n, err := strconv.Atoi(reference); err == nil {
		return n >= 0 && n <= len(sh.Params.List)
	}
	name, subscript, ok := SplitReference(reference)
	if !ok {
		return false
	}
	if target, _ := resolve(sh, name); (subscript == "@" || subscript == "*") && sh.Vars.Target(target).Assoc() == nil {
		return sh.Vars.Target(target).Len() > 0
	}
	_, set := load(sh, Locate(sh, name, subscript))
	return set
}

// writable returns a variable for changing, or reports that it is read-only and returns nil.
func writable(sh *shell.State, name string) *shell.Var {
	if name == "" {
		return nil
	}
	v := sh.Vars.Own(name)
	if v.Is(shell.ReadOnly) {
		sh.Errorf("%s: readonly variable", shell.PlainName(name))
		return nil
	}
	if sh.Options.Has(shell.AllExport) {
		v.Attrs |= shell.Exported
	}
	return v
}

// converts is the set of attributes that change a value as it is assigned.
const converts = shell.Integer | shell.Upper | shell.Lower | shell.Capital

// converted returns text as a variable with these attributes holds it.
func converted(sh *shell.State, v *shell.Var, old, text string) string {
	switch {
	case v.Is(shell.Integer):
		return strconv.FormatInt(Evaluate(sh, old)+Evaluate(sh, text), 10)
	case old != "":
		sh.Meter.Alloc(len(old) + len(text))
		text = old + text
	}
	switch {
	case v.Is(shell.Upper):
		return changeCase(sh, "^^", nil, text)
	case v.Is(shell.Lower):
		return changeCase(sh, ",,", nil, text)
	case v.Is(shell.Capital):
		return changeCase(sh, "^", nil, changeCase(sh, ",,", nil, text))
	}
	return text
}

// Store assigns or appends to a place. It reports false after printing why it cannot.
func Store(sh *shell.State, p arith.Place, text string, appending bool) bool {
	v := writable(sh, p.Name)
	if v == nil {
		return false
	}
	if appending && !p.Element && !v.Is(converts) {
		sh.Vars.AppendText(p.Name, v, text)
		return true
	}
	if appending || v.Is(converts) {
		old := ""
		if appending {
			old, _ = load(sh, p)
		}
		text = converted(sh, v, old, text)
		v = sh.Vars.Own(p.Name) // The arithmetic may have started a job, which now shares v.
	}
	switch {
	case p.Element && v.Is(shell.Nameref): // It does not refer to anything yet.
		sh.Errorf("`': not a valid identifier")
		return false
	case !p.Element && v.Is(shell.Nameref) && !isReference(text):
		sh.Complain("`%s': not a valid identifier", text)
		return false
	case !p.Element:
		sh.Vars.SetText(p.Name, v, text)
	case v.Assoc() != nil && p.Key != "":
		sh.Vars.SetKey(v, p.Key, text)
	case v.Assoc() != nil:
		sh.Errorf("%s[]: bad array subscript", shell.PlainName(p.Name))
		return false
	case absolute(v, p.Index) < 0:
		sh.Errorf("%s[%d]: bad array subscript", shell.PlainName(p.Name), p.Index)
		return false
	default:
		sh.Vars.MakeArray(p.Name, v, shell.Indexed)
		sh.Vars.SetIndex(v, absolute(v, p.Index), text)
	}
	return true
}

// Set assigns to name or name[subscript], as read and printf -v do.
func Set(sh *shell.State, reference, text string) bool {
	if v := sh.Vars.Plain(reference); v != nil && !v.Is(shell.Integer) {
		sh.Vars.SetText(reference, v, text)
		return true
	}
	name, subscript, ok := SplitReference(reference)
	if !ok {
		sh.Complain("`%s': not a valid identifier", reference)
		return false
	}
	return Store(sh, Locate(sh, name, subscript), text, false)
}

// UnsetElement removes an element, or with @ or * all of an indexed array's.
func UnsetElement(sh *shell.State, name, subscript string) bool {
	if (subscript == "@" || subscript == "*") && sh.Vars.Target(name).Is(shell.Indexed) {
		sh.Vars.Empty(name, sh.Vars.Own(name))
		return true
	}
	p := element(sh, name, subscript, false)
	switch v := sh.Vars.Own(name); {
	case v.Assoc() != nil:
		sh.Vars.DeleteKey(v, p.Key)
	case !v.IsArray() && p.Index == 0:
		sh.Vars.Unset(name)
	case !v.IsArray():
		return sh.Complain("%s: not an array variable", name) == 0
	case absolute(v, p.Index) < 0:
		return sh.Complain("[%s]: bad array subscript", subscript) == 0
	default:
		sh.Vars.DeleteIndex(v, absolute(v, p.Index))
	}
	return true
}
