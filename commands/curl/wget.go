package curl

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/vfs"
)

// The exit statuses of wget. Of several above 1, the lowest wins.
const (
	wgetOther   = 1
	wgetUsage   = 2
	wgetFile    = 3
	wgetNetwork = 4
	wgetTLS     = 5
	wgetAuth    = 6
	wgetServer  = 8
)

func (n *network) wgetSpec() *tool.Spec {
	options := []tool.Option{
		{Spec: "-O, --output-document=FILE", Help: "write every body to FILE; - is standard output"},
		{Spec: "-P, --directory-prefix=DIR", Help: "save files in DIR"},
		{Spec: "-i, --input-file=FILE", Help: "read URLs from FILE, one a line"},
		{Spec: "-c, --continue", Help: "resume a partial file"},
		{Spec: "--no-clobber", Help: "skip a file that exists; also -nc"},
		{Spec: "--content-disposition", Help: "prefer the name that the server gives"},
		{Spec: "--content-on-error", Help: "save the body of an error too"},
		{Spec: "--spider", Help: "check that the URL exists, and save nothing"},
		{Spec: "-q, --quiet", Help: "log nothing"},
		{Spec: "--no-verbose", Help: "log one line for each URL; also -nv"},
		{Spec: "-v, --verbose", Help: "log each step, which is the default"},
		{Spec: "-S, --server-response", Help: "log the response's header"},
		{Spec: "-o, --output-file=FILE", Help: "log to FILE"},
		{Spec: "-a, --append-output=FILE", Help: "log at the end of FILE"},
		{Spec: "--header=FIELD", Help: "send 'Name: value'"},
		{Spec: "-U, --user-agent=NAME", Help: "set User-Agent"},
		{Spec: "--referer=URL", Help: "set Referer"},
		{Spec: "--user, --http-user=USER", Help: "use basic authentication when the server asks"},
		{Spec: "--password, --http-password=PASSWORD", Help: "the user's password"},
		{Spec: "--auth-no-challenge", Help: "authenticate without being asked"},
		{Spec: "--post-data=TEXT", Help: "post TEXT"},
		{Spec: "--post-file=FILE", Help: "post a file"},
		{Spec: "--method=METHOD", Help: "use this method"},
		{Spec: "--body-data=TEXT", Help: "with --method, send TEXT"},
		{Spec: "--body-file=FILE", Help: "with --method, send a file"},
		{Spec: "--max-redirect=NUM", Help: "follow at most this many redirects (20)"},
		{Spec: "-t, --tries=NUM", Help: "tries after a timeout or a broken connection (20); 0 is no limit"},
		{Spec: "-T, --timeout=SECONDS", Help: "limit the wait to connect, and for each read"},
		{Spec: "--no-check-certificate", Help: "accept any certificate, except where the host adds credentials"},
		{Spec: "-4, --inet4-only", Help: "use IPv4 only"},
		{Spec: "-6, --inet6-only", Help: "use IPv6 only"},
		{Spec: "-h, --help", Help: "show this help and exit"},
		{Spec: "-V, --version", Help: "show the version and exit"},
	}
	for _, spec := range []string{
		"-r, --recursive", "-m, --mirror", "-p, --page-requisites", "-k, --convert-links", "-N, --timestamping", "-b, --background",
		"-e, --execute=COMMAND", "-x, --force-directories", "-w, --wait=SECONDS", "--limit-rate=RATE", "--show-progress",
		"--progress=TYPE", "--load-cookies=FILE", "--save-cookies=FILE", "--compression=TYPE",
	} {
		options = append(options, tool.Option{Spec: spec, Help: tool.Unsupported})
	}
	return &tool.Spec{
		Name:    "wget",
		Summary: "Download from the URLs that the sandbox allows.",
		Usage:   "[OPTION]... [URL]...",
		Options: options,
		Version: "GNU Wget 1.21.3 built on linux-gnu.",
		Notes: "A request that the sandbox does not allow exits with 4, and says what is allowed.\n" +
			"Not supported: FTP, the progress meter.",
		Rewrite: func(args []string) []string {
			args = slices.Clone(args)
			for i, arg := range args {
				args[i] = cmp.Or(map[string]string{"-nv": "--no-verbose", "-nc": "--no-clobber"}[arg], arg)
			}
			return args
		},
		BadUsage: func(c *tool.Call, err error) int { wgetHint(c, err.Error()); return wgetUsage },
		Run:      func(c *tool.Call) int { return newWget(n, c).run() },
	}
}

func wgetHint(c *tool.Call, message string) {
	c.Errorf("%s\nUsage: wget [OPTION]... [URL]...\n\nTry `wget --help' for more options.", message)
}

// wget is one run of the command.
type wget struct {
	*tool.Call
	client         client
	payload        payload
	fields         header
	maxHops, tries int
	level          string // "q", "no-verbose", or else verbose
	log, document  *tool.Writer
}

func newWget(n *network, c *tool.Call) *wget {
	w := &wget{Call: c, level: c.Last("q", "no-verbose", "v")}
	timeout, ok := parseSeconds(c.Value("T", "900"))
	if !ok {
		c.Fatalf(wgetUsage, "--timeout: Invalid time period %s", tool.QuoteText(c.Value("T", "")))
	}
	w.client = client{
		network: n, call: c, family: "ip" + c.Last("4", "6"), insecure: c.Has("no-check-certificate"),
		connectTimeout: timeout, idleTimeout: timeout,
	}
	w.maxHops, w.tries = w.count("max-redirect"), w.count("tries")
	for _, line := range c.Values("header") {
		name, value, ok := strings.Cut(line, ":")
		if !ok {
			c.Fatalf(wgetUsage, "--header: Invalid header %s.", tool.QuoteText(line))
		}
		w.fields = append(w.fields.without(name), field{name, strings.TrimSpace(value)})
	}
	w.readPayload()
	return w
}

func (w *wget) count(option string) int {
	text := w.Value(option, "20")
	n, err := strconv.Atoi(text)
	if text != "inf" && (err != nil || n < 0) {
		w.Fatalf(wgetUsage, "--%s: Invalid number %s.", option, tool.QuoteText(text))
	}
	return n
}

func (w *wget) readPayload() {
	option := w.Last("post-data", "post-file", "body-data", "body-file")
	w.payload.method = strings.ToUpper(w.Value("method", ""))
	if option == "" {
		return
	}
	if strings.HasPrefix(option, "body") && w.payload.method == "" {
		w.Eprintf("You must specify a method through --method=HTTPMethod to use with --body-data or --body-file.\n")
		w.Exit(wgetOther)
	}
	value := w.Value(option, "")
	w.payload = payload{cmp.Or(w.payload.method, "POST"), "application/x-www-form-urlencoded", []byte(value)}
	if strings.HasSuffix(option, "file") {
		var err error
		if w.payload.data, err = w.ReadFile(value); err != nil {
			w.Eprintf("BODY data file %s missing: %s\n", tool.QuoteText(value), vfs.Reason(err))
			w.Exit(wgetFile)
		}
	}
}

func (w *wget) run() (status int) {
	list, listed := w.Lookup("i")
	if len(w.Operands) == 0 && !listed {
		wgetHint(w.Call, "missing URL")
		return wgetOther
	}
	if option := w.Last("o", "a"); option != "" {
		w.log = w.mustCreate(w.Value(option, ""), option == "a")
		defer w.log.Close()
	}
	if name, ok := w.Lookup("O"); ok && name != "-" && w.Has("no-clobber") && w.exists(name) {
		w.say("File %s already there; not retrieving.\n", tool.QuoteText(name))
		return wgetOther
	} else if ok {
		w.document = w.mustCreate(name, w.Has("c"))
		defer w.document.Close()
	}
	note := func(result int) {
		if result != 0 && (status <= wgetOther || result != wgetOther && result < status) {
			status = result
		}
	}
	for _, url := range w.Operands {
		note(w.fetch(url))
	}
	if listed {
		data, err := w.ReadFile(list)
		if err != nil {
			w.complain("%s: %s\nNo URLs found in %[1]s.\n", list, vfs.Reason(err))
			note(wgetOther)
		}
		for line := range strings.Lines(string(data)) {
			w.Meter.Step()
			if strings.TrimSpace(line) != "" {
				note(w.fetch(strings.TrimSpace(line)))
			}
		}
	}
	return status
}

func (w *wget) mustCreate(name string, appending bool) *tool.Writer {
	if name == "-" {
		return w.NewWriter(struct{ io.Writer }{w.Stdout}) // hides Close from the Writer
	}
	to, err := w.Create(name, appending)
	if err != nil {
		w.Eprintf("%s: %s\n", name, vfs.Reason(err))
		w.Exit(wgetOther)
	}
	return to
}

func (w *wget) exists(name string) bool {
	_, err := w.Lstat(name)
	return err == nil
}

func (w *wget) print(format string, args ...any) {
	if w.log == nil {
		w.Eprintf(format, args...)
		return
	}
	w.log.Printf(format, args...)
	w.log.Flush()
}

func (w *wget) verbose() bool { return w.level == "" || w.level == "v" }

// say logs a step, and complain what -nv shows too.
func (w *wget) say(format string, args ...any) {
	if w.verbose() {
		w.print(format, args...)
	}
}

func (w *wget) complain(format string, args ...any) {
	if w.level != "q" {
		w.print(format, args...)
	}
}

func (w *wget) stamp() string {
	return w.Now().In(w.Zone()).Format(time.DateTime)
}

// humanSize is a size as wget abbreviates it.
func humanSize(size int64) string {
	value, unit := float64(size)/1024, 0
	for ; value >= 1024; unit++ {
		value /= 1024
	}
	if value < 10 {
		return fmt.Sprintf("%.1f%c", value, "KMGTPE"[unit])
	}
	return fmt.Sprintf("%.0f%c", value, "KMGTPE"[unit])
}
