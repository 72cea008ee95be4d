package yq

import (
	"math"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	oracle "github.com/pelletier/go-toml/v2"

	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/text/ordjson"
)

var tomlSamples = []string{
	"a = 1_000\nb = 0x1F\nc = 0o17\nd = 0b11\ne = -1.5e3\nf = inf\ng = +7\nh = nan\ni = 9223372036854775807",
	`a = "t\tq\"u\u00e9\U0001F600"` + "\nb = 'C:\\x'\nc = \"\"\"\none \\\n   two\"\"\"\"\nd = '''\n'x'\n'''",
	"a = 1979-05-27\nb = 07:32:00\nc = 1979-05-27T07:32:00Z\nd = 1979-05-27 07:32:00.5",
	"a.b.c = 1\na.\"d.e\" = 2\n[t]\nx = [1, 'a', [true], {k.l = 1},] # c\n[t.u]\n[[v]]\nn = 1\n[v.w]\n[[v]]\n[[v.x]]",
	"[a.b]\n[a]\nc = 1", "a = [\n 1, # one\n 2\n]",
	"a = 1\na = 2", "[a]\n[a]", "a = {b = 1}\n[a.c]", "a.b = 1\n[a]", "a = []\n[[a]]", "[[a]]\n[a]", "[a.b]\n[a]\nb.c = 1",
	"a = 01", "a = 0:00", "a = 1__0", "a = 1.", "a = .5", "a = +0x1", "a = True", "a = 2021-02-30", `a = "\q"`, `a = "\ud800"`, "a = 'x", "a = 1 b = 2", "a =", "= 1", "[a",
	`a = """""""""`, `a = """"""""`,
}

// FuzzTOML checks that we accept the texts that a library does, and read the same values.
func FuzzTOML(f *testing.F) {
	for _, sample := range tomlSamples {
		f.Add(sample)
	}
	f.Fuzz(func(t *testing.T, text string) {
		// Control characters, which TOML forbids, are passed through.
		isControl := func(r rune) bool { return r < ' ' && r != '\n' && r != '\t' || r == 0x7f || r == '\ufeff' }
		if !utf8.ValidString(text) || len(text) > 500 || strings.ContainsFunc(text, isControl) {
			return
		}
		var want map[string]any
		wantErr := oracle.Unmarshal([]byte(text+"\n"), &want)
		doc, err := toml{}.read(budget.NewMeter(t.Context()), text+"\n")
		switch {
		case wantErr != nil && strings.Contains(wantErr.Error(), "range"), wantErr != nil && strings.Contains(wantErr.Error(), "too large"):
			// Our numbers have no limit.
		case (err == nil) != (wantErr == nil):
			t.Fatalf("%q: we say %v, and the library %v", text, err, wantErr)
		case err == nil && !sameAsLibrary(doc, doc.value, want):
			t.Fatalf("%q: we read %s, and the library %v", text, doc.value, want)
		}
	})
}

func sameAsLibrary(doc *tableText, got ordjson.Value, want any) bool {
	same := true
	switch want := want.(type) {
	case map[string]any:
		for _, member := range got.Members() {
			same = same && sameAsLibrary(doc, member.Value, want[member.Key])
		}
		return same && got.Kind() == ordjson.KindObject && len(got.Members()) == len(want)
	case []any:
		for i, item := range got.Items() {
			same = same && i < len(want) && sameAsLibrary(doc, item, want[i])
		}
		return same && got.Kind() == ordjson.KindArray && len(got.Items()) == len(want)
	case string:
		return got.Kind() == ordjson.KindString && got.Str() == want
	case bool:
		return got.Kind() == ordjson.Bool(want).Kind()
	case int64:
		return got.Kind() == ordjson.KindNumber && got.Float() == float64(want)
	case float64:
		return got.Kind() == ordjson.KindNumber && (got.Float() == want || math.IsNaN(want) && math.IsNaN(got.Float()))
	case time.Time, oracle.LocalDate, oracle.LocalTime, oracle.LocalDateTime:
		return doc.dates[got.Str()]
	}
	return false
}
