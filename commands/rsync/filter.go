package rsync

import (
	"path"
	"regexp"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/fileutil"
	"github.com/vbash-dev/vbash/internal/text/regex"
	"github.com/vbash-dev/vbash/vfs"
)

// rule includes or excludes the names that match. A directory's name is matched with a slash at its end.
type rule struct {
	include bool
	re      *regex.Regexp

	// A rule of the form ":- NAME" has no pattern. It stands for those in each directory's file of that name.
	file        string
	byDirectory map[string][]rule
}

func (t *transfer) readRules() {
	for _, flag := range t.Flags {
		switch flag.Name {
		case "include", "exclude":
			t.addRule(flag.Value, flag.Name == "include")
		case "include-from", "exclude-from":
			for _, line := range t.readList(flag.Value) {
				t.addRule(line, flag.Name == "include-from")
			}
		case "f":
			kind, pattern, _ := strings.Cut(flag.Value, " ")
			if kind == ":-" || kind == "dir-merge,-" {
				t.rules = append(t.rules, rule{file: pattern, byDirectory: map[string][]rule{}})
				continue
			}
			if kind != "+" && kind != "-" && kind != "include" && kind != "exclude" {
				t.Fatalf(usageError, "the filter rule '%s' is not supported", flag.Value)
			}
			t.addRule(pattern, kind == "+" || kind == "include")
		}
	}
}

// readList returns a file's lines, without the empty ones and the comments.
func (t *transfer) readList(name string) (lines []string) {
	data, err := t.ReadFile(name)
	if err != nil {
		t.Fatalf(ioError, "failed to open %s: %s", name, vfs.Reason(err))
	}
	t.Meter.Alloc(len(data))
	end := "\n"
	if t.Has("from0") {
		end = "\x00"
	}
	for line := range strings.SplitSeq(string(data), end) {
		t.Meter.Check()
		line = strings.TrimRight(line, "\r\n")
		if line != "" && line[0] != '#' && line[0] != ';' {
			t.Meter.Alloc(32)
			lines = append(lines, line)
		}
	}
	return lines
}

func (t *transfer) addRule(pattern string, include bool) {
	if strings.HasPrefix(pattern, "+ ") || strings.HasPrefix(pattern, "- ") {
		pattern, include = pattern[2:], pattern[0] == '+'
	}
	t.rules = append(t.rules, t.compile(pattern, include))
}

// readDirectoryRules reads the files of patterns in a directory of the source, whose path in the destination is name.
func (t *transfer) readDirectoryRules(source, name string) {
	for _, r := range t.rules {
		if r.file == "" {
			continue
		}
		if _, err := t.Stat(fileutil.Join(source, r.file)); err == nil {
			for _, pattern := range t.readList(fileutil.Join(source, r.file)) {
				r.byDirectory[name] = append(r.byDirectory[name], t.compile(pattern, false))
			}
		}
	}
}

func (t *transfer) compile(pattern string, include bool) rule {
	t.Meter.Check()
	t.Meter.Room(8 * len(pattern))
	re, err := regex.Compile(translate(pattern), regex.Perl, regex.Bytes|regex.DotAll)
	if err != nil {
		t.Fatalf(usageError, "bad pattern '%s': %s", pattern, err)
	}
	t.Meter.Alloc(re.Size())
	return rule{include: include, re: re}
}

// translate turns a pattern into a regular expression for paths that start with a slash.
func translate(pattern string) string {
	var b strings.Builder
	if strings.HasPrefix(pattern, "/") {
		b.WriteString(`\A`)
	} else {
		pattern = "/" + strings.TrimPrefix(pattern, "**/")
	}
	end := `/?\z`
	if dir, ok := strings.CutSuffix(pattern, "/***"); ok {
		pattern, end = dir, "/"
	} else if dir, ok := strings.CutSuffix(pattern, "/"); ok {
		pattern, end = dir, `/\z`
	}
	for pattern != "" {
		piece, size := regexp.QuoteMeta(pattern[:1]), 1
		switch {
		case strings.HasPrefix(pattern, "**"):
			piece, size = ".*", 2
		case pattern[0] == '*':
			piece = "[^/]*"
		case pattern[0] == '?':
			piece = "[^/]"
		case pattern[0] == '[' && strings.Contains(pattern, "]"):
			size = strings.IndexByte(pattern, ']') + 1
			piece = strings.Replace(pattern[:size], "[!", "[^", 1)
		case pattern[0] == '\\' && len(pattern) > 1:
			piece, size = regexp.QuoteMeta(pattern[1:2]), 2
		}
		b.WriteString(piece)
		pattern = pattern[size:]
	}
	// A name is never empty, so "dir/*" does not match "dir/".
	return b.String() + "(?<!/)" + end
}

func (t *transfer) excluded(name string, info vfs.Info) bool {
	for _, r := range t.rules {
		if t.matches(r, name, info) {
			return !r.include
		}
	}
	return false
}

func (t *transfer) matches(r rule, name string, info vfs.Info) bool {
	t.Meter.Check()
	if r.re != nil {
		return r.re.MatchString(t.Meter, "/"+shown(name, info))
	}
	for dir := name; dir != "."; {
		dir = path.Dir(dir)
		for _, inner := range r.byDirectory[dir] {
			if t.matches(inner, strings.TrimPrefix(name, dir+"/"), info) {
				return true
			}
		}
	}
	return false
}

// shown gives a directory's name a slash at its end.
func shown(name string, info vfs.Info) string {
	if info.IsDir() {
		return name + "/"
	}
	return name
}
