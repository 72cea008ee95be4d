package runner

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/internal/conformance/cases"
)

const (
	maxShownLines = 60
	maxShownWidth = 100_000
)

// Differ returns the difference between two lists of lines.
type Differ func(want, got []string) string

// Explain shows the first step that failed: its script, and how the answer differs.
func (r *Result) Explain(strict bool, show Differ) string {
	i := r.failedStep(strict)
	if i < 0 {
		return ""
	}
	var b strings.Builder
	step := &r.Case.Steps[i]
	block(&b, "script", step.Script, maxShownLines)
	if step.Unrecorded {
		return b.String()
	}
	block(&b, "stdin", step.Stdin, maxShownLines/4)
	if i == len(r.Outputs) {
		block(&b, "error", fmt.Sprint(r.Err), maxShownLines)
		return b.String()
	}
	out := r.Outputs[i]
	if !step.StdoutMatches(out.Stdout) {
		block(&b, "stdout (-want +got)", show.diff(step.Stdout, out.Stdout, step.Match), maxShownLines)
	}
	if step.Stderr != "" && !step.StderrMatches(out.Stderr) {
		block(&b, "stderr (-want +got)", show.diff(step.Stderr, out.Stderr, cases.Exact), maxShownLines)
	} else {
		block(&b, "stderr", out.Stderr, maxShownLines)
	}
	return b.String()
}

func (show Differ) diff(want, got string, match cases.Match) string {
	a, b := slices.Collect(strings.Lines(want)), slices.Collect(strings.Lines(got))
	if match == cases.Unordered {
		slices.Sort(a)
		slices.Sort(b)
	}
	// A Differ may be quadratic, and only the first differences are shown.
	for len(a) > maxShownLines && len(b) > maxShownLines && slices.Equal(a[:3], b[:3]) {
		a, b = a[1:], b[1:]
	}
	const most = 5 * maxShownLines
	return show(a[:min(len(a), most)], b[:min(len(b), most)])
}

// Describe shows all of a case.
func Describe(c *cases.Case) string {
	const whole = 1 << 24
	var b strings.Builder
	fmt.Fprintf(&b, "%s\n  directory: %s\n", strings.TrimSpace(c.ID+" "+c.Title), c.WorkDir())
	for _, name := range slices.Sorted(maps.Keys(c.Env)) {
		fmt.Fprintf(&b, "  env: %s=%s\n", name, c.Env[name])
	}
	for _, name := range slices.Sorted(maps.Keys(c.Files)) {
		fmt.Fprintf(&b, "  file %s:\n%s", name, indent(c.Files[name], whole))
	}
	for _, step := range c.Steps {
		block(&b, "script", step.Script, whole)
		block(&b, "stdin", step.Stdin, whole)
		block(&b, "stdout", step.Stdout, whole)
		block(&b, "stderr", step.Stderr, whole)
		if step.Statuses != nil {
			fmt.Fprintf(&b, "  status: %s\n", strings.Trim(fmt.Sprint(step.Statuses), "[]"))
		}
	}
	return b.String()
}

func block(b *strings.Builder, title, text string, most int) {
	if text != "" {
		fmt.Fprintf(b, "  %s:\n%s", title, indent(text, most))
	}
}

func indent(text string, most int) string {
	var b strings.Builder
	lines := slices.Collect(strings.Lines(strings.TrimRight(text, "\n")))
	for _, line := range lines[:min(len(lines), most)] {
		fmt.Fprintf(&b, "    %.*s\n", min(8*most, maxShownWidth), strings.TrimSuffix(line, "\n"))
	}
	if len(lines) > most {
		fmt.Fprintf(&b, "    ... and %d more lines\n", len(lines)-most)
	}
	return b.String()
}
