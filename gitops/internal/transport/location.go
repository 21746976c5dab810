package transport

import (
	"cmp"
	"fmt"
	"net"
	"net/url"
	"strings"
	"unicode"
)

// IsPath reports whether a URL is a plain path: one with a colon before any slash is ssh's.
func IsPath(location string) bool {
	before, _, hasColon := strings.Cut(location, ":")
	return !hasColon || strings.Contains(before, "/")
}

// Anonymous returns a URL without its user and password.
func Anonymous(location string) string {
	if IsPath(location) {
		return location
	}
	scheme, rest, ok := strings.Cut(location, "://")
	if !ok {
		return location
	}
	authority, _, _ := strings.Cut(rest, "/")
	return scheme + "://" + rest[strings.LastIndexByte(authority, '@')+1:]
}

// WithoutSecret is Anonymous, but keeps the user of an ssh URL, which says whose repository it is.
func WithoutSecret(location string) string {
	if protocolOf(location) == "ssh" {
		return location
	}
	return Anonymous(location)
}

// protocolOf returns the name by which protocol.NAME.allow knows a URL.
func protocolOf(location string) string {
	scheme, _, hasScheme := strings.Cut(location, "://")
	helper, _, hasHelper := strings.Cut(scheme, "::")
	switch {
	case IsPath(location):
		return "file"
	case hasHelper && !strings.Contains(helper, "["):
		return helper
	case !hasScheme, scheme == "git+ssh", scheme == "ssh+git":
		return "ssh"
	}
	return scheme
}

// parseLocation reads the URL of a repository on the network. The path of an ssh URL is the one that
// the server is given, which may be relative.
func parseLocation(text string) (*url.URL, error) {
	invalid := fmt.Errorf("'%s' is not a valid URL of a repository", Anonymous(text))
	if protocolOf(text) != "ssh" {
		location, err := url.Parse(text)
		if err != nil || location.Hostname() == "" || strings.ContainsAny(text, "?#") {
			return nil, invalid
		}
		return location, nil
	}
	authority, path := splitSSH(text)
	location, err := url.Parse("ssh://" + authority)
	if err != nil || location.Hostname() == "" || strings.ContainsAny(authority, "/?#") {
		return nil, invalid
	}
	if _, hasPassword := location.User.Password(); hasPassword {
		return nil, fmt.Errorf("a password in an ssh URL is not supported: '%s'", Anonymous(text))
	}
	if strings.HasPrefix(path, "-") {
		return nil, fmt.Errorf("strange pathname '%s' blocked", path)
	}
	if path == "" || strings.ContainsFunc(path, unicode.IsControl) {
		return nil, invalid
	}
	location.Path = path
	return location, nil
}

// splitSSH reads ssh://[USER@]HOST[:PORT]/PATH and [USER@]HOST:PATH. It gives no path for a bad one.
func splitSSH(text string) (authority, path string) {
	if _, rest, hasScheme := strings.Cut(text, "://"); hasScheme {
		authority, path, _ = strings.Cut(rest, "/")
		path, _ = url.PathUnescape(path)
		if path == "" || path[0] == '~' {
			return authority, path
		}
		return authority, "/" + path
	}
	start := 0
	if before, _, _ := strings.Cut(text, ":"); strings.Contains(before, "[") {
		start = strings.IndexByte(text, ']') + 1
	}
	host, path, _ := strings.Cut(text[start:], ":")
	authority = text[:start] + host
	// Brackets hold an IPv6 address, or else hide the colon before a port.
	if strings.Count(authority, ":") < 2 {
		authority = strings.NewReplacer("[", "", "]", "").Replace(authority)
	}
	return authority, path
}

func addressOf(location *url.URL) string {
	usual := map[string]string{"http": "80", "https": "443", "git": "9418", "ssh": "22"}[location.Scheme]
	return net.JoinHostPort(location.Hostname(), cmp.Or(location.Port(), usual))
}

// isWebForm reports whether location is the https form of a typed ssh URL.
func isWebForm(location, typed *url.URL) bool {
	name := func(u *url.URL) string { return strings.TrimSuffix(strings.Trim(u.Path, "/"), ".git") }
	return typed.Scheme == "ssh" && location.Scheme == "https" && name(location) == name(typed) &&
		strings.EqualFold(addressOf(location), net.JoinHostPort(typed.Hostname(), "443"))
}

// stands reports whether location is the URL that the operator typed, however it is spelled.
func stands(location, typed *url.URL) bool {
	if location.Scheme == "ssh" && location.User.Username() != typed.User.Username() {
		return false
	}
	return location.Scheme == typed.Scheme && strings.EqualFold(addressOf(location), addressOf(typed)) &&
		strings.TrimRight(location.EscapedPath(), "/") == strings.TrimRight(typed.EscapedPath(), "/")
}
