package printf

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/vbash-dev/vbash/internal/budget"
)

// For %f and %e, package fmt writes what C does, and a long double holds any double.
func TestFloatsAgainstFmt(t *testing.T) {
	m := budget.NewMeter(t.Context())
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		directive := fmt.Sprintf("%s%d.%d%c", []string{"", "-", "+", "0", " "}[random.IntN(5)], 1+random.IntN(20), random.IntN(20), "fe"[random.IntN(2)])
		x := math.Round(random.NormFloat64()*1e4) / 8 * math.Pow10(random.IntN(20)-10)
		spec, _ := Parse(directive)
		want := fmt.Sprintf("%"+directive, x)
		if double, long := spec.AppendFloat(m, nil, x), spec.AppendLong(m, nil, LongOf(x)); string(double) != want || string(long) != want {
			t.Fatalf("%%%s of %v: double %q, long double %q, want %q", directive, x, double, long, want)
		}
	}
}

// FuzzBash checks that no format makes the builtin panic, other than at a limit.
func FuzzBash(f *testing.F) {
	f.Add(`%-*.*s|%#08x|%+.3Le|%a\n`, "3")
	f.Add(`\u00e9\x4\101%b%q%.2Q%c%n%(%F)T%`, `'\0101\c`)
	f.Add(`%g %u %i %.0f`, "-0x1.8p3000")
	f.Fuzz(func(t *testing.T, format, arg string) {
		ctx, run := budget.Start(t.Context(), budget.Limits{Memory: 1 << 20})
		defer run.End()
		defer func() {
			r := recover()
			if _, limit := r.(budget.Abort); r != nil && !limit {
				panic(r)
			}
		}()
		env := &Env{
			Meter: budget.NewMeter(ctx), UTF8: true,
			Errorf: func(string, ...any) {},
			Time:   func(layout string, _ int64) string { return layout },
			Assign: func(string, int) bool { return true },
		}
		if status := Bash(env, format, []string{arg, arg, arg}); status != 0 && status != 1 {
			t.Fatalf("status %d", status)
		}
	})
}
