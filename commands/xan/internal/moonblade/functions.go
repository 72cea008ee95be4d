package moonblade

import (
	"crypto/md5"
	"encoding/hex"
	"maps"
	"math"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/vbash-dev/vbash/internal/text/ordjson"
	"github.com/vbash-dev/vbash/vfs"
)

// function is a function or an operator. The slice that run gets is used again.
type function struct {
	least, most int
	run         func(e *Env, args []Value) Value
	names       string // of the optional arguments, if they may be named
}

const many = math.MaxInt

type library map[string]function

// add registers run under each of the names, which commas separate.
func (l library) add(names string, least, most int, run func(e *Env, args []Value) Value) {
	for name := range strings.SplitSeq(names, ",") {
		l[name] = function{least: least, most: most, run: run}
	}
}

// addText registers a function from one string to another that is not much longer.
func (l library) addText(names string, f func(string) string) {
	l.add(names, 1, 1, func(e *Env, args []Value) Value {
		text := e.text(args[0])
		e.Meter.Alloc(2 * len(text))
		return Text(f(text))
	})
}

func (l library) nameArguments(name, arguments string) {
	f := l[name]
	f.names = arguments
	l[name] = f
}

var functions = sync.OnceValue(func() library {
	l := library{}
	addArithmetic(l)
	addComparisons(l)
	addStrings(l)
	addSequences(l)
	addDates(l)
	addRowFunctions(l)
	addFileFunctions(l)
	return l
})

// FunctionNames lists the functions in order.
func FunctionNames() []string {
	names := []string{"and", "coalesce", "filter", "if", "map", "or", "try", "unless"}
	for name := range maps.Keys(functions()) {
		if isNameRune(rune(name[0])) && !strings.HasSuffix(name, " in") && name != "in" {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

func (e *Env) text(v Value) string {
	if v.isContainer() {
		v.cannotCast("string")
	}
	return v.Cell(e.Meter)
}

// optional returns argument i, or fallback if that is absent or null.
func optional(args []Value, i int, fallback Value) Value {
	if i < len(args) && args[i].kind != kindNull {
		return args[i]
	}
	return fallback
}

func (e *Env) texts(texts []string) Value {
	e.Meter.Alloc(len(texts) * valueSize)
	items := make([]Value, len(texts))
	for i, text := range texts {
		items[i] = Text(text)
	}
	return list(items)
}

// findColumn returns the column that a name, a name and a rank, or an index stands for, or -1.
func (e *Env) findColumn(args []Value, must bool) int {
	if len(args) == 0 {
		return e.Column
	}
	var found []int
	rank := optional(args, 1, integer(0))
	for i, header := range e.Headers {
		if args[0].kind == kindInt || header == args[0].text {
			found = append(found, i)
		}
	}
	if args[0].kind == kindInt {
		rank = args[0]
	}
	if i, ok := resolveIndex(rank.int(), len(found)); ok {
		return found[i]
	}
	if must {
		fail("%s", NoColumn(e.text(args[0]), e.Headers))
	}
	return -1
}

func addRowFunctions(l library) {
	for suffix, must := range map[string]bool{"": true, "?": false} {
		pick := func(f func(e *Env, i int) Value) func(*Env, []Value) Value {
			return func(e *Env, args []Value) Value {
				if i := e.findColumn(args, must); i >= 0 && i < len(e.Row) {
					return f(e, i)
				}
				return Value{}
			}
		}
		l.add("col"+suffix, 0, 2, pick(func(e *Env, i int) Value { return Text(e.Row[i]) }))
		l.add("header"+suffix, 0, 2, pick(func(e *Env, i int) Value { return Text(e.Headers[i]) }))
		l.add("col_index"+suffix, 0, 2, pick(func(_ *Env, i int) Value { return count(i) }))
	}
	l.add("cols", 0, 0, func(e *Env, _ []Value) Value { return e.texts(e.Row) })
	l.add("headers", 0, 0, func(e *Env, _ []Value) Value { return e.texts(e.Headers) })
	l.add("index,row_index", 0, 0, func(e *Env, _ []Value) Value { return count(e.Index) })
	l.add("typeof", 1, 1, func(_ *Env, args []Value) Value { return Text(args[0].kind.String()) })
	l.add("not", 1, 1, func(_ *Env, args []Value) Value { return boolean(!args[0].Truthy()) })
	l.add("random", 0, 0, func(e *Env, _ []Value) Value { return Float(e.Random()) })
	l.add("err", 1, 1, func(e *Env, args []Value) Value { panic(Error(e.text(args[0]))) })
	l.addText("md5", func(text string) string {
		sum := md5.Sum([]byte(text))
		return hex.EncodeToString(sum[:])
	})
}

func addFileFunctions(l library) {
	parse := func(e *Env, text string) Value {
		v, err := ordjson.ParseString(e.Meter, text)
		if err != nil {
			fail("invalid JSON: %s", err)
		}
		return fromJSON(e.Meter, v)
	}
	read := func(e *Env, name Value) string {
		defer e.Lasting.FreeTo(e.Lasting.Held())
		data, err := e.ReadFile(e.text(name))
		if err != nil {
			fail("%s: %s", e.text(name), vfs.Reason(err))
		}
		e.Meter.Alloc(len(data))
		return string(data)
	}
	l.add("parse_json", 1, 1, func(e *Env, args []Value) Value { return parse(e, e.text(args[0])) })
	l.add("read", 1, 1, func(e *Env, args []Value) Value { return Text(read(e, args[0])) })
	l.add("read_json", 1, 1, func(e *Env, args []Value) Value { return parse(e, read(e, args[0])) })
	l.add("pathjoin,pjoin", 2, many, func(e *Env, args []Value) Value { return Text(path.Clean(joinValues(e.Meter, args, "/"))) })
	l.addText("basename", path.Base)
	l.addText("dirname", path.Dir)
	l.addText("ext", func(name string) string { return strings.TrimPrefix(path.Ext(name), ".") })
}
