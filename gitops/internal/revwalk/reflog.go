package revwalk

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/revision"
)

// Selection is the entry of a reflog that led to a commit.
type Selection struct {
	refs.LogEntry
	// Ref is the reference as git shows it, and Index counts back from its newest entry.
	Ref   string
	Index int
	// ByIndex and ByDate say how the argument chose where to start, if it did.
	ByIndex, ByDate bool
}

// reflogOf returns a tip's entries, newest first.
func (w *Walk) reflogOf(tip Tip) (entries []*Selection) {
	if tip.Excluded {
		fatal.Stopf("cannot walk reflogs for %s", tip.Name)
	}
	given := fatal.Must(revision.ExpandBranch(w.repo, tip.Name))
	name, selector, selected := strings.Cut(strings.TrimSuffix(given, "}"), "@{")
	if name == "" {
		branch, _ := w.repo.Head()
		name = cmp.Or(branch, refs.Head)
	}
	skip, err := strconv.Atoi(selector)
	byDate := selected && err != nil
	var until time.Time
	if byDate {
		until, _ = w.repo.ParseDate(selector)
	}
	full := cmp.Or(revision.FullName(w.repo, name), name)
	if full != "refs/"+name && full != refs.Heads+name {
		name = full // git keeps only those two kinds of short name
	}
	log := w.repo.Refs.Log(full)
	for i, entry := range slices.Backward(log) {
		index := len(log) - 1 - i
		if index >= skip && !entry.New.IsZero() && (len(entries) > 0 || !byDate || !entry.Who.When.After(until)) {
			entries = append(entries,
				&Selection{LogEntry: entry, Ref: name, Index: index, ByIndex: selected && !byDate, ByDate: byDate})
		}
	}
	return entries
}

func (w *Walk) reflogEntries(yield func(*Node) bool) {
	var logs [][]*Selection
	for _, tip := range w.Tips {
		logs = append(logs, w.reflogOf(tip))
	}
	w.Tips, w.NoWalk = nil, true
	for w.start(); ; {
		newest := -1
		for i, log := range logs {
			if len(log) > 0 && (newest < 0 || log[0].Who.When.After(logs[newest][0].Who.When)) {
				newest = i
			}
		}
		if newest < 0 {
			return
		}
		entry := logs[newest][0]
		logs[newest] = logs[newest][1:]
		if !w.repo.Objects.Has(entry.New) {
			continue
		}
		if id, ok := w.repo.Objects.Peel(entry.New, object.TypeCommit); ok {
			n := &Node{Commit: w.repo.Objects.Commit(id), Reflog: entry}
			w.expand(n)
			if !w.tooOld(n) && !yield(n) {
				return
			}
		}
	}
}
