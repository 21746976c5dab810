package curl

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/computerfs/computerfs/internal/pure/wording"
)

// download is wget's fetching of one URL, through its redirects and retries.
type download struct {
	*wget
	transfer *transfer
	target
	// exitStatus is what the server's answer has earned.
	exitStatus int
}

// errRetriedStatus is an answer that is worth another try.
var errRetriedStatus = errors.New("the server's error may pass")

// fetch returns the status that one URL gives.
func (w *wget) fetch(url string) int {
	first, err := parseAddress(strings.ReplaceAll(url, " ", "%20"), false)
	if err != nil {
		w.say(brief, "%s: Invalid URL.\n", url)
		return wgetGeneric
	}
	// What a challenge or -N adds to the request is for this URL alone.
	defer func(headers []string) { w.headers, w.user = headers, "" }(w.headers)
	if w.unchallenged && w.name != "" {
		w.user = w.name + ":" + w.password
	}
	d := &download{wget: w}
	d.transfer = &transfer{session: w.session, first: first, takeResponse: d.takeResponse}
	if !d.planTarget() {
		return 0
	}
	for try := 1; ; try++ {
		err = d.try()
		w.env.CheckInterrupt()
		if !d.mayPass(err) {
			break
		}
		if try == w.tries {
			defer w.say(verbose, "Giving up.\n\n")
			break
		}
		w.say(verbose, "%v.\nRetrying.\n\n", err)
		w.sleep(min(time.Duration(try)*time.Second, w.longestWait))
	}
	return d.conclude(cmp.Or(err, d.closeTarget()))
}

func (d *download) mayPass(err error) bool {
	switch failed := failureOf(err); failed.code {
	case codeConnect:
		return d.retryRefused && !failed.refused
	case codeTimeout, codePartial, codeEmptyReply, codeSend, codeReceive:
		return true
	}
	return false
}

func (d *download) conclude(err error) int {
	if err == nil || errors.Is(err, errRetriedStatus) {
		return d.exitStatus
	}
	_ = d.closeTarget() // the first failure is the one to tell
	failed := failureOf(err)
	if failed.refused { // as with curl -s, no real network fails so silently
		d.env.Warnf("%s", failed.message)
	} else {
		d.say(brief, "wget: %s\n", failed.message)
	}
	switch failed.code {
	case codeWrite, codeRead:
		return wgetFile
	case codeCertificate:
		return wgetCertificate
	case codeRedirects:
		return wgetServer
	case codeProtocol, codeURL:
		return wgetGeneric
	}
	return wgetNetwork
}

// try asks for the URL, and again after each redirect or challenge.
func (d *download) try() error {
	t := d.transfer
	t.attempt = attempt{current: t.first, begun: time.Now(), resumeAt: d.held}
	t.lastMethod = cmp.Or(d.method, http.MethodGet)
	if d.spider && d.method == "" {
		t.lastMethod = http.MethodHead
	}
	for sent := d.body; ; {
		if scheme := t.current.scheme; scheme != "http" && scheme != "https" {
			return fail(codeProtocol, "%s: Unsupported scheme %s.", t.current, wording.Cite(d.env, scheme))
		}
		d.say(verbose, "--%s--  %s\n", d.now(), t.current)
		if err := t.exchange(d.env.Context, sent); err != nil {
			return err
		}
		if d.isChallenged() {
			d.user = d.name + ":" + d.password
			continue
		}
		if t.redirection() == "" {
			return nil
		}
		d.say(verbose, "Location: %s [following]\n", t.redirection())
		if t.redirects++; t.redirects > d.maxRedirects {
			return fail(codeRedirects, "%d redirections exceeded.", d.maxRedirects)
		}
		next, err := t.current.resolve(t.redirection())
		if err != nil {
			return err
		}
		if t.lastMethod != http.MethodHead && (t.status() == http.StatusSeeOther || t.becomesGet(t.lastMethod)) {
			t.lastMethod, sent = http.MethodGet, nil
		}
		t.current = next
	}
}

func (d *download) isChallenged() bool {
	t := d.transfer
	return t.status() == http.StatusUnauthorized && d.name != "" && d.user == "" && t.current.sameOrigin(t.first) &&
		strings.Contains(strings.ToLower(t.responseHeader("WWW-Authenticate")), "basic")
}

func (d *download) tellOfResponse() {
	t := d.transfer
	d.say(verbose, "Connecting to %s... connected.\nHTTP request sent, awaiting response... ", t.current.endpoint())
	if !d.showsHead {
		d.say(verbose, "%s\n", t.response.Status)
		return
	}
	d.say(verbose, "\n")
	for line := range strings.Lines(strings.TrimRight(t.responseHead, "\r\n")) {
		d.say(quiet, "  %s\n", strings.TrimRight(line, "\r\n"))
	}
}

// takeResponse acts on a response whose head has been read.
func (d *download) takeResponse() error {
	t := d.transfer
	d.tellOfResponse()
	d.exitStatus = 0
	switch status := t.status(); {
	case d.isChallenged(), t.redirection() != "", status == http.StatusNoContent:
		return nil
	case status == http.StatusNotModified && d.newerOnly:
		d.say(verbose, "File %s not modified on server. Omitting download.\n\n", wording.Cite(d.env, d.path))
		return nil
	case status == http.StatusRequestedRangeNotSatisfiable && d.held > 0:
		d.say(verbose, "\n    The file is already fully retrieved; nothing to do.\n\n")
		return nil
	case status == http.StatusUnauthorized:
		d.say(brief, "\nUsername/Password Authentication Failed.\n")
		d.exitStatus = wgetAuthentication
	case status >= http.StatusMultipleChoices:
		if d.verbosity == brief {
			d.say(brief, "%s:\n", t.current)
		}
		d.say(brief, "%s ERROR %s.\n", d.now(), strings.Replace(t.response.Status, " ", ": ", 1))
		d.exitStatus = wgetServer
		if status == http.StatusGatewayTimeout || slices.Contains(d.retriedStatuses, strconv.Itoa(status)) {
			return errRetriedStatus
		}
	case d.spider && d.verbosity == brief:
		d.say(brief, "%s URL: %s %s\n", d.now(), t.current, t.response.Status)
	case d.spider:
		d.say(verbose, "Remote file exists.\n\n")
	}
	if d.spider || d.exitStatus != 0 && !d.keepsErrors {
		return nil
	}
	return d.saveBody()
}

func (d *download) saveBody() error {
	t := d.transfer
	if wanted, err := d.openTarget(); !wanted || err != nil {
		return err
	}
	if t.status() != http.StatusPartialContent {
		d.surplus = d.held // the server has started again from the first byte
	} else if !strings.HasPrefix(t.responseHeader("Content-Range"), fmt.Sprintf("bytes %d-", d.held)) && d.held > 0 {
		return fail(codeRange, "the server sent another range than the one asked for")
	}
	length := "unspecified"
	if t.response.ContentLength >= 0 {
		length = strconv.FormatInt(t.response.ContentLength, 10)
	}
	d.say(verbose, "Length: %s [%s]\nSaving to: %s\n\n",
		length, t.responseHeader("Content-Type"), wording.Cite(d.env, d.path))
	t.sink = d.write
	if err := t.receiveBody(); err != nil {
		return err
	}
	d.modified, _ = http.ParseTime(t.responseHeader("Last-Modified")) // it is zero if there is none
	if d.verbosity == brief {
		d.say(brief, "%s URL:%s [%d/%[3]d] -> %q [1]\n", d.now(), t.current, d.held, d.path)
	}
	d.say(verbose, "%s - %s saved [%d/%[3]d]\n\n", d.now(), wording.Cite(d.env, d.path), d.held)
	return nil
}
