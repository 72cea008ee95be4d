// Package superuser lets the sandbox's own machinery, and no script or host
// command, see past file modes: a diff or a snapshot must hold a file of mode 000 too.
package superuser

import "context"

type key struct{}

// With returns a context under which vfs.Fork makes a fork that checks no permissions.
func With(ctx context.Context) context.Context { return context.WithValue(ctx, key{}, true) }

// Is reports whether ctx comes from With.
func Is(ctx context.Context) bool { return ctx.Value(key{}) != nil }
