package find

import (
	"cmp"
	"io/fs"
	"strconv"
	"strings"
	"time"

	"github.com/vbash-dev/vbash/commands/internal/fileutil"
	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/system/filemode"
	"github.com/vbash-dev/vbash/internal/text/glob"
	"github.com/vbash-dev/vbash/internal/text/regex"
	"github.com/vbash-dev/vbash/internal/text/timefmt"
	"github.com/vbash-dev/vbash/vfs"
)

func (p *parser) nameTest(name string) test {
	c := p.c
	switch name {
	case "-name", "-iname":
		pattern := p.pattern(p.argument())
		return func(e *file) bool { return pattern.Match(c.Meter, e.base()) }
	case "-path", "-ipath", "-wholename", "-iwholename":
		text := p.argument()
		if len(text) > 1 && strings.HasSuffix(text, "/") {
			c.Errorf("warning: %s %s will not match anything because it ends with /.", name, text)
		}
		pattern := p.pattern(text)
		return func(e *file) bool { return pattern.Match(c.Meter, e.path()) }
	case "-lname", "-ilname":
		pattern := p.pattern(p.argument())
		return func(e *file) bool { return e.IsSymlink() && pattern.Match(c.Meter, fileutil.Readlink(c, e.path())) }
	case "-regex", "-iregex":
		re := p.regex(p.argument())
		return func(e *file) bool {
			start, end, ok := re.FindString(c.Meter, e.path(), 0)
			return ok && start == 0 && end == len(e.path())
		}
	}
	return nil
}

func (p *parser) pattern(text string) *glob.Pattern {
	var flags glob.Flags
	if p.previous[1] == 'i' {
		flags = glob.Fold
	}
	if !p.c.UTF8() {
		flags |= glob.Bytes
	}
	p.c.Meter.Alloc(budget.Mul(len(text), glob.NodeCost))
	return glob.Compile(text, flags)
}

var regexTypes = []string{
	"findutils-default", "ed", "emacs", "gnu-awk", "grep", "posix-awk", "awk", "posix-basic", "posix-egrep", "egrep",
	"posix-extended", "posix-minimal-basic", "sed",
}

func (p *parser) regex(text string) *regex.Regexp {
	source, syntax := text, regex.Basic
	switch p.regexSyntax {
	case "", "findutils-default", "emacs":
		source = regex.FromEmacs(text)
	case "gnu-awk", "posix-awk", "awk", "posix-egrep", "egrep", "posix-extended":
		syntax = regex.Extended
	}
	var flags regex.Flags
	if p.previous[1] == 'i' {
		flags = regex.IgnoreCase
	}
	if !p.c.UTF8() {
		flags |= regex.Bytes
	}
	re, err := regex.Compile(source, syntax, flags)
	if err != nil {
		p.fatal("failed to compile regular expression '%s': %s", text, err)
	}
	return re
}

func (p *parser) fileTest(name string) test {
	switch name {
	case "-true":
		return always
	case "-false":
		return func(*file) bool { return false }
	case "-type":
		letters := p.types()
		return func(e *file) bool { return strings.IndexByte(letters, typeLetter(e.Mode)) >= 0 }
	case "-xtype":
		letters := p.types()
		return func(e *file) bool {
			info, err := p.describe(e.path(), !p.followAll)
			if err != nil {
				p.fail(e.path(), err)
			}
			return err == nil && strings.IndexByte(letters, typeLetter(info.Mode)) >= 0
		}
	case "-empty":
		return p.empty
	case "-size":
		return p.size(p.argument())
	case "-links":
		return p.count(func(e *file) int64 { return int64(e.Links) })
	case "-inum":
		return p.count(func(e *file) int64 { return int64(e.Inode) })
	case "-samefile":
		other := p.argument()
		info := p.reference(other)
		return func(e *file) bool { return fileutil.Same(p.c, e.path(), *e.Info, other, info) }
	case "-fstype":
		matches := p.argument() == fileSystemType
		return func(*file) bool { return matches }
	}
	return nil
}

const fileSystemType = "tmpfs"

func typeLetter(mode fs.FileMode) byte {
	if mode.IsRegular() {
		return 'f'
	}
	return filemode.Type(mode)
}

func (p *parser) types() string {
	list, option := p.argument(), p.previous
	if list == "" {
		p.fatal("Arguments to %s should contain at least one letter", option)
	}
	for i := range len(list) {
		switch letter := list[i]; {
		case i%2 == 1 && letter != ',':
			p.fatal("Must separate multiple arguments to %s using: ','", option)
		case i%2 == 1 && i == len(list)-1:
			p.fatal("Last file type in list argument to %s is missing, i.e., list is ending on: ','", option)
		case i%2 == 1:
		case strings.IndexByte("bcdflps", letter) < 0:
			p.fatal("Unknown argument to %s: %s", option, list[i:i+1])
		case strings.IndexByte(list[:i], letter) >= 0:
			p.fatal("Duplicate file type '%c' in the argument list to %s.", letter, option)
		}
	}
	return list
}

func (f *finder) empty(e *file) bool {
	if !e.IsDir() {
		return e.IsRegular() && e.Size == 0
	}
	entries, err := f.c.ReadDir(e.path())
	if err != nil {
		f.fail(e.path(), err)
	}
	return err == nil && len(entries) == 0
}

func (p *parser) reference(name string) vfs.Info {
	info, err := p.describe(name, p.followOperands)
	if err != nil {
		p.fail(name, err)
		p.c.Exit(1)
	}
	return info
}

// cutSign splits +N, -N or N into the wanted result of a comparison with N, and N.
func cutSign(arg string) (order int, number string) {
	if rest, ok := strings.CutPrefix(arg, "+"); ok {
		return 1, rest
	} else if rest, ok := strings.CutPrefix(arg, "-"); ok {
		return -1, rest
	}
	return 0, arg
}

func (p *parser) count(of func(*file) int64) test {
	arg := p.argument()
	order, digits := cutSign(arg)
	n, err := strconv.ParseUint(digits, 10, 63)
	if err != nil {
		p.invalid(arg)
	}
	return func(e *file) bool { return cmp.Compare(of(e), int64(n)) == order }
}

func (p *parser) size(arg string) test {
	if arg == "" {
		p.fatal("invalid null argument to -size")
	}
	order, digits := cutSign(arg)
	unit, last := int64(512), arg[len(arg)-1:]
	if i := strings.Index("cwbkMG", last); i >= 0 {
		unit, digits = [...]int64{1, 2, 512, 1 << 10, 1 << 20, 1 << 30}[i], digits[:len(digits)-1]
	} else if last < "0" || last > "9" {
		p.fatal("invalid -size type `%s'", last)
	}
	n, err := strconv.ParseUint(digits, 10, 63)
	if err != nil {
		p.fatal("Invalid argument `%s' to -size", arg)
	}
	return func(e *file) bool { return cmp.Compare(fileutil.CeilDiv(e.Size, unit), int64(n)) == order }
}

func (p *parser) ownerTest(name string) test {
	owner := func(e *file) int64 { return int64(e.UID) }
	if strings.Contains(name, "g") {
		owner = func(e *file) int64 { return int64(e.GID) }
	}
	switch name {
	case "-uid", "-gid":
		return p.count(owner)
	case "-user", "-group":
		arg := p.argument()
		id, ok := fileutil.ParseOwner(p.c, arg)
		if !ok && name == "-user" {
			p.fatal("%s is not the name of a known user", tool.QuoteText(arg))
		} else if !ok {
			p.fatal("%s is not the name of an existing group", tool.QuoteText(arg))
		}
		return func(e *file) bool { return owner(e) == int64(id) }
	case "-nouser", "-nogroup":
		return func(e *file) bool {
			_, named := fileutil.OwnerName(p.c, int(owner(e)))
			return !named
		}
	case "-perm":
		return p.permissions(p.argument())
	case "-readable":
		return p.access(fileutil.Read)
	case "-writable":
		return p.access(fileutil.Write)
	case "-executable":
		return p.access(fileutil.Execute)
	}
	return nil
}

func (f *finder) access(kind fs.FileMode) test {
	return func(e *file) bool {
		info, err := f.c.Stat(e.path())
		return err == nil && fileutil.Can(info, kind)
	}
}

func (p *parser) permissions(arg string) test {
	how, text := byte('='), arg
	if strings.HasPrefix(arg, "-") || strings.HasPrefix(arg, "/") {
		how, text = arg[0], arg[1:]
	}
	change, ok := filemode.Parse(text)
	if !ok || len(arg) > 1 && arg[0] == '+' && arg[1] >= '0' && arg[1] <= '7' {
		p.fatal("invalid mode %s", tool.QuoteText(arg))
	}
	if how == '/' && change.Apply(fs.ModeDir, 0) == 0 {
		p.c.Errorf("warning: you have specified a mode pattern %s (which is equivalent to /000). The meaning of -perm /000 has now been changed "+
			"to be consistent with -perm -000; that is, while it used to match no files, it now matches all files.", arg)
		return always
	}
	forFiles, forDirs := change.Apply(0, 0), change.Apply(fs.ModeDir, 0)
	return func(e *file) bool {
		wanted := forFiles
		if e.IsDir() {
			wanted = forDirs
		}
		switch how {
		case '-':
			return e.Mode&wanted == wanted
		case '/':
			return e.Mode&wanted != 0
		}
		return filemode.Perm(e.Mode) == wanted
	}
}

// timeOf returns the time that the letter a, c or m names.
func timeOf(info *vfs.Info, letter byte) time.Time {
	switch letter {
	case 'a':
		return info.AccessTime
	case 'c':
		return info.ChangeTime
	}
	return info.ModTime
}

const (
	minute = 60
	day    = 24 * 60 * minute
)

// elapsed is to.Sub(from) in seconds, without a Duration's bound of 292 years.
func elapsed(from, to time.Time) float64 {
	return float64(to.Unix()-from.Unix()) + float64(to.Nanosecond()-from.Nanosecond())/1e9
}

func (p *parser) timeTest(name string) test {
	end := p.dayEnd
	age := func(e *file) float64 { return elapsed(timeOf(e.Info, name[1]), end) }
	switch name {
	case "-atime", "-ctime", "-mtime":
		order, n := p.amount()
		if order < 0 {
			return ageTest(age, order, n*day+1, day)
		}
		return ageTest(age, order, (n+1)*day, day)
	case "-amin", "-cmin", "-mmin":
		order, n := p.amount()
		return ageTest(age, order, n*minute, minute)
	case "-used":
		order, n := p.amount()
		used := ageTest(func(e *file) float64 { return elapsed(e.ChangeTime, e.AccessTime) }, order, n*day, day)
		return func(e *file) bool { return !e.AccessTime.Before(e.ChangeTime) && used(e) }
	case "-newer":
		return p.newer('m', 'm')
	case "-anewer", "-cnewer":
		return p.newer(name[1], 'm')
	}
	letters, ok := strings.CutPrefix(name, "-newer")
	if !ok || len(letters) != 2 {
		return nil
	}
	if strings.Contains(letters, "B") {
		p.c.Errorf("This system does not provide a way to find the birth time of a file.")
	}
	if !strings.Contains("acm", letters[:1]) || !strings.Contains("acmt", letters[1:]) {
		p.fatal("invalid predicate `%s'", name)
	}
	return p.newer(letters[0], letters[1])
}

func (p *parser) amount() (order int, n float64) {
	arg := p.argument()
	order, number := cutSign(arg)
	n, err := strconv.ParseFloat(number, 64)
	if err != nil || strings.Trim(number, "0123456789.eE+") != "" {
		p.invalid(arg)
	}
	return order, n
}

// ageTest compares an age with a limit. To be equal is to lie in the window just under it.
func ageTest(age func(*file) float64, order int, limit, window float64) test {
	if order != 0 {
		return func(e *file) bool { return cmp.Compare(age(e), limit) == order }
	}
	return func(e *file) bool { return age(e) < limit && age(e) >= limit-window }
}

func (p *parser) newer(which, than byte) test {
	arg := p.argument()
	var limit time.Time
	if than == 't' {
		var ok bool
		if limit, ok = timefmt.Parse(p.c.Meter, arg, p.now); !ok {
			p.fatal("I cannot figure out how to interpret %s as a date or time", tool.QuoteText(arg))
		}
	} else {
		limit = timeOf(new(p.reference(arg)), than)
	}
	return func(e *file) bool { return timeOf(e.Info, which).After(limit) }
}
