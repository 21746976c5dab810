package remote

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/transport"
)

const (
	fetchHead = "FETCH_HEAD"
	// A name widens the report's column, which starts at leastColumn, only if its line fits a screen.
	leastColumn  = 10
	maxNamesWide = 80 - len(" * [new branch]       -> ")
)

// shownURL is the remote as the report and FETCH_HEAD name it.
func (f *fetcher) shownURL() string {
	url := strings.TrimRight(transport.Anonymous(f.from.url()), "/")
	if len(url) > len("x.git") {
		url = strings.TrimSuffix(url, ".git")
	}
	return url
}

func (f *fetcher) report(line outcome, theirs, ours string) {
	if f.quiet {
		return
	}
	if !f.begun {
		f.begun = true
		f.Notef("From %s", f.shownURL())
	}
	if line.reason != "" {
		line.reason = "  (" + line.reason + ")"
	}
	theirs, ours = refs.Short(theirs), refs.Short(ours)
	if f.compact {
		theirs, ours = abridge(theirs, ours)
	}
	f.Notef(" %c %-*s %-*s -> %s%s", line.mark, summaryWidth(f.Repo), line.summary,
		max(f.column, leastColumn), theirs, ours, line.reason)
}

// abridge puts a "*" where one name repeats the other, between slashes.
func abridge(theirs, ours string) (string, string) {
	starred := func(whole, part string) (string, bool) {
		whole = "/" + whole + "/"
		at := strings.LastIndex(whole, "/"+part+"/")
		if at < 0 {
			return "", false
		}
		return strings.Trim(whole[:at+1]+"*"+whole[at+1+len(part):], "/"), true
	}
	if short, ok := starred(ours, theirs); ok {
		return theirs, short
	}
	if short, ok := starred(theirs, ours); ok {
		return short, ours
	}
	return theirs, ours
}

// changesRefs reports whether updates are made, and not only reported.
func (f *fetcher) changesRefs() bool { return !f.dryRun && !f.spoilt }

func (f *fetcher) wouldRefuse(one fetched) bool {
	if one.local == "" {
		return false
	}
	old := f.Refs.ID(one.local)
	line, _ := f.judge(one, old)
	return old != one.ID && line.mark == markRefused
}

// takeBack undoes the changes of an atomic fetch that has failed.
func (f *fetcher) takeBack() {
	for at, change := range slices.Backward(f.changes) {
		if change.Refusal != "" {
			continue
		}
		if f.changesRefs() {
			message := f.ReflogAction("fetch") + ": another update failed"
			fatal.Check(f.Refs.Update(refs.Update{Name: change.Name, Old: &change.New, New: change.Old, Message: message}))
		}
		f.changes[at].Refusal = "atomic fetch failed"
	}
}

func (f *fetcher) removeStale(specs refspecs) {
	symbolic := slices.DeleteFunc(f.Refs.List(refs.Remotes), func(ref refs.Ref) bool { return ref.Target == "" })
	for _, ref := range staleRefs(f.Repo, specs, f.theirs) {
		if _, busy := f.CheckedOut(ref.Name); busy {
			continue
		}
		if f.changesRefs() {
			fatal.Check(f.Refs.Delete(ref.Name))
		}
		f.changes = append(f.changes, Change{Name: ref.Name, Old: ref.ID})
		f.report(outcome{mark: markDeleted, summary: "[deleted]"}, "(none)", ref.Name)
		for _, link := range symbolic {
			if link.Target == ref.Name && !f.quiet {
				f.Notef("   (%s has become dangling)", link.Name)
			}
		}
	}
}

// store updates the references and FETCH_HEAD, and reports.
func (f *fetcher) store(plan []fetched) (failure error) {
	for i, one := range plan {
		if one.role == forMerge && len(commitsOf(f.Repo, one.ID)) == 0 {
			plan[i].role = notForMerge
		}
		width := len(refs.Short(one.Name))
		shown := one.local != "" && one.Name != refs.Head && (f.verbose || f.Refs.ID(one.local) != one.ID)
		if shown && (f.compact && width < maxNamesWide || width+len(refs.Short(one.local)) < maxNamesWide) {
			f.column = max(f.column, width)
		}
	}
	slices.SortStableFunc(plan, func(a, b fetched) int { return cmp.Compare(a.role, b.role) })
	var record strings.Builder
	url := f.shownURL()
	for _, one := range plan {
		kind := kindOf(one.Name, "")
		if strings.HasPrefix(one.Name, refs.Remotes) {
			kind = "remote-tracking branch"
		}
		record.WriteString(one.record(kind, url))
		if one.local == "" && !f.noFetchHead {
			f.report(outcome{mark: markNew, summary: cmp.Or(kind, "branch")}, one.Name, fetchHead)
		} else if one.local != "" && !f.update(one) {
			failure = command.Exit(1)
		}
	}
	if !f.dryRun && !f.noFetchHead && (failure == nil || !f.atomic) {
		f.SetState(fetchHead, f.State(fetchHead)+record.String())
	}
	if f.setUpstream && !f.dryRun && failure == nil {
		f.followFetched(plan)
	}
	return failure
}

// record returns the line of FETCH_HEAD.
func (one fetched) record(kind, url string) string {
	if one.Name != refs.Head {
		url = strings.TrimPrefix(kind+" '"+refs.Short(one.Name), " ") + "' of " + url
	}
	url = strings.ReplaceAll(url, "\n", `\n`)
	switch one.role {
	case forMerge:
		return fmt.Sprintf("%s\t\t%s\n", one.ID, url)
	case notForMerge:
		return fmt.Sprintf("%s\tnot-for-merge\t%s\n", one.ID, url)
	}
	return ""
}

// update moves one of our references, and reports whether that was allowed and done.
func (f *fetcher) update(one fetched) bool {
	old := f.Refs.ID(one.local)
	if old == one.ID {
		if f.verbose {
			f.report(outcome{mark: markUpToDate, summary: "[up to date]"}, one.Name, one.local)
		}
		return true
	}
	line, logged := f.judge(one, old)
	if line.mark != markRefused && f.changesRefs() {
		message := f.ReflogAction("fetch") + ": " + logged
		if err := f.Refs.Update(refs.Update{Name: one.local, Old: &old, New: one.ID, Message: message}); err != nil {
			f.CheckInterrupt()
			f.Notef("error: %w", err)
			line.mark, line.reason = markRefused, "unable to update local ref"
		}
	}
	change := Change{Name: one.local, Old: old, New: one.ID, Forced: line.mark == markForced || line.mark == markTag}
	if line.mark == markRefused {
		change.Refusal = line.reason
	}
	f.changes = append(f.changes, change)
	f.report(line, one.Name, one.local)
	return line.mark != markRefused
}

// judge returns what an update amounts to, and the reflog's words for it.
func (f *fetcher) judge(one fetched, old object.ID) (line outcome, logged string) {
	forced := f.force || one.force
	if !old.IsZero() && strings.HasPrefix(one.local, refs.Tags) {
		if forced {
			return outcome{mark: markTag, summary: "[tag update]"}, "updating tag"
		}
		return outcome{markRefused, "[rejected]", "would clobber existing tag"}, ""
	}
	switch forward, commits := isForward(f.Repo, old, one.ID); {
	case strings.HasPrefix(one.local, refs.Heads) && !slices.Contains(commitsOf(f.Repo, one.ID), one.ID):
		return outcome{markRefused, "[rejected]", "not a commit"}, ""
	case !commits:
		kind := kindOf(one.Name, "ref")
		return outcome{mark: markNew, summary: "[new " + kind + "]"}, "storing " + strings.Replace(kind, "branch", "head", 1)
	case forward:
		return moved(f.Repo, old, one.ID, false), "fast-forward"
	case forced:
		return moved(f.Repo, old, one.ID, true), "forced-update"
	}
	return outcome{markRefused, "[rejected]", "non-fast-forward"}, ""
}

func (f *fetcher) followFetched(plan []fetched) {
	sources := slices.DeleteFunc(slices.Clone(plan), func(one fetched) bool { return one.local != "" })
	switch branch := currentBranch(f.Repo); {
	case len(sources) == 0:
		f.Notef("warning: no source branch found;\nyou need to specify exactly one branch with the --set-upstream option")
	case len(sources) > 1:
		f.Notef("warning: multiple branches detected, incompatible with --set-upstream")
	case branch == "" || sources[0].Name != refs.Head && !strings.HasPrefix(sources[0].Name, refs.Heads):
		f.Notef("warning: could not set upstream of HEAD to '%s' from '%s'", refs.Short(sources[0].Name), f.shownURL())
	default:
		follow(f.Repo, branch, f.from.name, sources[0].Name)
	}
}
