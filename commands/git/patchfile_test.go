package git

import (
	"testing"

	"github.com/vbash-dev/vbash/internal/budget"
)

// A hunk that can be read is the same after it has been written as a reject and read again.
func FuzzPatchReader(f *testing.F) {
	f.Add("diff --git \"a/\\303\" b/b\nold mode 100644\nrename from a\nindex 1..2\n--- a/a\n+++ b/b\t1\n@@ -1,2 +1,2 @@ f\n\n-1\n+2\n\\ No newline\n", false)
	f.Add("--- /dev/null\n+++ a\n@@ -0,0 +1 @@\n+1\ndiff --git a/b b/b\nGIT binary patch\nliteral 0\nHcmV?d00001\n\n", true)
	f.Fuzz(func(t *testing.T, text string, recount bool) {
		r := patchReader{meter: budget.NewMeter(t.Context()), rest: []byte(text), strip: 1, recount: recount}
		patches, _ := r.readAll() // Most input is no patch.
		for _, p := range patches {
			for _, h := range p.hunks {
				h.oldStart, h.newStart = 1, 1
				again := patchReader{meter: r.meter, rest: []byte(h.text())}
				if reread, ok := again.readHunk(); !ok || reread.text() != h.text() {
					t.Errorf("%q became %q", h.text(), reread.text())
				}
			}
		}
	})
}
