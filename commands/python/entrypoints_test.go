package python

import (
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"
)

// No package can name a program outside /usr/bin, or add a statement to its source.
func FuzzEntryPoints(f *testing.F) {
	f.Add("[console_scripts]\r\npy.test = pytest:console_main [extra]\r\na=b.c : d.e\n[gui_scripts]\nf = g:h\n")
	f.Fuzz(func(t *testing.T, text string) {
		folder := fstest.MapFS{"a.dist-info/entry_points.txt": {Data: []byte(text)}}
		for name, source := range consoleScripts([]fs.FS{folder}) {
			if !fs.ValidPath(name) || strings.Contains(name, "/") || strings.Count(source, "\n") != 3 || strings.Contains(source, ";") {
				t.Errorf("%q is %q", name, source)
			}
		}
	})
}
