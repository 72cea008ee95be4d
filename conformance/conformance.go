// Package conformance checks that a sandbox answers as real bash did.
//
// A host that adds commands or a file system can keep cases beside its tests, in
// the formats of docs/conformance.md, and run them with [Check]. The project's own
// suites run in this package's tests, and with the vbash-conformance command.
package conformance

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"runtime"
	"strings"

	"github.com/vbash-dev/vbash"
	"github.com/vbash-dev/vbash/internal/conformance/cases"
	"github.com/vbash-dev/vbash/internal/conformance/cmpdiff"
	"github.com/vbash-dev/vbash/internal/conformance/runner"
	"github.com/vbash-dev/vbash/internal/conformance/virtual"
)

// Check runs the cases of every .txtar and .jsonl file in fsys, and returns an error
// that shows each one whose stdout or status differs. Finding no case is an error too.
//
// Each case gets a new sandbox: the result of config, with the case's files,
// environment and directory laid over it. config is called concurrently, and may be nil.
func Check(ctx context.Context, fsys fs.FS, config func() vbash.Config) error {
	all, err := load(fsys)
	if err != nil {
		return err
	}
	shell := func(ctx context.Context, c *cases.Case) ([]cases.Output, error) {
		if config == nil {
			return virtual.Run(ctx, vbash.Config{}, c)
		}
		return virtual.Run(ctx, config(), c)
	}
	var failures []error
	for _, r := range runner.Run(ctx, shell, all, runtime.GOMAXPROCS(0), nil) {
		if fault := r.Fault(false); fault != "" {
			failures = append(failures, fmt.Errorf("%s: %s\n%s", r.Case.ID, fault, r.Explain(false, cmpdiff.Lines)))
		}
	}
	return errors.Join(failures...)
}

func load(fsys fs.FS) (all []cases.Case, err error) {
	parsers := map[string]cases.Parser{".txtar": cases.ParseTxtar, ".jsonl": cases.ParseJSONL}
	err = fs.WalkDir(fsys, ".", func(name string, entry fs.DirEntry, err error) error {
		parse := parsers[path.Ext(name)]
		if err != nil || parse == nil || entry.IsDir() {
			return err
		}
		list, err := cases.ReadFile(fsys, name, strings.TrimSuffix(name, path.Ext(name)), parse)
		all = append(all, list...)
		return err
	})
	if err == nil && len(all) == 0 {
		err = errors.New("conformance: no cases in any .txtar or .jsonl file")
	}
	return all, err
}
