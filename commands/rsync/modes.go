package rsync

import (
	"io/fs"
	"strings"

	"github.com/vbash-dev/vbash/internal/system/filemode"
)

// modeChange is one item of --chmod.
type modeChange struct {
	filemode.Change
	directories, files bool
}

func (t *transfer) readModes() {
	for _, list := range t.Values("chmod") {
		for item := range strings.SplitSeq(list, ",") {
			text, onlyDirectories := strings.CutPrefix(item, "D")
			text, onlyFiles := strings.CutPrefix(text, "F")
			change, ok := filemode.Parse(text)
			if !ok {
				t.Fatalf(usageError, "Invalid argument passed to --chmod (%s)", list)
			}
			t.modes = append(t.modes, modeChange{change, !onlyFiles, !onlyDirectories})
		}
	}
}

// changedMode returns the mode that a source counts as having.
func (t *transfer) changedMode(mode fs.FileMode) fs.FileMode {
	for _, change := range t.modes {
		t.Meter.Check()
		if mode.IsDir() && change.directories || mode.IsRegular() && change.files {
			mode = mode.Type() | change.Apply(mode, t.Umask)
		}
	}
	return mode
}
