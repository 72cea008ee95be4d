package project

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/vbash-dev/vbash"

// layers goes from the bottom up. A package belongs to the longest entry that it lies
// under, and may import that entry and the lower layers.
var layers = [][]string{
	{"internal/text/view", "internal/cache"},
	{"internal/budget"},
	{"internal/text", "internal/system"},
	{"vfs"},
	{"internal/system/world"},
	{"commands"},
	{"internal/shell"},
	{"builtins"},
	{"interp", "internal/sandbox"},
	{"."},
	{"internal/conformance"},
	{"knock", "conformance"},
	{"agent"},
	{"cmd", "examples", "sdk", "internal/testing"},
}

// importGraph maps every package that ours depend on to its direct and indirect imports.
func importGraph(t *testing.T) map[string][]string {
	out, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Deps " "}}`, module+"/...").Output()
	if err != nil {
		t.Fatalf("go list: %v", err)
	}
	graph := map[string][]string{}
	for line := range strings.Lines(string(out)) {
		fields := strings.Fields(line)
		graph[fields[0]] = fields[1:]
	}
	return graph
}

// place returns a package's layer and the entry that puts it there, or -1.
func place(pkg string) (layer int, entry string) {
	if pkg == module {
		pkg += "/."
	}
	layer = -1
	for i, entries := range layers {
		for _, candidate := range entries {
			if within(pkg, module+"/"+candidate) && len(candidate) > len(entry) {
				layer, entry = i, candidate
			}
		}
	}
	return layer, entry
}

func within(pkg, tree string) bool { return pkg == tree || strings.HasPrefix(pkg, tree+"/") }

func TestImportsRunOneWay(t *testing.T) {
	for pkg, deps := range importGraph(t) {
		layer, entry := place(pkg)
		if layer < 0 {
			t.Errorf("%s belongs to no layer", pkg)
			continue
		}
		for _, dep := range deps {
			depLayer, depEntry := place(dep)
			if depLayer > layer || depLayer == layer && depEntry != entry {
				t.Errorf("%s depends on %s, which is not below it", pkg, dep)
			}
		}
	}
}

// An embedder pays only for what it registers.
func TestRootIsLight(t *testing.T) {
	heavy := []string{
		"net", "os/exec", "database/sql", "testing",
		"github.com/anthropics", "github.com/modelcontextprotocol", "github.com/ncruces", "github.com/riverqueue",
		"go.opentelemetry.io", "modernc.org", "github.com/tetratelabs", "github.com/aperturerobotics", "github.com/evanw",
	}
	deps := importGraph(t)[module]
	if len(deps) == 0 {
		t.Fatal("the root package is not listed")
	}
	for _, dep := range deps {
		onlyParses := dep == "net/url" || dep == "net/netip"
		if !onlyParses && slices.ContainsFunc(heavy, func(tree string) bool { return within(dep, tree) }) {
			t.Errorf("the root package depends on %s", dep)
		}
	}
}
