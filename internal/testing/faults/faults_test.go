// Package faults checks that a script hears of every write that its back end fails.
package faults

import (
	"context"
	"io/fs"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/vbash-dev/vbash"
	"github.com/vbash-dev/vbash/commands"
	"github.com/vbash-dev/vbash/commands/sqlite"
	"github.com/vbash-dev/vbash/vfs"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// faultyFS is a back end whose nth write, close of a written file, rename or mkdir fails.
type faultyFS struct {
	*vfs.Memory
	left   *atomic.Int64
	failed *atomic.Value // the kind of call that failed
}

func (f faultyFS) try(call string, do func() error) error {
	if f.left.Add(-1) != 0 {
		return do()
	}
	f.failed.Store(call)
	return &fs.PathError{Op: call, Path: "/", Err: vfs.ErrNoSpace}
}

func (f faultyFS) Mkdir(ctx context.Context, name string, perm fs.FileMode) error {
	if _, err := f.Lstat(ctx, name); err == nil {
		return f.Memory.Mkdir(ctx, name, perm)
	}
	return f.try("mkdir", func() error { return f.Memory.Mkdir(ctx, name, perm) })
}

func (f faultyFS) Rename(ctx context.Context, from, to string) error {
	return f.try("rename", func() error { return f.Memory.Rename(ctx, from, to) })
}

func (f faultyFS) Open(ctx context.Context, name string, flag vfs.Flag, perm fs.FileMode) (vfs.File, error) {
	file, err := f.Memory.Open(ctx, name, flag, perm)
	if err != nil || flag&vfs.Write == 0 {
		return file, err
	}
	return faultyFile{file, f}, nil
}

type faultyFile struct {
	vfs.File
	fsys faultyFS
}

func (f faultyFile) Write(p []byte) (n int, err error) {
	err = f.fsys.try("write", func() error { n, err = f.File.Write(p); return err })
	return n, err
}

func (f faultyFile) Close() error {
	if err := f.File.Close(); err != nil {
		return err
	}
	return f.fsys.try("close", func() error { return nil })
}

const writingScripts = `cp in out
cp -a dir out
install in out
install -D in new/dir/out
mv in out
mkdir -p new/dir
touch out
truncate -s 9 out
mktemp -p .
tee out <in
tee -a change out <in
sponge out <in
sponge -a in <in
sort -o out in
sort -o in in
uniq in out
shuf -o out in
split -l 1 in
csplit in 2
dd if=in of=out status=none
xxd in out
iconv -f utf-8 -t latin1 -o out in
unix2dos in
sed -i s/a/b/ in
sed -i.bak s/a/b/ in
sed -n 'w out' in
perl -pi -e s/a/b/ in
awk '{ print > "out" }' in
awk '{ print > "out" } END { exit close("out") != 0 }' in
awk -i inplace '{ print NR }' in
yq -i .a=2 data.yaml
xan select a -o out data.csv
find dir -fprint out
tree -o out dir
patch -s in change
tar cf out dir
tar czf out dir
tar rf dir.tar in
tar xf dir.tar -C empty
gzip in
xz in
gunzip packed.gz
zip -qr out dir
unzip -q dir.zip -d empty
/usr/bin/time -o out true
echo text >out
cat in >>out
{ echo a && echo b; } >out
(sort in) >out
exec 3>out && echo text >&3 && exec 3>&-
exec >out && echo text
sqlite3 db 'create table t(a)'`

func TestEveryFailedWriteIsReported(t *testing.T) {
	start := vbash.NewFS()
	must(must(vbash.New(vbash.Config{FS: start})).Exec(t.Context(), `printf 'a\nb\n' >in; mkdir -p dir/sub empty; cp in dir/sub; echo 'a: 1' >data.yaml
		cp in data.csv; tar cf dir.tar dir; zip -qr dir.zip dir; gzip <in >packed.gz; echo c | diff -u in - >change`))
	for script := range strings.SplitSeq(writingScripts, "\n") {
		for n := int64(1); ; n++ {
			fsys := faultyFS{start.Fork(), new(atomic.Int64), new(atomic.Value)}
			sandbox := must(vbash.New(vbash.Config{FS: fsys, Commands: []commands.Command{sqlite.Command()}}))
			fsys.left.Store(n)
			result := must(sandbox.Exec(t.Context(), script, vbash.WithMergedOutput()))
			call := fsys.failed.Load()
			if call == nil {
				if n == 1 || result.ExitCode != 0 {
					t.Errorf("%s: after %d calls and no fault: %+v", script, n-1, result)
				}
				break
			}
			told := strings.Contains(result.Stdout, "No space left") || strings.Contains(result.Stdout, "disk")
			if result.ExitCode == 0 || !told {
				t.Errorf("%s: call %d, a %s, failed: status %d, %q", script, n, call, result.ExitCode, result.Stdout)
			}
		}
	}
}
