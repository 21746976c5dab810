package notes

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/lockfile"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/revision"
	"github.com/computerfs/computerfs/internal/pure/diff"
)

// A merge that stopped has a commit of what was settled, the reference that it is for, and a file
// for each note that is in conflict.
const (
	partialRef  = "NOTES_MERGE_PARTIAL"
	targetRef   = "NOTES_MERGE_REF"
	conflictDir = "NOTES_MERGE_WORKTREE"
)

type merger struct {
	*book
	strategy, otherRef string
	quiet              bool
	conflicts          []string
}

func (c *request) merge() error {
	var m merger
	var concludes, aborts bool
	words := c.operands(1,
		command.Text("-s --strategy=NAME", &m.strategy, "manual, ours, theirs, union or cat_sort_uniq"),
		command.Flag("--commit", &concludes, "conclude a merge that stopped"),
		command.Flag("--abort", &aborts, "give it up"),
		command.Flag("-q --quiet", &m.quiet, "print less"),
		command.Set("-v --verbose", &m.quiet, false, "do not"))
	switch {
	case concludes && aborts, (concludes || aborts) && (m.strategy != "" || len(words) > 0):
		return command.Usagef("cannot mix --commit, --abort or -s/--strategy")
	case concludes:
		return c.concludeMerge()
	case aborts:
		c.RemoveState(partialRef, targetRef, conflictDir)
		return nil
	case len(words) == 0:
		return command.Usagef("must specify a notes ref to merge")
	}
	m.book, m.otherRef = c.open(), words[0]
	if _, err := revision.Resolve(c.Repo, m.otherRef); err != nil {
		m.otherRef = expandRef(m.otherRef)
	}
	m.strategy = cmp.Or(m.strategy, c.Config().Get("notes."+strings.TrimPrefix(c.ref, notesPrefix)+".mergeStrategy"),
		c.Config().Get("notes.mergeStrategy"), "manual")
	if !slices.Contains([]string{"manual", "ours", "theirs", "union", "cat_sort_uniq"}, m.strategy) {
		return fmt.Errorf("unknown notes merge strategy %s", m.strategy)
	}
	return m.run()
}

func (m *merger) tell(format string, args ...any) {
	if !m.quiet {
		m.Stdout.Printf(format+"\n", args...)
	}
}

func (m *merger) run() error {
	other, exists := revision.Commit(m.Repo, m.otherRef)
	message := "Merged notes from " + m.otherRef + " into " + m.ref
	switch {
	case !exists && (m.tip.IsZero() || !refs.ValidName(m.otherRef)):
		return fmt.Errorf("Cannot merge empty notes ref (%s) into empty notes ref (%s)", m.otherRef, m.ref)
	case !exists:
		return nil
	case m.tip.IsZero():
		return m.moveTo(other, message)
	case revision.IsAncestor(m.Repo, other, m.tip):
		m.tell("Already up to date.")
		return nil
	case revision.IsAncestor(m.Repo, m.tip, other):
		m.tell("Fast-forward")
		return m.moveTo(other, message)
	}
	base := readBook(m.Repo, append(revision.MergeBases(m.Repo, m.tip, other), object.ID{})[0])
	theirs := readBook(m.Repo, other)
	ids := slices.Concat(base.objects(), theirs.objects())
	slices.SortFunc(ids, object.ID.Compare)
	for _, id := range slices.Compact(ids) {
		m.settle(id, base.notes[id], m.notes[id], theirs.notes[id])
	}
	if len(m.conflicts) == 0 {
		return m.moveTo(m.store(message, m.tip, other), message)
	}
	for _, checkout := range m.Checkouts() {
		if other, _ := m.RefsAt(checkout.GitDir).Read(targetRef); other.Target == m.ref && checkout.GitDir != m.GitDir {
			m.RemoveState(conflictDir)
			return fmt.Errorf("a notes merge into %s is already in-progress at %s", m.ref, checkout.Dir)
		}
	}
	partial := m.store(message+"\n\nConflicts:\n\t"+strings.Join(m.conflicts, "\n\t")+"\n", m.tip, other)
	fatal.Check(m.Refs.Set(partialRef, partial, message))
	fatal.Check(m.Refs.SetSymbolic(targetRef, m.ref, ""))
	m.Notef("Automatic notes merge failed. Fix conflicts in %s and commit the result with 'git notes merge --commit', "+
		"or abort the merge with 'git notes merge --abort'.", m.FromTop(m.GitDir+"/"+conflictDir))
	return command.Exit(1)
}

func (m *merger) settle(id, base, ours, theirs object.ID) {
	switch {
	case theirs == base || theirs == ours:
	case ours == base:
		m.attach(id, theirs, "overwrite")
	case m.strategy == "ours":
		m.tell("Using local notes for %s", id)
	case m.strategy == "theirs":
		m.tell("Using remote notes for %s", id)
		m.attach(id, theirs, "overwrite")
	case m.strategy == "union":
		m.tell("Concatenating local and remote notes for %s", id)
		m.attach(id, theirs, "concatenate")
	case m.strategy == "cat_sort_uniq":
		m.tell("Concatenating unique lines in local and remote notes for %s", id)
		m.attach(id, theirs, m.strategy)
	default:
		m.leave(id, base, ours, theirs)
	}
}

// leave writes a note that is in conflict to a file, for the user to resolve.
func (m *merger) leave(id, base, ours, theirs object.ID) {
	if len(m.conflicts) == 0 && len(lockfile.List(m.FS, m.GitDir+"/"+conflictDir)) > 0 {
		fatal.Stopf("You have not concluded your previous notes merge (%s exists).\n"+
			"Please, use 'git notes merge --commit' or 'git notes merge --abort' to commit/abort the previous merge "+
			"before you start a new notes merge.", m.FromTop(m.GitDir+"/NOTES_MERGE_*"))
	}
	m.tell("Auto-merging notes for %s", id)
	text := m.text(cmp.Or(ours, theirs))
	const deleted = "CONFLICT (delete/modify): Notes for object %s deleted in %s and modified in %s. " +
		"Version from %[3]s left in tree."
	switch {
	case ours.IsZero():
		m.tell(deleted, id, m.ref, m.otherRef)
	case theirs.IsZero():
		m.tell(deleted, id, m.otherRef, m.ref)
	default:
		reason := "content"
		if base.IsZero() {
			reason = "add/add"
		}
		m.tell("CONFLICT (%s): Merge conflict in notes for object %s", reason, id)
		merged, _, err := diff.Merge(m.Context, []byte(m.text(base)), []byte(text), []byte(m.text(theirs)),
			diff.MergeOptions{OursLabel: m.ref, TheirsLabel: m.otherRef})
		text = string(fatal.Must(merged, err))
	}
	m.SetState(conflictDir+"/"+id.String(), text)
	m.conflicts = append(m.conflicts, id.String())
	delete(m.notes, id)
}

func (c *request) concludeMerge() error {
	target, _ := c.Refs.Read(targetRef)
	if !c.Refs.Exists(partialRef) || target.Target == "" {
		return errors.New("failed to read ref " + partialRef)
	}
	partial := c.Objects.Commit(c.Refs.ID(partialRef))
	b := readBook(c.Repo, partial.ID)
	b.ref, b.tip = target.Target, partial.FirstParent()
	for _, entry := range lockfile.List(c.FS, c.GitDir+"/"+conflictDir) {
		if id, ok := object.ParseID(entry.Name); ok {
			b.notes[id] = c.Objects.Write(object.TypeBlob, []byte(c.State(conflictDir+"/"+entry.Name)))
		}
	}
	if err := b.moveTo(b.store(partial.Message, partial.Parents...), partial.Subject()); err != nil {
		return err
	}
	c.RemoveState(partialRef, targetRef, conflictDir)
	return nil
}
