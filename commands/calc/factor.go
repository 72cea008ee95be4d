package calc

import (
	"bytes"
	"math/big"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/commands/calc/internal/bignum"
	"github.com/vbash-dev/vbash/commands/internal/tool"
)

var factorSpec = &tool.Spec{
	Name:    "factor",
	Summary: "Print the prime factors of each NUMBER, or of those on standard input.",
	Usage:   "[NUMBER]...",
	Notes:   "Not supported: numbers of more than about 1,000 digits, once their factors below 1,024 are taken out.",
	Run:     runFactor,
}

type factorer struct {
	*tool.Call
	calc   bignum.Calc
	small  []uint64
	large  []*big.Int
	status int
}

func runFactor(c *tool.Call) int {
	f := factorer{Call: c, calc: bignum.Calc{Meter: c.Meter}}
	for _, arg := range c.Operands {
		f.print(arg)
	}
	if len(c.Operands) == 0 {
		r := c.NewReader(c.Stdin)
		for line := r.Line('\n'); line != nil; line = r.Line('\n') {
			c.Meter.Room(len(line))
			for word := range bytes.FieldsFuncSeq(line, func(r rune) bool { return r == ' ' || r == '\t' || r == '\n' }) {
				f.print(string(word))
			}
		}
	}
	return f.status
}

func (f *factorer) print(arg string) {
	f.Meter.Check()
	digits := strings.TrimPrefix(strings.TrimLeft(arg, " "), "+")
	if !allDigits(digits) {
		f.status = f.Errorf("%s is not a valid positive integer", tool.QuoteText(arg))
		return
	}
	f.small, f.large = f.small[:0], nil
	if n, err := strconv.ParseUint(digits, 10, 64); err == nil {
		f.factorWord(n)
	} else {
		f.factorBig(f.calc.Parse(digits, 10))
	}
	f.Out.String(strings.TrimLeft(digits[:len(digits)-1], "0"))
	f.Out.String(digits[len(digits)-1:])
	f.Out.Byte(':')
	slices.Sort(f.small)
	slices.SortFunc(f.large, (*big.Int).Cmp)
	for _, p := range f.small {
		f.Out.Byte(' ')
		f.Out.Advance(len(strconv.AppendUint(f.Out.Space()[:0], p, 10)))
	}
	for _, p := range f.large {
		f.Out.String(" " + f.calc.Text(p))
	}
	f.Out.Byte('\n')
}

// trialLimit is where trial division gives way to Pollard's rho.
const trialLimit = 1 << 10

func (f *factorer) factorWord(n uint64) {
	for p := uint64(2); p < trialLimit && p*p <= n; p += 1 + p&1 {
		for n%p == 0 {
			f.small, n = append(f.small, p), n/p
		}
	}
	switch {
	case n < 2:
	case n < trialLimit*trialLimit || isPrimeWord(n):
		f.small = append(f.small, n)
	default:
		d := f.rhoWord(n)
		f.factorWord(d)
		f.factorWord(n / d)
	}
}

func mulMod(a, b, n uint64) uint64 {
	high, low := bits.Mul64(a, b)
	return bits.Rem64(high, low, n)
}

// isPrimeWord is the Miller-Rabin test, with bases known to decide every 64-bit number.
func isPrimeWord(n uint64) bool {
	twos := bits.TrailingZeros64(n - 1)
	for _, base := range [...]uint64{2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37} {
		x := uint64(1)
		for e := (n - 1) >> twos; e > 0; e, base = e/2, mulMod(base, base, n) {
			if e%2 == 1 {
				x = mulMod(x, base, n)
			}
		}
		passed := x == 1
		for i := 0; i < twos && !passed; i, x = i+1, mulMod(x, x, n) {
			passed = x == n-1
		}
		if !passed {
			return false
		}
	}
	return true
}

// rhoBatch is how many steps of the walk share one gcd, on the first try.
const rhoBatch = 64

// rhoWord finds a proper divisor of a composite.
func (f *factorer) rhoWord(n uint64) uint64 {
	for c := uint64(1); ; c++ {
		slow, fast, product := uint64(2), uint64(2), uint64(1)
		for i := uint64(1); ; i++ {
			fast = mulMod(fast, fast, n) + c
			product = mulMod(product, max(slow, fast)-min(slow, fast), n)
			if i&(i-1) == 0 {
				slow = fast
			}
			if i%rhoBatch != 0 && c == 1 {
				continue
			}
			f.Meter.Check()
			d := n
			for rest := product; rest != 0; {
				d, rest = rest, d%rest
			}
			if d == n {
				break
			} else if d > 1 {
				return d
			}
		}
	}
}

func (f *factorer) factorBig(n *big.Int) {
	for p := int64(2); p < trialLimit && !n.IsUint64(); {
		if quotient, rest := f.calc.QuoRem(n, big.NewInt(p)); rest.Sign() == 0 {
			f.small, n = append(f.small, uint64(p)), quotient
		} else {
			p += 1 + p&1
		}
	}
	switch {
	case n.IsUint64():
		f.factorWord(n.Uint64())
	case n.BitLen() > maxPrimeBits:
		f.Fatalf(1, "numbers of more than %d bits without a small factor are not supported", maxPrimeBits)
	case n.ProbablyPrime(1):
		f.large = append(f.large, n)
	default:
		d := f.rhoBig(n)
		f.factorBig(d)
		f.factorBig(f.calc.Quo(n, d))
	}
}

// maxPrimeBits bounds the time of a primality test, which nothing can interrupt.
const maxPrimeBits = 3300

func (f *factorer) rhoBig(n *big.Int) *big.Int {
	var square, quotient, gap, d big.Int
	for c := int64(1); ; c++ {
		slow, fast, product, offset := big.NewInt(2), big.NewInt(2), big.NewInt(1), big.NewInt(c)
		for i := uint64(1); ; i++ {
			quotient.QuoRem(square.Add(square.Mul(fast, fast), offset), n, fast)
			quotient.QuoRem(square.Mul(product, gap.Sub(slow, fast)), n, product)
			if i&(i-1) == 0 {
				slow.Set(fast)
			}
			if i%rhoBatch != 0 && c == 1 {
				continue
			}
			f.Meter.Check()
			if d.GCD(nil, nil, product, n).Cmp(n) == 0 {
				break
			} else if d.BitLen() > 1 {
				return &d
			}
		}
	}
}
