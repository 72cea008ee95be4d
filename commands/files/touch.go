package files

import (
	"cmp"
	"errors"
	"io/fs"
	"math"
	"strings"
	"time"

	"github.com/vbash-dev/vbash/commands/internal/fileutil"
	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/text/timefmt"
	"github.com/vbash-dev/vbash/vfs"
)

var touchSpec = &tool.Spec{
	Name: "touch", Summary: "Set the times of files, creating those that are missing.", Usage: "[OPTION]... FILE...", Run: touch,
	Options: []tool.Option{
		{Spec: "-a", Help: "set only the access time"},
		{Spec: "-c, --no-create", Help: "create no files"},
		{Spec: "-d, --date=STRING", Help: "use this time, as date -d reads it"},
		{Spec: "-f", Help: "no effect"},
		{Spec: "-h, --no-dereference", Help: "change links themselves, and create no files"},
		{Spec: "-m", Help: "set only the modification time"},
		{Spec: "-r, --reference=FILE", Help: "use the times of FILE"},
		{Spec: "-t STAMP", Help: "use the time [[CC]YY]MMDDhhmm[.ss]"},
		{Spec: "--time=WORD", Help: "set only atime or mtime"},
	},
}

func touch(c *tool.Call) int {
	accessed, modified := touchTimes(c)
	onlyAccess, onlyModify := c.Has("a"), c.Has("m")
	for _, word := range c.Values("time") {
		use := chooseAmong(c, "--time", word, "atime access use", "mtime modify") == "use"
		onlyAccess, onlyModify = onlyAccess || use, onlyModify || !use
	}
	attrs := vfs.Attrs{NoFollow: c.Has("h")}
	if onlyAccess || !onlyModify {
		attrs.AccessTime = &accessed
	}
	if onlyModify || !onlyAccess {
		attrs.ModTime = &modified
	}
	if len(c.Operands) == 0 {
		return c.UsageError("missing file operand")
	}
	return eachOperand(c, func(name string) int { return touchFile(c, name, attrs) })
}

func touchTimes(c *tool.Call) (accessed, modified time.Time) {
	now := fileutil.Now(c)
	invalid := func(text string) { c.Fatalf(1, "invalid date format %s", tool.QuoteText(text)) }
	if text, ok := c.Lookup("t"); ok {
		t, ok := timefmt.ParseStamp(text, now)
		if !ok {
			invalid(text)
		}
		if c.Has("d") || c.Has("r") {
			c.Exit(c.UsageError("cannot specify times from more than one source"))
		}
		return t, t
	}
	times := [2]time.Time{now, now}
	if name, ok := c.Lookup("r"); ok {
		info, err := fileutil.Stat(c, name, !c.Has("h"))
		if err != nil {
			c.Exit(fileutil.Fail(c, "failed to get attributes of", name, err))
		}
		times = [2]time.Time{info.AccessTime, info.ModTime}
	}
	if text, ok := c.Lookup("d"); ok {
		for i, base := range times {
			if times[i], ok = timefmt.Parse(c.Meter, text, base.In(now.Location())); !ok {
				invalid(text)
			}
		}
	}
	return times[0], times[1]
}

func touchFile(c *tool.Call, name string, attrs vfs.Attrs) int {
	if name == "-" {
		file, ok := c.Stdout.(interface{ Name() string })
		if !ok || file.Name() == "" {
			return 0 // A pipe has no times to set.
		}
		name = file.Name()
	}
	// Opening comes second, since it would load a lazy file and wait on a FIFO.
	_, err := fileutil.Stat(c, name, !attrs.NoFollow)
	switch {
	case errors.Is(err, fs.ErrNotExist) && c.Has("c"):
		return 0
	case err != nil && !attrs.NoFollow && !c.Has("c") && !strings.HasSuffix(name, "/"):
		f, err := c.OpenFile(name, vfs.Write|vfs.Create)
		if err != nil {
			return fileutil.Fail(c, "cannot touch", name, err)
		}
		if err := f.Close(); err != nil {
			return fileutil.Fail(c, "failed to close", name, err)
		}
		if len(c.Flags) == 0 {
			return 0
		}
	}
	if err := vfs.SetAttrs(c.Ctx, c.FS, c.Path(name), attrs); errors.Is(err, vfs.ErrReadOnly) {
		return fileutil.Fail(c, "cannot touch", name, err)
	} else if err != nil {
		return fileutil.Fail(c, "setting times of", name, err)
	}
	return 0
}

var truncateSpec = &tool.Spec{
	Name: "truncate", Summary: "Shrink or extend files to a size.", Usage: "OPTION... FILE...", Run: truncate,
	Options: []tool.Option{
		{Spec: "-c, --no-create", Help: "create no files"},
		{Spec: "-o, --io-blocks", Help: "count SIZE in blocks of 4096 bytes"},
		{Spec: "-r, --reference=FILE", Help: "start from the size of FILE"},
		{Spec: "-s, --size=SIZE", Help: "the size, or after one of + - < > / % a change"},
	},
}

func truncate(c *tool.Call) int {
	text, sized := c.Lookup("s")
	op, amount := byte('+'), int64(0)
	if sized {
		op, amount = truncateSize(c, text)
	}
	reference, referred := c.Lookup("r")
	switch {
	case !sized && !referred:
		return c.UsageError("you must specify either ‘--size’ or ‘--reference’")
	case referred && op == '=':
		return c.UsageError("you must specify a relative ‘--size’ with ‘--reference’")
	case !sized && c.Has("o"):
		return c.UsageError("‘--io-blocks’ was specified but ‘--size’ was not")
	case len(c.Operands) == 0:
		return c.UsageError("missing file operand")
	}
	base, err := c.Stat(reference)
	if referred && err != nil {
		return fileutil.Fail(c, "cannot stat", reference, err)
	}
	flag := vfs.Write | vfs.Create
	if c.Has("c") {
		flag = vfs.Write
	}
	return eachOperand(c, func(name string) int {
		f, err := c.OpenFile(name, flag)
		if c.Has("c") && errors.Is(err, fs.ErrNotExist) {
			return 0
		} else if err != nil {
			return c.Errorf("cannot open %s for writing: %s", tool.Quote(name), vfs.Reason(err))
		}
		if !referred {
			base = tool.StreamInfo(f)
		}
		size := resize(base.Size, op, amount)
		if err := cmp.Or(f.Truncate(size), f.Close()); err != nil {
			return c.Errorf("failed to truncate %s at %d bytes: %s", tool.Quote(name), size, vfs.Reason(err))
		}
		return 0
	})
}

func truncateSize(c *tool.Call, text string) (op byte, amount int64) {
	op, digits := '=', strings.TrimLeft(text, " \t")
	if digits != "" && strings.IndexByte("+-<>/%", digits[0]) >= 0 {
		op, digits = digits[0], strings.TrimLeft(digits[1:], " \t")
	}
	amount, err := fileutil.ParseSize(digits)
	switch {
	case errors.Is(err, fileutil.ErrTooLarge), c.Has("o") && amount > math.MaxInt64/fileutil.BlockSize:
		c.Fatalf(1, "Invalid number: %s: Value too large for defined data type", tool.QuoteText(text))
	case err != nil:
		c.Fatalf(1, "Invalid number: %s", tool.QuoteText(text))
	case amount == 0 && (op == '/' || op == '%'):
		c.Fatalf(1, "division by zero")
	case c.Has("o"):
		amount *= fileutil.BlockSize
	}
	return op, amount
}

func resize(size int64, op byte, amount int64) int64 {
	switch op {
	case '+':
		return size + min(amount, math.MaxInt64-size)
	case '-':
		return max(size-amount, 0)
	case '<':
		return min(size, amount)
	case '>':
		return max(size, amount)
	case '/':
		return size / amount * amount
	case '%':
		return fileutil.CeilDiv(size, amount) * amount
	}
	return amount
}
