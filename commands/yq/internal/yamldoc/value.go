package yamldoc

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/text/ordjson"
)

// Converter turns nodes into JSON values and back.
type Converter struct {
	Meter   *budget.Meter
	Merging Merging
	// Round spells a float in its shortest way, so that 1.0 is 1, as the real yq does.
	Round bool
	// Cautious quotes a string that a reader of YAML 1.1 would misread, such as no or 12:30.
	Cautious bool
	// NotFinite is set once Node has met NaN or an infinity.
	NotFinite bool

	anchored map[*Node]ordjson.Value // so that many aliases share one value
	depth    int
}

func (c *Converter) descend() {
	c.depth++
	c.Meter.Check()
	c.Meter.Nest(c.depth, MaxDepth)
}

// Value returns n as JSON, with its aliases and merge keys resolved.
func (c *Converter) Value(n *Node) ordjson.Value {
	n = n.Resolved()
	if n.Kind < Sequence {
		return c.scalarValue(n)
	}
	v, known := c.anchored[n]
	if known {
		return v
	}
	c.descend()
	if n.Kind == Sequence {
		items := ordjson.Grow(c.Meter, []ordjson.Value(nil), len(n.Content))
		for _, item := range n.Content {
			items = append(items, c.Value(item))
		}
		v = ordjson.ArrayOf(items...)
	} else {
		mark := c.Meter.Held()
		content := n.Merged(c.Meter, c.Merging)
		listed := c.Meter.Held() - mark
		o := ordjson.NewObject(c.Meter, len(content)/2)
		for pair := range slices.Chunk(content, 2) {
			o.Set(c.Meter, c.keyText(pair[0]), c.Value(pair[1]))
		}
		c.Meter.Free(int(listed))
		v = o.Value()
	}
	c.depth--
	if n.Notes().Anchor != "" {
		if c.anchored == nil {
			c.anchored = map[*Node]ordjson.Value{}
		}
		c.anchored[n] = v
	}
	return v
}

// keyText returns the string that a key becomes, since JSON has no other keys.
func (c *Converter) keyText(key *Node) string {
	if scalar := key.Resolved(); scalar.Kind < Sequence && (scalar.Kind != Null || scalar.Value != "") {
		return scalar.Value
	}
	return string((&ordjson.Printer{Meter: c.Meter}).Append(nil, c.Value(key)))
}

func (c *Converter) scalarValue(n *Node) ordjson.Value {
	switch n.Kind {
	case Null:
		return ordjson.Null()
	case Bool:
		return ordjson.Bool(n.Truthy())
	case Int, Float:
		if v, ok := ordjson.Number(n.Value); ok && (n.Kind == Int || !c.Round) {
			return v
		}
		if whole, ok := ParseInt(n.Value); ok {
			v, _ := ordjson.Number(whole.String()) // it is digits
			return v
		}
		if f, ok := ParseFloat(n.Value); ok {
			return floatValue(f)
		}
	}
	return ordjson.String(ordjson.Repair(c.Meter, n.Value))
}

func floatValue(f float64) ordjson.Value {
	if size := math.Abs(f); size >= 1e-6 && size < 1e21 {
		v, _ := ordjson.Number(strconv.FormatFloat(f, 'f', -1, 64)) // it is digits
		return v
	}
	return ordjson.Float(f)
}

// Node returns v as a new tree.
func (c *Converter) Node(v ordjson.Value) *Node {
	m := c.Meter
	switch v.Kind() {
	case ordjson.KindString:
		return c.text(v.Str())
	case ordjson.KindNumber:
		return c.number(v)
	case ordjson.KindArray, ordjson.KindObject:
	default:
		return New(m, KindOf(v.String()), v.String())
	}
	c.descend()
	n := New(m, Sequence, "")
	for _, item := range v.Items() {
		n.Add(c.Node(item))
	}
	if v.Object() != nil {
		n.Kind = Mapping
	}
	for _, member := range v.Members() {
		n.Add(New(m, String, member.Key), c.Node(member.Value))
	}
	c.depth--
	return n
}

func (c *Converter) text(s string) *Node {
	n := New(c.Meter, String, s)
	if c.Cautious && !strings.Contains(s, "\n") && (len(s) > 1 && IsOldBool(s) || isSexagesimal(s) || !isPlain(s, false)) {
		n.Style = DoubleQuoted
	}
	return n
}

func isSexagesimal(s string) bool {
	return strings.Contains(s, ":") && strings.Trim(s, "+-0123456789_:.") == "" && strings.Count(s, ".") <= 1
}

func (c *Converter) number(v ordjson.Value) *Node {
	text := v.String()
	switch f := v.Float(); {
	case math.IsNaN(f):
		text, c.NotFinite = ".nan", true
	case v.IsFloat() && math.IsInf(f, 1):
		text, c.NotFinite = ".inf", true
	case v.IsFloat() && math.IsInf(f, -1):
		text, c.NotFinite = "-.inf", true
	case c.Round && strings.ContainsAny(text, ".eE"):
		text = floatValue(f).String()
	}
	c.Meter.Alloc(len(text))
	if strings.ContainsAny(text, ".eE") {
		return New(c.Meter, Float, text)
	}
	return New(c.Meter, Int, text)
}
