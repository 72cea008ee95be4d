// Package statefile keeps a shell's snapshot in a file of the host.
package statefile

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/vbash-dev/vbash"
)

// Loader is a shell, or a sandbox if only the files are wanted.
type Loader interface {
	Load(ctx context.Context, r io.Reader) (*vbash.Checkpoint, error)
}

// Load restores what the file holds.
func Load(ctx context.Context, into Loader, name string) error {
	f, err := os.Open(name)
	if err != nil {
		return err
	}
	_, err = into.Load(ctx, f)
	return errors.Join(err, f.Close())
}

// Save replaces the file in one step, so a failure or a crash leaves the old one whole.
func Save(ctx context.Context, shell *vbash.Shell, name string) error {
	unlock, err := SaveLocked(ctx, shell, name)
	unlock()
	return err
}

// SaveLocked is Save, and leaves the new file locked as Lock does.
func SaveLocked(ctx context.Context, shell *vbash.Shell, name string) (unlock func(), err error) {
	if target, err := filepath.EvalSymlinks(name); err == nil {
		name = target
	}
	if info, err := os.Stat(name); err == nil && !info.Mode().IsRegular() {
		return func() {}, errors.New("not a regular file")
	}
	dir, prefix := filepath.Dir(name), "."+filepath.Base(name)+".saving-"
	sweep(dir, prefix)
	temp, unlock, err := createLocked(dir, prefix)
	if err != nil {
		return func() {}, err
	}
	_, err = shell.Save(ctx, temp, nil)
	err = errors.Join(err, temp.Sync(), temp.Close())
	if err == nil {
		err = os.Rename(temp.Name(), name)
	}
	if err != nil {
		err = errors.Join(err, os.Remove(temp.Name()))
	}
	return unlock, err
}

// createLocked makes a temporary file whose lock tells a sweep that it is in use.
func createLocked(dir, prefix string) (temp *os.File, unlock func(), err error) {
	for {
		temp, err = os.CreateTemp(dir, prefix)
		if err != nil {
			return nil, nil, err
		}
		unlock = Lock(temp.Name())
		if _, err := os.Stat(temp.Name()); !errors.Is(err, os.ErrNotExist) {
			return temp, unlock, nil
		}
		// Another process swept it up just before it was locked.
		unlock()
		_ = temp.Close()
	}
}

// sweep removes the temporary files of saves that were killed.
func sweep(dir, prefix string) {
	entries, _ := os.ReadDir(dir) // What stays is untidy, and does no harm.
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), prefix) && entry.Type().IsRegular() {
			removeUnlessLocked(filepath.Join(dir, entry.Name()))
		}
	}
}
