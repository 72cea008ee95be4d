package runner

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/vbash-dev/vbash/internal/conformance/cases"
)

func TestFault(t *testing.T) {
	step := cases.Step{Stdout: "a\n", Stderr: "e\n", Statuses: []int{1}}
	right := cases.Output{Stdout: "a\n", Stderr: "e\n", Status: 1}
	c := &cases.Case{ID: "cases/c", Steps: []cases.Step{step, step}}
	for _, test := range []struct {
		second        []cases.Output
		loose, strict string
	}{
		{[]cases.Output{right}, "", ""},
		{[]cases.Output{{Stdout: "a\n", Status: 1}}, "", "step 2: stderr differs"},
		{[]cases.Output{{Stdout: "a\n", Stderr: "x\ny\n"}}, "step 2: status 0, want 1: x", "step 2: status 0, want 1: x"},
		{[]cases.Output{{Stdout: "a", Status: 1}}, "step 2: stdout differs", "step 2: stdout differs"},
		{nil, "step 2: hung", "step 2: hung"},
	} {
		r := Result{Case: c, Outputs: append([]cases.Output{right}, test.second...), Err: errors.New("hung")}
		if loose, strict := r.Fault(false), r.Fault(true); loose != test.loose || strict != test.strict {
			t.Errorf("%+v: got %q and %q", test, loose, strict)
		}
	}
}

func TestListFollowsResults(t *testing.T) {
	dir := t.TempDir()
	name := filepath.Join(dir, "s.txt")
	if err := os.WriteFile(name, []byte("s/f:10  the cause\ns/f:11  fixed since\ns/f:12  varies: a race\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	list, err := ReadList(dir, "", "s")
	if err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct {
		id, fault string
		surprise  bool
	}{{"s/f:8", "", false}, {"s/f:9", "new", true}, {"s/f:10", "symptom", false}, {"s/f:11", "", true}, {"s/f:12", "", false}} {
		if got := list.Surprise(test.id, test.fault); (got != "") != test.surprise {
			t.Errorf("%+v: got %q", test, got)
		}
		list.Note(test.id, test.fault)
	}
	if err := list.Save(); err != nil {
		t.Fatal(err)
	}
	got, _ := os.ReadFile(name)
	if diff := cmp.Diff("s/f:9  new\ns/f:10  the cause\ns/f:12  varies: a race\n", string(got)); diff != "" {
		t.Error(diff)
	}
}

func TestShareRoundsDown(t *testing.T) {
	if got := Share(9999, 10000); got != "99.9%" {
		t.Errorf("got %s", got)
	}
}
