package parse

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/shell/ast"
)

func parseAll(m *budget.Meter, src string, o Options) (all ast.List, err *Error) {
	p := New(m, src, 1)
	for p.Options = o; !p.Done() && err == nil; {
		var list ast.List
		list, err = p.Next()
		all = append(all, list...)
	}
	return all, err
}

// Any text parses and prints, or fails with a line that it has.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		"a=1 b[2]+=(x [k]=y) c 2>&1 {fd}<f | ! d && e &",
		"if [[ ! -f x && $a =~ ^(b|c)$ ]]; then ((i++)); elif x; then :; else y; fi",
		"for ((;;)) { case $x in (a|@(b)) ;& *) ;;& esac; }; select y; do :; done",
		"f() { cat <<-E <<'F'\n\t$(a) `b`\n\tE\nF\n} >x; coproc N { time -p g; }",
		`echo "${a[$i]:-${b//x/"y"}}" $((1+$(c))) $'\n' ~/x{1..3} <(d) ${#e} ${!f@} $[1]`,
		"l x; ll\n", "cat <<E\n$(l ])\nE\n", "a=(", "$(($(", "function",
	} {
		f.Add(seed)
	}
	aliases := map[string]string{"l": "ll ", "ll": "if l; then\n:; fi; echo", "x": "'"}
	f.Fuzz(func(t *testing.T, src string) {
		ctx, b := budget.Start(context.Background(), budget.Limits{Timeout: 5 * time.Second})
		defer b.End()
		defer func() {
			if r := recover(); r != nil && ctx.Err() == nil {
				panic(r)
			}
		}()
		m := budget.NewMeter(ctx)
		src = strings.ReplaceAll(src, "\x00", "") // as the interpreter does
		list, err := parseAll(m, src, Options{Extglob: len(src)%2 == 0})
		if err != nil && (err.Line < 1 || err.Line > strings.Count(src, "\n")+2) {
			t.Errorf("%q fails on line %d", src, err.Line)
		}
		for _, s := range list {
			_ = s.String()
		}
		_, _ = parseAll(m, src, Options{Aliases: aliases})
		Word(m, src, Options{})
		Document(m, src, Options{})
	})
}

func TestIncomplete(t *testing.T) {
	for src, want := range map[string]bool{
		"echo a": false, "echo a; fi": false, "f() { :; }\n": false, "cat <<E\nx\nE\n": false, `echo \\`: false,
		"if a; then": true, "echo 'a": true, "a |": true, "cat <<E\nx\n": true, "echo \\\n": true, "a=(1": true, "x=$(": true, "[[ a": true,
	} {
		if got := Incomplete(budget.NewMeter(t.Context()), src); got != want {
			t.Errorf("Incomplete(%q) = %v", src, got)
		}
	}
}
