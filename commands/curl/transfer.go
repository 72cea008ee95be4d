package curl

import (
	"cmp"
	"io"
	"mime"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/vfs"
)

// sink is where a body goes. Its file is created at the first byte.
type sink struct {
	name   string // empty for standard output
	remote bool   // -O
	offset int64  // of -C
	writer *tool.Writer
}

// transfer fetches one URL, through its redirects and retries.
type transfer struct {
	*curl
	url    string
	number int
	upload string
	out    sink

	// The rest describes the last try, for -w.
	client             client
	req                request
	resp               *response
	hops               int64
	headSize, sentSize int
	lastHop, total     time.Duration
	failed             *failure
}

func (t *transfer) run() int {
	defer func() { t.finish(t.out.writer) }()
	t.resp = &response{}
	first, body, failed := t.prepare()
	if t.upload != "" {
		defer t.Meter.Free(len(body.data))
	}
	t.failed = failed
	if failed == nil {
		t.tryWithRetries(first, body)
	} else {
		t.report(failed)
	}
	if t.Has("#") && !t.Has("s") && t.failed == nil && t.out.name != "" {
		t.Eprintf("\r%s 100.0%%\n", strings.Repeat("#", 72))
	}
	t.writeOut()
	return t.failed.status()
}

func (t *transfer) prepare() (target, payload, *failure) {
	url, _, _ := strings.Cut(t.url, "#")
	if t.query != "" && strings.Contains(url, "?") {
		url += "&" + t.query
	} else if t.query != "" {
		url += "?" + t.query
	}
	to, failed := parseTarget(url)
	if failed != nil {
		return to, payload{}, failed
	}
	body := t.payload
	if t.upload != "" {
		data, err := t.ReadFile(t.upload)
		if err != nil {
			curlUsage(t.Call, "Can't open '"+t.upload+"'!")
			return to, body, fail(cannotRead, "Failed to open/read local data from file/application")
		}
		body = (payload{method: "PUT", data: data})
		if to.fileName() == "" && t.upload != "-" {
			to.path += escapeBytes(path.Base(t.upload), unreserved, "%%%02X")
		}
	}
	if t.out.remote {
		t.out.name = to.fileName()
		if t.out.name == "" && !t.Has("J") {
			t.warn("Remote file name has no length!")
			return to, body, fail(cannotWrite, "Failed writing received data to disk/application")
		}
	}
	t.out.name = t.placed(t.out.name)
	if t.Value("C", "") != "-" {
		t.out.offset = t.integer("C", 0)
	} else if info, err := t.Stat(t.out.name); err == nil {
		t.out.offset = info.Size
	}
	return to, body, nil
}

// placed applies --output-dir.
func (t *transfer) placed(name string) string {
	if dir, ok := t.Lookup("output-dir"); ok && name != "" && name != "-" {
		return dir + "/" + name
	}
	return name
}

func (t *transfer) tryWithRetries(first target, body payload) {
	began, backoff := time.Now(), time.Second
	for left := t.retries; ; left-- {
		t.client, t.resp, t.hops, t.headSize, t.sentSize = t.settings, &response{}, 0, 0, 0
		t.client.start = time.Now()
		if t.maxTime > 0 {
			t.client.deadline = t.client.start.Add(t.maxTime)
		}
		t.failed = t.follow(first, body)
		t.total = time.Since(t.client.start)
		t.report(t.failed)
		problem := t.passingProblem()
		if problem == "" || left == 0 || t.retryMaxTime > 0 && time.Since(began) >= t.retryMaxTime {
			return
		}
		wait := cmp.Or(t.retryDelay, backoff)
		if asked, ok := parseSeconds(t.resp.header.get("Retry-After")); ok && asked > 0 {
			wait = asked
		}
		t.warn("Problem " + problem + ". Will retry in " + strconv.Itoa(int(wait.Seconds())) + " seconds. " + strconv.FormatInt(left, 10) + " retries left.")
		pause(t.Call, wait)
		backoff = min(2*backoff, 10*time.Minute)
		t.finish(t.out.writer)
		t.out.writer = nil
	}
}

// passingProblem says why another try may go better, if it may.
func (t *transfer) passingProblem() string {
	switch code := t.failed.status(); {
	case t.failed != nil && t.failed.code == denied:
		return ""
	case code == timedOut || code == noSuchHost:
		return ": timeout"
	case code == cannotConnect && t.Has("retry-connrefused"):
		return ": connection refused"
	case (code == 0 || code == httpError) && slices.Contains([]int{408, 429, 500, 502, 503, 504}, t.resp.status):
		return ": HTTP error"
	case code != 0 && t.Has("retry-all-errors"):
		return "(retrying all errors)"
	}
	return ""
}

func (t *transfer) follow(first target, body payload) *failure {
	for to := first; ; t.hops++ {
		if !t.allowsProtocol(to.scheme) {
			return fail(badProtocol, "Protocol %q not supported or disabled in libcurl", to.scheme)
		}
		t.lastHop = time.Since(t.client.start)
		t.req = t.request(to, body, first)
		next, failed := t.exchange()
		if failed != nil || next == "" {
			return failed
		}
		if t.hops == t.maxHops {
			return fail(tooManyHops, "Maximum (%d) redirects followed", t.maxHops)
		}
		t.trace("* ", "Issue another request to this URL: '"+next+"'\n")
		to, failed = parseTarget(next)
		if failed != nil {
			return failed
		}
		status := t.resp.status
		if 301 <= status && status <= 303 && (body.method == "POST" && !t.Has("post"+strconv.Itoa(status)) || body.method == "PUT" && status == 303) {
			body = payload{}
		}
	}
}

func (t *transfer) request(to target, body payload, first target) request {
	method := cmp.Or(body.method, "GET")
	if t.Has("I") {
		method = "HEAD"
	}
	var before, after header
	fields := t.fields
	if to.origin() == first.origin() || t.Has("location-trusted") {
		if token, ok := t.Lookup("oauth2-bearer"); ok {
			before.add("Authorization", "Bearer "+token)
		} else {
			before.add("Authorization", basicAuth(cmp.Or(t.Value("u", ""), to.user, first.user)))
		}
	} else {
		fields = fields.without("Authorization", "Cookie", "Host")
	}
	if t.out.offset > 0 {
		before.add("Range", "bytes="+strconv.FormatInt(t.out.offset, 10)+"-")
	} else if bytes, ok := t.Lookup("r"); ok {
		before.add("Range", "bytes="+bytes)
	}
	before.add("User-Agent", t.Value("A", "curl/7.88.1"))
	before.add("Accept", "*/*")
	if t.Has("compressed") {
		before.add("Accept-Encoding", "deflate, gzip")
	}
	before.add("Referer", t.Value("e", ""))
	before.add("Cookie", t.cookies(to))
	if body.method != "" {
		after.add("Content-Length", strconv.Itoa(len(body.data)))
		after.add("Content-Type", body.kind)
	}
	fields = slices.Concat(before.without(t.dropped...), fields, after.without(t.dropped...))
	return request{to, cmp.Or(t.Value("X", ""), method), fields, body.data}
}

// exchange makes one request. It returns the URL to go on to, or takes the body.
func (t *transfer) exchange() (next string, failed *failure) {
	resp, failed := t.client.do(&t.req)
	if failed != nil {
		return "", failed
	}
	defer resp.close()
	sent := t.req.head(nil)
	t.resp, t.headSize, t.sentSize = resp, t.headSize+len(resp.head), t.sentSize+len(sent)+len(t.req.body)
	t.trace("* ", "Connected to "+t.req.host+" ("+t.client.remote.Addr().String()+") port "+strconv.Itoa(int(t.req.port))+" (#0)\n")
	t.trace("> ", sent)
	t.trace("< ", resp.head)
	t.jar.accept(t.Call, t.req.target, resp.header.values("Set-Cookie"))
	if t.dump != nil {
		t.dump.String(resp.head)
		t.dump.Flush()
	}
	if name := suggestedName(resp); name != "" && t.out.remote && t.Has("J") {
		t.out.name = t.placed(name)
		if _, err := t.Lstat(t.out.name); err == nil {
			t.warn("Failed to open the file " + name + ": File exists")
			return "", fail(cannotWrite, "Failed writing header")
		}
	}
	if t.Has("i") || t.Has("I") {
		if failed := t.open(); failed != nil {
			return "", failed
		}
		t.out.writer.String(resp.head)
	}
	if next := t.redirectURL(); next != "" && (t.Has("L") || t.Has("location-trusted")) {
		return next, nil
	}
	return "", t.takeBody(resp)
}

func (t *transfer) redirectURL() string {
	if location := t.resp.header.get("Location"); location != "" && isRedirect(t.resp.status) {
		next := t.req.resolve(location)
		if to, failed := parseTarget(next); failed == nil && to.user == "" {
			return to.String()
		}
		return next
	}
	return ""
}

func (t *transfer) takeBody(resp *response) *failure {
	var refused *failure
	if resp.status >= 400 && (t.Has("f") || t.Has("fail-with-body")) {
		refused = fail(httpError, "The requested URL returned error: %d", resp.status)
	}
	switch {
	case t.out.offset > 0 && resp.status == 416:
		return nil // there is nothing left to fetch
	case refused != nil && t.Has("f"):
		return refused
	case t.out.offset > 0 && resp.status != 206:
		return fail(cannotResume, "HTTP server doesn't seem to support byte ranges. Cannot resume.")
	case t.maxSize > 0 && resp.length > t.maxSize:
		return fail(tooLarge, "Maximum file size exceeded")
	case t.Has("I") || t.req.method == "HEAD":
		return refused
	}
	var unopened *failure
	failed := t.client.copyBody(resp, t.Has("compressed"), func(data []byte) {
		unopened = t.open()
		if unopened != nil {
			resp.body.Reader = io.MultiReader() // ends the copy
			return
		}
		t.out.writer.Bytes(data)
		t.out.writer.Flush()
	})
	failed = cmp.Or(unopened, failed)
	if failed != nil {
		return failed
	}
	return cmp.Or(t.open(), refused)
}

func (t *transfer) open() *failure {
	if t.out.writer != nil {
		return nil
	}
	if t.out.name == "" && !t.out.remote || t.out.name == "-" {
		t.out.writer = t.Out
		return nil
	}
	if t.Has("create-dirs") {
		_ = vfs.MkdirAll(t.Ctx, t.FS, t.Path(path.Dir(t.out.name)), 0o750&^t.Umask) // if it fails, so will the file
	}
	var err error
	if t.out.writer, err = t.Create(t.out.name, t.out.offset > 0); err != nil {
		t.warn("Failed to open the file " + t.out.name + ": " + vfs.Reason(err))
		return fail(cannotWrite, "Failure writing output to destination")
	}
	return nil
}

// suggestedName is the file name of Content-Disposition, without any folder.
func suggestedName(resp *response) string {
	_, params, _ := mime.ParseMediaType(resp.header.get("Content-Disposition")) // a malformed one suggests nothing
	name := params["filename"]
	return name[strings.LastIndexAny(name, `/\`)+1:]
}

func (t *transfer) trace(prefix, text string) {
	if t.Has("v") {
		for line := range strings.Lines(text) {
			t.Eprintf("%s%s", prefix, line)
		}
	}
}
