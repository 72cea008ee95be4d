package filemode

import (
	"io/fs"
	"os"
	"strings"
	"testing"
)

func TestChangesAgreeWithChmod(t *testing.T) {
	data, err := os.ReadFile("testdata/modes.txt")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(data)) {
		row := strings.Fields(line)
		var kind fs.FileMode
		if row[0] == "d" {
			kind = fs.ModeDir
		}
		bits, _ := octal(row[1])
		got := "invalid"
		if change, ok := Parse(row[2]); ok {
			got = String(kind | change.Apply(kind|FromBits(bits), 0o022))
		}
		if got != row[3] {
			t.Errorf("%v: got %s", row, got)
		}
	}
}
