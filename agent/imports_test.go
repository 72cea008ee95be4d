package agent_test

import (
	"os/exec"
	"strings"
	"testing"
)

func TestImports(t *testing.T) {
	t.Parallel()
	const module = "github.com/vbash-dev/vbash/"
	out, err := exec.Command("go", "list", "-f", `{{range .Imports}}{{$.ImportPath}} {{.}}{{"\n"}}{{end}}`, "./...").Output()
	check(t, err)
	contains(t, string(out), module+"agent/internal/model github.com/anthropics/")
	for line := range strings.Lines(string(out)) {
		pkg, imported, _ := strings.Cut(strings.ReplaceAll(strings.TrimSpace(line), module, ""), " ")
		switch {
		case strings.HasPrefix(line, module+"agent/tools"):
		case strings.Contains(line, " "+module+"internal/"):
			t.Errorf("%s uses %s, which is not vbash's public API", pkg, imported)
		case strings.HasPrefix(imported, "github.com/anthropics/") && pkg != "agent/internal/model":
			t.Errorf("%s imports the model's SDK", pkg)
		case strings.Contains(imported, "knock") && pkg != "agent/knockplugin" && pkg != "agent/eval":
			t.Errorf("%s knows of Knock", pkg)
		}
	}
}
