package remote

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/config"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/gitmodules"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/packing"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/revision"
	"github.com/computerfs/computerfs/gitops/internal/worktree"
)

const onDemand = "on-demand"

func recursionOption(mode *string, help string) command.Option {
	return command.Func("--recurse-submodules[=MODE]", func(value string) error {
		*mode = cmp.Or(value, "true")
		return nil
	}, help).Negated(func() { *mode = "false" })
}

// recursion returns what an option, or else the later of a key and submodule.recurse, asks for:
// "true", "false", one of words, or "" for nothing.
func recursion(r *repo.Repo, option, key string, words ...string) string {
	mode := option
	for _, entry := range r.Config() {
		if option == "" && (entry.Key == config.Canonical(key) || entry.Key == "submodule.recurse") {
			mode = config.Config{entry}.Word(entry.Key)
		}
	}
	if truth, isBool := config.ParseBool(mode); isBool && mode != "" {
		return fmt.Sprint(truth)
	}
	if mode != "" && !slices.Contains(words, mode) {
		fatal.Stopf("bad recurse-submodules argument: %s", mode)
	}
	return mode
}

// nested is a submodule whose files are checked out.
type nested struct {
	*repo.Repo
	path   string
	module gitmodules.Module
}

func nestedRepos(r *repo.Repo) (all []nested) {
	if r.WorkTree == "" || !r.Exists(r.WorkTree+"/.gitmodules") {
		return nil
	}
	tree := worktree.Open(r)
	for _, entry := range tree.Submodules() {
		dir := r.WorkTree + "/" + entry.Path
		inner, err := r.OpenRepo(dir)
		if err == nil && inner.WorkTree == dir {
			module, _ := tree.Module(entry.Path)
			all = append(all, nested{inner, entry.Path, module})
		}
	}
	return all
}

// fetchSubmodules fetches in each submodule that the options or settings name.
func (o *fetchOptions) fetchSubmodules(r *repo.Repo, changes []Change) (failure error) {
	usual := recursion(r, o.submodules, "fetch.recurseSubmodules", onDemand)
	// The operator did not type a submodule's URL, so a fetch that nobody asked for would be refused.
	if usual == "" && r.Defaults.Operator == nil {
		usual = onDemand
	}
	for _, inner := range nestedRepos(r) {
		mode := usual
		if o.submodules == "" {
			mode = cmp.Or(r.Config().Word(inner.module.Key("fetchRecurseSubmodules")), inner.module.Fetch, usual)
		}
		lacks := func(change Change) bool {
			tree, isTree := object.ID{}, false
			if !change.New.IsZero() && change.Refusal == "" {
				tree, isTree = r.Objects.Peel(change.New, object.TypeTree)
			}
			if !isTree {
				return false
			}
			entry, _ := r.Objects.Lookup(tree, inner.path)
			return entry.Mode == object.ModeSubmodule && !inner.Objects.Has(entry.ID)
		}
		if mode != "true" && !(mode == onDemand && slices.ContainsFunc(changes, lacks)) {
			continue
		}
		line := []string{"fetch", "--recurse-submodules=" + mode}
		if o.dryRun {
			line = append(line, "--dry-run")
		}
		if o.quiet {
			line = append(line, "--quiet")
		} else {
			r.Notef("Fetching submodule %s", inner.path)
		}
		if inner.Git(line...) != nil {
			r.Notef("Errors during submodule fetch:\n\t%s", inner.path)
			failure = command.Exit(1)
		}
	}
	return failure
}

// updateSubmodules checks out what a pull has brought, if it was asked to.
func (p *puller) updateSubmodules() error {
	mode := recursion(p.Repo, p.submodules, "submodule.recurse", onDemand)
	if mode == "" || mode == "false" {
		return nil
	}
	line := []string{"submodule", "update", "--recursive", "--checkout"}
	if p.rebases() {
		line[3] = "--rebase"
	}
	if p.quiet {
		line = append(line, "--quiet")
	}
	return p.Git(line...)
}

// checkSubmodules sees, if it is asked to, that no pushed commit needs one that only a submodule here has.
func (p *pusher) checkSubmodules(updates []*pushed) error {
	mode := recursion(p.Repo, p.submodules, "push.recurseSubmodules", "check", onDemand)
	if mode == "" || mode == "false" {
		return nil
	}
	links := p.newLinks(updates)
	var behind []string
	for _, inner := range nestedRepos(p.Repo) {
		if mode != "check" && inner.hasUnpushed(links) {
			p.Notef("Pushing submodule '%s'", inner.path)
			if p.dryRun {
				continue
			}
			if inner.Git("push", "--recurse-submodules="+onDemand) != nil {
				return errors.New("failed to push all needed submodules")
			}
		}
		if inner.hasUnpushed(links) {
			behind = append(behind, inner.path)
		}
	}
	if len(behind) == 0 {
		return nil
	}
	p.Notef("The following submodule paths contain changes that can\nnot be found on any remote:\n  %s\n\n"+
		"Please try\n\n\tgit push --recurse-submodules=on-demand\n\nor cd to the path and use\n\n\tgit push\n\n"+
		"to push them to a remote.\n", strings.Join(behind, "\n  "))
	return errors.New("Aborting.")
}

// newLinks returns the commits of submodules that the updates bring to the remote.
func (p *pusher) newLinks(updates []*pushed) (links []object.ID) {
	var tips, known []object.ID
	for _, update := range updates {
		if !update.New.IsZero() {
			tips = append(tips, update.New)
		}
	}
	for _, ref := range p.Refs.List(p.to.trackingPrefix()) {
		known = append(known, ref.ID)
	}
	items, bases := packing.Beyond(p.Repo, tips, known)
	seen := map[object.ID]bool{}
	for i, item := range slices.Concat(bases, items) {
		if item.Type != object.TypeTree {
			continue
		}
		for _, entry := range p.Objects.Tree(item.ID) {
			if entry.Mode != object.ModeSubmodule || seen[entry.ID] {
				continue
			}
			seen[entry.ID] = true
			if i >= len(bases) {
				links = append(links, entry.ID)
			}
		}
	}
	return links
}

// hasUnpushed reports whether the submodule has remotes, and one of the commits that none of them has.
func (n nested) hasUnpushed(commits []object.ID) bool {
	var pushed []object.ID
	for _, ref := range n.RefsAt(n.GitDir).List(refs.Remotes) {
		pushed = append(pushed, ref.ID)
	}
	pushed = packing.Commits(n.Repo, pushed)
	return len(pushed) > 0 && slices.ContainsFunc(packing.Commits(n.Repo, commits), func(id object.ID) bool {
		return !revision.IsAncestor(n.Repo, id, pushed...)
	})
}
