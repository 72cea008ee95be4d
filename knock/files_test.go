package knock

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/vbash-dev/vbash/knock/internal/api"
	"github.com/vbash-dev/vbash/vfs"
)

var allKinds = strings.Fields("audiences partials layouts message-types guides workflows translations broadcasts")

const (
	orders   = "workflows/order-confirmation"
	mainFile = orders + "/workflow.json"
	template = orders + "/steps/email_1/template.html"
)

func TestAtFirstThereIsOnlyTheCatalog(t *testing.T) {
	files := newDesk(t, Config{}).tree()
	want := "account.json audiences.json broadcasts.json channels.json guides.json layouts.json message-types.json " +
		"partials.json schemas.json translations.json variables.json workflows.json"
	if got := strings.Join(slices.Sorted(maps.Keys(files)), " "); got != want {
		t.Errorf("the files are %s", got)
	}
	if decode(t, files["account.json"])["sample_data"] != true {
		t.Errorf("the account is not marked as sample data: %s", files["account.json"])
	}
	for name, content := range files {
		if content == "[]\n" {
			t.Errorf("%s is empty", name)
		}
	}
}

func TestLoadThenUpsertChangesNothing(t *testing.T) {
	dir := t.TempDir()
	d := newDesk(t, Config{DataDir: dir})
	results := d.mustLoad(allKinds...)
	files, stored := d.tree(), storedAccount(t, dir)
	for _, result := range results {
		d.mustUpsert(result.Resource, "unchanged")
	}
	if diff := cmp.Diff(files, d.tree()); diff != "" || storedAccount(t, dir) != stored || len(results) != 15 {
		t.Errorf("after %d upserts, the account or the files changed:\n%s", len(results), diff)
	}
}

func TestUpsertSavesADraftAndRefreshesTheCatalog(t *testing.T) {
	d := newDesk(t, Config{})
	d.mustLoad(orders)
	d.edit(mainFile, `"Order confirmation"`, `"Receipt"`)
	d.edit(template, "Thanks", "Many thanks")
	d.mustUpsert("/account/"+template, "updated")
	other := d.another()
	other.mustLoad(orders)
	if diff := cmp.Diff(other.tree(), d.tree()); diff != "" || !strings.Contains(d.read("workflows.json"), `"Receipt"`) {
		t.Errorf("the files differ from a fresh load, or lack the edit:\n%s", diff)
	}
}

func TestFaultsNameFileAndFieldAndChangeNothing(t *testing.T) {
	const reference = `"steps/email_1/template.html"`
	for name, c := range map[string]struct{ file, old, new, want string }{
		"JSON":          {mainFile, `"orders"`, `"orders",`, mainFile + ":6:3: invalid JSON"},
		"a key twice":   {mainFile, `"name":`, `"name": "x", "name":`, mainFile + `:2:16: the key "name" is in this object twice`},
		"outside":       {mainFile, reference, `"../../account.json"`, `steps[0].template.html_body@: "../../account.json" is outside the bundle`},
		"absolute":      {mainFile, reference, `"/account/account.json"`, "is outside the bundle"},
		"a link":        {mainFile, reference, `"link"`, "link: is a link that leads outside the bundle"},
		"a pipe":        {mainFile, reference, `"pipe"`, "pipe: is not a regular file"},
		"no file":       {mainFile, reference, `"gone.html"`, "gone.html: No such file or directory"},
		"used twice":    {mainFile, `"steps/in_app_1/template.md"`, reference, "is used twice"},
		"inline too":    {mainFile, `"html_body@"`, `"html_body": "x", "html_body@"`, `both "html_body" and "html_body@" are set`},
		"Liquid":        {template, "{{ data.total }}", "{% if data.total %}", template + ":2:60: steps[0].template.html_body: invalid Liquid"},
		"inline Liquid": {mainFile, "{{ data.order_id }}", "{{ data.order_id", "steps[0].template.subject: invalid Liquid"},
		"Latin-1":       {template, "Hi", "H\xe9", template + ":1:5: byte 0xe9 is not UTF-8"},
		"the server":    {mainFile, `"postmark"`, `"pigeon"`, mainFile + ":30:7: steps[0].channel_key: 'pigeon' does not exist"},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t, Config{})
			d.mustLoad(orders)
			d.edit(c.file, c.old, c.new)
			before := d.tree()
			check(t, vfs.Symlink(t.Context(), d.files, "../../account.json", "/account/"+orders+"/link"))
			check(t, vfs.Mkfifo(t.Context(), d.files, "/account/"+orders+"/pipe", 0o644))
			_, err := d.Upsert(t.Context(), d.files, orders, Options{})
			if _, invalid := errors.AsType[*InvalidError](err); !invalid || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v\nwant %s", err, c.want)
			}
			check(t, errors.Join(d.files.Remove(t.Context(), "/account/"+orders+"/link"), d.files.Remove(t.Context(), "/account/"+orders+"/pipe")))
			if diff := cmp.Diff(before, d.tree()); diff != "" {
				t.Errorf("the files changed:\n%s", diff)
			}
		})
	}
}

func TestFilesAsWindowsSavesThem(t *testing.T) {
	d := newDesk(t, Config{})
	d.mustLoad(orders)
	d.write(mainFile, "\uFEFF"+strings.ReplaceAll(d.read(mainFile), "\n", "\r\n"))
	d.write(template, "<p>Hi</p>\r\n<p>Bye</p>")
	d.mustUpsert(orders, "updated")
	other := d.another()
	if other.mustLoad(orders); other.read(template) != "<p>Hi</p>\r\n<p>Bye</p>" {
		t.Errorf("the template is %q", other.read(template))
	}
}

func TestLoadKeepsUnsavedEdits(t *testing.T) {
	d := newDesk(t, Config{})
	d.mustLoad(orders)
	original := d.read(template)
	d.write(template, "mine")
	d.write(orders+"/notes.txt", "also mine")
	results, err := d.Load(t.Context(), d.files, []string{"workflows"}, Options{})
	if !errors.Is(err, ErrUnsaved) || len(results) != 4 || d.read(template) != "mine" {
		t.Fatalf("loaded %d, with %v", len(results), err)
	}
	_, err = d.Load(t.Context(), d.files, []string{orders}, Options{Force: true})
	if check(t, err); d.read(template) != original || d.read(orders+"/notes.txt") != "also mine" {
		t.Errorf("a forced load left %q", d.tree())
	}
}

func TestUpsertNoticesAChangeOnTheServer(t *testing.T) {
	d := newDesk(t, Config{})
	other, stranger := d.another(), d.another()
	d.mustLoad(orders)
	other.mustLoad(orders)
	other.write(template, "theirs")
	other.mustUpsert(orders, "updated")
	d.write(template, "mine")
	stranger.write(mainFile, `{"name": "Never loaded", "steps": []}`)
	for _, d := range []desk{d, stranger} {
		if _, err := d.Upsert(t.Context(), d.files, orders, Options{}); !errors.Is(err, ErrConflict) {
			t.Errorf("got %v, want a conflict", err)
		}
	}
	other.mustUpsert(orders, "unchanged")
	if result, err := d.Upsert(t.Context(), d.files, orders, Options{Force: true}); err != nil || result.Status != "updated" {
		t.Errorf("forced: %v, %v", result, err)
	}
}

func TestRepeatedUpsertOnOldFilesCountsAsDone(t *testing.T) {
	d := newDesk(t, Config{})
	d.mustLoad(orders)
	d.write(template, "new")
	// The server adds defaults to this one, so it does not hold what the files do.
	d.write("workflows/fresh/workflow.json", `{"name": "F", "steps": [{"ref": "a", "type": "channel", "channel_key": "twilio", "template": {"text_body": "x"}}]}`)
	restored := d
	restored.files = d.files.(*vfs.Memory).Fork()
	d.mustUpsert(orders, "updated")
	d.mustUpsert("workflows/fresh", "created")
	restored.mustUpsert(orders, "unchanged")
	restored.mustUpsert("workflows/fresh", "unchanged")
	if diff := cmp.Diff(d.tree(), restored.tree()); diff != "" {
		t.Error(diff)
	}
}

func TestABranchKeepsItsDrafts(t *testing.T) {
	dir := t.TempDir()
	trunk := newDesk(t, Config{DataDir: dir})
	account, err := New(Config{DataDir: dir, Branch: "idea"})
	check(t, err)
	if e, ok := errors.AsType[*APIError](account.WriteCatalog(t.Context(), vfs.NewMemory())); !ok || e.Code != "branch_not_found" {
		t.Errorf("before the branch exists: %v", e)
	}
	_, err = trunk.client.Do(t.Context(), api.Request{Method: "POST", Path: "/branches/idea", Scope: trunk.scope})
	check(t, err)
	branch := desk{Account: account, t: t}.another()
	branch.mustLoad(orders)
	branch.write(template, "an idea")
	branch.mustUpsert(orders, "updated")
	const count = "knock workflows get order-confirmation %s | grep -c 'an idea'"
	if a, b := trunk.sh(fmt.Sprintf(count, "")), trunk.sh(fmt.Sprintf(count, "--branch idea")); a != "0\n[1]" || b != "1" {
		t.Errorf("the environment has %q, and the branch %q", a, b)
	}
}

func TestNamesStayInTheAccount(t *testing.T) {
	d := newDesk(t, Config{})
	for name, want := range map[string]string{
		"workflows/../../etc": "is not KIND/KEY", "workflows/a b": "is not the key", "nouns/x": "the kinds are", "workflows/welcom": `did you mean "welcome"`,
	} {
		if _, err := d.Load(t.Context(), d.files, []string{name}, Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", name, err, want)
		}
	}
}
