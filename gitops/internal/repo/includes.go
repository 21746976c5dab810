package repo

import (
	"path"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/gitops/internal/config"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/internal/pure/glob"
)

const maxIncludeDepth = 10

// Include returns settings with those of each file that they include, in its place.
func (s *Session) Include(settings config.Config) config.Config {
	asksForRemotes := false
	all := s.include(settings, 0, func(string) bool {
		asksForRemotes = true
		return false
	})
	if !asksForRemotes {
		return all
	}
	// The remotes that a condition asks about may come after it, so it takes a second pass.
	return s.include(settings, 0, func(pattern string) bool {
		wanted := glob.Compile(pattern, glob.Options{Pathname: true, DoubleStar: true})
		return slices.ContainsFunc(all, func(entry config.Entry) bool {
			section, remote, name := config.SplitKey(entry.Key)
			return section == "remote" && remote != "" && name == "url" && wanted.Match(entry.Value)
		})
	})
}

func (s *Session) include(settings config.Config, depth int, hasRemote func(pattern string) bool) (all config.Config) {
	for _, entry := range settings {
		all = append(all, entry)
		if !strings.HasPrefix(entry.Key, "include") || !s.includes(entry, hasRemote) {
			continue
		}
		name := s.ExpandHome(entry.Value)
		switch {
		case entry.Bare:
			fatal.Stopf("missing value for '%s'", entry.Key)
		case path.IsAbs(name):
		case entry.Origin == "":
			fatal.Stopf("relative config includes must come from files")
		default:
			name = entry.Origin[:strings.LastIndexByte(entry.Origin, '/')+1] + name
		}
		if depth == maxIncludeDepth && s.Exists(name) {
			fatal.Stopf("exceeded maximum include depth (%d) while including %s", maxIncludeDepth, name)
		}
		all = append(all, s.include(s.ReadConfig(name, entry.Scope), depth+1, hasRemote)...)
	}
	return all
}

// includes reports whether a setting is include.path, or an includeIf whose condition holds.
func (s *Session) includes(entry config.Entry, hasRemote func(pattern string) bool) bool {
	section, condition, name := config.SplitKey(entry.Key)
	if section != "includeif" || name != "path" {
		return entry.Key == "include.path"
	}
	if pattern, ok := strings.CutPrefix(condition, ".hasconfig:remote.*.url:"); ok {
		return hasRemote(pattern)
	}
	if s.repo == nil {
		return false
	}
	kind, pattern, _ := strings.Cut(condition, ":")
	if strings.HasSuffix(pattern, "/") {
		pattern += "**"
	}
	matches := func(subject string) bool {
		options := glob.Options{Pathname: true, DoubleStar: true, FoldCase: kind == ".gitdir/i"}
		return glob.Compile(pattern, options).Match(subject)
	}
	switch kind {
	case ".onbranch":
		branch, _ := s.repo.Head()
		return branch != "" && matches(refs.Short(branch))
	case ".gitdir", ".gitdir/i":
		pattern = s.ExpandHome(pattern)
		if below, ok := strings.CutPrefix(pattern, "./"); ok {
			pattern = path.Dir(s.RealPath(entry.Origin)) + "/" + below
		} else if !path.IsAbs(pattern) {
			pattern = "**/" + pattern
		}
		// The directory may have been entered through a link.
		entered := path.Join(s.Getenv("PWD"), ".git")
		return matches(s.repo.GitDir) || matches(entered) && s.RealPath(entered) == s.repo.GitDir
	}
	return false
}
