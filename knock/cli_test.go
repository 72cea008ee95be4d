package knock

import (
	"fmt"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// officialCLI returns a function that runs npm's @knocklabs/cli against origin, and nothing else.
// It has no update check and no telemetry to turn off.
func officialCLI(t *testing.T, origin string) func(dir string, args ...string) (string, error) {
	program := os.Getenv("VBASH_KNOCK_CLI")
	if program == "" {
		missing(t, "VBASH_KNOCK_CLI does not name the official CLI: npm install @knocklabs/cli@1.1.2")
	}
	home := t.TempDir()
	check(t, os.Mkdir(filepath.Join(home, "knock"), 0o700))
	// A second guard, since without the flag it would call the real Knock.
	check(t, os.WriteFile(filepath.Join(home, "knock", "config.json"), fmt.Appendf(nil, `{"apiOrigin": %q}`, origin), 0o600))
	return func(dir string, args ...string) (string, error) {
		cmd := exec.CommandContext(t.Context(), program, append(args, "--api-origin", origin)...)
		cmd.Dir, cmd.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + home, "XDG_CONFIG_HOME=" + home, "KNOCK_SERVICE_TOKEN=" + testToken}
		out, err := cmd.CombinedOutput()
		return string(out), err
	}
}

func TestRoundTripWithTheOfficialCLI(t *testing.T) {
	t.Parallel()
	bundles, specs := corpus(t, "bundles"), loadSpecs(t)
	origin := serve(t, func(h http.Handler) http.Handler { return specs.watch(t, h) })
	cli := officialCLI(t, origin)
	run := func(dir, verb string, more ...string) map[string]string {
		if out, err := cli(dir, append([]string{verb, "--knock-dir", dir}, more...)...); err != nil {
			t.Fatalf("knock %s: %v\n%s", verb, err, out)
		}
		return readTree(t, os.DirFS(dir))
	}
	pushed := t.TempDir()
	check(t, os.CopyFS(pushed, os.DirFS(bundles)))
	run(pushed, "push")
	before := run(t.TempDir(), "pull", "--force")
	originals := readTree(t, os.DirFS(bundles))
	delete(originals, "LICENSE")
	comparePushed(t, originals, readTree(t, os.DirFS(pushed)))

	d, want, edits := newDesk(t, Config{Token: testToken, ManagementURL: origin}), maps.Clone(before), 0
	for _, name := range slices.Sorted(maps.Keys(originals)) {
		if bundle := path.Dir(name); strings.Count(name, "/") == 2 && path.Ext(name) == ".json" && path.Base(name) != "content.json" {
			editBundle(d, bundle, path.Base(name), want)
			edits++
		}
	}
	if diff := cmp.Diff(want, run(t.TempDir(), "pull", "--force")); diff != "" || edits != 27 {
		t.Errorf("after edits to %d bundles, the CLI's pull differs (-want +got):\n%s", edits, diff)
	}

	// What we wrote, the CLI can push, and a fault reaches it by name.
	ours := t.TempDir()
	for name, content := range d.tree() {
		check(t, os.MkdirAll(filepath.Join(ours, path.Dir(name)), 0o700))
		check(t, os.WriteFile(filepath.Join(ours, name), []byte(content), 0o600))
	}
	if out, err := cli(ours, "workflow", "push", "--all", "--workflows-dir", "workflows"); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	d.mustUpsert("workflows/mentions", "unchanged")
	broken := strings.Replace(d.read("workflows/mentions/workflow.json"), `"channel_key": "`, `"channel_key": "no-`, 1)
	check(t, os.WriteFile(filepath.Join(ours, "workflows/mentions/workflow.json"), []byte(broken), 0o600))
	if out, err := cli(filepath.Join(ours, "workflows"), "workflow", "validate", "mentions"); err == nil || !strings.Contains(out, ".channel_key") {
		t.Errorf("a bad channel gave %v\n%s", err, out)
	}
}

// comparePushed checks that the local account lost nothing: a push rewrites each
// bundle from the reply.
func comparePushed(t *testing.T, originals, rewritten map[string]string) {
	for name, want := range originals {
		got := rewritten[name]
		if strings.Count(name, "/") != 2 || path.Ext(name) != ".json" {
			if strings.TrimSuffix(got, "\n") != strings.TrimSuffix(want, "\n") {
				t.Errorf("the push changed %s:\n%s", name, cmp.Diff(want, got))
			}
			continue
		}
		added := func(key string) bool { return key == "__readonly" || key == "$schema" || key == "channel_type" }
		if diff := cmp.Diff(without(decode(t, want), added), without(decode(t, got), added)); diff != "" {
			t.Errorf("the push changed %s:\n%s", name, diff)
		}
	}
}

// editBundle changes a bundle's name, and one template if it has any, and makes the
// same changes to want, which is the CLI's files.
func editBundle(d desk, bundle, main string, want map[string]string) {
	result := d.mustLoad(bundle)[0]
	d.mustUpsert(bundle, "unchanged")
	const field = "\n  \"name\": \""
	d.edit(bundle+"/"+main, field, field+"Edited: ")
	want[bundle+"/"+main] = strings.Replace(want[bundle+"/"+main], field, field+"Edited: ", 1)
	if i := slices.IndexFunc(result.Files, func(name string) bool { return path.Ext(name) != ".json" }); i >= 0 {
		const addition = "\n<b>é & {{ recipient.name }}</b>"
		ours := result.Files[i]
		d.write(bundle+"/"+ours, d.read(bundle+"/"+ours)+addition)
		want[bundle+"/"+strings.NewReplacer("steps/", "", "template.md", "markdown_body.md", "template.html", "html_body.html").Replace(ours)] += addition
	}
	d.mustUpsert(bundle, "updated")
}
