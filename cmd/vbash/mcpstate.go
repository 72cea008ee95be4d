package main

import (
	"context"
	"errors"
	"io/fs"
	"slices"

	"github.com/vbash-dev/vbash/vfs"
)

// reload takes the files of a state that another process has saved. The shell keeps its jobs,
// and what they have written since the last call, which that state lacks, is written again.
func (s *mcpServer) reload(ctx context.Context) error {
	if s.lastSaved == nil {
		return s.saved.load(ctx, s.sandbox)
	}
	before, err := s.sandbox.Fork(ctx)
	if err != nil {
		return err
	}
	late, err := before.Changes(ctx, s.lastSaved)
	if err != nil {
		return err
	}
	if err := s.saved.load(ctx, s.sandbox); err != nil {
		return err
	}
	s.lastSaved, err = s.sandbox.Checkpoint(ctx)
	if err != nil {
		return err
	}
	return redo(ctx, late, before.FS(), s.sandbox.FS())
}

const jobsWarning = "[The files were reloaded, as after an apply. Your background jobs' further output to files that they had open is lost: start them again.]\n"

// warnOfJobs returns what the model must know after a reload, which detaches open files.
func (s *mcpServer) warnOfJobs(ctx context.Context) string {
	if running, _ := s.shell.Exec(ctx, "builtin jobs -rp"); running.Stdout == "" {
		return ""
	}
	return jobsWarning
}

// redo makes some changes of one file system in another.
func redo(ctx context.Context, changes []vfs.Change, from, to vfs.FS) error {
	var errs []error
	for _, change := range slices.Backward(changes) {
		if change.After.Name == "" || change.After.IsSymlink() || change.After.Mode.Type() != change.Before.Mode.Type() {
			if err := to.Remove(ctx, change.Path); !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, vfs.ErrNotDir) {
				errs = append(errs, err)
			}
		}
	}
	for _, change := range changes {
		if change.After.Name != "" {
			errs = append(errs, copyEntry(ctx, change.Path, change.After, from, to))
		}
	}
	return errors.Join(errs...)
}

func copyEntry(ctx context.Context, name string, info vfs.Info, from, to vfs.FS) error {
	switch {
	case info.IsDir():
		return vfs.MkdirAll(ctx, to, name, info.Mode.Perm())
	case info.IsSymlink():
		target, err := vfs.Readlink(ctx, from, name)
		if err != nil {
			return err
		}
		return vfs.Symlink(ctx, to, target, name)
	case !info.IsRegular():
		return vfs.Mkfifo(ctx, to, name, info.Mode.Perm())
	}
	data, err := vfs.ReadFile(ctx, from, name)
	if err != nil {
		return err
	}
	if err := vfs.WriteFile(ctx, to, name, data, info.Mode.Perm()); err != nil {
		return err
	}
	return vfs.SetAttrs(ctx, to, name, vfs.Attrs{Mode: new(info.Mode.Perm())})
}
