package awk

import (
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/vbash-dev/vbash/internal/budget"
)

// An array holds what a map would, whichever of its parts the keys fall into.
func TestArrayAgainstMap(t *testing.T) {
	m := &machine{meter: budget.NewMeter(t.Context())}
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 60 {
		a, want, spread := new(array), map[string]float64{}, []int{8, 300, 5000, 1 << 30}[round%4]
		for step := range 3000 {
			name := strconv.Itoa(random.IntN(spread) - round%3)
			if random.IntN(10) < round%5 {
				name = "k" + name
			}
			if random.IntN(5) < 2 {
				a.remove(m, stringKey(name))
				delete(want, name)
			} else {
				a.store(m, stringKey(name), number(float64(step)))
				want[name] = float64(step)
			}
		}
		if a.len() != len(want) {
			t.Fatalf("round %d: length %d, want %d", round, a.len(), len(want))
		}
		for _, k := range a.keys(m) {
			if n, ok := want[k.String()]; !ok || a.find(m, k).n != n {
				t.Fatalf("round %d: key %s is wrong or repeated", round, k)
			}
			delete(want, k.String())
		}
		if len(want) > 0 {
			t.Fatalf("round %d: %d keys were not visited", round, len(want))
		}
	}
}

func TestScanNumberAgainstStrconv(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 20_000 {
		text := strconv.FormatFloat(random.NormFloat64()*powersOfTen[random.IntN(12)], "fe"[random.IntN(2)], random.IntN(12), 64)
		want, _ := strconv.ParseFloat(text, 64)
		if got, size := scanNumber(text + "e+"); got != want || size != len(text) {
			t.Fatalf("scanNumber(%q) = %v, %d", text, got, size)
		}
	}
}
