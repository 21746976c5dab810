package curl

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/computerfs/computerfs/command"
)

// session is what the transfers of one command share.
type session struct {
	*options
	env *command.Env

	body       *body
	extraQuery string
	tls        *tls.Config
	jar        cookieJar
	// headersSaved is set once the file of -D has been started.
	headersSaved bool
}

// prepare reads the files that the options name.
func (s *session) prepare() error {
	for _, step := range []func() error{s.readHeaders, s.buildBody, s.configureTLS, s.readFormat} {
		if err := step(); err != nil {
			return err
		}
	}
	s.loadCookies()
	return nil
}

func (s *session) readHeaders() error {
	var headers []string
	for _, header := range s.headers {
		name, fromFile := strings.CutPrefix(header, "@")
		if !fromFile {
			headers = append(headers, header)
			continue
		}
		text, err := s.readAll(name)
		if err != nil {
			return err
		}
		headers = append(headers, strings.FieldsFunc(text, func(r rune) bool { return r == '\r' || r == '\n' })...)
	}
	s.headers = headers
	for _, name := range []string{"Content-Type", "Accept"} {
		if s.json && !s.hasHeader(name) {
			s.headers = append(s.headers, name+": application/json")
		}
	}
	return nil
}

func (s *session) buildBody() (err error) {
	switch {
	case len(s.form) > 0:
		s.body, err = s.buildForm()
	case s.get:
		s.query = append(s.query, s.data...)
	case len(s.data) > 0:
		s.body, err = s.joinFields(s.data)
	}
	if err == nil {
		s.extraQuery, err = s.queryOf(s.query)
	}
	return err
}

func (s *session) configureTLS() error {
	s.tls = &tls.Config{InsecureSkipVerify: s.insecure, MinVersion: s.minTLS, NextProtos: []string{"http/1.1"}}
	if s.authorities == "" {
		return nil
	}
	text, err := s.readAll(s.authorities)
	if s.tls.RootCAs = x509.NewCertPool(); err != nil || !s.tls.RootCAs.AppendCertsFromPEM([]byte(text)) {
		return fail(codeAuthorityFile, "error setting certificate file: %s", s.authorities)
	}
	return nil
}

func (s *session) readFormat() (err error) {
	if name, fromFile := strings.CutPrefix(s.writeOut, "@"); fromFile {
		s.writeOut, err = s.readAll(name)
	}
	return err
}

// fetchAll runs and reports the transfers of the URL at an index of the command line.
func (s *session) fetchAll(index int, pattern string) (err error) {
	expansions := []expansion{{url: pattern}}
	if !s.noGlob {
		if expansions, err = expandURL(pattern); err != nil {
			return err
		}
	}
	for _, expansion := range expansions {
		t := &transfer{session: s, url: expansion.url, started: time.Now(), sent: s.body}
		err := t.plan(index, expansion.choices)
		if err == nil {
			err = t.runWithRetries()
		}
		s.report(err)
		t.printFacts(err)
		if s.failEarly && err != nil {
			break
		}
	}
	return nil
}

// plan settles a transfer's address, upload and output.
func (t *transfer) plan(index int, choices []string) (err error) {
	if t.first, err = parseAddress(t.url, t.pathAsIs); err != nil {
		return err
	}
	t.first.addQuery(t.extraQuery)
	if index < len(t.uploads) {
		if err := t.planUpload(t.uploads[index]); err != nil {
			return err
		}
	}
	t.current = t.first
	name := "-"
	if index < len(t.outputs) {
		name = t.outputs[index]
	} else if t.allRemoteNames {
		name = remoteName
	}
	for i, choice := range slices.Backward(choices) {
		name = strings.ReplaceAll(name, "#"+strconv.Itoa(i+1), choice)
	}
	return t.planOutput(name)
}

func (t *transfer) planUpload(name string) error {
	t.sent = (&body{})
	if name == "-" || name == "." {
		t.sent.stream = t.env.Stdin
		return nil
	}
	if strings.HasSuffix(t.first.path, "/") {
		t.first.path += url.PathEscape(path.Base(name))
	}
	return t.addFile(t.sent, name)
}

func (t *transfer) runWithRetries() error {
	const longestDelay = 10 * time.Minute
	backoff := time.Second
	for left := t.retries; ; left-- {
		err := t.run()
		t.env.CheckInterrupt()
		problem := t.passingProblem(err)
		if left <= 0 || problem == "" || t.retryTime > 0 && time.Since(t.started) > t.retryTime {
			return err
		}
		if err != nil {
			t.report(err)
		}
		asked, _ := strconv.Atoi(t.responseHeader("Retry-After"))
		delay := cmp.Or(time.Duration(min(max(asked, 0), 1<<20))*time.Second, t.retryDelay, backoff)
		t.warnf("Problem %s. Will retry in %d seconds. %d retries left.", problem, int(delay.Seconds()), left)
		select {
		case <-time.After(delay):
		case <-t.env.Context.Done():
			return t.env.Context.Err()
		}
		backoff = min(2*backoff, longestDelay)
	}
}

// passingProblem names a fault that another try might not meet, or returns "".
func (t *transfer) passingProblem(err error) string {
	switch failed := failureOf(err); {
	case failed.refused, t.sent != nil && t.sent.stream != nil:
		return ""
	case failed.code == codeTimeout, failed.code == codeResolve:
		return ": timeout"
	case failed.code == codeConnect && t.retryRefused:
		return ": connection refused"
	case slices.Contains([]int{408, 429, 500, 502, 503, 504}, t.status()):
		return ": HTTP error"
	case err != nil && t.retryAll:
		return "(retrying all errors)"
	}
	return ""
}
