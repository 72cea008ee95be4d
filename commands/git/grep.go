package git

import (
	"bytes"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/vbash-dev/vbash/commands/git/internal/store"
	"github.com/vbash-dev/vbash/internal/text/linediff"
	"github.com/vbash-dev/vbash/internal/text/regex"
	"github.com/vbash-dev/vbash/vfs"
)

const grepOptions = colorOption + `
-e PATTERN  a pattern
-f FILE  read patterns from FILE
--and  a line must match the patterns on both sides
--or  it must match either, as by default
--not  it must not match the next pattern
--all-match  a file must have a line for every pattern
-G, --basic-regexp  patterns are basic expressions, as by default
-E, --extended-regexp  they are extended ones
-F, --fixed-strings  they are plain text
-P, --perl-regexp  they are Perl's
-i, --ignore-case  ignore case
-w, --word-regexp  match whole words
-v, --invert-match  select the lines that do not match
-n, --line-number  show line numbers
--column  show the column of the first match
-h  show no file names
-H  show them, as by default
--full-name  show paths from the top
-l, --files-with-matches, --name-only  show only the files that match
-L, --files-without-match  show only those that do not
-c, --count  count the lines that match
-o, --only-matching  show only the matches
-m, --max-count=N  stop after N lines of a file
-A, --after-context=N  show N lines after a match
-B, --before-context=N  show N lines before it
-C, --context=N  show N lines on both sides
-NUM  the same
-p, --show-function  show the line that starts the function
-W, --function-context  show the whole function
--heading  show a file's name once, above its lines
--break  put an empty line between files
-a, --text  treat all files as text
-I  pass over binary files
-r, --recursive  go into directories, as by default
--max-depth=N  go at most N directories down
--cached  search the index
--untracked  search untracked files too
--exclude-standard  with --untracked, pass over ignored files, as by default
-z, --null  end names with NUL
-q, --quiet  print nothing`

// term is a pattern that a line must match, or must not.
type term struct {
	re      *regex.Regexp
	negated bool
}

// grepper searches files. A line matches if it satisfies all the terms of one alternative.
type grepper struct {
	git            *git
	alternatives   [][]term
	before, after  int
	found, printed bool
}

func (g *git) grep() int {
	s := &grepper{git: g}
	args, paths := g.splitRevisions(s.readPatterns())
	around := g.number(choose(g.has("NUM"), "NUM", "context"), 0)
	s.before, s.after = g.number("before-context", around), g.number("after-context", around)
	spec := g.pathspecHere(paths)
	for _, rev := range args {
		for _, f := range g.repo.Files(g.need(store.TreeKind, rev, "unable to resolve revision: %s"), spec.filter) {
			s.searchFile(rev+":", f.Path, func() []byte { return choose(f.Mode.IsRegular(), g.content(f), nil) })
		}
	}
	if len(args) == 0 {
		g.require(inWorkTree)
		s.searchTracked(spec)
	}
	return choose(s.found, 0, 1)
}

// readPatterns compiles the patterns, and returns the operands that are left.
func (s *grepper) readPatterns() []string {
	flags := choose(s.git.has("ignore-case"), regex.IgnoreCase, 0) | choose(s.git.has("word-regexp"), regex.WholeWord, 0) | regex.Multiline
	joined, negated := false, false
	add := func(pattern string) {
		t := term{s.git.compile(pattern, s.git.syntax(regex.Basic), flags|regex.List), negated}
		if n := len(s.alternatives); joined && n > 0 {
			s.alternatives[n-1] = append(s.alternatives[n-1], t)
		} else {
			s.alternatives = append(s.alternatives, []term{t})
		}
		joined, negated = false, false
	}
	for _, flag := range s.git.Flags {
		joined, negated = joined || flag.Name == "and", negated != (flag.Name == "not")
		if flag.Name == "e" {
			add(flag.Value)
		} else if flag.Name == "f" {
			add(strings.TrimSuffix(string(s.git.input(flag.Value)), "\n"))
		}
	}
	if slices.Contains(s.git.Operands, "(") && len(s.alternatives) > 0 {
		s.git.die("parentheses between patterns are not supported")
	}
	if len(s.alternatives) > 0 {
		return s.git.Operands
	}
	if len(s.git.args()) == 0 {
		s.git.die("no pattern given")
	}
	add(s.git.args()[0])
	if len(s.git.Operands) > 0 {
		return s.git.Operands[1:]
	}
	operands := s.git.paths[1:] // The -- only shielded the pattern.
	s.git.paths, s.git.dashes = nil, false
	if at := slices.Index(operands, "--"); at >= 0 {
		operands, s.git.paths, s.git.dashes = operands[:at], operands[at+1:], true
	}
	return operands
}

func (s *grepper) searchTracked(spec pathspec) {
	names := s.git.trackedPaths(spec)
	if s.git.has("untracked") {
		others, _ := s.git.untracked(search{spec: spec, noIgnores: s.git.has("no-exclude-standard")})
		names = append(names, others...)
		slices.Sort(names)
	}
	for _, name := range names {
		if s.git.has("cached") {
			s.searchFile("", name, func() []byte { return s.git.content(s.git.index().At(name, 0).File) })
		} else if info, exists := s.git.lstat(name); exists && info.IsRegular() {
			s.searchFile("", name, func() []byte { return s.readListed(name) })
		}
	}
}

func (s *grepper) readListed(name string) []byte {
	r, err := s.git.OpenListed(s.git.abs(name))
	if err != nil {
		s.git.errorf("failed to read '%s': %s", name, vfs.Reason(err))
		return nil
	}
	defer r.Close()
	return r.All()
}

func (s *grepper) satisfies(terms []term, line []byte) bool {
	line = bytes.TrimSuffix(line, []byte("\n"))
	return !slices.ContainsFunc(terms, func(t term) bool { return t.re.Match(s.git.Meter, line) == t.negated })
}

// matchingLines returns the numbers of the lines that are selected.
func (s *grepper) matchingLines(text linediff.Text) (lines []int) {
	used, most := make([]bool, len(s.alternatives)), s.git.number("max-count", -1)
	for i := 0; i < text.Len() && len(lines) != most; i++ {
		matches := false
		for n, terms := range s.alternatives {
			if s.satisfies(terms, text.Line(i)) {
				matches, used[n] = true, true
			}
		}
		if matches != s.git.has("invert-match") {
			lines = append(lines, i)
		}
	}
	return choose(s.git.has("all-match") && slices.Contains(used, false), nil, lines)
}

func (s *grepper) searchFile(rev, name string, read func() []byte) {
	depth := s.git.number("max-depth", choose(s.git.has("no-recursive"), 0, -1))
	if depth >= 0 && strings.Count(path.Clean(s.git.relative(name)), "/") > depth {
		return
	}
	defer s.git.Meter.FreeTo(s.git.Meter.Held())
	data, label := read(), rev+s.git.shown(name)
	binary := isBinary(data) && !s.git.has("text")
	// Most files have no match, which one search of the whole tells.
	possible := s.git.has("invert-match") || slices.ContainsFunc(s.alternatives,
		func(terms []term) bool { return terms[0].negated || terms[0].re.Match(s.git.Meter, data) })
	text := linediff.Split(s.git.Meter, choose(possible && !(binary && s.git.has("I")), data, nil))
	lines := s.matchingLines(text)
	wanted := len(lines) > 0 != s.git.has("files-without-match")
	s.found = s.found || wanted
	switch {
	case !wanted || s.git.has("quiet"):
	case s.git.has("files-with-matches", "files-without-match"):
		s.git.Out.String(label + s.git.lineEnd())
	case s.git.has("count"):
		s.git.Out.Printf("%s%d\n", choose(s.git.has("h"), "", label+choose(s.git.has("z"), "\x00", ":")), len(lines))
	case binary:
		s.git.Out.Printf("Binary file %s matches\n", label)
	default:
		s.printMatches(label, text, s.signs(text, lines, s.git.functionTest(name)))
	}
}

// signs returns, for each line to show, what follows its number: ':' for a match, '-' for context and '=' for a function's start.
func (s *grepper) signs(text linediff.Text, matches []int, startsFunction functionTest) []byte {
	signs := make([]byte, text.Len())
	for _, at := range matches {
		s.git.Meter.Check()
		around := linediff.Range{Start: max(at-s.before, 0), End: min(at+1+s.after, text.Len())}
		if s.git.has("function-context") {
			whole := functionAround(text, linediff.Range{Start: at, End: at + 1}, startsFunction)
			around = linediff.Range{Start: min(around.Start, whole.Start), End: max(around.End, whole.End)}
		}
		for i := around.Start; i < around.End; i++ {
			signs[i] = choose(signs[i] == 0, '-', signs[i])
		}
		signs[at] = ':'
		for i := at; i >= 0 && s.git.has("show-function", "function-context") && (i == at || signs[i] != ':'); i-- {
			if startsFunction(text.Line(i)) {
				signs[i] = choose[byte](signs[i] == ':', ':', '=')
				break
			}
		}
	}
	return signs
}

func (s *grepper) printMatches(label string, text linediff.Text, signs []byte) {
	withContext := s.before+s.after > 0 || s.git.has("function-context")
	if s.printed && (withContext || s.git.has("break")) {
		s.git.Out.Line(choose(s.git.has("break"), "", "--"))
	}
	s.printed = true
	if s.git.has("heading") {
		s.git.Out.Line(label)
	}
	last := -1
	for i, sign := range signs {
		if sign == 0 {
			continue
		}
		if withContext && last >= 0 && i > last+1 {
			s.git.Out.Line("--")
		}
		last = i
		separator, line := choose(s.git.has("z"), "\x00", string(sign)), bytes.TrimSuffix(text.Line(i), []byte("\n"))
		start := choose(s.git.last("h", "H") == "h" || s.git.has("heading"), "", label+separator)
		if s.git.enabled("line-number", "grep.linenumber", false) {
			start += fmt.Sprint(i+1) + separator
		}
		s.printLine(start, separator, line, sign == ':')
	}
}

func (s *grepper) printLine(start, separator string, line []byte, isMatch bool) {
	parts := []linediff.Range{{End: len(line)}}
	if isMatch && s.git.has("only-matching", "column") && !s.git.has("invert-match") {
		parts = nil
		for _, t := range slices.Concat(s.alternatives...) {
			parts = append(parts, s.git.findAll(t.re, line)...)
		}
		slices.SortFunc(parts, func(a, b linediff.Range) int { return a.Start - b.Start })
	}
	for _, part := range parts {
		s.git.Out.String(start + choose(isMatch && s.git.has("column"), fmt.Sprint(part.Start+1)+separator, ""))
		if !s.git.has("only-matching") {
			s.git.Out.Line(string(line))
			return
		}
		s.git.Out.Line(string(line[part.Start:part.End]))
	}
}
