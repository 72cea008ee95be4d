package csvread

import (
	"encoding/csv"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/vbash-dev/vbash/internal/budget"
)

// readAll gives the reader the text in pieces of a size.
func readAll(t *testing.T, text string, size int, d Dialect) (rows [][]string, faults []int) {
	r := New(budget.NewMeter(t.Context()), "", func() []byte {
		piece := text[:min(size, len(text))]
		text = text[len(piece):]
		if piece == "" {
			return nil
		}
		return []byte(piece)
	})
	r.Use(d)
	r.OnFault = func(line int, _ error) { faults = append(faults, line) }
	for row := r.Next(); row != nil; row = r.Next() {
		rows = append(rows, slices.Clone(row))
	}
	return rows, faults
}

// FuzzRead checks that the rows do not depend on how the text arrives, and are those of encoding/csv.
func FuzzRead(f *testing.F) {
	for _, text := range []string{"\n\na,b\r\n\"c\"\"\n\",\"\"\r\nd", "\n\n\"a\"b\",c\n\"open", "\n\nx§y¨z\r"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, d := range []Dialect{{Delimiter: ","}, {Delimiter: "§"}, {Delimiter: ",", RowEnd: '\n', KeepStrayQuotes: true, KeepBlankRows: true}} {
			whole, faults := readAll(t, text, len(text), d)
			pieces, pieceFaults := readAll(t, text, 1, d)
			if !cmp.Equal(whole, pieces) || !slices.Equal(faults, pieceFaults) {
				t.Fatalf("%+v: whole %q %v, in pieces %q %v", d, whole, faults, pieces, pieceFaults)
			}
		}
		want, err := csv.NewReader(strings.NewReader(text)).ReadAll()
		blank := func(row []string) bool { return strings.Trim(strings.Join(row, ""), " ") == "" }
		if err != nil || strings.ContainsAny(text, "\r\ufeff") || slices.ContainsFunc(want, blank) {
			return
		}
		if got, faults := readAll(t, text, 3, Dialect{Delimiter: ","}); !cmp.Equal(got, want) || faults != nil {
			t.Fatalf("got %q %v, want %q", got, faults, want)
		}
	})
}

func TestFindDelimiter(t *testing.T) {
	for text, want := range map[string]string{
		"a;b;c,d\n": ";", "\"a;b;c\",d\n": ",", "sep=|\r\na,b\n": "|", "\ufeff\na\tb\n": "\t", "a|b\n": "|", "a|b|c,d\n": ",", "a\n": ",",
	} {
		if got := New(budget.NewMeter(t.Context()), text, nil).FindDelimiter("", true); got != want {
			t.Errorf("%q has %q, want %q", text, got, want)
		}
	}
}
