package remote

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/repo"
)

func showRemotes(r *repo.Repo) error {
	var offline bool
	for _, name := range r.Parse(command.Flag("-n", &offline, "do not ask the remote")) {
		shown := remoteOf(r, name)
		var theirs advertised
		head := "(not queried)"
		if !offline {
			list := shown.list()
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
		showPushes(r, theirs)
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
		if tracking := r.TrackingRef(shown.name, name); r.Refs.Exists(tracking) {
			rows[refs.Short(name)] = "tracked"
		} else if tracking != "" {
			rows[refs.Short(name)] = "new (next fetch will store in remotes/" + shown.name + ")"
		}
	}
	for _, ref := range staleRefs(r, specs, theirs) {
		rows[ref.Name] = "stale (use 'git remote prune' to remove)"
	}
	printRows(r, "Remote branch%s:", "es", rows)
}

func showPulls(r *repo.Repo, shown remote) {
	rows, rebases := map[string]string{}, false
	for _, branch := range r.Config().Subsections("branch") {
		merge := r.Config().Get("branch." + branch + ".merge")
		if merge == "" || r.Config().Get("branch."+branch+".remote") != shown.name {
			continue
		}
		rows[branch] = "merges with remote " + refs.Short(merge)
		if how := r.Config().Word("branch." + branch + ".rebase"); how != "" && how != "false" {
			rows[branch], rebases = "rebases onto remote "+refs.Short(merge), true
		}
	}
	for branch, row := range rows {
		if rebases && strings.HasPrefix(row, "merges") {
			rows[branch] = " " + row
		}
	}
	printRows(r, "Local branch%s configured for 'git pull':", "es", rows)
}

func showPushes(r *repo.Repo, theirs advertised) {
	if theirs == nil {
		printRows(r, "Local ref%s configured for 'git push' (status not queried):", "s",
			map[string]string{"(matching)": "pushes to (matching)"})
		return
	}
	rows := map[string]string{}
	for _, ref := range r.Refs.List(refs.Heads) {
		switch forward, _ := isForward(r, theirs[ref.Name].ID, ref.ID); {
		case !theirs.has(ref.Name):
		case theirs[ref.Name].ID == ref.ID:
			rows[refs.Short(ref.Name)] = "up to date"
		case forward:
			rows[refs.Short(ref.Name)] = "fast-forwardable"
		default:
			rows[refs.Short(ref.Name)] = "local out of date"
		}
	}
	width := widest(slices.Collect(maps.Keys(rows)))
	for name, state := range rows {
		rows[name] = fmt.Sprintf("pushes to %-*s (%s)", width, name, state)
	}
	printRows(r, "Local ref%s configured for 'git push':", "s", rows)
}
