package bench

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/vbash-dev/vbash"
	"github.com/vbash-dev/vbash/internal/conformance/cases"
)

// BenchmarkWorkloads needs no real bash, and so checks only each status.
func BenchmarkWorkloads(b *testing.B) { benchmark(b, "", "") }

// BenchmarkTenth is the bulk group on a tenth of its input, to show how cost grows.
func BenchmarkTenth(b *testing.B) {
	benchmark(b, "bulk", `for f in access.log messages.ndjson; do head -n $(($(wc -l < $f) / 10)) $f | sponge $f; done`)
}

func benchmark(b *testing.B, group, prepare string) {
	store, err := cases.FindStore()
	if err != nil {
		b.Fatal(err)
	}
	setup, workloads, err := Load(store.Fixtures)
	if err != nil {
		b.Fatal(err)
	}
	loaded := newSandbox(b)
	run := func(b *testing.B, sandbox *vbash.Sandbox, script string) vbash.Usage {
		result, err := sandbox.Exec(b.Context(), script)
		if err != nil || result.ExitCode != 0 {
			b.Fatalf("status %d, error %v: %s", result.ExitCode, err, result.Stderr)
		}
		return result.Usage
	}
	run(b, loaded, setup+"\n"+prepare)
	for _, w := range workloads {
		if group != "" && w.Group() != group || w.Group() == HostGroup || w.Group() == ReplayGroup {
			continue
		}
		b.Run(w.ID, func(b *testing.B) {
			b.ReportAllocs()
			var usage vbash.Usage
			for n, sandbox := 0, loaded; b.Loop(); n++ {
				if w.Fresh {
					sandbox = newSandbox(b)
				}
				usage = run(b, sandbox, w.Text(n))
			}
			b.ReportMetric(float64(usage.PeakMemory), "peak-B")
		})
	}
}

func newSandbox(tb testing.TB) *vbash.Sandbox {
	sandbox, err := vbash.New(vbash.Config{})
	if err != nil {
		tb.Fatal(err)
	}
	return sandbox
}

// fake answers rightly until its call number goesWrong.
type fake struct {
	name      string
	elapsed   time.Duration
	goesWrong int
	scripts   map[string]bool
}

func (f *fake) Name() string { return f.name }
func (f *fake) Close() error { return nil }

func (f *fake) Run(_ context.Context, script string, _ bool) (Answer, error) {
	repeated := f.scripts[script]
	f.scripts[script] = true
	if repeated || len(f.scripts) == f.goesWrong {
		return Answer{Stdout: "no"}, nil
	}
	return Answer{Stdout: "yes", Elapsed: f.elapsed}, nil
}

func TestOnlyRightAnswersAreTimed(t *testing.T) {
	shells := []Shell{
		&fake{"bash", 2 * time.Millisecond, 0, map[string]bool{}},
		&fake{"quick", 20 * time.Microsecond, 0, map[string]bool{}},
		&fake{"flawed", 8 * time.Millisecond, 7, map[string]bool{}},
	}
	var rows []Row
	for _, id := range []string{"g/a", "g/b"} {
		row, err := Compare(t.Context(), shells, Workload{ID: id, Script: id}, 0, time.Minute)
		if err != nil {
			t.Fatal(err)
		}
		rows = append(rows, row)
	}
	var got []string
	for _, cells := range Cells([]string{"bash", "quick", "flawed"}, rows) {
		got = append(got, strings.Join(cells, "|"))
	}
	want := []string{
		"workload|bash|quick|flawed",
		"g/a|2.0 ms|20 µs (0.010)|8.0 ms (4.0)",
		"g/b|2.0 ms|20 µs (0.010)|wrong",
		"g, geometric mean||0.010|4.0, over 1 of 2",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
