package cases

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Parser reads the cases of one file. prefix starts their IDs.
type Parser func(prefix string, data []byte) ([]Case, error)

// Suite is a set of cases that gets one figure in a report.
type Suite struct {
	Name    string
	Ours    bool // its files are in fixtures, not in the corpus
	sources []source
}

type source struct {
	glob  string
	parse Parser
}

// Suites lists every suite, in the order of reports.
func Suites() []Suite {
	const spec = "upstream/spec-tests/"
	return []Suite{
		{"cases", true, []source{{"cases/*.txtar", ParseTxtar}}},
		{"reports", true, []source{{"reports.jsonl", ParseJSONL}}},
		{"jobs", true, []source{{"jobs.jsonl", ParseJSONL}}},
		{"honest", true, []source{{"honest.jsonl", ParseJSONL}}},
		{"toolbox", true, []source{{"toolbox/*.jsonl", parseToolbox}}},
		{"outside", true, []source{{"outside.jsonl", ParseJSONL}}},
		{"agents", false, []source{{"replay/agents.jsonl", parseReplay}}},
		{"elixir", false, []source{{"replay/elixir.jsonl", ParseJSONL}}},
		{"awk", false, []source{{"replay/awk.jsonl", ParseJSONL}}},
		{"gnu-bash", false, []source{{"gnu/bash.jsonl", parseGNU}}},
		{"gnu-gawk", false, []source{{"gnu/gawk.jsonl", parseGNU}}},
		{"comparison", false, []source{{"upstream/comparison-tests/fixtures/*.json", parseComparison}}},
		{"oils", false, []source{{spec + "bash/cases/*.test.sh", parseOils}}},
		{"jq", false, []source{{spec + "jq/cases/*.test", parseJQ}}},
		{"grep", false, []source{
			{spec + "grep/cases/busybox-*.tests", parseBusybox}, {spec + "grep/cases/gnu-*.tests", parseGNUGrep},
		}},
		{"sed", false, []source{
			{spec + "sed/cases/busybox-*.tests", parseBusybox}, {spec + "sed/cases/pythonsed-*.suite", parsePythonSed},
		}},
	}
}

// parseToolbox reads cases whose IDs start with the name of their tool, and not with that of the suite.
func parseToolbox(name string, data []byte) ([]Case, error) {
	all, err := ParseJSONL(name, data)
	for i := range all {
		all[i].ID = "toolbox/" + all[i].ID
	}
	return all, err
}

// FindSuite returns the suite in which an ID, or the start of one, lies.
func FindSuite(id string) (Suite, error) {
	var names []string
	for _, s := range Suites() {
		if s.Name == SuiteOf(id) {
			return s, nil
		}
		names = append(names, s.Name)
	}
	return Suite{}, fmt.Errorf("no suite is named %q; the suites are %s", SuiteOf(id), strings.Join(names, ", "))
}

// ErrNoCorpus is why a suite of another project's files cannot be loaded.
var ErrNoCorpus = errors.New("its files are not here: run `vbash-conformance fetch` for upstream's suites, or set VBASH_CORPUS")

// Store is where cases are kept.
type Store struct {
	Fixtures string // the project's fixtures folder
	Corpus   string // holds upstream/, and perhaps replay/
}

// PinFile is the file in fixtures that pins the corpus.
const PinFile = "corpus.pin"

// FindStore uses $VBASH_FIXTURES or else the nearest fixtures folder at or above the
// working directory, and $VBASH_CORPUS or else the user's cache.
func FindStore() (Store, error) {
	s := Store{Fixtures: os.Getenv("VBASH_FIXTURES"), Corpus: os.Getenv("VBASH_CORPUS")}
	if cache, err := os.UserCacheDir(); s.Corpus == "" && err == nil {
		s.Corpus = filepath.Join(cache, "vbash", "corpus")
	}
	dir, err := os.Getwd()
	for s.Fixtures == "" && err == nil {
		if _, missing := os.Stat(filepath.Join(dir, "fixtures", PinFile)); missing == nil {
			s.Fixtures = filepath.Join(dir, "fixtures")
		} else if dir == filepath.Dir(dir) {
			err = errors.New("no fixtures folder here or above: run this in a vbash checkout, or set VBASH_FIXTURES")
		}
		dir = filepath.Dir(dir)
	}
	return s, err
}

// Load returns the suite's cases that lie under one of the prefixes, or all if there are none.
func (s Store) Load(suite Suite, prefixes ...string) ([]Case, error) {
	root := s.Corpus
	if suite.Ours {
		root = s.Fixtures
	}
	var all []Case
	for _, src := range suite.sources {
		names, _ := fs.Glob(os.DirFS(root), src.glob) // the patterns are well formed
		if len(names) == 0 && !suite.Ours {
			return nil, fmt.Errorf("%s: %w", suite.Name, ErrNoCorpus)
		}
		for _, name := range names {
			prefix := FilePrefix(suite.Name, name)
			if strings.Contains(src.glob, "*") && !overlaps(prefix, prefixes) {
				continue
			}
			list, err := ReadFile(os.DirFS(root), name, prefix, src.parse)
			if err != nil {
				return nil, err
			}
			all = append(all, list...)
		}
	}
	return slices.DeleteFunc(all, func(c Case) bool { return !overlaps(c.ID, prefixes) }), nil
}

func overlaps(id string, prefixes []string) bool {
	return len(prefixes) == 0 || slices.ContainsFunc(prefixes, func(p string) bool { return Under(id, p) || Under(p, id) })
}

// FilePrefix returns the start of the IDs of a file's cases.
func FilePrefix(suite, name string) string {
	stem, _, _ := strings.Cut(path.Base(filepath.ToSlash(name)), ".")
	if strings.HasSuffix(name, ".comparison.fixtures.json") {
		stem = strings.TrimSuffix(path.Base(name), ".comparison.fixtures.json")
	}
	return suite + "/" + stem
}

// ReadFile parses one file of cases.
func ReadFile(fsys fs.FS, name, prefix string, parse Parser) ([]Case, error) {
	data, err := fs.ReadFile(fsys, name)
	if err != nil {
		return nil, err
	}
	list, err := parse(prefix, data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return list, nil
}

// parseReplay reads the agents' transcripts, which were all recorded on one day.
func parseReplay(prefix string, data []byte) ([]Case, error) {
	list, err := ParseJSONL(prefix, data)
	for i := range list {
		list[i].Recorded = time.Date(2026, time.December, 25, 12, 0, 0, 0, time.UTC)
	}
	return list, err
}

// parseGNU reads the tests of bash or gawk, whose IDs start with the program's name alone.
func parseGNU(prefix string, data []byte) ([]Case, error) {
	list, err := ParseJSONL(prefix, data)
	for i := range list {
		list[i].ID = "gnu-" + list[i].ID
	}
	return list, err
}
