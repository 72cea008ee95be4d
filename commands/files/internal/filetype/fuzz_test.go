package filetype

import (
	"strings"
	"testing"

	"github.com/vbash-dev/vbash/internal/budget"
)

// FuzzIdentify checks that any bytes get some kind, however their headers lie.
func FuzzIdentify(f *testing.F) {
	member := func(name string) string {
		return zipMember + strings.Repeat("\x00", 22) + string(rune(len(name))) + "\x00\x00\x00" + name
	}
	for _, seed := range []string{
		member("_rels/.rels") + member("xl/workbook.xml"), member("mimetype") + "application/epub+zip",
		"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR", "\x7fELF\x02\x01\x01", "\x1f\x8b\x08\x08", "#!/bin/sh\n",
	} {
		f.Add([]byte(seed), true)
	}
	f.Fuzz(func(t *testing.T, data []byte, whole bool) {
		if Identify(budget.NewMeter(t.Context()), data, whole) == (Kind{}) {
			t.Errorf("%q has no kind", data)
		}
	})
}
