package blame

import (
	"cmp"
	"slices"
	"time"

	"github.com/computerfs/computerfs/gitops/internal/changes"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/revision"
	"github.com/computerfs/computerfs/internal/pure/diff"
)

// origin is a file as one commit has it. The working file's commit has the zero ID.
type origin struct {
	commit *object.Commit
	path   string
	blob   object.ID
	isLink bool
	// content is dropped once the origin's lines have been passed on.
	content []byte
	// suspects are the lines that may have come from here, in order.
	suspects []suspect
	previous *origin
	boundary bool
}

// suspect is a line: its number in the final file, and in an origin.
type suspect struct{ final, here int }

// verdict says where a line came from.
type verdict struct {
	*origin
	line int
}

type tracer struct {
	*repo.Repo
	options               diff.Options
	firstParent, showRoot bool
	findsMoves            bool
	// copyEffort counts -C.
	copyEffort int
	// A block counts as moved, or as copied, if it has this many letters and digits.
	moveScore, copyScore int
	differ               *changes.Differ
	// guessed holds the final lines that were passed through an ignored commit, and unblamable those
	// that could not be.
	guessed, unblamable map[int]bool
	since               time.Time
	excluded, ignored   []object.ID
	pending             []*origin
	verdicts            []verdict
}

func (t *tracer) read(o *origin) []byte {
	if o.content == nil {
		o.content = t.convert(o, t.Objects.Blob(o.blob))
	}
	return o.content
}

func (t *tracer) convert(o *origin, content []byte) []byte {
	if !o.isLink {
		content, _ = t.differ.Convert(o.path, content)
	}
	return content
}

// trace gives a verdict on each suspect of start.
func (t *tracer) trace(start *origin) {
	t.guessed, t.unblamable = map[int]bool{}, map[int]bool{}
	for t.pending = []*origin{start}; len(t.pending) > 0; t.CheckInterrupt() {
		next := slices.MaxFunc(t.pending, func(a, b *origin) int {
			return a.commit.Committer.When.Compare(b.commit.Committer.When)
		})
		t.pending = slices.DeleteFunc(t.pending, func(o *origin) bool { return o == next })
		slices.SortStableFunc(next.suspects, func(a, b suspect) int { return a.here - b.here })
		stored := !next.commit.ID.IsZero()
		next.boundary = stored && (next.commit.Committer.When.Before(t.since) ||
			len(t.excluded) > 0 && revision.IsAncestor(t.Repo, next.commit.ID, t.excluded...))
		if !next.boundary {
			t.passOn(next)
			next.boundary = len(next.commit.Parents) == 0 && !t.showRoot
		}
		for _, line := range next.suspects {
			t.verdicts[line.final] = verdict{next, line.here}
		}
		next.content, next.suspects = nil, nil
	}
}

// passOn hands each line that a parent has too over to it.
func (t *tracer) passOn(o *origin) {
	var parents []*origin
	for i, id := range o.commit.Parents {
		if i > 0 && t.firstParent {
			break
		}
		parent := t.inParent(o, t.Objects.Commit(id))
		if parent != nil && parent.blob == o.blob {
			parent.content = o.content
			t.accuse(parent, o.suspects)
			o.suspects = nil
			return
		}
		if parent != nil {
			parents = append(parents, parent)
		}
	}
	for _, parent := range parents {
		o.previous = cmp.Or(o.previous, parent)
		t.passUnchanged(o, parent)
	}
	for _, parent := range parents {
		if len(o.suspects) > 0 && slices.Contains(t.ignored, o.commit.ID) {
			t.passIgnored(o, parent)
		}
	}
	if t.findsMoves || t.copyEffort > 0 {
		t.passMoved(o, parents)
	}
}

func (t *tracer) passUnchanged(o, parent *origin) {
	edits := fatal.Must(diff.Compare(t.Context, t.read(parent), t.read(o), t.options)).Changes
	var kept, passed []suspect
	shift := 0
	for _, line := range o.suspects {
		for len(edits) > 0 && edits[0].NewEnd <= line.here {
			shift, edits = edits[0].OldEnd-edits[0].NewEnd, edits[1:]
		}
		if len(edits) > 0 && line.here >= edits[0].NewStart {
			kept = append(kept, line)
		} else {
			passed = append(passed, suspect{line.final, line.here + shift})
		}
	}
	o.suspects = kept
	t.accuse(parent, passed)
}

func (t *tracer) accuse(o *origin, lines []suspect) {
	at := slices.IndexFunc(t.pending, func(p *origin) bool { return p.commit.ID == o.commit.ID && p.path == o.path })
	if at >= 0 {
		t.pending[at].suspects = append(t.pending[at].suspects, lines...)
	} else {
		o.suspects = lines
		if len(lines) > 0 {
			t.pending = append(t.pending, o)
		} else {
			o.content = nil
		}
	}
}

// inParent finds the file in a parent, under its own name or the one that it had before.
func (t *tracer) inParent(o *origin, parent *object.Commit) *origin {
	if entry, ok := t.Objects.Lookup(parent.Tree, o.path); ok && entry.Mode.Type() == object.TypeBlob {
		return &origin{commit: parent, path: o.path, blob: entry.ID, isLink: entry.Mode == object.ModeSymlink}
	}
	finder := changes.NewPlain(t.Session)
	finder.Detect, finder.OnlyRenamedTo = changes.DetectRenames, o.path
	for _, change := range finder.FindRenames(changesSince(finder, parent, o.commit)) {
		if change.Moved() {
			return &origin{commit: parent, path: change.Old.Path, blob: change.Old.ID}
		}
	}
	return nil
}
