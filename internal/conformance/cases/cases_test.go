package cases

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

func TestParsers(t *testing.T) {
	zero := []int{0}
	oilsEnv := map[string]string{"SH": "bash", "TMP": oilsDir}
	jqEnv := map[string]string{"PAGER": "less"}
	for name, test := range map[string]struct {
		parse Parser
		text  string
		want  []Case
	}{
		"jsonl": {ParseJSONL, `{"id":"s/a","cwd":"/w","files":{"f":{"base64":"/wA="}},"steps":[` +
			`{"script":"a","stdout":"x","status":1,"unordered":true},{"script":"b","stdout":null,"stderr":"e","status":0}]}`,
			[]Case{{ID: "s/a", Dir: "/w", Files: map[string]string{"f": "\xff\x00"}, Steps: []Step{
				{Script: "a", Stdout: "x", Match: Unordered, Statuses: []int{1}},
				{Script: "b", Match: Ignored, Stderr: "e", Statuses: zero},
			}}}},
		"oils": {parseOils, `## compare_shells: bash
#### one
## SKIP: no matter
# a comment
echo a
## OK-2 dash/bash STDOUT:
b
## BUG just-bash STDOUT:
c
## END
## stdout: a
## N-I dash status: 2
#### two
## code: f(
## status: 2
`, []Case{
			{ID: "p:2", Title: "one", Dir: oilsDir, Env: oilsEnv, Oils: true, Steps: []Step{{Script: "echo a\n", Piped: true, Stdout: "b\n", Statuses: zero}}},
			{ID: "p:13", Title: "two", Dir: oilsDir, Env: oilsEnv, Oils: true, Steps: []Step{{Script: "f(", Piped: true, Match: Ignored, Statuses: []int{2}}}},
		}},
		"jq": {parseJQ, "# c\n-.[]\n[1,2]\n-1\n-2\n\n%%FAIL\n'\nmessage", []Case{
			{ID: "p:2", Env: jqEnv, Steps: []Step{{Script: "jq -c ' -.[]'", Stdin: "[1,2]\n", Stdout: "-1\n-2\n", Match: JSON, Statuses: []int{0, 5}}}},
			{ID: "p:7", Env: jqEnv, Steps: []Step{{Script: `jq -c ''\'''`, Statuses: []int{3}}}},
		}},
		"grep": {parseGNUGrep, "0@x+@xx\n# c\n2@(@BAD@disputed\n", []Case{
			{ID: "p:1", Steps: []Step{{Script: "grep -E -e 'x+'", Stdin: "xx\n", Stdout: "xx\n", Statuses: zero}}},
			{ID: "p:3", Steps: []Step{{Script: "grep -E -e '('", Stdin: "BAD\n", Statuses: []int{2}}}},
		}},
		"pythonsed": {parsePythonSed, "** c\n---\nt\n---\n#r\np\n---\nin\n---\nout\n---\n...\nu\n...\n---\n...\n...\n???\n...\n", []Case{
			{ID: "p:2", Title: "t", Files: map[string]string{"script.sed": "#r\np\n"}, Steps: []Step{{Script: "sed -E -f script.sed", Stdin: "in\n", Stdout: "out\n", Statuses: zero}}},
			{ID: "p:12", Title: "u", Files: map[string]string{"script.sed": "---\n"}, Steps: []Step{{Script: "sed -f script.sed", Stdin: "in\n", Match: Ignored, Statuses: []int{1, 2, 4}}}},
		}},
		"busybox": {parseBusybox, ". ./lib\n>f\ntesting t 'cat f' \"a\\n\" \"\\0\" in\nrm f\ntrue && { testing u \"echo \\$?\" '' '' ''; }\n", []Case{
			{ID: "p:3", Title: "t", Files: map[string]string{"input": "\x00"}, Steps: []Step{{Script: ">f\ncat f", Stdin: "in", Stdout: "a\n"}}},
			{ID: "p:5", Title: "u", Files: map[string]string{"input": ""}, Steps: []Step{{Script: "true\necho $?"}}},
		}},
	} {
		got, err := test.parse("p", []byte(test.text))
		if diff := cmp.Diff(test.want, got); err != nil || diff != "" {
			t.Errorf("%s: error %v, (-want +got)\n%s", name, err, diff)
		}
	}
}

func TestBadTxtar(t *testing.T) {
	for text, want := range map[string]string{
		"-- case: a --\n-- case: a --\n":              "a name of its own",
		"-- case: a --\n-- stdot --\n":                "unknown section",
		"-- stdout --\n":                              "before the first case",
		"-- case: a --\n-- status: x --\n":            "invalid syntax",
		"-- case: a --\n-- stdout (unordered) --\n":   "only a case or a then",
		"-- case: a --\n-- stdin (escaped) --\n\\q\n": "bad escape",
	} {
		if _, err := ParseTxtar("p", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestRecordReplacesOnlyOutput(t *testing.T) {
	const before = "note\n-- case: a --\nx\n-- stdout --\nold\n-- status: 3 --\n-- file: f --\n1\n-- then --\ny\n-- case: b --\nz\n-- stdout --\nkept\n"
	const after = "note\n-- case: a --\nx\n-- file: f --\n1\n-- stdout --\nnew\n-- then --\ny\n-- stdout --\n-- stderr (escaped) --\ne\\\n-- status: 1 --\n" +
		"-- case: b --\nz\n-- stdout --\nkept\n"
	got, err := Record([]byte(before), [][]Output{{{Stdout: "new\n"}, {Stderr: "e", Status: 1}}, nil})
	if diff := cmp.Diff(after, string(got)); err != nil || diff != "" {
		t.Errorf("error %v, (-want +got)\n%s", err, diff)
	}
}

func TestRecordedBytesReadBack(t *testing.T) {
	pieces := []string{"\n", "\r", "\\", "-- ", " --", "a", "é", "\xff", "\x00", "\t", " ", "\ufffd", "\u0085", `\x41`}
	texts := rapid.SliceOf(rapid.SampledFrom(pieces))
	for seed := range 2000 {
		want := strings.Join(texts.Example(seed), "")
		data, err := Record([]byte("-- case: a --\n"), [][]Output{{{Stdout: want}}})
		if err != nil {
			t.Fatal(err)
		}
		got, err := ParseTxtar("p", data)
		if err != nil || got[0].Steps[0].Stdout != want {
			t.Fatalf("%q was written as %q, and read as %+v, %v", want, data, got, err)
		}
	}
}

func TestStdoutMatches(t *testing.T) {
	for _, test := range []struct {
		match     Match
		want, got string
		same      bool
	}{
		{Exact, "a\n", "a", false},
		{Unordered, "a\nb\n", "b\na\n", true},
		{Unordered, "a\na\nb\n", "a\nb\nb\n", false},
		{JSON, `{"a": 1.0, "b": [null]}`, `{"b":[null],"a":1}`, true},
		{JSON, "9007199254740993", "9007199254740992", false},
		{JSON, "1\n", "1\n2\n", false},
		{JSON, "1", "1 2", false},
		{JSON, "1", "[1]", false},
		{JSON, `"1"`, "1", false},
	} {
		step := Step{Stdout: test.want, Match: test.match}
		if step.StdoutMatches(test.got) != test.same {
			t.Errorf("%+v: got the opposite", test)
		}
	}
}
