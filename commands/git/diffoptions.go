package git

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/internal/text/linediff"
	"github.com/vbash-dev/vbash/internal/text/regex"
)

// diffOptions are those of every subcommand that shows changes.
const diffOptions = `
-p, -u, --patch  show the patch
-s, --no-patch  show no changes
-U|--unified[=N]  show N lines of context
--inter-hunk-context=N  join hunks that lie within N lines
-W, --function-context  show whole functions
--stat[=WIDTH]  show how much each file changed
--stat-width=N  the width of --stat
--stat-name-width=N  the width of its names
--stat-graph-width=N  the width of its bars
--compact-summary  --stat, with marks for new and deleted files
--numstat  show the numbers of added and deleted lines
--shortstat  show only the last line of --stat
--summary  show creations, deletions, renames and changes of mode
--patch-with-raw  the same as -p --raw
--patch-with-stat  the same as -p --stat
--name-only  show only the names
--name-status  show the names and how they changed
--raw  show modes and ids
--check  warn of white space errors and conflict markers
--word-diff[=MODE]  compare words: plain or porcelain
--word-diff-regex=REGEX  what a word is
--binary  write patches of binary files
-a, --text  treat all files as text
--full-index  show whole ids in a patch
--abbrev[=N]  shorten ids to N digits
-M, --find-renames[=N]  find renames of files that are N% alike
-C, --find-copies[=N]  also find copies of modified files
--find-copies-harder  also find copies of other files
--no-renames  find no renames
--diff-filter=LETTERS  keep only these kinds of change, or in lower case drop them
-S STRING  keep the changes that alter how often STRING occurs
-G REGEX  keep the changes that add or remove a matching line
--pickaxe-regex  the STRING of -S is a regular expression
-R  swap the two sides
--relative[=DIR]  show only what is in a directory, as seen from it
-w, --ignore-all-space  ignore white space
-b, --ignore-space-change  ignore changes in its amount
--ignore-space-at-eol  ignore it at the end of a line
--ignore-cr-at-eol  ignore a carriage return there
--ignore-blank-lines  ignore changes whose lines are all blank
-I, --ignore-matching-lines=REGEX  ignore changes whose lines all match
--minimal  find the shortest patch
--patience  use the patience algorithm
--histogram  use the histogram algorithm
--diff-algorithm=NAME  myers, minimal, patience or histogram
--indent-heuristic  place hunks by indentation, as by default
--no-prefix  write no a/ and b/
--default-prefix  write them
--src-prefix=PREFIX  write this for a/
--dst-prefix=PREFIX  write this for b/
--no-ext-diff  run no other program, as always
--no-textconv  convert no file to text, as always
--ignore-submodules[=WHEN]  do not look inside submodules, as always
--output=FILE  write to FILE
--color-moved[=MODE]  colour moved lines, which shows nothing without colour
--exit-code  end with status 1 if there are changes
-z  end names with NUL` + colorOption

const colorOption = `
--color[=WHEN]  only never and auto, which show no colour`

// format is a set of ways to show changes.
type format uint16

const (
	asPatch format = 1 << iota
	asStat
	asNumstat
	asShortstat
	asSummary
	asRaw
	asNames
	asNameStatus
	asCheck
)

// differ shows changes.
type differ struct {
	git        *git
	format     format
	context    int
	lines      linediff.GitOptions
	least      int // the similarity that makes a rename, or 0 to find none
	copies     bool
	prefixes   [2]string
	only       string // with --relative, the directory
	statWidth  int
	binary     bool
	ignoreLine *regex.Regexp
	problems   bool // --check has found some
}

// plainDiffer returns a differ that takes no notice of the command line.
func (g *git) plainDiffer(f format) *differ {
	columns, _ := strconv.Atoi(g.Getenv("COLUMNS"))
	return &differ{
		git: g, format: f, context: 3, least: usualScore, prefixes: [2]string{"a/", "b/"},
		lines: linediff.GitOptions{ByIndent: true}, statWidth: cmp.Or(max(columns, 0), 80),
	}
}

// newDiffer reads diffOptions. usual is the format if they give none.
func (g *git) newDiffer(usual format) *differ {
	d := g.plainDiffer(g.chosenFormat(usual))
	d.context = max(g.number("unified", g.config().Int("diff.context", 3)), 0)
	d.binary = g.has("binary")
	d.copies = g.has("find-copies", "find-copies-harder") || strings.HasPrefix(g.config().Get("diff.renames"), "cop")
	if g.has("find-renames", "find-copies") {
		d.least = g.parseScore(cmp.Or(g.value("find-renames"), g.value("find-copies"), "5"))
	} else if g.has("no-renames") || !g.config().Bool("diff.renames", true) {
		d.least = 0
	}
	if g.has("no-prefix") || g.config().Bool("diff.noprefix", false) && !g.has("default-prefix") {
		d.prefixes = [2]string{}
	}
	for i, name := range []string{"src-prefix", "dst-prefix"} {
		d.prefixes[i] = choose(g.has(name), g.value(name), d.prefixes[i])
	}
	if g.has("R") {
		d.prefixes[0], d.prefixes[1] = d.prefixes[1], d.prefixes[0]
	}
	if g.has("relative") {
		d.only = choose(g.value("relative") == "", g.prefix, strings.TrimSuffix(g.value("relative"), "/")+"/")
	}
	if g.has("ignore-matching-lines") {
		d.ignoreLine = g.compile(strings.Join(g.values("I"), "\n"), regex.Extended, regex.List)
	}
	d.lines = linediff.GitOptions{
		Key:       spaceKey(g.last("ignore-all-space", "ignore-space-change", "ignore-space-at-eol", "ignore-cr-at-eol")),
		Algorithm: g.algorithm(cmp.Or(g.last("minimal", "patience", "histogram"), g.value("diff-algorithm"), g.config().Get("diff.algorithm"))),
		ByIndent:  g.enabled("indent-heuristic", "diff.indentheuristic", true),
	}
	return d
}

func (g *git) chosenFormat(usual format) (f format) {
	formats := map[string]format{
		"p": asPatch, "U": asPatch, "binary": asPatch, "patch-with-stat": asPatch | asStat, "patch-with-raw": asPatch | asRaw, "numstat": asNumstat,
		"stat": asStat, "stat-width": asStat, "stat-name-width": asStat, "stat-graph-width": asStat, "compact-summary": asStat,
		"shortstat": asShortstat, "summary": asSummary, "raw": asRaw, "name-only": asNames, "name-status": asNameStatus, "check": asCheck,
	}
	for _, flag := range g.Flags {
		f |= formats[flag.Name]
		if g.isFlag(flag, "no-patch") {
			f, usual = 0, 0
		}
	}
	if alone := f & (asNames | asNameStatus | asCheck); alone != 0 {
		return alone
	}
	return cmp.Or(f, usual)
}

func (g *git) algorithm(name string) linediff.Algorithm {
	at := slices.Index([]string{"myers", "minimal", "patience", "histogram"}, choose(name == "" || name == "default", "myers", name))
	if at < 0 {
		g.usage(`option diff-algorithm accepts "myers", "minimal", "patience" and "histogram"`)
	}
	return linediff.Algorithm(at)
}

// parseScore reads "90%", or "9" as the digits after a decimal point.
func (g *git) parseScore(text string) int {
	digits, isPercent := strings.CutSuffix(text, "%")
	share, err := strconv.ParseFloat(choose(isPercent || strings.Contains(digits, "."), digits, "0."+digits), 64)
	if err != nil {
		g.usage("invalid argument to find-renames")
	}
	return min(max(int(share*choose(isPercent, fullScore/100.0, fullScore)), 1), fullScore)
}

// spaceKey returns the form in which lines are compared under an option that ignores white space.
func spaceKey(option string) func(dst, line []byte) []byte {
	const space = " \t\r\n"
	switch option {
	case "ignore-cr-at-eol":
		return func(dst, line []byte) []byte { return append(dst, bytes.TrimRight(line, "\r\n")...) }
	case "ignore-space-at-eol":
		return func(dst, line []byte) []byte { return append(dst, bytes.TrimRight(line, space)...) }
	case "ignore-all-space", "ignore-space-change":
		return func(dst, line []byte) []byte {
			for i, c := range line {
				if strings.IndexByte(space, c) >= 0 {
					continue
				}
				if option == "ignore-space-change" && i > 0 && strings.IndexByte(space, line[i-1]) >= 0 {
					dst = append(dst, ' ')
				}
				dst = append(dst, c)
			}
			return dst
		}
	}
	return nil
}

// between compares two trees as the options say.
func (d *differ) between(before, after objectID, spec pathspec) []change {
	return d.refine(d.withCopySources(d.git.changes(before, after, spec), before, spec))
}

// withCopySources adds the unchanged files of the old tree, if copies of those are to be found too.
func (d *differ) withCopySources(changes []change, before objectID, spec pathspec) []change {
	if !d.git.has("find-copies-harder") && len(d.git.values("find-copies")) < 2 {
		return changes
	}
	changed := map[string]bool{}
	for _, c := range changes {
		changed[c.path()] = true
	}
	for _, f := range d.git.repo.Files(before, spec.filter) {
		if !changed[f.Path] {
			changes = append(changes, newChange(f, f))
		}
	}
	return changes
}

// refine finds the renames among changes, and keeps those that the options ask for.
func (d *differ) refine(changes []change) []change {
	changes = slices.DeleteFunc(changes, func(c change) bool { return !strings.HasPrefix(c.path(), d.only) })
	for i, c := range changes {
		if d.git.has("R") && c.status != 'U' {
			changes[i] = newChange(c.after, c.before)
		}
	}
	if d.least > 0 {
		changes = d.git.withRenames(changes, d.least, d.copies)
	}
	letters := d.git.value("diff-filter")
	return slices.DeleteFunc(changes, func(c change) bool {
		status := string(c.status)
		unwanted := strings.Contains(letters, strings.ToLower(status)) || letters != strings.ToLower(letters) && !strings.Contains(letters, status)
		return unwanted || d.searches() && !d.found(c)
	})
}

// searches reports whether -S or -G was given.
func (d *differ) searches() bool { return d.git.table.Defines("pickaxe-regex") && d.git.has("S", "G") }

func (d *differ) found(c change) bool {
	defer d.git.Meter.FreeTo(d.git.Meter.Held())
	fold := choose(d.git.has("regexp-ignore-case"), regex.IgnoreCase, 0)
	if d.git.has("S") {
		re := d.git.compile(d.git.value("S"), choose(d.git.has("pickaxe-regex"), regex.Extended, regex.Fixed), fold|regex.Multiline)
		return len(d.git.findAll(re, d.git.content(c.before))) != len(d.git.findAll(re, d.git.content(c.after)))
	}
	re, t := d.git.compile(d.git.value("G"), regex.Extended, fold|regex.Multiline), d.compareText(c)
	return slices.ContainsFunc(t.edits, func(e linediff.Change) bool {
		return e.Old.Len() > 0 && re.Match(d.git.Meter, t.before.Lines(e.Old)) || e.New.Len() > 0 && re.Match(d.git.Meter, t.after.Lines(e.New))
	})
}

// findAll returns where the matches that are not empty lie.
func (g *git) findAll(re *regex.Regexp, text []byte) (matches []linediff.Range) {
	for at := 0; at <= len(text); {
		start, end, ok := re.Find(g.Meter, text, at)
		if !ok {
			break
		}
		if end > start {
			g.Meter.Alloc(32)
			matches = append(matches, linediff.Range{Start: start, End: end})
		}
		at = max(end, start+1)
	}
	return matches
}
