package bench

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/vbash-dev/vbash/internal/conformance/cases"
)

// Cells lays out each time with its ratio to the first shell's, and ends each group
// with the geometric mean of its ratios.
func Cells(shells []string, rows []Row) [][]string {
	cells := [][]string{append([]string{"workload"}, shells...)}
	for len(rows) > 0 {
		group := cases.SuiteOf(rows[0].ID)
		n := slices.IndexFunc(rows, func(r Row) bool { return cases.SuiteOf(r.ID) != group })
		if n < 0 {
			n = len(rows)
		}
		for _, row := range rows[:n] {
			cells = append(cells, row.cells(shells))
		}
		means := []string{group + ", geometric mean", ""}
		for _, shell := range shells[1:] {
			means = append(means, meanText(rows[:n], shell, shells[0]))
		}
		cells, rows = append(cells, means), rows[n:]
	}
	return cells
}

func (r Row) ratio(shell, base string) (ratio float64, ok bool) {
	t, timed := r.Timings[shell]
	b := r.Timings[base]
	return float64(t.Median) / float64(b.Median), timed && t.Fault == "" && b.Fault == ""
}

func (r Row) cells(shells []string) []string {
	cells := []string{r.ID}
	for i, shell := range shells {
		text, _, _ := strings.Cut(r.Timings[shell].Fault, ":")
		if _, timed := r.Timings[shell]; !timed {
			text = "-"
		} else if text == "" {
			text = timeText(r.Timings[shell].Median)
		}
		if ratio, ok := r.ratio(shell, shells[0]); ok && i > 0 {
			text += " (" + twoDigits(ratio) + ")"
		}
		cells = append(cells, text)
	}
	return cells
}

func meanText(rows []Row, shell, base string) string {
	sum, n := 0.0, 0
	for _, row := range rows {
		if ratio, ok := row.ratio(shell, base); ok {
			sum, n = sum+math.Log(ratio), n+1
		}
	}
	switch mean := math.Exp(sum / float64(n)); n {
	case 0:
		return "-"
	case len(rows):
		return twoDigits(mean)
	default:
		return fmt.Sprintf("%s, over %d of %d", twoDigits(mean), n, len(rows))
	}
}

func timeText(d time.Duration) string {
	switch {
	case d < time.Millisecond:
		return twoDigits(d.Seconds()*1e6) + " µs"
	case d < time.Second:
		return twoDigits(d.Seconds()*1e3) + " ms"
	}
	return twoDigits(d.Seconds()) + " s"
}

// twoDigits shows at least two significant digits, and no exponent.
func twoDigits(x float64) string {
	if x <= 0 {
		return "0"
	}
	return fmt.Sprintf("%.*f", max(0, 1-int(math.Floor(math.Log10(x)))), x)
}
