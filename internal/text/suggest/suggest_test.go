package suggest

import "testing"

func TestNearest(t *testing.T) {
	names := []string{"list", "get", "workflows", "workflow_runs", "delivery_logs"}
	for typed, want := range map[string]string{
		"lsit": "list", "gte": "get", "LIST": "list", "workflws": "workflows", "workflow-runs": "workflow_runs",
		"deliv": "delivery_logs", "lists": "list", "remove": "", "x": "", "": "",
	} {
		if got := Nearest(typed, names); got != want {
			t.Errorf("Nearest(%q) = %q, want %q", typed, got, want)
		}
	}
}
