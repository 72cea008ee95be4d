package text

import (
	"bytes"
	"cmp"
	"errors"
	"math"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/budget"
)

var uniqSpec = &tool.Spec{
	Name: "uniq", Summary: "Print one line for each run of equal lines.", Usage: "[OPTION]... [INPUT [OUTPUT]]",
	Options: []tool.Option{
		{Spec: "-c, --count", Help: "put the length of its run before each line"},
		{Spec: "-d, --repeated", Help: "print only lines that repeat, once each"},
		{Spec: "-D+--all-repeated[=METHOD]", Help: "print all copies of lines that repeat; METHOD is none, prepend or separate"},
		{Spec: "-f, --skip-fields=N", Help: "do not compare the first N fields"},
		{Spec: "--group[=METHOD]", Help: "print all lines, with empty lines between runs: separate, prepend, append or both"},
		{Spec: "-i, --ignore-case", Help: "ignore case when comparing"},
		{Spec: "-s, --skip-chars=N", Help: "do not compare the first N characters"},
		{Spec: "-u, --unique", Help: "print only lines that do not repeat"},
		zeroTerminated,
		{Spec: "-w, --check-chars=N", Help: "compare at most N characters"},
		{Spec: "-NUM", Help: "the same as -f NUM; +NUM is -s NUM"},
	},
	Run: runUniq,
}

// uniquer holds uniq's options and the run of equal lines that it is in.
type uniquer struct {
	out                    *tool.Writer
	eol                    byte
	fields, chars, width   int
	fold, counts           bool
	singles, repeats, all  bool // print lone lines; a run's last line; its other lines
	before, between, after bool // where empty lines go, around the runs

	line    []byte
	length  int64
	printed bool
}

func runUniq(c *tool.Call) int {
	u := newUniquer(c)
	name := c.Inputs()[0]
	r := c.MustOpen(name)
	if len(c.Operands) > 1 && c.Operands[1] != "-" {
		w, err := c.Create(c.Operands[1], false)
		if err != nil {
			return c.FileError(c.Operands[1], err)
		}
		defer w.Close()
		u.out = w
	}
	var key []byte
	for block := r.Lines(u.eol); block != nil; block = r.Lines(u.eol) {
		for len(block) > 0 {
			var line []byte
			line, block = cutLine(block, u.eol)
			if next := u.key(line); u.length == 0 || !u.equal(key, next) {
				u.endRun()
			} else if !u.all {
				u.length++
				continue
			} else {
				u.print()
			}
			u.line = budget.Append(c.Meter, u.line[:0], line)
			key = u.key(u.line)
			u.length++
		}
	}
	u.endRun()
	if u.after && u.printed {
		u.out.Byte(u.eol)
	}
	if r.Err() != nil {
		return c.Errorf("error reading %s", tool.Quote(name))
	}
	return 0
}

func newUniquer(c *tool.Call) *uniquer {
	u := &uniquer{
		out: c.Out, eol: tool.LineEnd(c.Has("z")), width: math.MaxInt, fold: c.Has("i"), counts: c.Has("c"),
		singles: c.Last("d", "D") == "", repeats: !c.Has("u"), all: c.Last("D", "group") != "",
	}
	var files []string
	for _, operand := range c.Operands {
		if n, err := tool.ParseCount(operand, ""); err == nil && strings.HasPrefix(operand, "+") {
			u.chars = tool.Clamp(n)
		} else {
			files = append(files, operand)
		}
	}
	c.Operands = files
	c.WantOperands(0, 2)
	method := "none"
	for _, f := range c.Flags {
		switch f.Name {
		case "f", "NUM":
			u.fields = uniqCount(c, f.Value, "fields to skip")
		case "s":
			u.chars = uniqCount(c, f.Value, "bytes to skip")
		case "w":
			u.width = uniqCount(c, f.Value, "bytes to compare")
		case "D":
			method = c.Choose("--all-repeated", cmp.Or(f.Value, "none"), "none", "prepend", "separate")
		case "group":
			method = c.Choose("--group", cmp.Or(f.Value, "separate"), "prepend", "append", "separate", "both")
		}
	}
	u.before, u.between, u.after = method == "prepend" || method == "both", method != "none", method == "append" || method == "both"
	switch {
	case c.Has("group") && c.Last("c", "d", "D", "u") != "":
		c.Exit(c.UsageError("--group is mutually exclusive with -c/-d/-D/-u"))
	case u.all && u.counts:
		c.Exit(c.UsageError("printing all duplicated lines and repeat counts is meaningless"))
	}
	return u
}

func uniqCount(c *tool.Call, text, what string) int {
	n, err := tool.ParseCount(text, "")
	if err != nil && !errors.Is(err, tool.ErrCountRange) {
		c.Fatalf(1, "%s: invalid number of %s", text, what)
	}
	return tool.Clamp(n)
}

// key returns the part of a line that is compared.
func (u *uniquer) key(line []byte) []byte {
	i := 0
	for n := u.fields; n > 0 && i < len(line); n-- {
		for i < len(line) && isSeparator(line[i]) {
			i++
		}
		for i < len(line) && !isSeparator(line[i]) {
			i++
		}
	}
	line = line[min(i+u.chars, len(line)):]
	return line[:min(len(line), u.width)]
}

func (u *uniquer) equal(a, b []byte) bool {
	if u.fold {
		return len(a) == len(b) && compareFolded(a, b) == 0
	}
	return bytes.Equal(a, b)
}

func (u *uniquer) endRun() {
	if u.length == 1 && u.singles || u.length > 1 && u.repeats {
		u.print()
	}
	u.length = 0
}

func (u *uniquer) print() {
	if u.length == 1 && (u.before || u.between && u.printed) {
		u.out.Byte(u.eol)
	}
	if u.counts {
		padNumber(u.out, u.length, 7)
		u.out.Byte(' ')
	}
	u.out.Bytes(u.line)
	u.out.Byte(u.eol)
	u.printed = true
}
