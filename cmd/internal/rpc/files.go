package rpc

import (
	"context"
	"io/fs"

	"github.com/vbash-dev/vbash"
	"github.com/vbash-dev/vbash/internal/system"
	"github.com/vbash-dev/vbash/vfs"
)

type pathParams struct {
	targetParams
	Path string
}

// inShell calls do with the target's shell, or for a sandbox with a new one.
func (t target) inShell(do func(*vbash.Shell) (any, error)) (any, error) {
	if t.session != nil {
		return do(t.session.shell)
	}
	shell := t.sandbox.NewShell()
	defer func() { _ = shell.Close() }() // it never fails
	return do(shell)
}

func (t target) absolute(name string) string {
	if len(name) > 0 && name[0] == '/' {
		return name
	}
	dir, _ := t.inShell(func(shell *vbash.Shell) (any, error) { return shell.Dir(), nil })
	return system.Path(dir.(string), name)
}

func (s *server) readFile(ctx context.Context, p pathParams) (any, error) {
	return s.on(ctx, p.targetParams, func(ctx context.Context, t target) (any, error) {
		return t.inShell(func(shell *vbash.Shell) (any, error) {
			content, err := shell.ReadFile(ctx, p.Path)
			return data(content), err
		})
	})
}

type writeParams struct {
	pathParams
	Data data
}

func (s *server) writeFile(ctx context.Context, p writeParams) (any, error) {
	return s.on(ctx, p.targetParams, func(ctx context.Context, t target) (any, error) {
		return t.inShell(func(shell *vbash.Shell) (any, error) { return nil, shell.WriteFile(ctx, p.Path, p.Data) })
	})
}

type fileInfo struct {
	Name    string `json:"name"`
	Type    string `json:"type"`
	Size    int64  `json:"size"`
	Mode    uint32 `json:"mode"`
	MtimeMs int64  `json:"mtimeMs"`
}

func describe(info vfs.Info) fileInfo {
	kind, ok := map[fs.FileMode]string{0: "file", fs.ModeDir: "directory", fs.ModeSymlink: "symlink"}[info.Mode.Type()]
	if !ok {
		kind = "other"
	}
	return fileInfo{info.Name, kind, info.Size, uint32(info.Mode.Perm()), info.ModTime.UnixMilli()}
}

type statParams struct {
	pathParams
	NoFollow bool
}

func (s *server) stat(ctx context.Context, p statParams) (any, error) {
	return s.on(ctx, p.targetParams, func(ctx context.Context, t target) (any, error) {
		if p.NoFollow {
			info, err := vfs.Lstat(ctx, t.sandbox.FS(), t.absolute(p.Path))
			return describe(info), err
		}
		info, err := t.sandbox.FS().Stat(ctx, t.absolute(p.Path))
		return describe(info), err
	})
}

func (s *server) readDir(ctx context.Context, p pathParams) (any, error) {
	return s.on(ctx, p.targetParams, func(ctx context.Context, t target) (any, error) {
		infos, err := t.sandbox.FS().ReadDir(ctx, t.absolute(p.Path))
		list := make([]fileInfo, len(infos))
		for i, info := range infos {
			list[i] = describe(info)
		}
		return list, err
	})
}
