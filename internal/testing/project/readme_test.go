package project

import (
	"os"
	"strings"
	"testing"

	"github.com/vbash-dev/vbash"
)

// readmeBetween returns the README's text from the first start up to the next end.
func readmeBetween(t *testing.T, start, end string) string {
	data, err := os.ReadFile("../../../README.md")
	_, rest, _ := strings.Cut(string(data), start)
	text, _, found := strings.Cut(rest, end)
	if err != nil || !found {
		t.Fatalf("the README has no %q: %v", start, err)
	}
	return text
}

func TestReadmeShowsTheCheckedExample(t *testing.T) {
	source, err := os.ReadFile("../../../example_test.go")
	if err != nil {
		t.Fatal(err)
	}
	indented := strings.ReplaceAll("\n"+readmeBetween(t, "```go\n", "\n```"), "\n", "\n\t")
	if !strings.Contains(string(source), "func Example() {"+indented+"\n\t// Output:") {
		t.Error("the README's code is not the body of Example")
	}
}

func TestReadmeScriptRuns(t *testing.T) {
	sandbox, err := vbash.New(vbash.Config{})
	if err != nil {
		t.Fatal(err)
	}
	if got, err := sandbox.Exec(t.Context(), readmeBetween(t, "go run ./examples/run '", "'\n")); err != nil || got.Stdout != "Ada\nAlan\n" {
		t.Errorf("got %+v, %v", got, err)
	}
}
