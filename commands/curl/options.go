package curl

import (
	"cmp"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/vbash-dev/vbash/commands/internal/opts"
	"github.com/vbash-dev/vbash/commands/internal/tool"
)

func (n *network) curlSpec() *tool.Spec {
	options := []tool.Option{
		{Spec: "-X, --request=METHOD", Help: "use this method"},
		{Spec: "-I, --head", Help: "ask for the header only, and show it"},
		{Spec: "-G, --get", Help: "put the data in the query, and use GET"},
		{Spec: "-H, --header=FIELD", Help: "send 'Name: value', drop 'Name:', or read fields from @FILE"},
		{Spec: "-A, --user-agent=NAME", Help: "set User-Agent"},
		{Spec: "-e, --referer=URL", Help: "set Referer"},
		{Spec: "-u, --user=USER:PASSWORD", Help: "use basic authentication"},
		{Spec: "--basic", Help: "the default kind of authentication"},
		{Spec: "--oauth2-bearer=TOKEN", Help: "send a bearer token"},
		{Spec: "-b, --cookie=DATA", Help: "send 'name=value', or the cookies in a file"},
		{Spec: "-c, --cookie-jar=FILE", Help: "save cookies afterwards"},
		{Spec: "-r, --range=RANGE", Help: "ask for these bytes only"},
		{Spec: "-C, --continue-at=OFFSET", Help: "resume a download; - takes the size of the output"},
		{Spec: "--compressed", Help: "ask for gzip or deflate, and decompress"},
		{Spec: "-d, --data, --data-ascii=DATA", Help: "post DATA, or @FILE without its line ends"},
		{Spec: "--data-binary=DATA", Help: "post DATA, or @FILE as it is"},
		{Spec: "--data-raw=DATA", Help: "post DATA, with no meaning for @"},
		{Spec: "--data-urlencode=DATA", Help: "post [NAME]=TEXT or [NAME]@FILE, encoded"},
		{Spec: "--json=DATA", Help: "post DATA or @FILE as JSON"},
		{Spec: "-F, --form=NAME=CONTENT", Help: "post a multipart field: text, @FILE or <FILE, then ;type= and ;filename="},
		{Spec: "--form-string=NAME=TEXT", Help: "post a multipart field as it is"},
		{Spec: "-T, --upload-file=FILE", Help: "put a file"},
		{Spec: "--url=URL", Help: "a URL to fetch"},
		{Spec: "--url-query=DATA", Help: "add to the query, as --data-urlencode encodes"},
		{Spec: "-g, --globoff", Help: "give {} and [] in a URL no meaning"},
		{Spec: "-L, --location", Help: "follow redirects"},
		{Spec: "--location-trusted", Help: "follow them, and send credentials to other hosts too"},
		{Spec: "--max-redirs=NUM", Help: "follow at most this many (50)"},
		{Spec: "--post301", Help: "keep a POST after status 301"},
		{Spec: "--post302", Help: "keep a POST after status 302"},
		{Spec: "--post303", Help: "keep a POST after status 303"},
		{Spec: "-o, --output=FILE", Help: "write the body to a file"},
		{Spec: "-O, --remote-name", Help: "write it to a file named as in the URL"},
		{Spec: "-J, --remote-header-name", Help: "with -O, prefer the name that the server gives"},
		{Spec: "--output-dir=DIR", Help: "put the files here"},
		{Spec: "--create-dirs", Help: "create the folders that the files need"},
		{Spec: "-i, --include", Help: "write the header before the body"},
		{Spec: "-D, --dump-header=FILE", Help: "write the header to a file"},
		{Spec: "-w, --write-out=FORMAT", Help: "then print FORMAT or @FILE, with %{variables} and %header{name}"},
		{Spec: "-N, --no-buffer", Help: "write data as it comes, as is always done"},
		{Spec: "-f, --fail", Help: "exit 22, with no body, on status 400 or above"},
		{Spec: "--fail-with-body", Help: "exit 22, but write the body"},
		{Spec: "--fail-early", Help: "stop at the first URL that fails"},
		{Spec: "-s, --silent", Help: "print no warnings or errors"},
		{Spec: "-S, --show-error", Help: "with -s, still print errors"},
		{Spec: "-v, --verbose", Help: "show the header fields that are sent and received"},
		{Spec: "--no-progress-meter", Help: "show no progress, as is always done"},
		{Spec: "-#, --progress-bar", Help: "show a full bar after each transfer"},
		{Spec: "-m, --max-time=SECONDS", Help: "limit each try"},
		{Spec: "--connect-timeout=SECONDS", Help: "limit the time to connect"},
		{Spec: "--max-filesize=BYTES", Help: "refuse a body that is announced as larger"},
		{Spec: "--retry=NUM", Help: "try again after a timeout or status 408, 429, 500, 502, 503 or 504"},
		{Spec: "--retry-delay=SECONDS", Help: "wait this long between tries"},
		{Spec: "--retry-max-time=SECONDS", Help: "start no try after this long"},
		{Spec: "--retry-all-errors", Help: "try again after any error"},
		{Spec: "--retry-connrefused", Help: "try again after a refused connection"},
		{Spec: "-k, --insecure", Help: "accept any certificate, except where the host adds credentials"},
		{Spec: "--proto=LIST", Help: "allow only these protocols, such as =https"},
		{Spec: "--tlsv1.2", Help: "use TLS 1.2 or later, as is always done"},
		{Spec: "--tlsv1.3", Help: "use TLS 1.3"},
		{Spec: "--http1.1", Help: "use HTTP/1.1, as is always done"},
		{Spec: "-4, --ipv4", Help: "use IPv4 only"},
		{Spec: "-6, --ipv6", Help: "use IPv6 only"},
		{Spec: "-q, --disable", Help: "read no .curlrc, as is always done"},
		{Spec: "-h, --help", Help: "show this help and exit"},
		{Spec: "-V, --version", Help: "show the version and exit"},
	}
	for _, spec := range []string{
		"-x, --proxy=URL", "--noproxy=HOSTS", "--resolve=ENTRY", "--connect-to=ENTRY", "--unix-socket=PATH", "--interface=NAME",
		"--cacert=FILE", "-E, --cert=FILE", "--key=FILE", "--digest", "--ntlm", "--negotiate", "--anyauth", "--aws-sigv4=SPEC",
		"-n, --netrc", "-K, --config=FILE", "-0, --http1.0", "--http2", "--http3", "--path-as-is", "--request-target=PATH",
		"--limit-rate=RATE", "-z, --time-cond=TIME", "-R, --remote-time", "-Z, --parallel", "-:, --next",
		"--trace=FILE", "--trace-ascii=FILE", "--stderr=FILE", "--raw",
	} {
		options = append(options, tool.Option{Spec: spec, Help: tool.Unsupported})
	}
	return &tool.Spec{
		Name:    "curl",
		Summary: "Fetch from or send to the URLs that the sandbox allows.",
		Usage:   "[OPTION]... URL...",
		Options: options,
		Version: "curl 7.88.1 (x86_64-pc-linux-gnu) libcurl/7.88.1\nProtocols: http https",
		Notes: "A request that the sandbox does not allow exits with 7, and says what is allowed.\n" +
			"Not supported: protocols other than HTTP and HTTPS, the progress meter.",
		BadUsage: func(c *tool.Call, err error) int { return curlUsage(c, rewordUsage(opts.Details(err))) },
		Run:      func(c *tool.Call) int { return newCurl(n, c).run() },
	}
}

// rewordUsage turns getopt's complaint into curl's.
func rewordUsage(bad opts.Error) string {
	problems := map[opts.Fault]string{opts.MissingValue: "requires parameter", opts.Ambiguous: "is ambiguous", opts.NotSupported: "is not supported"}
	return "option " + bad.Option + ": " + cmp.Or(problems[bad.Fault], "is unknown")
}

func curlUsage(c *tool.Call, message string) int {
	if message != "" {
		c.Errorf("%s", message)
	}
	c.Errorf("try 'curl --help' or 'curl --manual' for more information")
	return badUsage
}

// dashed is an option's name as it is typed.
func dashed(name string) string { return "--"[:min(len(name), 2)] + name }

func (c *curl) badNumber(name string) {
	c.Exit(curlUsage(c.Call, "option "+dashed(name)+": expected a proper numerical parameter"))
}

func (c *curl) integer(name string, fallback int64) int64 {
	text, ok := c.Lookup(name)
	if !ok {
		return fallback
	}
	n, err := strconv.ParseInt(text, 10, 64)
	if name == "max-filesize" {
		n, err = tool.ParseCount(strings.ToUpper(text), "KMG")
	}
	if err != nil || n < 0 && (name != "max-redirs" || n != -1) {
		c.badNumber(name)
	}
	return n
}

func (c *curl) seconds(name string) time.Duration {
	d, ok := parseSeconds(c.Value(name, "0"))
	if !ok {
		c.badNumber(name)
	}
	return d
}

func parseSeconds(text string) (time.Duration, bool) {
	n, err := strconv.ParseFloat(text, 64)
	return time.Duration(min(n, math.MaxInt32) * float64(time.Second)), err == nil && n >= 0
}

// allowsProtocol applies --proto.
func (c *curl) allowsProtocol(scheme string) bool {
	allowed := true
	for item := range strings.SplitSeq(strings.ToLower(c.Value("proto", "")), ",") {
		if name := strings.TrimLeft(item, "+-="); name == scheme || name == "all" {
			allowed = item[0] != '-'
		} else if strings.HasPrefix(item, "=") {
			allowed = false
		}
	}
	return allowed
}
