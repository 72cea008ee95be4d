package moonblade

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/text/ordjson"
)

// needs says what a Summary keeps track of, beyond counts.
type needs uint8

const (
	needNumbers needs = 1 << iota // any other value is an error
	needTypes                     // also follows the numbers among the values
	needTexts                     // the lexical extremes and the lengths
	needTallies                   // how often each value comes
	needAll                       // the values themselves, or the numbers
	needFirst
	needLast
)

// Summary follows a series of values. Empty ones are only counted.
type Summary struct {
	needs               needs
	seen, truthy, empty int
	first, last         Value
	lastSize            int // what last is charged

	numbers        int
	whole          int64   // the sum of the integers
	partial, error float64 // the sum of the others, and what rounding lost of it
	inexact        bool
	average, m2    float64 // Welford's running figures
	least, most    Value

	types             uint8
	lowest, highest   string
	shortest, longest int
	tallies           Tallies
	all               []Value
	labels            []Value // beside all, for an aggregation of two series
	sorted            bool
}

const summarySize = 400

func (s *Summary) add(e *Env, v Value) {
	m := e.Lasting
	m.Check()
	s.seen++
	if v.Truthy() {
		s.truthy++
	}
	if v.isEmpty() {
		s.empty, s.types = s.empty+1, s.types|typeEmpty
		return
	}
	if s.needs&needFirst != 0 && s.first.kind == kindNull {
		s.first = v.kept(m)
	}
	if s.needs&needLast != 0 {
		m.Free(s.lastSize)
		mark := m.Held()
		s.last = v.kept(m)
		s.lastSize = int(m.Held() - mark)
	}
	if s.needs&(needTexts|needTallies) != 0 {
		s.addText(m, v.Cell(e.Meter))
	}
	if s.needs&needNumbers != 0 {
		v = v.number()
		s.addNumber(v)
	} else if s.needs&needTypes != 0 {
		var ok bool
		if v, ok = s.addType(v); !ok {
			return
		}
	}
	if s.needs&needAll != 0 {
		s.all = append(ordjson.Grow(m, s.all, 1), v.kept(m))
	}
}

func (s *Summary) addText(m *budget.Meter, text string) {
	if s.seen-s.empty == 1 {
		Remember(m, &s.lowest, text)
		s.shortest = len(text)
	}
	Remember(m, &s.lowest, min(s.lowest, text))
	Remember(m, &s.highest, max(s.highest, text))
	s.shortest, s.longest = min(s.shortest, len(text)), max(s.longest, len(text))
	if s.needs&needTallies == 0 {
		return
	}
	if s.tallies == nil {
		m.Alloc(256)
		s.tallies = Tallies{}
	}
	s.tallies.Add(m, text)
}

// The types of cell, in the order in which they are listed.
const (
	typeString = 1 << iota
	typeDate
	typeURL
	typeFloat
	typeInt
	typeEmpty
)

var typeNames = [...]string{"string", "date", "url", "float", "int", "empty"}

// addType notes the type of v, and returns the number that it is.
func (s *Summary) addType(v Value) (Value, bool) {
	n, isNumber := v.tryNumber()
	_, isDate := parseTime(v.text, time.UTC)
	switch {
	case isNumber && n.kind == kindInt:
		s.types |= typeInt
	case isNumber:
		s.types |= typeFloat
	case isDate:
		s.types |= typeDate
	case strings.HasPrefix(v.text, "http://") || strings.HasPrefix(v.text, "https://"):
		s.types |= typeURL
	default:
		s.types |= typeString
	}
	if isNumber {
		s.addNumber(n)
	}
	return n, isNumber
}

func (s *Summary) addNumber(n Value) {
	x := n.Float()
	if total, ok := addInts(s.whole, n.n); ok && n.kind == kindInt {
		s.whole = total
	} else {
		total := s.partial + x
		if math.Abs(s.partial) >= math.Abs(x) {
			s.error += s.partial - total + x
		} else {
			s.error += x - total + s.partial
		}
		s.partial, s.inexact = total, true
	}
	s.numbers++
	delta := x - s.average
	s.average += delta / float64(s.numbers)
	s.m2 += delta * (x - s.average)
	if s.numbers == 1 || CompareNumbers(n, s.least) < 0 {
		s.least = n
	}
	if CompareNumbers(n, s.most) > 0 {
		s.most = n
	}
}

func (s *Summary) sum() Value {
	if !s.inexact {
		return integer(s.whole)
	}
	return Float(s.partial + float64(s.whole) + s.error)
}

func (s *Summary) mean() Value { return quotient(s.sum().Float(), s.numbers) }

func quotient(x float64, n int) Value {
	if n <= 0 {
		return Value{}
	}
	return Float(x / float64(n))
}

// variance is that of a population, or with lost 1 that of a sample.
func (s *Summary) variance(lost int) Value { return quotient(s.m2, s.numbers-lost) }

func root(v Value) Value {
	if v.kind == kindNull {
		return v
	}
	return Float(math.Sqrt(v.Float()))
}

// quantile interpolates between the two numbers that round gives the ranks of.
func (s *Summary) quantile(m *budget.Meter, q float64, low, high func(float64) float64) Value {
	if !(q >= 0 && q <= 1) {
		fail("a quantile must be between 0 and 1")
	}
	if len(s.all) == 0 {
		return Value{}
	}
	if !s.sorted {
		slices.SortFunc(s.all, func(a, b Value) int { m.Check(); return CompareNumbers(a, b) })
		s.sorted = true
	}
	rank := q * float64(len(s.all)-1)
	a, b := s.all[int(low(rank))], s.all[int(high(rank))]
	if a == b {
		return a
	}
	return Float(a.Float() + (b.Float()-a.Float())*(rank-math.Floor(rank)))
}

func (s *Summary) typeName() string {
	types := s.types &^ typeEmpty
	if types&typeFloat != 0 {
		types &^= typeInt
	}
	if types&typeString != 0 {
		types &^= typeDate | typeURL
	}
	if types&(types-1) != 0 {
		return "mixed"
	}
	return typeList(cmp.Or(types, s.types))
}

func typeList(types uint8) string {
	var names []string
	for i, name := range typeNames {
		if types>>i&1 != 0 {
			names = append(names, name)
		}
	}
	return strings.Join(names, "|")
}

// Commonest returns up to k keys of tallies, the highest count first and ties in lexical order.
func Commonest(m *budget.Meter, tallies Tallies, k int) []string {
	type tally struct {
		text string
		n    int
	}
	order := func(a, b tally) int {
		m.Check()
		if a.n != b.n {
			return b.n - a.n
		}
		return strings.Compare(a.text, b.text)
	}
	k = min(max(k, 0), len(tallies))
	m.Alloc(k * 64)
	all, pruned := make([]tally, 0, 2*k+1), false
	prune := func() {
		slices.SortFunc(all, order)
		all, pruned = all[:min(k, len(all))], true
	}
	for text, n := range tallies {
		if t := (tally{text, *n}); !pruned || k > 0 && order(t, all[k-1]) < 0 {
			all = append(all, t)
			if len(all) == cap(all) {
				prune()
			}
		}
	}
	prune()
	texts := make([]string, len(all))
	for i, t := range all {
		texts[i] = t.text
	}
	return texts
}

// Statistics says which figures xan stats prints.
type Statistics struct{ Quartiles, Cardinality bool }

// Names lists the figures.
func (t Statistics) Names() []string {
	names := "count count_empty type types sum mean"
	if t.Quartiles {
		names += " q1 median q3"
	}
	names += " variance stddev min max"
	if t.Cardinality {
		names += " cardinality mode tied_for_mode"
	}
	return strings.Fields(names + " lex_first lex_last min_length max_length")
}

// New returns a summary that has what the figures need.
func (t Statistics) New(m *budget.Meter) *Summary {
	m.Alloc(summarySize)
	s := &Summary{needs: needTypes | needTexts}
	if t.Quartiles {
		s.needs |= needAll
	}
	if t.Cardinality {
		s.needs |= needTallies
	}
	return s
}

// Add adds a cell.
func (s *Summary) Add(e *Env, cell string) { s.add(e, Text(cell)) }

// Figure returns one of the figures that Names lists.
func (s *Summary) Figure(e *Env, name string) string {
	switch {
	case name == "count_empty":
		return count(s.empty).Cell(nil)
	case name == "sum" && s.numbers == 0:
		return ""
	case name == "variance":
		name = "var"
	case name == "min_length":
		return count(s.shortest).Cell(nil)
	case name == "max_length":
		return count(s.longest).Cell(nil)
	case name == "tied_for_mode":
		most, tied := 0, 0
		for _, n := range s.tallies {
			if *n > most {
				most, tied = *n, 0
			}
			if *n == most {
				tied++
			}
		}
		return count(tied).Cell(nil)
	}
	return aggregations()[name].result(e, s, nil).Cell(e.Meter)
}
