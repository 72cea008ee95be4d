package curl

import (
	"bufio"
	"cmp"
	"compress/gzip"
	"compress/zlib"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"net/netip"
	"os"
	"strings"
	"time"

	"github.com/vbash-dev/vbash/commands/internal/tool"
)

// client makes one transfer's requests, each on a connection of its own. It speaks
// HTTP/1.1 on the command's goroutine, so nothing outlives the command, and
// header fields reach the script as the server wrote them.
type client struct {
	*network
	call *tool.Call

	family         string // "ip", "ip4" or "ip6"
	insecure       bool
	minTLS         uint16
	connectTimeout time.Duration
	idleTimeout    time.Duration // for each read
	start          time.Time
	deadline       time.Time // zero for none

	remote netip.AddrPort
	times  struct{ lookup, connect, secure, firstByte time.Duration }
}

// response is an answer whose body is still to be read. The caller closes it.
type response struct {
	status  int
	version string // such as "1.1"
	reason  string
	head    string // as it came
	header  header
	length  int64 // -1 if unknown

	body     countingReader
	received int64 // bytes of the body that were delivered
	close    func()
}

type countingReader struct {
	io.Reader
	count int64
}

func (r *countingReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	r.count += int64(n)
	return n, err
}

// The sizes that one exchange may hold.
const (
	maxHead        = 300 << 10
	connectionCost = 128 << 10
)

// do sends a request, if the rules allow it, and reads the head of the answer.
func (c *client) do(req *request) (resp *response, failed *failure) {
	c.call.Meter.Step()
	c.call.Out.Flush()
	rule, failed := c.permit(req)
	if failed != nil {
		return nil, failed
	}
	if c.insecure && req.scheme == "https" && (len(rule.header) > 0 || len(c.tls.Certificates) > 0 || c.tls.GetClientCertificate != nil) {
		return nil, fail(denied, "Network access denied: the certificate of %s must be checked", req.host)
	}
	mark := c.call.Meter.Held()
	c.call.Meter.Alloc(connectionCost)
	conn, failed := c.connect(rule, req.target)
	if failed != nil {
		c.call.Meter.FreeTo(mark)
		return nil, failed
	}
	unwatch := context.AfterFunc(c.call.Ctx, func() { _ = conn.Close() })
	hangUp := func() {
		unwatch()
		_ = conn.Close() // all that matters has been read
		c.call.Meter.Free(connectionCost)
	}
	defer func() {
		if resp == nil {
			hangUp()
		}
	}()
	timed := timedConn{conn, c}
	// A server may answer and close before it has read everything, so the read decides.
	if _, err := io.WriteString(timed, req.head(rule.header)); err == nil && len(req.body) > 0 {
		_, _ = timed.Write(req.body)
	}
	resp, failed = c.readResponse(bufio.NewReader(timed), req.method)
	if resp != nil {
		resp.close = hangUp
	}
	return resp, failed
}

// connect resolves the name once and dials only addresses that it has checked.
func (c *client) connect(r rule, t target) (net.Conn, *failure) {
	ctx := c.call.Ctx
	if deadline := c.deadlineWithin(c.connectTimeout); !deadline.IsZero() {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, deadline)
		defer cancel()
	}
	addrs, err := c.lookup(ctx, c.family, t.host)
	c.times.lookup = time.Since(c.start)
	failed := fail(noSuchHost, "Could not resolve host: %s", t.host)
	if err == nil {
		failed = fail(denied, "Network access denied: %s has a private address", t.host)
	}
	for _, addr := range addrs {
		addr = addr.Unmap()
		if !c.mayDial(r, t.host, addr) {
			continue
		}
		to := netip.AddrPortFrom(addr, t.port)
		conn, err := c.dial(ctx, to)
		if err == nil {
			c.remote, c.times.connect = to, time.Since(c.start)
			return c.secure(ctx, conn, t)
		}
		failed = fail(cannotConnect, "Failed to connect to %s port %d after %d ms: Couldn't connect to server", t.host, t.port, c.elapsed())
	}
	return nil, c.unlessLate(ctx, failed)
}

func (c *client) secure(ctx context.Context, conn net.Conn, t target) (net.Conn, *failure) {
	if t.scheme != "https" {
		return conn, nil
	}
	config := c.tls.Clone()
	config.ServerName, config.NextProtos = t.host, []string{"http/1.1"}
	config.InsecureSkipVerify = config.InsecureSkipVerify || c.insecure
	config.MinVersion = max(config.MinVersion, c.minTLS)
	secured := tls.Client(conn, config)
	err := secured.HandshakeContext(ctx)
	if err == nil {
		c.times.secure = time.Since(c.start)
		return secured, nil
	}
	_ = conn.Close() // the handshake's error is the one to tell
	if bad, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return nil, fail(untrusted, "SSL certificate problem: %s", strings.TrimPrefix(bad.Err.Error(), "x509: "))
	}
	return nil, c.unlessLate(ctx, fail(handshake, "SSL connect error"))
}

func (c *client) unlessLate(ctx context.Context, failed *failure) *failure {
	c.call.Meter.Check()
	if deadline, ok := ctx.Deadline(); ok && !time.Now().Before(deadline) {
		return fail(timedOut, "Connection timed out after %d milliseconds", c.elapsed())
	}
	return failed
}

func (c *client) elapsed() int64 { return time.Since(c.start).Milliseconds() }

// deadlineWithin is the transfer's deadline, or sooner if a wait of d would end first.
func (c *client) deadlineWithin(d time.Duration) time.Time {
	if soon := time.Now().Add(d); d > 0 && (c.deadline.IsZero() || soon.Before(c.deadline)) {
		return soon
	}
	return c.deadline
}

// timedConn applies a client's timeouts to each read and write.
type timedConn struct {
	conn   net.Conn
	client *client
}

func (t timedConn) Read(p []byte) (int, error) {
	_ = t.conn.SetDeadline(t.client.deadlineWithin(t.client.idleTimeout)) // fails only if the read will
	return t.conn.Read(p)
}

func (t timedConn) Write(p []byte) (int, error) {
	_ = t.conn.SetDeadline(t.client.deadlineWithin(t.client.idleTimeout)) // fails only if the write will
	return t.conn.Write(p)
}

func (c *client) readResponse(from *bufio.Reader, method string) (*response, *failure) {
	for {
		head, failed := c.readHead(from)
		if failed != nil {
			return nil, failed
		}
		c.times.firstByte = time.Since(c.start)
		first, fields, _ := strings.Cut(head, "\n")
		if _, status, _ := strings.Cut(first, " "); strings.HasPrefix(status, "1") {
			continue // an interim answer
		}
		parsed, err := http.ReadResponse(bufio.NewReader(io.MultiReader(strings.NewReader(head), from)), &http.Request{Method: method})
		if err != nil {
			return nil, fail(weirdReply, "Weird server reply")
		}
		resp := &response{
			status: parsed.StatusCode, version: strings.TrimPrefix(parsed.Proto, "HTTP/"), reason: strings.TrimSpace(parsed.Status[3:]),
			head: head, length: parsed.ContentLength, body: countingReader{Reader: parsed.Body},
		}
		for line := range strings.Lines(fields) {
			if name, value, ok := strings.Cut(line, ":"); ok {
				resp.header = append(resp.header, field{name, strings.TrimSpace(value)})
			}
		}
		return resp, nil
	}
}

// readHead reads up to and including the first empty line.
func (c *client) readHead(from *bufio.Reader) (string, *failure) {
	var head strings.Builder
	for head.Len() < maxHead {
		part, err := from.ReadSlice('\n')
		c.call.Meter.Check()
		c.call.Meter.Room(4 * len(part))
		head.Write(part)
		switch text := head.String(); {
		case text == "" && errors.Is(err, io.EOF):
			return "", fail(emptyReply, "Empty reply from server")
		case !strings.HasPrefix(text, "HTTP/"[:min(len(text), 5)]):
			return "", fail(badProtocol, "Received HTTP/0.9 when not allowed")
		case strings.HasSuffix(text, "\n\r\n") || strings.HasSuffix(text, "\n\n"):
			return text, nil
		case err != nil && !errors.Is(err, bufio.ErrBufferFull):
			return "", c.readFailure(err, &response{length: -1})
		}
	}
	return "", fail(cannotReceive, "Too large response headers")
}

func (c *client) readFailure(err error, resp *response) *failure {
	c.call.Meter.Check()
	got := resp.body.count
	switch late, short := errors.Is(err, os.ErrDeadlineExceeded), errors.Is(err, io.ErrUnexpectedEOF); {
	case late && resp.length >= 0:
		return fail(timedOut, "Operation timed out after %d milliseconds with %d out of %d bytes received", c.elapsed(), got, resp.length)
	case late:
		return fail(timedOut, "Operation timed out after %d milliseconds with %d bytes received", c.elapsed(), got)
	case short && resp.length > got:
		return fail(partialBody, "transfer closed with %d bytes remaining to read", resp.length-got)
	case short:
		return fail(partialBody, "transfer closed with outstanding read data remaining")
	}
	return fail(cannotReceive, "Recv failure: Connection reset by peer")
}

// copyBody hands the body to write as it arrives, decompressed if decode is set.
func (c *client) copyBody(resp *response, decode bool, write func([]byte)) *failure {
	overCap := func(size int64) bool { return c.maxBytes >= 0 && size > c.maxBytes }
	tooBig := fail(tooLarge, "Maximum file size exceeded: the sandbox's limit for a response is %d bytes", c.maxBytes)
	if overCap(resp.length) {
		return tooBig
	}
	var body io.Reader = &resp.body
	var err error
	encoding := strings.ToLower(cmp.Or(resp.header.get("Content-Encoding"), "identity"))
	decode = decode && encoding != "identity" && resp.length != 0
	switch {
	case !decode:
	case encoding == "gzip" || encoding == "x-gzip":
		body, err = gzip.NewReader(body)
	case encoding == "deflate":
		body, err = zlib.NewReader(body)
	default:
		return fail(badEncoding, "Unrecognized content encoding type. libcurl understands deflate, gzip content encodings.")
	}
	for buf := make([]byte, 32<<10); err == nil; {
		var n int
		n, err = body.Read(buf)
		c.call.Meter.Check()
		if overCap(max(resp.received+int64(n), resp.body.count)) {
			return tooBig
		}
		resp.received += int64(n)
		if n > 0 {
			write(buf[:n])
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	if _, network := errors.AsType[net.Error](err); decode && !network && !errors.Is(err, io.ErrUnexpectedEOF) {
		return fail(badEncoding, "Error while processing content unencoding: incorrect header check")
	}
	return c.readFailure(err, resp)
}

// pause waits between tries.
func pause(c *tool.Call, d time.Duration) {
	c.Out.Flush()
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
	case <-c.Ctx.Done():
	}
	c.Meter.Check()
}
