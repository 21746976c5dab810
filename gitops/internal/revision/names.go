package revision

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/internal/pure/regex"
)

// resolveBase reads a name that has no ~, ^ or colon.
func resolveBase(r *repo.Repo, name string, hint object.Type) (object.ID, error) {
	if id, ok := object.ParseID(name); ok {
		return id, nil
	}
	name, err := ExpandBranch(r, name)
	if err != nil {
		return object.ID{}, err
	}
	if at := strings.LastIndex(name, "@{"); at >= 0 && strings.HasSuffix(name, "}") {
		return resolveLogged(r, name[:at], name[at+2:len(name)-1])
	}
	if meanings := r.Refs.Expand(name); len(meanings) > 0 {
		if len(meanings) > 1 && r.Config().Bool("core.warnAmbiguousRefs", true) {
			r.Notef("warning: refname '%s' is ambiguous.", name)
		}
		return r.Refs.ID(meanings[0]), nil
	}
	if id, ok := inOtherWorktree(r, name); ok {
		return id, nil
	}
	if at := strings.LastIndex(name, "-g"); at > 0 { // as git describe prints
		name, hint = name[at+2:], object.TypeCommit
	}
	if len(name) < 4 || len(name) > object.HexSize {
		return object.ID{}, ErrUnknown
	}
	return resolveAbbreviation(r, name, hint)
}

// inOtherWorktree reads main-worktree/HEAD and worktrees/NAME/HEAD.
func inOtherWorktree(r *repo.Repo, name string) (object.ID, bool) {
	dir := r.CommonDir
	ref, ok := strings.CutPrefix(name, "main-worktree/")
	if rest, linked := strings.CutPrefix(name, "worktrees/"); linked {
		var id string
		id, ref, ok = strings.Cut(rest, "/")
		dir += "/worktrees/" + id
	}
	if !ok || !refs.ValidName(name) {
		return object.ID{}, false
	}
	id := r.RefsAt(dir).ID(ref)
	return id, !id.IsZero()
}

// ExpandBranch replaces @, @{-N}, BRANCH@{upstream} and BRANCH@{push} with the short name that they
// stand for, and returns any other name as it is.
func ExpandBranch(r *repo.Repo, name string) (string, error) {
	if name == "@" {
		return refs.Head, nil
	}
	branch, rest, _ := strings.Cut(name, "@{")
	mark, rest, closed := strings.Cut(rest, "}")
	if !closed {
		return name, nil
	}
	if count, err := strconv.Atoi(mark); err == nil && count < 0 && branch == "" {
		previous, ok := previousBranch(r, -count)
		if !ok {
			return name, ErrUnknown
		}
		return ExpandBranch(r, previous+rest)
	}
	if mark = strings.ToLower(mark); mark != "u" && mark != "upstream" && mark != "push" {
		return name, nil
	}
	tracked, err := trackedBranch(r, branch, mark == "push")
	return r.Refs.Shorten(tracked) + rest, err
}

func previousBranch(r *repo.Repo, count int) (string, bool) {
	for _, entry := range slices.Backward(r.Refs.Log(refs.Head)) {
		if move, ok := strings.CutPrefix(entry.Message, "checkout: moving from "); ok {
			if count--; count == 0 {
				from, _, _ := strings.Cut(move, " to ")
				return from, refs.ValidName(from)
			}
		}
	}
	return "", false
}

func trackedBranch(r *repo.Repo, branch string, pushing bool) (string, error) {
	if branch == "" || branch == refs.Head || branch == "@" {
		current, _ := r.Head()
		if branch = refs.Short(current); branch == "" {
			return "", fmt.Errorf("HEAD does not point to a branch")
		}
	}
	if pushing {
		return pushedBranch(r, branch)
	}
	return upstreamOf(r, branch)
}

// pushedBranch returns the remote-tracking branch of where git push would send a branch.
func pushedBranch(r *repo.Repo, branch string) (string, error) {
	settings, full := r.Config(), refs.Heads+branch
	remote := cmp.Or(settings.Get("branch."+branch+".pushRemote"), settings.Get("remote.pushDefault"),
		settings.Get("branch."+branch+".remote"), "origin")
	tracking := func(theirs string) (string, error) {
		if ours := r.TrackingRef(remote, theirs); ours != "" {
			return ours, nil
		}
		return "", fmt.Errorf("push destination '%s' on remote '%s' has no local tracking branch", theirs, remote)
	}
	refspecs := settings.All("remote." + remote + ".push")
	for _, refspec := range refspecs {
		source, destination, _ := strings.Cut(strings.TrimPrefix(refspec, "+"), ":")
		if theirs, ok := refs.Map(source, cmp.Or(destination, source), full); ok {
			return tracking(theirs)
		}
	}
	switch mode := settings.Get("push.default"); {
	case len(refspecs) > 0:
		return "", fmt.Errorf("push refspecs for '%s' do not include '%s'", remote, branch)
	case mode == "current" || mode == "matching" || settings.Bool("remote."+remote+".mirror", false):
		return tracking(full)
	case mode == "nothing":
		return "", errors.New("push has no destination (push.default is 'nothing')")
	case mode == "upstream" || mode == "tracking":
		return upstreamOf(r, branch)
	}
	upstream, err := upstreamOf(r, branch)
	if err != nil {
		return "", err
	}
	ours, err := tracking(full)
	if err == nil && ours != upstream {
		return "", errors.New("cannot resolve 'simple' push to a single destination")
	}
	return ours, err
}

func upstreamOf(r *repo.Repo, branch string) (string, error) {
	settings := r.Config()
	switch upstream, merge := r.Upstream(branch), settings.Get("branch."+branch+".merge"); {
	case upstream != "":
		return upstream, nil
	case merge != "":
		return "", fmt.Errorf("upstream branch '%s' not stored as a remote-tracking branch", merge)
	case !r.Refs.Exists(refs.Heads + branch):
		return "", fmt.Errorf("no such branch: '%s'", branch)
	}
	return "", fmt.Errorf("no upstream configured for branch '%s'", branch)
}

// FullName returns the reference that a name such as main, @{u} or HEAD stands for, or "".
// It does not follow a symbolic one.
func FullName(r *repo.Repo, name string) string {
	if name, err := ExpandBranch(r, name); err == nil {
		if meanings := r.Refs.Expand(name); len(meanings) > 0 {
			return meanings[0]
		}
	}
	return ""
}

// resolveLogged reads NAME@{N} and NAME@{DATE}.
func resolveLogged(r *repo.Repo, name, selector string) (object.ID, error) {
	full := FullName(r, name)
	if name == "" {
		branch, _ := r.Head()
		full = cmp.Or(branch, refs.Head)
		name = refs.Short(full)
	}
	log := r.Refs.Log(full)
	if len(log) == 0 && selector == "0" && r.Refs.HasLog(full) {
		return r.Refs.ID(full), nil
	}
	if len(log) == 0 || strings.HasPrefix(selector, "-") {
		return object.ID{}, ErrUnknown
	}
	if count, err := strconv.Atoi(selector); err == nil && count >= 0 && count < 100_000_000 {
		if count < len(log) {
			return log[len(log)-1-count].New, nil
		}
		if count == len(log) && !log[0].Old.IsZero() {
			return log[0].Old, nil
		}
		return object.ID{}, fmt.Errorf("log for '%s' only has %d entries", name, len(log))
	}
	when, ok := r.ParseDate(selector)
	if !ok {
		return object.ID{}, ErrUnknown
	}
	if log[len(log)-1].Who.When.Before(when) {
		return r.Refs.ID(full), nil // it may have moved since with no entry
	}
	for _, entry := range slices.Backward(log) {
		if !entry.Who.When.After(when) {
			return entry.New, nil
		}
	}
	r.Notef("warning: log for '%s' only goes back to %s", name, log[0].Who.When.Format("Mon, 2 Jan 2006 15:04:05 -0700"))
	return cmp.Or(log[0].Old, log[0].New), nil
}

func allTips(r *repo.Repo) (tips []object.ID) {
	for _, ref := range append([]refs.Ref{{ID: r.HeadID()}}, r.Refs.List("refs/")...) {
		if commit, err := peel(r, ref.ID, object.TypeCommit); err == nil {
			tips = append(tips, commit)
		}
	}
	return tips
}

// searchMessages returns the newest commit below the tips whose message matches, or after "!-" does not.
func searchMessages(r *repo.Repo, tips []object.ID, pattern string) (object.ID, error) {
	pattern, negated := strings.CutPrefix(pattern, "!-")
	if !negated && strings.HasPrefix(pattern, "!") && !strings.HasPrefix(pattern, "!!") {
		return object.ID{}, ErrUnknown // git keeps such patterns for later use
	}
	expression, err := regex.Compile(strings.TrimPrefix(pattern, "!"), regex.Options{
		Syntax: regex.Extended, OnLimit: fatal.Check,
	})
	if err != nil {
		return object.ID{}, ErrUnknown
	}
	walk := newPainter(r)
	for _, tip := range tips {
		walk.paint(tip, left)
	}
	for walk.Len() > 0 {
		commit := walk.next()
		if expression.MatchString(commit.Message) != negated {
			return commit.ID, nil
		}
		walk.paintParents(commit, left)
	}
	return object.ID{}, ErrUnknown
}

// ExpandDash turns "-" into the name of the branch that was last left.
func ExpandDash(name string) string {
	if name == "-" {
		return "@{-1}"
	}
	return name
}
