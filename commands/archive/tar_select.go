package archive

import (
	"bytes"
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/fileutil"
	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/text/glob"
	"github.com/vbash-dev/vbash/vfs"
)

// selection is what tar's names and positional options choose.
type selection struct {
	names    []*operand
	excludes []matcher
	current  position // after the last argument
	trailing []string // the options that came after the last name
}

// position is the state of the options that apply to the arguments after them.
type position struct {
	dir                      string
	excludes                 int    // how many apply
	anchored, wildcards      string // "", "yes" or "no"
	flags                    glob.Flags
	flat, nulNames, verbatim bool
}

type operand struct {
	position
	matcher matcher
	name    string
	found   bool
}

// matcher matches a name, or any directory that leads to it.
type matcher struct {
	pattern, below *glob.Pattern
	anchored       bool
}

func (t *tarRun) newMatcher(text string, anchored, wildcards bool) matcher {
	if !wildcards {
		text = string(glob.AppendQuoted(nil, text))
	}
	m := matcher{pattern: fileutil.CompileGlob(t.c, text, t.current.flags), anchored: anchored}
	if !t.current.flat {
		m.below = fileutil.CompileGlob(t.c, text+"/", t.current.flags)
	}
	return m
}

func (t *tarRun) matches(m matcher, name string) bool {
	for more := true; more; more = more && !m.anchored {
		t.c.Meter.Check()
		if m.pattern.Match(t.c.Meter, name) || m.below != nil && m.below.Prefix(t.c.Meter, name, false) >= 0 {
			return true
		}
		_, name, more = strings.Cut(name, "/")
	}
	return false
}

func (t *tarRun) excluded(name string, count int) bool {
	return slices.ContainsFunc(t.excludes[:count], func(m matcher) bool { return t.matches(m, name) })
}

func (t *tarRun) writes() bool { return t.mode == "c" || t.mode == "r" || t.mode == "u" }

func (t *tarRun) readSelection() {
	c, done := t.c, 0
	for _, f := range c.Flags {
		for ; done < f.Operands; done++ {
			t.addName(c.Operands[done])
		}
		t.positional(f.Name, f.Value)
	}
	for _, name := range c.Operands[done:] {
		t.addName(name)
	}
}

func (t *tarRun) addName(name string) {
	t.c.Meter.Alloc(len(name) + entryCost)
	t.current.excludes, t.trailing = len(t.excludes), nil
	o := &operand{position: t.current, name: name}
	if !t.writes() {
		o.matcher = t.newMatcher(fileutil.TrimSlashes(name), o.anchored != "no", o.wildcards == "yes")
	}
	t.names = append(t.names, o)
}

func (t *tarRun) exclude(patterns ...string) {
	for _, pattern := range patterns {
		t.excludes = append(t.excludes, t.newMatcher(pattern, t.current.anchored == "yes", t.current.wildcards != "no"))
	}
}

func (t *tarRun) positional(name, value string) {
	p := &t.current
	switch name {
	case "T":
		t.readLines(value, "Cannot stat: ", t.addListed)
		return
	case "C":
		p.dir = under(p.dir, value)
	case "exclude":
		t.exclude(value)
	case "X":
		t.readLines(value, "", func(line string) { t.exclude(line) })
	case "exclude-vcs":
		t.exclude("CVS", ".cvsignore", "RCS", "SCCS", ".git", ".gitignore", ".gitattributes", ".gitmodules", ".svn", ".arch-ids", "{arch}",
			"=RELEASE-ID", "=meta-update", "=update", ".bzr", ".bzrignore", ".bzrtags", ".hg", ".hgignore", ".hgtags", "_darcs")
	case "exclude-backups":
		t.exclude(".#*", "*~", "#*#")
		return
	case "anchored":
		p.anchored = "yes"
	case "no-anchored":
		p.anchored = "no"
	case "wildcards":
		p.wildcards = "yes"
	case "no-wildcards":
		p.wildcards = "no"
	case "wildcards-match-slash":
		p.flags &^= glob.Pathname
	case "no-wildcards-match-slash":
		p.flags |= glob.Pathname
	case "ignore-case":
		p.flags |= glob.Fold
	case "no-ignore-case":
		p.flags &^= glob.Fold
	case "recursion", "no-recursion":
		p.flat = name != "recursion"
	case "null":
		p.nulNames, p.verbatim = true, true
	case "verbatim-files-from":
		p.verbatim = true
	default:
		return
	}
	option := "--" + name
	if len(name) == 1 {
		option = option[1:]
	}
	if value != "" {
		option += " " + tool.QuoteText(value)
	}
	t.trailing = append(t.trailing, option)
}

// under returns the path of a name that is relative to dir.
func under(dir, name string) string {
	if name == "" || name[0] == '/' {
		return name
	}
	return fileutil.Join(dir, name)
}

func (t *tarRun) readLines(file, failure string, use func(line string)) {
	r, err := t.c.Open(file)
	if err != nil {
		t.fatal("%s: %s%s", t.quoteColon(file), failure, vfs.Reason(err))
	}
	defer r.Close()
	end := byte('\n')
	if t.current.nulNames && failure != "" {
		end = 0
	}
	for line := r.Line(end); line != nil; line = r.Line(end) {
		line = tool.Chomp(line, end)
		if end != 0 && failure != "" && bytes.IndexByte(line, 0) >= 0 {
			t.c.Errorf("%s: file name read contains nul character", t.quoteColon(file))
			for name := range bytes.FieldsFuncSeq(line, func(r rune) bool { return r == 0 }) {
				use(string(name))
			}
			end = 0
		} else if len(line) > 0 {
			use(string(line))
		}
	}
	if r.Err() != nil {
		t.fatal("%s: Cannot read: %s", t.quoteColon(file), vfs.Reason(r.Err()))
	}
}

// addListed adds a line of -T, which may also be an option.
func (t *tarRun) addListed(line string) {
	if t.current.verbatim || !strings.HasPrefix(line, "-") {
		t.addName(line)
	} else if dir, ok := strings.CutPrefix(line, "-C"); ok && dir != "" {
		t.positional("C", strings.TrimSpace(dir))
	} else {
		t.fatal("the option %s in a file list is not supported", tool.QuoteText(line))
	}
}

// wanted reports whether a member was asked for, and under which directory.
func (t *tarRun) wanted(name string) (dir string, ok bool) {
	name, dir, ok = fileutil.TrimSlashes(name), t.current.dir, len(t.names) == 0 && !t.c.Has("T")
	for _, o := range slices.Backward(t.names) {
		if t.matches(o.matcher, name) {
			o.found, dir, ok = true, o.dir, true
		}
	}
	return dir, ok && !t.excluded(name, len(t.excludes))
}

func (t *tarRun) reportUnused() {
	if t.writes() {
		if len(t.trailing) > 0 && len(t.names) > 0 {
			t.errorf("The following options were used after any non-optional arguments in archive create or update mode.  " +
				"These options are positional and affect only arguments that follow them.  Please, rearrange them properly.")
			for _, option := range t.trailing {
				t.errorf("%s has no effect", option)
			}
		}
		return
	}
	hinted := false
	for _, o := range t.names {
		if !o.found && !hinted && o.wildcards == "" && strings.ContainsAny(o.name, "*?[") {
			hinted = true
			t.c.Errorf("Pattern matching characters used in file names")
			t.c.Errorf("Use --wildcards to enable pattern matching, or --no-wildcards to suppress this warning")
		}
		if !o.found {
			t.errorf("%s: Not found in archive", t.quoteColon(o.name))
		}
	}
}

// enter ends the run unless the directory that -C named is there.
func (t *tarRun) enter(dir string) {
	if dir != "" {
		if _, err := t.c.Stat(dir + "/."); err != nil {
			t.fatal("%s: Cannot open: %s", t.quoteColon(dir), vfs.Reason(err))
		}
	}
}
