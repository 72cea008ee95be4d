package knock

import (
	"errors"
	"fmt"
	"strings"

	"github.com/vbash-dev/vbash/knock/internal/api"
)

// Options adjusts [Account.Load] and [Account.Upsert].
type Options struct {
	// Force lets a load discard unsaved edits, and an upsert overwrite what changed
	// on the server.
	Force bool
}

// Result says what became of one resource. Its JSON is fit to give to a model.
type Result struct {
	Resource string   `json:"resource"` // such as "workflows/welcome"
	Status   string   `json:"status"`   // "loaded", "created", "updated" or "unchanged"
	Dir      string   `json:"dir"`
	Files    []string `json:"files"` // under Dir
	// Warnings are what Knock accepts but is likely a mistake, each with its file and line if it has one.
	Warnings []string `json:"warnings,omitempty"`
}

// These match the errors of [Account.Load] and [Account.Upsert], whose text tells
// a model what to do next.
var (
	ErrUnsaved  = errors.New("unsaved edits")
	ErrConflict = errors.New("conflict")
)

// InvalidError lists what is wrong with a bundle.
type InvalidError struct {
	Resource string
	Problems []Problem
}

func (e *InvalidError) Error() string {
	lines := []string{e.Resource + " is not valid:"}
	for _, p := range e.Problems {
		lines = append(lines, p.String())
	}
	return strings.Join(lines, "\n")
}

// Problem is one fault in a bundle.
type Problem struct {
	File         string // absolute, in the sandbox
	Line, Column int    // from 1, or 0 if not known
	Field        string // such as "steps[0].template.subject", if it is about one
	Message      string
}

// String writes the problem as a compiler would.
func (p Problem) String() string {
	text := p.File
	if p.Line > 0 {
		text += fmt.Sprintf(":%d:%d", p.Line, p.Column)
	}
	if p.Field != "" {
		text += ": " + p.Field
	}
	return text + ": " + p.Message
}

// APIError is a reply of Knock's that is not a success.
type APIError struct {
	Status int    // the HTTP status
	Code   string // such as "resource_missing"
	cause  error
}

func (e *APIError) Error() string { return e.cause.Error() }

// Unwrap returns the error that e describes.
func (e *APIError) Unwrap() error { return e.cause }

// exported lets a host see the status and the code of a reply that caused err.
func exported(err error) error {
	if reply, ok := errors.AsType[*api.Error](err); ok {
		return &APIError{reply.Status, reply.Code, err}
	}
	return err
}
