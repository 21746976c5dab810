package secret

import (
	"bufio"
	"encoding/base64"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
)

// Exchange is one request and its response. With no secret for the host, it changes nothing.
type Exchange struct {
	address  string
	verified bool
	secrets  []Secret
	mask     mask
	// carried says that a real value went into the request.
	carried  bool
	withheld string
}

// Begin starts an exchange with the HOST:PORT that is dialled. The network's secrets are used if it
// is a [Keeper]. verified says that the connection is TLS, checked against the host's authorities
// and not against any that a script chose.
func Begin(network any, address string, verified bool) *Exchange {
	e := &Exchange{address: address, verified: verified}
	if keeper, ok := network.(Keeper); ok {
		e.secrets = keeper.SecretsFor(address)
	}
	for _, secret := range e.secrets {
		e.mask.addSpellings(secret.Value)
		if secret.Git {
			_, password, _ := strings.Cut(secret.Value, ":")
			e.mask.addSpellings(password)
		}
	}
	return e
}

// Withheld says why a stand-in went to its own host unreplaced, or is empty.
func (e *Exchange) Withheld() string { return e.withheld }

// Reveal replaces the stand-ins in a request's headers.
func (e *Exchange) Reveal(request *http.Request) {
	for name, values := range request.Header {
		for i, value := range values {
			values[i] = e.revealHeader(request, name, value)
		}
	}
	if e.carried {
		request.Header.Set("Accept-Encoding", "identity")
		// A WebSocket's messages would be compressed too.
		request.Header.Del("Sec-WebSocket-Extensions")
	}
}

// RevealHead is Reveal for a request line and headers as they go on the wire.
func (e *Exchange) RevealHead(head string) string {
	if len(e.secrets) == 0 {
		return head
	}
	lines := strings.Split(strings.TrimSuffix(head, "\r\n\r\n"), "\r\n")
	request, err := http.ReadRequest(bufio.NewReader(strings.NewReader(head)))
	// With a line break in a method or a header, the server could take a header for the body.
	if err != nil || !strings.HasPrefix(request.RequestURI, "/") || slices.ContainsFunc(lines, isIrregular) {
		request = nil
	}
	revealed := []string{lines[0]}
	for _, line := range lines[1:] {
		name, value, _ := strings.Cut(line, ":")
		revealed = append(revealed, name+":"+e.revealHeader(request, name, value))
	}
	if !e.carried {
		return head
	}
	revealed = slices.DeleteFunc(revealed, func(line string) bool {
		return strings.HasPrefix(strings.ToLower(line), "accept-encoding:")
	})
	return strings.Join(revealed, "\r\n") + "\r\nAccept-Encoding: identity\r\n\r\n"
}

// isIrregular reports whether servers may disagree on where a line of a head ends, or on its name.
func isIrregular(line string) bool {
	if line == "" || line[0] == ' ' || line[0] == '\t' || strings.ContainsAny(line, "\r\n") {
		return true
	}
	name, _, _ := strings.Cut(line, ":")
	return strings.HasSuffix(name, " ")
}

// revealHeader returns a header's value as it is to be sent. A nil request is a malformed one.
func (e *Exchange) revealHeader(request *http.Request, name, value string) string {
	// These two hold parts of URLs.
	if len(e.secrets) == 0 || strings.EqualFold(name, "Host") || strings.EqualFold(name, "Referer") {
		return value
	}
	scheme, encoded, _ := strings.Cut(strings.TrimSpace(value), " ")
	encoded = strings.TrimSpace(encoded)
	login, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil || !strings.EqualFold(scheme, "Basic") {
		return e.replace(request, value)
	}
	revealed := e.replace(request, string(login))
	if revealed == string(login) {
		return value
	}
	sent := base64.StdEncoding.EncodeToString([]byte(revealed))
	e.mask.add(strings.TrimRight(sent, "="))
	return strings.Replace(value, encoded, sent, 1)
}

func (e *Exchange) replace(request *http.Request, text string) string {
	var pairs []string
	for _, secret := range e.secrets {
		if !strings.Contains(text, secret.StandIn) {
			continue
		}
		if reason := e.objection(request, secret); reason != "" {
			e.withheld = fmt.Sprintf("%s was not sent to %s: %s", secret.Name, e.address, reason)
			continue
		}
		pairs = append(pairs, secret.StandIn, secret.Value)
	}
	if pairs == nil {
		return text
	}
	e.carried = true
	return strings.NewReplacer(pairs...).Replace(text)
}

// objection says why a request may not carry a secret, or is empty.
func (e *Exchange) objection(request *http.Request, secret Secret) string {
	switch {
	case request == nil:
		return "the request is malformed"
	case !e.verified && !secret.Unverified:
		return "it needs https, with the certificate checked against the host's certificate authorities"
	case !sameHost(request.Host, e.address):
		// A proxy in front of several sites would hand it to the one that the header names.
		return "the Host header names another host"
	case secret.Git && !isGit(request.URL):
		return "the request is not git's"
	}
	return ""
}

func sameHost(header, address string) bool {
	host, port, _ := net.SplitHostPort(address)
	named := url.URL{Host: header}
	if named.Port() != "" && named.Port() != port {
		return false
	}
	return strings.EqualFold(strings.TrimSuffix(named.Hostname(), "."), strings.TrimSuffix(host, "."))
}

func isGit(location *url.URL) bool {
	name := location.Path
	if name != path.Clean(name) || strings.ContainsAny(name, ";?#") {
		return false
	}
	return slices.ContainsFunc([]string{"/info/refs", "/git-upload-pack", "/git-receive-pack"}, func(end string) bool {
		return strings.HasSuffix(name, end)
	})
}
