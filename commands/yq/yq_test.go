package yq_test

import (
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/vbash-dev/vbash"
	"github.com/vbash-dev/vbash/conformance"
	"github.com/vbash-dev/vbash/internal/testing/shelltest"
)

func TestCases(t *testing.T) {
	if err := conformance.Check(t.Context(), os.DirFS("testdata"), nil); err != nil {
		t.Fatal(err)
	}
}

func TestTheHostIsOutOfReach(t *testing.T) {
	t.Setenv("HOST_SECRET", shelltest.Secret)
	shelltest.CheckHostIsOutOfReach(t, "host.json", `{"secret": "`+shelltest.Secret+`"}`, []shelltest.Script{
		{Text: `yq . "$file"`, Status: 1},
		{Text: `yq -i '.secret = 1' "$file"`, Status: 1},
		{Text: `yq -n --from-file "$file"`, Status: 1},
		{Text: `yq -ni '{a: 1}' "$dir/new.yaml"`, Status: 1},
		{Text: `yq -n "load(\"$file\")"`, Status: 1},
		{Text: `yq -n "load_str(\"$file\")"`, Status: 1},
		{Text: `yq -n 'env(HOST_SECRET)'`, Status: 1},
		{Text: `yq -ne 'env.HOST_SECRET'`, Status: 1},
		{Text: `echo "a: !include $file" | yq -c .a`, Status: 0},
		{Text: `echo "<!DOCTYPE a [<!ENTITY e SYSTEM 'file://$file'>]><a>&e;</a>" | yq -p xml .`, Status: 1},
		{Text: `yq -n "import \"host\" as \$h {search: \"$dir\"}; \$h"`, Status: 1},
		{Text: `jq -n -L "$dir" 'import "host" as $h; $h'`, Status: 3},
		{Text: `jq -n --slurpfile h "$file" '$h'`, Status: 2},
	})
}

// The expected text is the real yq's.
func TestOnlyAStringKeepsTheSpacesOfItsCell(t *testing.T) {
	sandbox := shelltest.New(t, vbash.Config{Files: map[string]string{"/in": "a,b,c,d\n 1, true ,  x y , \n"}})
	result, err := sandbox.Exec(t.Context(), "yq -p csv -o json -I0 . /in")
	if err != nil || result.Stdout != `[{"a":1,"b":true,"c":"  x y ","d":null}]`+"\n" {
		t.Errorf("got %+v, %v", result, err)
	}
}

// run runs a script over the files in and e, and fails if a command panics.
func run(t *testing.T, script, input, expression string) {
	sandbox := shelltest.New(t, vbash.Config{
		Files:  map[string]string{"/in": input, "/e": expression},
		Limits: vbash.Limits{Timeout: 5 * time.Second, Memory: 16 << 20, Steps: 20_000},
	})
	result, _ := sandbox.Exec(t.Context(), script) // a limit is a fair end
	if shelltest.Panicked(result) && !strings.Contains(input+expression, "internal") {
		t.Fatal(result.Stderr)
	}
}

func FuzzConversions(f *testing.F) {
	for _, text := range []string{"a: &x [1, {b: c}] # d\ne: *x\n", "<?p i?><!-- c --><a b='1'>t<c/><c>2</c></a>", "a,b\n1,[2]\n", "# c\na.0.b = \\u00e9\\\n x\n"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		run(t, `for p in y x c p; do for o in y j x c p s i toml; do yq -p $p -o $o . /in; done; done`, text, "")
	})
}

func FuzzExpression(f *testing.F) {
	for _, expression := range []string{
		`.a[] |= . + 1 | del(.b.c) | (.b | key) = "z"`, `. as $d ireduce ({}; . *+d $d) | sort_keys(..) | explode(.)`,
		`with(.b; .c alias = "x" | . style = "flow") | ... comments = ""`, `.. | [path, parent, key, line] | to_json(0) | from_yaml`,
		`{"k": .a[1:], .s: "\(.s | sub("(.)", "$1"))"} | pick(["k"]) | to_entries`, `.a | group_by(. > 1) | pivot | flatten | unique | reverse`,
	} {
		f.Add(expression)
	}
	f.Fuzz(func(t *testing.T, expression string) {
		run(t, `yq --from-file /e /in; yq ea -oj --from-file /e /in; yq -i --from-file /e /in`, "# h\na: &x [1, 2]\nb: &y\n  c: *x # l\nm: {<<: *y}\ns: t\n---\n- 1\n", expression)
	})
}

func TestAStreamIsHeldOneDocumentAtATime(t *testing.T) {
	files := map[string]string{"/in": strings.Repeat("---\na: [1, 2, 3, 4, 5, 6, 7, 8]\n", 10_000)}
	sandbox := shelltest.New(t, vbash.Config{Files: files, Limits: vbash.Limits{Memory: 2 << 20}})
	for arguments, fits := range map[string]bool{`'.a |= reverse'`: true, `-oj '{a}'`: true, `-i '.b = 1'`: true, "ea .": false} {
		result, err := sandbox.Exec(t.Context(), "yq "+arguments+" /in > /dev/null")
		if _, limited := errors.AsType[*vbash.LimitError](err); limited == fits || fits && result.ExitCode != 0 {
			t.Errorf("yq %s: %v %s", arguments, err, result.Stderr)
		}
	}
}
