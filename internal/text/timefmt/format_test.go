package timefmt

import (
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/vbash-dev/vbash/internal/budget"
)

// rows reads a table that testdata/record.sh recorded from GNU date.
func rows(t testing.TB, name string) [][]string {
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	var all [][]string
	for line := range strings.Lines(string(data)) {
		all = append(all, strings.Split(strings.TrimSuffix(line, "\n"), "\t"))
	}
	return all
}

func TestFormat(t *testing.T) {
	m := budget.NewMeter(t.Context())
	for _, row := range rows(t, "format.tsv") {
		whole, fraction, _ := strings.Cut(row[1], ".")
		sec, _ := strconv.ParseInt(whole, 10, 64)
		nsec, _ := strconv.ParseInt(fraction, 10, 64)
		if got := Format(m, row[2], time.Unix(sec, nsec).In(Zone(row[0]))); got != row[3] {
			t.Errorf("TZ=%s %s\n got %s\nwant %s", row[0], row[2], got, row[3])
		}
	}
}

func TestHugeWidthIsCharged(t *testing.T) {
	defer func() {
		if _, ok := recover().(budget.Abort); !ok {
			t.Error("no limit was reached")
		}
	}()
	Format(budget.NewMeter(t.Context()), "%2000000000Y", time.Unix(0, 0))
}
