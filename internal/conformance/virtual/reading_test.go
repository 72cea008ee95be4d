package virtual_test

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/vbash-dev/vbash"
	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/conformance/cases"
	"github.com/vbash-dev/vbash/internal/conformance/virtual"
	"github.com/vbash-dev/vbash/internal/sandbox/syntaxtree"
	"github.com/vbash-dev/vbash/internal/shell/ast"
	"github.com/vbash-dev/vbash/internal/shell/parse"
)

// exceptions has the cases that these tests cannot hold for.
var exceptions = map[string]string{
	"oils/parse-errors:89": "set -e ends it before its syntax error, which only a run can tell",
	"oils/here-doc:361":    "mvdan's printer misplaces a here-document inside another",
	"comparison/process-substitution-parser/fcb395281ba741d1": "mvdan's printer splits a delimiter that holds <(...)",
}

// eachCase calls f for every case of every suite that is here.
func eachCase(t *testing.T, f func(c *cases.Case)) {
	store, err := cases.FindStore()
	if err != nil {
		t.Fatal(err)
	}
	for _, suite := range cases.Suites() {
		all, err := store.Load(suite)
		if errors.Is(err, cases.ErrNoCorpus) && os.Getenv("CI") == "" {
			t.Log(err)
		} else if err != nil {
			t.Fatal(err)
		}
		for i := range all {
			if exceptions[all[i].ID] == "" {
				f(&all[i])
			}
		}
	}
}

// reportsSyntaxError reports whether the shell finds a script's own text at fault.
func reportsSyntaxError(t *testing.T, c *cases.Case, step int) bool {
	plain := *c
	plain.Steps = slices.Clone(c.Steps[:step+1])
	plain.Steps[step].Piped = false
	outputs, err := virtual.Run(t.Context(), vbash.Config{Limits: vbash.Limits{Timeout: 2 * time.Second}}, &plain)
	return err != nil || strings.Contains(outputs[step].Stderr, ": -c: line ")
}

// A Rewrite that changes nothing hands the shell the very text that it was given.
func TestWhatRunsAlsoAnalysesAndRewrites(t *testing.T) {
	read := 0
	eachCase(t, func(c *cases.Case) {
		for i, step := range c.Steps {
			_, errAnalyze := vbash.Analyze(t.Context(), step.Script)
			tree, err := syntaxtree.Parse(budget.NewMeter(t.Context()), step.Script)
			text := ""
			if err == nil {
				text, err = tree.Rewrite(func() error { return nil })
			}
			switch {
			case (err == nil) != (errAnalyze == nil):
				t.Errorf("%s: Analyze gave %v, and Rewrite %v", c.ID, errAnalyze, err)
			case err != nil && !reportsSyntaxError(t, c, i):
				t.Errorf("%s runs, but is refused: %v", c.ID, err)
			case err == nil && text != step.Script:
				t.Errorf("%s was changed", c.ID)
			case err == nil:
				read++
			}
		}
	})
	if read < 1000 {
		t.Errorf("only %d scripts were read", read)
	}
}

// outline lists what a script's commands are, and the values of their plain words.
func outline(script parse.Script) (lines []string) {
	ast.Walk(script.Body, func(node any) bool {
		switch n := node.(type) {
		case *ast.Stmt:
			lines = append(lines, fmt.Sprintf("%T %v %v", n.Cmd, n.Negated, n.Background))
		case *ast.Redirect:
			lines = append(lines, fmt.Sprint(n.FD, n.Var, strings.TrimSuffix(n.Op, "-")))
		case *ast.Simple:
			for _, w := range n.Words {
				if w.Constant && w.Assign == nil {
					lines = append(lines, w.Text)
				}
			}
		}
		return true
	})
	return lines
}

// The tree that is built from the shell's reading must print as a script that reads the same.
func TestBuiltTreesKeepTheirMeaning(t *testing.T) {
	eachCase(t, func(c *cases.Case) {
		for _, step := range c.Steps {
			m := budget.NewMeter(t.Context())
			script, err := parse.Read(m, step.Script)
			if err != nil {
				continue
			}
			printed, err := syntaxtree.Print(syntaxtree.Build(m, script))
			again, errAgain := parse.Read(m, printed)
			if err != nil || errAgain != nil || !slices.Equal(outline(script), outline(again)) {
				t.Errorf("%s: %v, %v; it prints as\n%.600s", c.ID, err, errAgain, printed)
			}
		}
	})
}
