package api

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/vbash-dev/vbash/internal/text/ordjson"
)

// Error is a reply of Knock's that is not a success.
type Error struct {
	Status  int
	Code    string
	Message string
	Fields  []FieldError // with status 422
}

// FieldError is one finding of the server's validation.
type FieldError struct{ Field, Message string }

func (e *Error) Error() string {
	text := fmt.Sprintf("%s (%s)", e.Message, strings.TrimSpace(fmt.Sprintf("HTTP %d %s", e.Status, e.Code)))
	for _, f := range e.Fields {
		text += "\n  " + f.Field + ": " + f.Message
	}
	return text
}

// IsMissing reports whether err says that the resource asked for does not exist.
func IsMissing(err error) bool {
	e, ok := errors.AsType[*Error](err)
	return ok && e.Status == http.StatusNotFound && e.Code != "branch_not_found"
}

// newError reads an error's body. A server or a proxy may echo the request, so the
// secret is taken out.
func newError(status int, body []byte, secret string) *Error {
	v, _ := ordjson.Parse(body) // what is not JSON, such as a proxy's page, leaves the status
	text := func(v Value) string { return redact(v.Str(), secret) }
	e := &Error{Status: status, Code: text(v.Get("code")), Message: cmp.Or(text(v.Get("message")), http.StatusText(status))}
	for _, f := range v.Get("errors").Items() {
		e.Fields = append(e.Fields, FieldError{text(f.Get("field")), cmp.Or(text(f.Get("message")), text(f))})
	}
	return e
}

func redact(text, secret string) string {
	if len(secret) < 8 { // no real one is so short, and it would be found in any word
		return text
	}
	return strings.ReplaceAll(text, secret, "[redacted]")
}
