// Package cases reads conformance cases, ours and other projects', into one form,
// and judges what a shell answered.
package cases

import (
	"path"
	"strings"
	"time"
)

// Home is the directory in which a case starts unless it names another.
const Home = "/home/user"

// Case is a run of scripts over one set of files.
type Case struct {
	ID    string // starts with the suite's name and a slash; holds no spaces
	Title string
	Dir   string            // empty means Home
	Env   map[string]string // laid over the default environment
	Files map[string]string // a relative path is under Dir; one that ends in a slash is a directory
	Steps []Step
	// Recorded, if set, is where the clock starts, for scripts that print dates counted from today.
	Recorded time.Time
	Oils     bool // the scripts may call the test commands of the Oils suite
}

// Step is one script, run in a fresh shell over the files that earlier steps left.
type Step struct {
	Script string
	Stdin  string
	Piped  bool // bash reads the script from its input, instead of from -c

	Unrecorded bool // nothing is expected yet, so the step cannot pass
	Stdout     string
	Match      Match
	Stderr     string // empty if bash wrote none, or if the suite does not say
	Statuses   []int  // any of these; nil allows every status
}

// Match says how a step's standard output is compared.
type Match int

// The ways to compare standard output.
const (
	Exact     Match = iota
	Unordered       // the same lines in any order
	JSON            // the same JSON value on each line
	Ignored
)

// Output is what a shell answered to one step.
type Output struct {
	Stdout, Stderr string
	Status         int
}

// Suite returns the name of the case's suite.
func (c *Case) Suite() string { return SuiteOf(c.ID) }

// SuiteOf returns the suite that an ID, or the start of one, names.
func SuiteOf(id string) string {
	suite, _, _ := strings.Cut(id, "/")
	return suite
}

// Under reports whether id is prefix, or lies in the suite or file that prefix names.
func Under(id, prefix string) bool {
	rest, ok := strings.CutPrefix(id, strings.TrimSuffix(prefix, "/"))
	return ok && (rest == "" || rest[0] == '/' || rest[0] == ':')
}

// WorkDir returns the directory in which the steps start.
func (c *Case) WorkDir() string {
	if c.Dir == "" {
		return Home
	}
	return c.Dir
}

// Tree returns the case's files and directories by clean, absolute path.
func (c *Case) Tree() (files map[string]string, dirs []string) {
	files = make(map[string]string, len(c.Files))
	for name, content := range c.Files {
		abs := path.Clean(name)
		if !path.IsAbs(name) {
			abs = path.Join(c.WorkDir(), name)
		}
		if strings.HasSuffix(name, "/") {
			dirs = append(dirs, abs)
		} else {
			files[abs] = content
		}
	}
	return files, dirs
}

// Command returns the step as a bash command line and its input.
func (s *Step) Command() (argv []string, stdin string) {
	if s.Piped {
		return []string{"bash"}, s.Script
	}
	return []string{"bash", "-c", s.Script}, s.Stdin
}

// Quote makes s one shell word.
func Quote(s string) string { return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'" }
