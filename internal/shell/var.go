package shell

import (
	"strconv"

	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/text/view"
)

// Attrs are a variable's attributes.
type Attrs uint16

// The attributes, as declare sets them.
const (
	Exported Attrs = 1 << iota
	ReadOnly
	Integer
	Lower
	Upper
	Capital
	Nameref
	Traced
	Indexed
	Associative

	isSet     // it has a value, and is not merely declared
	isNumber  // the value is in number
	temporary // bound for one command, as in x=1 command
)

// Var is a variable. Only one that Own returned may be changed.
type Var struct {
	Attrs   Attrs
	dynamic dynamic
	scope   int32

	text   string
	number int64
	spare  []byte // text's bytes, with room to append
	list   *Array
	assoc  *Assoc

	shadowed *Var   // the variable of the same name in an outer scope
	owner    uint64 // the shell that may change it in place
	payer    uint64 // the id of the shell that is charged for it
	charged  int
}

const varCost = 176

// IsSet reports whether the variable has a value. v may be nil.
func (v *Var) IsSet() bool { return v != nil && v.Attrs&isSet != 0 }

// Is reports whether the variable has any of the attributes. v may be nil.
func (v *Var) Is(attrs Attrs) bool { return v != nil && v.Attrs&attrs != 0 }

// IsArray reports whether the variable is an array of either kind. v may be nil.
func (v *Var) IsArray() bool { return v.Is(Indexed | Associative) }

// Number returns the value if it is held as a number. v may be nil.
func (v *Var) Number() (int64, bool) {
	if v.Is(isNumber) {
		return v.number, true
	}
	return 0, false
}

// Value returns the value, or an array's element 0. v may be nil.
func (v *Var) Value() (string, bool) {
	switch {
	case v == nil:
		return "", false
	case v.Attrs&isNumber != 0:
		return strconv.FormatInt(v.number, 10), true
	case v.list != nil:
		return v.list.Get(0)
	case v.assoc != nil:
		return v.assoc.Get("0")
	}
	return v.text, v.IsSet()
}

// Text is Value, with "" for no value.
func (v *Var) Text() string {
	text, _ := v.Value()
	return text
}

// List returns the elements of an indexed array, or a scalar as an array of one.
// v may be nil.
func (v *Var) List() *Array {
	if v != nil && v.list != nil {
		return v.list
	}
	if text, ok := v.Value(); ok {
		return &Array{dense: []string{text}}
	}
	return &Array{}
}

// Assoc returns the entries of an associative array, or nil. v may be nil.
func (v *Var) Assoc() *Assoc {
	if v == nil {
		return nil
	}
	return v.assoc
}

// Values returns all the values, in order. The caller must not change the slice.
func (v *Var) Values(m *budget.Meter) []string {
	if a := v.Assoc(); a != nil {
		return a.inOrder(m, func(_ string, e assocEntry) string { return e.text })
	}
	return v.List().Values(m)
}

// Keys returns the subscripts, in order.
func (v *Var) Keys(m *budget.Meter) []string {
	if a := v.Assoc(); a != nil {
		return a.Keys(m)
	}
	indexes := v.List().Indexes(m)
	keys := make([]string, len(indexes))
	for i, index := range indexes {
		keys[i] = strconv.FormatInt(index, 10)
	}
	return keys
}

// Len returns the number of values.
func (v *Var) Len() int {
	if a := v.Assoc(); a != nil {
		return len(a.entries)
	}
	return v.List().Len()
}

// charge changes what v is charged by n bytes, which may be negative.
func (vars *Variables) charge(v *Var, n int) {
	vars.sh.hold(max(n, -v.charged))
	v.charged = max(v.charged+n, 0)
}

// SetText gives a variable a value, or sets an array's element 0.
func (vars *Variables) SetText(name string, v *Var, text string) {
	switch {
	case v.list != nil:
		vars.SetIndex(v, 0, text)
	case v.assoc != nil:
		vars.SetKey(v, "0", text)
	case v.dynamic != 0:
		vars.assignDynamic(v, text)
	default:
		vars.charge(v, varCost+len(name)+len(text)-v.charged)
		v.text, v.spare = text, nil
		v.Attrs = v.Attrs&^isNumber | isSet
		vars.changed(name)
	}
}

// SetNumber is SetText for the result of arithmetic, which is formatted only if
// it is ever read as text.
func (vars *Variables) SetNumber(name string, v *Var, n int64) {
	if v.Attrs&isNumber == 0 || name[0] == 'O' {
		vars.SetText(name, v, strconv.FormatInt(n, 10))
		if v.IsArray() || v.dynamic != 0 {
			return
		}
	}
	v.number = n
	v.Attrs |= isNumber
}

// AppendText adds to a scalar's value, in amortised constant time for each byte.
func (vars *Variables) AppendText(name string, v *Var, text string) {
	old := v.Text()
	size := len(old) + len(text)
	if size < 64 || v.IsArray() || v.dynamic != 0 || v.Attrs&isNumber != 0 {
		vars.sh.Meter.Alloc(size)
		vars.SetText(name, v, old+text)
		return
	}
	if size > cap(v.spare) {
		room := size + size/4
		vars.sh.Meter.Room(room)
		vars.charge(v, varCost+len(name)+room-v.charged)
		v.spare = append(make([]byte, 0, room), old...)
	}
	// Earlier values share these bytes, and appending leaves theirs as they were.
	v.spare = append(v.spare, text...)
	v.text = view.String(v.spare)
	v.Attrs |= isSet
	vars.changed(name)
}

// MakeArray turns a variable into an array of the given kind. A value that it had
// becomes element 0.
func (vars *Variables) MakeArray(name string, v *Var, kind Attrs) {
	if v.IsArray() {
		return
	}
	text, set := v.Value()
	vars.charge(v, varCost+len(name)-v.charged)
	v.text, v.spare, v.dynamic = "", nil, 0
	v.Attrs = v.Attrs&^(isNumber|Nameref) | kind
	if kind == Associative {
		v.assoc = &Assoc{}
	} else {
		v.list = &Array{}
	}
	if set {
		vars.SetText(name, v, text)
	}
}

// Empty removes all of an array's elements, and leaves it set.
func (vars *Variables) Empty(name string, v *Var) {
	vars.charge(v, varCost+len(name)-v.charged)
	v.Attrs |= isSet
	if v.assoc != nil {
		v.assoc = &Assoc{}
	} else {
		v.list = &Array{}
	}
}

// What an element is charged, besides its text.
const (
	elementCost = 24
	keyCost     = 64
)

// SetIndex sets an element of an indexed array.
func (vars *Variables) SetIndex(v *Var, index int64, text string) {
	if v.dynamic != 0 {
		vars.assignDynamicElement(v, index, "", text)
		return
	}
	if old, ok := v.list.Get(index); ok {
		vars.charge(v, len(text)-len(old))
	} else if v.list.sparse == nil {
		vars.charge(v, elementCost+len(text))
	} else {
		vars.charge(v, keyCost+len(text))
	}
	v.list.set(index, asElement(text))
	v.Attrs |= isSet
}

// SetKey sets an entry of an associative array.
func (vars *Variables) SetKey(v *Var, key, text string) {
	if v.dynamic != 0 {
		vars.assignDynamicElement(v, 0, key, text)
		return
	}
	if old, ok := v.assoc.Get(key); ok {
		vars.charge(v, len(text)-len(old))
	} else {
		vars.charge(v, keyCost+len(key)+len(text))
	}
	v.assoc.set(asElement(key), asElement(text))
	v.Attrs |= isSet
}

// DeleteIndex removes an element of an indexed array.
func (vars *Variables) DeleteIndex(v *Var, index int64) {
	if old, ok := v.list.Get(index); ok {
		cost := keyCost
		if v.list.sparse == nil {
			cost = elementCost
			if !v.list.staysDense(index) {
				vars.charge(v, (keyCost-elementCost)*(v.list.Len()-1))
			}
		}
		vars.charge(v, -cost-len(old))
		v.list.remove(index)
	}
}

// DeleteKey removes an entry of an associative array.
func (vars *Variables) DeleteKey(v *Var, key string) {
	if old, ok := v.assoc.Get(key); ok {
		vars.charge(v, -keyCost-len(key)-len(old))
		delete(v.assoc.entries, key)
	}
}

// SetList replaces an owned variable's value with an indexed array.
func (vars *Variables) SetList(name string, v *Var, values []string) {
	vars.MakeArray(name, v, Indexed)
	vars.Empty(name, v)
	v.list.Reserve(len(values))
	for i, text := range values {
		vars.SetIndex(v, int64(i), text)
	}
}
