package stage

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/changes"
	"github.com/computerfs/computerfs/gitops/internal/colors"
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
	if colors.Wanted(r.Config(), "color.interactive") {
		return errors.New("color.interactive=always or color.ui=always is not supported with --patch")
	}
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
	for line := range bytes.Lines(c.differ.AppendPatch(nil, change)) {
		if bytes.HasPrefix(line, []byte("@@ ")) {
			break
		}
		if !bytes.HasPrefix(line, []byte("old mode ")) && !bytes.HasPrefix(line, []byte("new mode ")) {
			c.Stdout.Text(string(line))
		}
	}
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

// splices returns what a chosen piece does to the destination's text.
func (c *hunkChooser) splices(script *diff.Script, p *piece) (list []splice) {
	if p.edit != nil {
		return []splice{*p.edit}
	}
	for _, change := range p.hunk.Changes {
		if c.undoes {
			list = append(list, splice{change.NewStart, change.NewEnd, script.Old[change.OldStart:change.OldEnd]})
		} else {
			list = append(list, splice{change.OldStart, change.OldEnd, script.New[change.NewStart:change.NewEnd]})
		}
	}
	return list
}

// spliced returns lines with some splices, which are in order.
func spliced(lines [][]byte, splices []splice) []byte {
	var result [][]byte
	at := 0
	for _, s := range splices {
		if s.start < at {
			fatal.Stopf("the edited hunks overlap")
		}
		result = append(append(result, lines[at:s.start]...), s.lines...)
		at = s.end
	}
	return slices.Concat(append(result, lines[at:]...)...)
}

// apply carries out what has been chosen in a file.
func (c *hunkChooser) apply(file *hunkFile) {
	from, to, lines := file.Old, file.New, file.script.Old
	if c.undoes {
		from, to, lines = file.New, file.Old, file.script.New
	}
	result, isAny := &index.Entry{Path: file.New.Path, Mode: from.Mode}, false
	var splices []splice
	for _, p := range file.pieces {
		if !p.chosen {
			continue
		}
		isAny, splices = true, append(splices, c.splices(file.script, p)...)
		if p.what != pieceHunk || file.isIndivisible() {
			result.Mode = to.Mode
		}
	}
	if !isAny {
		return
	}
	text := spliced(lines, splices)
	if result.Mode == 0 && len(text) > 0 {
		result.Mode = from.Mode // an edit has kept some of it
	}
	result.ID = to.ID
	if result.Mode != 0 && result.Mode != object.ModeSubmodule {
		result.ID = c.Objects.Write(object.TypeBlob, text)
	}
	if c.toIndex && c.toFiles {
		c.applyToBoth(from, result, text)
	} else if c.toIndex {
		c.stageResult(result)
	} else {
		c.writeResult(result)
	}
}

func (c *hunkChooser) stageResult(result *index.Entry) {
	if result.Mode == 0 {
		c.Staged.Remove(result.Path)
	} else {
		c.Staged.Add(result)
	}
}

func (c *hunkChooser) writeResult(result *index.Entry) {
	if result.Mode == 0 {
		c.Remove(result.Path)
	} else {
		c.Checkout(index.NewEntry(result.Version()))
	}
}

// applyToBoth makes to the index the change that turns the working file into result, which holds text.
func (c *hunkChooser) applyToBoth(working changes.Version, result *index.Entry, text []byte) {
	if staged, ok := c.carryToIndex(working, result, text); ok {
		c.stageResult(staged)
		c.writeResult(result)
		return
	}
	c.Notef("The selected hunks do not apply to the index!")
	if c.confirm("Apply them to the worktree anyway? ") {
		c.writeResult(result)
	} else {
		c.Notef("Nothing was applied.\n")
	}
}

// carryToIndex returns false unless the staged text has each hunk's old lines, with their context.
func (c *hunkChooser) carryToIndex(working changes.Version, result *index.Entry, text []byte) (*index.Entry, bool) {
	entry := c.Staged.Find(result.Path)
	if entry == nil || !working.Exists() {
		return result, entry == nil && !working.Exists()
	}
	before := c.differ.Content(working)
	staged := c.differ.Content(changes.Version{Path: entry.Path, Mode: entry.Mode, ID: entry.ID})
	if isSame := bytes.Equal(before, staged); isSame || !result.Mode.IsFile() || !entry.Mode.IsFile() {
		return result, isSame
	}
	script, lines, at := c.compare(before, text), diff.Lines(staged), 0
	var splices []splice
	for _, hunk := range script.Hunks(diff.Layout{}) {
		old := script.Old[hunk.OldStart:hunk.OldEnd]
		start, found := locate(lines[at:], old, hunk.OldStart-at)
		if !found {
			return nil, false
		}
		start, at = at+start, at+start+len(old)
		splices = append(splices, splice{start, at, script.New[hunk.NewStart:hunk.NewEnd]})
	}
	carried := &index.Entry{Path: entry.Path, Mode: entry.Mode}
	carried.ID = c.Objects.Write(object.TypeBlob, spliced(lines, splices))
	if result.Mode != working.Mode {
		carried.Mode = result.Mode
	}
	return carried, true
}

// locate returns the place nearest to guess at which lines has wanted.
func locate(lines, wanted [][]byte, guess int) (int, bool) {
	guess = min(max(guess, 0), len(lines))
	for distance := range len(lines) + 1 {
		for _, at := range [...]int{guess + distance, guess - distance} {
			if at >= 0 && at+len(wanted) <= len(lines) && slices.EqualFunc(lines[at:at+len(wanted)], wanted, bytes.Equal) {
				return at, true
			}
		}
	}
	return 0, false
}

// render returns a piece as a patch shows it.
func (f *hunkFile) render(p *piece) string {
	if p.what == pieceMode {
		return fmt.Sprintf("old mode %s\nnew mode %s\n", f.Old.Mode, f.New.Mode)
	}
	if len(p.hunk.Changes) == 0 {
		return ""
	}
	var text strings.Builder
	text.WriteString(strings.TrimSpace(string(p.hunk.AppendRanges(nil))+" "+string(p.hunk.Heading)) + "\n")
	for sign, line := range f.script.Lines(p.hunk) {
		text.WriteByte(sign)
		text.Write(line)
		if !bytes.HasSuffix(line, []byte("\n")) {
			text.WriteString("\n" + diff.NoNewline + "\n")
		}
	}
	return text.String()
}
