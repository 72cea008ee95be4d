package curl

import (
	"cmp"
	"crypto/tls"
	"slices"
	"strings"
	"time"

	"github.com/vbash-dev/vbash/commands/internal/tool"
)

// curl is one run of the command: what its transfers share.
type curl struct {
	*tool.Call
	settings client // copied for each try

	maxTime, retryDelay, retryMaxTime time.Duration
	maxHops, maxSize, retries         int64

	fields  header   // from -H
	dropped []string // the names that -H set or removed
	payload payload
	query   string
	format  string // of -w
	jar     *jar
	dump    *tool.Writer // of -D
}

func newCurl(n *network, call *tool.Call) *curl {
	c := &curl{Call: call}
	c.settings = client{network: n, call: call, family: "ip" + c.Last("4", "6"), insecure: c.Has("k"), connectTimeout: c.seconds("connect-timeout")}
	if c.Has("tlsv1.3") {
		c.settings.minTLS = tls.VersionTLS13
	}
	c.maxTime, c.retryDelay, c.retryMaxTime = c.seconds("m"), c.seconds("retry-delay"), c.seconds("retry-max-time")
	c.maxHops, c.maxSize, c.retries = c.integer("max-redirs", 50), c.integer("max-filesize", 0), c.integer("retry", 0)
	return c
}

func (c *curl) run() int {
	urls := c.urls()
	switch {
	case len(urls) == 0 && len(c.Args) == 1:
		return curlUsage(c.Call, "")
	case len(urls) == 0:
		return curlUsage(c.Call, "no URL specified!")
	case c.Has("f") && c.Has("fail-with-body"):
		return curlUsage(c.Call, "You must select either --fail or --fail-with-body, not both.")
	}
	c.readFields()
	c.readPayload()
	c.format = c.Value("w", "")
	if strings.HasPrefix(c.format, "@") {
		c.format = dropLineEnds(string(c.readOrWarn(c.format[1:], "Failed to read "+c.format[1:])))
	}
	if name, ok := c.Lookup("D"); ok {
		c.dump = c.create(name, false)
		if c.dump == nil {
			c.warn("Failed to open " + name)
			return c.report(fail(cannotWrite, "Failed writing received data to disk/application"))
		}
		defer c.finish(c.dump)
	}
	c.loadCookies()
	status := c.fetchAll(urls)
	c.saveCookies()
	return status
}

// urls returns the operands and the values of --url, in the order given.
func (c *curl) urls() (urls []string) {
	taken := 0
	for _, f := range c.Flags {
		if f.Name == "url" {
			urls, taken = append(append(urls, c.Operands[taken:f.Operands]...), f.Value), f.Operands
		}
	}
	return append(urls, c.Operands[taken:]...)
}

// fetchAll pairs the nth URL with the nth -o or -O and the nth -T.
func (c *curl) fetchAll(urls []string) (status int) {
	var outputs []sink
	for _, f := range c.Flags {
		if f.Name == "o" || f.Name == "O" {
			outputs = append(outputs, sink{name: f.Value, remote: f.Name == "O"})
		}
	}
	outputs = append(outputs, make([]sink, len(urls))...)
	uploads := append(c.Values("T"), make([]string, len(urls))...)
	for i, text := range urls {
		pattern, failed := parseGlob(text, c.Has("g"))
		if failed != nil {
			return c.report(failed)
		}
		for url, choices := range pattern.expand {
			c.Meter.Step()
			t := transfer{curl: c, url: url, number: i, upload: uploads[i], out: outputs[i]}
			t.out.name = fillChoices(t.out.name, choices)
			status = t.run()
			if status != 0 && c.Has("fail-early") {
				return status
			}
		}
	}
	return status
}

// maxFields is the size at which curl gives up on a request's header.
const maxFields = 1 << 20

func (c *curl) readFields() {
	size := 0
	for _, value := range c.Values("H") {
		lines := slices.Values([]string{value})
		if name, ok := strings.CutPrefix(value, "@"); ok {
			lines = strings.Lines(string(c.readOrWarn(name, "Failed to open "+name+"!")))
		}
		for line := range lines {
			c.Meter.Step()
			c.Meter.Alloc(len(line) + 64)
			size += len(line)
			if size > maxFields {
				c.Exit(c.report(fail(outOfMemory, "Out of memory")))
			}
			if name, value, ok := strings.Cut(line, ":"); ok {
				c.fields.add(name, strings.TrimSpace(value))
				c.dropped = append(c.dropped, name)
			} else if name, ok := strings.CutSuffix(strings.TrimSpace(line), ";"); ok {
				c.fields, c.dropped = append(c.fields, field{name: name}), append(c.dropped, name)
			}
		}
	}
	for _, f := range []field{{"Content-Type", "application/json"}, {"Accept", "application/json"}} {
		if c.Has("json") && !slices.ContainsFunc(c.dropped, func(name string) bool { return strings.EqualFold(name, f.name) }) {
			c.fields, c.dropped = append(c.fields, f), append(c.dropped, f.name)
		}
	}
}

// report prints a failure, if there is one, and returns its status.
func (c *curl) report(failed *failure) int {
	if failed != nil && (!c.Has("s") || c.Has("S")) {
		c.Errorf("(%d) %s", failed.status(), failed.text)
	}
	return failed.status()
}

// warn prints a warning, wrapped as curl wraps it.
func (c *curl) warn(text string) {
	const width = 70
	for !c.Has("s") && text != "" {
		cut := len(text)
		if cut > width {
			cut = cmp.Or(strings.LastIndexByte(text[:width], ' ')+1, width)
		}
		c.Eprintf("Warning: %s\n", text[:cut])
		text = text[cut:]
	}
}

func (c *curl) readOrWarn(name, warning string) []byte {
	data, err := c.ReadFile(name)
	if err != nil {
		c.warn(warning)
	}
	return data
}

// create opens an output, which is standard output for "-", or returns nil.
func (c *curl) create(name string, appending bool) *tool.Writer {
	if name == "-" {
		return c.Out
	}
	w, _ := c.Create(name, appending) // the caller has its own words for a failure
	return w
}

func (c *curl) finish(w *tool.Writer) {
	if w != nil && w != c.Out {
		w.Close()
	}
}

func dropLineEnds(text string) string { return strings.NewReplacer("\r", "", "\n", "").Replace(text) }
