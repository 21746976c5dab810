package curl

import (
	"cmp"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
)

// maxURLs bounds what one pattern may expand to.
const maxURLs = 100_000

// address is a URL whose path and query stay as they were typed, since curl sends them so.
type address struct {
	scheme string
	user   *url.Userinfo
	host   string // with the port, if one was given
	path   string
	query  string // with its question mark
}

func parseAddress(text string, pathAsIs bool) (address, error) {
	malformed := fail(codeURL, "URL using bad/illegal format or missing URL")
	if strings.ContainsFunc(text, func(r rune) bool { return r <= ' ' || r == 0x7f }) {
		return address{}, malformed
	}
	if !hasScheme(text) {
		text = "http://" + text
	}
	text, _, _ = strings.Cut(text, "#")
	scheme, rest, _ := strings.Cut(text, "://")
	parsed := address{scheme: strings.ToLower(scheme)}
	if i := strings.IndexByte(rest, '?'); i >= 0 {
		rest, parsed.query = rest[:i], rest[i:]
	}
	authority, path, _ := strings.Cut(rest, "/")
	parsed.path = "/" + path
	if !pathAsIs {
		parsed.path = withoutDots(parsed.path)
	}
	server, err := url.Parse("//" + authority)
	if err != nil || server.Hostname() == "" && parsed.scheme != "file" {
		return address{}, malformed
	}
	if _, err := strconv.ParseUint(cmp.Or(server.Port(), "0"), 10, 16); err != nil {
		return address{}, malformed
	}
	parsed.user, parsed.host = server.User, strings.TrimSuffix(server.Host, ":")
	return parsed, nil
}

func hasScheme(text string) bool {
	scheme, _, found := strings.Cut(text, "://")
	return found && !strings.ContainsAny(scheme, "/?#:")
}

func withoutDots(path string) string {
	var kept []string
	segments := strings.Split(path[1:], "/")
	for i, segment := range segments {
		if segment != "." && segment != ".." {
			kept = append(kept, segment)
			continue
		}
		if segment == ".." && len(kept) > 0 {
			kept = kept[:len(kept)-1]
		}
		if i == len(segments)-1 {
			kept = append(kept, "")
		}
	}
	return "/" + strings.Join(kept, "/")
}

func (a address) String() string { return a.scheme + "://" + a.host + a.path + a.query }

func (a address) hostname() string { return (&url.URL{Host: a.host}).Hostname() }

func (a address) defaultPort() string {
	if a.scheme == "https" {
		return "443"
	}
	return "80"
}

func (a address) port() string { return cmp.Or((&url.URL{Host: a.host}).Port(), a.defaultPort()) }

func (a address) endpoint() string { return net.JoinHostPort(a.hostname(), a.port()) }

func (a address) sameOrigin(b address) bool {
	return a.scheme == b.scheme && strings.EqualFold(a.endpoint(), b.endpoint())
}

func (a *address) addQuery(text string) {
	switch {
	case text == "":
	case len(a.query) > 1:
		a.query += "&" + text
	default:
		a.query = "?" + text
	}
}

// resolve returns where a Location header leads.
func (a address) resolve(location string) (address, error) {
	location = strings.ReplaceAll(location, " ", "%20")
	origin := a.scheme + "://" + a.host
	switch {
	case hasScheme(location):
	case strings.HasPrefix(location, "//"):
		location = a.scheme + ":" + location
	case strings.HasPrefix(location, "/"):
		location = origin + location
	case strings.HasPrefix(location, "?"), strings.HasPrefix(location, "#"):
		location = origin + a.path + location
	default:
		location = origin + a.path[:strings.LastIndexByte(a.path, '/')+1] + location
	}
	return parseAddress(location, false)
}

// expansion is one of the URLs that a pattern stands for, and what each {} or [] became in it.
type expansion struct {
	url     string
	choices []string
}

// expandURL expands {a,b} and [1-10] in a URL.
func expandURL(pattern string) ([]expansion, error) {
	all := []expansion{{}}
	for rest := pattern; rest != ""; {
		literal, choices, after, problem := nextChoices(rest)
		if problem == "" && len(all)*len(choices) > maxURLs {
			problem = fmt.Sprintf("more than the limit of %d URLs", maxURLs)
		}
		if problem != "" {
			return nil, fail(codeURL, "%s in URL (-g turns patterns off):\n%s", problem, pattern)
		}
		var next []expansion
		for _, start := range all {
			if choices == nil {
				next = append(next, expansion{start.url + literal, start.choices})
			}
			for _, choice := range choices {
				taken := append(start.choices[:len(start.choices):len(start.choices)], choice)
				next = append(next, expansion{start.url + literal + choice, taken})
			}
		}
		all, rest = next, after
	}
	return all, nil
}

// nextChoices splits text at its first pattern. The choices are nil if it has none.
func nextChoices(text string) (literal string, choices []string, rest, problem string) {
	var plain strings.Builder
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && i+1 < len(text) && strings.IndexByte("{}[]", text[i+1]) >= 0:
			i++
			plain.WriteByte(text[i])
		case c == '{':
			inside, rest, closed := strings.Cut(text[i+1:], "}")
			if !closed || inside == "" || strings.ContainsAny(inside, "{[]") {
				return "", nil, "", "unmatched or nested brace"
			}
			return plain.String(), strings.Split(inside, ","), rest, ""
		case c == '[':
			inside, rest, closed := strings.Cut(text[i+1:], "]")
			if _, err := netip.ParseAddr(inside); closed && (inside == "" || err == nil) {
				plain.WriteString("[" + inside + "]")
				i += len(inside) + 1
			} else if choices = expandRange(inside); closed && choices != nil {
				return plain.String(), choices, rest, ""
			} else {
				return "", nil, "", "bad range"
			}
		case c == '}' || c == ']':
			return "", nil, "", "unmatched close brace/bracket"
		default:
			plain.WriteByte(c)
		}
	}
	return plain.String(), nil, "", ""
}

// expandRange reads 1-10, 001-100:5 or a-z. It stops once it is past the limit, and gives nil for no range.
func expandRange(text string) (choices []string) {
	span, stepText, _ := strings.Cut(text, ":")
	from, to, _ := strings.Cut(span, "-")
	step, err := strconv.ParseUint(cmp.Or(stepText, "1"), 10, 31)
	if err != nil || step == 0 {
		return nil
	}
	first, firstErr := strconv.ParseUint(from, 10, 62)
	last, lastErr := strconv.ParseUint(to, 10, 62)
	spell := func(n uint64) string { return fmt.Sprintf("%0*d", min(len(from), 20), n) }
	if firstErr != nil || lastErr != nil {
		if len(span) != 3 || len(to) != 1 || strings.Trim(strings.ToLower(from+to), "abcdefghijklmnopqrstuvwxyz") != "" {
			return nil
		}
		first, last, spell = uint64(from[0]), uint64(to[0]), func(n uint64) string { return string(rune(n)) }
	}
	for n := first; n <= last && len(choices) <= maxURLs; n += step {
		choices = append(choices, spell(n))
	}
	return choices
}
