package arith

import (
	"strconv"
	"strings"
	"testing"

	"github.com/vbash-dev/vbash/internal/budget"
)

// numbers is an Env whose faults panic.
type numbers map[Place]int64

func (numbers) Element(name, subscript string, _ bool) Place {
	return Place{Name: name, Key: subscript, Element: true}
}
func (n numbers) Load(p Place) int64     { return n[p] }
func (n numbers) Store(p Place, v int64) { n[p] = v }
func (numbers) Fail(err *Error)          { panic(err) }

// outcome returns the value of text, or "error".
func outcome(t *testing.T, text string, holes ...string) (result string) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case *Error, budget.Abort:
			result = "error"
		default:
			panic(r)
		}
	}()
	expr, err := Parse(budget.NewMeter(t.Context()), text)
	if err != nil {
		return "error"
	}
	return strconv.FormatInt(expr.Eval(numbers{}, holes), 10)
}

// A hole must act as the number that it stands for would in the text.
func FuzzHoles(f *testing.F) {
	for _, seed := range []string{"_ + 1", "a = _ ? -_ : 2**_", "x++ + ++x * (_ << 0x2) % 16#f", "b[1] += _, b[1] / 0", "((_", "1.5"} {
		f.Add(seed, uint16(7))
	}
	f.Fuzz(func(t *testing.T, text string, n uint16) {
		if strings.ContainsRune(text, Hole) || strings.Contains(text, "[") && strings.LastIndex(text, "_") > strings.Index(text, "[") {
			text = strings.NewReplacer("\x00", "", "_", "").Replace(text)
		}
		number := strconv.Itoa(int(n))
		holes := strings.Fields(strings.Repeat(number+" ", strings.Count(text, "_")))
		got, want := outcome(t, strings.ReplaceAll(text, "_", " \x00 "), holes...), outcome(t, strings.ReplaceAll(text, "_", " "+number+" "))
		if got != want {
			t.Errorf("%q with %d: %s with holes, %s as text", text, n, got, want)
		}
	})
}
