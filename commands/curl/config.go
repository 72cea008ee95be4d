// Package curl gives a sandbox curl and wget, which reach only the URLs that the
// host allows. A sandbox has neither until they are added to its Config.Commands.
//
// Every request, each redirect included, is checked against the rules on its
// normalised URL, and every address is checked again as it is dialled.
package curl

import (
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"slices"

	"github.com/vbash-dev/vbash/commands"
	"github.com/vbash-dev/vbash/commands/internal/tool"
)

// Config says what scripts may reach. The zero Config allows nothing.
type Config struct {
	Allow []Rule
	// Private lists the private, loopback and link-local ranges that an allowed name
	// may resolve to. A rule whose host is an address, or localhost, needs no entry.
	Private []netip.Prefix
	// MaxBytes caps one response's body, after decompression too. Zero means
	// 64 MiB, and a negative value no cap.
	MaxBytes int64
	// TLS holds the host's own roots or client certificate. It may be nil.
	TLS *tls.Config
}

// Rule allows requests to the URLs under a prefix.
type Rule struct {
	// Prefix is an origin and perhaps a path, such as "https://api.example.com/v1".
	// The path matches whole segments. "*" matches every URL.
	Prefix string
	// Methods are the ones allowed. None means GET and HEAD.
	Methods []string
	// Header is added to each request that the rule allows, in place of the
	// script's fields of the same names. Scripts never see it, unless the server
	// sends it back. Of several rules, that with the longest path applies.
	Header http.Header
}

const defaultMaxBytes = 64 << 20

// Commands returns curl and wget. The error names a rule that is malformed.
func Commands(cfg Config) ([]commands.Command, error) {
	n, err := newNetwork(cfg)
	if err != nil {
		return nil, err
	}
	return n.commands(), nil
}

// network is a Config, checked. It never changes, so sandboxes may share it.
type network struct {
	rules    []rule // longest path first
	private  []netip.Prefix
	maxBytes int64
	tls      *tls.Config

	lookup func(ctx context.Context, family, host string) ([]netip.Addr, error)
	dial   func(ctx context.Context, to netip.AddrPort) (net.Conn, error)
}

func newNetwork(cfg Config) (*network, error) {
	n := &network{
		private:  slices.Clone(cfg.Private),
		maxBytes: cmp.Or(cfg.MaxBytes, defaultMaxBytes),
		tls:      cmp.Or(cfg.TLS.Clone(), &tls.Config{}),
		lookup:   net.DefaultResolver.LookupNetIP,
		dial: func(ctx context.Context, to netip.AddrPort) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, "tcp", to.String())
		},
	}
	for _, r := range cfg.Allow {
		compiled, err := compileRule(r)
		if err != nil {
			return nil, fmt.Errorf("curl: rule %q: %w", r.Prefix, err)
		}
		n.rules = append(n.rules, compiled)
	}
	slices.SortStableFunc(n.rules, func(a, b rule) int { return b.rank() - a.rank() })
	return n, nil
}

func (n *network) commands() []commands.Command { return tool.Commands(n.curlSpec(), n.wgetSpec()) }
