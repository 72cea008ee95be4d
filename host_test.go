package vbash_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vbash-dev/vbash"
	"github.com/vbash-dev/vbash/vfs"
)

// Host folders have short cuts of their own. Whatever they find, a Memory must find too.
func TestSearchesOfAHostFolderAgreeWithMemory(t *testing.T) {
	long := strings.Repeat("filler line\n", 5461) // ends just short of a buffer's end
	contents := []string{
		"", "hay\n", "needle", "a needle\nhay\n", long + "a needle across\n", long + long, strings.Repeat("x", 70_000) + "needle\n",
		"bin\x00needle\n", "bin\x00ary\n", long + "\x00needle\n", "\xef\xbb\xbfneedle\n", "\xff\xfen\x00e\x00e\x00d\x00l\x00e\x00\n\x00",
	}
	dir, memory := t.TempDir(), vfs.NewMemory()
	writable := must(vfs.OpenHost(dir, true))
	defer func() { _ = writable.Close() }()
	files := map[string]string{"/.git/HEAD": "", "/.gitignore": "f7\n", "/-": "needle\n"}
	for i := range 400 {
		kinds := len(contents)
		if i > 50 {
			kinds = 4 // The rest are small, and only fill the queue.
		}
		files[fmt.Sprintf("/d%d/e%d/f%d", i%3, i%5, i)] = contents[i%kinds]
	}
	for _, fsys := range []vfs.FS{writable, memory} {
		output(t, newShell(t, vbash.Config{FS: fsys, Dir: "/", Files: files}), "rmdir tmp; ln -s d1 link; ln -s /etc out; ln -s nowhere d2/broken; :")
	}
	if err := os.WriteFile(filepath.Join(dir, "..", "secret"), []byte("needle\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	over := func(lower vfs.FS) *vbash.Shell {
		mounts := must(vfs.NewMounts(vbash.NewFS(), vfs.Mount{Path: "/home/user/p", FS: vfs.NewOverlay(lower)}))
		return newShell(t, vbash.Config{FS: mounts, Dir: "/home/user/p"})
	}
	readOnly := must(vfs.OpenHost(dir, false))
	defer func() { _ = readOnly.Close() }()
	host, model := over(readOnly), over(memory)
	for script := range strings.Lines(`find .; find link/ out/ -type f; find -L d2 -name 'b*'; find d0 -size +1 -name 'f1*'
		grep -rn needle . 2>&1 | cut -c-80; grep -rc ^needle d1; grep -rL needle d2/; grep -rIl needle; grep -Rl needle d2 link
		grep -ral needle d0; grep -rq needle; echo $?; grep -rvc needle d0; grep -r needle out/ ../secret link/../../secret
		rg -n needle . 2>&1 | cut -c-80; rg -c ^needle .; rg -uuu -l ^needle .; rg -a -l needle .; rg --files-without-match needle d0; rg --files
		cat link/e1/f1 d1/e1/f1/ d1/./e1/../e1/f1 link/e1; ls d1/e1/f1/ link/e9; stat -c %F link link/ link/e1/f1
		echo needle >d0/e0/f0; echo needle >d0/new; rm d0/e3/f3; mv d1 moved; grep -rl needle .; rg -l needle . >d2/out; cat d2/out
		chmod 0 d2; grep -rl needle .; cat d2/e2/f2; chmod 755 d2; chmod 0 ..; cat d2/e2/f2; find /home/user/p/d2/e2`) {
		got, want := must(host.Exec(t.Context(), script, vbash.WithMergedOutput())), must(model.Exec(t.Context(), script, vbash.WithMergedOutput()))
		if got.Stdout != want.Stdout || got.ExitCode != want.ExitCode {
			t.Errorf("%s\ngot  %d %.2000q\nwant %d %.2000q", script, got.ExitCode, got.Stdout, want.ExitCode, want.Stdout)
		}
	}
}
