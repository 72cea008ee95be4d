// Package filetype says what kind of data a file holds, in the words of file(1).
package filetype

import "github.com/vbash-dev/vbash/internal/budget"

// Enough is how much of a file Identify has use for.
const Enough = 1 << 20

// Kind describes a file.
type Kind struct {
	Description string
	MIME        string
	Charset     string
}

// Identify describes a file by its first bytes, which are all of it if whole is set.
func Identify(m *budget.Meter, data []byte, whole bool) Kind {
	switch len(data) {
	case 0:
		return Kind{"empty", "inode/x-empty", "binary"}
	case 1:
		return Kind{"very short file (no magic)", "application/octet-stream", "binary"}
	}
	t := decode(data)
	description, mime := binaryKind(data, whole)
	if description == "" {
		description, mime = structuredKind(m, data, whole, t)
	}
	if description == "" {
		description, mime = textKind(m, data, t)
	}
	return Kind{description, mime, t.charset}
}
