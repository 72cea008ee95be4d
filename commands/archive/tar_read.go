package archive

import (
	"archive/tar"
	"bufio"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/fileutil"
	"github.com/vbash-dev/vbash/internal/system/filemode"
	"github.com/vbash-dev/vbash/vfs"
)

// member is an entry of the archive that was asked for. Its header holds the name
// that it has in the file system, relative to dir.
type member struct {
	*tar.Header
	stored  string // its name in the archive
	dir     string
	content io.Reader
}

// tarInput is an archive being read.
type tarInput struct {
	checkedReader
	codec *codec
	first bool // no member has been read yet
}

func (t *tarRun) openInput() *tarInput {
	file, err := t.c.Open(t.archive)
	if err != nil {
		t.cannotOpen(err)
	}
	if file.Peek() == nil && file.Err() != nil {
		t.c.Errorf("%s: Cannot read: %s", t.quoteColon(t.archive), vfs.Reason(file.Err()))
		t.fatal("At beginning of tape, quitting now")
	}
	buffered := bufio.NewReaderSize(file, 16<<10)
	in := &tarInput{checkedReader{meter: t.c.Meter, from: buffered}, t.codec, true}
	if head, _ := buffered.Peek(262); in.codec == nil && !bytes.HasSuffix(head, []byte("ustar")) {
		in.codec = sniff(buffered)
		if in.codec != nil && t.archive == "-" {
			t.fatal("Archive is compressed. Use %s option", map[string]string{"gzip": "-z", "bzip2": "-j", "xz": "-J", "zstd": "--zstd"}[in.codec.name])
		}
	}
	if in.codec != nil {
		in.from, in.err = in.codec.open(t.c, buffered)
		if in.err != nil {
			t.inputFailed(in)
		}
	}
	return in
}

// inputFailed ends the run for a stream that broke off.
func (t *tarRun) inputFailed(in *tarInput) {
	if in.codec == nil || in.err == nil {
		if t.mode == "x" {
			t.c.Errorf("Unexpected EOF in archive")
		}
		t.fatal("Unexpected EOF in archive")
	}
	status := in.codec.report(t.c, in.codec.stdin, in.err)
	if !in.first && in.count%tarRecord != 0 {
		t.c.Errorf("Unexpected EOF in archive")
		t.fatal("Unexpected EOF in archive")
	}
	t.fatal("Child returned status %d", status)
}

// next returns the next header, or nil at the end. It passes over blocks that are no headers.
func (t *tarRun) next(in *tarInput, r **tar.Reader) *tar.Header {
	for skipping := false; ; *r = tar.NewReader(in) {
		before := in.count
		h, err := (*r).Next()
		switch {
		case err == nil && h.Typeflag == tar.TypeXGlobalHeader:
			_, _ = io.CopyN(io.Discard, in, -in.count&(tarBlock-1)) // its padding; a failure comes again
		case err == nil:
			in.first = false
			return h
		case in.err != nil:
			t.inputFailed(in)
		case in.first && in.count < tarBlock:
			if in.count > 0 || in.codec == nil && !t.writes() {
				t.errorf("This does not look like a tar archive")
			}
			return nil
		case errors.Is(err, io.EOF) && in.count%tarBlock != 0 && !skipping:
			t.inputFailed(in)
		case errors.Is(err, io.EOF) && (!t.c.Has("i") || in.count == before), skipping && errors.Is(err, io.ErrUnexpectedEOF):
			return nil
		case errors.Is(err, io.ErrUnexpectedEOF):
			t.inputFailed(in)
		case !errors.Is(err, io.EOF) && !skipping:
			skipping = true
			if in.first {
				t.errorf("This does not look like a tar archive")
			}
			t.errorf("Skipping to next header")
		}
	}
}

// scan calls visit with the place of each member of a plain archive, and returns where the last ends.
func (t *tarRun) scan(from io.Reader, visit func(h *tar.Header, start, end int64)) (end int64) {
	buffered := bufio.NewReader(from)
	if sniff(buffered) != nil {
		t.fatal("Cannot update compressed archives")
	}
	in := &tarInput{checkedReader{meter: t.c.Meter, from: buffered}, nil, true}
	r := tar.NewReader(in)
	for h := t.next(in, &r); h != nil; h = t.next(in, &r) {
		if _, err := io.Copy(io.Discard, &checkedReader{meter: t.c.Meter, from: r}); err != nil {
			t.inputFailed(in)
		}
		start := end
		end = in.count + -in.count&(tarBlock-1)
		visit(h, start, end)
	}
	if t.status != 0 {
		t.c.Fatalf(2, "Exiting with failure status due to previous errors")
	}
	return end
}

// read calls visit for each member that was asked for.
func (t *tarRun) read(visit func(member)) {
	in := t.openInput()
	r := tar.NewReader(in)
	for h := t.next(in, &r); h != nil; h = t.next(in, &r) {
		if dir, ok := t.wanted(h.Name); ok {
			m := member{Header: h, stored: h.Name, dir: dir, content: r}
			t.localize(h)
			if h.Name != "" || t.mode == "t" {
				visit(m)
			}
		}
	}
	// The checksum of compressed data comes after the archive's end.
	if in.codec != nil {
		if _, err := io.Copy(io.Discard, in); err != nil {
			in.first = true
			t.inputFailed(in)
		}
	}
	t.reportTotal("read", in.count+recordPadding(in.count))
}

// localize gives a member the name that it has in the file system, or "" if none is left.
func (t *tarRun) localize(h *tar.Header) {
	h.Name = t.relative(h.Name, memberNames)
	if h.Typeflag == tar.TypeLink {
		h.Linkname = t.relative(h.Linkname, linkTargets)
	}
	t.rename(h)
	h.Name = t.place(h.Name)
	if h.Typeflag == tar.TypeLink {
		h.Linkname = t.place(h.Linkname)
	}
}

func (t *tarRun) place(name string) string {
	for i := 0; i < t.strip && name != ""; i++ {
		_, name, _ = strings.Cut(strings.TrimLeft(name, "/"), "/")
		name = strings.TrimLeft(name, "/")
	}
	if t.topLevel != "" && name != "" && !fileutil.Within(t.topLevel, strings.TrimPrefix(name, "./")) {
		return fileutil.Join(t.topLevel, name)
	}
	return name
}

// compare reports how a file differs from its member.
func (t *tarRun) compare(m member) {
	t.enter(m.dir)
	t.show(m.Header, m.stored)
	name := fileutil.TrimSlashes(m.Name)
	path := under(m.dir, name)
	differs := func(differs bool, what string) bool {
		if differs {
			t.say(t.quoteColon(name) + ": " + what)
			t.status = max(t.status, 1)
		}
		return differs
	}
	info, err := t.c.Lstat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		call := "stat"
		if m.Typeflag == tar.TypeSymlink {
			call = "readlink"
		}
		t.status = max(t.status, t.c.Errorf("%s: Warning: Cannot %s: %s", t.quoteColon(name), call, vfs.Reason(err)))
	case err != nil:
		t.fail(name, "Cannot stat", err)
	case m.Typeflag == tar.TypeLink:
		other, err := t.c.Lstat(under(m.dir, m.Linkname))
		differs(err != nil || !vfs.SameFile(info, other), "Not linked to "+t.quote(m.Linkname))
	case differs(info.Mode.Type() != modeOf(m.Header).Type(), "File type differs"):
	case info.IsSymlink():
		differs(fileutil.Readlink(t.c, path) != m.Linkname, "Symlink differs")
	default:
		differs(filemode.Perm(info.Mode) != filemode.Perm(modeOf(m.Header)), "Mode differs")
		if info.IsRegular() {
			differs(info.UID != m.Uid, "Uid differs")
			differs(info.GID != m.Gid, "Gid differs")
			differs(info.ModTime.Unix() != m.ModTime.Unix(), "Mod time differs")
			if !differs(info.Size != m.Size, "Size differs") {
				differs(t.contentDiffers(name, path, m.content), "Contents differ")
			}
		}
	}
}

func (t *tarRun) contentDiffers(name, path string, content io.Reader) bool {
	file, err := openFile(t.c, path)
	if err != nil {
		t.fail(name, "Cannot open", err)
		return false
	}
	defer file.Close()
	var stored [4096]byte
	for data := file.Peek(); data != nil; data = file.Peek() {
		n := min(len(data), len(stored))
		t.c.Meter.Check()
		if readFull(content, stored[:n]) != nil || !bytes.Equal(stored[:n], data[:n]) {
			return true
		}
		file.Skip(n)
	}
	return false
}
