package submodule

import (
	"errors"
	"fmt"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/config"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/gitmodules"
	"github.com/computerfs/computerfs/gitops/internal/index"
	"github.com/computerfs/computerfs/gitops/internal/worktree"
)

var errNotInWorkTree = errors.New("please make sure that the .gitmodules file is in the working tree")

// canEdit reports whether .gitmodules is a plain file, or can be made without hiding a stored one.
func canEdit(tree *worktree.Tree) bool {
	if attr, exists := tree.Lstat(gitmodules.File); exists {
		return attr.Mode.IsRegular()
	}
	_, committed := tree.Objects.Lookup(tree.HeadTree(), gitmodules.File)
	return !committed && !tree.Staged.Has(gitmodules.File)
}

func (p *project) editModules(change func(file *config.File)) {
	if !canEdit(p.Tree) {
		fatal.Check(errNotInWorkTree)
	}
	editFile(p.Session, p.FullPath(gitmodules.File), change)
	p.Forget()
}

func runInit(call *invocation) error {
	p, words := call.parse()
	return p.initialize(words)
}

// initialize copies the settings of submodules from .gitmodules, where the user has none.
func (p *project) initialize(words []string) error {
	for _, l := range p.activeUnlessNamed(words) {
		registered := p.Config().Get(l.Key("url")) != ""
		if l.Name == "" || !registered && l.URL == "" {
			return noURL(l)
		}
		var settings [][2]string
		if !p.isActive(l) {
			settings = append(settings, [2]string{l.Key("active"), "true"})
		}
		if !registered {
			url := p.resolveURL(l.URL, true)
			settings = append(settings, [2]string{l.Key("url"), url})
			if !p.quiet {
				p.Notef("Submodule '%s' (%s) registered for path '%s'", l.Name, url, l.shown)
			}
		}
		if l.Update != "" && p.Config().Get(l.Key("update")) == "" {
			settings = append(settings, [2]string{l.Key("update"), l.Update})
		}
		for _, setting := range settings {
			p.EditConfig(func(file *config.File) { file.Set(setting[0], setting[1]) })
		}
	}
	return nil
}

func recursiveOption(recursive *bool) command.Option {
	return command.Flag("--recursive", recursive, "also the submodules of submodules")
}

func runSync(call *invocation) error {
	var recursive bool
	p, words := call.parse(recursiveOption(&recursive))
	return p.sync(p.links(words), recursive)
}

// sync copies the URLs of .gitmodules to the configuration, and to each submodule's remote.
func (p *project) sync(links []link, recursive bool) error {
	for _, l := range links {
		if !p.isActive(l) {
			continue
		}
		p.sayf("Synchronizing submodule url for '%s'", l.shown)
		url := p.resolveURL(l.URL, false)
		p.EditConfig(func(file *config.File) { file.Set(l.Key("url"), url) })
		if isRelative(l.URL) && isRelativePath(url) {
			url = strings.Repeat("../", strings.Count(l.Path, "/")+1) + url
		}
		err := p.inside(l, func(inner *project) error {
			key := "remote." + inner.defaultRemote() + ".url"
			inner.EditConfig(func(file *config.File) { file.Set(key, url) })
			if !recursive {
				return nil
			}
			return inner.sync(inner.links(nil), true)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// named returns the submodule that .gitmodules has at a path from the command line.
func (p *project) named(word string) link {
	l := p.link(&index.Entry{Path: p.TreePath(word)})
	if l.Name == "" {
		fatal.Check(noMapping(l))
	}
	return l
}

func noMapping(l link) error {
	return fmt.Errorf("no submodule mapping found in .gitmodules for path '%s'", l.Path)
}

func runSetURL(call *invocation) error {
	p, words := call.parse()
	if len(words) != 2 {
		return command.Usagef("set-url takes a path and a URL")
	}
	l := p.named(words[0])
	l.URL = words[1]
	p.editModules(func(file *config.File) { file.Set(l.Key("url"), l.URL) })
	return p.sync([]link{l}, false)
}

func runSetBranch(call *invocation) error {
	var branch string
	var usual bool
	p, words := call.parse(
		command.Text("-b --branch=BRANCH", &branch, "follow this branch"),
		command.Flag("-d --default", &usual, "follow the remote's HEAD"),
	)
	switch {
	case branch == "" && !usual:
		return errors.New("--branch or --default required")
	case branch != "" && usual:
		return errors.New("options '--branch' and '--default' cannot be used together")
	case len(words) != 1:
		return command.Usagef("set-branch takes one path")
	}
	l := p.named(words[0])
	p.editModules(func(file *config.File) {
		if usual {
			file.Unset(l.Key("branch"), nil)
		} else {
			file.Set(l.Key("branch"), branch)
		}
	})
	return nil
}
