package budget

import (
	"context"
	"runtime"
	"testing"
)

const (
	testLimit = 16 << 20
	testPiece = 64 << 10
)

// tenant is a run whose values only the collector knows of.
type tenant struct {
	*Meter
	kept [][]byte
}

func newTenant(t *testing.T) *tenant {
	ctx, b := Start(context.Background(), Limits{Memory: testLimit, Timeout: -1})
	t.Cleanup(b.End)
	return &tenant{Meter: NewMeter(ctx)}
}

// churn allocates size bytes, and reports false if the run was stopped for it.
func (r *tenant) churn(size int, keep bool) (ok bool) {
	defer func() {
		if value := recover(); value != nil {
			_ = value.(Abort)
		}
	}()
	for range size / testPiece {
		r.Churn(testPiece)
		if r.kept = append(r.kept, make([]byte, testPiece)); !keep {
			r.kept[len(r.kept)-1] = nil
		}
	}
	return true
}

func TestNeighboursDoNotRefuseEachOther(t *testing.T) {
	var runs []*tenant
	for range 4 {
		r := newTenant(t)
		r.churn(2*watchAt, false)
		runs = append(runs, r)
	}
	for _, keep := range []bool{true, false, false, false} {
		for i, r := range runs {
			if !r.churn(testLimit*3/4, keep) {
				t.Fatalf("run %d was stopped, with three quarters of its limit live", i)
			}
		}
	}
	if runs[0].churn(testLimit*(len(runs)+1), true) {
		t.Error("a runaway took more than the limits of all the runs together")
	}
	runtime.KeepAlive(runs)
}

func TestFilesAreNotTakenForChurn(t *testing.T) {
	r := newTenant(t)
	r.Budget().Filed(2*testLimit, 2*testLimit)
	files := make([]byte, 2*testLimit)
	if !r.churn(3*testLimit, false) {
		t.Error("the run was stopped for its files")
	}
	runtime.KeepAlive(files)
}

func TestEachRunawayStartsAfresh(t *testing.T) {
	runtime.GC()
	for i := range 4 {
		r := newTenant(t)
		if r.churn(testLimit*3/2, true) {
			t.Fatalf("runaway %d held half as much again as its limit", i)
		}
		r.Budget().End()
	}
}
