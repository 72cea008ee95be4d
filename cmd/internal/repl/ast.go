package repl

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/sandbox/syntaxtree"
)

// ast shows the tree that Config.Rewrite would get, a node a line.
func (r *REPL) ast(script string) (err error) {
	script = cmp.Or(script, r.last.script)
	if script == "" {
		return errors.New("needs a SCRIPT, since none has run yet")
	}
	var tree syntaxtree.Tree
	if limit := metered(func(m *budget.Meter) { tree, err = syntaxtree.Parse(m, script) }); limit != nil || err != nil {
		return cmp.Or(limit, err)
	}
	depth := 0
	syntax.Walk(tree.File, func(node syntax.Node) bool {
		if node == nil {
			depth--
			return true
		}
		fields := reflect.ValueOf(node).Elem()
		label := r.paint(cyan, fields.Type().Name())
		if op := fields.FieldByName("Op"); op.IsValid() {
			label += " " + r.paint(bold, fmt.Sprint(op))
		}
		source := []rune(printable(tree.Source(node)))
		if len(source) > 50 {
			source = append(source[:47], '.', '.', '.')
		}
		r.printf("%s%s  %s\n", strings.Repeat("  ", depth), label, r.paint(dim, string(source)))
		if word, ok := node.(*syntax.Word); ok && word.Lit() != "" {
			return false // its one part would say the same
		}
		depth++
		return true
	})
	return nil
}
