package repo

import (
	"cmp"
	"errors"
	"io/fs"
	"strings"

	"github.com/computerfs/computerfs/gitops/internal/config"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/lockfile"
	"github.com/computerfs/computerfs/gitops/internal/refs"
)

// Config returns the system's and the global settings, then the repository's if one has been opened,
// then those of the command line.
func (s *Session) Config() config.Config {
	if s.settings == nil {
		s.settings = new(s.LoadConfig(true))
	}
	return *s.settings
}

// LoadConfig reads what Config returns, with or without the files that it includes.
func (s *Session) LoadConfig(withIncludes bool) config.Config {
	var all config.Config
	if off, _ := config.ParseBool(s.Getenv("GIT_CONFIG_NOSYSTEM")); !off {
		all = s.ReadConfig(s.SystemConfigFile(), "system")
	}
	for _, name := range s.GlobalConfigFiles() {
		all = append(all, s.ReadConfig(name, "global")...)
	}
	if s.repo != nil {
		local := s.ReadConfig(s.repo.CommonDir+"/config", "local")
		all = append(all, local...)
		if local.Bool("extensions.worktreeConfig", false) {
			all = append(all, s.ReadConfig(s.repo.GitDir+"/config.worktree", "worktree")...)
		}
	}
	all = append(all, s.overrides()...)
	if withIncludes {
		return s.Include(all)
	}
	return all
}

// SystemConfigFile returns the workspace's own system configuration file.
func (s *Session) SystemConfigFile() string {
	return cmp.Or(s.Getenv("GIT_CONFIG_SYSTEM"), "/etc/gitconfig")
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

// ReadConfig returns the settings of a file, which may be missing. It does not follow includes.
func (s *Session) ReadConfig(name, scope string) config.Config {
	text, _ := lockfile.Read(s.FS, name)
	return fatal.Must(config.Parse(text, scope, name))
}

// EditConfig changes the repository's configuration file.
func (r *Repo) EditConfig(change func(file *config.File)) {
	name := r.CommonDir + "/config"
	err := config.Edit(r.FS, name, func(file *config.File) error {
		change(file)
		return nil
	})
	if errors.Is(err, fs.ErrExist) {
		fatal.Stopf("could not lock config file %s: File exists", r.FromTop(name))
	}
	fatal.Check(err)
	r.settings = nil
}

// Upstream returns the full name of the reference that a branch (such as "main") follows, or "".
// That reference may be gone.
func (r *Repo) Upstream(branch string) string {
	remote, merge := r.Config().Get("branch."+branch+".remote"), r.Config().Get("branch."+branch+".merge")
	if remote == "." && merge != "" && !strings.HasPrefix(merge, "refs/") {
		return append(r.Refs.Expand(merge), merge)[0]
	}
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
