package builtins

import (
	"maps"
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/internal/shell"
	"github.com/vbash-dev/vbash/internal/shell/arith"
	"github.com/vbash-dev/vbash/internal/shell/ast"
	"github.com/vbash-dev/vbash/internal/shell/expand"
	"github.com/vbash-dev/vbash/internal/shell/parse"
)

// declaration is what declare, local, export or readonly was asked to do to each name.
type declaration struct {
	sh             *shell.State
	on, off        shell.Attrs
	local, inherit bool
	global         bool
	marks          bool // it is export or readonly, which take no subscript
}

const (
	arrayKinds = shell.Indexed | shell.Associative
	cases      = shell.Lower | shell.Upper | shell.Capital
)

func (d *declaration) readAttrs(opts flags) {
	for _, f := range opts {
		for _, a := range shell.AttrLetters {
			if a.Letter == f.letter && f.plus {
				d.off |= a.Attr
			} else if a.Letter == f.letter {
				d.on |= a.Attr
			}
		}
	}
	if chosen := d.on & cases; chosen&(chosen-1) != 0 {
		d.off |= cases // Asking for two kinds of case gives neither.
	} else if chosen != 0 {
		d.off |= cases &^ chosen
	}
	d.on &^= d.off
}

func declare(sh *shell.State, args []string) int {
	compounds, isLocal := takeCompounds(sh), args[0] == "local"
	if isLocal && !sh.Vars.InFunction() {
		return sh.Complain("can only be used in a function")
	}
	opts, names, ok := parseFlags(sh, args, "+aAcfFgiIlnprtux")
	if !ok {
		return statusUsage
	}
	d := declaration{sh: sh, global: opts.has('g'), inherit: opts.has('I') || sh.Options.Has(shell.LocalvarInherit)}
	d.local = sh.Vars.InFunction() && !d.global
	d.readAttrs(opts)
	switch {
	case opts.last("fF") != 0:
		return d.functions(names, opts.has('F'), opts.has('p'))
	case len(names) == 0 && isLocal:
		return listVars(sh, func(name string, _ *shell.Var) bool { return sh.Vars.IsLocal(name) })
	case len(names) == 0 && d.on == 0 && !opts.has('p'):
		return listState(sh)
	case len(names) == 0:
		return d.list()
	case opts.last("p") != 0:
		return printVars(sh, names)
	}
	return d.apply(names, compounds, len(args)-len(names))
}

func export(sh *shell.State, args []string) int {
	compounds := takeCompounds(sh)
	opts, names, ok := parseFlags(sh, args, "aAfnp")
	if !ok {
		return statusUsage
	}
	d := declaration{sh: sh, marks: true, on: shell.Exported}
	if args[0] == "readonly" {
		d.on = shell.ReadOnly
	}
	if opts.has('n') {
		d.on, d.off = 0, d.on&shell.Exported
	}
	switch opts.last("aA") {
	case 'a':
		d.on |= shell.Indexed
	case 'A':
		d.on |= shell.Associative
	}
	switch {
	case opts.has('f'):
		return d.functions(names, false, false)
	case len(names) == 0:
		return d.list()
	case d.apply(names, compounds, len(args)-len(names)) != 0:
		return special(sh, 1)
	}
	return 0
}

func takeCompounds(sh *shell.State) map[int]*ast.Assign {
	compounds := sh.Next.Arrays
	sh.Next.Arrays = nil
	return compounds
}

// apply declares each operand. As in bash, those with an array's value come first.
func (d *declaration) apply(operands []string, compounds map[int]*ast.Assign, offset int) int {
	sh := d.sh
	if compounds != nil {
		for _, at := range slices.Sorted(maps.Keys(compounds)) {
			if a := compounds[at]; !d.compound(a) && !(d.inherit && sh.Vars.IsLocal(a.Name)) {
				sh.Discard()
			}
		}
		if line := sh.Next.Trace; line != "" {
			sh.Next.Trace = ""
			expand.Trace(sh, line)
		}
	}
	status := 0
	for i, text := range operands {
		sh.Meter.Check()
		if compounds[offset+i] == nil && !d.operand(text) {
			status = 1
		}
	}
	return status
}

func (d *declaration) compound(a *ast.Assign) bool {
	sh := d.sh
	if a.Index != nil {
		sh.Errorf("%s[%s]: cannot assign list to array member", a.Name, a.Index.Word.Raw)
		return false
	}
	current, _ := sh.Vars.Resolve(a.Name)
	associative := d.on&shell.Associative != 0 || (!d.local || sh.Vars.IsLocal(a.Name)) && sh.Vars.Target(current).Is(shell.Associative)
	items := expand.Items(sh, a.Items, associative)
	expand.TraceItems(sh, a, items)
	defer func(builtin string) { sh.At.Builtin = builtin }(sh.At.Builtin)
	sh.At.Builtin = ""
	name, ok := d.prepare(a.Name, true, false)
	return ok && expand.StoreItems(sh, name, items, a.Append) && d.seal(name)
}

// target is an operand of the form name[subscript]+=value, taken apart.
type target struct {
	name, subscript, value string
	assigns, appends       bool
}

func splitOperand(operand string) (t target, ok bool) {
	n := ast.NameLen(operand)
	text := operand[n:]
	t.name = shell.Detach(operand[:n], operand)
	if strings.HasPrefix(text, "[") {
		size := arith.SubscriptLen(text)
		if size < 3 {
			return t, false
		}
		t.subscript, text = shell.Detach(text[1:size-1], operand), text[size:]
	}
	text, t.appends = strings.CutPrefix(text, "+")
	text, t.assigns = strings.CutPrefix(text, "=")
	t.value = shell.Detach(text, operand)
	return t, n > 0 && (t.assigns || text == "" && !t.appends)
}

func (d *declaration) operand(text string) bool {
	sh := d.sh
	t, ok := splitOperand(text)
	switch {
	case text == "-" && d.local:
		sh.KeepOptionsLocal()
		return true
	case !ok:
		return notIdentifier(sh, text) == 0
	case d.marks && t.subscript != "":
		return notIdentifier(sh, t.name+"["+t.subscript+"]") == 0
	case d.on&shell.Nameref != 0:
		return d.nameref(t)
	case d.off&shell.Nameref != 0 && t.assigns && sh.Vars.Find(t.name).Is(shell.Nameref) && (!d.local || sh.Vars.IsLocal(t.name)):
		// The value still goes through the reference, which ends only afterwards.
		return expand.Store(sh, expand.Locate(sh, t.name, t.subscript), t.value, t.appends) && d.operand(t.name)
	case d.marks && !t.assigns:
		d := *d
		d.on &^= arrayKinds
		name, ok := d.prepare(t.name, false, false)
		return ok && d.seal(name)
	}
	name, ok := d.prepare(t.name, t.assigns, t.subscript != "")
	return ok && (!t.assigns || d.assign(name, t)) && d.seal(name)
}

func (d *declaration) assign(name string, t target) bool {
	sh := d.sh
	if d.marks {
		expand.TraceAssign(sh, &ast.Assign{Name: t.name}, t.value)
	}
	v := sh.Vars.Target(name)
	if v.IsArray() && (d.on&arrayKinds != 0 || t.subscript == "" && !d.marks) && strings.HasPrefix(t.value, "(") && strings.HasSuffix(t.value, ")") {
		words, err := parse.Array(&sh.Meter, t.value, sh.ParseOptions())
		if err != nil {
			sh.Errorf("%s", err.Message)
			return false
		}
		return expand.StoreItems(sh, name, expand.Items(sh, words, v.Is(shell.Associative)), t.appends)
	}
	place := arith.Place{Name: name}
	if t.subscript != "" || !d.local && d.off&shell.Nameref == 0 && sh.Vars.Find(t.name).Is(shell.Nameref) && !d.global {
		place = expand.Locate(sh, t.name, t.subscript)
	}
	return expand.Store(sh, place, t.value, t.appends)
}

// prepare makes the variable exist with its new attributes, but for read-only,
// and returns the name that reaches it.
func (d *declaration) prepare(name string, assigns, element bool) (string, bool) {
	sh := d.sh
	name, ok := d.place(name)
	if !ok {
		return "", false
	}
	if d.off != 0 && d.on == 0 && !assigns && d.marks && sh.Vars.Target(name) == nil {
		return name, true
	}
	v, plain := sh.Vars.Own(name), shell.PlainName(name)
	switch {
	case v.Is(shell.ReadOnly) && assigns && d.marks:
		sh.Errorf("%s: readonly variable", plain)
		return "", false
	case v.Is(shell.ReadOnly) && (assigns || d.off&shell.ReadOnly != 0):
		return "", sh.Complain("%s: readonly variable", plain) == 0
	case v.Is(d.off & arrayKinds):
		return "", sh.Complain("%s: cannot destroy array variables in this way", plain) == 0
	case d.on&shell.Associative != 0 && v.Is(shell.Indexed):
		return "", sh.Complain("%s: cannot convert indexed to associative array", plain) == 0
	case d.on&arrayKinds == shell.Indexed && v.Is(shell.Associative):
		return "", sh.Complain("%s: cannot convert associative to indexed array", plain) == 0
	case d.on&shell.Associative != 0:
		sh.Vars.MakeArray(name, v, shell.Associative)
	case d.on&shell.Indexed != 0 || element:
		sh.Vars.MakeArray(name, v, shell.Indexed)
	}
	v.Attrs = v.Attrs&^(d.off&^arrayKinds) | d.on&^(arrayKinds|shell.ReadOnly)
	return name, true
}

// place picks the variable that a declaration of name is about: a new local, a global, or the
// one in sight. It returns the name that reaches it.
func (d *declaration) place(name string) (string, bool) {
	sh := d.sh
	switch {
	case d.local && !sh.Vars.IsLocal(name):
		if sh.Vars.Find(name).Is(shell.ReadOnly) && sh.Vars.GlobalName(name) == name {
			return "", sh.Complain("%s: readonly variable", name) == 0
		}
		sh.Vars.Local(name, d.inherit)
		return name, true
	case d.global:
		name = sh.Vars.GlobalName(name)
	case d.on&(shell.Exported|shell.ReadOnly) != 0:
		sh.Vars.Persist(name)
	}
	if (d.on|d.off)&shell.Nameref != 0 || !sh.Vars.Target(name).Is(shell.Nameref) {
		return name, true
	}
	place := expand.Locate(sh, shell.PlainName(name), "")
	if place.Element && d.marks {
		target, _ := sh.Vars.Resolve(name)
		return "", notIdentifier(sh, target) == 0
	}
	if d.local && !place.Element && ast.IsName(place.Name) && !sh.Vars.IsLocal(place.Name) {
		return d.place(place.Name) // A local nameref makes what it refers to local too.
	}
	return place.Name, place.Name != ""
}

// seal makes a variable read-only, if that was asked for. It comes last, after the assignment.
func (d *declaration) seal(name string) bool {
	if d.on&shell.ReadOnly != 0 {
		d.sh.Vars.Own(name).Attrs |= shell.ReadOnly
	}
	return true
}

func (d *declaration) nameref(t target) bool {
	sh := d.sh
	old := sh.Vars.Find(t.name)
	if d.local && !sh.Vars.IsLocal(t.name) {
		old = nil
	}
	if t.appends || !t.assigns {
		t.value = old.Text() + t.value
	}
	referent, _, valid := expand.SplitReference(t.value)
	switch {
	case d.on&shell.Integer != 0 && t.assigns: // The value would be a number, which is no name.
		return false
	case t.subscript != "" || old.IsArray():
		return sh.Complain("%s: reference variable cannot be an array", t.name) == 0
	case !valid && t.assigns && t.value == "":
		return notIdentifier(sh, "") == 0
	case !valid && (t.assigns || old.IsSet()):
		return sh.Complain("`%s': invalid variable name for name reference", t.value) == 0
	case referent == t.name && !d.local:
		return sh.Complain("%s: nameref variable self references not allowed", t.name) == 0
	case referent == t.name:
		sh.Complain("warning: %s: circular name reference", t.name)
	}
	name, ok := d.prepare(t.name, t.assigns, false)
	if ok && t.assigns {
		sh.Vars.Set(name, t.value)
	}
	return ok && d.seal(name)
}

func unset(sh *shell.State, args []string) int {
	opts, names, ok := parseFlags(sh, args, "fvn")
	if !ok {
		return statusUsage
	}
	if opts.has('f') && opts.has('v') {
		return sh.Complain("cannot simultaneously unset a function and a variable")
	}
	status := 0
	for _, text := range names {
		sh.Meter.Check()
		name, subscript, valid := expand.SplitReference(text)
		switch {
		case !valid && opts.has('v'):
			status = notIdentifier(sh, text)
		case !valid || opts.has('f') || len(opts) == 0 && subscript == "" && sh.Vars.Find(name) == nil:
			status |= unsetFunction(sh, text)
		default:
			status |= unsetVar(sh, name, subscript, opts.has('n'))
		}
	}
	return status
}

func unsetFunction(sh *shell.State, name string) int {
	if f := sh.Functions.Find(name); f != nil && f.ReadOnly {
		return sh.Complain("%s: cannot unset: readonly function", name)
	} else if f != nil {
		sh.Functions.Set(name, nil)
	}
	return 0
}

func unsetVar(sh *shell.State, name, subscript string, itself bool) int {
	if target, ok := sh.Vars.Resolve(name); ok && !itself && target != name {
		name = shell.PlainName(target)
		if subscript == "" {
			name, subscript, _ = expand.SplitReference(name)
		}
	}
	switch v := sh.Vars.Find(name); {
	case v == nil || itself && !v.Is(shell.Nameref):
	case v.Is(shell.ReadOnly):
		return sh.Complain("%s: cannot unset: readonly variable", name)
	case subscript != "":
		return statusOf(expand.UnsetElement(sh, name, subscript))
	default:
		sh.Vars.Unset(name)
	}
	return 0
}
