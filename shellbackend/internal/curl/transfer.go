package curl

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/computerfs/computerfs/internal/pure/secret"
)

// transfer is the fetching of one URL, through its redirects and retries.
type transfer struct {
	*session
	url     string
	first   address
	sent    *body
	output  output
	started time.Time
	// takeResponse and sink, which wget sets, replace what curl does with a response and its bytes.
	takeResponse func() error
	sink         func(data []byte) error
	attempt
}

// attempt is what one try has done so far.
type attempt struct {
	current      address
	lastMethod   string
	response     *http.Response
	responseHead string
	secrets      *secret.Exchange
	resumeAt     int64
	redirects    int
	remote       string
	begun        time.Time
	// redirectedFrom is the last URL, if -e asked for it to be sent.
	redirectedFrom string

	requestBytes, headerBytes, uploaded, downloaded int64
	connectTime, handshakeTime, firstByteTime       time.Duration
}

func (a *attempt) status() int {
	if a.response == nil {
		return 0
	}
	return a.response.StatusCode
}

func (a *attempt) responseHeader(name string) string {
	if a.response == nil {
		return ""
	}
	return a.response.Header.Get(name)
}

// redirection returns the Location of a redirect, or "".
func (a *attempt) redirection() string {
	if a.status()/100 != 3 {
		return ""
	}
	return a.responseHeader("Location")
}

// run makes one try.
func (t *transfer) run() (err error) {
	t.attempt = attempt{current: t.first, begun: time.Now(), resumeAt: t.resumeOffset()}
	ctx, cancel := withLimit(t.env.Context, t.timeout)
	defer cancel()
	defer func() { err = t.closeOutput(err) }()
	err = t.followRedirects(ctx)
	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return fail(codeTimeout, "Operation timed out after %d milliseconds with %d bytes received",
			time.Since(t.begun).Milliseconds(), t.downloaded)
	}
	return err
}

func withLimit(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	if limit == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(ctx, limit)
}

func (t *transfer) resumeOffset() int64 {
	if t.resume == "-" && t.output.name != "" {
		attr, _ := t.env.FS.Stat(t.output.name) // a missing file resumes at 0
		return attr.Size
	}
	offset, _ := strconv.ParseInt(t.resume, 10, 64)
	return offset
}

func (t *transfer) followRedirects(ctx context.Context) error {
	method, sent := t.firstMethod(), t.sent
	for {
		if err := t.checkProtocol(); err != nil {
			return err
		}
		if t.current.scheme == "file" {
			return t.copyFile()
		}
		t.lastMethod = cmp.Or(t.method, method)
		if err := t.exchange(ctx, sent); err != nil || !t.follow || t.redirection() == "" {
			return err
		}
		if t.redirects == t.maxRedirects {
			return fail(codeRedirects, "Maximum (%d) redirects followed", t.maxRedirects)
		}
		next, err := t.current.resolve(t.redirection())
		if err != nil {
			return err
		}
		if t.becomesGet(method) {
			method, sent = http.MethodGet, nil
		} else if sent != nil && sent.stream != nil {
			return fail(codeRead, "cannot send the standard input again after a redirect")
		}
		if strings.HasSuffix(t.referer, ";auto") {
			t.redirectedFrom = t.current.String()
		}
		t.current = next
		t.redirects++
	}
}

func (t *transfer) firstMethod() string {
	switch {
	case t.head:
		return http.MethodHead
	case t.sent == nil:
		return http.MethodGet
	case t.sent == t.body:
		return http.MethodPost
	}
	return http.MethodPut
}

func (t *transfer) becomesGet(method string) bool {
	if method == http.MethodPost {
		return t.status() >= 301 && t.status() <= 303 && !slices.Contains(t.keepPost, t.status())
	}
	return method == http.MethodPut && t.status() == http.StatusSeeOther
}

func (t *transfer) checkProtocol() error {
	scheme := t.current.scheme
	known := scheme == "http" || scheme == "https" || scheme == "file" && t.redirects == 0 && t.sent == nil
	if !known || !permits(t.protocols, scheme) || t.redirects > 0 && !permits(t.redirectProtocols, scheme) {
		return fail(codeProtocol, "Protocol %q not supported or disabled in libcurl", scheme)
	}
	return nil
}

// copyFile serves a file: URL, from the workspace.
func (t *transfer) copyFile() error {
	if t.head || t.byteRange != "" || t.resume != "" {
		return fail(codeUsage, "-I, -r and -C are not supported for file: URLs")
	}
	name, err := url.PathUnescape(t.current.path)
	if host := t.current.host; err != nil || host != "" && host != "localhost" {
		return fail(codeURL, "URL using bad/illegal format or missing URL")
	}
	input, err := t.env.Open(name)
	if err != nil {
		return fail(codeFile, "Couldn't open file %s", name)
	}
	defer input.Close()
	return t.save(input)
}
