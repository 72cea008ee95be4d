package vfstest_test

import (
	"context"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/vbash-dev/vbash/vfs"
	"github.com/vbash-dev/vbash/vfs/vfstest"
)

// careless has three faults that back ends often have.
type careless struct{ vfs.FS }

func (c careless) Stat(ctx context.Context, name string) (vfs.Info, error) {
	return c.FS.Stat(ctx, path.Clean(name))
}

func (c careless) ReadDir(ctx context.Context, name string) ([]vfs.Info, error) {
	infos, err := c.FS.ReadDir(ctx, name)
	slices.Reverse(infos)
	return infos, err
}

func (c careless) Open(ctx context.Context, name string, flag vfs.Flag, perm fs.FileMode) (vfs.File, error) {
	return c.FS.Open(ctx, name, flag&^vfs.Append, perm)
}

func TestFindsFaults(t *testing.T) {
	report := fmt.Sprint(vfstest.TestFS(t.Context(), careless{vfs.NewMemory()}))
	for _, want := range []string{"names: a file with a slash", "directories: entries of d", "offsets: content of f"} {
		if !strings.Contains(report, want) {
			t.Errorf("%q is missing from:\n%s", want, report)
		}
	}
}

func ExampleTestFS() {
	backEnd := struct{ vfs.FS }{vfs.NewMemory()} // only the six methods that are required
	fmt.Println(vfstest.TestFS(context.Background(), backEnd))
	// Output: <nil>
}
