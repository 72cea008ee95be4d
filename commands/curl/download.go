package curl

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/vfs"
)

// download is wget's work on one URL.
type download struct {
	*wget
	first, to  target
	body       payload
	name       string
	created    bool  // whether name is the file that an earlier try wrote
	offset     int64 // the bytes that the output has already
	authorised bool
}

// What a request leads to, besides an exit status.
const (
	redirected = -1 - iota
	challenged
	interrupted
)

func (w *wget) fetch(url string) int {
	to, failed := parseTarget(strings.ReplaceAll(url, " ", "%20"))
	if failed != nil {
		return w.badURL(url, to, failed)
	}
	d := download{wget: w, first: to, to: to, body: w.payload, authorised: w.Has("auth-no-challenge")}
	d.name = w.Value("O", w.localName(cmp.Or(unescape(to.fileName()), "index.html")+to.query))
	if w.Has("no-clobber") && !w.Has("O") && w.exists(d.name) {
		w.say("File %s already there; not retrieving.\n\n", tool.QuoteText(d.name))
		return 0
	}
	if info, err := w.Stat(d.name); err == nil && w.Has("c") {
		d.offset, d.created = info.Size, true
	}
	if w.Has("spider") {
		w.say("Spider mode enabled. Check if remote file exists.\n")
	}
	for hops, try := 0, 1; ; {
		switch status := d.request(); {
		case status == redirected && hops == w.maxHops:
			w.complain("%d redirections exceeded.\n", w.maxHops)
			return wgetServer
		case status == redirected:
			hops++
		case status == interrupted && try == w.tries:
			w.say("Giving up.\n\n")
			return wgetNetwork
		case status == interrupted:
			w.say("Retrying.\n\n")
			pause(w.Call, time.Duration(min(try, 10))*time.Second)
			try++
		case status != challenged:
			return status
		}
	}
}

func (w *wget) badURL(url string, to target, failed *failure) int {
	if failed.code == badProtocol {
		w.complain("%s: Unsupported scheme %s.\n", url, tool.QuoteText(to.scheme))
	} else {
		w.complain("%s: Invalid host name.\n", url)
	}
	return wgetOther
}

// localName places a name that came from the network, which may hold no folder.
func (w *wget) localName(name string) string {
	name = escapeBytes(name, func(b byte) bool { return b >= ' ' && b != '/' }, "%%%02X")
	if dir, ok := w.Lookup("P"); ok {
		return strings.TrimSuffix(dir, "/") + "/" + name
	}
	return name
}

func (d *download) credentials() string {
	if user, ok := d.Lookup("user"); ok && d.first.user == "" {
		return user + ":" + d.Value("password", "")
	}
	return d.first.user
}

func (d *download) build() request {
	var h header
	fields := d.fields
	if d.offset > 0 {
		h.add("Range", fmt.Sprintf("bytes=%d-", d.offset))
	}
	h.add("Referer", d.Value("referer", ""))
	h.add("User-Agent", d.Value("U", "Wget/1.21.3"))
	h.add("Accept", "*/*")
	h.add("Accept-Encoding", "identity")
	if d.to.origin() != d.first.origin() {
		fields = fields.without("Authorization", "Cookie", "Host")
	} else if d.authorised {
		h.add("Authorization", basicAuth(d.credentials()))
	}
	h.add("Connection", "Keep-Alive")
	h.add("Content-Type", d.body.kind)
	if d.body.kind != "" || slices.Contains([]string{"POST", "PUT", "PATCH"}, d.body.method) {
		h.add("Content-Length", strconv.Itoa(len(d.body.data)))
	}
	method := cmp.Or(d.body.method, "GET")
	if d.Has("spider") {
		method = "HEAD"
	}
	return request{d.to, method, append(h.without(fields.names()...), fields...), d.body.data}
}

func (d *download) request() int {
	d.say("--%s--  %s\n", d.stamp(), d.to)
	req := d.build()
	d.client.start = time.Now()
	resp, failed := d.client.do(&req)
	if failed != nil {
		return d.networkFailure(failed)
	}
	defer resp.close()
	d.say("Connecting to %s:%d... connected.\nHTTP request sent, awaiting response... ", d.to.host, d.to.port)
	if d.Has("S") {
		d.say("\n")
		for line := range strings.Lines(strings.TrimSpace(resp.head)) {
			d.print("  %s\n", strings.TrimRight(line, "\r\n"))
		}
	} else {
		d.say("%d %s\n", resp.status, resp.reason)
	}
	switch location := resp.header.get("Location"); {
	case isRedirect(resp.status) && location != "":
		return d.redirect(resp.status, location)
	case resp.status == 401 && !d.authorised && d.credentials() != "":
		d.authorised = true
		return challenged
	case resp.status == 401:
		d.complain("\nUsername/Password Authentication Failed.\n")
		return wgetAuth
	case resp.status == 416 && d.offset > 0:
		d.say("\n    The file is already fully retrieved; nothing to do.\n\n")
		return 0
	case resp.status >= 300:
		return d.serverError(resp)
	case req.method == "HEAD":
		d.sayLength(resp)
		d.say("Remote file exists.\n\n")
		if !d.verbose() {
			d.complain("%s URL: %s %d %s\n", d.stamp(), d.to, resp.status, resp.reason)
		}
		return 0
	}
	return d.save(resp)
}

func (d *download) redirect(status int, location string) int {
	d.say("Location: %s [following]\n", location)
	var failed *failure
	d.to, failed = parseTarget(d.to.resolve(location))
	if failed != nil {
		return d.badURL(location, d.to, failed)
	}
	if status == 303 || status < 303 && d.body.method == "POST" {
		d.body = payload{}
	}
	return redirected
}

func (d *download) networkFailure(failed *failure) int {
	switch failed.code {
	case noSuchHost:
		d.complain("wget: unable to resolve host address %s\n", tool.QuoteText(d.to.host))
	case cannotConnect:
		d.say("Connecting to %s:%d... ", d.to.host, d.to.port)
		d.complain("failed: Connection refused.\n")
	case untrusted:
		d.complain("ERROR: The certificate of %s is not trusted.\n", tool.QuoteText(d.to.host))
		return wgetTLS
	case timedOut, emptyReply, cannotReceive, partialBody:
		d.say("%s.\n", failed.text)
		return interrupted
	default:
		d.complain("wget: %s\n", failed.text)
	}
	return wgetNetwork
}

func (d *download) serverError(resp *response) int {
	if d.Has("content-on-error") && !d.Has("spider") {
		d.save(resp)
	}
	if !d.verbose() {
		d.complain("%s:\n", d.to)
	}
	if d.Has("spider") {
		d.complain("Remote file does not exist -- broken link!!!\n")
	} else {
		d.complain("%s ERROR %d: %s.\n", d.stamp(), resp.status, resp.reason)
	}
	d.say("\n")
	return wgetServer
}

func (d *download) sayLength(resp *response) {
	text := strconv.FormatInt(resp.length, 10)
	if resp.length < 0 {
		text = "unspecified"
	} else if resp.length >= 1024 {
		text += " (" + humanSize(resp.length) + ")"
	}
	if kind, _, _ := strings.Cut(resp.header.get("Content-Type"), ";"); kind != "" {
		text += " [" + kind + "]"
	}
	d.say("Length: %s\n", text)
}

func (d *download) save(resp *response) int {
	d.sayLength(resp)
	out := d.document
	if out == nil {
		var err error
		if out, err = d.createFile(resp); err != nil {
			d.complain("%s: %s\n\nCannot write to %s (%[2]s).\n", d.name, vfs.Reason(err), tool.QuoteText(d.name))
			return wgetFile
		}
		defer out.Close()
	}
	if d.name == "-" {
		d.say("Saving to: ‘STDOUT’\n\n")
	} else {
		d.say("Saving to: %s\n\n", tool.QuoteText(d.name))
	}
	skip := d.offset // a server that ignores Range sends these again
	if resp.status == 206 {
		skip = 0
	}
	failed := d.client.copyBody(resp, false, func(data []byte) {
		n := min(skip, int64(len(data)))
		skip, d.offset = skip-n, d.offset+int64(len(data))-n
		out.Bytes(data[n:])
		out.Flush()
	})
	if failed != nil {
		return d.networkFailure(failed)
	}
	d.saySaved(resp)
	return 0
}

func (d *download) createFile(resp *response) (*tool.Writer, error) {
	if !d.created {
		if name := suggestedName(resp); name != "" && d.Has("content-disposition") {
			d.name = d.localName(name)
		}
		if err := vfs.MkdirAll(d.Ctx, d.FS, d.Path(path.Dir(d.name)), 0o777&^d.Umask); err != nil {
			return nil, err
		}
		for i, base := 1, d.name; d.exists(d.name); i++ {
			d.name = base + "." + strconv.Itoa(i)
		}
	}
	d.created = true
	return d.Create(d.name, true)
}

func (d *download) saySaved(resp *response) {
	size := strconv.FormatInt(d.offset, 10)
	if resp.length >= 0 {
		size += "/" + size
	}
	speed := fmt.Sprintf("%.2f MB/s", float64(resp.received)/(1<<20)/max(time.Since(d.client.start).Seconds(), 1e-6))
	switch {
	case !d.verbose():
		d.complain("%s URL:%s [%s] -> \"%s\" [1]\n", d.stamp(), d.to, size, d.name)
	case d.name == "-":
		d.say("%s (%s) - written to stdout [%s]\n\n", d.stamp(), speed, size)
	default:
		d.say("%s (%s) - %s saved [%s]\n\n", d.stamp(), speed, tool.QuoteText(d.name), size)
	}
}
