package curl

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// offline replaces the resolver and the dialer, so that no packet leaves. Every name
// resolves to the given addresses, and each dial is noted and refused.
func offline(n *network, addrs ...string) (dialled *[]string) {
	dialled = new([]string)
	n.lookup = func(_ context.Context, _, host string) (found []netip.Addr, _ error) {
		if addr, err := netip.ParseAddr(host); err == nil {
			return []netip.Addr{addr}, nil
		}
		for _, text := range addrs {
			found = append(found, netip.MustParseAddr(text))
		}
		return found, nil
	}
	n.dial = func(_ context.Context, to netip.AddrPort) (net.Conn, error) {
		*dialled = append(*dialled, to.Addr().String())
		return nil, errors.New("offline")
	}
	return dialled
}

const publicAddr = "8.8.8.8" // only ever handed to the fake dialer

func TestAllowList(t *testing.T) {
	cfg := Config{Allow: []Rule{{Prefix: "https://API.test:443/v1/"}, {Prefix: "https://api.test/v1/items", Methods: []string{"post"}}}}
	for args, allowed := range map[string]bool{
		"https://api.test/v1":                                         true,
		"HTTPS://Api.Test:443/v1/a?b=../..":                           true,
		"https://api.test/x/../v1/group%2Fproject":                    true,
		"-I https://api.test/v1/items":                                true,
		"-d a https://api.test/v1/items/7":                            true,
		"-d a https://api.test/v1/other":                              false,
		"-X DELETE https://api.test/v1/items":                         false,
		"-X 'GET /admin HTTP/1.1' https://api.test/v1":                false,
		"-H 'X-HTTP-Method-Override: DELETE' https://api.test/v1":     false,
		"-H 'Host: other.test' https://api.test/v1":                   false,
		"-H 'X-Original-URL: /admin' https://api.test/v1":             false,
		"-H $'A: b\\r\\n\\r\\nGET /admin' https://api.test/v1":        false,
		"-d abc -H 'Content-Length: 0' https://api.test/v1/items":     false,
		"-d a -H Transfer-Encoding:chunked https://api.test/v1/items": false,
		"http://api.test/v1":                                          false,
		"https://api.test:444/v1":                                     false,
		"https://api.test.other.test/v1":                              false,
		"https://api.test@other.test/v1":                              false,
		"https://api.test/v10":                                        false,
		"https://api.test/v1/../admin":                                false,
		"https://api.test/v1/%2e%2E/admin":                            false,
		"https://api.test/v1/..%2fadmin":                              false,
		"https://api.test/v1/%252e%252e/admin":                        false,
		"'https://api.test/v1/..;/admin'":                             false,
		`'https://api.test/v1/..\admin'`:                              false,
	} {
		n := mustNetwork(t, cfg)
		dialled := offline(n, publicAddr)
		if result := run(t, n, nil, "curl -sS "+args); (len(*dialled) > 0) != allowed {
			t.Errorf("curl %s: dialled %q; %s", args, *dialled, result.Stderr)
		}
	}
}

func TestPrivateAddresses(t *testing.T) {
	private := strings.Fields(`127.0.0.1 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 198.18.0.1 224.0.0.1
		255.255.255.255 :: ::1 ::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::a00:1 2002:a00:1:: fc00::1 fe80::1 fe80::1%eth0 ff02::1`)
	for _, c := range []struct {
		name, url string
		cfg       Config
		resolves  []string
		want      string
	}{
		{"allow-all", "http://a.test", Config{Allow: []Rule{{Prefix: "*"}}}, append(private, publicAddr), publicAddr},
		{"allow-all by address", "http://10.1.2.3", Config{Allow: []Rule{{Prefix: "*"}}}, nil, ""},
		{"allow-all by localhost", "http://localhost", Config{Allow: []Rule{{Prefix: "*"}}}, private, ""},
		{"a listed name", "http://a.test", Config{Allow: []Rule{{Prefix: "http://a.test"}}}, private, ""},
		{"a listed address", "http://10.1.2.3", Config{Allow: []Rule{{Prefix: "http://10.1.2.3"}}}, nil, "10.1.2.3"},
		{"localhost listed", "http://localhost", Config{Allow: []Rule{{Prefix: "http://localhost"}}}, private, "127.0.0.1 ::1"},
		{"a listed range", "http://a.test", Config{Allow: []Rule{{Prefix: "*"}}, Private: []netip.Prefix{netip.MustParsePrefix("172.16.0.0/12")}}, private, "172.16.0.1"},
		{"no rules", "http://a.test", Config{}, []string{publicAddr}, ""},
	} {
		for _, command := range []string{"curl", "wget"} {
			n := mustNetwork(t, c.cfg)
			dialled := offline(n, c.resolves...)
			result := run(t, n, nil, command+" "+c.url)
			if got := strings.Join(*dialled, " "); got != c.want || got == "" && !strings.Contains(result.Stderr, "Network access denied") {
				t.Errorf("%s, %s: dialled %q, want %q; %s", command, c.name, got, c.want, result.Stderr)
			}
		}
	}
}

func TestRedirectsAreCheckedAndCredentialsStayHidden(t *testing.T) {
	env := map[string]string{"U": serve(t), "OTHER": serve(t)}
	secret := http.Header{"Authorization": {"Basic aG9zdDpzZWNyZXQ="}}
	n := mustNetwork(t, Config{Allow: []Rule{
		{Prefix: env["U"] + "/redirect", Header: secret}, {Prefix: env["U"] + "/private", Header: secret}, {Prefix: env["U"] + "/echo"},
	}})
	result := run(t, n, env, `
		curl -sv -u script:own $U/private
		curl -s --location-trusted $U/redirect/302
		for to in /text $OTHER/echo; do
			curl -sSL "$U/redirect/302?to=$to"; echo curl $?
			wget -nv -O- "$U/redirect/302?to=$to"; echo wget $?
		done`)
	want := "hello host\nGET /echo\nAccept: [\"*/*\"]\nUser-Agent: [\"curl/7.88.1\"]\n\"\"\n" + strings.Repeat("curl 7\nwget 4\n", 2)
	if result.Stdout != want || strings.Contains(result.Stderr, "aG9zd") || strings.Count(result.Stderr, "is not in the allow-list") != 4 {
		t.Errorf("got %+v", result)
	}
}

func TestSizeCap(t *testing.T) {
	env := map[string]string{"U": serve(t)}
	n := mustNetwork(t, Config{Allow: []Rule{{Prefix: env["U"]}}, MaxBytes: 1000})
	result := run(t, n, env, `long=$(printf %01500d 0)
		curl -s "$U/gzip?zeros=99999" >/dev/null; echo $?
		curl -s --compressed "$U/gzip?zeros=99999"; echo $?
		curl -s $U/$long; echo $?
		wget -qO- $U/$long$long; echo $?`)
	if want := "0\n63\n63\n4\n"; result.Stdout != want {
		t.Errorf("got %q, want %q", result.Stdout, want)
	}
}

func TestTLS(t *testing.T) {
	server := httptest.NewUnstartedServer(site())
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	rules := []Rule{{Prefix: server.URL}, {Prefix: server.URL + "/private", Header: http.Header{"X-Key": {"secret"}}}}
	const script = `curl -s $U/text; echo $?; wget -q $U/text; echo $?; curl -sk $U/text; curl -sk $U/private; echo $?`
	for want, config := range map[string]*tls.Config{
		"60\n5\nsome text\n7\n":           nil,
		"some text\n0\n0\nsome text\n7\n": server.Client().Transport.(*http.Transport).TLSClientConfig,
	} {
		if got := run(t, mustNetwork(t, Config{Allow: rules, TLS: config}), map[string]string{"U": server.URL}, script); got.Stdout != want {
			t.Errorf("got %+v, want %q", got, want)
		}
	}
}

func TestHostFilesAreOutOfReach(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "f"), []byte("X-Secret: hunter2\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	env := map[string]string{"U": serve(t), "D": dir}
	n := mustNetwork(t, Config{Allow: []Rule{{Prefix: env["U"], Methods: []string{"GET", "POST", "PUT"}}}})
	result := run(t, n, env, `
		for option in -d@ --json\ @ -Ff=@ -T -H@ -w@ -b -K; do curl $option$D/f $U; done
		curl file://$D/f; wget -O- --post-file $D/f $U; wget -i $D/f
		mkdir -p $D; cd $D; curl -o a -D b -c c $U; wget -o d -O e $U; ls`)
	entries, _ := os.ReadDir(dir)
	if strings.Contains(result.Stdout+result.Stderr, "hunter2") || len(entries) != 1 || !strings.HasSuffix(result.Stdout, "a\nb\nc\nd\ne\n") {
		t.Errorf("the host's folder holds %v; the script gave %+v", entries, result)
	}
}

func TestMalformedRules(t *testing.T) {
	for _, r := range []Rule{
		{}, {Prefix: "example.test"}, {Prefix: "ftp://example.test"}, {Prefix: "https://*.example.test"}, {Prefix: "https://example.test/?a"},
		{Prefix: "https://user@example.test"}, {Prefix: "*", Header: http.Header{"A": {"b"}}}, {Prefix: "*", Methods: []string{"*"}},
		{Prefix: "https://example.test", Header: http.Header{"A": {"b\n"}}},
	} {
		if _, err := Commands(Config{Allow: []Rule{r}}); err == nil {
			t.Errorf("%+v is accepted", r)
		}
	}
}

// What is checked must be what is sent: a normalised URL reads back as itself.
func FuzzURL(f *testing.F) {
	for _, seed := range []string{"HTTP://u:p@H:80/a/../%2e/é?q#f", "[::1]:8/{a,b}[1-3:2]", "h/[a-c]\\["} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if pattern, failed := parseGlob(text, false); failed == nil {
			for url := range pattern.expand {
				text = url
				break
			}
		}
		first, failed := parseTarget(text)
		if failed != nil {
			return
		}
		first.user = ""
		if again, failed := parseTarget(first.String()); failed != nil || again != first {
			t.Errorf("%q is %+v, and then %+v", text, first, again)
		}
	})
}
