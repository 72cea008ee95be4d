package curl

import (
	"errors"
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strconv"
	"strings"
)

// rule is a Rule, checked.
type rule struct {
	prefix  string // for messages
	origin  string // empty for every origin
	path    string // with no final slash
	methods []string
	header  header
}

func compileRule(r Rule) (rule, error) {
	compiled := rule{prefix: r.Prefix, methods: []string{"GET", "HEAD"}}
	if len(r.Methods) > 0 {
		compiled.methods = nil
	}
	for _, method := range r.Methods {
		if !isToken(method) || method == "*" {
			return compiled, fmt.Errorf("%q is no method", method)
		}
		compiled.methods = append(compiled.methods, strings.ToUpper(method))
	}
	for _, name := range slices.Sorted(maps.Keys(r.Header)) {
		for _, value := range r.Header[name] {
			compiled.header = append(compiled.header, field{name, value})
		}
	}
	if i := slices.IndexFunc(compiled.header, field.malformed); i >= 0 {
		return compiled, fmt.Errorf("the header field %q is malformed", compiled.header[i].name)
	}
	if r.Prefix == "*" {
		if len(compiled.header) > 0 {
			return compiled, errors.New("its header would go to every server")
		}
		return compiled, nil
	}
	t, failed := parseTarget(r.Prefix)
	if failed != nil || !strings.Contains(r.Prefix, "://") || strings.ContainsAny(r.Prefix, "?#*") || t.user != "" {
		return compiled, errors.New(`want "*" or an http or https URL with no user, query or wildcard`)
	}
	compiled.origin, compiled.path = t.origin(), strings.TrimSuffix(t.path, "/")
	return compiled, nil
}

func (r rule) rank() int {
	if r.origin == "" {
		return -1
	}
	return len(r.path)
}

func (r rule) covers(t target) bool {
	if r.origin == "" {
		return true
	}
	rest, ok := strings.CutPrefix(t.path, r.path)
	return t.origin() == r.origin && ok && (rest == "" || rest[0] == '/') && (r.path == "" || !mayClimb(rest))
}

// mayClimb reports whether some server might read a path as going up: after
// decoding it once or more, or by taking "\" for "/" or dropping a ";parameter".
func mayClimb(path string) bool {
	for range 3 {
		path = unescape(path)
	}
	if path != unescape(path) {
		return true
	}
	for segment := range strings.FieldsFuncSeq(path, func(r rune) bool { return r < ' ' || strings.ContainsRune(`/\;?#`, r) }) {
		if strings.TrimSpace(segment) == ".." {
			return true
		}
	}
	return false
}

// permit returns the rule that allows a request.
func (n *network) permit(req *request) (rule, *failure) {
	methods := []string{req.method}
	for _, f := range req.header {
		if f.malformed() {
			return rule{}, fail(badArgument, "The header field %q is malformed", f.name)
		}
		// Many servers let these fields stand in for the request line or its framing.
		switch name := strings.ReplaceAll(strings.ToLower(f.name), "_", "-"); name {
		case "x-http-method-override", "x-http-method", "x-method-override":
			methods = append(methods, strings.ToUpper(f.value))
		case "host", "content-length":
			want := req.authority()
			if name != "host" {
				want = strconv.Itoa(len(req.body))
			}
			if !strings.EqualFold(f.value, want) {
				return rule{}, fail(denied, "Network access denied: the %s field can only be %s", f.name, want)
			}
		case "x-original-url", "x-rewrite-url", "x-forwarded-host", "transfer-encoding", "upgrade":
			return rule{}, fail(denied, "Network access denied: a script may not set the %s field", f.name)
		}
	}
	covered := false
	for _, r := range n.rules {
		if !r.covers(req.target) {
			continue
		}
		if !slices.ContainsFunc(methods, func(m string) bool { return !slices.Contains(r.methods, m) }) {
			return r, nil
		}
		covered = true
	}
	if covered {
		return rule{}, fail(denied, "Network access denied: %s is not allowed for %s", methods[len(methods)-1], req.target)
	}
	return rule{}, fail(denied, "Network access denied: %s is not in the allow-list (%s)", req.target, n.summary())
}

// summary tells a model where it may go instead.
func (n *network) summary() string {
	const most = 8
	var prefixes []string
	for _, r := range n.rules {
		if !slices.Contains(prefixes, r.prefix) {
			prefixes = append(prefixes, r.prefix)
		}
	}
	if len(prefixes) == 0 {
		return "which is empty"
	}
	if len(prefixes) > most {
		prefixes = append(prefixes[:most], "...")
	}
	return strings.Join(prefixes, ", ")
}

// mayDial reports whether addr, to which host resolved, is public or was listed.
func (n *network) mayDial(r rule, host string, addr netip.Addr) bool {
	if r.origin != "" {
		if named, err := netip.ParseAddr(host); err == nil && named.Unmap() == addr || host == "localhost" && addr.IsLoopback() {
			return true
		}
	}
	return isPublic(addr) || slices.ContainsFunc(n.private, func(p netip.Prefix) bool { return p.Contains(addr) })
}

// isPublic reports whether an unmapped address lies outside every special-purpose range.
func isPublic(addr netip.Addr) bool {
	within := func(prefix string) bool { return netip.MustParsePrefix(prefix).Contains(addr) }
	if within("64:ff9b::/96") { // NAT64 carries an IPv4 address
		bytes := addr.As16()
		return isPublic(netip.AddrFrom4([4]byte(bytes[12:])))
	}
	if addr.Is6() {
		return within("2000::/3") && !slices.ContainsFunc([]string{"2001::/23", "2001:db8::/32", "2002::/16", "3fff::/20"}, within)
	}
	return addr.IsGlobalUnicast() && !addr.IsPrivate() && !slices.ContainsFunc([]string{
		"0.0.0.0/8", "100.64.0.0/10", "192.0.0.0/24", "192.0.2.0/24", "192.88.99.0/24", "198.18.0.0/15",
		"198.51.100.0/24", "203.0.113.0/24", "240.0.0.0/4",
		"168.63.129.16/32", // Azure's platform services, in a public range
	}, within)
}
