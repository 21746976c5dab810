package remote

import (
	"cmp"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/gitops/internal/refs"
)

func (p *pusher) outcomeOf(update *pushed) outcome {
	switch {
	case update.isUpToDate():
		return outcome{mark: markUpToDate, summary: "[up to date]"}
	case update.Refusal != "" && update.sent:
		return outcome{markRefused, "[remote rejected]", update.Refusal}
	case update.Refusal != "":
		return outcome{markRefused, "[rejected]", update.Refusal}
	case update.New.IsZero():
		return outcome{mark: markDeleted, summary: "[deleted]"}
	case update.Old.IsZero():
		return outcome{mark: markNew, summary: "[new " + kindOf(update.Name, "reference") + "]"}
	}
	return moved(p.Repo, update.Old, update.New, update.forced)
}

func isRefused(update *pushed) bool { return update.Refusal != "" }

// report lists what is up to date, then what was done, then what was refused.
func (p *pusher) report(url string, updates []*pushed) {
	if p.quiet && !slices.ContainsFunc(updates, isRefused) {
		return
	}
	var unchanged, made, refused []*pushed
	for _, update := range updates {
		if isRefused(update) {
			refused = append(refused, update)
		} else if !update.isUpToDate() {
			made = append(made, update)
		} else if p.verbose || p.porcelain {
			unchanged = append(unchanged, update)
		}
	}
	for i, update := range slices.Concat(unchanged, made, refused) {
		if i == 0 && p.porcelain {
			p.Stdout.Line("To " + url)
		} else if i == 0 {
			p.Notef("To %s", url)
		}
		p.reportOne(update)
	}
}

func (p *pusher) reportOne(update *pushed) {
	line := p.outcomeOf(update)
	if line.reason != "" {
		line.reason = " (" + line.reason + ")"
	}
	if p.porcelain {
		p.Stdout.Printf("%c\t%s:%s\t%s%s\n", line.mark, update.source, update.Name, line.summary, line.reason)
		return
	}
	names := refs.Short(update.Name)
	if !update.New.IsZero() {
		names = refs.Short(update.source) + " -> " + names
	}
	p.Notef(" %c %-*s %s%s", line.mark, summaryWidth(p.Repo), line.summary, names, line.reason)
}

// conclude records on our side what the remote now has, and says how the push went.
func (p *pusher) conclude(url string, updates []*pushed) error {
	for _, update := range updates {
		if !update.isUpToDate() {
			p.changes = append(p.changes, Change{update.Name, update.Old, update.New, update.forced, update.Refusal})
		}
		if !isRefused(update) {
			p.track(update)
		}
	}
	// Git's helper for HTTP fails when the server refuses an update, and so never gets to say this.
	refusedThere := func(update *pushed) bool { return isRefused(update) && update.sent }
	if p.porcelain && !(strings.HasPrefix(url, "http") && slices.ContainsFunc(updates, refusedThere)) {
		p.Stdout.Line("Done")
	}
	if slices.ContainsFunc(updates, isRefused) {
		defer p.advise(updates)
		return p.Failf("failed to push some refs to '%s'", url)
	}
	if !p.quiet && !p.porcelain && !slices.ContainsFunc(updates, func(update *pushed) bool { return update.sent }) {
		p.Notef("Everything up-to-date")
	}
	return nil
}

// track moves the remote-tracking branch of an update, and with -u makes its source follow it.
func (p *pusher) track(update *pushed) {
	source, _ := p.Refs.Resolve(update.source)
	branch, isBranch := strings.CutPrefix(source.Name, refs.Heads)
	if p.setUpstream && isBranch && strings.HasPrefix(update.Name, refs.Heads) {
		if p.dryRun {
			p.Stdout.Printf("Would set upstream of '%s' to '%s' of '%s'\n", branch, refs.Short(update.Name), p.to.name)
		} else {
			how := ""
			if follow(p.Repo, branch, p.to.name, update.Name) {
				how = " by rebasing"
			}
			if !p.quiet {
				upstream := strings.TrimPrefix(p.to.name+"/"+refs.Short(update.Name), "./")
				p.Stdout.Printf("branch '%s' set up to track '%s'%s.\n", branch, upstream, how)
			}
		}
	}
	tracking := p.TrackingRef(p.to.name, update.Name)
	if tracking == "" || p.dryRun {
		return
	}
	if p.verbose {
		p.Notef("updating local tracking ref '%s'", tracking)
	}
	if p.Refs.ID(tracking) == update.New {
		return
	}
	if err := p.Refs.Set(tracking, update.New, "update by push"); err != nil {
		p.Notef("error: update_ref failed for ref '%s': %w", tracking, err)
	}
}

func (p *pusher) advise(updates []*pushed) {
	const seeHelp = "\nSee the 'Note about fast-forwards' in 'git push --help' for details."
	current, _ := p.Head()
	var behindHere, behind, fetchFirst, exists string
	for _, update := range updates {
		switch {
		case update.sent:
		case update.Refusal == refusedBehind && update.Name == current:
			behindHere = "Updates were rejected because the tip of your current branch is behind\n" +
				"its remote counterpart. Integrate the remote changes (e.g.\n'git pull ...') before pushing again." + seeHelp
		case update.Refusal == refusedBehind:
			behind = "Updates were rejected because a pushed branch tip is behind its remote\n" +
				"counterpart. Check out this branch and integrate the remote changes\n" +
				"(e.g. 'git pull ...') before pushing again." + seeHelp
		case update.Refusal == refusedFetchFirst:
			fetchFirst = "Updates were rejected because the remote contains work that you do\n" +
				"not have locally. This is usually caused by another repository pushing\n" +
				"to the same ref. You may want to first integrate the remote changes\n" +
				"(e.g., 'git pull ...') before pushing again." + seeHelp
		case update.Refusal == refusedExists:
			exists = "Updates were rejected because the tag already exists in the remote."
		}
	}
	advice := cmp.Or(behindHere, behind, exists, fetchFirst)
	key := map[string]string{
		behindHere: "pushNonFFCurrent", behind: "pushNonFFMatching", exists: "pushAlreadyExists",
		fetchFirst: "pushFetchFirst",
	}[advice]
	if advice != "" && p.Config().Bool("advice."+key, true) {
		p.Advise("pushUpdateRejected", advice)
	}
}
