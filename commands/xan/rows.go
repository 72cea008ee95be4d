package xan

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/tool"
)

var countCommand = subcommand{
	names: "count c", usage: "[FILE]", summary: "Count the rows, without the header.",
	run: func(j *job) {
		in := j.input()
		for range in.rows() {
		}
		j.out.Line(strconv.Itoa(in.index + 1))
	},
}

var limitOptions = []tool.Option{{Spec: "-l, --limit=N", Help: "so many rows, not 10; -n N means this too"}}

// rewriteLimit reads "-n 5" as head does, though -n alone means that there is no header.
func rewriteLimit(args []string) []string {
	args = slices.Clone(args)
	for i := 1; i < len(args); i++ {
		if _, err := strconv.Atoi(args[i]); err == nil && args[i-1] == "-n" {
			args[i-1] = "-l"
		}
	}
	return args
}

var headCommand = subcommand{
	names: "head", usage: "[FILE]", summary: "Print the first rows.", options: limitOptions,
	run: func(j *job) { printRange(j, j.input(), 0, j.number("l", 10), nil) },
}

var tailCommand = subcommand{
	names: "tail", usage: "[FILE]", summary: "Print the last rows.", options: limitOptions,
	run: func(j *job) { printLast(j, j.input(), j.number("l", 10)) },
}

var sliceCommand = subcommand{
	names: "slice", usage: "[FILE]", summary: "Print a range of rows, which are counted from 0.",
	options: []tool.Option{
		{Spec: "-s, --start, --skip=N", Help: "start with row N"},
		{Spec: "-e, --end=N", Help: "stop before row N"},
		{Spec: "-l, --len=N", Help: "print N rows"},
		{Spec: "-i, -I, --index, --indices=LIST", Help: "print these rows"},
		{Spec: "-L, --last=N", Help: "print the last N rows"},
		{Spec: "-B, --byte-offset=N", Help: tool.Unsupported},
	},
	run: runSlice,
}

func runSlice(j *job) {
	start, ranged := j.number("s", 0), j.Last("s", "e", "l") != ""
	end := j.number("e", start+j.number("l", math.MaxInt/2))
	switch {
	case j.Has("e") && j.Has("l"):
		j.failf("--end and --len cannot be used together")
	case j.Has("i") && j.Has("L") || ranged && j.Last("i", "L") != "":
		j.failf("--index and --last cannot be used with the other ways to choose rows")
	case end < start:
		j.failf("the end of the range (%d) is before its start (%d)", end, start)
	case j.Has("L"):
		printLast(j, j.input(), j.number("L", 0))
	case j.Has("i"):
		wanted, end := map[int]bool{}, 0
		for text := range strings.SplitSeq(j.Value("i", ""), ",") {
			wanted[j.parseNumber(text)], end = true, max(end, j.parseNumber(text)+1)
		}
		printRange(j, j.input(), 0, end, wanted)
	default:
		printRange(j, j.input(), start, end, nil)
	}
}

func printRange(j *job, in *reader, start, end int, only map[int]bool) {
	j.out.header(in, in.headers)
	for in.index+1 < end && in.next() != nil {
		if in.index >= start && (only == nil || only[in.index]) {
			j.out.row(in.row)
		}
	}
}

func printLast(j *job, in *reader, n int) {
	var ring [][]string
	for row := range in.rows() {
		if len(ring) < n {
			ring = push(j, ring, j.keep(row))
		} else if n > 0 {
			j.drop(ring[in.index%n])
			ring[in.index%n] = j.keep(row)
		}
	}
	oldest := (in.index + 1) % max(len(ring), 1)
	j.out.copy(in, append(ring[oldest:], ring[:oldest]...))
}

var reverseCommand = subcommand{
	names: "reverse", usage: "[FILE]", summary: "Print the rows, last first.",
	options: []tool.Option{{Spec: "-m, --in-memory", Help: "has no effect"}},
	run: func(j *job) {
		in := j.input()
		rows := in.all()
		slices.Reverse(rows)
		j.out.copy(in, rows)
	},
}

var beheadCommand = subcommand{
	names: "behead guillotine", usage: "[FILE]", summary: "Print the rows without the header.",
	run: func(j *job) {
		for row := range j.input().rows() {
			j.out.row(row)
		}
	},
}

var seedOption = tool.Option{Spec: "--seed=N", Help: "make the result repeatable"}

var shuffleCommand = subcommand{
	names: "shuffle", usage: "[FILE]", summary: "Print the rows in random order.",
	options: []tool.Option{seedOption, {Spec: "-m, --in-memory", Help: "has no effect"}},
	run: func(j *job) {
		in := j.input()
		rows := in.all()
		j.seeded().Shuffle(len(rows), func(a, b int) { rows[a], rows[b] = rows[b], rows[a] })
		j.out.copy(in, rows)
	},
}

var filterCommand = subcommand{
	names: "filter", usage: "EXPRESSION [FILE]", summary: "Print the rows for which an expression is true.",
	options: []tool.Option{
		{Spec: "-v, --invert-match", Help: "print the other rows"},
		{Spec: "-l, --limit=N", Help: "stop after N rows"},
		evaluateFileOption, parallelOption, threadsOption,
	},
	notes: expressionNotes,
	run: func(j *job) {
		source, in := j.expression(), j.input()
		test, invert := j.env(in).Compile(source, false), j.Has("v")
		j.out.header(in, in.headers)
		for left := j.number("l", math.MaxInt); left > 0 && in.next() != nil; {
			if test().Truthy() != invert {
				j.out.row(in.row)
				left--
			}
		}
	},
}

const expressionNotes = "'xan help cheatsheet' describes the expressions."

var (
	parallelOption = tool.Option{Spec: "-p, --parallel", Help: "has no effect"}
	threadsOption  = tool.Option{Spec: "-t, --threads=N", Help: "has no effect"}
)

var dedupCommand = subcommand{
	names: "dedup", usage: "[FILE]", summary: "Print the first of each set of equal rows.",
	options: []tool.Option{
		selectOption,
		{Spec: "-l, --keep-last", Help: "keep the last of them instead"},
		{Spec: "--keep-duplicates", Help: "print only the rows that have equals, all of them"},
		{Spec: "-S, --sorted", Help: "equal rows are adjacent, so keep only the last in memory"},
		{Spec: "--check", Help: "only fail if there are equal rows"},
		{Spec: "-e, --external", Help: "has no effect"},
		{Spec: "-C, --choose=EXPRESSION", Help: tool.Unsupported},
	},
	run: runDedup,
}

func runDedup(j *job) {
	in := j.input()
	by, check, sorted := in.chosen("s"), j.Has("check"), j.Has("S")
	if j.Has("l") || j.Has("keep-duplicates") {
		dedupInMemory(j, in, by)
		return
	}
	if !check {
		j.out.header(in, in.headers)
	}
	seen, size := map[string]bool{}, 0
	for row := range in.rows() {
		switch key := by.key(row); {
		case seen[key] && check:
			in.failf("selection is not unique")
		case !seen[key]:
			if sorted {
				clear(seen)
				j.Meter.Free(size)
			}
			size = 48 + len(key)
			j.Meter.Alloc(size)
			seen[strings.Clone(key)] = true
			if !check {
				j.out.row(row)
			}
		}
	}
	if check {
		j.out.Line("selection is unique!")
	}
}

func dedupInMemory(j *job, in *reader, by *selection) {
	rows, counts, duplicates := in.all(), map[string]int{}, j.Has("keep-duplicates")
	for _, row := range rows {
		j.Meter.Check()
		key := by.key(row)
		if counts[key] == 0 {
			j.Meter.Alloc(48 + len(key))
		}
		counts[key]++
	}
	j.out.copy(in, slices.DeleteFunc(rows, func(row []string) bool {
		j.Meter.Check()
		if duplicates {
			return counts[by.key(row)] == 1
		}
		counts[by.key(row)]--
		return counts[by.key(row)] > 0
	}))
}
