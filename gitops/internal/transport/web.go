package transport

import (
	"bufio"
	"bytes"
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/internal/pure/secret"
)

const (
	maxRedirects = 20
	// maxBuffered is the size up to which a request states its length, which some servers need.
	maxBuffered  = 1 << 20
	maxErrorText = 8 << 10
	discovery    = "/info/refs"
)

// web is the channel of an http:// or https:// URL.
type web struct {
	git       *repo.Session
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

	bodies  []io.Closer
	writing sync.WaitGroup
}

func newWeb(git *repo.Session, dialer dialer, location *url.URL) (*web, error) {
	w := &web{git: git, base: location, given: location.User, headers: http.Header{}}
	location.User, location.Path = nil, strings.TrimRight(location.Path, "/")
	location.RawPath = strings.TrimRight(location.RawPath, "/")
	if last(w.settings("http", "proxy")) != "" {
		return nil, errors.New("http.proxy is not supported")
	}
	for _, header := range w.settings("http", "extraheader") {
		if name, value, ok := strings.Cut(header, ":"); ok {
			w.headers.Add(name, strings.TrimSpace(value))
		} else {
			clear(w.headers)
		}
	}
	trust, err := w.trust()
	w.transport = &http.Transport{DialContext: dialer.dial, TLSClientConfig: trust, ForceAttemptHTTP2: true}
	return w, err
}

func (w *web) trust() (*tls.Config, error) {
	verify := strings.ToLower(last(w.settings("http", "sslverify")))
	trust := &tls.Config{
		InsecureSkipVerify: w.git.Getenv("GIT_SSL_NO_VERIFY") != "" ||
			verify == "false" || verify == "no" || verify == "off" || verify == "0",
	}
	if name := cmp.Or(w.git.Getenv("GIT_SSL_CAINFO"), last(w.settings("http", "sslcainfo"))); name != "" {
		certificates, err := w.git.FS.ReadFile(w.git.ExpandHome(name))
		if err != nil {
			return nil, command.Errorf("cannot read the certificates in '%s': %w", name, err)
		}
		trust.RootCAs = x509.NewCertPool()
		trust.RootCAs.AppendCertsFromPEM(certificates)
	}
	w.ownTrust = trust.InsecureSkipVerify || trust.RootCAs != nil
	return trust, nil
}

// settings returns the values of SECTION.NAME, and of SECTION.URL.NAME for the URLs above ours.
func (w *web) settings(section, name string) (values []string) {
	for _, entry := range w.git.Config() {
		scope, inSection := strings.CutPrefix(entry.Key, section)
		scope, named := strings.CutSuffix(scope, "."+name)
		above := strings.HasPrefix("."+w.base.String()+"/", strings.TrimSuffix(scope, "/")+"/")
		if inSection && named && (scope == "" || above) {
			values = append(values, entry.Value)
		}
	}
	return values
}

func last(values []string) string {
	if len(values) == 0 {
		return ""
	}
	return values[len(values)-1]
}

func (w *web) greet(service string) ([]string, error) {
	w.service = service
	response, err := w.send(nil)
	for redirects := 0; err == nil && response.StatusCode/100 == 3; redirects++ {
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
	request, err := http.NewRequestWithContext(w.git.Context, method, w.base.String()+target, body)
	if err != nil {
		return nil, w.inaccessible(err.Error())
	}
	request.Header = w.headers.Clone()
	request.Header.Set("User-Agent", agent)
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
	start, err := io.ReadAll(io.LimitReader(reader, maxBuffered))
	if len(start) < maxBuffered {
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
	w.writing.Wait()
}

func (w *web) close() {
	w.endRequest()
	w.transport.CloseIdleConnections()
}
