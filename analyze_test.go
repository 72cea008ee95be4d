package vbash_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/vbash-dev/vbash"
)

func ExampleAnalyze() {
	a, err := vbash.Analyze(context.Background(), `find . -name '*.tmp' | xargs rm 2>errors.log
$EDITOR notes.txt`)
	if err != nil {
		panic(err)
	}
	for _, f := range a.Commands {
		fmt.Println("runs", f.Text)
	}
	fmt.Println("writes", a.Writes[0].Text)
	fmt.Printf("line %d, %s: %s\n", a.Unknown[0].Line, a.Unknown[0].Source, a.Unknown[0].Text)
	// Output:
	// runs find
	// runs xargs
	// runs rm
	// writes errors.log
	// line 2, $EDITOR notes.txt: the command's name is computed
}

// summary writes commands bare, functions with (), files after < and >, and ? for an unknown.
func summary(a vbash.Analysis) string {
	var words []string
	for i, list := range [][]vbash.Finding{a.Commands, a.Functions, a.Reads, a.Writes} {
		for _, f := range list {
			words = append(words, fmt.Sprintf([]string{"%s", "%s()", "<%s", ">%s"}[i], f.Text))
		}
	}
	return strings.TrimSpace(strings.Join(words, " ") + " " + strings.Repeat("?", len(a.Unknown)))
}

func TestAnalyze(t *testing.T) {
	for script, want := range map[string]string{
		``:                                       ``,
		`\r"m" 'a'; [ -f x ]`:                    `rm [`,
		`x=$(a) b "$(c ` + "`d`" + `)" <(e)`:     `b a c d e`,
		`f() { export A=$(g); let i++; }; f`:     `export g let f f()`,
		"cat <<E\n$(a)\nE\ncat <<'E'\n$(b)\nE":   `cat a cat`,
		`echo ${m[$(a)-b]:-$(c)} $(( $(d) ))`:    `echo a c d`,
		`a <i >o 2>>"e f" &>g >&2 3>&- <>h >&j`:  `a <i <h >o >e f >g >h >j`,
		`a <<<x < <(b) >$f >~/x >*.txt >&$n`:     `a b ????`,
		`$x; "$y"; r?; {rm,x}; $'\x72m'; a{b}`:   `rm a{b} ????`,
		`env -i -u A B=$c timeout -s 9 5 rm x`:   `env timeout rm`,
		`env -S 'rm x'; timeout --signal 9 5 rm`: `env timeout ??`,
		`command -v rm; command -p rm; exec >x`:  `command command rm exec >x`,
		`xargs; xargs -0n1 rm; xargs env`:        `xargs echo xargs rm xargs env ?`,
		`xargs -I{} sh -c 'cat {}'`:              `xargs sh ?`,
		`xargs -I % % a`:                         `xargs ?`,
		`find -exec a {} + -ok b \; -exec {} \;`: `find a b ?`,
		`bash -ec 'eval "a >b"' x; sh f; sh`:     `bash eval a sh sh >b ??`,
		`eval "$x"; eval '('; . f; ./f; /bin/ls`: `eval eval . ./f /bin/ls ????`,
		`trap 'a' EXIT; trap - INT; trap "$x" 0`: `trap a trap trap ?`,
		`awk '/a|b/ || 1 {print}' "$f"`:          `awk`,
		`awk '{system($1)}'; awk "$p"`:           `awk awk ??`,
		`awk '{print | "sort"}'; alias a=b`:      `awk alias ??`,
		`sed -e s/a/b/g file.e2; sed 1d "$f"`:    `sed sed`,
		`sed s/a/b/ge; sed '1e date'; sed "$p"`:  `sed sed sed ???`,
		`echo @($(a)|b) ${x@P}`:                  `echo a ?`,
		`m[a.txt]=$(a); (( ${p}_n = $(b) ))`:     `a b`,
		`((a; b) | c); !(d); echo ${v~~}`:        `a b c d echo`,
		"exit\n) data":                           `exit ?`,
		"a\\\r\nb\r\nc\xff":                      "a\r b\r c\xff",
		strings.Repeat("eval ", 50) + "a":        strings.Repeat("eval ", 11) + "?",
	} {
		a, err := vbash.Analyze(t.Context(), script)
		if got := summary(a); err != nil || got != want {
			t.Errorf("%q: got %q, %v; want %q", script, got, err, want)
		}
	}
}

func TestAnalyzeRefuses(t *testing.T) {
	if _, err := vbash.Analyze(t.Context(), "a\nif b"); err == nil || !strings.HasPrefix(err.Error(), "2:1: ") {
		t.Errorf("a syntax error gave %v", err)
	}
	for _, script := range []string{
		strings.Repeat("$(", 1e6), strings.Repeat("( ", 1e6), strings.Repeat("${a:-", 5e5),
		strings.Repeat(" ", 5<<20),
	} {
		_, err := vbash.Analyze(t.Context(), script)
		if _, ok := errors.AsType[*vbash.LimitError](err); !ok {
			t.Errorf("%.10q...: got %v, want a limit", script, err)
		}
	}
}

func FuzzAnalyze(f *testing.F) {
	f.Add(`xargs -I{} env A=1 sh -c 'find -exec a {} + >b' <<E` + "\n${m[a-$(b)]@P}\nE")
	f.Add(`f() { trap "a" 0; timeout -s9 1 awk -F: x 2>&1; }; a=([x+1]=2) b[i++]=3`)
	f.Fuzz(func(t *testing.T, script string) {
		a, _ := vbash.Analyze(t.Context(), script)
		for _, found := range a.Commands {
			if found.Line < 1 || found.Line > 1+strings.Count(script, "\n") {
				t.Errorf("%+v is outside the script", found)
			}
		}
	})
}
