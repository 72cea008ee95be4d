package agent

import (
	"context"
	"io/fs"
	"path"

	"github.com/vbash-dev/vbash"
	"github.com/vbash-dev/vbash/commands"
	"github.com/vbash-dev/vbash/vfs"
)

// pluginKey marks the context of a plug-in's own command.
type pluginKey struct{}

// protectReadOnly lets only the plug-ins' commands replace a read-only file of the starting
// folder. A mode alone does not stop sed -i or mv, which rename another file over it, and
// the model would believe in an edit that saves nothing.
func protectReadOnly(config *vbash.Config) {
	if config.Dir == "" {
		return
	}
	for i, command := range config.Commands {
		config.Commands[i].Run = func(ctx context.Context, p *commands.Process) error {
			return command.Run(context.WithValue(ctx, pluginKey{}, true), p)
		}
	}
	files, dir := config.FS, path.Clean(config.Dir)
	config.OnWrite = func(ctx context.Context, w vbash.Write) error {
		if w.Op != "rename" || path.Dir(w.Path) != dir || ctx.Value(pluginKey{}) != nil {
			return nil
		}
		if info, err := vfs.Lstat(ctx, files, w.Path); err == nil && info.Mode&0o200 == 0 {
			return fs.ErrPermission
		}
		return nil
	}
}
