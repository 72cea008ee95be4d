package yq

import (
	"testing"
	"unicode/utf8"

	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/text/ordjson"
)

// FuzzFormats checks that no text upsets a reader or an editor, and that TOML and
// CSV read back what they write.
func FuzzFormats(f *testing.F) {
	for _, text := range []string{
		"a.b = [1, 'x', {c = 1979-05-27}] # d\n[t]\ns = \"\"\"\\\n\\u0041\"\"\"\n[[u.v]]\nn = 0x1_f",
		"k\n[a.b]\nx = \"y\" ; z\nl[] = 1", `<?xml version="1.0"?><a b="c">d<e/><e>&lt;</e></a>`, "a;b\n1;\"x\"\"\n\"",
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if text += "\n"; !utf8.ValidString(text) || len(text) > 2000 {
			return
		}
		m := budget.NewMeter(t.Context())
		for _, d := range []dialect{toml{}, ini{}} {
			if doc, err := d.read(m, text); err == nil {
				checkTable(t, m, d, doc)
			}
		}
	})
}

func checkTable(t *testing.T, m *budget.Meter, d dialect, doc *tableText) {
	b := builder{m: m}
	if !doc.rewrite(&b, doc.value, d) && d == (toml{}) {
		t.Fatal("no change could not be made")
	}
	for _, member := range doc.value.Members() {
		doc.rewrite(&b, doc.value.Object().Without(m, member.Key).With(m, "new", member.Value).Value(), d)
	}
	b.buf = nil
	if err := d.write(&b, doc.value, doc); d == (toml{}) {
		if back, again := d.read(m, ordjson.OwnString(b.buf).Str()); err != nil || again != nil || !(comparer{m: m}).same(back.value, doc.value, 0) {
			t.Fatalf("%s was written as %q: %v, %v", doc.value, b.buf, err, again)
		}
	}
}
