// Package agenttest is for tests alone. It has a scripted stand-in for Anthropic's
// Messages API, and starts Postgres.
package agenttest

import (
	"os"
	"testing"
)

// Missing skips a test that lacks something, except in CI.
func Missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatal(what)
	}
	t.Skip(what)
}

// Check ends the test if there is an error.
func Check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
