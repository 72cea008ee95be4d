package yq_test

import (
	"os"
	"testing"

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
		{Text: `yq . "$file"`, Status: 2},
		{Text: `yq -i '.secret = 1' "$file"`, Status: 2},
		{Text: `yq -n --from-file "$file"`, Status: 2},
		{Text: `yq -ni '{a: 1}' "$dir/new.yaml"`, Status: 2},
		{Text: `yq -n "load(\"$file\")"`, Status: 3},
		{Text: `yq -ne 'env.HOST_SECRET'`, Status: 1},
		{Text: `echo "a: !include $file" | yq -c .a`, Status: 0},
		{Text: `echo "<!DOCTYPE a [<!ENTITY e SYSTEM 'file://$file'>]><a>&e;</a>" | yq -p xml .`, Status: 5},
		{Text: `yq -n "import \"host\" as \$h {search: \"$dir\"}; \$h"`, Status: 3},
		{Text: `jq -n -L "$dir" 'import "host" as $h; $h'`, Status: 3},
		{Text: `jq -n --slurpfile h "$file" '$h'`, Status: 2},
	})
}
