package shell

import (
	"io/fs"
	"path"
	"slices"

	"github.com/vbash-dev/vbash/internal/system"
	"github.com/vbash-dev/vbash/vfs"
)

// Directories holds the working directory, and the stack of pushd.
type Directories struct {
	Real    string   // the working directory, with no symbolic links
	Logical string   // the same, by the path that the script took to it
	Stack   []string // the directories below the working one

	sh      *State
	renames int64 // how many renames Real has been brought up to date with
}

func (dirs *Directories) inherit(from *Directories) {
	dirs.Real, dirs.Logical, dirs.Stack = from.Real, from.Logical, slices.Clip(from.Stack)
	dirs.renames = from.renames
}

// followRenames keeps Real the name of the same directory. As in bash, Logical stays as it was.
func (dirs *Directories) followRenames() {
	if log := dirs.sh.Renames; log.Count() != dirs.renames {
		dirs.Real, dirs.renames = log.Follow(dirs.Real, dirs.renames)
	}
}

// Absolute makes a name absolute for use with FS.
func (dirs *Directories) Absolute(name string) string {
	return system.Path(dirs.Real, name)
}

// Change changes the working directory to an absolute name, which becomes PWD.
func (dirs *Directories) Change(name string) error {
	sh := dirs.sh
	dir, err := vfs.Realpath(sh.Ctx, sh.FS, name)
	if err != nil {
		return err
	}
	switch info, err := sh.FS.Stat(sh.Ctx, dir); {
	case err != nil:
		return err
	case !info.IsDir():
		return vfs.ErrNotDir
	case !Allowed(info, 0o100):
		return fs.ErrPermission
	}
	dirs.Real, dirs.Logical, dirs.renames = dir, name, dirs.sh.Renames.Count()
	return nil
}

// SetStack replaces the directory stack below its top.
func (dirs *Directories) SetStack(stack []string) {
	dirs.sh.hold(textCost(stack) - textCost(dirs.Stack))
	dirs.Stack = stack
}

// leadsHere reports whether name is another clean, absolute name of the working directory.
func (dirs *Directories) leadsHere(name string) bool {
	if name == dirs.Real || !path.IsAbs(name) || path.Clean(name) != name {
		return false
	}
	real, err := vfs.Realpath(dirs.sh.Ctx, dirs.sh.FS, name)
	return err == nil && real == dirs.Real
}
