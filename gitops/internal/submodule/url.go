package submodule

import (
	"path"
	"strings"

	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/transport"
)

func isRelative(url string) bool {
	return strings.HasPrefix(url, "./") || strings.HasPrefix(url, "../")
}

// resolveURL returns what a URL from .gitmodules means. A relative one starts at the superproject's
// remote, or at its directory if it has none.
func (p *project) resolveURL(url string, warn bool) string {
	if !isRelative(url) {
		return url
	}
	key := "remote." + p.defaultRemote() + ".url"
	base := p.Config().Get(key)
	if base == "" {
		base = p.WorkTree
		if warn {
			p.Notef("warning: could not look up configuration '%s'. "+
				"Assuming this repository is its own authoritative upstream.", key)
		}
	}
	return joinURL(base, url)
}

func isRelativePath(url string) bool { return transport.IsPath(url) && !path.IsAbs(url) }

// joinURL follows a relative path from a URL. It never climbs into the name of the host.
func joinURL(base, relative string) string {
	if isRelativePath(base) {
		return path.Join(base, relative)
	}
	fixed := 0
	if at := strings.Index(base, "://"); at >= 0 {
		host, _, _ := strings.Cut(base[at+len("://"):], "/")
		fixed = at + len("://") + len(host)
	} else if !transport.IsPath(base) {
		fixed = strings.IndexByte(base, ':') + 1
	}
	head, dir := base[:fixed], strings.TrimSuffix(base[fixed:], "/")
	rooted := !strings.HasSuffix(head, ":") || strings.HasPrefix(base[fixed:], "/")
	for isRelative(relative) {
		step, rest, _ := strings.Cut(relative, "/")
		if step == ".." && dir == "" {
			fatal.Stopf("cannot strip one component off url '%s'", transport.Anonymous(base))
		}
		if step == ".." {
			dir = dir[:max(strings.LastIndexByte(dir, '/'), 0)]
		}
		relative = rest
	}
	if rooted || dir != "" {
		dir += "/"
	}
	return strings.TrimSuffix(head+dir+relative, "/")
}
