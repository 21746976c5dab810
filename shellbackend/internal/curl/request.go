package curl

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http/httputil"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/secret"
)

// exchange sends one request on a connection of its own, and takes the response.
func (t *transfer) exchange(ctx context.Context, sent *body) error {
	t.response = nil
	connection, err := t.connect(ctx)
	if err != nil {
		return err
	}
	defer connection.Close()
	defer context.AfterFunc(ctx, func() { _ = connection.SetDeadline(time.Unix(1, 0)) })()
	t.secrets = secret.Begin(t.env.Network, t.current.endpoint(), t.verified())
	sendErr := t.send(connection, sent)
	if failureOf(sendErr).code == codeRead {
		return sendErr
	}
	// A server may answer and hang up before it has taken the whole body.
	err = t.receive(bufio.NewReaderSize(timedReader{ctx, connection, t.readTimeout}, copyBuffer))
	if sendErr != nil && t.response == nil {
		return fail(codeSend, "Failed sending data to the peer: %v", sendErr)
	}
	return err
}

// timedReader limits each wait for data, unless the limit is 0.
type timedReader struct {
	ctx        context.Context
	connection net.Conn
	limit      time.Duration
}

func (r timedReader) Read(p []byte) (int, error) {
	if r.limit == 0 {
		return r.connection.Read(p)
	}
	_ = r.connection.SetReadDeadline(time.Now().Add(r.limit)) // if it is closed, Read says so
	if err := r.ctx.Err(); err != nil {                       // whose own deadline may just have been undone
		return 0, err
	}
	n, err := r.connection.Read(p)
	if failed, ok := errors.AsType[net.Error](err); ok && failed.Timeout() {
		return n, fail(codeTimeout, "Read error (Connection timed out)")
	}
	return n, err
}

// verified reports whether the server is checked against the host's authorities.
func (t *transfer) verified() bool {
	return t.current.scheme == "https" && !t.insecure && t.authorities == ""
}

func (t *transfer) connect(ctx context.Context) (net.Conn, error) {
	if t.env.Network == nil {
		return nil, &failure{code: codeConnect, refused: true,
			message: "this script has no network: grant it with --allow-host " + t.current.endpoint()}
	}
	ctx, cancel := withLimit(ctx, t.connectTimeout)
	defer cancel()
	connection, err := t.env.Network.DialContext(ctx, t.family, t.current.endpoint())
	if err != nil {
		return nil, t.connectFailure(ctx, err, codeConnect)
	}
	t.connectTime, t.remote = time.Since(t.begun), connection.RemoteAddr().String()
	t.trace("* ", fmt.Sprintf("Connected to %s port %s\n", t.current.hostname(), t.current.port()))
	if t.current.scheme != "https" {
		return connection, nil
	}
	config := t.tls.Clone()
	config.ServerName = t.current.hostname()
	secure := tls.Client(connection, config)
	if err := secure.HandshakeContext(ctx); err != nil {
		_ = connection.Close() // the handshake's error is the one to tell
		return nil, t.connectFailure(ctx, err, codeHandshake)
	}
	t.handshakeTime = time.Since(t.begun)
	return secure, nil
}

func (t *transfer) connectFailure(ctx context.Context, err error, stage code) error {
	failed := fmt.Sprintf("Failed to connect to %s port %s after %d ms",
		t.current.hostname(), t.current.port(), time.Since(t.begun).Milliseconds())
	_, unresolved := errors.AsType[*net.DNSError](err)
	untrusted, _ := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case errors.Is(err, command.ErrNotGranted):
		return &failure{code: codeConnect, message: err.Error(), refused: true}
	case ctx.Err() != nil:
		return fail(codeTimeout, "%s: Timeout was reached", failed)
	case unresolved:
		return fail(codeResolve, "Could not resolve host: %s", t.current.hostname())
	case untrusted != nil:
		return fail(codeCertificate, "SSL certificate problem: %v", untrusted.Err)
	case stage == codeHandshake:
		return fail(codeHandshake, "SSL connect error: %v", err)
	}
	return fail(codeConnect, "%s: Couldn't connect to server", failed)
}

func (t *transfer) send(connection net.Conn, sent *body) error {
	chunked := sent != nil && (sent.stream != nil || slices.ContainsFunc(t.headers, func(line string) bool {
		return isHeader(line, "Transfer-Encoding") && strings.Contains(line, "chunked")
	}))
	head := t.requestHead(sent, chunked)
	t.trace("> ", head)
	t.requestBytes += int64(len(head))
	// Only now, so that neither -v nor a count of bytes tells anything of a secret.
	head = t.secrets.RevealHead(head)
	if reason := t.secrets.Withheld(); reason != "" {
		t.env.Warnf("%s", reason)
	}
	out := bufio.NewWriterSize(connection, copyBuffer)
	_, err := out.WriteString(head)
	switch {
	case err != nil || sent == nil:
	case chunked:
		err = t.sendChunks(out, sent)
	default:
		t.uploaded, err = sent.length(), t.writeBody(out, sent)
	}
	if err != nil {
		return err
	}
	return out.Flush()
}

func (t *transfer) sendChunks(out *bufio.Writer, sent *body) (err error) {
	chunks := httputil.NewChunkedWriter(out)
	if sent.stream != nil {
		t.uploaded, err = io.Copy(chunks, sent.stream)
	} else {
		t.uploaded, err = sent.length(), t.writeBody(chunks, sent)
	}
	if err == nil {
		_, err = out.WriteString("0\r\n\r\n")
	}
	return err
}

// requestHead returns the request line and headers, in curl's order.
func (t *transfer) requestHead(sent *body, chunked bool) string {
	var head strings.Builder
	protocol := "HTTP/1.1"
	if t.http10 {
		protocol = "HTTP/1.0"
	}
	fmt.Fprintf(&head, "%s %s%s %s\r\n", t.lastMethod, escapeHighBytes(t.current.path), t.current.query, protocol)
	// What identifies the caller is not passed on to another server that a redirect names.
	trusted := t.trustRedirects || t.current.sameOrigin(t.first)
	given := slices.DeleteFunc(slices.Clone(t.headers), func(line string) bool {
		return !trusted && (isHeader(line, "Authorization") || isHeader(line, "Cookie")) ||
			isHeader(line, "Host") && !strings.EqualFold(t.current.hostname(), t.first.hostname())
	})
	add := func(name, value string) {
		if value != "" && !slices.ContainsFunc(given, func(line string) bool { return isHeader(line, name) }) {
			head.WriteString(name + ": " + value + "\r\n")
		}
	}
	add("Host", strings.TrimSuffix(t.current.host, ":"+t.current.defaultPort()))
	add("Authorization", t.authorization(trusted))
	add("Range", t.wantedRange())
	add("User-Agent", t.agent)
	add("Accept", "*/*")
	if t.compressed {
		add("Accept-Encoding", "deflate, gzip, zstd")
	}
	add("Referer", cmp.Or(t.redirectedFrom, strings.TrimSuffix(t.referer, ";auto")))
	add("Cookie", t.jar.header(t.current, trusted))
	for _, line := range given {
		// "Name:" removes a header, and "Name;" sends an empty one.
		if _, value, found := strings.Cut(line, ":"); strings.TrimSpace(value) != "" {
			head.WriteString(line + "\r\n")
		} else if name, empty := strings.CutSuffix(line, ";"); empty && !found {
			head.WriteString(name + ":\r\n")
		}
	}
	if chunked {
		add("Transfer-Encoding", "chunked")
	} else if sent != nil {
		add("Content-Length", strconv.FormatInt(sent.length(), 10))
	}
	if sent != nil {
		add("Content-Type", sent.contentType)
	}
	return head.String() + "\r\n"
}

func isHeader(line, name string) bool {
	end := strings.IndexAny(line, ":;")
	return end >= 0 && strings.EqualFold(line[:end], name)
}

func (s *session) hasHeader(name string) bool {
	return slices.ContainsFunc(s.headers, func(line string) bool { return isHeader(line, name) })
}

func (t *transfer) authorization(trusted bool) string {
	user := t.current.user
	if user == nil && trusted {
		user = t.first.user
	}
	var name, password string
	switch {
	case trusted && t.token != "":
		return "Bearer " + t.token
	case trusted && t.user != "":
		name, password, _ = strings.Cut(t.user, ":")
	case user != nil:
		name = user.Username()
		password, _ = user.Password()
	default:
		return ""
	}
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(name+":"+password))
}

func (t *transfer) wantedRange() string {
	switch {
	case t.resumeAt > 0:
		return fmt.Sprintf("bytes=%d-", t.resumeAt)
	case t.byteRange == "":
		return ""
	case !strings.Contains(t.byteRange, "-"):
		return "bytes=" + t.byteRange + "-"
	}
	return "bytes=" + t.byteRange
}

func escapeHighBytes(path string) string {
	var escaped []byte
	for _, c := range []byte(path) {
		if c < 0x80 {
			escaped = append(escaped, c)
		} else {
			escaped = fmt.Appendf(escaped, "%%%02x", c)
		}
	}
	return string(escaped)
}

// trace shows lines for -v.
func (s *session) trace(prefix, lines string) {
	if s.verbose {
		for line := range strings.Lines(lines) {
			fmt.Fprint(s.env.Stderr(), prefix+line)
		}
	}
}
