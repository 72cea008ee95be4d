package vbash_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/vbash-dev/vbash"
	"github.com/vbash-dev/vbash/vfs"
)

func ExampleShell_ExecReviewed() {
	ctx := context.Background()
	shell := must(vbash.New(vbash.Config{Files: map[string]string{"/home/user/notes": "colour\n"}})).NewShell()
	defer func() { _ = shell.Close() }()
	approve := func(_ context.Context, review vbash.Review) (bool, error) {
		fmt.Print(review.Diff) // Show it to a person, for as long as that takes.
		return false, nil
	}
	review := must(shell.ExecReviewed(ctx, "sed -i s/ou/o/ notes", approve))
	fmt.Print(review.Kept, " ", string(must(shell.ReadFile(ctx, "notes"))))
	// Output:
	// diff --git a/home/user/notes b/home/user/notes
	// --- a/home/user/notes
	// +++ b/home/user/notes
	// @@ -1 +1 @@
	// -colour
	// +color
	// false colour
}

func ExampleSandbox_Apply() {
	ctx := context.Background()
	project := vfs.NewMemory() // or a writable vfs.OpenHost, or vfs.FromStore
	files := must(vfs.NewMounts(vbash.NewFS(), vfs.Mount{Path: "/work", FS: vfs.NewOverlay(project)}))
	sandbox := must(vbash.New(vbash.Config{FS: files, Dir: "/work"}))
	must(sandbox.Exec(ctx, "echo hello > greeting"))
	fmt.Print(must(sandbox.Pending(ctx, "/work")))
	must(sandbox.Apply(ctx, "/work", project, vfs.ApplyOptions{}))
	fmt.Print(string(must(vfs.ReadFile(ctx, project, "/greeting"))), must(sandbox.Pending(ctx, "/work")))
	// Output:
	// diff --git a/greeting b/greeting
	// new file mode 100644
	// --- /dev/null
	// +++ b/greeting
	// @@ -0,0 +1 @@
	// +hello
	// hello
}

func TestReviewKeepsOnlyWhatIsApproved(t *testing.T) {
	shell := newShell(t, vbash.Config{Limits: vbash.Limits{Steps: 1000}})
	for _, c := range []struct {
		script      string
		fault       error
		asked, kept bool
	}{
		{"x=1", nil, false, true},
		{"x=2; echo yes >f", nil, true, true},
		{"x=3; echo no >f", errors.New("nobody answered"), true, false},
		{"x=4; echo no >f; while :; do :; done", nil, false, false},
	} {
		asked := false
		review, err := shell.ExecReviewed(t.Context(), c.script, func(context.Context, vbash.Review) (bool, error) {
			asked = true
			return true, c.fault
		})
		if asked != c.asked || review.Kept != c.kept || (err == nil) != c.kept {
			t.Errorf("%s: asked %v, kept %v, %v", c.script, asked, review.Kept, err)
		}
	}
	prints(t, shell, "echo $x; cat f", "2\nyes\n")
}

func TestDiffLeavesOutTheHostsEdit(t *testing.T) {
	for _, script := range []string{"echo b >>f", "printf 'a\\nb\\n' >f", "sed -i '$ab' f", "rm f; printf 'a\\nb\\n' >f", "mv f g; echo b >>g; mv g f"} {
		ctx, lower := t.Context(), vfs.NewMemory()
		host := must(vbash.New(vbash.Config{FS: lower, Dir: "/", Files: map[string]string{"/f": "a\n"}}))
		sandbox := must(vbash.New(vbash.Config{FS: vfs.NewOverlay(lower), Dir: "/"}))
		before := must(sandbox.Checkpoint(ctx))
		must(sandbox.Exec(ctx, script))
		must(host.Exec(ctx, "echo host >>f"))
		if diff := must(sandbox.Diff(ctx, before, "/")); !strings.HasSuffix(diff, "@@ -1 +1,2 @@\n a\n+b\n") {
			t.Errorf("%s:\n%s", script, diff)
		}
	}
}

func TestAPatchOnlyNamesGitsRecords(t *testing.T) {
	sandbox := must(vbash.New(vbash.Config{}))
	must(sandbox.Exec(t.Context(), "git init -qb main; git config user.name A; git config user.email a@example.com"))
	before := must(sandbox.Checkpoint(t.Context()))
	must(sandbox.Exec(t.Context(), "echo a > f; git add f; git commit -qm one; echo true > .git/hooks/pre-push"))
	note, patch, _ := strings.Cut(must(sandbox.Patch(t.Context(), before, "/home/user")), "diff --git ")
	if !strings.Contains(note, ".git/refs/heads/main\n") || !strings.Contains(note, "3 in .git/objects") {
		t.Errorf("the note is %q", note)
	}
	if strings.Count(patch, "+++ ") != 2 || !strings.Contains(patch, "+++ b/f\n") || !strings.Contains(patch, "+++ b/.git/hooks/pre-push\n") {
		t.Errorf("the patch is %q", patch)
	}
}
