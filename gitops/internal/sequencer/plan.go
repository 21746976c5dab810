package sequencer

import (
	"cmp"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/pretty"
	"github.com/computerfs/computerfs/gitops/internal/revision"
	"github.com/computerfs/computerfs/gitops/internal/revwalk"
	"github.com/computerfs/computerfs/gitops/internal/trailers"
)

// walk returns the commits to replay, oldest first. maxParents is negative to include merges.
func (c *rebaseRequest) walk(maxParents int) *revwalk.Walk {
	walk := revwalk.New(c.Repo)
	walk.Tips = []revwalk.Tip{{ID: c.tip}}
	walk.Order, walk.Reverse, walk.MaxParents = revwalk.Topological, true, maxParents
	other := cmp.Or(c.upstream, c.ontoID)
	if c.onto != "" {
		walk.Tips = append(walk.Tips, revwalk.Tip{ID: other, Left: true})
		walk.RightOnly, walk.CherryMark = true, !*c.reapply
		for _, base := range revision.MergeBases(c.Repo, other, c.tip) {
			walk.Tips = append(walk.Tips, revwalk.Tip{ID: base, Excluded: true, MergeBase: true})
		}
	}
	if !c.fork.IsZero() {
		walk.Tips = append(walk.Tips, revwalk.Tip{ID: c.fork, Excluded: true})
	}
	return walk
}

// plan lists the steps.
func (c *rebaseRequest) plan() (steps []step) {
	maxParents, skipped := 1, false
	if c.merges != "" {
		maxParents = -1
	}
	nodes := slices.Collect(c.walk(maxParents).All)
	picks := map[object.ID]step{}
	printer, format := pretty.New(c.Repo), c.Config().Get("rebase.instructionFormat")
	for _, node := range nodes {
		pick, empty := stepFor("pick", c.Reusable(node.ID)), len(node.Parents) < 2 && c.wasEmpty(node.Commit)
		if format != "" {
			pick.rest = strings.ReplaceAll(printer.Expand(format, node), "\n", " ")
		}
		if empty {
			pick.rest += " " + trailers.CommentMark(c.Session) + " empty"
		}
		switch {
		case empty && c.dropEmptyOriginal:
		case empty || !node.IsEquivalent():
			steps, picks[node.ID] = append(steps, pick), pick
		case !c.quiet:
			c.Notef("warning: skipped previously applied commit %s", c.Abbrev(node.ID))
			skipped = true
		}
	}
	if skipped {
		c.Advise("skippedCherryPicks", "use --reapply-cherry-picks to include skipped commits\n"+
			`Disable this message with "git config advice.skippedCherryPicks false"`)
	}
	if c.merges != "" {
		steps = c.planMerges(nodes, picks)
	}
	if *c.updatesRefs {
		steps = c.withRefs(steps)
	}
	if c.interactive && *c.autosquash {
		steps = autosquash(c.Repo, steps)
	}
	return c.withScripts(steps)
}

func (c *rebaseRequest) withScripts(steps []step) (all []step) {
	for i, s := range steps {
		all = append(all, s)
		if s.commit != nil && (i+1 == len(steps) || !steps[i+1].folds()) {
			for _, script := range c.scripts {
				all = append(all, step{verb: "exec", rest: script})
			}
		}
	}
	if len(all) == 0 && c.interactive {
		return []step{{verb: "noop"}}
	}
	return all
}

func (c *rebaseRequest) writeState() {
	if c.empty == "" && c.scripts != nil && !c.interactive {
		c.empty = "keep"
	}
	for name, set := range map[string]bool{
		"interactive": true, "quiet": c.quiet, "signoff": c.signOff, "cdate_is_adate": c.sameDates,
		"ignore_date": c.newDates, "keep_redundant_commits": c.empty == "keep", "no-fast-forward": c.force,
		"verbose": c.verbose, "reschedule-failed-exec": *c.reschedules, "no-reschedule-failed-exec": !*c.reschedules,
		"drop_redundant_commits": c.empty == "drop" || c.empty == "" && !c.interactive,
	} {
		if set {
			c.SetState(stateDir+name, "")
		}
	}
	if c.onto == "" {
		c.SetState(stateDir+"squash-onto", c.ontoID.String()+"\n")
	}
	if c.stagesResolved != nil {
		option := map[bool]string{true: "--rerere-autoupdate", false: "--no-rerere-autoupdate"}[*c.stagesResolved]
		c.SetState(stateDir+"allow_rerere_autoupdate", option+"\n")
	}
	if c.strategy != nil || c.strategyName != "" {
		c.SetState(stateDir+"strategy", cmp.Or(c.strategyName, "ort")+"\n")
	}
	if c.strategy != nil {
		c.SetState(stateDir+"strategy_opts", " --"+strings.Join(c.strategy, " --")+"\n")
	}
}
