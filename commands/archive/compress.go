package archive

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"strings"
	"time"

	"github.com/vbash-dev/vbash/commands/internal/fileutil"
	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/text/timefmt"
	"github.com/vbash-dev/vbash/vfs"
)

// compressor is one run of gzip or one of its kin.
type compressor struct {
	c      *tool.Call
	codec  *codec
	status int

	unpack, toStdout, test, list, keep, force bool
	recursive, quiet, verbose                 bool
	saveName, restoreName                     bool
	level                                     int
	suffix, output                            string

	listed int
	totals sizes
}

// sizes is what became of one file.
type sizes struct{ packed, plain, framing int64 }

func (s sizes) ratio() string {
	if s.plain == 0 {
		return "  0.0%"
	}
	return fmt.Sprintf("%5.1f%%", 100*float64(s.plain-s.packed+s.framing)/float64(s.plain))
}

// job is a file on its way through the codec.
type job struct {
	sizes
	name     string // "" for standard input
	info     vfs.Info
	in       *tool.Reader
	modified time.Time
	dest     string // "" for standard output
	crc      uint32
}

func (z *compressor) run() int {
	if z.output != "" && len(z.c.Operands) > 1 {
		return z.c.Errorf("-o with more than one file is not supported")
	}
	for _, name := range z.c.Inputs() {
		if name == "-" {
			z.convert(&job{in: z.c.NewReader(z.c.Stdin), info: tool.StreamInfo(z.c.Stdin), dest: z.output})
		} else {
			z.visit(name, 0)
		}
	}
	if z.listed > 1 && !z.quiet {
		z.listLine(strings.Repeat(" ", 28), z.totals, "(totals)")
	}
	return z.status
}

// note records a status. For gzip and xz, 2 is only a warning, which an error outranks.
func (z *compressor) note(status int) {
	if z.codec == bzip2Codec {
		z.status = max(z.status, status)
	} else if z.status != 1 && status != 0 {
		z.status = status
	}
}

func (z *compressor) complain(p complaint, file, reason string) {
	if !z.quiet || p.status == 1 {
		p.say(z.c, file, reason)
	}
	z.note(p.status)
}

func (z *compressor) fail(name string, err error) {
	z.complain(z.codec.missing, name, vfs.Reason(err))
}

func (z *compressor) inPlace() bool { return !z.toStdout && !z.test }

func (z *compressor) visit(name string, depth int) {
	c, k := z.c, z.codec
	follow := z.force || !z.inPlace()
	info, err := fileutil.Stat(c, name, follow)
	if errors.Is(err, fs.ErrNotExist) && k == gzipCodec && z.unpack && z.suffixOf(name) == "" {
		name += z.suffix
		info, err = fileutil.Stat(c, name, follow)
	}
	switch {
	case err != nil:
		z.fail(name, err)
	case info.IsSymlink() && k == gzipCodec:
		z.fail(name, vfs.ErrLoop)
	case info.IsDir() && z.recursive:
		if err := fileutil.Each(c, name, depth, func(path string, _ vfs.Info) { z.visit(path, depth+1) }); err != nil {
			z.fail(name, err)
		}
	case info.IsDir():
		z.complain(k.directory, name, "")
	case !info.IsRegular() && z.inPlace():
		z.complain(k.irregular, name, "")
	case info.Links == 2 && !follow && k != zstdCodec:
		z.complain(k.linked, name, "1 other link")
	case info.Links > 2 && !follow && k != zstdCodec:
		z.complain(k.linked, name, fmt.Sprintf("%d other links", info.Links-1))
	default:
		z.file(&job{name: name, info: info})
	}
}

// suffixOf returns the suffix by which a file is known to be compressed, or "".
func (z *compressor) suffixOf(name string) string {
	suffixes := append([]string{z.suffix, z.codec.suffix}, z.codec.tarSuffixes...)
	if z.codec == gzipCodec {
		suffixes = append(suffixes, ".z", "-gz", "-z", "_z")
	}
	base := fileutil.Base(name)
	for _, suffix := range suffixes {
		if n := len(base) - len(suffix); n > 0 && strings.EqualFold(base[n:], suffix) {
			return base[n:]
		}
	}
	return ""
}

func (z *compressor) plainName(name string) string {
	suffix := z.suffixOf(name)
	name = strings.TrimSuffix(name, suffix)
	if suffix != z.suffix && strings.HasPrefix(strings.ToLower(suffix), ".t") {
		name += ".tar"
	}
	return name
}

// chooseDest names the job's output, and reports whether the file is one to work on.
func (z *compressor) chooseDest(j *job) bool {
	k, suffix := z.codec, z.suffixOf(j.name)
	hushed := z.quiet || z.recursive && !z.verbose
	switch {
	case !z.inPlace():
		return suffix != "" || !z.recursive || !z.test
	case z.output != "":
		j.dest = z.output
	case !z.unpack && suffix != "" && k != zstdCodec && (!z.force || k != gzipCodec):
		if !hushed {
			z.complain(k.hasSuffix, j.name, suffix)
		}
	case !z.unpack:
		j.dest = j.name + z.suffix
	case suffix != "":
		j.dest = z.plainName(j.name)
	case k == bzip2Codec:
		z.complain(k.unknownSuffix, j.name, "")
		j.dest = j.name + ".out"
	case !hushed || k != gzipCodec:
		z.complain(k.unknownSuffix, j.name, "")
	}
	return j.dest != ""
}

func (z *compressor) file(j *job) {
	if !z.chooseDest(j) {
		return
	}
	var err error
	if j.in, err = openFile(z.c, j.name); err != nil {
		z.fail(j.name, err)
		return
	}
	z.convert(j)
}

func (z *compressor) convert(j *job) {
	c := z.c
	defer j.in.Close()
	j.modified = j.info.ModTime
	// Buffers that outlast the job are charged before the mark.
	j.in.Peek()
	c.Out.Space()
	defer c.Meter.FreeTo(c.Meter.Held())
	write := z.packer(j)
	if z.unpack {
		write = z.unpacker(j)
		if write == nil {
			return
		}
	}
	var done bool
	switch {
	case z.test:
		out := c.NewWriter(io.Discard)
		defer out.Close()
		done = write(out)
	case j.dest == "":
		done = write(c.Out)
	default:
		done = z.replace(j, write)
	}
	if done {
		z.announce(j)
	}
}

func (z *compressor) packer(j *job) func(*tool.Writer) bool {
	return func(out *tool.Writer) bool {
		counted, encode := &countingWriter{to: out}, z.codec.encode
		if z.codec == gzipCodec {
			header := z.header(j)
			j.framing = int64(len(header.encode(z.level))) + gzipTrailerSize
			encode = func(c *tool.Call, out io.Writer, level int) (io.WriteCloser, error) {
				return newGzipWriter(c, out, level, header)
			}
		}
		w, err := encode(z.c, counted, z.level)
		if err == nil {
			j.plain = feed(z.c, w, j.in)
			err = cmp.Or(j.in.Err(), w.Close())
		}
		j.packed = counted.count
		if err != nil {
			z.fail(cmp.Or(j.name, z.codec.stdin), err)
		}
		return err == nil
	}
}

func (z *compressor) header(j *job) (h gzipHeader) {
	if seconds := j.modified.Unix(); z.saveName && j.info.IsRegular() && seconds > 0 && seconds <= math.MaxUint32 {
		h.modified = uint32(seconds)
	}
	if z.saveName && j.name != "" {
		h.name = fileutil.Base(j.name)
	}
	return h
}

// unpacker reads the start of the input, and returns nil if that is at fault.
func (z *compressor) unpacker(j *job) func(*tool.Writer) bool {
	c := z.c
	packed := &checkedReader{meter: c.Meter, from: j.in}
	in := bufio.NewReaderSize(packed, 16<<10)
	plain, err := io.Reader(in), error(nil)
	if sniff(in) == z.codec || !z.force || j.dest != "" || z.test {
		plain, err = z.codec.open(c, in)
	}
	settle := func(err error) bool {
		switch name := cmp.Or(j.name, z.codec.stdin); {
		case packed.err != nil:
			z.fail(name, packed.err)
		case errors.Is(err, errGarbage):
			z.complain(z.codec.extra, name, "")
			return true
		case err != nil:
			z.note(z.codec.report(c, name, err))
		}
		return err == nil
	}
	if !settle(err) {
		return nil
	}
	member, isGzip := plain.(*gzipReader)
	if isGzip {
		z.applyHeader(j, member.gzipHeader)
	}
	return func(out *tool.Writer) bool {
		j.plain, err = pump(c, out, plain)
		j.packed = packed.count
		if isGzip {
			j.crc = member.crc
		}
		return settle(err)
	}
}

func (z *compressor) applyHeader(j *job, h gzipHeader) {
	j.framing = h.size + gzipTrailerSize
	if !z.restoreName {
		return
	}
	if h.modified != 0 {
		j.modified = time.Unix(int64(h.modified), 0)
	}
	if h.name != "" && (j.dest != "" || z.list) {
		j.dest = j.name[:strings.LastIndexByte(j.name, '/')+1] + fileutil.Base(h.name)
	}
}

// replace writes the job's output to its file, and removes the input only when that is whole.
func (z *compressor) replace(j *job, write func(*tool.Writer) bool) (done bool) {
	c := z.c
	if old, err := c.Lstat(j.dest); err == nil && !z.force {
		z.note(z.codec.exists.say(c, j.dest, ""))
		return false
	} else if err == nil && !old.IsDir() && j.dest != j.name {
		_ = remove(c, j.dest) // if it stays, creating the file fails
	}
	file, err := createNew(c, j.dest, 0o666&^c.Umask)
	if err != nil {
		z.fail(j.dest, err)
		return false
	}
	defer func() {
		if !done {
			_ = file.Close()
			_ = c.FS.Remove(context.WithoutCancel(c.Ctx), c.Path(j.dest)) // the failure has been reported
		}
	}()
	out := c.NewWriter(file)
	whole := write(out)
	out.Close()
	if !whole || j.name == "" {
		return whole
	}
	done = true
	if err := restore(c, j.dest, j.info.Mode, j.modified); err != nil {
		z.fail(j.dest, err)
	} else if !z.keep {
		if err := remove(c, j.name); err != nil {
			z.fail(j.name, err)
		}
	}
	return true
}

func (z *compressor) announce(j *job) {
	label := ""
	if j.name != "" {
		label = j.name + ":\t"
	}
	switch {
	case z.list:
		z.listFile(j)
	case !z.verbose:
	case z.test:
		z.c.Eprintf("%s OK\n", label)
	case j.name == "":
		z.c.Eprintf("%s\n", j.ratio())
	case z.keep:
		z.c.Eprintf("%s%s -- created %s\n", label, j.ratio(), cmp.Or(j.dest, "stdout"))
	default:
		z.c.Eprintf("%s%s -- replaced with %s\n", label, j.ratio(), cmp.Or(j.dest, "stdout"))
	}
}

func (z *compressor) listFile(j *job) {
	c := z.c
	z.listed++
	if z.listed == 1 && !z.quiet {
		if z.verbose {
			c.Out.String("method  crc     date  time  ")
		}
		c.Out.Line("         compressed        uncompressed  ratio uncompressed_name")
	}
	z.totals = sizes{z.totals.packed + j.packed, z.totals.plain + j.plain, j.framing}
	when := timefmt.Format(c.Meter, "%b %e %H:%M", j.modified.In(fileutil.Now(c).Location()))
	z.listLine(fmt.Sprintf("defla %08x %s ", j.crc, when), j.sizes, cmp.Or(j.dest, z.plainName(j.name), "stdout"))
}

func (z *compressor) listLine(details string, s sizes, name string) {
	if z.verbose {
		z.c.Out.String(details)
	}
	z.c.Out.Printf("%19d %19d %s %s\n", s.packed, s.plain, s.ratio(), name)
}
