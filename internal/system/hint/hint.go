// Package hint lets a standard command that walks a tree tell package vfs how little
// it needs, which spares a host folder most of its system calls. A hint is the outermost
// layer of one call's context, and no back end of a host ever sees it.
package hint

import (
	"context"
	"errors"
)

// Hint is a set of the hints below.
type Hint uint8

const (
	// TypesOnly lets ReadDir leave out all of an entry but its name and its type. Such
	// an entry has no links.
	TypesOnly Hint = 1 << iota
	// Listed tells Open that a listing has just shown the name as a regular file.
	Listed
	// HostOnly makes Open fail with ErrNotOnHost, and do nothing else, unless the file
	// is read straight from a host folder.
	HostOnly
)

// ErrNotOnHost is the answer to HostOnly.
var ErrNotOnHost = errors.New("the file is not read straight from a host folder")

type hinted struct {
	context.Context
	hint Hint
}

// With returns a context for calls with a hint.
func With(ctx context.Context, hint Hint) context.Context { return &hinted{ctx, hint} }

// Take returns the hint of ctx, if it has one, and the context without it.
func Take(ctx context.Context) (context.Context, Hint) {
	if h, ok := ctx.(*hinted); ok {
		return h.Context, h.hint
	}
	return ctx, 0
}
