package knockplugin

import (
	"errors"
	"io/fs"
	"regexp"
	"strings"
	"testing"

	"github.com/vbash-dev/vbash"
	"github.com/vbash-dev/vbash/agent"
	"github.com/vbash-dev/vbash/knock"
	"github.com/vbash-dev/vbash/vfs"
)

// Each skill's examples run in order, in one shell on the sample account. One must
// succeed, and print the block of text that follows it, or else something.
func TestEveryExampleInTheSkills(t *testing.T) {
	names, _ := fs.Glob(embedded, "skills/*/SKILL.md")
	if len(names) < 7 {
		t.Fatalf("the skills are %v", names)
	}
	example := regexp.MustCompile("(?s)```bash\n(.*?)```\n(?:```text\n(.*?)```\n)?")
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			text, err := fs.ReadFile(embedded, name)
			if err != nil {
				t.Fatal(err)
			}
			if strings.Contains(example.ReplaceAllString(string(text), ""), "```") {
				t.Error("a block of code is not an example that runs")
			}
			shell := newShell(t)
			for _, parts := range example.FindAllStringSubmatch(string(text), -1) {
				result, err := shell.Exec(t.Context(), "set -euo pipefail\n"+parts[1])
				if err != nil || result.ExitCode != 0 || result.Stderr != "" || result.Stdout == "" || parts[2] != "" && result.Stdout != parts[2] {
					t.Errorf("%s\ngave status %d, %v\n%s%s\nwant\n%s", parts[1], result.ExitCode, err, result.Stdout, result.Stderr, parts[2])
				}
			}
		})
	}
}

func TestUpsertShowsWarnings(t *testing.T) {
	plugin, err := New(knock.Config{})
	if err != nil {
		t.Fatal(err)
	}
	files := vfs.NewMemory()
	const dir = "/account/partials/note"
	err = errors.Join(plugin.Setup(t.Context(), files), vfs.MkdirAll(t.Context(), files, dir, 0o755),
		vfs.WriteFile(t.Context(), files, dir+"/partial.json", []byte(`{"name": "N", "type": "text", "content": "{{ vars.app_uri }}"}`), 0o644))
	if err != nil {
		t.Fatal(err)
	}
	got, err := plugin.Tools[1].Run(t.Context(), files, []byte(`{"resource": "partials/note"}`))
	if want := "warning: " + dir + `/content.txt:1:4: content: the account has no variable "app_uri"; did you mean "app_url"?`; !strings.Contains(got, want) {
		t.Errorf("got %s, %v\nwant %s", got, err, want)
	}
}

func newShell(t *testing.T) *vbash.Shell {
	plugin, err := New(knock.Config{})
	if err != nil {
		t.Fatal(err)
	}
	config, err := agent.SandboxConfig(t.Context(), agent.Config{Plugins: []agent.Plugin{plugin}, Allow: strings.Fields("commit promote activate send delete")})
	if err != nil {
		t.Fatal(err)
	}
	sandbox, err := vbash.New(config)
	if err != nil {
		t.Fatal(err)
	}
	shell := sandbox.NewShell()
	t.Cleanup(func() { _ = shell.Close() })
	return shell
}
