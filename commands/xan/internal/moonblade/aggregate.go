package moonblade

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/vbash-dev/vbash/internal/text/ordjson"
)

// aggregation turns a series into one value.
type aggregation struct {
	// arguments has a letter for each: s the series, l a second series, c a
	// constant. Those after a ? are optional.
	arguments string
	needs     needs
	result    func(e *Env, s *Summary, constants []Value) Value
}

type aggregationTable map[string]aggregation

func (t aggregationTable) add(names, arguments string, needs needs, result func(e *Env, s *Summary, constants []Value) Value) {
	for name := range strings.SplitSeq(names, ",") {
		t[name] = aggregation{arguments, needs, result}
	}
}

// simple adds an aggregation of one series and no constants.
func (t aggregationTable) simple(names string, needs needs, result func(s *Summary) Value) {
	t.add(names, "s", needs, func(_ *Env, s *Summary, _ []Value) Value { return result(s) })
}

var aggregations = sync.OnceValue(func() aggregationTable {
	t := aggregationTable{}
	t.addCounts()
	t.addMoments()
	t.addRanks()
	t.addTallies()
	t.addPairs()
	return t
})

// AggregationNames lists the aggregations in order.
func AggregationNames() []string { return slices.Sorted(maps.Keys(aggregations())) }

func (t aggregationTable) addCounts() {
	t.add("count", "?s", 0, func(_ *Env, s *Summary, _ []Value) Value { return count(s.truthy) })
	t.simple("all", 0, func(s *Summary) Value { return boolean(s.truthy == s.seen) })
	t.simple("any", 0, func(s *Summary) Value { return boolean(s.truthy > 0) })
	t.simple("first", needFirst, func(s *Summary) Value { return s.first })
	t.simple("last", needLast, func(s *Summary) Value { return s.last })
	t.simple("lex_first", needTexts, func(s *Summary) Value { return Text(s.lowest) })
	t.simple("lex_last", needTexts, func(s *Summary) Value { return Text(s.highest) })
	t.simple("type", needTypes, func(s *Summary) Value { return Text(s.typeName()) })
	t.simple("types", needTypes, func(s *Summary) Value { return Text(typeList(s.types)) })
	t.add("ratio", "s?c", 0, func(_ *Env, s *Summary, constants []Value) Value { return s.share(1, constants, -1, "") })
	t.add("percentage", "s?c", 0, func(_ *Env, s *Summary, constants []Value) Value { return s.share(100, constants, 0, "%") })
	t.add("values", "s?c", needAll, func(e *Env, s *Summary, constants []Value) Value { return e.joined(s.all, constants, 0) })
	for name, sign := range map[string]int{"earliest": -1, "latest": 1} {
		t.add(name, "s", needAll, func(e *Env, s *Summary, _ []Value) (best Value) {
			for _, v := range s.all {
				e.Meter.Check()
				if best.kind == kindNull || e.time(v).Compare(best.rich.time) == sign {
					best = datetime(e.time(v))
				}
			}
			return best
		})
	}
}

func (s *Summary) share(scale float64, constants []Value, decimals int, unit string) Value {
	if s.seen == 0 {
		return Value{}
	}
	decimals = min(optional(constants, 0, count(decimals)).int(), 16)
	return Text(strconv.FormatFloat(scale*float64(s.truthy)/float64(s.seen), 'f', decimals, 64) + unit)
}

// joined joins items by constant i, or by |.
func (e *Env) joined(items, constants []Value, i int) Value {
	return Text(joinValues(e.Meter, items, e.text(optional(constants, i, Text("|")))))
}

func (t aggregationTable) addMoments() {
	t.simple("sum", needNumbers, (*Summary).sum)
	t.simple("mean,avg", needNumbers, (*Summary).mean)
	t.simple("min", needNumbers, func(s *Summary) Value { return s.least })
	t.simple("max", needNumbers, func(s *Summary) Value { return s.most })
	t.simple("var,var_pop", needNumbers, func(s *Summary) Value { return s.variance(0) })
	t.simple("var_sample", needNumbers, func(s *Summary) Value { return s.variance(1) })
	t.simple("stddev,stddev_pop", needNumbers, func(s *Summary) Value { return root(s.variance(0)) })
	t.simple("stddev_sample", needNumbers, func(s *Summary) Value { return root(s.variance(1)) })
	t.simple("rms", needNumbers, func(s *Summary) Value {
		return root(quotient(s.m2+s.average*s.average*float64(s.numbers), s.numbers))
	})
}

func (t aggregationTable) addRanks() {
	for names, q := range map[string]float64{"q1": 0.25, "q2,median": 0.5, "q3": 0.75} {
		t.add(names, "s", needNumbers|needAll, func(e *Env, s *Summary, _ []Value) Value { return s.quantile(e.Meter, q, math.Floor, math.Ceil) })
	}
	for name, round := range map[string]func(float64) float64{"median_low": math.Floor, "median_high": math.Ceil} {
		t.add(name, "s", needNumbers|needAll, func(e *Env, s *Summary, _ []Value) Value { return s.quantile(e.Meter, 0.5, round, round) })
	}
	t.add("quantile,approx_quantile", "sc", needNumbers|needAll, func(e *Env, s *Summary, constants []Value) Value {
		return s.quantile(e.Meter, constants[0].Float(), math.Floor, math.Ceil)
	})
	t.add("top", "cs?c", needNumbers|needAll, func(e *Env, s *Summary, constants []Value) Value {
		return e.joined(s.best(e, s.all, constants[0].int(), 1), constants, 1)
	})
	t.add("argtop", "cs?lc", needNumbers|needAll, func(e *Env, s *Summary, constants []Value) Value {
		return e.joined(s.best(e, s.labels, constants[0].int(), 1), constants, 1)
	})
	for name, sign := range map[string]int{"argmin": -1, "argmax": 1} {
		t.add(name, "s?l", needNumbers|needAll, func(e *Env, s *Summary, _ []Value) Value {
			return optional(s.best(e, s.labels, 1, sign), 0, Value{})
		})
	}
}

// best returns the labels of the k highest numbers, or with a negative sign the lowest.
func (s *Summary) best(e *Env, labels []Value, k, sign int) []Value {
	e.Meter.Alloc(len(s.all) * (8 + valueSize))
	order := make([]int, len(s.all))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { e.Meter.Check(); return sign * CompareNumbers(s.all[b], s.all[a]) })
	var best []Value
	for _, i := range order[:min(max(k, 0), len(order))] {
		best = append(best, labels[i])
	}
	return best
}

func (t aggregationTable) addTallies() {
	commonest := func(e *Env, s *Summary, k int) []Value {
		return e.texts(Commonest(e.Meter, s.tallies, k)).list()
	}
	t.simple("cardinality,approx_cardinality", needTallies, func(s *Summary) Value { return count(len(s.tallies)) })
	t.add("mode", "s", needTallies, func(e *Env, s *Summary, _ []Value) Value { return optional(commonest(e, s, 1), 0, Value{}) })
	t.add("most_common", "cs?c", needTallies, func(e *Env, s *Summary, constants []Value) Value {
		return e.joined(commonest(e, s, constants[0].int()), constants, 1)
	})
	t.add("most_common_counts", "cs?c", needTallies, func(e *Env, s *Summary, constants []Value) Value {
		items := commonest(e, s, constants[0].int())
		for i, item := range items {
			items[i] = count(*s.tallies[item.text])
		}
		return e.joined(items, constants, 1)
	})
	t.add("distinct_values", "s?c", needTallies, func(e *Env, s *Summary, constants []Value) Value {
		texts := slices.SortedFunc(maps.Keys(s.tallies), func(a, b string) int { e.Meter.Check(); return strings.Compare(a, b) })
		return e.joined(e.texts(texts).list(), constants, 0)
	})
}

func (t aggregationTable) addPairs() {
	pair := func(names string, result func(x, y *Summary, products float64) Value) {
		t.add(names, "sl", needNumbers|needAll, func(e *Env, x *Summary, _ []Value) Value {
			y, products := e.summarise(list(x.labels)), 0.0
			for i, v := range x.all {
				products += (v.Float() - x.average) * (x.labels[i].Float() - y.average)
			}
			return result(x, y, products)
		})
	}
	pair("covariance,covariance_pop", func(x, _ *Summary, products float64) Value { return quotient(products, x.numbers) })
	pair("covariance_sample", func(x, _ *Summary, products float64) Value { return quotient(products, x.numbers-1) })
	pair("correlation", func(x, y *Summary, products float64) Value {
		if x.m2*y.m2 == 0 {
			return Value{}
		}
		return Float(products / math.Sqrt(x.m2*y.m2))
	})
}

// series is one call of an aggregation.
type series struct {
	aggregation
	value, label Expr
	constants    []Value
}

// Aggregate is a list of named expressions over aggregations, such as "sum(a) / count() as b".
type Aggregate struct {
	*Columns
	series  []series
	current Group
}

// Group is the state of an Aggregate for one set of rows.
type Group []Summary

// CompileAggregate compiles the expressions of agg, groupby and pivot.
func (e *Env) CompileAggregate(source string) *Aggregate {
	return e.aggregate(parseClauses(e.Lasting, source))
}

func (e *Env) aggregate(clauses []clause) *Aggregate {
	a, outer := &Aggregate{}, newCompiler(e)
	outer.aggregate = func(n *node) Expr {
		s, i := compileSeries(e, n), len(a.series)
		a.series = append(a.series, s)
		return func() Value { return s.result(e, &a.current[i], s.constants) }
	}
	a.Columns = outer.columns(clauses)
	if len(a.series) == 0 {
		fail("invalid aggregation: expected a call such as sum(x) or count(); see 'xan help aggs'")
	}
	return a
}

func compileSeries(e *Env, n *node) series {
	s := series{aggregation: aggregations()[n.name], value: func() Value { return boolean(true) }}
	required, rest, _ := strings.Cut(s.arguments, "?")
	kinds := required + rest
	wantArguments(n, len(required), len(kinds))
	if strings.Contains(kinds, "l") {
		s.label = func() Value { return count(e.Index) }
	}
	for i, arg := range n.args {
		switch {
		case kinds[i] == 's':
			s.value = newCompiler(e).compile(arg)
		case kinds[i] == 'l':
			s.label = newCompiler(e).compile(arg)
		case arg.op == 'v':
			s.constants = append(s.constants, arg.value)
		default:
			fail("%s: argument %d must be a literal", n.name, i+1)
		}
	}
	return s
}

// NewGroup returns the state for no rows.
func (a *Aggregate) NewGroup() Group {
	a.env.Lasting.Alloc(len(a.series) * summarySize)
	g := make(Group, len(a.series))
	for i := range g {
		g[i].needs = a.series[i].needs
	}
	return g
}

// Add adds the environment's row to a group. A list counts as its items.
func (a *Aggregate) Add(g Group) {
	m := a.env.Lasting
	for i := range g {
		s, series := &g[i], &a.series[i]
		if v := series.value(); v.kind != kindList {
			s.add(a.env, v)
		} else {
			for _, item := range v.rich.items {
				s.add(a.env, item)
			}
		}
		for series.label != nil && len(s.labels) < len(s.all) {
			s.labels = append(ordjson.Grow(m, s.labels, 1), series.label().kept(m))
		}
	}
}

// Results adds a group's cells to row.
func (a *Aggregate) Results(row []string, g Group) []string {
	a.current = g
	return a.Append(row)
}
