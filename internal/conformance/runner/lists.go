package runner

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/vbash-dev/vbash/internal/conformance/cases"
)

// The folders of fixtures that hold a List for each suite.
const (
	KnownFolder = "known"      // cases that vbash fails
	RealFolder  = "real-fails" // cases that real bash fails, which do not count
)

// List holds a suite's expected failures, as lines of "ID REASON".
type List struct {
	path    string
	Reasons map[string]string
}

// ReadList reads a suite's list. A missing file is an empty list.
func ReadList(fixtures, folder, suite string) (*List, error) {
	l := &List{path: filepath.Join(fixtures, folder, suite+".txt"), Reasons: map[string]string{}}
	data, err := os.ReadFile(l.path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for line := range strings.Lines(string(data)) {
		id, reason, _ := strings.Cut(strings.TrimSpace(line), " ")
		if id == "" {
			continue
		}
		l.Reasons[id] = strings.TrimSpace(reason)
		if l.Reasons[id] == "" {
			return nil, fmt.Errorf("%s: %s has no reason", l.path, id)
		}
	}
	return l, nil
}

// Has reports whether the case is listed.
func (l *List) Has(id string) bool { return l.Reasons[id] != "" }

// varies reports whether the case may pass or fail, as timing or the host has it.
func (l *List) varies(id string) bool { return strings.HasPrefix(l.Reasons[id], "varies:") }

// Surprise says how a result departs from the list, or "" if it does not.
func (l *List) Surprise(id, fault string) string {
	switch {
	case !l.Has(id):
		return fault
	case fault == "" && !l.varies(id):
		return "passes now: remove it from " + filepath.Base(filepath.Dir(l.path)) + "/" + filepath.Base(l.path)
	}
	return ""
}

// Note makes the list agree with a result. A case that still fails keeps its reason.
func (l *List) Note(id, fault string) {
	switch {
	case fault == "" && !l.varies(id):
		delete(l.Reasons, id)
	case !l.Has(id):
		l.Reasons[id] = fault
	}
}

// Save writes the list, or removes its file if it is empty.
func (l *List) Save() error {
	if len(l.Reasons) == 0 {
		if err := os.Remove(l.path); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	}
	var b strings.Builder
	for _, id := range slices.SortedFunc(maps.Keys(l.Reasons), compareIDs) {
		fmt.Fprintf(&b, "%s  %s\n", id, l.Reasons[id])
	}
	return errors.Join(os.MkdirAll(filepath.Dir(l.path), 0o755), os.WriteFile(l.path, []byte(b.String()), 0o644))
}

// compareIDs orders the line numbers that end IDs as numbers.
func compareIDs(a, b string) int {
	fileA, lineA, _ := strings.Cut(a, ":")
	fileB, lineB, _ := strings.Cut(b, ":")
	x, _ := strconv.Atoi(lineA)
	y, _ := strconv.Atoi(lineB)
	return cmp.Or(cmp.Compare(fileA, fileB), cmp.Compare(x, y), cmp.Compare(a, b))
}

// Counted drops the cases that real bash always fails.
func Counted(fixtures, suite string, all []cases.Case) ([]cases.Case, error) {
	l, err := ReadList(fixtures, RealFolder, suite)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(all, func(c cases.Case) bool { return l.Has(c.ID) && !l.varies(c.ID) }), nil
}
