package tools_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/vbash-dev/vbash/agent/tools"
	"github.com/vbash-dev/vbash/vfs"
)

// standIn is a sandbox that is not vbash. Its shell prints the script, whose first
// byte, if a digit, is the status.
type standIn map[string]string

var errDown = errors.New("the sandbox is down")

func (s standIn) Exec(_ context.Context, script string, output io.Writer) (int, error) {
	if script == "down" {
		return 0, errDown
	}
	status, _ := strconv.Atoi(script[:min(len(script), 1)])
	_, err := io.WriteString(output, script)
	return status, err
}

func (s standIn) ReadFile(_ context.Context, name string) ([]byte, error) {
	if text, ok := s[name]; ok {
		return []byte(text), nil
	}
	return nil, fs.ErrNotExist
}

func (s standIn) WriteFile(_ context.Context, name string, data []byte) error {
	if strings.HasPrefix(name, "/ro/") {
		return vfs.ErrReadOnly
	}
	s[name] = string(data)
	return nil
}

func find(all []tools.Tool, name string) tools.Tool {
	for _, tool := range all {
		if tool.Name == name {
			return tool
		}
	}
	panic("no tool " + name)
}

func TestCalls(t *testing.T) {
	const code = "func a() {\n\treturn 1\n}\n\nfunc b() {\n\treturn 1\n}\n"
	for _, c := range []struct {
		tool, input, file string
		want              string // a leading "!" marks an error
		after             string // the file afterwards, if it changes
	}{
		{tool: "bash", input: `{"command":"hi\n"}`, want: "hi\n"},
		{tool: "bash", input: `{"command":""}`, want: "[no output]"},
		{tool: "bash", input: `{"command":"3 no"}`, want: "!3 no\n[exit status 3]"},
		{tool: "bash", input: `{"command":"a\u0000b"}`, want: "a\uFFFDb"},
		{tool: "bash", input: `{"cmd":"x"}`, want: `!unknown field "cmd"; the fields are command`},
		{tool: "bash", input: ``, want: "!command is required"},
		{tool: "bash", input: `[]`, want: "!the input must be a JSON object"},
		{tool: "bash", input: `{"command":1}`, want: "!command must be a string"},

		{"read_file", `{"path":"f"}`, "a\nb", "     1\ta\n     2\tb\n", ""},
		{"read_file", `{"path":"f","offset":2,"limit":1}`, "a\nb\nc\n", "     2\tb\n[lines 2 to 2 of 3; go on with offset 3]\n", ""},
		{"read_file", `{"path":"f","offset":2.0,"limit":null}`, "a\nb\n", "     2\tb\n", ""},
		{"read_file", `{"path":"f","offset":1e30}`, "a\n", "!offset 2147483647 is past the end: f has 1 line", ""},
		{"read_file", `{"path":"f","limit":0}`, "a\n", "!limit must be a whole number, 1 or more", ""},
		{"read_file", `{"path":"f"}`, "", "[the file is empty]", ""},
		{"read_file", `{"path":"g"}`, "", "!g: No such file or directory", ""},
		{"read_file", `{"path":"f"}`, "a\r\nb\r\n", "     1\ta\n     2\tb\n[the lines end in CRLF]\n", ""},
		{"read_file", `{"path":"f"}`, "caf\xe9\n", "     1\tcaf\uFFFD\n[bytes that are not UTF-8 are shown as \uFFFD]\n", ""},
		{"read_file", `{"path":"f"}`, "a\x00", "!f is not text (2 bytes, with NUL); in bash, try file, xxd or iconv", ""},
		{"read_file", `{"path":"f"}`, "a\n" + strings.Repeat("é", 200), "     1\ta\n[lines 1 to 1 of 2; go on with offset 2]\n", ""},
		{"read_file", `{"path":"f"}`, "x" + strings.Repeat("é", 100), "     1\tx" + strings.Repeat("é", 95) + "\n[line 1 has 10 bytes more; in bash, use cut or grep -o]\n", ""},

		{"write_file", `{"path":"f","content":"a\nb"}`, "x", "Wrote 2 lines (3 bytes) to f.", "a\nb"},
		{"write_file", `{"path":"f"}`, "x", "!content is required", ""},
		{"write_file", `{"path":"/ro/f","content":""}`, "x", "!/ro/f: Read-only file system", ""},

		{"edit_file", `{"path":"f","old_string":"b","new_string":"B"}`, "\xe9\nb\n", "Made 1 replacement in f.\n     1\t\uFFFD\n     2\tB\n", "\xe9\nB\n"},
		{"edit_file", `{"path":"f","old_string":"a\nb","new_string":"a\n\nb"}`, "a\r\nb\r\n", "Made 1 replacement in f.\n     1\ta\n     2\t\n     3\tb\n", "a\r\n\r\nb\r\n"},
		{"edit_file", `{"path":"f","old_string":"a","new_string":"","replace_all":true}`, "banana", "Made 3 replacements in f.\n     1\tbnn\n", "bnn"},
		{"edit_file", `{"path":"f","old_string":"ana","new_string":""}`, "banana", "!old_string is in f more than once, on lines 1, 1. Add the text around the one to change, or set replace_all.", ""},
		{"edit_file", `{"path":"f","old_string":"return 1","new_string":""}`, code, "!old_string is in f more than once, on lines 2, 6. Add the text around the one to change, or set replace_all.", ""},
		{"edit_file", `{"path":"f","old_string":"b() {\n    return","new_string":""}`, code,
			"!old_string is not in f. It differs only in white space from this:\n     3\t}\n     4\t\n     5\tfunc b() {\n     6\t\treturn 1\n     7\t}\n", ""},
		{"edit_file", `{"path":"f","old_string":"func b(x) {","new_string":""}`, code,
			"!old_string is not in f. The closest text is:\n     3\t}\n     4\t\n     5\tfunc b() {\n     6\t\treturn 1\n     7\t}\n", ""},
		{"edit_file", `{"path":"f","old_string":"     5\tfunc b() {","new_string":""}`, code, "!old_string is not in f. Leave out the line numbers that read_file adds.", ""},
		{"edit_file", `{"path":"f","old_string":"zebra","new_string":""}`, code, "!old_string is not in f. Nothing like it is there either; read the file again.", ""},
		{"edit_file", `{"path":"f","old_string":"","new_string":"x"}`, code, "!old_string is empty; to write a whole file, use write_file", ""},
		{"edit_file", `{"path":"f","old_string":"a","new_string":"a"}`, code, "!old_string and new_string are the same", ""},
		{"edit_file", `{"path":"f","old_string":"a","new_string":"` + strings.Repeat("b", 1000) + `","replace_all":true}`, strings.Repeat("a", 100_000),
			"!the edit would add more than 64 MiB; in bash, use sed", ""},
	} {
		s := standIn{"f": c.file}
		result, err := find(tools.New(s, tools.Options{MaxOutput: 200}), c.tool).Call(t.Context(), json.RawMessage(c.input))
		if result.IsError {
			result.Text = "!" + result.Text
		}
		if c.after == "" {
			c.after = c.file
		}
		if err != nil || result.Text != c.want || s["f"] != c.after {
			t.Errorf("%s %.80s:\ngot  %q, %v, file %.80q\nwant %q", c.tool, c.input, result.Text, err, s["f"], c.want)
		}
	}
}

func TestBrokenSandboxIsForTheHost(t *testing.T) {
	_, err := tools.New(standIn{}, tools.Options{})[0].Call(t.Context(), json.RawMessage(`{"command":"down"}`))
	if !errors.Is(err, errDown) {
		t.Errorf("got %v", err)
	}
}

// A validator and the tool's own checks agree on what is good input.
func TestSchemas(t *testing.T) {
	read := find(tools.New(standIn{"f": "a\nb\n"}, tools.Options{}), "read_file")
	for _, tool := range tools.New(nil, tools.Options{}) {
		if !json.Valid(tool.Schema) {
			t.Errorf("%s: %s", tool.Name, tool.Schema)
		}
	}
	var schema jsonschema.Schema
	if err := json.Unmarshal(read.Schema, &schema); err != nil {
		t.Fatal(err)
	}
	resolved, err := schema.Resolve(nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, input := range []string{`{"path":"f"}`, `{"path":"f","limit":2}`, `{}`, `{"path":1}`, `{"path":"f","x":1}`, `{"path":"f","limit":0}`, `{"path":"f","limit":1.5}`} {
		var value any
		if err := json.Unmarshal([]byte(input), &value); err != nil {
			t.Fatal(err)
		}
		result, _ := read.Call(t.Context(), json.RawMessage(input))
		if err := resolved.Validate(value); (err != nil) != result.IsError {
			t.Errorf("%s: the validator says %v, and the tool %q", input, err, result.Text)
		}
	}
}

func TestShapeKeepsBothEnds(t *testing.T) {
	note := regexp.MustCompile(`\[(\d+) bytes? left out, in .*; the whole is in (.*)\]\n`)
	r := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		var output string
		pieces := []string{"a", "é", "😀", "word ", "\n"}[:1+r.IntN(5)]
		for range r.IntN(100) {
			output += pieces[r.IntN(len(pieces))]
		}
		s, most := standIn{}, 1+r.IntN(100)
		got := tools.Shape(t.Context(), s, output, tools.Options{MaxOutput: most})
		if len(output) <= most {
			if got != output || len(s) > 0 {
				t.Fatalf("%q fits in %d, but became %q", output, most, got)
			}
			continue
		}
		at, parts := note.FindStringIndex(got), note.FindStringSubmatch(got)
		missing, _ := strconv.Atoi(parts[1])
		tail := got[at[1]:]
		head := output[:len(output)-len(tail)-missing]
		if strings.TrimSuffix(got[:at[0]], "\n") != strings.TrimSuffix(head, "\n") || !strings.HasSuffix(output, tail) ||
			len(head)+len(tail) > most || !utf8.ValidString(got) || s[parts[2]] != output {
			t.Fatalf("%q in %d became %q", output, most, got)
		}
	}
}

func TestShapeSaysWhenItCannotSave(t *testing.T) {
	got := tools.Shape(t.Context(), standIn{}, "abcdefgh", tools.Options{MaxOutput: 4, OutputDir: "/ro"})
	if want := "ab\n[4 bytes left out, in line 1 of 1; the whole could not be saved: Read-only file system]\ngh"; got != want {
		t.Errorf("got %q", got)
	}
}

func ExampleShape() {
	var output strings.Builder
	for i := range 1000 {
		fmt.Fprintln(&output, "row", i+1)
	}
	fmt.Print(tools.Shape(context.Background(), nil, output.String(), tools.Options{MaxOutput: 32}))
	// Output:
	// row 1
	// row 2
	// [7864 bytes left out, in lines 3 to 998 of 1000]
	// row 999
	// row 1000
}
