package stage

import (
	"slices"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/changes"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/index"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/pathspec"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/worktree"
	"github.com/computerfs/computerfs/internal/pure/diff"
)

// HunkAction is what --patch does with a chosen hunk.
type HunkAction struct {
	// question has a place for "this hunk" or the like.
	question string
	// stages copies from the files to the index. Any other action copies from tree, or else the index.
	stages bool
	tree   *object.ID
	// toIndex and toFiles are the destinations.
	toIndex, toFiles bool
	// undoes shows each hunk as a change to take back, and not as one to make.
	undoes bool
}

// The actions that need no tree.
var (
	StageHunks = HunkAction{question: "Stage %s", stages: true, toIndex: true}
	// StashHunks stages too, for a caller that has given it an index of its own.
	StashHunks   = HunkAction{question: "Stash %s", stages: true, toIndex: true}
	DiscardHunks = HunkAction{question: "Discard %s from worktree", toFiles: true, undoes: true}
)

// RestoreHunks copies from a tree to the index, the files or both. isHead says that it was named as HEAD.
func RestoreHunks(tree object.ID, isHead, toIndex, toFiles bool) HunkAction {
	action := HunkAction{tree: &tree, toIndex: toIndex, toFiles: toFiles, undoes: isHead}
	where := "index and worktree"
	if !toFiles {
		where = "index"
	} else if !toIndex {
		where = "worktree"
	}
	switch {
	case !isHead:
		action.question = "Apply %s to " + where
	case toFiles:
		action.question = "Discard %s from " + where
	default:
		action.question = "Unstage %s"
	}
	return action
}

// hunkChooser asks, on the standard streams, which hunks to act on.
type hunkChooser struct {
	*worktree.Transaction
	HunkAction
	differ  *changes.Differ
	answers *command.Lines
	quit    bool
}

// ChooseHunks is the --patch option.
func ChooseHunks(r *repo.Repo, spec pathspec.Set, action HunkAction) error {
	return worktree.Edit(r, func(tx *worktree.Transaction) error {
		c := hunkChooser{Transaction: tx, HunkAction: action, answers: command.NewLines(r.Stdin, '\n')}
		c.differ = changes.NewPlain(r.Session)
		c.differ.Files, c.differ.Paths, c.differ.IgnoreSubmodules = tx.Tree, spec, "dirty"
		if algorithm := r.Config().Get("diff.algorithm"); algorithm != "" {
			fatal.Must(command.Parser{Options: c.differ.Table()}.Parse(r.Env, []string{"--diff-algorithm=" + algorithm}))
		}
		list := c.candidates()
		binary := len(list)
		list = slices.DeleteFunc(list, c.isBinary)
		if len(list) == 0 && binary > 0 {
			r.Notef("Only binary files changed.")
		} else if len(list) == 0 {
			r.Notef("No changes.")
		}
		for i := 0; i < len(list) && !c.quit; i++ {
			c.chooseIn(list[i])
			r.Stdout.Line("")
		}
		tx.Changes(spec) // a file that now equals its entry gets its attributes recorded
		return nil
	})
}

// candidates returns the changes as they are shown, but for those in conflict.
func (c *hunkChooser) candidates() (list []changes.Change) {
	switch {
	case c.tree == nil:
		list = c.differ.IndexToFiles(index.Ours)
	case c.toFiles:
		list = c.differ.TreeToFiles(*c.tree)
	default:
		list = c.differ.TreeToIndex(*c.tree)
	}
	if !c.stages && !c.undoes {
		c.differ.OldPrefix, c.differ.NewPrefix = c.differ.NewPrefix, c.differ.OldPrefix
		for i, change := range list {
			list[i] = changes.Between(change.New, change.Old)
		}
	}
	return slices.DeleteFunc(list, func(change changes.Change) bool {
		return c.Staged.Has(change.New.Path) && c.Staged.Find(change.New.Path) == nil
	})
}

func (c *hunkChooser) isBinary(change changes.Change) bool {
	return c.differ.IsBinary(change.Old.Path, c.differ.Content(change.Old)) ||
		c.differ.IsBinary(change.New.Path, c.differ.Content(change.New))
}

// hunkFile is one file's differences, and what has been decided about each.
type hunkFile struct {
	changes.Change
	script *diff.Script
	pieces []*piece
}

// piece is what one question is about.
type piece struct {
	// what is "this hunk", "addition", "deletion" or "mode change".
	what string
	// hunk has no Changes for a change of mode, or for an empty file.
	hunk            diff.Hunk
	decided, chosen bool
	// edit, if the user has made one, takes the place of the hunk's changes.
	edit *splice
}

// The things that a question can be about.
const (
	pieceHunk     = "this hunk"
	pieceAddition = "addition"
	pieceDeletion = "deletion"
	pieceMode     = "mode change"
)

// splice replaces some lines of the text that is being changed.
type splice struct {
	start, end int
	lines      [][]byte
}

func (c *hunkChooser) chooseIn(change changes.Change) {
	file := &hunkFile{Change: change, script: c.compare(c.differ.Content(change.Old), c.differ.Content(change.New))}
	what := pieceHunk
	switch {
	case change.Status == changes.Added:
		what = pieceAddition
	case change.Status == changes.Deleted:
		what = pieceDeletion
	case change.Old.Mode != change.New.Mode && change.Status != changes.TypeChanged:
		file.pieces = append(file.pieces, &piece{what: pieceMode})
	}
	for _, hunk := range file.script.Hunks(diff.Layout{Heading: c.differ.Headings(change.New.Path)}) {
		file.pieces = append(file.pieces, &piece{what: what, hunk: hunk})
	}
	if len(file.pieces) == 0 {
		file.pieces = append(file.pieces, &piece{what: what})
	}
	c.showHeader(change)
	if file.isIndivisible() {
		whole := diff.Hunk{OldEnd: len(file.script.Old), NewEnd: len(file.script.New), Changes: file.script.Changes}
		file.pieces = []*piece{{what: what, hunk: whole}}
	}
	c.askAbout(file)
	c.apply(file)
}

// isIndivisible is true of what is not a plain file on both sides, and so is taken whole or not at all.
func (f *hunkFile) isIndivisible() bool {
	return f.Old.Exists() && !f.Old.Mode.IsFile() || f.New.Exists() && !f.New.Mode.IsFile()
}

func (c *hunkChooser) compare(old, new []byte) *diff.Script {
	return fatal.Must(diff.Compare(c.Context, old, new, c.differ.Lines))
}
