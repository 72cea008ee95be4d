package merge3_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/text/linediff"
	"github.com/vbash-dev/vbash/internal/text/merge3"
)

// The tests of commands/git compare conflicts with real git's. These are the laws that hold whatever the algorithm.
func TestOneSidedMergesTakeThatSide(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 3))
	text := func() string {
		var out strings.Builder
		for range random.IntN(30) {
			out.WriteString([]string{"a\n", "b\n", "\n", "\tc\n", "d\r\n", "e"}[random.IntN(6)])
		}
		return out.String()
	}
	for range 500 {
		base, edit := text(), text()
		o := merge3.Options{Style: merge3.Style(random.IntN(3)), Diff: linediff.GitOptions{Algorithm: linediff.Algorithm(random.IntN(4)), ByIndent: true}}
		for _, sides := range [][2]string{{edit, base}, {base, edit}, {edit, edit}} {
			m := budget.NewMeter(t.Context())
			merged, conflicts := merge3.Merge(m, []byte(base), []byte(sides[0]), []byte(sides[1]), o)
			if string(merged) != edit || conflicts != 0 || m.Held() != int64(cap(merged)) {
				t.Fatalf("%q with %q gave %q, %d conflicts and %d bytes held", base, sides, merged, conflicts, m.Held())
			}
		}
	}
}
