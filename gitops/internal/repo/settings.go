package repo

import (
	"cmp"
	"path"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/gitops/internal/config"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/lockfile"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/internal/pure/glob"
)

const maxIncludeDepth = 10

// Config returns the global settings, then the repository's if one has been opened, then those of
// the command line.
func (s *Session) Config() config.Config {
	if s.settings != nil {
		return *s.settings
	}
	var all config.Config
	for _, name := range s.GlobalConfigFiles() {
		all = append(all, s.ReadConfig(name, "global")...)
	}
	if s.repo != nil {
		all = append(all, s.ReadConfig(s.repo.CommonDir+"/config", "local")...)
		if all.Bool("extensions.worktreeConfig", false) {
			all = append(all, s.ReadConfig(s.repo.GitDir+"/config.worktree", "worktree")...)
		}
	}
	for i := range s.overrideCount() {
		key, ok := s.Shell.LookupEnv("GIT_CONFIG_KEY_" + strconv.Itoa(i))
		if !ok {
			fatal.Stopf("missing config key GIT_CONFIG_KEY_%d", i)
		}
		value := s.Getenv("GIT_CONFIG_VALUE_" + strconv.Itoa(i))
		all = append(all, config.Entry{Key: config.Canonical(key), Value: value, Scope: "command"})
	}
	s.settings = &all
	return all
}

func (s *Session) overrideCount() int {
	count, _ := strconv.Atoi(s.Getenv("GIT_CONFIG_COUNT"))
	return max(count, 0)
}

// Override sets a key as "git -c" does, for the session and the programs that it runs.
func (s *Session) Override(key, value string) {
	count := s.overrideCount()
	s.Setenv("GIT_CONFIG_KEY_"+strconv.Itoa(count), key)
	s.Setenv("GIT_CONFIG_VALUE_"+strconv.Itoa(count), value)
	s.Setenv("GIT_CONFIG_COUNT", strconv.Itoa(count+1))
}

// GlobalConfigFiles returns the user's configuration files. The last is the one to write.
func (s *Session) GlobalConfigFiles() []string {
	if name := s.Getenv("GIT_CONFIG_GLOBAL"); name != "" {
		return []string{name}
	}
	return []string{s.UserFile("config"), s.ExpandHome("~/.gitconfig")}
}

// UserFile returns the path of a file in the user's ~/.config/git.
func (s *Session) UserFile(name string) string {
	return cmp.Or(s.Getenv("XDG_CONFIG_HOME"), s.ExpandHome("~/.config")) + "/git/" + name
}

// ExpandHome replaces "~" at the start of a path from the configuration.
func (s *Session) ExpandHome(name string) string {
	if name == "~" || strings.HasPrefix(name, "~/") {
		return s.Getenv("HOME") + name[1:]
	}
	return name
}

// ReadConfig returns the settings of a file, which may be missing, and of those that it includes.
func (s *Session) ReadConfig(name, scope string) config.Config { return s.readConfig(name, scope, 0) }

func (s *Session) readConfig(name, scope string, depth int) (all config.Config) {
	if depth > maxIncludeDepth {
		fatal.Stopf("exceeded maximum include depth (%d) while including %s", maxIncludeDepth, name)
	}
	text, _ := lockfile.Read(s.FS, name)
	for _, entry := range fatal.Must(config.Parse(text, scope, name)) {
		all = append(all, entry)
		if s.includes(entry.Key) {
			included := s.ExpandHome(entry.Value)
			if !path.IsAbs(included) {
				included = path.Dir(name) + "/" + included
			}
			all = append(all, s.readConfig(included, scope, depth+1)...)
		}
	}
	return all
}

// includes reports whether a key is include.path, or an includeIf whose condition holds.
func (s *Session) includes(key string) bool {
	section, condition, name := config.SplitKey(key)
	if section != "includeif" || name != "path" || s.repo == nil {
		return key == "include.path"
	}
	kind, pattern, _ := strings.Cut(condition, ":")
	subject := s.repo.GitDir
	switch kind {
	case ".gitdir", ".gitdir/i":
		if pattern = s.ExpandHome(pattern); !path.IsAbs(pattern) {
			pattern = "**/" + pattern
		}
	case ".onbranch":
		branch, _ := s.repo.Head()
		subject = refs.Short(branch)
	default:
		return false
	}
	if strings.HasSuffix(pattern, "/") {
		pattern += "**"
	}
	options := glob.Options{Pathname: true, DoubleStar: true, FoldCase: kind == ".gitdir/i"}
	return glob.Compile(pattern, options).Match(subject)
}

// EditConfig changes the repository's configuration file.
func (r *Repo) EditConfig(change func(file *config.File)) {
	fatal.Check(config.Edit(r.FS, r.CommonDir+"/config", func(file *config.File) error {
		change(file)
		return nil
	}))
	r.settings = nil
}

// Upstream returns the full name of the reference that a branch (such as "main") follows, or "".
// That reference may be gone.
func (r *Repo) Upstream(branch string) string {
	remote, merge := r.Config().Get("branch."+branch+".remote"), r.Config().Get("branch."+branch+".merge")
	if remote == "." || merge == "" {
		return merge
	}
	return r.TrackingRef(remote, merge)
}

// TrackingRef returns the reference in which a fetch keeps a remote's own, or "".
func (r *Repo) TrackingRef(remote, theirs string) string {
	for _, refspec := range r.Config().All("remote." + remote + ".fetch") {
		source, destination, _ := strings.Cut(strings.TrimPrefix(refspec, "+"), ":")
		if ours, ok := refs.Map(source, destination, theirs); ok {
			return ours
		}
	}
	return ""
}

// TrackedBy is the reverse of TrackingRef.
func (r *Repo) TrackedBy(ours string) (remote, theirs string, ok bool) {
	for _, remote := range r.Config().Subsections("remote") {
		for _, refspec := range r.Config().All("remote." + remote + ".fetch") {
			source, destination, _ := strings.Cut(strings.TrimPrefix(refspec, "+"), ":")
			if theirs, ok := refs.Map(destination, source, ours); ok {
				return remote, theirs, true
			}
		}
	}
	return "", "", false
}
