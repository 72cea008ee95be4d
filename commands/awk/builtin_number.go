package awk

import (
	"math"
	"math/bits"
)

func compileMath(c *compiler, n *node) code {
	operand, name := c.number(n.args[0]), n.text
	var f func(float64) float64
	switch name {
	case "int":
		return code{number: func(m *machine) float64 { return math.Trunc(operand(m)) }}
	case "sqrt":
		f = math.Sqrt
	case "log":
		f = math.Log
	case "exp":
		f = math.Exp
	case "sin":
		f = math.Sin
	default:
		f = math.Cos
	}
	return code{number: func(m *machine) float64 {
		x := operand(m)
		if math.IsNaN(x) {
			return x
		}
		y := f(x)
		switch {
		case math.IsNaN(y) && (name == "sqrt" || name == "log"):
			m.warnf("%s: received negative argument %.6g", name, x)
		case (y == 0 || math.IsInf(y, 0)) && name == "exp" && !math.IsInf(x, 0):
			m.warnf("exp: argument %.6g is out of range", x)
		}
		return invalidIfNaN(y)
	}}
}

func compileAtan2(c *compiler, n *node) code {
	y, x := c.number(n.args[0]), c.number(n.args[1])
	return code{number: func(m *machine) float64 { return math.Atan2(y(m), x(m)) }}
}

// fromBits drops the high bits of a result that a double could not hold exactly.
func fromBits(x uint64) float64 {
	zeros := bits.TrailingZeros64(x)
	return float64(x >> zeros & (1<<53 - 1) << zeros)
}

func toBits(x float64) uint64 {
	if x < 1<<64 {
		return uint64(x)
	}
	return 0
}

func compileBitwise(c *compiler, n *node) code {
	name := n.text
	if len(n.args) < 2 {
		return fatal("%s: called with less than two arguments", name)
	}
	operands := make([]numberFunc, len(n.args))
	for i, arg := range n.args {
		operands[i] = c.number(arg)
	}
	return code{number: func(m *machine) float64 {
		var result uint64
		for i, operand := range operands {
			switch x := operand(m); {
			case x < 0:
				m.fatalf("%s: argument %d negative value %.6g is not allowed", name, i+1, x)
			case i == 0 || name == "or":
				result |= toBits(x)
			case name == "and":
				result &= toBits(x)
			default:
				result ^= toBits(x)
			}
		}
		return fromBits(result)
	}}
}

func compileCompl(c *compiler, n *node) code {
	operand := c.number(n.args[0])
	return code{number: func(m *machine) float64 {
		x := operand(m)
		if x < 0 {
			m.fatalf("compl(%f): negative value is not allowed", x)
		}
		return fromBits(^toBits(x))
	}}
}

func compileShift(c *compiler, n *node) code {
	operand, distance, name := c.number(n.args[0]), c.number(n.args[1]), n.text
	return code{number: func(m *machine) float64 {
		x, by := operand(m), distance(m)
		if x < 0 || by < 0 {
			m.fatalf("%s(%f, %f): negative values are not allowed", name, x, by)
		}
		if name == "lshift" {
			return fromBits(toBits(x) << (toBits(by) % 64))
		}
		return fromBits(toBits(x) >> (toBits(by) % 64))
	}}
}

// generator gives gawk's sequence for each seed, since scripts seed it to get
// the same numbers again: an additive lagged generator, seeded by Park and
// Miller's, behind a Bays-Durham shuffle.
type generator struct {
	state   [63]uint32
	i       int
	shuffle [512]uint32
	last    uint32
}

func newGenerator(seed uint32) *generator {
	g := new(generator)
	g.state[0] = seed
	for i := 1; i < len(g.state); i++ {
		x := int64(int32(g.state[i-1]))
		if x == 0 {
			x = 123459876
		}
		g.state[i] = uint32((x*16807%math.MaxInt32 + math.MaxInt32) % math.MaxInt32)
	}
	for i := range g.shuffle {
		g.shuffle[i] = g.step()
	}
	g.last = g.step()
	for range 10 * len(g.state) {
		g.next()
	}
	return g
}

func (g *generator) step() uint32 {
	previous := g.state[g.i]
	g.i = (g.i + 1) % len(g.state)
	g.state[g.i] += previous
	return g.state[g.i] >> 1
}

func (g *generator) next() float64 {
	slot := &g.shuffle[g.last%uint32(len(g.shuffle))]
	g.last, *slot = *slot, g.step()
	return float64(g.last)
}

func compileRand(*compiler, *node) code {
	return code{number: func(m *machine) float64 {
		if m.random == nil {
			m.random = newGenerator(uint32(integer(m.seed)))
		}
		for {
			low := m.random.next() / (1 << 31)
			// Adding a half rounds away the bits that gawk's numbers lack.
			if x := 0.5 + (low+m.random.next())/(1<<31) - 0.5; x < 1 {
				return x
			}
		}
	}}
}

func compileSrand(c *compiler, n *node) code {
	seed := compileNow(c, n).number
	if len(n.args) > 0 {
		seed = c.number(n.args[0])
	}
	return code{number: func(m *machine) float64 {
		next := float64(integer(seed(m)))
		previous := m.seed
		m.seed, m.random = next, nil
		return previous
	}}
}
