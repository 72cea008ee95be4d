package calc

import (
	"fmt"
	"math/big"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/text/printf"
)

// numfmt computes in long doubles, whose rounding shows in what it prints.

const (
	unitLetters  = "KMGTPEZY"
	maxNumDigits = 27
	exactDigits  = 18
)

func long(n int64) *big.Float { return new(big.Float).SetInt64(n) }

func longPower(base int64, n int) *big.Float {
	x, factor := long(1), long(base)
	for range min(n, 5000) {
		x.Mul(x, factor)
	}
	return x
}

// atLeast reports whether the magnitude of x is n or more.
func atLeast(x *big.Float, n int64) bool {
	whole, _ := x.Int64()
	return whole >= n || whole <= -n
}

// convert reformats one number.
func (f *numberFormat) convert(text string) (string, error) {
	x, decimals, err := f.parseNumber(text)
	if err != nil {
		return "", err
	}
	x.Quo(x.Mul(x, long(f.fromUnit)), long(f.toUnit))
	if f.precision >= 0 {
		decimals = f.precision
	}
	exponent := 0
	if atLeast(x, 10) {
		whole, _ := new(big.Float).Abs(x).Int(nil)
		exponent = len(whole.String()) - 1
	}
	shown := func() []byte { return printf.Spec{Verb: 'g', Prec: -1}.AppendLong(f.Meter, nil, printf.LongOfBig(x)) }
	switch {
	case f.to != "none" && exponent >= maxNumDigits:
		return "", fmt.Errorf("value too large to be printed: '%s' (cannot handle values > 999Y)", shown())
	case f.to != "none":
		return f.withSuffix(x), nil
	case exponent+decimals <= exactDigits:
		return f.fixed(f.roundTo(x, decimals), decimals), nil
	case decimals > 0:
		return "", fmt.Errorf("value/precision too large to be printed: '%s/%d' (consider using --to)", shown(), decimals)
	}
	return "", fmt.Errorf("value too large to be printed: '%s' (consider using --to)", shown())
}

func (f *numberFormat) parseNumber(text string) (x *big.Float, decimals int, err error) {
	rest, negative := strings.CutPrefix(text, "-")
	integer := rest[:leadingDigits(rest)]
	rest, hasPoint := strings.CutPrefix(rest[len(integer):], ".")
	fraction := ""
	if hasPoint {
		fraction = rest[:leadingDigits(rest)]
		rest = rest[len(fraction):]
	}
	switch {
	case hasPoint && fraction == "" || !hasPoint && integer == "":
		return nil, 0, fmt.Errorf("invalid number: %s", tool.QuoteText(text))
	case max(len(strings.TrimLeft(integer, "0")), len(strings.TrimLeft(fraction, "0"))) > maxNumDigits:
		return nil, 0, fmt.Errorf("value too large to be converted: %s", tool.QuoteText(text))
	}
	digits := func(text string) *big.Float {
		n, _, _ := printf.ParseLong("0" + strings.TrimLeft(text, "0"))
		return long(0).Set(n.Big())
	}
	x = digits(fraction)
	x.Add(x.Quo(x, longPower(10, len(fraction))), digits(integer))
	if negative {
		x.Neg(x)
	}
	multiplier, err := f.parseSuffix(text, rest)
	if err != nil {
		return nil, 0, err
	}
	if rest != "" {
		fraction = ""
	}
	return x.Mul(x, multiplier), len(fraction), nil
}

// parseSuffix reads rest, which follows the digits of text.
func (f *numberFormat) parseSuffix(text, rest string) (*big.Float, error) {
	power, base := 0, int64(1000)
	if strings.HasPrefix(f.from, "iec") {
		base = 1024
	}
	if rest != "" {
		rest = strings.TrimLeft(rest, " \t")
		if rest != "" {
			power, rest = strings.IndexByte(unitLetters, rest[0])+1, rest[1:]
		}
		if power == 0 {
			return nil, fmt.Errorf("invalid suffix in input: %s", tool.QuoteText(text))
		} else if f.from == "none" {
			return nil, fmt.Errorf("rejecting suffix in input: %s (consider using --from)", tool.QuoteText(text))
		}
	}
	switch binary := strings.HasPrefix(rest, "i"); {
	case binary && (f.from == "auto" || f.from == "iec-i"):
		base, rest = 1024, rest[1:]
	case f.from == "iec-i":
		return nil, fmt.Errorf("missing 'i' suffix in input: %s (e.g Ki/Mi/Gi)", tool.QuoteText(text))
	}
	if rest != "" {
		return nil, fmt.Errorf("invalid suffix in input %s: %s", tool.QuoteText(text), tool.QuoteText(rest))
	}
	return longPower(base, power), nil
}

func (f *numberFormat) roundTo(x *big.Float, decimals int) *big.Float {
	scale, sign := longPower(10, decimals), int64(x.Sign())
	x.Mul(x, scale)
	if f.round == "nearest" {
		x.Add(x, big.NewFloat(float64(sign)/2))
	}
	n, _ := x.Int(nil)
	if !x.IsInt() && (f.round == "from-zero" || f.round == "up" && sign > 0 || f.round == "down" && sign < 0) {
		n.Add(n, big.NewInt(sign))
	}
	return x.Quo(x.SetInt(n), scale)
}

func (f *numberFormat) fixed(x *big.Float, decimals int) string {
	spec := printf.Spec{Verb: 'f', Prec: decimals, Zero: true, Width: f.zeroPadding}
	return string(spec.AppendLong(f.Meter, nil, printf.LongOfBig(x)))
}

func (f *numberFormat) withSuffix(x *big.Float) string {
	base, power := int64(1024), 0
	if f.to == "si" {
		base = 1000
	}
	for ; atLeast(x, base); power++ {
		x.Quo(x, long(base))
	}
	decimals := 0
	if f.precision >= 0 {
		decimals = min(3*power, f.precision)
	} else if !atLeast(x, 10) {
		decimals = 1
	}
	x = f.roundTo(x, decimals)
	if atLeast(x, base) {
		x, power = x.Quo(x, long(base)), power+1
	}
	decimals = max(f.precision, 0)
	if f.precision < 0 && power > 0 && !atLeast(x, 10) {
		decimals = 1
	}
	text := f.fixed(x, decimals)
	if power > 0 {
		text += (unitLetters + "R")[power-1 : power]
		if f.to == "iec-i" {
			text += "i"
		}
	}
	return text
}
