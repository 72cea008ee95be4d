package posix

import (
	"cmp"

	"github.com/vbash-dev/vbash/commands/internal/wasm"
	"github.com/vbash-dev/vbash/vfs"
)

func pathCalls() map[string]call {
	return map[string]call{
		"path_create_directory":   onPath(0, 1, func(p *Process, name string, _ *wasm.Args) error { return p.Mkdir(name, 0o777) }),
		"path_remove_directory":   onPath(0, 1, func(p *Process, name string, _ *wasm.Args) error { return p.Remove(name, true) }),
		"path_unlink_file":        onPath(0, 1, func(p *Process, name string, _ *wasm.Args) error { return p.Remove(name, false) }),
		"path_filestat_get":       onPath(0, 2, statPath),
		"path_filestat_set_times": onPath(0, 2, setTimes),
		"path_open":               onPath(0, 2, openPath),
		"path_readlink":           onPath(0, 1, readLink),
		"path_symlink":            onPath(2, 3, makeSymlink),
		"path_link":               onPath(0, 2, toPath(4, (*Process).Link)),
		"path_rename":             onPath(0, 1, toPath(3, (*Process).Rename)),
	}
}

type pathCall func(p *Process, name string, a *wasm.Args) error

// text reads the string whose address and length are the arguments from first on.
// What is too long for a name is cut, and is still too long.
func (p *Process) text(a *wasm.Args, first int) string {
	return string(p.Bytes(a.Uint(first), min(a.Uint(first+1), MaxPath)))
}

// onPath makes a call that names a file, given which arguments hold the directory and the name.
func onPath(dir, name int, f pathCall) call {
	return func(p *Process, a *wasm.Args) error {
		resolved, err := p.Resolve(a.Int(dir), p.text(a, name))
		if err != nil {
			return err
		}
		return f(p, resolved, a)
	}
}

// toPath makes a call that names a second file, in the arguments from dir on.
func toPath(dir int, f func(p *Process, from, to string) error) pathCall {
	return func(p *Process, from string, a *wasm.Args) error {
		to, err := p.Resolve(a.Int(dir), p.text(a, dir+1))
		if err != nil {
			return err
		}
		return f(p, from, to)
	}
}

func follows(a *wasm.Args) bool { return a.Int(1)&1 != 0 }

func statPath(p *Process, name string, a *wasm.Args) error {
	info, err := p.Stat(name, follows(a))
	if err == nil {
		p.putStat(a.Uint(4), info)
	}
	return err
}

func setTimes(p *Process, name string, a *wasm.Args) error {
	attrs := p.times(a, 4)
	attrs.NoFollow = !follows(a)
	return p.SetAttrs(name, attrs)
}

func openPath(p *Process, name string, a *wasm.Args) error {
	const create, directory, exclusive, truncate = 1, 2, 4, 8
	how, rights, flags := a.Int(4), a.Long(5), a.Int(7)
	var flag vfs.Flag
	for meaning, set := range map[vfs.Flag]bool{
		vfs.Read: rights&readRight != 0, vfs.Write: rights&writeRight != 0 && how&directory == 0, vfs.Append: flags&appendFlag != 0,
		vfs.Create: how&create != 0, vfs.Exclusive: how&exclusive != 0, vfs.Truncate: how&truncate != 0,
	} {
		if set {
			flag |= meaning
		}
	}
	flag |= cmp.Or(flag&(vfs.Read|vfs.Write), vfs.Read)
	fd, err := p.Open(name, flag, 0o666, OpenOptions{Directory: how&directory != 0, NoFollow: !follows(a)})
	p.PutUint32(a.Uint(8), uint32(fd))
	return err
}

func readLink(p *Process, name string, a *wasm.Args) error {
	target, err := p.Readlink(name)
	p.PutUint32(a.Uint(5), uint32(copy(p.Bytes(a.Uint(3), a.Uint(4)), target)))
	return err
}

func makeSymlink(p *Process, name string, a *wasm.Args) error {
	target := p.text(a, 0)
	if len(target) >= MaxPath {
		return ENAMETOOLONG
	}
	return p.Symlink(target, name)
}
