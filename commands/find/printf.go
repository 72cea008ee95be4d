package find

import (
	"cmp"
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/vbash-dev/vbash/commands/internal/fileutil"
	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/system/filemode"
	"github.com/vbash-dev/vbash/internal/text/printf"
	"github.com/vbash-dev/vbash/internal/text/timefmt"
	"github.com/vbash-dev/vbash/vfs"
)

// piece is some text of a -printf format and the directive, if any, that follows it.
type piece struct {
	text string
	spec printf.Spec
	time byte // the letter after %A, %C or %T
}

func (p *parser) printf(out *tool.Writer, format string) test {
	var pieces []piece
	for format != "" {
		p.c.Meter.Alloc(64)
		var next piece
		p.c.Meter.Check()
		switch n := strings.IndexAny(format, `%\`); {
		case n < 0:
			next.text, format = format, ""
		case n > 0:
			next.text, format = format[:n], format[n:]
		case format[0] == '\\':
			next.text, format = p.escape(format)
		default:
			next, format = p.directive(format)
		}
		pieces = append(pieces, next)
	}
	var buf []byte
	return func(e *file) bool {
		for _, next := range pieces {
			out.String(next.text)
			if next.spec.Verb != 0 {
				p.c.Meter.Check()
				buf = p.appendField(buf[:0], next, e)
				out.Bytes(buf)
			}
		}
		if cap(buf) > 4096 {
			buf = nil // it is not charged, so it is not kept
		}
		return true
	}
}

func (p *parser) escape(format string) (text, rest string) {
	if len(format) == 1 {
		p.c.Errorf("warning: escape `\\' followed by nothing at all")
		return format, ""
	}
	if value, used := printf.Number(format[1:], 8, 3); used > 0 {
		return string([]byte{byte(value)}), format[1+used:]
	}
	if i := strings.IndexByte(`abfnrtv\`, format[1]); i >= 0 {
		return "\a\b\f\n\r\t\v\\"[i : i+1], format[2:]
	}
	if format[1] == 'c' {
		return "", ""
	}
	p.c.Errorf("warning: unrecognized escape `%s'", format[:2])
	return format[:2], format[2:]
}

func (p *parser) directive(format string) (next piece, rest string) {
	next.spec.Prec = -1
	next.spec.Width, rest = printf.Digits(next.spec.ParseFlags(format[1:]))
	if digits, ok := strings.CutPrefix(rest, "."); ok {
		next.spec.Prec, rest = printf.Digits(digits)
	}
	if rest == "" {
		p.fatal("error: %s at end of format string", format)
	}
	verb, rest := rest[0], rest[1:]
	literal := piece{text: format[:len(format)-len(rest)]}
	switch {
	case verb == '%':
		return piece{text: "%"}, rest
	case strings.IndexByte("{[(", verb) >= 0:
		p.fatal("error: the format directive `%%%c' is reserved for future use", verb)
	case strings.IndexByte("ABCT", verb) >= 0 && rest == "":
		p.c.Errorf("warning: format directive `%%%c' should be followed by another character", verb)
		return literal, rest
	case strings.IndexByte("ABCT", verb) >= 0:
		next.time, rest = rest[0], rest[1:]
	case strings.IndexByte("abcdDfFgGhHiklmMnpPsStuUyYZ", verb) < 0:
		p.c.Errorf("warning: unrecognized format directive `%%%c'", verb)
		return literal, rest
	}
	next.spec.Verb = verb
	return next, rest
}

func (f *finder) appendField(buf []byte, next piece, e *file) []byte {
	spec, m := next.spec, f.c.Meter
	switch spec.Verb {
	case 'd':
		return spec.AppendInt(m, buf, int64(e.depth))
	case 'm':
		spec.Verb = 'o'
		return spec.AppendUint(m, buf, uint64(filemode.Bits(e.Mode)))
	case 'S':
		spec.Verb = 'g'
		if e.Size == 0 {
			return spec.AppendFloat(m, buf, 1)
		}
		return spec.AppendFloat(m, buf, float64(fileutil.Usage(*e.Info))/float64(e.Size))
	case 'a', 'c', 't':
		return spec.AppendString(m, buf, f.formatTime(timeOf(e.Info, spec.Verb), "%a %b %e %T.%N0 %Y"))
	case 'A', 'C', 'T':
		return spec.AppendString(m, buf, f.formatTime(timeOf(e.Info, spec.Verb|0x20), timeLayout(next.time)))
	}
	return spec.AppendString(m, buf, f.field(spec.Verb, e))
}

func timeLayout(letter byte) string {
	switch letter {
	case '@':
		return "%s.%N0"
	case '+':
		return "%Y-%m-%d+%T.%N0"
	case 'S', 'T', 'X':
		return "%" + string(letter) + ".%N0"
	}
	return "%" + string(letter)
}

func (f *finder) formatTime(t time.Time, layout string) string {
	return timefmt.Format(f.c.Meter, layout, t.In(f.now.Location()))
}

func (f *finder) field(verb byte, e *file) string {
	switch verb {
	case 'p':
		return e.path()
	case 'P':
		return strings.TrimPrefix(e.path()[len(f.start):], "/")
	case 'H':
		return f.start
	case 'f':
		if e.depth == 0 && strings.HasSuffix(e.name, "/") {
			return fileutil.Join(e.base(), "")
		}
		return e.base()
	case 'h':
		path := fileutil.TrimSlashes(e.path())
		if slash := strings.LastIndexByte(path, '/'); slash >= 0 {
			return path[:slash]
		}
		return "."
	case 'l':
		if e.IsSymlink() {
			return fileutil.Readlink(f.c, e.path())
		}
		return ""
	case 'y':
		return string(typeLetter(e.Mode))
	case 'Y':
		return f.targetType(e)
	}
	return attribute(f.c, verb, e.Info)
}

func (f *finder) targetType(e *file) string {
	info, err := f.c.Stat(e.path())
	switch {
	case err == nil:
		return string(typeLetter(info.Mode))
	case fileutil.Missing(err):
		return "N"
	case errors.Is(err, vfs.ErrLoop):
		return "L"
	}
	return "?"
}

func attribute(c *tool.Call, verb byte, info *vfs.Info) string {
	switch verb {
	case 'b':
		return strconv.FormatInt(fileutil.Usage(*info)/512, 10)
	case 'k':
		return strconv.FormatInt(fileutil.Usage(*info)/1024, 10)
	case 's':
		return strconv.FormatInt(info.Size, 10)
	case 'D':
		return strconv.FormatUint(info.Device, 10)
	case 'i':
		return strconv.FormatUint(info.Inode, 10)
	case 'n':
		return strconv.Itoa(info.Links)
	case 'u':
		return fileutil.Owner(c, info.UID)
	case 'g':
		return fileutil.Owner(c, info.GID)
	case 'U':
		return strconv.Itoa(info.UID)
	case 'G':
		return strconv.Itoa(info.GID)
	case 'M':
		return filemode.String(info.Mode)
	case 'F':
		return fileSystemType
	}
	return ""
}

// longLine prints a file as -ls does.
func (f *finder) longLine(out *tool.Writer, e *file) {
	layout, size := "%b %e %H:%M", strconv.FormatInt(e.Size, 10)
	if age := elapsed(e.ModTime, f.now); age > 6*30*day || age < -60*minute {
		layout = "%b %e  %Y"
	}
	if major, minor := fileutil.DeviceNumbers(*e.Info); cmp.Or(major, minor) != 0 {
		size = strconv.Itoa(major) + ",   " + strconv.Itoa(minor)
	}
	out.Printf("%9d %6d %s %3d %-8s %-8s %8s %s %s", e.Inode, fileutil.Usage(*e.Info)/1024, filemode.String(e.Mode), e.Links,
		fileutil.Owner(f.c, e.UID), fileutil.Owner(f.c, e.GID), size, f.formatTime(e.ModTime, layout), fileutil.Escape(e.path(), ` "`, false))
	if e.IsSymlink() {
		out.String(" -> " + fileutil.Escape(fileutil.Readlink(f.c, e.path()), ` "`, false))
	}
	out.Byte('\n')
}
