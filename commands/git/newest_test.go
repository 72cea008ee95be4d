package git_test

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"

	"github.com/vbash-dev/vbash"
	"github.com/vbash-dev/vbash/internal/testing/shelltest"
)

func readArchive(t *testing.T, name string) []txtar.File {
	t.Helper()
	archive, err := txtar.ParseFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return archive.Files
}

// The recorded cases come from Debian's git. Where the newest differs from that, it is asked directly.
func TestFollowsTheNewestGit(t *testing.T) {
	path, recorded := realPath(t), readArchive(t, "../../fixtures/cases/git.txtar")
	library := recorded[slices.IndexFunc(recorded, func(f txtar.File) bool { return f.Name == "file: /home/user/lib.sh" })]
	for _, test := range readArchive(t, "testdata/newest.txtar") {
		t.Run(test.Name, func(t *testing.T) {
			dir, err := filepath.EvalSymlinks(t.TempDir())
			if err != nil {
				t.Fatal(err)
			}
			script := "export HOME=$PWD; unset GIT_CONFIG_GLOBAL; mkdir p; cd p\n" + string(library.Data) + string(test.Data)
			got := runOurs(t, shelltest.New(t, vbash.Config{Dir: dir, Env: identity}), script).Stdout
			if diff := cmp.Diff(runReal(t, path, dir, script), got); diff != "" {
				t.Errorf("-real +ours:\n%s", diff)
			}
		})
	}
}
