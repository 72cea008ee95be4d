package sqlite

import (
	"testing"

	"github.com/ncruces/go-sqlite3"

	"github.com/vbash-dev/vbash/internal/budget"
)

// adopt reaches private fields of go-sqlite3, which any upgrade may move.
func TestLibraryIsLaidOutAsAdoptExpects(t *testing.T) {
	const advice = "go-sqlite3's private fields have moved: mend adopt before upgrading it"
	conn, err := sqlite3.Open(":memory:")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = conn.Close() }()
	meter := budget.NewMeter(t.Context())
	if adopt(conn, meter, nil) == nil {
		t.Fatal(advice)
	}
	if err := conn.Exec("SELECT length(upper(printf('%.8000000c', 'a')))"); err != nil || meter.Held() < 8e6 {
		t.Fatalf("a string of 8 MB was charged as %d bytes (%v). %s", meter.Held(), err, advice)
	}
}
