// Package bignum does the slow operations of math/big in pieces, so that a
// deadline reaches inside them, and charges their results to the budget.
package bignum

import (
	"math/big"
	"math/bits"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/internal/budget"
)

// Calc computes under one meter. It never changes its operands, and its results
// must not be changed either.
type Calc struct {
	Meter  *budget.Meter
	powers map[int]*big.Int // of ten
}

// piece is the most products of two words that one step takes: some milliseconds.
const piece = 1 << 23

func words(x *big.Int) int { return len(x.Bits()) }

// New returns a number to hold a result about as large as x and y together.
func (c *Calc) New(x, y *big.Int) *big.Int {
	c.Meter.Room(64 + 8*(words(x)+words(y)))
	return new(big.Int)
}

// halves splits a magnitude at a word.
func halves(x *big.Int, at int) (high, low *big.Int) {
	w := x.Bits()
	return new(big.Int).SetBits(w[at:]), new(big.Int).SetBits(w[:at])
}

func (c *Calc) join(high, low *big.Int, at int) *big.Int {
	c.Meter.Room(8 * at)
	z := c.New(high, low).Lsh(high, uint(at)*bits.UintSize)
	return z.Add(z, low)
}

func signed(z *big.Int, sign int) *big.Int {
	if sign < 0 {
		z.Neg(z)
	}
	return z
}

// Mul returns x*y.
func (c *Calc) Mul(x, y *big.Int) *big.Int {
	c.Meter.Check()
	if words(x) < words(y) {
		x, y = y, x
	}
	if budget.Mul(words(x), words(y)) <= 4*piece {
		return c.New(x, y).Mul(x, y)
	}
	at := words(x) / 2
	high, low := halves(x, at)
	return signed(c.join(c.Mul(high, y), c.Mul(low, y), at), x.Sign())
}

// QuoRem divides, rounding towards zero. y must not be zero.
func (c *Calc) QuoRem(x, y *big.Int) (quotient, remainder *big.Int) {
	c.Meter.Check()
	size := words(x) - words(y)
	if size < 4 || budget.Mul(size, words(y)) <= piece {
		return c.New(x, y).QuoRem(x, y, new(big.Int))
	}
	at := size / 2
	high, low := halves(x, at)
	upper, carried := c.QuoRem(high, y)
	lower, remainder := c.QuoRem(c.join(carried, low, at), y)
	return signed(c.join(upper, lower, at), x.Sign()), signed(remainder, x.Sign())
}

// Quo is the quotient of QuoRem.
func (c *Calc) Quo(x, y *big.Int) *big.Int {
	quotient, _ := c.QuoRem(x, y)
	return quotient
}

// Pow returns x to the power n, which is not negative.
func (c *Calc) Pow(x *big.Int, n int) *big.Int {
	c.Meter.Room(budget.Mul(x.BitLen()-1, n) / 8)
	z := big.NewInt(1)
	for i := bits.Len(uint(n)) - 1; i >= 0; i-- {
		z = c.Mul(z, z)
		if n>>i&1 == 1 {
			z = c.Mul(z, x)
		}
	}
	return z
}

// Pow10 returns 10 to the power n.
func (c *Calc) Pow10(n int) *big.Int {
	z := c.powers[n]
	if z == nil {
		if c.powers == nil || len(c.powers) > 64 {
			c.powers = map[int]*big.Int{}
		}
		z = c.Pow(big.NewInt(10), n)
		c.powers[n] = z
	}
	return z
}

// Shift multiplies x by 10 to the power n, and drops any fraction.
func (c *Calc) Shift(x *big.Int, n int) *big.Int {
	switch {
	case n == 0 || x.Sign() == 0:
		return x
	case n > 0:
		return c.Mul(x, c.Pow10(n))
	case -n > x.BitLen():
		return new(big.Int)
	}
	return c.Quo(x, c.Pow10(-n))
}

// Sqrt returns the square root of x, which is not negative, rounded down.
func (c *Calc) Sqrt(x *big.Int) *big.Int {
	if words(x) < 64 {
		return c.New(x, x).Sqrt(x)
	}
	// The root of the upper half is a start from above that few of Newton's steps finish.
	at := words(x) / 4
	high, _ := halves(x, 2*at)
	root := c.Sqrt(high)
	root = c.join(root.Add(root, big.NewInt(1)), new(big.Int), at)
	for {
		next := c.Quo(x, root)
		if next.Rsh(next.Add(next, root), 1).Cmp(root) >= 0 {
			return root
		}
		root = next
	}
}

// Text returns the decimal digits of x's magnitude.
func (c *Calc) Text(x *big.Int) string {
	c.Meter.Room(x.BitLen() / 3)
	if words(x) <= 2048 {
		return strings.TrimPrefix(x.String(), "-")
	}
	digits := x.BitLen() * 3 / 20
	high, low := c.QuoRem(x, c.Pow10(digits))
	tail := c.Text(low)
	return c.Text(high) + strings.Repeat("0", digits-len(tail)) + tail
}

// Parse reads digits, which are all valid in the base. No digits at all are zero.
func (c *Calc) Parse(digits string, base int) *big.Int {
	if len(digits) <= 12 {
		n, _ := strconv.ParseInt(digits, base, 64) // Twelve digits fit, even in base 36.
		return big.NewInt(n)
	}
	if len(digits) <= 10000 {
		c.Meter.Room(64 + len(digits))
		z, _ := new(big.Int).SetString("0"+digits, base)
		return z
	}
	half := len(digits) / 2
	z := c.Mul(c.Parse(digits[:half], base), c.Pow(big.NewInt(int64(base)), len(digits)-half))
	return z.Add(z, c.Parse(digits[half:], base))
}
