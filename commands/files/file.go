package files

import (
	"cmp"
	"fmt"
	"io/fs"
	"strings"

	"github.com/vbash-dev/vbash/commands/files/internal/filetype"
	"github.com/vbash-dev/vbash/commands/internal/fileutil"
	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/text/chars"
	"github.com/vbash-dev/vbash/vfs"
)

var fileSpec = &tool.Spec{
	Name: "file", Summary: "Say what kind of data a file holds.", Usage: "[OPTION]... FILE...", Version: "file-5.44", Run: identify,
	Options: []tool.Option{
		{Spec: "-b, --brief", Help: "do not print the names"},
		{Spec: "-i, --mime", Help: "print the MIME type and the encoding"},
		{Spec: "--mime-type", Help: "print the MIME type"},
		{Spec: "--mime-encoding", Help: "print the encoding"},
		{Spec: "-L, --dereference", Help: "follow links"},
		{Spec: "-h, --no-dereference", Help: "do not follow links (the default)"},
		{Spec: "-E", Help: "fail on a file that is missing"},
		{Spec: "-f, --files-from=FILE", Help: "read names from FILE"},
		{Spec: "-F, --separator=TEXT", Help: "put TEXT, not a colon, after each name"},
		{Spec: "-N, --no-pad", Help: "do not align the answers"},
		{Spec: "-0, --print0", Help: "put NUL after each name"},
		{Spec: "-n, --no-buffer", Help: "no effect"},
		{Spec: "-p, --preserve-date", Help: "no effect"},
		{Spec: "-v, --version", Help: "show the version and exit"},
		{Spec: "-e, --exclude=TEST", Help: tool.Unsupported},
		{Spec: "--extension", Help: tool.Unsupported},
		{Spec: "-k, --keep-going", Help: tool.Unsupported},
		{Spec: "-m, --magic-file=FILE", Help: tool.Unsupported},
		{Spec: "-s, --special-files", Help: tool.Unsupported},
		{Spec: "-z, --uncompress", Help: tool.Unsupported},
	},
	Notes: "It knows text encodings, scripts, JSON, CSV, markup, and the common archives, images and documents.\n" +
		"Any other file is text or data.",
}

func identify(c *tool.Call) (status int) {
	names := c.Operands
	if list, ok := c.Lookup("f"); ok {
		data, err := c.ReadFile(list)
		if err != nil {
			return c.Errorf("Cannot open `%s' (%s)", list, vfs.Reason(err))
		}
		names = nil
		for line := range strings.Lines(string(data)) {
			c.Meter.Alloc(len(line) + 32)
			names = append(names, strings.TrimSuffix(line, "\n"))
		}
		names = append(names, c.Operands...)
	} else if len(names) == 0 {
		return c.UsageError("missing operand")
	}
	width := 0
	for _, name := range names {
		width = max(width, chars.Width(name))
	}
	for _, name := range names {
		if !c.Has("b") {
			printLabel(c, name, width)
		}
		kind, err := kindOf(c, name)
		switch mime, encoding := c.Has("i") || c.Has("mime-type"), c.Has("i") || c.Has("mime-encoding"); {
		case err != nil && c.Has("E"):
			c.Out.Printf("ERROR: cannot stat `%s' (%s)\n", name, vfs.Reason(err))
			status = 1
		case err != nil:
			c.Out.Printf("cannot open `%s' (%s)\n", name, vfs.Reason(err))
		case kind.MIME == "" || !mime && !encoding:
			c.Out.Line(kind.Description)
		case !mime:
			c.Out.Line(cmp.Or(kind.Charset, "binary"))
		case encoding && kind.Charset != "":
			c.Out.Line(kind.MIME + "; charset=" + kind.Charset)
		default:
			c.Out.Line(kind.MIME)
		}
	}
	return status
}

func printLabel(c *tool.Call, name string, width int) {
	if name == "-" {
		c.Out.String("/dev/stdin")
	} else {
		c.Out.String(name)
	}
	if c.Has("0") {
		c.Out.Byte(0)
	}
	c.Out.String(c.Value("F", ":") + " ")
	if !c.Has("N") {
		c.Out.Repeat(' ', width-chars.Width(name))
	}
}

func kindOf(c *tool.Call, name string) (filetype.Kind, error) {
	var info vfs.Info
	if name != "-" {
		var err error
		if info, err = fileutil.Stat(c, name, c.Last("L", "h") == "L"); err != nil {
			return filetype.Kind{}, err
		}
	}
	kind := inodeKind(c, name, info)
	if info.IsRegular() {
		kind = contentKind(c, name)
	}
	var marks string
	for i, bit := range []fs.FileMode{fs.ModeSetuid, fs.ModeSetgid, fs.ModeSticky} {
		if info.Mode&bit != 0 {
			marks += [...]string{"setuid, ", "setgid, ", "sticky, "}[i]
		}
	}
	if info.IsRegular() && marks != "" && info.Size > 0 {
		marks = strings.TrimSuffix(marks, ", ") + " , "
	}
	kind.Description = marks + kind.Description
	return kind, nil
}

func inodeKind(c *tool.Call, name string, info vfs.Info) filetype.Kind {
	description, mime := "socket", "socket"
	switch {
	case info.IsDir():
		description, mime = "directory", "directory"
	case info.IsSymlink():
		description, mime = "symbolic link to "+fileutil.Readlink(c, name), "symlink"
		if _, err := c.Stat(name); err != nil {
			return filetype.Kind{Description: "broken " + description, MIME: "inode/symlink"}
		}
	case info.Mode&fs.ModeNamedPipe != 0:
		description, mime = "fifo (named pipe)", "fifo"
	case info.Mode&fs.ModeDevice != 0:
		major, minor := fileutil.DeviceNumbers(info)
		description, mime = fmt.Sprintf("character special (%d/%d)", major, minor), "chardevice"
	}
	return filetype.Kind{Description: description, MIME: "inode/" + mime, Charset: "binary"}
}

func contentKind(c *tool.Call, name string) filetype.Kind {
	r, err := c.Open(name)
	if err != nil {
		return filetype.Kind{Description: "regular file, no read permission"}
	}
	defer r.Close()
	var head []byte
	c.Meter.Alloc(2 * filetype.Enough)
	defer c.Meter.Free(2 * filetype.Enough)
	for len(head) < filetype.Enough && r.Peek() != nil {
		head = append(head, r.Chunk()...)
	}
	if r.Err() != nil {
		return filetype.Kind{Description: fmt.Sprintf("ERROR: cannot read `%s' (%s)", name, vfs.Reason(r.Err()))}
	}
	return filetype.Identify(c.Meter, head, r.Peek() == nil)
}
