package remote

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/transport"
)

func showRemotes(r *repo.Repo) error {
	var offline bool
	for _, name := range r.Parse(command.Flag("-n", &offline, "do not ask the remote")) {
		shown := operandRemote(r, name)
		var theirs advertised
		var list []transport.Ref
		head := "(not queried)"
		if !offline {
			list = shown.list()
			theirs, head = byName(list), "(unknown)"
			if found := remoteHead(list, r.DefaultBranch()); !found.ID.IsZero() && found.Name != refs.Head {
				head = refs.Short(found.Name)
			}
		}
		r.Stdout.Printf("* remote %s\n  Fetch URL: %s\n", name, shown.url())
		for _, url := range shown.urls(true) {
			r.Stdout.Printf("  Push  URL: %s\n", url)
		}
		r.Stdout.Printf("  HEAD branch: %s\n", head)
		showBranches(r, shown, theirs)
		showPulls(r, shown)
		showPushes(r, shown, theirs, list)
	}
	return nil
}

// printRows prints a title, in which %s makes a plural, and names with their aligned descriptions.
func printRows(r *repo.Repo, title, plural string, rows map[string]string) {
	if len(rows) == 0 {
		return
	}
	if len(rows) == 1 {
		plural = ""
	}
	r.Stdout.Printf("  "+title+"\n", plural)
	names := slices.Sorted(maps.Keys(rows))
	width := widest(names)
	for _, name := range names {
		r.Stdout.Line(strings.TrimRight(fmt.Sprintf("    %-*s %s", width, name, rows[name]), " "))
	}
}

func widest(names []string) (width int) {
	for _, name := range names {
		width = max(width, len(name))
	}
	return width
}

// showBranches lists the remote's branches. If it was not asked, theirs is nil.
func showBranches(r *repo.Repo, shown remote, theirs advertised) {
	specs, rows := shown.refspecs("fetch"), map[string]string{}
	if theirs == nil {
		for _, ref := range r.Refs.List(refs.Remotes) {
			if sources := specs.sources(ref.Name); len(sources) > 0 && ref.Target == "" {
				rows[refs.Short(sources[0])] = ""
			}
		}
		printRows(r, "Remote branch%s: (status not queried)", "es", rows)
		return
	}
	for name := range theirs {
		switch tracking := r.TrackingRef(shown.name, name); {
		case tracking == "":
		case specs.excludes(name):
			rows[branchOrFull(name)] = "skipped"
		case r.Refs.Exists(tracking):
			rows[branchOrFull(name)] = "tracked"
		default:
			rows[branchOrFull(name)] = "new (next fetch will store in remotes/" + shown.name + ")"
		}
	}
	for _, ref := range staleRefs(r, specs, theirs) {
		rows[ref.Name] = "stale (use 'git remote prune' to remove)"
	}
	printRows(r, "Remote branch%s:", "es", rows)
}

func showPulls(r *repo.Repo, shown remote) {
	verbs, merges, rebases := map[string]string{}, map[string][]string{}, false
	for _, branch := range r.Config().Subsections("branch") {
		names := strings.FieldsFunc(strings.Join(r.Config().All("branch."+branch+".merge"), " "), func(c rune) bool {
			return c == ' '
		})
		if len(names) == 0 || r.Config().Get("branch."+branch+".remote") != shown.name {
			continue
		}
		merges[branch] = names
		switch r.Config().Word("branch." + branch + ".rebase") {
		case "", "false":
			continue
		case "interactive", "i":
			verbs[branch] = "rebases interactively onto"
		case "merges", "m":
			verbs[branch] = "rebases interactively (with merges) onto"
		default:
			verbs[branch] = "rebases onto"
		}
		rebases = true
	}
	rows, margin := map[string]string{}, widest(slices.Collect(maps.Keys(merges)))+len("     ")
	for branch, names := range merges {
		merging := "merges with"
		if rebases {
			merging = " merges with"
		}
		rows[branch] = cmp.Or(verbs[branch], merging) + " remote " + refs.Short(names[0])
		for _, name := range names[1:] {
			rows[branch] += fmt.Sprintf("\n%*s remote %s", margin+len(merging), "and with", refs.Short(name))
		}
	}
	printRows(r, "Local branch%s configured for 'git pull':", "es", rows)
}

// pushRow is what a push with no operands would do with one of our references.
type pushRow struct {
	source, destination, state string
	force                      bool
}

func showPushes(r *repo.Repo, shown remote, theirs advertised, list []transport.Ref) {
	if r.Config().Bool(shown.key("mirror"), false) {
		r.Stdout.Line("  Local refs will be mirrored by 'git push'")
		return
	}
	specs := shown.refspecs("push")
	if len(specs) == 0 {
		specs = refspecs{{hasColon: true}}
	}
	rows, note := unaskedPushes(specs), " (status not queried)"
	if theirs != nil {
		rows, note = plannedPushes(r, specs, list), ""
	}
	if len(rows) == 0 {
		return
	}
	slices.SortFunc(rows, func(a, b pushRow) int {
		return cmp.Or(strings.Compare(a.source, b.source), strings.Compare(a.destination, b.destination))
	})
	plural := "s"
	if len(rows) == 1 {
		plural = ""
	}
	r.Stdout.Printf("  Local ref%s configured for 'git push'%s:\n", plural, note)
	var sourceWidth, destinationWidth int
	for _, row := range rows {
		sourceWidth, destinationWidth = max(sourceWidth, len(row.source)), max(destinationWidth, len(row.destination))
	}
	for _, row := range rows {
		verb, end := "pushes", row.destination
		if row.force {
			verb = "forces"
		}
		if row.state != "" {
			end = fmt.Sprintf("%-*s (%s)", destinationWidth, row.destination, row.state)
		}
		r.Stdout.Printf("    %-*s %s to %s\n", sourceWidth, row.source, verb, end)
	}
}

func unaskedPushes(specs refspecs) (rows []pushRow) {
	for _, spec := range specs {
		row := pushRow{source: spec.source, destination: cmp.Or(spec.destination, spec.source), force: spec.force}
		if row.destination == "" {
			row.source, row.destination = "(matching)", "(matching)"
		}
		row.source = cmp.Or(row.source, "(delete)")
		rows = append(rows, row)
	}
	return rows
}

func plannedPushes(r *repo.Repo, specs refspecs, list []transport.Ref) (rows []pushRow) {
	planner := pusher{Repo: r, followTags: new(false)}
	updates, _ := planner.plan(specs, list) // it has told of a refspec that matches nothing
	for _, update := range updates {
		row := pushRow{
			source: cmp.Or(branchOrFull(update.source), "(none)"), destination: branchOrFull(update.Name), force: update.force,
		}
		switch forward, _ := isForward(r, update.Old, update.New); {
		case update.New.IsZero():
			row.state = "delete"
		case update.isUpToDate():
			row.state = "up to date"
		case update.Old.IsZero():
			row.state = "create"
		case forward:
			row.state = "fast-forwardable"
		default:
			row.state = "local out of date"
		}
		rows = append(rows, row)
	}
	return rows
}

func branchOrFull(name string) string { return strings.TrimPrefix(name, refs.Heads) }
