package xan

import (
	"strings"

	"github.com/vbash-dev/vbash/commands/xan/internal/moonblade"
)

// nonNumbers follows a column that a command reads as numbers, so that it can name the
// cells that it passed over. It does not guess at them, since 1,250 has two readings.
type nonNumbers struct {
	numbers, count int
	example        string
	line           int
	spelled        bool // the example is a number as people write one, such as 19,90 or $5
}

// read returns the number in a cell of in's row, if it is one.
func (s *nonNumbers) read(in *reader, cell string) (moonblade.Value, bool) {
	v, ok := moonblade.Number(cell)
	if ok {
		s.numbers++
	}
	if ok || strings.TrimSpace(cell) == "" {
		return v, ok
	}
	s.count++
	if s.spelled {
		return v, false
	}
	inner := strings.Trim(cell, "+-−()$€£¥% \u00a0")
	s.spelled = strings.ContainsAny(inner, "0123456789") && strings.Trim(inner, "0123456789,.'_ \u00a0\u202f") == "" &&
		(inner != cell || strings.Contains(inner, ",") || s.numbers > 0)
	if s.spelled || s.count == 1 {
		s.example, s.line = strings.Clone(cell[:min(len(cell), 40)]), in.csv.Line
	}
	return v, false
}

// report tells what became of the cells, unless the column is plainly one of text.
func (s *nonNumbers) report(j *job, column, fate string) {
	if s.spelled || s.count > 0 && s.numbers >= s.count {
		j.Errorf("warning: %s: cells that are not plain numbers %s: %d of %d, such as %q on line %d",
			column, fate, s.count, s.count+s.numbers, s.example, s.line)
	}
}
