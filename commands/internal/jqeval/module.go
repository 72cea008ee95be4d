package jqeval

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/itchyny/gojq"

	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/text/ordjson"
)

// Library is where modules come from.
type Library struct {
	Search []string // the directories of -L, absolute; nil for jq's defaults
	Dir    string   // the working directory
	Origin string   // the directory of the program
	// Read returns the content of the regular file at an absolute path, if there is one.
	Read func(path string) (string, bool)
}

// binaryDir is what $ORIGIN stands for in a search path.
const binaryDir = "/usr/bin"

func (l *Library) searchList() []string {
	if l == nil || l.Search == nil {
		return []string{"~/.jq", "$ORIGIN/../lib/jq", "$ORIGIN/../lib"}
	}
	return l.Search
}

// module is a file that was imported, or is being.
type module struct {
	scope *scope // its last definition; nil while it loads
	count int    // how many of the names in scope are its own
}

func (c *compiler) program(source string) *Program {
	f := &file{name: "<top-level>", text: source}
	if c.host.Library != nil {
		f.dir = c.host.Library.Origin
	}
	q := c.parse(f)
	if q == nil {
		return nil
	}
	if q.Term == nil && q.Left == nil {
		c.problem(`jq: error: Top-level program not given (try ".")`)
		return nil
	}
	s := c.imports(q, f)
	if len(c.problems) > 0 {
		return nil
	}
	main := c.routine(q, s, inner)
	c.problems = c.nested
	return &Program{main: main, edits: len(c.problems) == 0 && edits(q)}
}

// parsedSize bounds the bytes of syntax tree that a token may become.
const parsedSize = 400

func (c *compiler) parse(f *file) *gojq.Query {
	// The parser cannot be stopped, so the room for its tree also bounds its time.
	if len(f.text) > cachedSource {
		mark := c.meter.Held()
		for l := (lexer{text: f.text}); l.next().name != endOfFile; c.meter.Check() {
			c.meter.Alloc(parsedSize)
		}
		c.meter.FreeTo(mark)
	}
	c.meter.Alloc(len(f.text) * 16)
	q, err := gojq.Parse(f.text)
	if syntax, ok := errors.AsType[*gojq.ParseError](err); ok {
		c.syntaxError(f, syntax)
	}
	return q
}

// imports returns the scope that a file's imports make.
func (c *compiler) imports(q *gojq.Query, f *file) *scope {
	s := &scope{file: f}
	var missing error // jq names only the last
	for _, imp := range q.Imports {
		if c.modules == nil {
			c.modules = map[string]*module{}
		}
		meta := c.constObject(imp.Meta)
		isData := strings.HasPrefix(imp.ImportAlias, "$")
		name, text, err := c.host.findModule(cmp.Or(imp.ImportPath, imp.IncludePath), isData, meta.Get("search"), f.dir)
		switch {
		case err != nil && meta.Get("optional").Truthy():
		case err != nil:
			missing = err
		case isData:
			s = c.importData(s, imp.ImportAlias, name, text, meta.Get("raw").Truthy())
		default:
			s = c.load(name, text).export(c, s, imp.ImportAlias)
		}
	}
	if missing != nil {
		c.problem("jq: error: " + missing.Error() + "\n")
	}
	return s
}

func (c *compiler) importData(s *scope, alias, name, text string, raw bool) *scope {
	data := ordjson.String(ordjson.Repair(c.meter, text))
	if !raw {
		var err error
		if data, err = ParseAll(c.meter, text); err != nil {
			c.problem(fmt.Sprintf("jq: error loading data file %s: %s\n", name, err))
		}
	}
	for _, name := range []string{alias, alias + "::" + alias[1:]} {
		s = s.with(name, isVariable)
		s.data = &data
	}
	return s
}

// ParseAll returns an array of the JSON values in text.
func ParseAll(m *budget.Meter, text string) (Value, error) {
	d := ordjson.Decoder{Meter: m, Fill: func() (piece string) {
		piece, text = text, ""
		return piece
	}}
	var all []Value
	for {
		v, err := d.Next()
		if errors.Is(err, io.EOF) {
			return ordjson.ArrayOf(all...), nil
		} else if err != nil {
			return null, err
		}
		all = append(ordjson.Grow(m, all, 1), v)
	}
}

func (c *compiler) load(name, text string) *module {
	if loaded := c.modules[name]; loaded != nil {
		if loaded.scope == nil {
			c.problem("jq: error: circular import of " + name + "\n")
		}
		return loaded
	}
	c.descend()
	defer c.ascend(identity())
	loaded, f := &module{}, &file{name: name, text: text, dir: path.Dir(name)}
	c.modules[name] = loaded
	q := c.parse(f)
	switch {
	case q == nil:
		loaded.scope = &scope{}
	case q.Term != nil || q.Left != nil:
		loaded.scope = &scope{}
		c.problem("jq: error: library should only have function definitions, not a main expression")
	default:
		loaded.scope, loaded.count = c.imports(q, f).define(q.FuncDefs), len(q.FuncDefs)
	}
	return loaded
}

// export adds the module's own definitions to s.
func (loaded *module) export(c *compiler, s *scope, alias string) *scope {
	c.meter.Alloc(loaded.count * nodeSize)
	own := make([]*scope, 0, loaded.count)
	for def := loaded.scope; len(own) < loaded.count; def = def.parent {
		own = append(own, def)
	}
	if alias != "" {
		alias += "::"
	}
	for _, def := range slices.Backward(own) {
		s = s.with(alias+def.name, def.arity)
		s.function = def.function
	}
	return s
}

// homeModule returns the definitions in the file ~/.jq, or nil.
func (c *compiler) homeModule() *scope {
	if c.host.Library == nil {
		return nil
	}
	name := c.host.expand("~/.jq", "")
	if loaded := c.modules[name]; loaded != nil {
		return loaded.scope
	}
	text, ok := c.host.Library.Read(name)
	if !ok {
		return nil
	}
	if c.modules == nil {
		c.modules = map[string]*module{}
	}
	return c.load(name, text).scope
}

// expand makes a directory of a search path absolute.
func (h *Host) expand(dir, origin string) string {
	if rest, ok := strings.CutPrefix(dir, "~/"); ok {
		home, _ := h.System.LookupEnv("HOME")
		return path.Join("/", home, rest)
	}
	if rest, ok := strings.CutPrefix(dir, "$ORIGIN/"); ok {
		return path.Join(binaryDir, rest)
	}
	switch {
	case path.IsAbs(dir):
		return dir
	case dir == ".":
		return h.Library.Dir
	}
	return path.Join(origin, dir)
}

func (h *Host) findModule(name string, isData bool, search Value, origin string) (file, text string, err error) {
	if err := checkModuleName(name); err != nil {
		return "", "", err
	}
	if h.Library == nil {
		return "", "", fmt.Errorf("module not found: %s", name)
	}
	dirs := append([]string{"."}, h.Library.searchList()...)
	if isString(search) {
		dirs = []string{search.Str()}
	} else if isArray(search) {
		dirs = nil
		for _, dir := range search.Items() {
			dirs = append(dirs, dir.Str())
		}
	}
	suffix := ".jq"
	if isData {
		suffix = ".json"
	}
	for _, dir := range dirs {
		for _, relative := range []string{name, name + "/jq/main", name + "/" + path.Base(name)} {
			file = path.Join(h.expand(dir, origin), relative+suffix)
			if text, ok := h.Library.Read(file); ok {
				return file, text, nil
			}
		}
	}
	return "", "", fmt.Errorf("module not found: %s", name)
}

func checkModuleName(name string) error {
	if strings.Contains(name, `\`) {
		return fmt.Errorf(`Modules must be named by relative paths using '/', not '\' (%s)`, name)
	}
	previous := ".."
	for part := range strings.SplitSeq(name, "/") {
		switch part {
		case "..":
			return fmt.Errorf("Relative paths to modules may not traverse to parent directories (%s)", name)
		case previous:
			return fmt.Errorf("module names must not have equal consecutive components: %s", name)
		}
		previous = part
	}
	return nil
}

func (c *compiler) constObject(o *gojq.ConstObject) Value {
	built := ordjson.NewObject(c.meter, 0)
	if o != nil {
		for _, pair := range o.KeyVals {
			built.Set(c.meter, pair.Key+pair.KeyString, c.constTerm(pair.Val))
		}
	}
	return built.Value()
}

func (c *compiler) constTerm(t *gojq.ConstTerm) Value {
	c.descend()
	defer c.ascend(identity())
	switch {
	case t.Object != nil:
		return c.constObject(t.Object)
	case t.Array != nil:
		items := make([]Value, len(t.Array.Elems))
		for i, element := range t.Array.Elems {
			items[i] = c.constTerm(element)
		}
		return ordjson.ArrayOf(items...)
	case t.Number != "":
		v, _ := ordjson.Number(t.Number)
		return v
	case t.Null:
		return null
	case t.True || t.False:
		return ordjson.Bool(t.True)
	}
	return ordjson.String(t.Str)
}

func (t table) addModules() {
	t.value0("modulemeta", moduleMeta)
	t.filter0("get_jq_origin", constant(ordjson.String(binaryDir)))
	t.value0("get_prog_origin", func(m *machine, _ Value) (Value, error) {
		if m.host.Library == nil {
			return null, nil
		}
		return ordjson.String(ordjson.Repair(m.meter, m.host.Library.Origin)), nil
	})
	t.value0("get_search_list", func(m *machine, _ Value) (Value, error) {
		var list []Value
		for _, dir := range m.host.Library.searchList() {
			list = push(m, list, ordjson.String(ordjson.Repair(m.meter, dir)))
		}
		return m.array(list), nil
	})
}

func moduleMeta(m *machine, v Value) (Value, error) {
	if !isString(v) {
		return null, m.fail("modulemeta input module name must be a string")
	}
	name, text, err := m.host.findModule(v.Str(), false, null, "")
	if err != nil {
		return null, m.fail("%s", err)
	}
	c := &compiler{host: m.host, meter: m.meter}
	q := c.parse(&file{name: name, text: text})
	if q == nil {
		return null, m.fail("%s", ordjson.Repair(m.meter, c.problems[0]))
	}
	var deps, defs []Value
	for _, imp := range q.Imports {
		dep := c.constObject(imp.Meta).Object()
		if imp.ImportAlias != "" {
			dep.Set(m.meter, "as", ordjson.String(strings.TrimPrefix(imp.ImportAlias, "$")))
		}
		dep.Set(m.meter, "is_data", ordjson.Bool(strings.HasPrefix(imp.ImportAlias, "$")))
		dep.Set(m.meter, "relpath", ordjson.String(imp.ImportPath+imp.IncludePath))
		deps = push(m, deps, dep.Value())
	}
	for _, def := range q.FuncDefs {
		defs = push(m, defs, ordjson.String(fmt.Sprintf("%s/%d", def.Name, len(def.Args))))
	}
	meta := c.constObject(q.Meta).Object()
	meta.Set(m.meter, "deps", m.array(deps))
	meta.Set(m.meter, "defs", m.array(defs))
	return meta.Value(), nil
}
