package moonblade

import (
	"slices"
	"strings"
	"time"

	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/text/suggest"
)

// Env is what expressions see. The command sets the last fields for each row.
type Env struct {
	// Meter is charged for what an expression makes of one row. The command empties it after each.
	Meter    *budget.Meter
	Lasting  *budget.Meter // is charged for what outlives a row
	Headers  []string
	Now      time.Time // its zone is the local one
	Random   func() float64
	ReadFile func(name string) ([]byte, error)

	Row    []string
	Index  int
	Column int   // the one being transformed
	Input  Value // what _ stands for

	Used []int // the columns that the expressions so far name
}

// Expr evaluates an expression on the environment's row.
type Expr func() Value

type compiler struct {
	*Env
	variables map[string]*Value // the parameters of the enclosing lambdas, and _
	// aggregate, if not nil, compiles the calls of aggregations, outside which there is no row.
	aggregate func(n *node) Expr
}

func newCompiler(e *Env) *compiler {
	return &compiler{Env: e, variables: map[string]*Value{"_": &e.Input}}
}

// Compile compiles one expression. With piped, a function's name alone is applied to _.
func (e *Env) Compile(source string, piped bool) Expr {
	clauses := parseClauses(e.Lasting, source)
	if len(clauses) > 1 || clauses[0].named {
		fail("expected one expression, with no commas and no name")
	}
	if piped {
		return newCompiler(e).compile(e.elide(clauses[0].expr))
	}
	return newCompiler(e).compile(clauses[0].expr)
}

// elide turns "f" into "f(_)", at the start of a pipeline too.
func (e *Env) elide(n *node) *node {
	if n.op == 'c' && n.name == "|" {
		n.args[0] = e.elide(n.args[0])
	}
	if n.op == 'n' && functions()[n.name].run != nil && !slices.Contains(e.Headers, n.name) {
		return &node{op: 'c', name: n.name, args: []*node{{op: 'n', name: "_"}}}
	}
	return n
}

// Columns is a list of expressions, each of which fills one or more named columns.
type Columns struct {
	Names []string

	env     *Env
	clauses []clause
	exprs   []Expr
}

// CompileColumns compiles "a + b as c, split(d, '-') as (e, f)".
func (e *Env) CompileColumns(source string) *Columns {
	return newCompiler(e).columns(parseClauses(e.Lasting, source))
}

func (c *compiler) columns(clauses []clause) *Columns {
	columns := &Columns{env: c.Env, clauses: clauses}
	for _, clause := range columns.clauses {
		columns.Names, columns.exprs = append(columns.Names, clause.names...), append(columns.exprs, c.compile(clause.expr))
	}
	return columns
}

// First evaluates the first expression.
func (c *Columns) First() Value { return c.exprs[0]() }

// Append adds the cells for the environment's row to row.
func (c *Columns) Append(row []string) []string {
	for i, clause := range c.clauses {
		v := c.exprs[i]()
		if !clause.tuple {
			row = append(row, v.Cell(c.env.Meter))
			continue
		}
		if len(v.list()) != len(clause.names) {
			fail("expected a list of %d items, but got %d", len(clause.names), len(v.list()))
		}
		for _, item := range v.list() {
			row = append(row, item.Cell(c.env.Meter))
		}
	}
	return row
}

func (c *compiler) compile(n *node) Expr {
	c.Meter.Check()
	switch n.op {
	case 'v':
		return func() Value { return n.value }
	case 'n':
		return c.reference(n.name)
	case 'l':
		fail("only map and filter take a lambda")
	}
	if c.aggregate != nil && aggregations()[n.name].result != nil {
		return c.aggregate(n)
	}
	if form := c.specialForm(n); form != nil {
		return form
	}
	return c.call(n)
}

func (c *compiler) reference(name string) Expr {
	if variable := c.variables[name]; variable != nil {
		return func() Value { return *variable }
	}
	name, optional := strings.CutSuffix(name, "?")
	i := slices.Index(c.Headers, name)
	switch {
	case i < 0 && optional:
		return func() Value { return Value{} }
	case i < 0:
		fail("%s", NoColumn(name, c.Headers))
	case c.aggregate != nil:
		fail("the column %q must be inside an aggregation, such as first(%s)", name, name)
	}
	env := c.Env
	env.Used = append(env.Used, i)
	return func() Value { return Text(env.Row[i]) }
}

// NoColumn words the complaint that a file lacks a column.
func NoColumn(name string, headers []string) string {
	known := strings.Join(headers[:min(len(headers), 40)], ", ")
	if len(headers) > 40 || len(known) > 2000 {
		known = known[:min(len(known), 2000)] + ", ..."
	}
	return `column "` + name + `" not found; the columns are: ` + known
}

func wantArguments(n *node, least, most int) {
	switch got := len(n.args); {
	case got < least:
		fail("%s: expected at least %d arguments, but got %d", n.name, least, got)
	case got > most:
		fail("%s: expected at most %d arguments, but got %d", n.name, most, got)
	}
}

func (c *compiler) each(nodes []*node) []Expr {
	exprs := make([]Expr, len(nodes))
	for i, n := range nodes {
		exprs[i] = c.compile(n)
	}
	return exprs
}

// within compiles body with a new variable.
func (c *compiler) within(name string, body *node) (*Value, Expr) {
	variable, outer := new(Value), c.variables[name]
	c.variables[name] = variable
	defer func() { c.variables[name] = outer }()
	return variable, c.compile(body)
}

// specialForm compiles the calls that do not simply evaluate all their arguments.
func (c *compiler) specialForm(n *node) Expr {
	switch n.name {
	case "|":
		left := c.compile(n.args[0])
		input, right := c.within("_", (&Env{}).elide(n.args[1]))
		return func() Value { *input = left(); return right() }
	case "and", "&&", "or", "||", "coalesce":
		wantArguments(n, 2, many)
		return shortCircuit(c.each(n.args), n.name != "and" && n.name != "&&")
	case "if", "unless":
		wantArguments(n, 2, 3)
		args, wanted := append(c.each(n.args), func() Value { return Value{} }), n.name == "if"
		return func() Value {
			if args[0]().Truthy() == wanted {
				return args[1]()
			}
			return args[2]()
		}
	case "try":
		wantArguments(n, 1, 1)
		return attempt(c.compile(n.args[0]))
	case "map", "filter":
		return c.overList(n)
	}
	return nil
}

func shortCircuit(args []Expr, until bool) Expr {
	return func() (v Value) {
		for _, arg := range args {
			v = arg()
			if v.Truthy() == until {
				break
			}
		}
		return v
	}
}

func attempt(expr Expr) Expr {
	return func() Value {
		defer func() {
			if r := recover(); r != nil {
				if _, ours := r.(Error); !ours {
					panic(r)
				}
			}
		}()
		return expr()
	}
}

func (c *compiler) overList(n *node) Expr {
	wantArguments(n, 2, 2)
	if n.args[1].op != 'l' {
		fail("%s: expected a lambda, such as x => x + 1", n.name)
	}
	items, m := c.compile(n.args[0]), c.Meter
	parameter, body := c.within(n.args[1].name, n.args[1].args[0])
	return func() Value {
		in := items().list()
		m.Alloc(len(in) * valueSize)
		out := make([]Value, 0, len(in))
		for _, item := range in {
			m.Step()
			*parameter = item
			if v := body(); n.name == "map" {
				out = append(out, v)
			} else if v.Truthy() {
				out = append(out, item)
			}
		}
		return list(out)
	}
}

func (c *compiler) call(n *node) Expr {
	f := functions()[n.name]
	if f.run == nil {
		c.unknown(n.name)
	}
	n.args = f.place(n)
	wantArguments(n, f.least, f.most)
	if len(n.args) == 1 && n.args[0].op == 'v' && n.name == "col" && c.aggregate == nil {
		c.Used = append(c.Used, c.findColumn([]Value{n.args[0].value}, true))
	}
	args, values, env := c.each(n.args), make([]Value, len(n.args)), c.Env
	return func() Value {
		env.Meter.Check()
		for i, arg := range args {
			values[i] = arg()
		}
		return f.run(env, values)
	}
}

func (c *compiler) unknown(name string) {
	if strings.HasPrefix(name, "=") {
		fail("unexpected named argument %q", name[1:])
	}
	if aggregations()[name].result != nil {
		fail("%s is an aggregation: it belongs outermost in agg, groupby or pivot", name)
	}
	if near := suggest.Nearest(name, append(FunctionNames(), AggregationNames()...)); near != "" {
		fail("unknown function %q; did you mean %q?", name, near)
	}
	fail("unknown function %q; see 'xan help functions'", name)
}

// place puts a call's named arguments at their positions, with nulls for those left out.
func (f function) place(n *node) []*node {
	var args []*node
	for _, arg := range n.args {
		i := slices.Index(strings.Fields(f.names), strings.TrimPrefix(arg.name, "="))
		if arg.op != 'c' || arg.name[0] != '=' || i < 0 {
			args = append(args, arg)
			continue
		}
		for len(args) <= f.least+i {
			args = append(args, &node{op: 'v'})
		}
		args[f.least+i] = arg.args[0]
	}
	return args
}

// NameOf returns the name that source gives its first expression, and whether it gives one.
func NameOf(m *budget.Meter, source string) (string, bool) {
	first := parseClauses(m, source)[0]
	return strings.Join(first.names, ","), first.named
}
