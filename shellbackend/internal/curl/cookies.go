package curl

import (
	"fmt"
	"net/http"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"
)

// maxCookies bounds what servers can make us hold.
const maxCookies = 3000

// httpOnlyMark opens the line of an HttpOnly cookie in a jar.
const httpOnlyMark = "#HttpOnly_"

// cookieJar holds cookies, newest first. Package cookiejar cannot list them to save them.
type cookieJar struct {
	// enabled is set by -c, or by -b with a file. Otherwise cookies that arrive are dropped.
	enabled bool
	literal []string
	cookies []cookie
}

type cookie struct {
	domain, path, name, value    string
	subdomains, secure, httpOnly bool
	expires                      int64 // 0 for the end of the session
}

func (c cookie) coversHost(host string) bool {
	return host == c.domain || c.subdomains && strings.HasSuffix(host, "."+c.domain)
}

func (c cookie) expired() bool { return c.expires != 0 && c.expires <= time.Now().Unix() }

func (j *cookieJar) add(fresh cookie) {
	j.cookies = slices.DeleteFunc(j.cookies, func(old cookie) bool {
		return old.domain == fresh.domain && old.path == fresh.path && old.name == fresh.name
	})
	if !fresh.expired() && len(j.cookies) < maxCookies {
		j.cookies = slices.Insert(j.cookies, 0, fresh)
	}
}

func (j *cookieJar) store(from address, received []*http.Cookie) {
	if !j.enabled {
		return
	}
	host := strings.ToLower(from.hostname())
	for _, sent := range received {
		fresh := cookie{domain: host, path: sent.Path, name: sent.Name, value: sent.Value,
			secure: sent.Secure, httpOnly: sent.HttpOnly}
		if domain := strings.ToLower(strings.TrimPrefix(sent.Domain, ".")); domain != "" {
			fresh.domain, fresh.subdomains = domain, strings.Contains(domain, ".")
		}
		if !strings.HasPrefix(fresh.path, "/") {
			fresh.path = path.Dir(from.path)
		}
		if sent.MaxAge != 0 {
			fresh.expires = time.Now().Unix() + int64(sent.MaxAge)
		} else if !sent.Expires.IsZero() {
			fresh.expires = max(sent.Expires.Unix(), 1)
		}
		if fresh.coversHost(host) {
			j.add(fresh)
		}
	}
}

// header returns the Cookie header for a request. Those typed on the command line name no host, so
// only a trusted one gets them.
func (j *cookieJar) header(to address, trusted bool) string {
	var pairs []string
	for _, c := range j.cookies {
		onPath := to.path == c.path || strings.HasPrefix(to.path, strings.TrimSuffix(c.path, "/")+"/")
		if onPath && c.coversHost(strings.ToLower(to.hostname())) && !c.expired() && (!c.secure || to.scheme == "https") {
			pairs = append(pairs, c.name+"="+c.value)
		}
	}
	if trusted {
		pairs = append(pairs, j.literal...)
	}
	return strings.Join(pairs, "; ")
}

func (s *session) loadCookies() {
	s.jar.enabled = s.cookieJar != ""
	for _, source := range s.cookies {
		if strings.Contains(source, "=") {
			s.jar.literal = append(s.jar.literal, source)
			continue
		}
		s.jar.enabled = true
		text, _ := s.readAll(source) // a jar that does not exist yet is empty
		for line := range strings.Lines(text) {
			s.env.CheckInterrupt()
			line, httpOnly := strings.CutPrefix(strings.TrimRight(line, "\r\n"), httpOnlyMark)
			if fields := strings.Split(line, "\t"); len(fields) == 7 && line[0] != '#' {
				expires, _ := strconv.ParseInt(fields[4], 10, 64)
				s.jar.add(cookie{
					domain: strings.TrimPrefix(fields[0], "."), subdomains: fields[1] == "TRUE", path: fields[2],
					secure: fields[3] == "TRUE", expires: expires, name: fields[5], value: fields[6], httpOnly: httpOnly,
				})
			}
		}
	}
}

func (s *session) saveCookies() {
	if s.cookieJar == "" {
		return
	}
	text := []byte("# Netscape HTTP Cookie File\n\n")
	spell := func(set bool) string { return strings.ToUpper(strconv.FormatBool(set)) }
	for _, c := range s.jar.cookies {
		if c.httpOnly {
			text = append(text, httpOnlyMark...)
		}
		if c.subdomains {
			text = append(text, '.')
		}
		text = fmt.Appendf(text, "%s\t%s\t%s\t%s\t%d\t%s\t%s\n",
			c.domain, spell(c.subdomains), c.path, spell(c.secure), c.expires, c.name, c.value)
	}
	if err := s.writeFile(s.cookieJar, text, false); err != nil {
		s.warnf("%v", err)
	}
}
