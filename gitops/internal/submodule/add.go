package submodule

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/config"
	"github.com/computerfs/computerfs/gitops/internal/gitmodules"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/refs"
)

// passOn is an option that is handed to git clone.
func passOn(spelling string, options *[]string, help string) command.Option {
	return command.Func(spelling, func(value string) error {
		name, _, hasValue := strings.Cut(spelling, "=")
		if hasValue {
			name += "=" + value
		}
		*options = append(*options, name)
		return nil
	}, help)
}

func runAdd(call *invocation) error {
	var l link
	var force bool
	var cloneOptions []string
	p, words := call.parse(
		command.Text("-b --branch=BRANCH", &l.Branch, "follow this branch"),
		command.Flag("-f --force", &force, "allow an ignored path, and reuse a repository of that name"),
		command.Text("--name=NAME", &l.Name, "call it NAME, and not by its path"),
		passOn("--depth=N", &cloneOptions, "fetch only N commits"),
		passOn("--progress", &cloneOptions, "show progress"),
	)
	if len(words) == 0 || len(words) > 2 {
		return command.Usagef("add takes a repository and a path")
	}
	l.URL, l.Path = words[0], directoryFor(words[0])
	if len(words) == 2 {
		l.Path = words[1]
	}
	l.Path = p.TreePath(l.Path)
	l.Name, l.shown = cmp.Or(l.Name, l.Path), l.Path
	if err := p.checkAddition(l, force); err != nil {
		return err
	}
	url := p.resolveURL(l.URL, false)
	if _, isRepository := p.NestedHead(l.Path); isRepository {
		p.Stdout.Printf("Adding existing repo at '%s' to the index\n", l.Path)
	} else if err := p.cloneAddition(l, url, force, cloneOptions); err != nil {
		return err
	}
	return p.register(l, url)
}

// directoryFor returns the last part of a URL, without ".git".
func directoryFor(url string) string {
	url = strings.TrimRight(strings.TrimSuffix(strings.TrimRight(url, "/"), ".git"), "/")
	return url[strings.LastIndexAny(url, "/:")+1:]
}

func (p *project) checkAddition(l link, force bool) error {
	checkPath(p.Tree, l.Path)
	head, isRepository := p.NestedHead(l.Path)
	_, exists := p.Lstat(l.Path)
	stages := p.Staged.Stages(l.Path)
	tracked := len(stages)+len(p.Staged.Below(l.Path)) > 0
	switch {
	case !canEdit(p.Tree):
		return errNotInWorkTree
	case isRelative(l.URL) && p.Prefix != "":
		return errors.New("Relative path can only be used from the toplevel of the working tree")
	case strings.HasPrefix(l.URL, "-") || !isRelative(l.URL) && !path.IsAbs(l.URL) && !strings.Contains(l.URL, ":"):
		return fmt.Errorf("repo URL: '%s' must be absolute or begin with ./|../", l.URL)
	case tracked && !force:
		return fmt.Errorf("'%s' already exists in the index", l.Path)
	case tracked && (len(stages) == 0 || stages[0].Mode != object.ModeSubmodule):
		return fmt.Errorf("'%s' already exists in the index and is not a submodule", l.Path)
	case !object.SafePath(l.Path) || strings.HasPrefix(l.Path, "-"):
		return fmt.Errorf("invalid path '%s'", l.Path)
	case isRepository && head.IsZero():
		return fmt.Errorf("'%s' does not have a commit checked out", l.Path)
	case !gitmodules.ValidName(l.Name):
		return fmt.Errorf("'%s' is not a valid submodule name", l.Name)
	case exists && !isRepository:
		return fmt.Errorf("'%s' already exists and is not a valid git repo", l.Path)
	case !force:
		// This finds an ignored path or a locked index, before anything is cloned.
		check := p.Child("add", "--dry-run", "--ignore-missing", "--no-warn-embedded-repo", "--", topPath(l.Path))
		check.Stdout = p.NewOutput(io.Discard)
		return check.Dispatch()
	}
	return nil
}

// topPath returns the pathspec of exactly one path.
func topPath(path string) string { return ":(top,literal)" + path }

func (p *project) cloneAddition(l link, url string, force bool, options []string) error {
	if _, kept := p.FollowGitDir(p.storage(l)); kept {
		if !force {
			return fmt.Errorf("A git directory for '%s' is found locally. To use it instead of cloning again from\n  %s\n"+
				"use the '--force' option. If it is not the correct repo, choose another name with the '--name' option.",
				l.Name, url)
		}
		p.Stdout.Printf("Reactivating local git directory for submodule '%s'\n", l.Name)
	}
	if err := p.populate(l, url, options); err != nil {
		return err
	}
	return p.inside(l, func(inner *project) error {
		args := []string{"checkout", "-f", "-q"}
		if l.Branch != "" && l.Branch != "." {
			args = append(args, "-B", l.Branch, refs.Remotes+inner.defaultRemote()+"/"+l.Branch)
		}
		if inner.Git(args...) != nil || inner.HeadID().IsZero() {
			return fmt.Errorf("unable to checkout submodule '%s'", l.Path)
		}
		return nil
	})
}

// register records a new submodule in the configuration, .gitmodules and the index.
func (p *project) register(l link, url string) error {
	byPattern := len(p.Config().All("submodule.active")) > 0 && p.isActive(l)
	p.EditConfig(func(file *config.File) {
		file.Set(l.Key("url"), url)
		if !byPattern {
			file.Set(l.Key("active"), "true")
		}
	})
	p.editModules(func(file *config.File) {
		file.Set(l.Key("path"), l.Path)
		file.Set(l.Key("url"), l.URL)
		if l.Branch != "" {
			file.Set(l.Key("branch"), l.Branch)
		}
	})
	return p.Git("add", "--force", "--no-warn-embedded-repo", "--", topPath(l.Path), topPath(gitmodules.File))
}
