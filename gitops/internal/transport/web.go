package transport

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"github.com/computerfs/computerfs/internal/pure/secret"
)

const (
	maxRedirects = 20
	maxErrorText = 8 << 10
	discovery    = "/info/refs"
)

// web is the channel of an http:// or https:// URL.
type web struct {
	dialer
	transport *http.Transport
	// base is the repository's URL, with no user and no last slash.
	base    *url.URL
	service string
	// headers and given belong to the first host, and do not follow a redirect to another.
	headers http.Header
	given   *url.Userinfo
	// login is what is being sent, once the server has asked.
	login *url.Userinfo
	// ownTrust says that the script has changed which certificates are believed.
	ownTrust bool
	agent    string
	// postBuffer is the size up to which a request states its length, which some servers need.
	postBuffer int
	// staysPut refuses redirects.
	staysPut bool
	least    speed

	endWatch func()
	bodies   []io.Closer
	writing  sync.WaitGroup
}

func newWeb(d dialer, location *url.URL) (channel, error) {
	w := &web{dialer: d, base: location, given: location.User, headers: http.Header{}, endWatch: func() {}}
	location.User, location.Path = nil, strings.TrimRight(location.Path, "/")
	location.RawPath = strings.TrimRight(location.RawPath, "/")
	return w, w.configure()
}

func (w *web) greet(service string) ([]string, error) {
	w.service = service
	if mode := w.text("proactiveAuth", ""); mode == "basic" || mode == "auto" {
		login, err := w.findLogin()
		if err != nil {
			return nil, err
		}
		w.login = login
	}
	response, err := w.send(nil)
	for redirects := 0; err == nil && response.StatusCode/100 == 3 && !w.staysPut; redirects++ {
		if redirects == maxRedirects {
			return nil, w.inaccessible(fmt.Sprintf("Maximum (%d) redirects followed", maxRedirects))
		}
		if err = w.follow(response); err == nil {
			response, err = w.send(nil)
		}
	}
	if err = cmp.Or(err, w.check(response)); err != nil {
		return nil, err
	}
	if !strings.HasPrefix(response.Header.Get("Content-Type"), "application/x-"+service+"-advertisement") {
		return nil, fmt.Errorf("%s%s not valid: is this a git repository? (The dumb protocol is not supported.)",
			w.base, discovery)
	}
	answer := newPackets(response.Body)
	greeting, err := answer.lines()
	if len(greeting) > 0 && strings.HasPrefix(greeting[0], "# service=") {
		return answer.lines()
	}
	return greeting, err
}

// follow moves the repository to where a redirect of the first request leads.
func (w *web) follow(response *http.Response) error {
	target, err := response.Location()
	if err != nil || target.Scheme != "https" && target.Scheme != "http" || !strings.HasSuffix(target.Path, discovery) {
		return fmt.Errorf("unable to update url base from redirection: '%s/' leads to '%s'",
			w.base, Anonymous(response.Header.Get("Location")))
	}
	if target.Scheme != w.base.Scheme || addressOf(target) != addressOf(w.base) {
		w.headers, w.given, w.login = http.Header{}, nil, nil
	}
	if err := checkProtocol(w.git, target.Scheme); err != nil {
		return err
	}
	w.base = &url.URL{Scheme: target.Scheme, Host: target.Host, Path: strings.TrimSuffix(target.Path, discovery)}
	w.git.Notef("warning: redirecting to %s/", w.base.String())
	return nil
}

func (w *web) ask(write func(io.Writer) error) (*packets, error) {
	response, err := w.send(write)
	if err = cmp.Or(err, w.check(response)); err != nil {
		return nil, err
	}
	return newPackets(response.Body), nil
}

// send makes a request, and makes it again with a login if the server asks for one. With nothing
// to write, it asks for the greeting.
func (w *web) send(write func(io.Writer) error) (*http.Response, error) {
	response, err := w.sendOnce(write)
	if err != nil || response.StatusCode != http.StatusUnauthorized || w.login != nil {
		return response, err
	}
	if w.login, err = w.findLogin(); err != nil {
		return nil, err
	}
	return w.sendOnce(write)
}

func (w *web) sendOnce(write func(io.Writer) error) (*http.Response, error) {
	w.endRequest()
	method, target, body := http.MethodGet, discovery+"?service="+w.service, io.Reader(nil)
	if write != nil {
		method, target = http.MethodPost, "/"+w.service
		content, err := w.produce(write)
		if err != nil {
			return nil, err
		}
		body = content
	}
	var ctx context.Context
	ctx, w.endWatch = w.least.enforce(w.git.Context, &w.writing)
	request, err := http.NewRequestWithContext(ctx, method, w.base.String()+target, body)
	if err != nil {
		return nil, w.inaccessible(err.Error())
	}
	request.Header = w.headers.Clone()
	request.Header.Set("User-Agent", w.agent)
	request.Header.Set("Git-Protocol", versionFor(w.git, w.service))
	if write != nil {
		request.Header.Set("Content-Type", "application/x-"+w.service+"-request")
		request.Header.Set("Accept", "application/x-"+w.service+"-result")
	}
	if w.login != nil {
		password, _ := w.login.Password()
		request.SetBasicAuth(w.login.Username(), password)
	}
	return w.roundTrip(request)
}

// roundTrip sends a request with the operator's secrets in place of their stand-ins.
func (w *web) roundTrip(request *http.Request) (*http.Response, error) {
	secrets := secret.Begin(w.git.Network, addressOf(w.base), w.base.Scheme == "https" && !w.ownTrust)
	secrets.Reveal(request)
	if reason := secrets.Withheld(); reason != "" {
		w.git.Notef("warning: %s", reason)
	}
	response, err := w.transport.RoundTrip(request)
	if err != nil {
		return nil, w.inaccessible(secrets.ConcealText(err.Error()))
	}
	w.bodies = append(w.bodies, response.Body)
	if err := secrets.Conceal(response); err != nil {
		return nil, w.inaccessible(err.Error())
	}
	return response, nil
}

// produce returns a request's body: in memory if it is small, and otherwise as it is written.
func (w *web) produce(write func(io.Writer) error) (io.Reader, error) {
	reader, writer := io.Pipe()
	w.bodies = append(w.bodies, reader)
	w.writing.Go(func() {
		buffered := bufio.NewWriterSize(writer, 64<<10)
		writer.CloseWithError(cmp.Or(write(buffered), buffered.Flush()))
	})
	start, err := io.ReadAll(io.LimitReader(reader, int64(w.postBuffer)))
	if len(start) < w.postBuffer {
		return bytes.NewReader(start), err
	}
	return io.MultiReader(bytes.NewReader(start), reader), nil
}

// check returns the error that a response stands for, having shown the server's own words.
func (w *web) check(response *http.Response) error {
	if response == nil || response.StatusCode == http.StatusOK {
		return nil
	}
	if strings.HasPrefix(response.Header.Get("Content-Type"), "text/plain") {
		text, _ := io.ReadAll(io.LimitReader(response.Body, maxErrorText)) // the status says enough
		for line := range strings.Lines(conceal(strings.TrimSpace(string(text)), w.login)) {
			w.git.Notef("remote: %s", strings.ReplaceAll(strings.TrimSpace(line), "\x1b", "^["))
		}
	}
	switch response.StatusCode {
	case http.StatusUnauthorized:
		return fmt.Errorf("Authentication failed for '%s/'", w.base)
	case http.StatusNotFound:
		return fmt.Errorf("repository '%s/' not found", w.base)
	}
	return w.inaccessible(fmt.Sprint("The requested URL returned error: ", response.StatusCode))
}

func (w *web) inaccessible(reason string) error {
	return fmt.Errorf("unable to access '%s/': %s", w.base, reason)
}

func (w *web) endRequest() {
	for _, body := range w.bodies {
		_ = body.Close() // all that matters has been read
	}
	w.bodies = nil
	w.endWatch()
	w.writing.Wait()
}

func (w *web) close() {
	w.endRequest()
	w.transport.CloseIdleConnections()
}
