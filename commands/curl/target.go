package curl

import (
	"cmp"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
)

// target is a normalised URL. What is checked and what is sent both come from it.
type target struct {
	scheme, host string // in lower case; an IPv6 address has no brackets
	port         uint16
	path, query  string // as sent; the query has its "?"
	user         string // "name:password" from the URL, decoded
}

var defaultPorts = map[string]uint16{"http": 80, "https": 443}

func badURL() *failure { return fail(malformedURL, "URL using bad/illegal format or missing URL") }

// parseTarget reads a URL as curl does: a missing scheme means http.
func parseTarget(text string) (target, *failure) {
	if strings.ContainsFunc(text, func(r rune) bool { return r <= ' ' || r == 0x7f }) {
		return target{}, badURL()
	}
	text, _, _ = strings.Cut(text, "#")
	scheme, rest, ok := strings.Cut(text, "://")
	if !ok || strings.ContainsAny(scheme, "/?") {
		scheme, rest = "http", text
	}
	t := target{scheme: strings.ToLower(scheme)}
	t.port = defaultPorts[t.scheme]
	if t.port == 0 {
		return t, fail(badProtocol, "Protocol %q not supported or disabled in libcurl", t.scheme)
	}
	if i := strings.IndexByte(rest, '?'); i >= 0 {
		rest, t.query = rest[:i], rest[i:]
	}
	authority, path, _ := strings.Cut(rest, "/")
	if user, host, ok := strings.Cut(authority, "@"); ok {
		t.user, authority = unescape(user), host
	}
	if !t.setAuthority(authority) {
		return t, badURL()
	}
	t.path = removeDots("/" + escapeBytes(path, func(b byte) bool { return b < 0x80 }, "%%%02x"))
	return t, nil
}

func (t *target) setAuthority(authority string) bool {
	if i := strings.LastIndexByte(authority, ':'); i > strings.LastIndexByte(authority, ']') {
		port, err := strconv.ParseUint(cmp.Or(authority[i+1:], strconv.Itoa(int(t.port))), 10, 16)
		if err != nil {
			return false
		}
		authority, t.port = authority[:i], uint16(port)
	}
	if inner, ok := strings.CutPrefix(authority, "["); ok {
		inner, ok = strings.CutSuffix(inner, "]")
		addr, err := netip.ParseAddr(inner)
		t.host = addr.String()
		return ok && err == nil && addr.Is6() && addr.Zone() == ""
	}
	for _, b := range []byte(authority) {
		if !unreserved(b) {
			return false
		}
	}
	t.host = strings.ToLower(authority)
	return t.host != ""
}

// authority is the value of the Host field.
func (t target) authority() string {
	both := net.JoinHostPort(t.host, strconv.Itoa(int(t.port)))
	if t.port == defaultPorts[t.scheme] {
		return both[:strings.LastIndexByte(both, ':')]
	}
	return both
}

func (t target) origin() string { return t.scheme + "://" + t.authority() }

func (t target) String() string { return t.origin() + t.path + t.query }

// fileName is the last segment of the path.
func (t target) fileName() string { return t.path[strings.LastIndexByte(t.path, '/')+1:] }

// resolve returns the URL that a Location field means.
func (t target) resolve(location string) string {
	location = strings.ReplaceAll(location, " ", "%20")
	first, _, _ := strings.Cut(location, "/")
	switch {
	case strings.HasSuffix(first, ":") && !strings.ContainsAny(first, "?#"):
		return location
	case strings.HasPrefix(location, "//"):
		return t.scheme + ":" + location
	case strings.HasPrefix(location, "/"):
		return t.origin() + location
	case strings.HasPrefix(location, "?"):
		return t.origin() + t.path + location
	case strings.HasPrefix(location, "#"):
		return t.String()
	}
	return t.origin() + strings.TrimSuffix(t.path, t.fileName()) + location
}

// removeDots resolves "." and ".." segments, escaped ones too, and keeps empty ones.
func removeDots(path string) string {
	segments := strings.Split(path[1:], "/")
	kept := make([]string, 0, len(segments))
	for i, segment := range segments {
		plain := unescape(segment)
		if plain != "." && plain != ".." {
			kept = append(kept, segment)
			continue
		}
		if plain == ".." && len(kept) > 0 {
			kept = kept[:len(kept)-1]
		}
		if i == len(segments)-1 {
			kept = append(kept, "")
		}
	}
	return "/" + strings.Join(kept, "/")
}

// unescape decodes each well-formed %XX, and leaves any other % alone.
func unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	var plain []byte
	for i := 0; i < len(text); i++ {
		b := text[i]
		if b == '%' && i+2 < len(text) {
			if n, err := strconv.ParseUint(text[i+1:i+3], 16, 8); err == nil {
				b, i = byte(n), i+2
			}
		}
		plain = append(plain, b)
	}
	return string(plain)
}

func escapeBytes(text string, keep func(byte) bool, format string) string {
	escaped := make([]byte, 0, len(text))
	for _, b := range []byte(text) {
		if keep(b) {
			escaped = append(escaped, b)
		} else {
			escaped = fmt.Appendf(escaped, format, b)
		}
	}
	return string(escaped)
}

func unreserved(b byte) bool {
	return 'a' <= b|0x20 && b|0x20 <= 'z' || '0' <= b && b <= '9' || strings.IndexByte("-._~", b) >= 0
}
