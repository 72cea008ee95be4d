package xan

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/commands/xan/internal/moonblade"
	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/text/chars"
)

var binsCommand = subcommand{
	names: "bins", usage: "[FILE]", summary: "Count the numbers of each column in ranges of equal width, for xan hist.",
	options: []tool.Option{
		selectOption,
		{Spec: "-b, --bins=N", Help: "about so many ranges, not 10"},
		{Spec: "-H, --heuristic=RULE", Help: "let freedman-diaconis, sqrt or sturges choose that number"},
		{Spec: "-m, --min=NUMBER", Help: "where the first range starts"},
		{Spec: "-M, --max=NUMBER", Help: "where the last one ends"},
		{Spec: "-N, --no-extra", Help: "print no rows for <NaN>, <null> and <rest>"},
		{Spec: "-e, --exact", Help: "exactly so many, from the least number to the greatest, and not between round numbers"},
	},
	run: runBins,
}

// series is the numbers of one column.
type series struct {
	numbers []float64
	empty   int
	others  nonNumbers
}

func runBins(j *job) {
	in := j.input()
	columns := in.chosen("s").columns
	j.Meter.Alloc(128 * len(columns))
	all := make([]series, len(columns))
	for row := range in.rows() {
		for n, i := range columns {
			if v, ok := all[n].others.read(in, row[i]); ok {
				all[n].numbers = push(j, all[n].numbers, v.Float())
			} else if row[i] == "" {
				all[n].empty++
			}
		}
	}
	j.out.names([]string{"field", "value", "lower_bound", "upper_bound", "count"})
	for n, s := range all {
		field := in.headers[columns[n]]
		s.others.report(j, field, "are in no range")
		outside := printBins(j, field, s.numbers)
		for k, count := range []int{s.others.count, s.empty, outside} {
			if count > 0 && len(s.numbers) > 0 && !j.Has("N") {
				j.out.row([]string{field, []string{"<NaN>", "<null>", "<rest>"}[k], "", "", strconv.Itoa(count)})
			}
		}
	}
}

func (j *job) float(option string, fallback float64) float64 {
	if text, given := j.Lookup(option); given {
		return moonblade.Text(text).Float()
	}
	return fallback
}

// printBins returns how many numbers lie outside all the ranges.
func printBins(j *job, field string, numbers []float64) (outside int) {
	if len(numbers) == 0 {
		return 0
	}
	slices.SortFunc(numbers, func(a, b float64) int { j.Meter.Check(); return cmp.Compare(a, b) })
	low, high := j.float("m", numbers[0]), j.float("M", numbers[len(numbers)-1])
	count := j.number("b", binCount(j, numbers, high-low))
	if count == 0 || high < low || math.IsInf(high-low, 0) {
		j.failf("%s: there must be at least one range, and the minimum cannot be above the maximum", field)
	}
	if high == low {
		count = 1
	} else if !j.Has("e") && !j.Has("m") && !j.Has("M") {
		low, high, count = roundRanges(low, high, count)
	}
	bound := func(i int) float64 {
		return min(max(tidy((low*float64(count-i)+high*float64(i))/float64(count)), low), high)
	}
	start, _ := slices.BinarySearch(numbers, low)
	rest, inside := numbers[start:], 0
	for i, from := 0, low; i < count; i++ {
		j.Meter.Check()
		to, sign := bound(i+1), "<"
		if i == count-1 {
			to, sign = high, "<="
		}
		n := 0
		for n < len(rest) && (rest[n] < to || rest[n] == to && sign == "<=") {
			n++
		}
		lower, upper := moonblade.Float(from).Cell(nil), moonblade.Float(to).Cell(nil)
		j.out.row([]string{field, fmt.Sprintf(">= %s %s %s", lower, sign, upper), lower, upper, strconv.Itoa(n)})
		rest, inside, from = rest[n:], inside+n, to
	}
	return len(numbers) - inside
}

// tidy keeps twelve digits. That hides the error of a division, so that a bound such as 0.3 is that number.
func tidy(x float64) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', 12, 64), 64)
	return rounded
}

// roundRanges covers low to high with about count ranges whose width is 1, 2 or 5 times a power of ten.
func roundRanges(low, high float64, count int) (from, to float64, ranges int) {
	wanted := (high - low) / float64(count)
	power := math.Pow(10, math.Floor(math.Log10(wanted)))
	width := slices.MinFunc([]float64{power, 2 * power, 5 * power, 10 * power}, func(a, b float64) int {
		return cmp.Compare(math.Abs(math.Log(a/wanted)), math.Abs(math.Log(b/wanted)))
	})
	first, last := math.Floor(tidy(low/width)), math.Ceil(tidy(high/width))
	from, to = tidy(first*width), tidy(last*width)
	if from <= low && high <= to && !math.IsInf(to-from, 0) {
		return from, to, int(last - first)
	}
	return low, high, count // The numbers differ only past the twelfth digit, or are at the end of the scale.
}

// binCount is the number of ranges for sorted numbers, where the user names none.
func binCount(j *job, numbers []float64, span float64) int {
	const usual, most = 10, 50
	if !j.Has("H") {
		return usual
	}
	n, spread := float64(len(numbers)), numbers[len(numbers)*3/4]-numbers[len(numbers)/4]
	count := math.Log2(n) + 1
	switch rule := j.Choose("--heuristic", j.Value("H", ""), "freedman-diaconis", "sqrt", "sturges"); {
	case rule == "sqrt":
		count = math.Sqrt(n)
	case rule == "freedman-diaconis" && spread > 0:
		count = span / (2 * spread / math.Cbrt(n))
	}
	return max(int(min(math.Ceil(count), most)), 1)
}

var histCommand = subcommand{
	names: "hist", usage: "[FILE]", summary: "Draw a bar for each row, as of xan frequency or xan bins.",
	options: []tool.Option{
		{Spec: "-l, --label=COLUMN", Help: "the bars' labels are in this column, not value"},
		{Spec: "-v, --value=COLUMN", Help: "their lengths are in this one, not count"},
		{Spec: "-f, --field=COLUMN", Help: "draw a chart for each value of this column, not field"},
		{Spec: "--name=TEXT", Help: "the title, if there is no such column"},
		{Spec: "--cols=N", Help: "so many characters wide, not 80"},
		{Spec: "-m, --domain-max=WHAT", Help: "a full bar is the max, as by default, the sum, or this number"},
		{Spec: "-B, --bar-size=SIZE", Help: "small, medium or large"},
		{Spec: "-P, --hide-percent", Help: "print no percentages"},
		{Spec: "-u, --unit=TEXT", Help: "put TEXT after each number"},
		{Spec: "-R, --rainbow", Help: tool.Unsupported},
		{Spec: "-c, --category=COLUMN", Help: tool.Unsupported},
		{Spec: "--color=WHEN", Help: tool.Unsupported},
		{Spec: "-D, --dates", Help: tool.Unsupported},
		{Spec: "-G, --compress-gaps=N", Help: tool.Unsupported},
	},
	run: runHist,
}

type bar struct {
	label string
	value float64
}

func runHist(j *job) {
	in := j.input()
	if in.headers == nil {
		return
	}
	label, value, by := in.column(j.Value("l", "value")), in.column(j.Value("v", "count")), in.selection("!*")
	if j.Has("f") || slices.Contains(in.headers, "field") {
		by.columns = []int{in.column(j.Value("f", "field"))}
	}
	charts := newGroups[[]bar](by)
	for row := range in.rows() {
		g, _ := charts.find(row)
		j.Meter.Alloc(2 * len(row[label]))
		g.value = push(j, g.value, bar{strings.Clone(showCell(row[label])), moonblade.Text(row[value]).Float()})
	}
	for _, g := range charts.list {
		printChart(j, append(by.of(g.row), j.Value("name", "unknown"))[0], g.value)
	}
}

func printChart(j *job, title string, bars []bar) {
	figure := func(x float64) string { return moonblade.Float(x).Cell(nil) + j.Value("u", "") }
	var sum, most float64
	var labelWidth, figureWidth int
	for _, b := range bars {
		sum, most = sum+b.value, max(most, b.value)
		labelWidth, figureWidth = max(labelWidth, chars.TextWidth(b.label)), max(figureWidth, chars.TextWidth(figure(b.value)))
	}
	full, named := map[string]float64{"max": most, "sum": sum}[j.Value("m", "max")]
	if !named {
		full = j.float("m", 0)
	}
	stroke := map[string]string{"small": "╸", "medium": "■", "large": "█"}[j.Choose("--bar-size", j.Value("B", "medium"), "small", "medium", "large")]
	j.out.Printf("\nHistogram for %s (bars: %d, sum: %s, max: %s):\n\n", title, len(bars), figure(sum), figure(most))
	for _, b := range bars {
		j.Meter.Room(labelWidth + figureWidth)
		start := b.label + strings.Repeat(" ", labelWidth-chars.TextWidth(b.label)) + " |" +
			strings.Repeat(" ", figureWidth-chars.TextWidth(figure(b.value))) + figure(b.value)
		if !j.Has("P") {
			start += fmt.Sprintf(" %6.2f%%", 100*b.value/cmp.Or(sum, 1))
		}
		const leastRoom = 10
		room := max(j.number("cols", 80)-chars.TextWidth(start)-len("||"), leastRoom)
		j.Meter.Room(budget.Mul(room, len(stroke)))
		length := min(max(int(math.Round(float64(room)*min(b.value/cmp.Or(full, 1), 1))), 0), room)
		j.out.Line(start + "|" + strings.Repeat(stroke, length) + strings.Repeat(" ", room-length) + "|")
	}
}
