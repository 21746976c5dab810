package submodule

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/gitmodules"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/revision"
)

// updater is git submodule update.
type updater struct {
	initialize, remote, noFetch, force, recursive, ignoreShallow bool
	// method is checkout, merge or rebase, if the command line says.
	method       string
	depth        int
	cloneOptions []string
	// failed is set once a submodule could not be checked out. The others still are.
	failed bool
}

func runUpdate(call *invocation) error {
	var u updater
	p, words := call.parse(
		command.Flag("-i --init", &u.initialize, "run init first"),
		command.Flag("--remote", &u.remote, "take the tip of the remote's branch"),
		command.Flag("-N --no-fetch", &u.noFetch, "fetch nothing"),
		command.Flag("-f --force", &u.force, "discard local changes"),
		command.Set("--checkout", &u.method, "checkout", "detach HEAD at the commit"),
		command.Set("-m --merge", &u.method, "merge", "merge the commit"),
		command.Set("-r --rebase", &u.method, "rebase", "rebase onto the commit"),
		recursiveOption(&u.recursive),
		command.Count("--depth=N", &u.depth, "fetch only N commits"),
		command.Flag("--no-recommend-shallow", &u.ignoreShallow, "fetch all history, whatever .gitmodules says"),
		command.Set("--recommend-shallow", &u.ignoreShallow, false, "do as it says"),
		passOn("--single-branch", &u.cloneOptions, "clone only one branch"),
		passOn("--no-single-branch", &u.cloneOptions, "clone all, even with --depth"),
		passOn("--filter=FILTER", &u.cloneOptions, "as for clone"),
		passOn("--progress", &u.cloneOptions, "show progress"),
		command.Set("-v --verbose", &call.quiet, false, "undo --quiet"),
		command.Implied("-j --jobs=N", "submodules are fetched in turn"),
	)
	isFilter := func(option string) bool { return strings.HasPrefix(option, "--filter") }
	if slices.ContainsFunc(u.cloneOptions, isFilter) && !u.initialize {
		return command.Usagef("the option '--filter' requires '--init'")
	}
	if err := u.run(p, words); err != nil {
		return err
	}
	if u.failed {
		return command.Exit(1)
	}
	return nil
}

func (u *updater) run(p *project, words []string) error {
	if u.initialize {
		if err := p.initialize(words); err != nil {
			return err
		}
	}
	links := slices.DeleteFunc(p.links(words), func(l link) bool { return u.skips(p, l, len(words) > 0) })
	fresh, complete := map[string]bool{}, true
	for _, l := range links {
		if p.Exists(p.FullPath(l.Path) + "/.git") {
			continue
		}
		fresh[l.Path] = true
		if err := u.clone(p, l); err != nil {
			p.Notef("fatal: %w\nFailed to clone '%s'", err, l.shown)
			complete = false
		}
	}
	if !complete {
		return command.Exit(1)
	}
	for _, l := range links {
		if _, ok := p.NestedHead(l.Path); !ok {
			return fmt.Errorf("could not get a repository handle for submodule '%s'", l.Path)
		}
		if err := p.inside(l, func(inner *project) error { return u.update(p, inner, l, fresh[l.Path]) }); err != nil {
			return err
		}
	}
	return nil
}

// skips reports whether a submodule is left alone, and says why.
func (u *updater) skips(p *project, l link, named bool) bool {
	switch {
	case l.inConflict():
		p.Notef("Skipping unmerged submodule %s", l.shown)
	case l.Name != "" && u.methodFor(p, l) == "none":
		p.Notef("Skipping submodule '%s'", l.shown)
	case p.isActive(l):
		return false
	case named:
		p.Notef("Submodule path '%s' not initialized\nMaybe you want to use 'update --init'?", l.shown)
	}
	return true
}

func (u *updater) methodFor(p *project, l link) string {
	method := cmp.Or(u.method, p.Config().Get(l.Key("update")), l.Update, "checkout")
	if !gitmodules.ValidUpdate(method) && !strings.HasPrefix(method, "!") {
		fatal.Stopf("Invalid update mode '%s' configured for submodule path '%s'", method, l.Path)
	}
	return method
}

func (u *updater) clone(p *project, l link) error {
	p.Refuse("submodule.alternateLocation", "no")
	url := p.Config().Get(l.Key("url"))
	if url == "" {
		url = p.resolveURL(l.URL, true)
	}
	if url == "" {
		return fmt.Errorf("cannot clone submodule '%s' without a URL", l.Name)
	}
	options := slices.Clone(u.cloneOptions)
	if u.depth > 0 {
		options = append(options, "--depth="+strconv.Itoa(u.depth))
	} else if l.Shallow && !u.ignoreShallow {
		options = append(options, "--depth=1")
	}
	return p.populate(l, url, options)
}

// update brings one submodule, whose project is inner, to its commit.
func (u *updater) update(p, inner *project, l link, fresh bool) error {
	target := l.entry.ID
	if u.remote {
		target = fatal.Must(u.remoteTip(p, inner, l))
	}
	if fresh || u.force || inner.HeadID() != target {
		method := u.methodFor(p, l)
		if fresh && !strings.HasPrefix(method, "!") {
			method = "checkout"
		}
		if err := u.fetchCommit(inner, target); err != nil {
			return err
		}
		err := inner.moveTo(target, method, fresh || u.force)
		if err != nil && method != "checkout" {
			return err
		}
		if err != nil {
			p.Notef("fatal: %w", err)
			u.failed = true
			return nil
		}
	}
	if !u.recursive {
		return nil
	}
	// The checkout has changed its index and its .gitmodules.
	err := p.inside(l, func(inner *project) error { return u.run(inner, nil) })
	if _, told := errors.AsType[command.Exit](err); err != nil && !told {
		p.Notef("fatal: %w", err)
	}
	if err != nil {
		return fmt.Errorf("Failed to recurse into submodule path '%s'", l.shown)
	}
	return nil
}

func (u *updater) fetch(inner *project, args ...string) bool {
	line := []string{"fetch"}
	if inner.quiet {
		line = append(line, "--quiet")
	}
	if u.depth > 0 {
		line = append(line, "--depth="+strconv.Itoa(u.depth))
	}
	defer inner.Objects.Reload()
	return inner.Git(append(line, args...)...) == nil
}

// fetchCommit fetches the remote's branches, and then the commit itself if none of them has it.
func (u *updater) fetchCommit(inner *project, commit object.ID) error {
	if u.noFetch || inner.Objects.Has(commit) {
		return nil
	}
	if !u.fetch(inner) && !inner.quiet {
		inner.Notef("Unable to fetch in submodule path '%s'; trying to directly fetch %s:", inner.shownAs, commit)
	}
	if !inner.Objects.Has(commit) && !u.fetch(inner, "--", inner.defaultRemote(), commit.String()) {
		return fmt.Errorf("Fetched in submodule path '%s', but it did not contain %s. "+
			"Direct fetching of that commit failed.", inner.shownAs, commit)
	}
	return nil
}

// remoteTip returns the latest commit of the branch that a submodule follows.
func (u *updater) remoteTip(p, inner *project, l link) (object.ID, error) {
	branch := cmp.Or(p.Config().Get(l.Key("branch")), l.Branch, refs.Head)
	if branch == "." {
		own, _ := p.Head()
		if own == "" {
			return object.ID{}, fmt.Errorf("Submodule (%s) branch configured to inherit branch from superproject, "+
				"but the superproject is not on any branch", l.Name)
		}
		branch = refs.Short(own)
	}
	if !u.noFetch && !u.fetch(inner) {
		return object.ID{}, fmt.Errorf("Unable to fetch in submodule path '%s'", l.Path)
	}
	name := refs.Remotes + inner.defaultRemote() + "/" + branch
	tip, ok := revision.Commit(inner.Repo, name)
	if !ok {
		return tip, fmt.Errorf("Unable to find %s revision in submodule path '%s'", name, l.Path)
	}
	return tip, nil
}

// moveTo takes a submodule to a commit, by one of git's methods or by "!command".
func (p *project) moveTo(commit object.ID, method string, force bool) error {
	var err error
	var done string
	args, failure := []string{method}, "Unable to "+method+" '"+commit.String()+"'"
	if p.quiet || method == "checkout" {
		args = append(args, "-q")
	}
	switch method {
	case "checkout":
		if force {
			args = append(args, "-f")
		}
		done, err = "checked out '", p.Git(append(args, "--no-recurse-submodules", commit.String(), "--")...)
	case "merge":
		done, err = "merged in '", p.Git(append(args, commit.String())...)
	case "rebase":
		done, err = "rebased into '", p.Git(append(args, commit.String())...)
	default:
		done, failure = "'"+method[1:]+" ", "Execution of '"+method[1:]+" "+commit.String()+"' failed"
		if p.RunScript("", method[1:], commit.String()) != 0 {
			err = command.Exit(repo.StatusFatal)
		}
	}
	if err != nil {
		return errors.New(failure + " in submodule path '" + p.shownAs + "'")
	}
	p.sayf("Submodule path '%s': %s%s'", p.shownAs, done, commit)
	return nil
}
