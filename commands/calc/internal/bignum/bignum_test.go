package bignum

import (
	"math/big"
	"math/rand"
	"testing"

	"github.com/vbash-dev/vbash/internal/budget"
)

func TestPiecesAgreeWithMathBig(t *testing.T) {
	c := Calc{Meter: budget.NewMeter(t.Context())}
	random := rand.New(rand.NewSource(1))
	number := func(bits uint, sign int) *big.Int {
		return signed(new(big.Int).Rand(random, new(big.Int).Lsh(big.NewInt(1), bits)), sign)
	}
	for _, signs := range [][2]int{{1, 1}, {1, -1}, {-1, 1}, {-1, -1}} {
		x, y := number(700_000, signs[0]), number(300_000, signs[1])
		if c.Mul(x, y).Cmp(new(big.Int).Mul(x, y)) != 0 {
			t.Errorf("Mul differs for signs %v", signs)
		}
		q, r := c.QuoRem(x, y)
		if wantQ, wantR := new(big.Int).QuoRem(x, y, new(big.Int)); q.Cmp(wantQ) != 0 || r.Cmp(wantR) != 0 {
			t.Errorf("QuoRem differs for signs %v", signs)
		}
	}
	x := number(200_000, 1)
	if c.Sqrt(x).Cmp(new(big.Int).Sqrt(x)) != 0 {
		t.Error("Sqrt differs")
	}
	if text := x.String(); c.Text(x) != text || c.Parse(text, 10).Cmp(x) != 0 {
		t.Error("Text or Parse differs")
	}
}
