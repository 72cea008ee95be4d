package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path"
	"slices"
	"time"

	"github.com/vbash-dev/vbash/internal/conformance/bench"
	"github.com/vbash-dev/vbash/internal/conformance/cases"
	"github.com/vbash-dev/vbash/internal/conformance/external"
	"github.com/vbash-dev/vbash/vfs"
)

type benchCommand struct {
	peers, format string
	span, timeout time.Duration
}

func defineBench(flags *flag.FlagSet) action {
	var b benchCommand
	flags.StringVar(&b.peers, "peers", "", "a `folder` whose node_modules has just-bash or @everruns/bashkit")
	flags.StringVar(&b.format, "format", "text", "text, markdown or json")
	flags.DurationVar(&b.span, "time", time.Second, "how long to repeat each workload on each shell")
	flags.DurationVar(&b.timeout, "timeout", 30*time.Second, "time for one call")
	return b.run
}

func (b *benchCommand) run(ctx context.Context, prefixes []string) error {
	store, err := cases.FindStore()
	if err := errors.Join(err, checkFormat(b.format)); err != nil {
		return err
	}
	setup, workloads, err := bench.Load(store.Fixtures)
	if err != nil {
		return err
	}
	workloads = slices.DeleteFunc(workloads, func(w bench.Workload) bool {
		return len(prefixes) > 0 && !slices.ContainsFunc(prefixes, func(p string) bool { return cases.Under(w.ID, p) })
	})
	if len(workloads) == 0 {
		return errors.New("no workload matches")
	}
	shells, err := b.open(ctx, setup)
	for _, shell := range shells {
		defer func() { _ = shell.Close() }()
	}
	if err != nil {
		return err
	}
	rows := make([]bench.Row, len(workloads))
	show := progress("bench", len(workloads))
	for i, w := range workloads {
		switch w.Group() {
		case bench.HostGroup:
			rows[i], err = b.compareOnHost(ctx, shells[0].(*bench.Bash), w)
		case bench.ReplayGroup:
			rows[i], err = replay(ctx, store, shells[0].(*bench.Bash), w)
		default:
			rows[i], err = bench.Compare(ctx, shells, w, b.span, b.timeout)
		}
		if err != nil {
			return err
		}
		if show != nil {
			show(i + 1)
		}
	}
	return b.report(shells, rows)
}

// replay times the suite that the workload is named after. Without the corpus it has no figures.
func replay(ctx context.Context, store cases.Store, bash *bench.Bash, w bench.Workload) (bench.Row, error) {
	suite, err := cases.FindSuite(path.Base(w.ID))
	if err != nil {
		return bench.Row{}, err
	}
	list, err := store.Load(suite)
	if errors.Is(err, cases.ErrNoCorpus) {
		fmt.Fprintln(os.Stderr, "skipped", err)
		return bench.Row{ID: w.ID}, nil
	}
	jail, errJail := openRealBash(ctx)
	if err := errors.Join(err, errJail); err != nil {
		return bench.Row{}, err
	}
	return bench.Replay(ctx, w.ID, list, bash, jail)
}

// compareOnHost times bash and vbash over Go's own tree.
func (b *benchCommand) compareOnHost(ctx context.Context, bash *bench.Bash, w bench.Workload) (bench.Row, error) {
	dir, err := bench.GoRoot(ctx)
	if err != nil {
		return bench.Row{}, err
	}
	host, err := vfs.OpenHost(dir, false)
	if err != nil {
		return bench.Row{}, err
	}
	defer func() { _ = host.Close() }() // it was only read
	ours, err := bench.NewHostVbash(host)
	if err != nil {
		return bench.Row{}, err
	}
	return bench.Compare(ctx, []bench.Shell{bash.In(dir), ours}, w, b.span, b.timeout)
}

// open returns the shells that it opened even with an error.
func (b *benchCommand) open(ctx context.Context, setup string) ([]bench.Shell, error) {
	bash, err := bench.NewBash(ctx, setup)
	if err != nil {
		return nil, err
	}
	versions, _ := bash.Run(ctx, `echo "bash $BASH_VERSION, $(jq --version), $(awk --version | head -n 1 | cut -d, -f1)"`, false)
	fmt.Fprint(os.Stderr, versions.Stdout)
	ours, err := bench.NewVbash(bash.Dir())
	shells := []bench.Shell{bash, ours}
	if err != nil || b.peers == "" {
		return shells, err
	}
	peers, err := external.FindPeers(b.peers)
	for _, peer := range peers {
		shells = append(shells, bench.NewPeer(peer, bash.Dir()))
	}
	return shells, err
}

func (b *benchCommand) report(shells []bench.Shell, rows []bench.Row) error {
	var names []string
	for _, shell := range shells {
		names = append(names, shell.Name())
	}
	names = append(names, bench.Rivals)
	for _, name := range names {
		for _, row := range rows {
			if fault := row.Timings[name].Fault; fault != "" {
				fmt.Fprintf(os.Stderr, "%s on %s: %s\n", row.ID, name, fault)
			}
		}
	}
	if err := printReport(b.format, rows, bench.Cells(names, rows)); err != nil {
		return err
	}
	if slices.ContainsFunc(rows, func(row bench.Row) bool { return row.Timings["vbash"].Fault != "" }) {
		return errFailed
	}
	return nil
}
