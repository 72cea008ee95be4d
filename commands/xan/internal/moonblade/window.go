package moonblade

import (
	"maps"
	"slices"
	"strconv"
)

// frame is one group's rows, in order, as a window function sees them.
type frame struct {
	env     *Env
	rows    [][]string
	indexes []int // of the group's rows among all
}

// at evaluates an expression on row i of the group.
func (f frame) at(i int, expr Expr) Value {
	f.env.Meter.Check()
	f.env.Row, f.env.Index = f.rows[f.indexes[i]], f.indexes[i]
	return expr()
}

// numbers evaluates an expression on each row. An empty cell stays null.
func (f frame) numbers(expr Expr) []Value {
	f.env.Lasting.Alloc(len(f.indexes) * valueSize)
	list := make([]Value, len(f.indexes))
	for i := range list {
		if v := f.at(i, expr); !v.isEmpty() {
			list[i] = v.number()
		}
		f.env.Meter.FreeTo(0)
	}
	return list
}

func (f frame) count(expr Expr, least int) int {
	n := f.at(0, expr).int()
	if n < least {
		fail("the size of a window must be at least %d", least)
	}
	return n
}

// windowFunction looks at a group, and returns what gives the result for each row in turn.
type windowFunction struct {
	least, most int // arguments
	start       func(f frame, args []Expr) func(i int) Value
}

var windowFunctions = map[string]windowFunction{
	"row_index":      {0, 0, func(frame, []Expr) func(int) Value { return count }},
	"row_number":     {0, 0, func(frame, []Expr) func(int) Value { return func(i int) Value { return count(i + 1) } }},
	"lag":            shifted(-1),
	"lead":           shifted(+1),
	"cumsum":         cumulative("sum"),
	"cummin":         cumulative("min"),
	"cummax":         cumulative("max"),
	"rolling_sum":    rolling("sum"),
	"rolling_mean":   rolling("mean"),
	"rolling_avg":    rolling("mean"),
	"rolling_var":    rolling("var"),
	"rolling_stddev": rolling("stddev"),
	"frac":           {1, 2, fraction},
	"rank":           ranking(func(r standing, _ int) Value { return count(r.place + 1) }),
	"dense_rank":     ranking(func(r standing, _ int) Value { return count(r.distinctBelow + 1) }),
	"percent_rank":   ranking(func(r standing, rows int) Value { return quotient(float64(r.below), max(rows-1, 1)) }),
	"cume_dist":      ranking(func(r standing, rows int) Value { return quotient(float64(r.notAbove), rows) }),
	"ntile":          {2, 2, tile},
}

// WindowNames lists the window functions in order.
func WindowNames() []string { return slices.Sorted(maps.Keys(windowFunctions)) }

// shifted is lag or lead: (expression, steps, default).
func shifted(direction int) windowFunction {
	return windowFunction{1, 3, func(f frame, args []Expr) func(int) Value {
		steps := 1
		if len(args) > 1 {
			steps = min(f.count(args[1], 0), len(f.indexes))
		}
		return func(i int) Value {
			if other := i + direction*steps; other >= 0 && other < len(f.indexes) {
				return f.at(other, args[0])
			}
			if len(args) > 2 {
				return f.at(i, args[2])
			}
			return Value{}
		}
	}}
}

func cumulative(aggregation string) windowFunction {
	return windowFunction{1, 1, func(f frame, args []Expr) func(int) Value {
		s := &Summary{needs: needNumbers}
		return func(i int) Value {
			s.add(f.env, f.at(i, args[0]))
			return aggregations()[aggregation].result(f.env, s, nil)
		}
	}}
}

// rolling takes (size, expression), and gives nothing until the window is full.
func rolling(aggregation string) windowFunction {
	return windowFunction{2, 2, func(f frame, args []Expr) func(int) Value {
		size, numbers := f.count(args[0], 1), f.numbers(args[1])
		return func(i int) Value {
			if i+1 < size {
				return Value{}
			}
			return aggregations()[aggregation].result(f.env, f.total(numbers[i+1-size:i+1]), nil)
		}
	}}
}

func (f frame) total(numbers []Value) *Summary {
	s := &Summary{needs: needNumbers}
	for _, n := range numbers {
		s.add(f.env, n)
	}
	return s
}

// fraction takes (expression, decimals), and gives each row's share of the sum.
func fraction(f frame, args []Expr) func(int) Value {
	numbers := f.numbers(args[0])
	sum := f.total(numbers).sum().Float()
	return func(i int) Value {
		switch {
		case numbers[i].kind == kindNull || sum == 0:
			return Value{}
		case len(args) > 1:
			rounded, _ := Number(strconv.FormatFloat(numbers[i].Float()/sum, 'f', min(f.count(args[1], 0), 16), 64))
			return rounded
		}
		return Float(numbers[i].Float() / sum)
	}
}

// standing is where a row's number lies among the group's, from the lowest up.
type standing struct {
	place                          int // equal numbers are in the order of their rows
	below, distinctBelow, notAbove int
}

func (f frame) standings(expr Expr) []standing {
	numbers := f.numbers(expr)
	f.env.Lasting.Alloc(40 * len(numbers))
	order, list := make([]int, len(numbers)), make([]standing, len(numbers))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { f.env.Meter.Check(); return CompareNumbers(numbers[a], numbers[b]) })
	for start, distinct := 0, 0; start < len(order); distinct++ {
		end := start + 1
		for end < len(order) && CompareNumbers(numbers[order[start]], numbers[order[end]]) == 0 {
			end++
		}
		for place := start; place < end; place++ {
			list[order[place]] = standing{place, start, distinct, end}
		}
		start = end
	}
	return list
}

func ranking(result func(r standing, rows int) Value) windowFunction {
	return windowFunction{1, 1, func(f frame, args []Expr) func(int) Value {
		list := f.standings(args[0])
		return func(i int) Value { return result(list[i], len(list)) }
	}}
}

// tile takes (parts, expression), and numbers parts of nearly equal size, the larger first.
func tile(f frame, args []Expr) func(int) Value {
	parts, list := f.count(args[0], 1), f.standings(args[1])
	size, larger := len(list)/parts, len(list)%parts
	return func(i int) Value {
		if place := list[i].place; place >= larger*(size+1) {
			return count((place-larger)/size + 1)
		}
		return count(list[i].place/(size+1) + 1)
	}
}

// Window is a list of named calls of window functions, or of expressions over aggregations.
type Window struct {
	Names   []string
	env     *Env
	columns []func(f frame) func(i int) Value
}

// CompileWindow compiles the expressions of xan window.
func (e *Env) CompileWindow(source string) *Window {
	w := &Window{env: e}
	for _, c := range parseClauses(e.Lasting, source) {
		if c.tuple {
			fail("a window fills one column")
		}
		w.Names, w.columns = append(w.Names, c.names[0]), append(w.columns, e.windowColumn(c))
	}
	return w
}

func (e *Env) windowColumn(c clause) func(f frame) func(int) Value {
	if function, ok := windowFunctions[c.expr.name]; ok && c.expr.op == 'c' {
		wantArguments(c.expr, function.least, function.most)
		var args []Expr
		for _, arg := range c.expr.args {
			args = append(args, newCompiler(e).compile(arg))
		}
		return func(f frame) func(int) Value { return function.start(f, args) }
	}
	a := e.aggregate([]clause{c})
	return func(f frame) func(int) Value {
		g := a.NewGroup()
		for i := range f.indexes {
			f.at(i, func() Value { a.Add(g); return Value{} })
			e.Meter.FreeTo(0)
		}
		result := Text(a.Results(nil, g)[0])
		return func(int) Value { return result }
	}
}

// Apply computes the cells of the group whose rows have the given indexes, and puts them at those places of added.
func (w *Window) Apply(rows [][]string, indexes []int, added [][]string) {
	m := w.env.Lasting
	for _, column := range w.columns {
		mark := m.Held()
		result := column(frame{w.env, rows, indexes})
		working := m.Held() - mark
		for i, index := range indexes {
			cell := result(i).Cell(w.env.Meter)
			m.Alloc(32 + len(cell))
			added[index] = append(added[index], cell)
			w.env.Meter.FreeTo(0)
		}
		m.Free(int(working))
	}
}
