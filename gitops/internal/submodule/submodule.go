// Package submodule is git submodule, and what rm, mv and checkout must do for a submodule.
//
// A submodule's repository is kept in the superproject's, under modules/NAME, and its directory has
// a .git file that points there. The work inside one is done by running git in it.
package submodule

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/gitmodules"
	"github.com/computerfs/computerfs/gitops/internal/index"
	"github.com/computerfs/computerfs/gitops/internal/pathspec"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/worktree"
)

// Subcommands is this package's part of git's table.
var Subcommands = []repo.Subcommand{{
	Name: "submodule", Summary: "Manage the repositories within this one.", Run: run,
	Usage: "[-q] add|status|init|deinit|update|sync|foreach|summary|set-url|set-branch|absorbgitdirs ...",
}}

// invocation is the command line, from its action on.
type invocation struct {
	git           *repo.Session
	quiet, cached bool
}

func run(git *repo.Session) error {
	call := &invocation{git: git}
	words := git.ParseWith(command.Parser{InOrder: true, Options: []command.Option{
		call.quietOption(),
		command.Flag("--cached", &call.cached, "for status and summary, use the index"),
	}})
	name := "status"
	if len(words) > 0 {
		name, words = words[0], words[1:]
	}
	action, ok := map[string]func(call *invocation) error{
		"add": runAdd, "status": runStatus, "init": runInit, "deinit": runDeinit, "update": runUpdate, "sync": runSync,
		"foreach": runForeach, "summary": runSummary, "set-url": runSetURL, "set-branch": runSetBranch,
		"absorbgitdirs": runAbsorb,
	}[name]
	if !ok || call.cached && name != "status" && name != "summary" {
		git.Notef("usage: git submodule %s", git.Subcommand.Usage)
		return command.Exit(1)
	}
	git.Args = words
	// The URLs come from .gitmodules, so a protocol that is only for the user's own is refused.
	git.Setenv("GIT_PROTOCOL_FROM_USER", "0")
	return action(call)
}

func (c *invocation) quietOption() command.Option {
	return command.Flag("-q --quiet", &c.quiet, "print only errors")
}

// parse reads the action's options, and opens the superproject.
func (c *invocation) parse(options ...command.Option) (*project, []string) {
	words := c.git.Parse(append(options, c.quietOption())...)
	return c.open(), words
}

func (c *invocation) open() *project {
	return &project{Tree: worktree.Open(c.git.WorkRepo()), quiet: c.quiet}
}

// project is a working tree that may have submodules.
type project struct {
	*worktree.Tree
	// shownAs is how a submodule's directory is named to the user. It is "" for the outermost.
	shownAs string
	quiet   bool
}

// link is a submodule in the index. It has no Name if .gitmodules does not know it.
type link struct {
	gitmodules.Module
	entry *index.Entry
	shown string
}

func (l link) inConflict() bool { return l.entry.Stage != index.Merged }

func (p *project) link(entry *index.Entry) link {
	module, _ := p.Module(entry.Path)
	module.Path = entry.Path
	if p.shownAs != "" {
		return link{module, entry, p.shownAs + "/" + entry.Path}
	}
	return link{module, entry, p.Relative(entry.Path)}
}

// links returns the submodules that match some pathspecs. One that matches no tracked path is fatal.
func (p *project) links(words []string) (links []link) {
	spec := p.Pathspec(words)
	if len(words) > 0 {
		fatal.Check(p.RequireKnown(spec, p.Staged.Paths()))
	}
	for _, entry := range p.Submodules() {
		if spec.Match(entry.Path) {
			checkPath(p.Tree, entry.Path)
			links = append(links, p.link(entry))
		}
	}
	return links
}

// checkPath stops at a path that leads through a symbolic link, which could lead into .git.
func checkPath(tree *worktree.Tree, path string) {
	for dir := path; dir != ""; dir = index.Parent(dir) {
		if attr, _ := tree.Lstat(dir); attr.Mode.IsSymlink() {
			tree.Notef("error: expected '%s' in submodule path '%s' not to be a symbolic link", dir, path)
			fatal.Check(command.Exit(repo.StatusFatal))
		}
	}
}

// inside calls work with a submodule's own project, if its files are checked out.
func (p *project) inside(l link, work func(inner *project) error) error {
	// A tree lists each directory once, and the submodule may have been cloned since.
	p.Forget()
	checkPath(p.Tree, l.Path)
	tree, ok := p.OpenNested(l.Path)
	if !ok {
		return nil
	}
	defer tree.Close()
	return work(&project{Tree: tree, shownAs: l.shown, quiet: p.quiet})
}

// isActive reports whether the user has asked for a submodule.
func (p *project) isActive(l link) bool {
	if l.Name == "" {
		return false
	}
	if own, ok := p.Config().Lookup(l.Key("active")); ok {
		return own.Bool()
	}
	if patterns := p.Config().All("submodule.active"); len(patterns) > 0 {
		return fatal.Must(pathspec.Parse(p.WorkTree, "", patterns)).Match(l.Path + "/")
	}
	return p.Config().Get(l.Key("url")) != ""
}

// activeUnlessNamed is links, but with no pathspec it keeps to submodule.active if that is set.
func (p *project) activeUnlessNamed(words []string) []link {
	links := p.links(words)
	if len(words) > 0 || len(p.Config().All("submodule.active")) == 0 {
		return links
	}
	return slices.DeleteFunc(links, func(l link) bool { return !p.isActive(l) })
}

func (p *project) sayf(format string, args ...any) {
	if !p.quiet {
		p.Stdout.Line(fmt.Sprintf(format, args...))
		p.Stdout.Flush()
	}
}

// defaultRemote returns the remote that the current branch follows, or origin.
func (p *project) defaultRemote() string {
	branch, _ := p.Head()
	return cmp.Or(p.Config().Get("branch."+strings.TrimPrefix(branch, "refs/heads/")+".remote"), "origin")
}

// output runs git, and returns what it printed. It drops the messages of a failure.
func (p *project) output(args ...string) (string, bool) {
	var text strings.Builder
	child := p.Child(args...)
	child.Stdout = p.NewOutput(&text)
	child.Silence()
	err := child.Dispatch()
	child.Stdout.Flush()
	return strings.TrimSuffix(text.String(), "\n"), err == nil
}

func noURL(l link) error {
	return fmt.Errorf("No url found for submodule path '%s' in .gitmodules", l.shown)
}
