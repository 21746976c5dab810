package remote

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/packing"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/revision"
	"github.com/computerfs/computerfs/gitops/internal/transport"
)

// refspecs returns what to push, from the command line or else the configuration.
func (p *pusher) refspecs(operands []string) refspecs {
	specs, configured := parseRefspecs(operands, true), p.to.refspecs("push")
	for i, spec := range specs {
		if p.deletes && spec.hasColon && spec.source != spec.destination {
			fatal.Stopf("--delete only accepts plain target ref names")
		} else if p.deletes {
			specs[i] = refspec{destination: spec.source, hasColon: true}
		} else if names := p.Refs.Expand(spec.source); !spec.hasColon && len(names) == 1 {
			specs[i] = p.redirect(spec, names[0], configured)
		}
	}
	switch {
	case p.tags:
		return append(specs, allTags())
	case p.mirror:
		return refspecs{{source: "refs/*"}}
	case p.all:
		return refspecs{{source: refs.Heads + "*"}}
	case len(specs) > 0:
		return specs
	case len(configured) > 0:
		return configured
	}
	return parseRefspecs([]string{p.defaultRefspec()}, true)
}

// redirect gives a refspec with no destination the one that the configuration has for its source.
func (p *pusher) redirect(spec refspec, name string, configured refspecs) refspec {
	for _, rule := range configured {
		if target, ok := refs.Map(rule.source, rule.destination, name); ok && target != "" {
			return refspec{source: name, destination: target, force: spec.force || rule.force}
		}
	}
	followsUpstream := slices.Contains([]string{"upstream", "tracking"}, p.Config().Get("push.default"))
	if followsUpstream && strings.HasPrefix(name, refs.Heads) {
		spec.destination = p.Config().Get("branch." + refs.Short(name) + ".merge")
	}
	return spec
}

func (p *pusher) defaultRefspec() string {
	mode, branch := cmp.Or(p.Config().Get("push.default"), "simple"), currentBranch(p.Repo)
	own, merge := refs.Heads+branch, p.Config().Get("branch."+branch+".merge")
	sameRemote := p.to.name == defaultRemote(p.Repo)
	if merge == "" && mode != "matching" && p.Config().Bool("push.autoSetupRemote", false) {
		merge, p.setUpstream = own, true
	}
	switch {
	case mode == "matching":
		return ":"
	case mode == "nothing":
		fatal.Stopf(`You didn't specify any refspecs to push, and push.default is "nothing".`)
	case branch == "":
		fatal.Stopf("You are not currently on a branch.\nTo push the history leading to the current (detached HEAD)\n"+
			"state now, use\n\n    git push %s HEAD:<name-of-remote-branch>\n", p.to.name)
	case mode == "current", mode == "simple" && !sameRemote:
		merge = own
	case !sameRemote:
		fatal.Stopf("You are pushing to remote '%s', which is not the upstream of\nyour current branch '%s', "+
			"without telling me what to push\nto update which remote branch.", p.to.name, branch)
	case merge == "":
		fatal.Stopf("The current branch %s has no upstream branch.\n"+
			"To push the current branch and set the remote as upstream, use\n\n    git push --set-upstream %s %[1]s\n\n"+
			"To have this happen automatically for branches without a tracking\n"+
			"upstream, see 'push.autoSetupRemote' in 'git help config'.\n", branch, p.to.name)
	case len(p.Config().All("branch."+branch+".merge")) > 1:
		fatal.Stopf("The current branch %s has multiple upstream branches, refusing to push.", branch)
	case mode == "simple" && merge != own:
		fatal.Stopf("The upstream branch of your current branch does not match\n"+
			"the name of your current branch.  To push to the upstream branch\non the remote, use\n\n"+
			"    git push %s HEAD:%s\n\nTo push to the branch of the same name on the remote, use\n\n"+
			"    git push %[1]s HEAD\n%[3]s", p.to.name, refs.Short(merge), p.mismatchAdvice())
	}
	return own + ":" + merge
}

// mismatchAdvice names the settings that would let a branch have an upstream of another name.
func (p *pusher) mismatchAdvice() (text string) {
	if p.Config().Get("push.default") == "" {
		text = "\nTo choose either option permanently, see push.default in 'git help config'.\n"
	}
	if p.Config().Get("branch.autoSetupMerge") != "simple" {
		text += "\nTo avoid automatically configuring an upstream branch when its name\n" +
			"won't match the local branch, see option 'simple' of branch.autoSetupMerge\nin 'git help config'.\n"
	}
	return text
}

// plan returns the updates that refspecs ask for: those of the remote's references first, in its
// order. If one cannot be made sense of, it says so and returns false.
func (p *pusher) plan(specs refspecs, list []transport.Ref) (updates []*pushed, ok bool) {
	theirs, planned, ok := byName(list), map[string]*pushed{}, true
	add := func(update *pushed) {
		if planned[update.Name] == nil && !specs.excludes(update.source) {
			update.Old, planned[update.Name], updates = theirs[update.Name].ID, update, append(updates, update)
		}
	}
	for _, spec := range specs {
		if spec.negative || spec.isPattern() || spec.source+spec.destination == "" {
			continue
		}
		update, err := p.matchOne(spec, theirs)
		if err == nil && planned[update.Name] != nil && planned[update.Name].New != update.New {
			err = fmt.Errorf("dst ref %s receives from more than one src", update.Name)
		}
		if err != nil {
			p.Notef("error: %w", err)
			ok = false
			continue
		}
		add(update)
	}
	for _, spec := range specs {
		p.matchMany(spec, list, theirs, add)
	}
	if choose(p.followTags, p.Config().Bool("push.followTags", false)) {
		p.addTags(updates, list, theirs, add)
	}
	slices.SortStableFunc(updates, func(a, b *pushed) int {
		if a.Old.IsZero() || b.Old.IsZero() {
			return cmp.Compare(rank(a), rank(b))
		}
		return strings.Compare(a.Name, b.Name)
	})
	return updates, ok
}

func rank(update *pushed) int {
	if update.Old.IsZero() {
		return 1
	}
	return 0
}

func newUpdate(source string, id object.ID, destination string, force bool) *pushed {
	return &pushed{Update: transport.Update{Name: destination, New: id}, source: source, force: force}
}

// strongest prefers branches, tags and whole names to the others that a short name could mean.
func strongest(short string, names []string) []string {
	strong := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return kindOf(name, "") == "" && name != short && name != "refs/"+short
	})
	if len(strong) > 0 {
		return strong
	}
	return names
}

func (p *pusher) matchOne(spec refspec, theirs advertised) (update *pushed, err error) {
	update = newUpdate(spec.source, object.ID{}, spec.destination, spec.force)
	var resolved refs.Ref
	switch names := strongest(spec.source, p.Refs.Expand(spec.source)); {
	case spec.source == "":
	case len(names) > 1:
		return nil, fmt.Errorf("src refspec %s matches more than one", spec.source)
	case len(names) == 1:
		resolved, _ = p.Refs.Resolve(names[0])
		update.source, update.New, update.Name = names[0], resolved.ID, cmp.Or(update.Name, resolved.Name)
	default:
		if update.New, err = revision.Resolve(p.Repo, spec.source); err != nil || !p.Objects.Has(update.New) {
			return nil, fmt.Errorf("src refspec %s does not match any", spec.source)
		}
		if update.Name == "" {
			fatal.Stopf("%s cannot be resolved to branch", spec.source)
		}
	}
	switch names := strongest(update.Name, theirs.expand(update.Name)); {
	case len(names) > 1:
		return nil, fmt.Errorf("dst refspec %s matches more than one", update.Name)
	case len(names) == 1:
		update.Name = names[0]
	case strings.HasPrefix(update.Name, "refs/"):
	case update.New.IsZero():
		return nil, fmt.Errorf("unable to delete '%s': remote ref does not exist", update.Name)
	case kindOf(resolved.Name, "") != "":
		update.Name = strings.TrimSuffix(resolved.Name, refs.Short(resolved.Name)) + update.Name
	default:
		return nil, errors.New("The destination you provided is not a full refname (i.e.,\n" +
			`starting with "refs/"). Did you mean '` + spec.source + ":" + refs.Heads + update.Name + "'?")
	}
	return update, nil
}

// matchMany adds what a pattern matches. The refspec ":" matches the branches that both sides have.
func (p *pusher) matchMany(spec refspec, list []transport.Ref, theirs advertised, add func(*pushed)) {
	shared := spec.source+spec.destination == ""
	if shared {
		spec.source = refs.Heads + "*"
	} else if spec.negative || !spec.isPattern() {
		return
	}
	spec.destination = cmp.Or(spec.destination, spec.source)
	for _, ref := range p.Refs.List("refs/") {
		if name, ok := refs.Map(spec.source, spec.destination, ref.Name); ok && (!shared || theirs.has(name)) {
			add(newUpdate(ref.Name, ref.ID, name, spec.force))
		}
	}
	for i := 0; (p.prune || p.mirror) && i < len(list); i++ {
		if name, ok := refs.Map(spec.destination, spec.source, list[i].Name); ok && !p.Refs.Exists(name) {
			add(newUpdate("", object.ID{}, list[i].Name, spec.force))
		}
	}
}

// addTags adds the annotated tags that the remote lacks, of commits that it will have.
func (p *pusher) addTags(updates []*pushed, list []transport.Ref, theirs advertised, add func(*pushed)) {
	var tips []object.ID
	for _, update := range updates {
		tips = append(tips, update.New)
	}
	for _, ref := range list {
		tips = append(tips, ref.ID)
	}
	tips = packing.Commits(p.Repo, tips)
	for _, tag := range p.Refs.List(refs.Tags) {
		commits := commitsOf(p.Repo, tag.ID)
		if !theirs.has(tag.Name) && len(commits) > 0 && commits[0] != tag.ID &&
			revision.IsAncestor(p.Repo, commits[0], tips...) {
			add(newUpdate(tag.Name, tag.ID, tag.Name, false))
		}
	}
}
