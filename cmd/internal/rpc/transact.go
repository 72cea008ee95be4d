package rpc

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"maps"
	"slices"

	"github.com/vbash-dev/vbash"
	"github.com/vbash-dev/vbash/vfs"
)

func (s *server) fork(ctx context.Context, p targetParams) (any, error) {
	return s.on(ctx, p, func(ctx context.Context, t target) (any, error) {
		sandbox, cfg := t.latest()
		fork, err := sandbox.Fork(ctx)
		if err != nil {
			return nil, err
		}
		return s.adopt(fork, cfg, t.family), nil
	})
}

func (s *server) checkpoint(ctx context.Context, p targetParams) (any, error) {
	return s.on(ctx, p, func(ctx context.Context, t target) (any, error) {
		c, err := t.Checkpoint(ctx)
		if err != nil {
			return nil, err
		}
		var h handle
		s.register(c, &h.ID)
		return h, nil
	})
}

type sinceParams struct {
	targetParams
	Checkpoint int64
}

// since is on for a request that also names a checkpoint.
func (s *server) since(ctx context.Context, p sinceParams, do func(context.Context, target, *vbash.Checkpoint) (any, error)) (any, error) {
	c, err := find[*vbash.Checkpoint](s, p.Checkpoint, "checkpoint")
	if err != nil {
		return nil, err
	}
	return s.on(ctx, p.targetParams, func(ctx context.Context, t target) (any, error) { return do(ctx, t, c) })
}

func (s *server) rollback(ctx context.Context, p sinceParams) (any, error) {
	return s.since(ctx, p, func(ctx context.Context, t target, c *vbash.Checkpoint) (any, error) { return nil, t.Rollback(ctx, c) })
}

type wireChange struct {
	Path string         `json:"path"`
	Kind vfs.ChangeKind `json:"kind"`
}

func wireChanges(changes []vfs.Change) []wireChange {
	list := make([]wireChange, len(changes))
	for i, c := range changes {
		list[i] = wireChange{c.Path, c.Kind}
	}
	return list
}

func (s *server) changes(ctx context.Context, p sinceParams) (any, error) {
	return s.since(ctx, p, func(ctx context.Context, t target, c *vbash.Checkpoint) (any, error) {
		changes, err := t.sandbox.Changes(ctx, c)
		return wireChanges(changes), err
	})
}

type diffParams struct {
	sinceParams
	Dir    string
	Binary bool
}

func (s *server) diff(ctx context.Context, p diffParams) (any, error) {
	return s.since(ctx, p.sinceParams, func(ctx context.Context, t target, c *vbash.Checkpoint) (any, error) {
		diff := t.sandbox.Diff
		if p.Binary {
			diff = t.sandbox.Patch
		}
		text, err := diff(ctx, c, cmp.Or(p.Dir, "/"))
		return data(text), err
	})
}

type mountedParams struct {
	targetParams
	Mount string
}

// overlay returns the mount point that a request names, which it need not if there is one.
func (f *family) overlay(name string) (string, error) {
	all := slices.Sorted(maps.Keys(f.folders))
	switch {
	case name == "" && len(all) == 1:
		return all[0], nil
	case !slices.Contains(all, name):
		return "", invalid("mount must name one of the sandbox's overlay mounts, which are %q", all)
	}
	return name, nil
}

func (s *server) pending(ctx context.Context, p mountedParams) (any, error) {
	return s.on(ctx, p.targetParams, func(ctx context.Context, t target) (any, error) {
		dir, err := t.overlay(p.Mount)
		if err != nil {
			return nil, err
		}
		patch, err := t.sandbox.Pending(ctx, dir)
		return data(patch), err
	})
}

type applyParams struct {
	mountedParams
	vfs.ApplyOptions
}

func (s *server) apply(ctx context.Context, p applyParams) (any, error) {
	return s.on(ctx, p.targetParams, func(ctx context.Context, t target) (any, error) {
		dir, err := t.overlay(p.Mount)
		if err != nil {
			return nil, err
		}
		if p.Paths != nil && len(p.Paths) == 0 {
			return wireChanges(nil), nil // A review that chose nothing must not apply everything.
		}
		host, err := vfs.OpenHost(t.folders[dir], true)
		if err != nil {
			return nil, err
		}
		defer func() { _ = host.Close() }() // Each file has been closed by itself.
		written, err := t.sandbox.Apply(ctx, dir, host, p.ApplyOptions)
		return wireChanges(written), err
	})
}

func (s *server) save(ctx context.Context, p targetParams) (any, error) {
	return s.on(ctx, p, func(ctx context.Context, t target) (any, error) {
		var snapshot bytes.Buffer
		if _, err := t.Save(ctx, &snapshot, nil); err != nil {
			return nil, err
		}
		const envelope = 1 << 10
		if base64.StdEncoding.EncodedLen(snapshot.Len()) > s.MaxMessage-envelope {
			return nil, fmt.Errorf("a snapshot of %d bytes could not be loaded again, since a message holds at most %d", snapshot.Len(), s.MaxMessage)
		}
		return data(snapshot.Bytes()), nil
	})
}

type loadParams struct {
	targetParams
	Data data
}

func (s *server) load(ctx context.Context, p loadParams) (any, error) {
	return s.on(ctx, p.targetParams, func(ctx context.Context, t target) (any, error) {
		_, err := t.Load(ctx, bytes.NewReader(p.Data))
		return nil, err
	})
}
