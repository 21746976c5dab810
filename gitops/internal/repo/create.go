package repo

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/config"
	"github.com/computerfs/computerfs/gitops/internal/refs"
)

// DefaultBranch returns the branch that a new repository starts on.
func (s *Session) DefaultBranch() string {
	return cmp.Or(s.Config().Get("init.defaultBranch"), "master")
}

// Create makes an empty repository in gitDir, with HEAD on a branch such as "main". Of one that
// is there already it changes nothing, and adds only what is missing.
func (s *Session) Create(gitDir, branch string, bare bool) error {
	if !refs.ValidName(refs.Heads + branch) {
		return fmt.Errorf("invalid initial branch name: '%s'", branch)
	}
	for _, dir := range [...]string{"objects/info", "objects/pack", "refs/heads", "refs/tags"} {
		if err := s.FS.MkdirAll(gitDir+"/"+dir, 0o777); err != nil {
			return command.Errorf("cannot mkdir %s: %w", gitDir, err)
		}
	}
	isNew := !s.Exists(gitDir+"/config") || !s.Exists(gitDir+"/"+refs.Head)
	if err := s.applyTemplate(gitDir); err != nil {
		return err
	}
	if isNew {
		err := config.Edit(s.FS, gitDir+"/config", func(file *config.File) error {
			file.Set("core.repositoryformatversion", "0")
			file.Set("core.filemode", "true")
			file.Set("core.bare", strconv.FormatBool(bare))
			if !bare {
				file.Set("core.logallrefupdates", "true")
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	// HEAD comes last: it is what makes the directory a repository.
	return s.writeIfMissing(gitDir+"/"+refs.Head, "ref: "+refs.Heads+branch+"\n")
}
