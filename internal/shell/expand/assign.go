package expand

import (
	"math"
	"slices"
	"strconv"

	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/shell"
	"github.com/vbash-dev/vbash/internal/shell/arith"
	"github.com/vbash-dev/vbash/internal/shell/ast"
)

// Assign performs an assignment. It reports false after printing why it cannot.
func Assign(sh *shell.State, a *ast.Assign) bool {
	if a.Value == nil {
		return assignArray(sh, a)
	}
	plain := a.Index == nil && !sh.Options.Has(shell.XTrace)
	var text string
	if part, _ := lone(a.Value); plain && !a.Append && isArith(part) {
		n := Arith(sh, part.(*ast.Arith))
		if v := sh.Vars.Plain(a.Name); v != nil {
			sh.Vars.SetNumber(a.Name, v, n)
			return true
		}
		text = strconv.FormatInt(n, 10)
	} else if plain && !a.Append && isLong(sh.Vars.Plain(a.Name)) {
		return reassign(sh, a)
	} else {
		text = String(sh, a.Value)
	}
	if plain && !a.Append {
		return Set(sh, a.Name, text)
	}
	TraceAssign(sh, a, text)
	if a.Index == nil {
		return Store(sh, locate(sh, a.Name), text, a.Append)
	}
	name, subscript := resolve(sh, a.Name)
	raw := a.Index.Word.Raw
	switch {
	case subscript != "":
		sh.Errorf("`%s[%s]': not a valid identifier", name, subscript)
	case raw == "" || (raw == "@" || raw == "*") && !sh.Vars.Target(name).Is(shell.Associative):
		sh.Errorf("%s[%s]: bad array subscript", a.Name, raw)
	default:
		p := indexed(sh, name, a.Index)
		if p.Key != "" || !sh.Vars.Target(name).Is(shell.Associative) {
			return Store(sh, p, text, a.Append)
		}
		sh.Errorf("%s[%s]: bad array subscript", a.Name, raw)
	}
	return false
}

func isLong(v *shell.Var) bool {
	_, isNumber := v.Number()
	return !isNumber && len(v.Text()) > 256
}

// reassign gives a long string a new value. It takes s="$s..." as s+="...", which
// does not copy s each time.
func reassign(sh *shell.State, a *ast.Assign) bool {
	start := len(sh.Segments)
	pushParts(sh, a.Value.Parts, 0)
	segments, v := sh.Segments[start:], sh.Vars.Plain(a.Name)
	grows := len(segments) > 1 && v != nil && !v.Is(shell.Integer) && segments[0].Text == v.Text()
	if grows {
		segments = segments[1:]
	}
	text := concat(sh, segments)
	drop(sh, start)
	if !grows {
		return Set(sh, a.Name, text)
	}
	sh.Vars.AppendText(a.Name, v, text)
	return true
}

func isArith(part ast.Part) bool {
	_, ok := part.(*ast.Arith)
	return ok
}

// Bind makes an assignment that lasts for one command, in the innermost scope.
func Bind(sh *shell.State, a *ast.Assign) {
	if a.Index != nil {
		sh.Errorf("`%s[%s]': not a valid identifier", a.Name, a.Index.Word.Raw)
		return
	}
	var text string
	if a.Value != nil {
		text = String(sh, a.Value)
	} else {
		text = a.Raw[len(a.Name)+1:]
	}
	name, subscript := resolve(sh, a.Name)
	if subscript != "" || name != shell.PlainName(name) || name == "" {
		name = a.Name
	}
	v := sh.Vars.Find(name)
	if v.Is(shell.ReadOnly) {
		sh.Errorf("%s: readonly variable", name)
		return
	}
	if a.Append {
		text = converted(sh, v, v.Text(), text)
	}
	TraceAssign(sh, a, text)
	sh.Vars.BindTemporary(name, text)
}

func assignArray(sh *shell.State, a *ast.Assign) bool {
	if sh.Options.Has(shell.XTrace) {
		Trace(sh, a.Raw)
	}
	name, subscript := resolve(sh, a.Name)
	if a.Index != nil {
		subscript = a.Index.Word.Raw
	}
	if subscript != "" {
		sh.Errorf("%s[%s]: cannot assign list to array member", name, subscript)
		return false
	}
	associative := sh.Vars.Target(name).Is(shell.Associative)
	if associative || slices.ContainsFunc(a.Items, func(item ast.Item) bool { return item.Key != nil }) {
		return StoreItems(sh, name, Items(sh, a.Items, associative), a.Append)
	}
	values := make([]string, 0, 4)
	for _, item := range a.Items {
		values = AppendFields(sh, values, item.Word)
	}
	return storeValues(sh, name, values, a.Append)
}

// storeValues is StoreItems for values that have no keys.
func storeValues(sh *shell.State, name string, values []string, appending bool) bool {
	v := sh.Vars.Target(name)
	if v.Is(converts|shell.Associative) || appending && v.List().Last() >= math.MaxInt64-int64(len(values)) {
		sh.Meter.Alloc(itemSize * len(values))
		items := make([]Item, len(values))
		for i, text := range values {
			items[i].Value = text
		}
		return StoreItems(sh, name, items, appending)
	}
	v = openArray(sh, name, appending)
	if v == nil {
		return false
	}
	next := v.List().Last() + 1
	v.List().Reserve(len(values))
	for i, text := range values {
		sh.Meter.Poll()
		sh.Vars.SetIndex(v, next+int64(i), text)
	}
	return true
}

// openArray returns a variable as an array that may be changed, emptied unless it is being
// appended to. It returns nil after printing why it cannot.
func openArray(sh *shell.State, name string, appending bool) *shell.Var {
	v := writable(sh, name)
	if v == nil {
		return nil
	}
	sh.Vars.MakeArray(name, v, shell.Indexed)
	if !appending || !v.IsSet() {
		sh.Vars.Empty(name, v)
	}
	return v
}

// Item is an expanded element of an array's value.
type Item struct {
	Key, Value    string
	Keyed, Append bool
}

const itemSize = 40

// Items expands the words of an array's value.
func Items(sh *shell.State, words []ast.Item, associative bool) []Item {
	items := make([]Item, 0, len(words))
	var fields []string
	for _, w := range words {
		switch {
		case w.Key != nil && (associative || !w.Word.Brace):
			items = append(items, Item{String(sh, w.Key.Word), String(sh, w.Value), true, w.Append})
		case associative:
			items = append(items, Item{Value: String(sh, w.Word)})
		default:
			fields = AppendFields(sh, fields[:0], w.Word)
			items = budget.Grow(&sh.Meter, items, len(fields), itemSize)
			for _, text := range fields {
				items = append(items, Item{Value: text})
			}
		}
	}
	return items
}

// StoreItems gives a variable an array's value, or appends one. It reports false
// after printing why it cannot.
func StoreItems(sh *shell.State, name string, items []Item, appending bool) bool {
	v := openArray(sh, name, appending)
	if v == nil {
		return false
	}
	if v.Assoc() != nil {
		storePairs(sh, name, items)
		return true
	}
	next := v.List().Last() + 1
	v.List().Reserve(len(items))
	for _, item := range items {
		sh.Meter.Check()
		if item.Keyed {
			index := absolute(sh.Vars.Target(name), Evaluate(sh, item.Key))
			if index < 0 || item.Key == "" {
				sh.Errorf("[%s]=%s: bad array subscript", item.Key, item.Value)
				continue
			}
			next = index
		}
		Store(sh, arith.Place{Name: name, Index: next, Element: true}, item.Value, item.Append)
		next++
	}
	return true
}

func storePairs(sh *shell.State, name string, items []Item) {
	alternating := len(items) > 0 && !items[0].Keyed
	for i := 0; i < len(items); i++ {
		item := items[i]
		if alternating {
			item = Item{Key: item.word(), Keyed: true}
			i++
			if i < len(items) {
				item.Value = items[i].word()
			}
		}
		switch {
		case !item.Keyed:
			sh.Errorf("%s: %s: must use subscript when assigning associative array", shell.PlainName(name), item.Value)
		case item.Key == "":
			sh.Errorf(`[""]=%s: bad array subscript`, item.Value)
		default:
			Store(sh, arith.Place{Name: name, Key: item.Key, Element: true}, item.Value, item.Append)
		}
	}
}

func (item Item) word() string {
	if item.Keyed {
		return "[" + item.Key + "]=" + item.Value
	}
	return item.Value
}

// SetList gives a variable a list of values, as read -a does.
func SetList(sh *shell.State, name string, values []string) bool {
	name, _ = resolve(sh, name)
	if sh.Vars.Target(name).Is(shell.Associative) {
		sh.Complain("%s: not an indexed array", name)
		return false
	}
	return storeValues(sh, name, values, false)
}
