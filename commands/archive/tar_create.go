package archive

import (
	"archive/tar"
	"bytes"
	"io"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/vbash-dev/vbash/commands/internal/fileutil"
	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/system/filemode"
	"github.com/vbash-dev/vbash/vfs"
)

// packer writes files to an archive.
type packer struct {
	*tarRun
	w      memberWriter
	self   vfs.Info // the archive
	from   *operand
	above  []vfs.Info
	linked map[fileutil.ID]string // the first names of files that have several
	known  map[string]time.Time   // for -u, what the archive holds
	packed []string               // for --remove-files
}

func (t *tarRun) create() {
	p := &packer{tarRun: t, self: tool.StreamInfo(t.c.Stdout)}
	out := t.c.Out
	if t.archive != "-" {
		var err error
		if out, err = t.c.Create(t.archive, false); err != nil {
			t.cannotOpen(err)
		}
		p.self, _ = t.c.Stat(t.archive)
		defer out.Close()
	}
	if t.codec == nil {
		p.write(out, 0)
	} else {
		w, err := t.codec.encode(t.c, out, t.level)
		p.check(err)
		p.write(w, 0)
		p.check(w.Close())
	}
	out.Flush()
	p.removePacked()
}

func (t *tarRun) append() {
	file, err := t.c.OpenFile(t.archive, vfs.Read|vfs.Write|vfs.Create)
	if err != nil {
		t.cannotOpen(err)
	}
	out := t.c.NewWriter(file)
	defer out.Close()
	p := &packer{tarRun: t, self: tool.StreamInfo(file), known: map[string]time.Time{}}
	end := t.scan(t.c.NewReader(file), func(h *tar.Header, _, _ int64) {
		if t.mode == "u" {
			t.c.Meter.Alloc(len(h.Name) + entryCost)
			p.known[fileutil.TrimSlashes(h.Name)] = h.ModTime
		}
	})
	_, err = file.Seek(end, io.SeekStart)
	p.check(err)
	p.write(out, end)
	out.Flush()
	p.removePacked()
}

func (t *tarRun) delete() {
	data, err := t.c.ReadFile(t.archive)
	if err != nil {
		t.cannotOpen(err)
	}
	t.c.Meter.Alloc(len(data) + 2*tarRecord)
	kept := make([]byte, 0, len(data)+2*tarRecord)
	t.scan(bytes.NewReader(data), func(h *tar.Header, start, end int64) {
		if _, chosen := t.wanted(h.Name); !chosen || len(t.names) == 0 {
			kept = append(kept, data[start:min(end, int64(len(data)))]...)
		}
	})
	kept = append(kept, make([]byte, 2*tarBlock+recordPadding(int64(len(kept))+2*tarBlock))...)
	if t.archive == "-" {
		t.c.Out.Bytes(kept)
	} else if err := t.c.Overwrite(t.archive, kept); err != nil {
		t.cannotOpen(err)
	}
}

func recordPadding(size int64) int64 { return (tarRecord - size%tarRecord) % tarRecord }

func (p *packer) check(err error) {
	if err != nil {
		p.fatal("%s: Cannot write: %s", p.quoteColon(p.archive), vfs.Reason(err))
	}
}

// write packs the named files, at an offset into the archive, and ends it.
func (p *packer) write(out io.Writer, offset int64) {
	counted := &countingWriter{to: out, count: offset}
	p.w, p.linked = newMemberWriter(counted, p.format), map[fileutil.ID]string{}
	for _, p.from = range p.names {
		p.enter(p.from.dir)
		if name := fileutil.TrimSlashes(p.from.name); !p.excluded(name, p.from.excludes) {
			if name == "" {
				p.c.Errorf("Substituting `.' for empty member name")
			}
			p.relative(name, memberNames)
			if info, err := fileutil.Stat(p.c, under(p.from.dir, name), p.c.Has("h")); err != nil {
				p.unreadable(name, "Cannot stat", err)
			} else {
				p.add(name, info)
			}
		}
	}
	p.check(p.w.Close())
	_, err := counted.Write(make([]byte, recordPadding(counted.count)))
	p.check(err)
	p.reportTotal("written", counted.count)
}

func (p *packer) unreadable(name, what string, err error) {
	if p.c.Has("ignore-failed-read") {
		p.warn("failed-read", "%s: Warning: %s: %s", p.quoteColon(name), what, vfs.Reason(err))
	} else {
		p.fail(name, what, err)
	}
}

func (p *packer) add(name string, info vfs.Info) {
	path := under(p.from.dir, name)
	switch old, held := p.known[name]; {
	case info.IsDir():
		p.addDir(name, path, info, !held)
	case p.self.IsRegular() && fileutil.Same(p.c, path, info, p.archive, p.self):
		p.warn("ignore-archive", "%s: file is the archive; not dumped", p.quoteColon(name))
	case held && info.ModTime.Unix() <= old.Unix():
	case p.since != nil && info.ModTime.Before(*p.since) && (p.c.Has("newer-mtime") || info.ChangeTime.Before(*p.since)):
		if p.verbosity > 0 {
			p.warn("file-unchanged", "%s: file is unchanged; not dumped", p.quoteColon(name))
		}
	case info.Mode&fs.ModeSocket != 0:
		p.warn("file-ignored", "%s: socket ignored", p.quoteColon(name))
	default:
		p.addLeaf(name, path, info)
	}
}

func (p *packer) addDir(name, path string, info vfs.Info, listed bool) {
	c := p.c
	if c.Has("h") && slices.ContainsFunc(p.above, func(dir vfs.Info) bool { return vfs.SameFile(dir, info) }) {
		p.unreadable(name, "Cannot stat", vfs.ErrLoop)
		return
	}
	entries, cost, err := fileutil.List(c, path, len(p.above))
	defer c.Meter.Free(cost)
	if err != nil {
		p.unreadable(name, "Cannot open", err)
		return
	}
	if listed {
		p.writeHeader(p.header(name, info, tar.TypeDir), fileutil.Join(name, ""), path)
	}
	if p.from.flat || c.Has("one-file-system") && len(p.above) > 0 && info.Device != p.above[0].Device {
		return
	}
	p.above = append(p.above, info)
	for _, entry := range entries {
		c.Meter.Check()
		child := fileutil.Join(name, entry.Name)
		if p.excluded(child, p.from.excludes) {
			continue
		}
		if entry.IsSymlink() && c.Has("h") {
			if entry, err = c.Stat(under(p.from.dir, child)); err != nil {
				p.warn("file-removed", "%s: File removed before we read it", p.quoteColon(child))
				p.status = max(p.status, 1)
				continue
			}
		}
		p.add(child, entry)
	}
	p.above = p.above[:len(p.above)-1]
}

func (p *packer) addLeaf(name, path string, info vfs.Info) {
	h := p.header(name, info, tar.TypeReg)
	stored := h.Name
	var content *tool.Reader
	switch first, seen := p.linked[fileutil.IDOf(info)]; {
	case seen:
		h.Typeflag, h.Linkname = tar.TypeLink, first
	case info.IsSymlink():
		h.Typeflag, h.Linkname = tar.TypeSymlink, fileutil.Readlink(p.c, path)
	case info.Mode&fs.ModeNamedPipe != 0:
		h.Typeflag = tar.TypeFifo
	case info.Mode&fs.ModeDevice != 0:
		major, minor := fileutil.DeviceNumbers(info)
		h.Typeflag, h.Devmajor, h.Devminor = tar.TypeChar, int64(major), int64(minor)
	default:
		var err error
		if content, err = openFile(p.c, path); err != nil {
			p.unreadable(name, "Cannot open", err)
			return
		}
		defer content.Close()
		h.Size = content.Info().Size // a lazy file knows its size only now
	}
	if !p.writeHeader(h, name, path) {
		return
	}
	if content != nil {
		p.writeContent(name, content, h.Size)
	}
	// With several operands, a file may be named twice.
	if (info.Links > 1 || len(p.names) > 1 || p.c.Has("h")) && info.Inode != 0 && h.Typeflag != tar.TypeLink && !p.c.Has("hard-dereference") {
		p.relative(name, linkTargets)
		p.c.Meter.Alloc(len(stored) + 64)
		p.linked[fileutil.IDOf(info)] = stored
	}
}

func (p *packer) header(name string, info vfs.Info, kind byte) *tar.Header {
	mode, owner, group := info.Mode, identity{fileutil.Owner(p.c, info.UID), info.UID}, identity{fileutil.Owner(p.c, info.GID), info.GID}
	if p.change != nil {
		mode = p.change.Apply(mode, p.c.Umask)
	}
	if p.owner != nil {
		owner = *p.owner
	}
	if p.group != nil {
		group = *p.group
	}
	if p.c.Has("numeric-owner") {
		owner.name, group.name = "", ""
	}
	modified := info.ModTime
	if p.mtime != nil && (!p.c.Has("clamp-mtime") || modified.After(*p.mtime)) {
		modified = *p.mtime
	}
	if p.format != tar.FormatPAX {
		modified = time.Unix(modified.Unix(), 0)
	}
	return &tar.Header{
		Typeflag: kind, Name: p.relative(name, memberNames), Mode: int64(filemode.Bits(mode)), ModTime: modified, Format: p.format,
		Uid: owner.id, Uname: owner.name, Gid: group.id, Gname: group.name,
	}
}

func (p *packer) writeHeader(h *tar.Header, name, path string) bool {
	p.rename(h)
	if h.Typeflag == tar.TypeDir && h.Name != "" {
		h.Name = fileutil.Join(h.Name, "")
	} else if h.Name == "" {
		p.c.Errorf("Substituting `.' for empty member name")
		h.Name = "."
	}
	if err := p.w.WriteHeader(h); err != nil {
		p.errorf("%s: %s; not dumped", p.quoteColon(name), strings.TrimPrefix(err.Error(), "archive/tar: "))
		return false
	}
	p.show(h, name)
	if p.c.Has("remove-files") {
		p.c.Meter.Alloc(len(path) + 32)
		p.packed = append(p.packed, path)
	}
	return true
}

// writeContent writes exactly size bytes, whatever has happened to the file since it was measured.
func (p *packer) writeContent(name string, content *tool.Reader, size int64) {
	for zeros := []byte(nil); size > 0; {
		p.c.Meter.Check()
		data := content.Peek()
		if data == nil && zeros == nil {
			zeros = make([]byte, tarRecord)
			p.errorf("%s: File shrank by %d bytes; padding with zeros", p.quoteColon(name), size)
		}
		if zeros != nil {
			data = zeros
		}
		n, err := p.w.Write(data[:min(int64(len(data)), size, 32<<10)])
		p.check(err)
		size -= int64(n)
		if zeros == nil {
			content.Skip(n)
		}
	}
}

// removePacked runs only when the archive is whole, so a failure or a limit loses nothing.
func (p *packer) removePacked() {
	for _, path := range slices.Backward(p.packed) {
		if err := remove(p.c, path); err != nil && fileutil.Base(path) != "." && !fileutil.Missing(err) {
			what := "Cannot unlink"
			if info, err := p.c.Lstat(path); err == nil && info.IsDir() {
				what = "Cannot rmdir"
			}
			p.fail(path, what, err)
		}
	}
}
