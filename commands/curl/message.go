package curl

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
)

// The exit statuses of curl, which also tell wget what went wrong.
const (
	badProtocol   = 1
	badUsage      = 2
	malformedURL  = 3
	noSuchHost    = 6
	cannotConnect = 7
	denied        = -7 // exits as cannotConnect, but is never worth another try
	weirdReply    = 8
	partialBody   = 18
	httpError     = 22
	cannotWrite   = 23
	cannotRead    = 26
	outOfMemory   = 27
	timedOut      = 28
	cannotResume  = 33
	handshake     = 35
	badArgument   = 43
	tooManyHops   = 47
	emptyReply    = 52
	cannotReceive = 56
	untrusted     = 60
	badEncoding   = 61
	tooLarge      = 63
)

// failure is why a transfer ended early, in curl's words.
type failure struct {
	code int
	text string
}

func fail(code int, format string, args ...any) *failure {
	return &failure{code, fmt.Sprintf(format, args...)}
}

// status is curl's exit status, and 0 for no failure.
func (f *failure) status() int {
	if f == nil {
		return 0
	}
	return max(f.code, -f.code)
}

// header keeps fields in their order and spelling, which http.Header does not.
type header []field

type field struct{ name, value string }

func (f field) malformed() bool {
	return !isToken(f.name) || strings.ContainsFunc(f.value, func(r rune) bool { return r < ' ' && r != '\t' || r == 0x7f })
}

func isToken(text string) bool {
	return text != "" && !slices.ContainsFunc([]byte(text), func(b byte) bool {
		return !unreserved(b) && strings.IndexByte("!#$%&'*+^`|", b) < 0
	})
}

func (h header) values(name string) (values []string) {
	for _, f := range h {
		if strings.EqualFold(f.name, name) {
			values = append(values, f.value)
		}
	}
	return values
}

func (h header) get(name string) string {
	if values := h.values(name); len(values) > 0 {
		return values[0]
	}
	return ""
}

func (h header) without(names ...string) header {
	return slices.DeleteFunc(slices.Clone(h), func(f field) bool {
		return slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(f.name, name) })
	})
}

func (h header) names() (names []string) {
	for _, f := range h {
		names = append(names, f.name)
	}
	return names
}

// add appends a field, unless its value is empty.
func (h *header) add(name, value string) {
	if value != "" {
		*h = append(*h, field{name, value})
	}
}

func basicAuth(userAndPassword string) string {
	if userAndPassword == "" {
		return ""
	}
	if !strings.Contains(userAndPassword, ":") {
		userAndPassword += ":"
	}
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(userAndPassword))
}

// request is what a script asks to send.
type request struct {
	target
	method string
	header header
	body   []byte
}

// head is the request line and the fields, with the host's in place of the script's.
func (r *request) head(hosts header) string {
	fields := append(r.header.without(append(hosts.names(), "Host")...), hosts...)
	if len(r.body) > 0 && fields.get("Content-Length") == "" {
		fields.add("Content-Length", fmt.Sprint(len(r.body)))
	}
	var b strings.Builder
	fmt.Fprintf(&b, "%s %s%s HTTP/1.1\r\nHost: %s\r\n", r.method, r.path, r.query, r.authority())
	for _, f := range fields {
		b.WriteString(strings.TrimSuffix(f.name+": "+f.value, " ") + "\r\n")
	}
	return b.String() + "\r\n"
}

func isRedirect(status int) bool { return status/100 == 3 && status != 304 }
