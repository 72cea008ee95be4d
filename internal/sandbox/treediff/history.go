package treediff

import (
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/vfs"
)

// historyFile matches the files in which git records staging and commits. The rest of .git,
// such as hooks, configuration and the steps of a rebase, needs a reviewer's eye.
var historyFile = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\.git/((objects/[0-9a-f]{2}|refs|logs)/.+|index|packed-refs|COMMIT_EDITMSG|[A-Z_]*HEAD)$`)
})

// withoutHistory leaves git's own records out of the changes in dir, since git apply refuses a whole
// patch that has one. It returns a note that names them, which git apply and patch pass over.
func withoutHistory(m *budget.Meter, changes []vfs.Change, dir string) (rest []vfs.Change, note []byte) {
	objects := 0
	for _, change := range changes {
		m.Check()
		name, inside := strings.CutPrefix(change.Path, strings.TrimSuffix(dir, "/")+"/")
		switch {
		case !inside || change.After.IsSymlink() || !strings.HasPrefix(name, ".git/") || !historyFile().MatchString(name):
			rest = append(rest, change)
		case gitMode(change.Before) == 0 && gitMode(change.After) == 0:
		case strings.HasPrefix(name, ".git/objects/") && gitMode(change.Before) == 0:
			objects++
		default:
			note = budget.Append(m, note, []byte("Also changed, but not in this patch: "+quote(name)+"\n"))
		}
	}
	if objects > 0 {
		note = fmt.Appendf(note, "Also added, but not in this patch: %d in .git/objects\n", objects)
	}
	return rest, note
}
