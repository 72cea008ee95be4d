// Package statefile keeps a shell's snapshot in a file of the host.
package statefile

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/vbash-dev/vbash"
)

// Load gives the shell the files and state of a snapshot.
func Load(ctx context.Context, shell *vbash.Shell, name string) error {
	f, err := os.Open(name)
	if err != nil {
		return err
	}
	_, err = shell.Load(ctx, f)
	return errors.Join(err, f.Close())
}

// Save replaces the file in one step, so a failure or a crash leaves the old one whole.
func Save(ctx context.Context, shell *vbash.Shell, name string) error {
	if target, err := filepath.EvalSymlinks(name); err == nil {
		name = target
	}
	if info, err := os.Stat(name); err == nil && !info.Mode().IsRegular() {
		return errors.New("not a regular file")
	}
	temp, err := os.CreateTemp(filepath.Dir(name), "."+filepath.Base(name)+".*")
	if err != nil {
		return err
	}
	_, err = shell.Save(ctx, temp, nil)
	if err = errors.Join(err, temp.Sync(), temp.Close()); err == nil {
		err = os.Rename(temp.Name(), name)
	}
	if err != nil {
		return errors.Join(err, os.Remove(temp.Name()))
	}
	return nil
}
