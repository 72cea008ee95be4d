package writehook

import (
	"context"
	"errors"
	"testing"

	"github.com/vbash-dev/vbash/vfs"
	"github.com/vbash-dev/vbash/vfs/vfstest"
)

func mounted(t *testing.T, fsys vfs.FS, hook Hook) vfs.FS {
	mounts, err := vfs.NewMounts(New(fsys, hook))
	if err != nil {
		t.Fatal(err)
	}
	return mounts
}

func TestAHookThatAgreesChangesNothing(t *testing.T) {
	fsys := mounted(t, vfs.NewMemory(), func(context.Context, string, string, string) error { return nil })
	if err := vfstest.TestFS(t.Context(), struct{ vfs.LinkFS }{fsys.(vfs.LinkFS)}); err != nil {
		t.Error(err)
	}
}

func TestAnApprovedChangeCannotBeDiverted(t *testing.T) {
	for link, target := range map[string]string{"/open": "/closed", "/open/file": "/closed/file"} {
		ctx, m := t.Context(), vfs.NewMemory()
		if err := errors.Join(m.Mkdir(ctx, "/open", 0o755), m.Mkdir(ctx, "/closed", 0o755)); err != nil {
			t.Fatal(err)
		}
		fsys := mounted(t, m, func(context.Context, string, string, string) error {
			_ = m.Remove(ctx, link) // as another job could, while the hook thinks
			return m.Symlink(ctx, target, link)
		})
		err := vfs.WriteFile(ctx, fsys, "/open/file", nil, 0o644)
		if made, _ := m.ReadDir(ctx, "/closed"); !errors.Is(err, vfs.ErrBusy) || len(made) > 0 {
			t.Errorf("through %s: %v, and %v", link, err, made)
		}
	}
}
