package knock

import (
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/vbash-dev/vbash/vfs"
)

// In testdata/golden, each dir/ and push-request.json is what the official CLI 1.1.2
// wrote. The responses beside them were made up from the OpenAPI file, and served to it.
var goldens = []struct{ folder, resource, json, envelope string }{
	{"order-shipped", "workflows/order-shipped", "push-request.json", "workflow"},
	{"order-shipped", "workflows/order-shipped", "get-response.json", ""},
	{"order-shipped", "workflows/order-shipped", "push-response.json", "workflow"},
	{"cohort-test", "workflows/cohort-test", "get-response.json", ""},
	{"layout-default", "layouts/default", "list-response.json", "entries"},
	{"audience-pro-users", "audiences/pro-users", "list-response.json", "entries"},
}

// echo stands for a server that has stored, if that is not empty, and takes any upsert.
func echo(t *testing.T, stored string) (d desk, sent *string) {
	sent = new(string)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		switch {
		case r.Method == http.MethodPut:
			*sent = string(body)
			_, _ = w.Write(body)
		case stored == "":
			w.WriteHeader(http.StatusNotFound)
		default:
			_, _ = io.WriteString(w, stored)
		}
	}))
	t.Cleanup(server.Close)
	account, err := New(Config{Token: testToken, ManagementURL: server.URL})
	check(t, err)
	d = desk{account, t, vfs.NewMemory()}
	for _, kind := range []string{"workflows", "layouts", "audiences"} {
		d.write(kind+".json", "[]")
	}
	return d, sent
}

func TestGoldenFoldersReadAsTheirResources(t *testing.T) {
	for _, g := range goldens {
		t.Run(g.folder+"/"+g.json, func(t *testing.T) {
			files := readTree(t, os.DirFS("testdata/golden/"+g.folder))
			want := decode(t, files[g.json])
			switch inner := want[g.envelope].(type) {
			case map[string]any:
				want = inner
			case []any:
				want = inner[0].(map[string]any)
			}
			for _, field := range strings.Fields("key environment created_at updated_at sha active valid $schema") {
				delete(want, field)
			}
			without(want, func(key string) bool { return key == "__annotation" || strings.HasSuffix(key, "@") })

			d, sent := echo(t, "")
			for name, content := range files {
				if name, ok := strings.CutPrefix(name, "dir/"); ok {
					d.write(g.resource+"/"+name, content)
				}
			}
			d.mustUpsert(g.resource, "created")
			for _, got := range decode(t, *sent) {
				if diff := cmp.Diff(want, got); diff != "" {
					t.Errorf("the upsert differs (-want +got):\n%s", diff)
				}
			}
		})
	}
}

func TestLoadLaysStepsOut(t *testing.T) {
	golden := readTree(t, os.DirFS("testdata/golden/order-shipped"))
	d, _ := echo(t, golden["get-response.json"])
	theirs := map[string]string{
		"steps/in_app_1/template.md":               "in_app_1/markdown_body.md",
		"steps/email_1/template.html":              "email_1/html_body.html",
		"steps/email_1/settings/pre_content.txt":   "email_1/settings/pre_content.txt",
		"steps/email_2/visual_blocks/1.content.md": "email_2/visual_blocks/1.content.md",
		"steps/email_2/visual_blocks/3.content.md": "email_2/visual_blocks/3.content.md",
	}
	want := append(slices.Collect(maps.Keys(theirs)), "workflow.json", "steps/email_2/visual_blocks.json")
	slices.Sort(want)
	if diff := cmp.Diff(want, d.mustLoad("workflows/order-shipped")[0].Files); diff != "" {
		t.Fatal(diff)
	}
	for ours, name := range theirs {
		if got := d.read("workflows/order-shipped/" + ours); got != golden["dir/"+name] {
			t.Errorf("%s is %q, and the CLI's is %q", ours, got, golden["dir/"+name])
		}
	}
}

func TestUnknownFieldsAndKeyOrderSurvive(t *testing.T) {
	const content = `"zeta":{"b":1.50,"a":12345678901234567890},"name":"<Old> & é","steps":[{"type":"teleport","ref":"a","z":null,"y":[]}]`
	d, sent := echo(t, `{"key":"odd",`+content+`}`)
	d.mustLoad("workflows/odd")
	d.edit("workflows/odd/workflow.json", "Old", "New")
	if result, err := d.Upsert(t.Context(), d.files, "workflows/odd", Options{}); err != nil || len(result.Warnings) != 1 {
		t.Errorf("got %v, %v; want a warning about zeta", result, err)
	}
	if want := `{"workflow":{` + strings.Replace(content, "Old", "New", 1) + `}}`; *sent != want {
		t.Errorf("sent %s\nwant %s", *sent, want)
	}
}
