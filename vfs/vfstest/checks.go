package vfstest

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/vbash-dev/vbash/vfs"
)

func checkFiles(t *tester) {
	const text = "a\r\n\x00\xff"
	t.fails("open of a missing file", t.openError("f", vfs.Write), fs.ErrNotExist)
	t.write("f", "a longer first version")
	t.write("f", text)
	t.holds("f", text)
	info := t.stat("f")
	t.equal("name", info.Name, "f")
	t.equal("size", info.Size, int64(len(text)))
	t.equal("type", info.Mode.Type(), fs.FileMode(0))
	t.fails("exclusive creation", t.openError("f", vfs.Write|vfs.Create|vfs.Exclusive), fs.ErrExist)

	f := t.open("f", vfs.Read)
	_, err := f.Write([]byte("x"))
	t.equal("a write to a file open for reading fails", err != nil, true)
	t.must(f.Close())

	t.must(t.remove("f"))
	t.fails("stat after removal", t.statError("f"), fs.ErrNotExist)
	t.fails("second removal", t.remove("f"), fs.ErrNotExist)
}

func checkOffsets(t *tester) {
	t.write("f", "abcdef")
	ctx, cancel := context.WithCancel(t.ctx)
	f, err := t.fsys.Open(ctx, t.dir+"f", vfs.Read|vfs.Write, 0)
	cancel() // a shell keeps descriptors from one run to the next
	t.must(err)
	seek := func(offset int64, whence int, want int64) {
		got, err := f.Seek(offset, whence)
		t.must(err)
		t.equal("offset", got, want)
	}
	seek(2, io.SeekStart, 2)
	t.put(f, "X")
	seek(1, io.SeekCurrent, 4)
	rest, err := io.ReadAll(f)
	t.must(err)
	t.equal("rest of the file", string(rest), "ef")
	seek(2, io.SeekEnd, 8)
	t.put(f, "Y")
	t.holds("f", "abXdef\x00\x00Y")
	t.must(f.Truncate(2))
	t.must(f.Truncate(3))
	t.holds("f", "ab\x00")
	t.must(f.Close())

	a, b := t.open("f", vfs.Write|vfs.Append), t.open("f", vfs.Write|vfs.Append)
	t.put(a, "1")
	t.put(b, "2")
	t.put(a, "3")
	t.must(errors.Join(a.Close(), b.Close()))
	t.holds("f", "ab\x00123")
}

func checkLending(t *tester) {
	t.write("f", "before")
	r := t.open("f", vfs.Read)
	defer func() { t.must(r.Close()) }()
	lender, ok := r.(vfs.Lender)
	if !ok {
		return
	}
	lent, err := lender.Lend()
	t.must(err)
	was := string(lent)
	rest, err := io.ReadAll(r)
	t.must(err)
	t.equal("lent and read bytes", was+string(rest), "before")
	w := t.open("f", vfs.Write)
	t.put(w, "AFTER!")
	t.must(w.Close())
	t.equal("lent bytes after a write", string(lent), was)
}

func checkDirs(t *tester) {
	t.must(t.mkdir("d"))
	t.fails("second mkdir", t.mkdir("d"), fs.ErrExist)
	t.fails("mkdir without a parent", t.mkdir("x/y"), fs.ErrNotExist)
	t.fails("creation without a parent", t.openError("x/y", vfs.Write|vfs.Create), fs.ErrNotExist)
	for _, name := range []string{"d/b", "d/a b", "d/C", "d/.e"} {
		t.write(name, name)
	}
	t.must(t.mkdir("d/sub"))
	t.lists("d", ".e C a b b sub")
	t.equal("type", t.stat("d").Mode.Type(), fs.ModeDir)
	t.fails("removal of a full directory", t.remove("d"), vfs.ErrNotEmpty)
	t.fails("writing a directory", t.openError("d", vfs.Write), vfs.ErrIsDir)
	_, err := t.fsys.ReadDir(t.ctx, t.dir+"d/b")
	t.fails("listing a file", err, vfs.ErrNotDir)
	f := t.open("d", vfs.Read)
	_, err = f.Read(make([]byte, 1))
	t.fails("reading a directory", err, vfs.ErrIsDir)
	t.must(f.Close())
}

func checkNames(t *tester) {
	t.must(t.mkdir("d/"))
	t.write("f", "x")
	t.holds("./d//../f", "x")
	t.equal("a directory with a slash", t.stat("d/").IsDir(), true)
	t.fails("a file with a slash", t.statError("f/"), vfs.ErrNotDir)
	t.fails("a name below a file", t.statError("f/x"), vfs.ErrNotDir)
	t.fails(".. after a file", t.statError("f/../f"), vfs.ErrNotDir)
	t.fails(".. after a missing name", t.statError("x/../f"), fs.ErrNotExist)
	t.fails("creation with a slash", t.openError("new/", vfs.Write|vfs.Create), vfs.ErrIsDir)
	t.fails("removal of a file with a slash", t.remove("f/"), vfs.ErrNotDir)
	t.holds("../../.."+t.dir+"f", "x") // the root is its own parent
	_, err := t.fsys.Stat(t.ctx, "")
	t.fails("the empty name", err, fs.ErrNotExist)
}

func checkRename(t *tester) {
	t.must(errors.Join(t.mkdir("d"), t.mkdir("empty"), t.mkdir("full")))
	t.write("a", "A")
	t.write("d/b", "B")
	t.write("full/c", "C")
	t.fails("a missing file", t.rename("x", "y"), fs.ErrNotExist)
	t.fails("a file onto a directory", t.rename("a", "empty"), vfs.ErrIsDir)
	t.fails("a directory onto a file", t.rename("d", "a"), vfs.ErrNotDir)
	t.fails("onto a full directory", t.rename("d", "full"), vfs.ErrNotEmpty)
	t.fails("into itself", t.rename("d", "d/e"), fs.ErrInvalid)
	t.must(t.rename("a", "a"))
	t.must(t.rename("a", "d/b"))
	t.must(t.rename("d", "empty"))
	t.lists(".", "empty full")
	t.holds("empty/b", "A")
}

func checkConcurrency(t *tester) {
	const writers, lines = 4, 50
	f := t.open("log", vfs.Write|vfs.Create|vfs.Append)
	errs := make([]error, writers)
	var wg sync.WaitGroup
	for i := range writers {
		wg.Go(func() {
			for range lines {
				_, errWrite := f.Write([]byte("line\n"))
				_, errList := t.fsys.ReadDir(t.ctx, t.dir)
				errs[i] = errors.Join(errs[i], errWrite, errList, t.mkdir(strconv.Itoa(i)), t.remove(strconv.Itoa(i)))
			}
		})
	}
	wg.Wait()
	t.must(errors.Join(append(errs, f.Close())...))
	t.holds("log", strings.Repeat("line\n", writers*lines))
}

func checkSymlinks(t *tester) {
	t.optional(t.symlink("d/e", "link"))
	t.fails("a dangling link", t.statError("link"), fs.ErrNotExist)
	t.fails("mkdir at a link", t.mkdir("link"), fs.ErrExist)
	t.must(errors.Join(t.mkdir("d"), t.mkdir("d/e"), t.symlink("loop", "loop"), t.symlink(t.dir+"d/f", "absolute")))
	t.write("absolute", "x")
	t.holds("link/../f", "x")
	t.fails("a loop", t.statError("loop"), vfs.ErrLoop)
	t.lists(".", "absolute d link loop")
	info, err := vfs.Lstat(t.ctx, t.fsys, t.dir+"link")
	t.must(err)
	t.equal("type", info.Mode.Type(), fs.ModeSymlink)
	target, err := vfs.Readlink(t.ctx, t.fsys, t.dir+"link")
	t.must(err)
	t.equal("target", target, "d/e")
	_, err = vfs.Readlink(t.ctx, t.fsys, t.dir+"d")
	t.fails("readlink of a directory", err, fs.ErrInvalid)
	t.must(t.remove("link"))
	t.lists("d", "e f")
}

func checkLinks(t *tester) {
	t.write("a", "1")
	t.optional(vfs.Link(t.ctx, t.fsys, t.dir+"a", t.dir+"b"))
	t.fails("a second link", vfs.Link(t.ctx, t.fsys, t.dir+"a", t.dir+"b"), fs.ErrExist)
	t.write("b", "2")
	t.holds("a", "2")
	if a := t.stat("a"); a.Inode != 0 {
		t.equal("links", a.Links, 2)
		t.equal("one file", vfs.SameFile(a, t.stat("b")), true)
	}
	t.must(t.remove("a"))
	t.holds("b", "2")
}

func checkAttrs(t *tester) {
	t.write("f", "")
	when := time.Unix(1e9, 0)
	t.optional(vfs.SetAttrs(t.ctx, t.fsys, t.dir+"f", vfs.Attrs{ModTime: &when}))
	t.must(vfs.SetAttrs(t.ctx, t.fsys, t.dir+"f", vfs.Attrs{Mode: new(fs.FileMode(0o666))}))
	t.equal("time", t.stat("f").ModTime.Unix(), when.Unix())
	t.equal("mode", t.stat("f").Mode, fs.FileMode(0o666))
	t.write("f", "x")
	t.equal("a write changes the time", t.stat("f").ModTime.Equal(when), false)
}

func checkFifos(t *tester) {
	t.optional(vfs.Mkfifo(t.ctx, t.fsys, t.dir+"p", 0o644))
	t.equal("type", t.stat("p").Mode.Type(), fs.ModeNamedPipe)
	ctx, cancel := context.WithTimeout(t.ctx, time.Millisecond)
	defer cancel()
	_, err := t.fsys.Open(ctx, t.dir+"p", vfs.Read, 0)
	t.fails("an open that nobody answers", err, context.DeadlineExceeded)

	written := make(chan error, 1)
	go func() { written <- vfs.WriteFile(t.ctx, t.fsys, t.dir+"p", []byte("through"), 0) }()
	t.holds("p", "through")
	t.must(<-written)

	both := t.open("p", vfs.Read|vfs.Write)
	w := t.open("p", vfs.Write)
	blocker, ok := both.(vfs.Blocker)
	t.equal("a pipe is a Blocker", ok, true)
	if ok {
		_, err = blocker.ReadContext(ctx, make([]byte, 1))
		t.equal("a read gives up with its context", errors.Is(err, context.DeadlineExceeded), true)
	}
	t.must(both.Close())
	_, err = w.Write([]byte("x"))
	t.fails("a write with no reader", err, vfs.ErrBrokenPipe)
	t.must(w.Close())
}

func checkForks(t *tester) {
	t.write("f", "old")
	fork, err := vfs.Fork(t.ctx, t.fsys)
	t.optional(err)
	inFork := &tester{ctx: t.ctx, fsys: fork, dir: t.dir}
	defer func() { t.faults = append(t.faults, inFork.faults...) }()
	t.write("f", "new")
	t.write("g", "")
	inFork.holds("f", "old")
	t.must(vfs.Rollback(t.ctx, t.fsys, fork))
	inFork.write("f", "later")
	t.holds("f", "old")
	t.lists(".", "f")
}
