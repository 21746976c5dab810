package plumbing

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/index"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/internal/pure/pathname"
)

// localVariables are those that belong to one repository, and that a script clears to work in another.
const localVariables = "GIT_ALTERNATE_OBJECT_DIRECTORIES GIT_CONFIG GIT_CONFIG_PARAMETERS GIT_CONFIG_COUNT " +
	"GIT_OBJECT_DIRECTORY GIT_DIR GIT_WORK_TREE GIT_IMPLICIT_WORK_TREE GIT_GRAFT_FILE GIT_INDEX_FILE " +
	"GIT_NO_REPLACE_OBJECTS GIT_REPLACE_REF_BASE GIT_PREFIX GIT_INTERNAL_SUPER_PREFIX GIT_SHALLOW_FILE GIT_COMMON_DIR"

// questions returns the options that ask where the repository is, and of what kind.
func (p *revParser) questions() []command.Option {
	ask := func(spelling string, answer func(r *repo.Repo) string, help string) command.Option {
		return command.Do(spelling, func() { p.Stdout.Line(answer(p.Repo())) }, help)
	}
	test := func(spelling string, answer func(r *repo.Repo) bool) command.Option {
		return ask(spelling, func(r *repo.Repo) string { return strconv.FormatBool(answer(r)) }, "print true or false")
	}
	return []command.Option{
		command.Func("--path-format=FORMAT", func(format string) error {
			p.pathFormat = format
			if format != "absolute" && format != "relative" {
				return fmt.Errorf("unknown argument to --path-format: %s", format)
			}
			return nil
		}, "print the paths that follow as absolute or relative"),
		ask("--show-toplevel", func(*repo.Repo) string { return p.place(p.WorkRepo().WorkTree) }, "print the working tree"),
		ask("--show-prefix", func(r *repo.Repo) string { return r.Prefix }, "print the path from the top"),
		command.Do("--show-cdup", p.showWayUp, "print the path to the top"),
		ask("--git-dir", p.gitDir, "print the git directory"),
		ask("--absolute-git-dir", func(r *repo.Repo) string { return r.GitDir }, "print it as an absolute path"),
		ask("--git-common-dir", func(r *repo.Repo) string { return p.place(p.spelling(r, r.CommonDir)) },
			"print the shared one"),
		command.Func("--git-path=PATH", func(name string) error {
			p.Stdout.Line(p.place(p.gitPath(p.Repo(), name)))
			return nil
		}, "print where a file of the git directory is"),
		command.Func("--resolve-git-dir=PATH", p.resolveGitDir, "print the git directory that PATH is or names"),
		command.Func("--show-object-format[=USE]", func(use string) error {
			p.Repo()
			if !slices.Contains([]string{"", "storage", "input", "output"}, use) {
				return fmt.Errorf("unknown mode for --show-object-format: %s", use)
			}
			p.Stdout.Line("sha1")
			return nil
		}, "print sha1"),
		command.Do("--show-superproject-working-tree", p.showSuperproject, "print the tree that has this one as a submodule"),
		command.Do("--local-env-vars", func() { p.Stdout.Line(strings.ReplaceAll(localVariables, " ", "\n")) },
			"list the variables that belong to one repository"),
		test("--is-inside-work-tree", func(r *repo.Repo) bool { return p.isWithin(r.WorkTree) }),
		test("--is-inside-git-dir", func(r *repo.Repo) bool { return p.isWithin(r.GitDir) }),
		test("--is-bare-repository", func(r *repo.Repo) bool {
			return r.WorkTree == "" && r.Config().Bool("core.bare", true)
		}),
		test("--is-shallow-repository", func(r *repo.Repo) bool { return r.Exists(r.CommonDir + "/shallow") }),
	}
}

func (p *revParser) isWithin(dir string) bool {
	return dir != "" && pathname.IsWithin(p.RealPath("."), strings.TrimSuffix(dir, "/"))
}

// place applies --path-format.
func (p *revParser) place(name string) string {
	switch p.pathFormat {
	case "absolute":
		return p.RealPath(name)
	case "relative":
		here := repo.Repo{Prefix: strings.TrimSuffix(p.RealPath("."), "/") + "/"}
		if name = p.RealPath(name); strings.HasPrefix(here.Prefix, name+"/") {
			name += "/"
		}
		return here.Relative(name)
	}
	return name
}

func (p *revParser) showWayUp() {
	switch r := p.Repo(); {
	case p.isWithin(r.WorkTree):
		p.Stdout.Line(strings.Repeat("../", strings.Count(r.Prefix, "/")))
	case r.WorkTree != "":
		p.Stdout.Line(r.WorkTree)
	}
}

func (p *revParser) gitDir(r *repo.Repo) string {
	if r.Prefix != "" {
		return p.place(r.GitDir)
	}
	return p.place(p.spelling(r, r.GitDir))
}

// spelling returns one of the repository's directories as git has it, which is relative where git
// came upon it so.
func (p *revParser) spelling(r *repo.Repo, dir string) string {
	named := p.Getenv("GIT_DIR")
	switch {
	case named != "" && r.Prefix == "" && p.RealPath(named) == dir:
		return named
	case named != "" || dir != r.GitDir:
		return dir
	case dir == p.RealPath("."):
		return "."
	case dir == r.FullPath(".git"):
		return r.Relative(".git")
	}
	return dir
}

func (p *revParser) gitPath(r *repo.Repo, name string) string {
	first, _, _ := strings.Cut(name, "/")
	moved := map[string]string{"index": p.Getenv("GIT_INDEX_FILE"), "info/grafts": p.Getenv("GIT_GRAFT_FILE")}[name]
	if hooks := p.ExpandHome(r.Config().Get("core.hooksPath")); first == "hooks" && hooks != "" {
		moved = hooks + name[len(first):]
	}
	switch {
	case moved != "" && path.IsAbs(moved):
		return moved
	case moved != "":
		return r.Relative(moved)
	case isShared(name):
		return strings.TrimPrefix(p.spelling(r, r.CommonDir)+"/"+name, "./")
	}
	return strings.TrimPrefix(p.spelling(r, r.GitDir)+"/"+name, "./")
}

// isShared reports whether all of a repository's working trees have a file of the git directory in common.
func isShared(name string) bool {
	below := func(dirs string) bool {
		return slices.ContainsFunc(strings.Fields(dirs), func(dir string) bool {
			return strings.HasPrefix(strings.TrimSuffix(name, ".lock")+"/", dir+"/")
		})
	}
	return below("branches common config gc.pid hooks info logs lost-found objects packed-refs refs remotes "+
		"rr-cache shallow svn worktrees") &&
		!below("info/sparse-checkout logs/HEAD logs/refs/bisect logs/refs/rewritten logs/refs/worktree "+
			"refs/bisect refs/rewritten refs/worktree")
}

func (p *revParser) resolveGitDir(name string) error {
	dir, ok := p.FollowGitDir(name)
	if !ok {
		return fmt.Errorf("not a gitdir '%s'", name)
	}
	if dir == p.RealPath(name) {
		dir = name
	}
	p.Stdout.Line(dir)
	return nil
}

// showSuperproject asks only the nearest repository above, as git does.
func (p *revParser) showSuperproject() {
	own := p.Repo().WorkTree
	for dir := own; p.isWithin(own) && dir != "/"; {
		dir = path.Dir(dir)
		outer, err := p.OpenRepo(dir)
		if err != nil {
			continue
		}
		isSubmodule := func(entry *index.Entry) bool { return entry.Mode == object.ModeSubmodule }
		if outer.WorkTree != "" && slices.ContainsFunc(outer.Index().Stages(outer.FromTop(own)), isSubmodule) {
			p.Stdout.Line(p.place(outer.WorkTree))
		}
		return
	}
}
