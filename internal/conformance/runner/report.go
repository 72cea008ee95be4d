package runner

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Row is one suite's figures.
type Row struct {
	Suite       string `json:"suite"`
	Cases       int    `json:"cases"`
	Counted     int    `json:"counted"` // those that real bash passes
	Passed      int    `json:"passed"`
	Unexpected  int    `json:"unexpected"`  // results that the suite's list does not foresee
	StderrSteps int    `json:"stderrSteps"` // steps in which bash wrote to stderr
	StderrSame  int    `json:"stderrSame"`
}

// Count adds a result that counts to the figures.
func (row *Row) Count(r *Result, fault string) {
	row.Counted++
	if fault == "" {
		row.Passed++
	}
	for i := range r.Case.Steps {
		if step := &r.Case.Steps[i]; step.Stderr != "" {
			row.StderrSteps++
			if i < len(r.Outputs) && step.StderrMatches(r.Outputs[i].Stderr) {
				row.StderrSame++
			}
		}
	}
}

// Cells lays the rows out under a heading, with their total.
func Cells(rows []Row) [][]string {
	cells := [][]string{{"suite", "cases", "counted", "passed", "share", "same stderr", "unexpected"}}
	total := Row{Suite: "total"}
	for _, row := range rows {
		cells = append(cells, row.cells())
		total.Cases += row.Cases
		total.Counted += row.Counted
		total.Passed += row.Passed
		total.Unexpected += row.Unexpected
		total.StderrSteps += row.StderrSteps
		total.StderrSame += row.StderrSame
	}
	if len(rows) > 1 {
		cells = append(cells, total.cells())
	}
	return cells
}

func (row *Row) cells() []string {
	stderr := "-"
	if row.StderrSteps > 0 {
		stderr = fmt.Sprintf("%d/%d %s", row.StderrSame, row.StderrSteps, Share(row.StderrSame, row.StderrSteps))
	}
	return []string{
		row.Suite, strconv.Itoa(row.Cases), strconv.Itoa(row.Counted), strconv.Itoa(row.Passed),
		Share(row.Passed, row.Counted), stderr, strconv.Itoa(row.Unexpected),
	}
}

// Share returns a percentage. It rounds down, so that 100.0% means all.
func Share(part, whole int) string {
	if whole == 0 {
		return "-"
	}
	return fmt.Sprintf("%.1f%%", float64(part*1000/whole)/10)
}

// Table aligns cells, the first column to the left and the others to the right.
func Table(cells [][]string, markdown bool) string {
	widths := make([]int, len(cells[0]))
	for _, row := range cells {
		for i, cell := range row {
			widths[i] = max(widths[i], utf8.RuneCountInString(cell))
		}
	}
	var b strings.Builder
	for n, row := range cells {
		padded := make([]string, len(row))
		for i, cell := range row {
			padded[i] = fmt.Sprintf("%*s", widths[i], cell)
		}
		padded[0] = fmt.Sprintf("%-*s", widths[0], row[0])
		if !markdown {
			fmt.Fprintln(&b, strings.TrimRight(strings.Join(padded, "  "), " "))
			continue
		}
		fmt.Fprintf(&b, "| %s |\n", strings.Join(padded, " | "))
		if n == 0 {
			fmt.Fprintf(&b, "|---|%s\n", strings.Repeat("--:|", len(row)-1))
		}
	}
	return b.String()
}
