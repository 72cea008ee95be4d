package vfs

import (
	"errors"
	"io/fs"
)

// errno is a sentinel whose text is Linux's, since scripts and models read it.
type errno struct {
	text string
	kind error // the standard sentinel that it also matches, if any
}

func (e *errno) Error() string { return e.text }

func (e *errno) Is(target error) bool { return e.kind != nil && target == e.kind }

// The errors that io/fs has no sentinel for.
var (
	ErrNotDir       error = &errno{text: "Not a directory"}
	ErrIsDir        error = &errno{text: "Is a directory"}
	ErrNotEmpty     error = &errno{text: "Directory not empty"}
	ErrLoop         error = &errno{text: "Too many levels of symbolic links"}
	ErrNameTooLong  error = &errno{text: "File name too long"}
	ErrCrossDevice  error = &errno{text: "Invalid cross-device link"}
	ErrReadOnly     error = &errno{text: "Read-only file system", kind: fs.ErrPermission}
	ErrNotPermitted error = &errno{text: "Operation not permitted", kind: fs.ErrPermission}
	ErrBusy         error = &errno{text: "Device or resource busy"}
	ErrNoSpace      error = &errno{text: "No space left on device"}
	ErrIO           error = &errno{text: "Input/output error"}
	ErrTooLarge     error = &errno{text: "File too large"}
	ErrBadFile      error = &errno{text: "Bad file descriptor"}
	ErrIllegalSeek  error = &errno{text: "Illegal seek"}
	ErrBrokenPipe   error = &errno{text: "Broken pipe"}
)

// Reason returns the text that strerror(3) gives for err, without the path.
func Reason(err error) string {
	if e, ok := errors.AsType[*errno](err); ok {
		return e.text
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "No such file or directory"
	case errors.Is(err, fs.ErrExist):
		return "File exists"
	case errors.Is(err, fs.ErrPermission):
		return "Permission denied"
	case errors.Is(err, fs.ErrInvalid):
		return "Invalid argument"
	case errors.Is(err, fs.ErrClosed):
		return "Bad file descriptor"
	case errors.Is(err, errors.ErrUnsupported):
		return "Operation not supported"
	}
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return e.Err.Error()
	}
	return err.Error()
}

func pathError(op, name string, err error) error {
	return &fs.PathError{Op: op, Path: name, Err: err}
}

// failed is pathError for an err that may be nil.
func failed(op, name string, err error) error {
	if err == nil {
		return nil
	}
	return pathError(op, name, err)
}

// cause strips the path from a back end's error, so that the caller's name can replace it.
func cause(err error) error {
	if e, ok := err.(*fs.PathError); ok {
		return e.Err
	}
	return err
}
