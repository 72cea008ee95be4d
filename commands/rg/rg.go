package rg

import (
	"fmt"
	"io/fs"
	"math"
	"slices"
	"time"

	"github.com/vbash-dev/vbash/commands/internal/linesearch"
	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/text/regex"
	"github.com/vbash-dev/vbash/vfs"
)

// report is what is printed for each file.
type report uint8

const (
	showLines report = iota
	showJSON
	countLines
	countMatches
	listMatching
	listOthers
	listAll
	showNothing
)

// search is one run of rg.
type search struct {
	*arguments
	printer
	re      *regex.Regexp
	scanner linesearch.Scanner
	report  report
	most    int64
	input   inputSettings
	sifter  *linesearch.Sifter // may be nil

	multiline bool // a match can span lines
	quits     bool // the first match ends the command
	stats     bool
	total     totals
	file      fileState

	searched, matched, failed bool
}

func run(c *tool.Call, spec *tool.Spec) int {
	a := readArguments(c)
	switch {
	case a.has("help"):
		c.Out.String(spec.Help())
	case a.has("version"):
		c.Out.Line(version)
	case a.has("pcre2-version"):
		c.Out.Line("PCRE2 10.32 is available")
	case a.has("type-list"):
		listTypes(a)
	default:
		return (&search{arguments: a}).run()
	}
	return 0
}

func (s *search) run() int {
	c, began := s.call, s.call.Now()
	s.chooseReport()
	patterns := s.patterns()
	w := newWalker(s)
	paths, implied := s.paths()
	s.configure(paths)
	if s.report != listAll {
		if len(patterns) == 0 || s.most == 0 {
			return 1
		}
		s.compile(patterns)
	}
	s.sifter = s.newSifter()
	defer s.sifter.Close()
	for _, path := range paths {
		w.operand(path, implied)
	}
	if implied && !s.searched && s.report != listAll {
		s.fail("No files were searched, which means ripgrep probably applied a filter you didn't expect.\n" +
			"Running with --debug will show why files are being skipped.")
	}
	if s.stats {
		s.printTotals(c.Now().Sub(began))
	}
	switch {
	case s.failed && (!s.matched || !s.has("quiet")):
		return trouble
	case s.matched:
		return 0
	}
	return 1
}

func (s *search) chooseReport() {
	counting, listing := s.last("count", "count-matches").name, s.last("files-with-matches", "files-without-match").name
	if s.has("json") && counting+listing != "" {
		s.misuse("The argument '--%s' cannot be used with '--json'", max(counting, listing))
	}
	s.quits = s.has("quiet") && !s.has("stats")
	switch {
	case s.has("files"):
		s.report = listAll
	case s.has("quiet"):
		s.report = showNothing
	case s.has("json"):
		s.report = showJSON
	case counting != "" && s.has("invert-match"), counting == "count" && !s.has("only-matching"):
		s.report = countLines
	case counting != "":
		s.report = countMatches
	case listing == "files-with-matches":
		s.report = listMatching
	case listing != "":
		s.report = listOthers
	}
	s.stats = s.report != listAll && (s.has("stats") || s.report == showJSON)
}

// paths returns what to search, and whether that is the working directory by default.
func (s *search) paths() (paths []string, implied bool) {
	if len(s.operands) > 0 {
		return s.operands, false
	}
	stdin := tool.StreamInfo(s.call.Stdin)
	readable := stdin.IsRegular() || stdin.Mode&(fs.ModeNamedPipe|fs.ModeSocket) != 0
	if readable && s.report != listAll && !slices.Contains(s.values("file"), "-") {
		return []string{"-"}, false
	}
	return []string{"."}, true
}

func (s *search) configure(paths []string) {
	onlyFiles, oneFile := len(paths) <= 10, len(paths) == 1
	for _, path := range paths[:min(len(paths), 10)] {
		info, err := s.call.Stat(path)
		onlyFiles = onlyFiles && err == nil && info.IsRegular()
		oneFile = oneFile && (path == "-" || !info.IsDir())
	}
	s.configureInput(onlyFiles)
	s.configurePrinter(oneFile)
	s.most = s.number("max-count", math.MaxInt64)
	if (s.report == listMatching || s.report == listOthers || s.quits) && !s.stats {
		s.most = min(s.most, 1)
	}
	s.scanner = linesearch.Scanner{Meter: s.call.Meter, Delim: s.delim, Invert: s.has("invert-match"), Numbers: s.numbers}
	if s.report > showJSON {
		return
	}
	s.readContext()
	switch {
	case s.report == showJSON:
	case s.heading:
		s.betweenFiles = s.lineEnd
	case s.scanner.Before > 0 || s.scanner.After > 0:
		s.betweenFiles = s.betweenGroups
	}
}

// readContext lets -C, --passthru, and -A and -B together, each undo the others.
func (s *search) readContext() {
	sc, sided := &s.scanner, false
	for _, f := range s.flags {
		switch f.name {
		case "context":
			sc.Before, sc.After, sc.All, sided = f.number(), f.number(), false, false
		case "passthru":
			sc.Before, sc.After, sc.All, sided = 0, 0, true, false
		case "before-context", "after-context":
			if !sided {
				sc.Before, sc.After, sc.All, sided = 0, 0, false, true
			}
			if f.name == "after-context" {
				sc.After = f.number()
			} else {
				sc.Before = f.number()
			}
		}
	}
}

func (s *search) unrestricted() int { return len(s.values("unrestricted")) }

func (s *search) fail(format string, args ...any) {
	s.sifter.Flush()
	s.failed = true
	if !s.has("no-messages") {
		s.call.Eprintf(format+"\n", args...)
	}
}

// reason words an error as Rust does.
func reason(err error) string {
	text := vfs.Reason(err)
	number, ok := map[string]int{
		"Operation not permitted": 1, "No such file or directory": 2, "Input/output error": 5, "Bad file descriptor": 9,
		"Permission denied": 13, "Not a directory": 20, "Is a directory": 21, "File name too long": 36,
		"Too many levels of symbolic links": 40,
	}[text]
	if !ok {
		return text
	}
	return fmt.Sprintf("%s (os error %d)", text, number)
}

// totals are the figures of --stats and --json, for a file or for all.
type totals struct {
	elapsed            time.Duration
	searches, matching int64
	searched, printed  int64 // bytes
	lines, matches     int64
}

func (t *totals) add(o totals) {
	*t = totals{
		t.elapsed + o.elapsed, t.searches + o.searches, t.matching + o.matching,
		t.searched + o.searched, t.printed + o.printed, t.lines + o.lines, t.matches + o.matches,
	}
}

func (s *search) printTotals(elapsed time.Duration) {
	if s.report == showJSON {
		s.jsonSummary(elapsed)
		return
	}
	t := s.total
	s.call.Out.Printf("\n%d matches\n%d matched lines\n%d files contained matches\n%d files searched\n"+
		"%d bytes printed\n%d bytes searched\n%.6f seconds spent searching\n%.6f seconds\n",
		t.matches, t.lines, t.matching, t.searches, t.printed, t.searched, t.elapsed.Seconds(), elapsed.Seconds())
}
