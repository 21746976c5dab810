package submodule

import (
	"errors"
	"fmt"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/config"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
)

func runDeinit(call *invocation) error {
	var force, all bool
	p, words := call.parse(
		command.Flag("-f --force", &force, "discard local changes"),
		command.Flag("--all", &all, "every submodule"),
	)
	if all && len(words) > 0 {
		return command.Usagef("pathspec and --all are incompatible")
	}
	if !all && len(words) == 0 {
		return errors.New("Use '--all' if you really want to deinitialize all submodules")
	}
	for _, l := range p.links(words) {
		if l.Name == "" {
			continue
		}
		if err := p.clear(l, force); err != nil {
			return err
		}
		registered := false
		p.EditConfig(func(file *config.File) { registered = file.RemoveSection(l.Section()) })
		if registered {
			p.sayf("Submodule '%s' (%s) unregistered for path '%s'", l.Name, l.URL, l.shown)
		}
	}
	return nil
}

// clear leaves a submodule's directory empty, and keeps its repository.
func (p *project) clear(l link, force bool) error {
	dir := p.FullPath(l.Path)
	if p.IsDir(l.Path) {
		if err := p.absorb(l); err != nil {
			return err
		}
		if !force && p.Git("rm", "-qn", "--", topPath(l.Path)) != nil {
			return fmt.Errorf("Submodule work tree '%s' contains local modifications; use '-f' to discard them", l.shown)
		}
		fatal.Check(p.FS.RemoveAll(dir))
		p.sayf("Cleared directory '%s'", l.shown)
		disconnect(p.Session, p.storage(l))
	}
	if err := p.FS.MkdirAll(dir, 0o777); err != nil {
		return command.Errorf("could not create empty submodule directory %s: %w", l.shown, err)
	}
	return nil
}
