package yq_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vbash-dev/vbash"
	"github.com/vbash-dev/vbash/conformance"
)

func TestCases(t *testing.T) {
	if err := conformance.Check(t.Context(), os.DirFS("testdata"), nil); err != nil {
		t.Fatal(err)
	}
}

func TestTheHostIsOutOfReach(t *testing.T) {
	const content = `{"secret": "hunter2"}`
	dir := t.TempDir()
	file := filepath.Join(dir, "host.json")
	if err := os.WriteFile(file, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("HOST_SECRET", "hunter2")
	sandbox, err := vbash.New(vbash.Config{Env: map[string]string{"dir": dir, "file": file}})
	if err != nil {
		t.Fatal(err)
	}
	for script, status := range map[string]int{
		`yq . "$file"`:                        2,
		`yq -i '.secret = 1' "$file"`:         2,
		`yq -n --from-file "$file"`:           2,
		`yq -ni '{a: 1}' "$dir/new.yaml"`:     2,
		`yq -n "load(\"$file\")"`:             3,
		`yq -ne 'env.HOST_SECRET'`:            1,
		`echo "a: !include $file" | yq -c .a`: 0,
		`echo "<!DOCTYPE a [<!ENTITY e SYSTEM 'file://$file'>]><a>&e;</a>" | yq -p xml .`: 5,
		`yq -n "import \"host\" as \$h {search: \"$dir\"}; \$h"`:                          3,
		`jq -n -L "$dir" 'import "host" as $h; $h'`:                                       3,
		`jq -n --slurpfile h "$file" '$h'`:                                                2,
	} {
		result, err := sandbox.Exec(t.Context(), script)
		if err != nil || result.ExitCode != status || strings.Contains(result.Stdout+result.Stderr, "hunter2") {
			t.Errorf("%s: %+v, %v; want status %d", script, result, err, status)
		}
	}
	entries, _ := os.ReadDir(dir)
	if after, err := os.ReadFile(file); err != nil || string(after) != content || len(entries) != 1 {
		t.Errorf("the host's folder changed: %q, %v, %v", after, entries, err)
	}
}
