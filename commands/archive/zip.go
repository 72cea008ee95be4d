package archive

import (
	"archive/zip"
	"context"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/vbash-dev/vbash/commands/internal/fileutil"
	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/text/glob"
	"github.com/vbash-dev/vbash/vfs"
)

// zipper is one run of zip.
type zipper struct {
	zipOptions
	c       *tool.Call
	status  int
	self    vfs.Info
	old     *zip.Reader
	sources []*source
	byName  map[string]*source
	deleted map[string]bool
	above   []vfs.Info
}

// source is a file to be added.
type source struct {
	path, name string
	info       vfs.Info
	written    bool
}

func runZip(c *tool.Call) int {
	z := &zipper{c: c, byName: map[string]*source{}, deleted: map[string]bool{}, old: &zip.Reader{}}
	z.parse(c.Operands)
	z.load()
	if z.on["sf"] && len(z.names) == 0 {
		z.showFiles()
		return 0
	}
	z.choose()
	if z.changes() {
		z.save()
	} else if !z.on["T"] {
		return z.nothingToDo()
	}
	if z.on["T"] {
		z.test()
	}
	z.removeSources()
	return z.status
}

// printf writes zip's messages, which go to standard output unless the archive does.
func (z *zipper) printf(format string, args ...any) {
	if z.archive == "-" {
		z.c.Eprintf(format, args...)
	} else {
		z.c.Out.Printf(format, args...)
	}
}

func (z *zipper) say(format string, args ...any) {
	if !z.on["q"] {
		z.printf(format+"\n", args...)
	}
}

func (z *zipper) warn(text string) { z.say("\tzip warning: %s", text) }

func (z *zipper) fatal(status int, problem, detail string) {
	z.printf("\nzip error: %s (%s)\n", problem, detail)
	z.c.Exit(status)
}

func (z *zipper) nothingToDo() int {
	switch {
	case z.on["FS"] && len(z.sources) > 0:
		z.say("Archive is current")
		return 0
	case (z.on["u"] || z.on["f"]) && len(z.old.File) > 0:
	case z.on["r"] && len(z.names) > 0 && len(z.include) == 0 && !z.on["d"] && len(z.exclude) == 0:
		words := z.c.Operands
		at := max(len(words)-len(z.names), 0)
		z.fatal(12, "Nothing to do!", "try: zip "+strings.Join(slices.Concat(words[:at], []string{".", "-i"}, words[at:]), " "))
	default:
		z.fatal(12, "Nothing to do!", z.archive)
	}
	return 12
}

func (z *zipper) load() {
	var err error
	if z.self, err = z.c.Stat(z.archive); err != nil || z.archive == "-" {
		z.self = vfs.Info{Mode: fs.ModeIrregular}
		if z.on["d"] || z.on["u"] || z.on["f"] {
			z.warn(z.archive + " not found or empty")
		}
		return
	}
	if z.old, _, err = readZip(z.c, z.archive); err != nil {
		z.warn("missing end signature--probably not a zip file (did you")
		z.warn("remember to use binary mode when you transferred it?)")
		z.warn("(if you are trying to read a damaged archive try -F)")
		z.fatal(3, "Zip file structure invalid", z.archive)
	}
}

func (z *zipper) showFiles() {
	var total uint64
	z.printf("Archive contains:\n")
	for _, f := range z.old.File {
		z.printf("  %s\n", f.Name)
		total += f.UncompressedSize64
	}
	z.printf("Total %d entries (%d bytes)\n", len(z.old.File), total)
}

func (z *zipper) admits(name string) bool {
	matches := func(p *glob.Pattern) bool { return p.Match(z.c.Meter, name) }
	return !slices.ContainsFunc(z.exclude, matches) && (len(z.include) == 0 || slices.ContainsFunc(z.include, matches))
}

func (z *zipper) choose() {
	if len(z.names) == 0 && (z.on["u"] || z.on["f"]) {
		z.chooseMembers("*")
	}
	for _, name := range z.names {
		info, err := fileutil.Stat(z.c, name, !z.on["y"])
		switch {
		case name == "-":
			z.note(&source{path: name, name: name, info: vfs.Info{Mode: 0o600, ModTime: z.c.Now()}})
		case err == nil && !z.on["d"]:
			z.add(name, info)
		case !z.chooseMembers(name):
			z.warn("name not matched: " + name)
		}
	}
	for _, f := range z.old.File {
		if z.on["FS"] && z.byName[f.Name] == nil && len(z.sources) > 0 {
			z.deleted[f.Name] = true
		}
	}
}

// chooseMembers takes a name that is no file as a pattern for the archive's members.
func (z *zipper) chooseMembers(text string) (matched bool) {
	pattern := fileutil.CompileGlob(z.c, memberName(text), 0)
	for _, f := range z.old.File {
		z.c.Meter.Check()
		if !pattern.Match(z.c.Meter, f.Name) {
			continue
		}
		matched = true
		if !z.admits(f.Name) {
			continue
		}
		if z.on["d"] {
			z.deleted[f.Name] = true
		} else if info, err := fileutil.Stat(z.c, f.Name, !z.on["y"]); err == nil {
			z.note(&source{path: f.Name, name: f.Name, info: info})
		}
	}
	return matched
}

func memberName(path string) string {
	for path = strings.TrimLeft(path, "/"); strings.HasPrefix(path, "./"); {
		path = strings.TrimLeft(path[2:], "/")
	}
	return path
}

func (z *zipper) add(path string, info vfs.Info) {
	name := memberName(path)
	switch {
	case info.IsDir():
		z.addDir(path, info)
	case !info.IsRegular() && !info.IsSymlink():
		z.warn("ignoring special file: " + path)
	case z.self.IsRegular() && fileutil.Same(z.c, path, info, z.archive, z.self), !z.admits(name):
	case z.on["j"]:
		z.note(&source{path: path, name: fileutil.Base(name), info: info})
	default:
		z.note(&source{path: path, name: name, info: info})
	}
}

func (z *zipper) addDir(path string, info vfs.Info) {
	if name := memberName(fileutil.Join(path, "")); name != "" && !z.on["j"] && !z.on["D"] && z.admits(name) {
		z.note(&source{path: path, name: name, info: info})
	}
	if !z.on["r"] || slices.ContainsFunc(z.above, func(dir vfs.Info) bool { return vfs.SameFile(dir, info) }) {
		return
	}
	z.above = append(z.above, info)
	err := fileutil.Each(z.c, path, len(z.above), func(path string, entry vfs.Info) {
		var err error
		if entry.IsSymlink() && !z.on["y"] {
			entry, err = z.c.Stat(path)
		}
		if err != nil {
			z.warn("name not matched: " + memberName(path))
		} else {
			z.add(path, entry)
		}
	})
	z.above = z.above[:len(z.above)-1]
	if err != nil {
		z.warn("could not open for reading: " + path)
	}
}

func (z *zipper) note(s *source) {
	first := z.byName[s.name]
	if first == nil {
		z.c.Meter.Alloc(len(s.path) + 2*entryCost)
		z.sources, z.byName[s.name] = append(z.sources, s), s
	} else if memberName(fileutil.TrimSlashes(first.path)) != memberName(fileutil.TrimSlashes(s.path)) {
		const indent = "\n                     "
		z.warn("  first full name: " + min(first.path, s.path) + indent + " second full name: " + max(first.path, s.path) + indent + "name in zip file repeated: " + s.name +
			indent + "this may be a result of using -j")
		z.fatal(16, "Invalid command arguments", "cannot repeat names in zip file")
	}
}

// replaces reports whether a member is to be written anew.
func (z *zipper) replaces(f *zip.File) bool {
	s := z.byName[f.Name]
	switch {
	case s == nil:
		return false
	case z.on["u"] || z.on["f"]:
		return s.info.ModTime.Unix() > zipTime(z.c, f).Unix()
	case z.on["FS"]:
		return s.info.ModTime.Unix() != zipTime(z.c, f).Unix() || s.info.IsRegular() && uint64(s.info.Size) != f.UncompressedSize64
	}
	return true
}

func (z *zipper) changes() bool {
	held := 0
	for _, f := range z.old.File {
		if z.deleted[f.Name] || z.replaces(f) {
			return true
		} else if z.byName[f.Name] != nil {
			held++
		}
	}
	return held < len(z.sources) && !z.on["f"]
}

// save writes a new archive beside the old, whose place it takes only when it is whole.
func (z *zipper) save() {
	c := z.c
	if z.archive == "-" {
		z.write(c.Out)
		return
	}
	var random [4]byte
	c.System.Random(random[:])
	dest, err := fileutil.Canonical(c, z.archive, fileutil.AllButLast)
	staged := fileutil.Join(fileutil.Dir(dest), fmt.Sprintf("zi%x", random))
	mode := 0o666 &^ c.Umask
	if z.self.IsRegular() {
		mode = z.self.Mode.Perm()
	}
	var file vfs.File
	if err == nil {
		file, err = createNew(c, staged, mode)
	}
	if err == nil {
		defer func() {
			_ = file.Close()
			_ = c.FS.Remove(context.WithoutCancel(c.Ctx), staged) // it is gone if all went well
		}()
		out := c.NewWriter(file)
		z.write(out)
		out.Close()
		err = c.FS.Rename(c.Ctx, staged, dest)
	}
	if err != nil {
		z.printf("zip I/O error: %s", vfs.Reason(err))
		z.fatal(15, "Could not create output file", z.archive)
	}
}

func (z *zipper) check(err error) {
	if err != nil {
		z.fatal(3, "Zip file structure invalid", err.Error())
	}
}

func (z *zipper) write(out *tool.Writer) {
	w, count, held := zip.NewWriter(out), 0, map[string]bool{}
	z.check(w.SetComment(z.old.Comment))
	verb := "updating"
	if z.on["f"] {
		verb = "freshening"
	}
	for _, f := range z.old.File {
		z.c.Meter.Check()
		held[f.Name] = true
		if z.deleted[f.Name] {
			z.say("deleting: %s", f.Name)
			continue
		}
		count++
		if !z.replaces(f) || !z.pack(w, z.byName[f.Name], verb) {
			z.check(w.Copy(f))
		}
	}
	for _, s := range z.sources {
		if !held[s.name] && !z.on["f"] && z.pack(w, s, "  adding") {
			count++
		}
	}
	if z.status != 0 {
		z.say("\nzip warning: Not all files were readable")
	}
	if count == 0 {
		z.warn("zip file empty")
	}
	z.check(w.Close())
}

func (z *zipper) content(s *source) ([]byte, error) {
	switch {
	case s.info.IsDir():
		return nil, nil
	case s.info.IsSymlink():
		return []byte(fileutil.Readlink(z.c, s.path)), nil
	case s.path == "-":
		return z.c.ReadFile("-")
	}
	return z.c.ReadFile(z.c.Path(s.path))
}

// pack writes a file, compressed if that makes it smaller, and reports whether it could be read.
func (z *zipper) pack(w *zip.Writer, s *source, verb string) bool {
	c := z.c
	held := c.Meter.Held()
	data, err := z.content(s)
	if err != nil {
		c.Meter.Free(int(c.Meter.Held() - held))
		z.say("%s: %s", verb, s.name)
		c.Eprintf("zip warning: %s\n", vfs.Reason(err))
		z.warn("could not open for reading: " + s.name)
		z.status = 18
		return false
	}
	h, method := z.header(s, data), "stored"
	if packed := z.deflate(s, data); packed != nil {
		data, method, h.Method, h.ReaderVersion = packed, "deflated", zip.Deflate, 20
	}
	defer c.Meter.Free(int(c.Meter.Held() - held))
	h.CompressedSize64 = uint64(len(data))
	member, err := w.CreateRaw(h)
	z.check(err)
	if len(data) > 0 {
		_, err = member.Write(data)
		z.check(err)
	}
	z.say("%s: %s (%s %d%%)", verb, s.name, method, saving(h.UncompressedSize64, h.CompressedSize64, 100))
	s.written = true
	return true
}

// deflate returns nil if data is better stored.
func (z *zipper) deflate(s *source, data []byte) []byte {
	compressed := slices.ContainsFunc(z.storedSuffixes, func(suffix string) bool { return strings.HasSuffix(s.name, suffix) })
	if z.level == 0 || len(data) == 0 || s.info.IsSymlink() || compressed && z.level < 9 {
		return nil
	}
	packed := &meteredBuffer{meter: z.c.Meter}
	d, err := newDeflater(z.c, packed, z.level)
	z.check(err)
	for piece := range slices.Chunk(data, 32<<10) {
		z.c.Meter.Check()
		_, err = d.Write(piece)
		z.check(err)
	}
	z.check(d.Close())
	if len(packed.data) >= len(data) {
		return nil
	}
	return packed.data
}

func (z *zipper) header(s *source, data []byte) *zip.FileHeader {
	h := &zip.FileHeader{Name: s.name, CRC32: crc32.ChecksumIEEE(data), UncompressedSize64: uint64(len(data)), ReaderVersion: 10}
	h.SetMode(s.info.Mode &^ fs.ModeIrregular)
	h.CreatorVersion |= 30
	if utf8.ValidString(s.name) && utf8.RuneCountInString(s.name) < len(s.name) {
		h.Flags |= 0x800
	}
	// The DOS time is local, in steps of two seconds, rounded up.
	t := time.Unix((s.info.ModTime.Unix()+1)&^1, 0).In(fileutil.Now(z.c).Location())
	if t.Year() < 1980 {
		t = time.Date(1980, 1, 1, 0, 0, 0, 0, time.UTC)
	}
	//nolint:staticcheck // CreateRaw writes only these fields
	h.ModifiedDate, h.ModifiedTime = uint16((t.Year()-1980)<<9|int(t.Month())<<5|t.Day()), uint16(t.Hour()<<11|t.Minute()<<5|t.Second()/2)
	if !z.on["X"] {
		h.Extra = little.AppendUint32([]byte(unixTimeField+"\x05\x00\x01"), uint32(s.info.ModTime.Unix()))
	}
	return h
}

func (z *zipper) test() {
	r, _, err := readZip(z.c, z.archive)
	for i := 0; err == nil && i < len(r.File); i++ {
		var content io.Reader
		if content, err = openMember(z.c, r.File[i]); err == nil {
			_, err = io.Copy(io.Discard, content)
		}
	}
	if err != nil {
		z.say("test of %s FAILED", z.archive)
		z.fatal(8, "Zip file invalid, could not spawn unzip, or wrong unzip", "original files unmodified")
	}
	z.say("test of %s OK", z.archive)
}

func (z *zipper) removeSources() {
	for _, s := range slices.Backward(z.sources) {
		if z.on["m"] && s.written && s.path != "-" && remove(z.c, s.path) != nil && !s.info.IsDir() {
			z.warn("error deleting " + s.path)
		}
	}
}
