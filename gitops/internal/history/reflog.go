package history

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/revision"
	"github.com/computerfs/computerfs/gitops/internal/revwalk"
)

func runReflog(git *repo.Session) error {
	r := git.Repo()
	if len(git.Args) > 0 {
		switch action, rest := git.Args[0], git.Args[1:]; action {
		case "show":
			git.Args = rest
		case "expire":
			git.Args = rest
			return expireReflogs(r)
		case "delete":
			git.Args = rest
			return deleteFromReflogs(r)
		case "exists":
			if len(rest) != 1 {
				return command.Usagef("one reference is required")
			}
			if !r.Refs.HasLog(rest[0]) {
				return command.Exit(1)
			}
			return nil
		}
	}
	l := newPorcelain(r)
	l.walk.Reflogs, l.format.AbbrevCommit = true, true
	fatal.Check(l.format.SetFormat("oneline"))
	l.parse()
	return l.run(l.showAll)
}

// reflogEdit holds the options that expire and delete share.
type reflogEdit struct {
	*repo.Repo
	dryRun, rewrite, updateRef bool
}

func (e *reflogEdit) parse(more ...command.Option) []string {
	return e.Parse(append(more,
		command.Flag("-n --dry-run", &e.dryRun, "change nothing"),
		command.Flag("--rewrite", &e.rewrite, "make each entry start where the one before it ends"),
		command.Flag("--updateref", &e.updateRef, "move the reference to its last entry"),
	)...)
}

// drop removes entries, which it counts from the newest.
func (e *reflogEdit) drop(name string, unwanted func(index int, entry refs.LogEntry) bool) error {
	full := revision.FullName(e.Repo, cmp.Or(name, refs.Head))
	if full == "" {
		return e.Failf("%s points nowhere!", name)
	}
	if e.dryRun || len(e.Refs.Log(full)) == 0 {
		return nil
	}
	return e.Refs.EditLog(full, e.updateRef && full != refs.Head, func(entries []refs.LogEntry) (kept []refs.LogEntry) {
		var last object.ID
		for i, entry := range entries {
			if unwanted(len(entries)-1-i, entry) {
				continue
			}
			if e.rewrite {
				entry.Old = last
			}
			kept, last = append(kept, entry), entry.New
		}
		return kept
	})
}

func deleteFromReflogs(r *repo.Repo) error {
	edit := reflogEdit{Repo: r}
	words := edit.parse()
	if len(words) == 0 {
		return r.Failf("no reflog specified to delete")
	}
	for _, word := range words {
		name, selector, _ := strings.Cut(strings.TrimSuffix(word, "}"), "@{")
		wanted, err := strconv.Atoi(selector)
		if err != nil {
			return r.Failf("not a reflog: %s", word)
		}
		if err := edit.drop(name, func(index int, _ refs.LogEntry) bool { return index == wanted }); err != nil {
			return err
		}
	}
	return nil
}

// usualAge returns the age at which a reference's entries expire, by gc.PATTERN.NAME or gc.NAME.
func usualAge(r *repo.Repo, ref, name, fallback string) string {
	settings := r.Config()
	for _, pattern := range settings.Subsections("gc") {
		if matchesAny([]string{pattern}, ref) {
			return cmp.Or(settings.Get("gc."+pattern+"."+name), "never")
		}
	}
	if ref == refs.Stash {
		return "never" // a stash is only its reflog
	}
	return cmp.Or(settings.Get("gc."+name), fallback)
}

func expiryOf(r *repo.Repo, age string) time.Time {
	limit, ok := r.ParseExpiry(age)
	if !ok {
		fatal.Stopf("invalid timestamp '%s' given to '--expire'", age)
	}
	return limit
}

func expireReflogs(r *repo.Repo) error {
	edit, all := reflogEdit{Repo: r}, false
	var age, unreachableAge string
	names := edit.parse(
		command.Flag("--all", &all, "of every reference"),
		command.Text("--expire=DATE", &age, "drop older entries"),
		command.Text("--expire-unreachable=DATE", &unreachableAge, "drop older entries that the reference no longer has"),
	)
	expiryOf(r, cmp.Or(age, "never"))
	expiryOf(r, cmp.Or(unreachableAge, "never"))
	if all {
		for _, ref := range append(r.Refs.List("refs/"), refs.Ref{Name: refs.Head, ID: r.HeadID()}) {
			if !ref.ID.IsZero() {
				names = append(names, ref.Name)
			}
		}
	}
	for _, name := range names {
		full := revision.FullName(r, name)
		limit := expiryOf(r, cmp.Or(age, usualAge(r, full, "reflogExpire", "90 days ago")))
		lostLimit := expiryOf(r, cmp.Or(unreachableAge, usualAge(r, full, "reflogExpireUnreachable", "30 days ago")))
		isLost := lostFrom(r, full)
		if err := edit.drop(name, func(_ int, entry refs.LogEntry) bool {
			return entry.Who.When.Before(limit) || entry.Who.When.Before(lostLimit) && (isLost(entry.Old) || isLost(entry.New))
		}); err != nil {
			return err
		}
	}
	return nil
}

// lostFrom returns a test of whether a commit is no longer in a reference's history. For HEAD, that
// of any reference will do.
func lostFrom(r *repo.Repo, name string) func(id object.ID) bool {
	var reached map[object.ID]bool
	return func(id object.ID) bool {
		if reached == nil {
			reached = map[object.ID]bool{{}: true}
			w := revwalk.New(r)
			if name == refs.Head {
				w.Tips = revwalk.MatchingRefs(r, "", "", nil)
			}
			w.AddRevision(name)
			for n := range w.All {
				reached[n.ID] = true
			}
		}
		return !reached[id]
	}
}
