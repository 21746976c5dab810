package stage

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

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

// HunkAction is what --patch does with a chosen hunk. Its value is the question.
type HunkAction string

// The actions of add, of reset, and of checkout and restore.
const (
	StageHunks HunkAction = "Stage %s"
	// StashHunks stages too, for a caller that has given it an index of its own.
	StashHunks   HunkAction = "Stash %s"
	UnstageHunks HunkAction = "Unstage %s"
	DiscardHunks HunkAction = "Discard %s from worktree"
)

func (a HunkAction) stages() bool { return a == StageHunks || a == StashHunks }

// hunkChooser asks, on the standard streams, which hunks to act on.
type hunkChooser struct {
	*worktree.Transaction
	action  HunkAction
	answers *command.Lines
	quit    bool
}

// ChooseHunks is the --patch option.
func ChooseHunks(r *repo.Repo, spec pathspec.Set, action HunkAction) error {
	return worktree.Edit(r, func(tx *worktree.Transaction) error {
		c := hunkChooser{Transaction: tx, action: action, answers: command.NewLines(r.Stdin, '\n')}
		differ := changes.NewPlain(r.Session)
		differ.Files, differ.Paths = tx.Tree, spec
		list := c.candidates(differ)
		if len(list) == 0 {
			r.Notef("No changes.")
		}
		for i := 0; i < len(list) && !c.quit; i++ {
			c.chooseIn(differ, list[i])
			r.Stdout.Line("")
		}
		return nil
	})
}

// candidates returns the changes to text files that are not in conflict.
func (c *hunkChooser) candidates(differ *changes.Differ) (list []changes.Change) {
	if c.action == UnstageHunks {
		list = differ.TreeToIndex(c.HeadTree())
	} else {
		list = differ.IndexToFiles(index.Ours)
	}
	unmerged := c.Staged.Unmerged()
	return slices.DeleteFunc(list, func(change changes.Change) bool {
		return slices.Contains(unmerged, change.New.Path) || !change.New.Mode.IsFile() && change.New.Exists() ||
			diff.IsBinary(differ.Content(change.New))
	})
}

func (c *hunkChooser) chooseIn(differ *changes.Differ, change changes.Change) {
	patch := string(differ.AppendPatch(nil, change))
	if change.Status != changes.Modified {
		c.Stdout.Text(patch)
		c.chooseWhole(change)
		return
	}
	header, _, _ := strings.Cut(patch, "\n@@ ")
	c.Stdout.Line(strings.TrimSuffix(header, "\n"))
	script := fatal.Must(diff.Compare(c.Context, differ.Content(change.Old), differ.Content(change.New),
		diff.Options{Context: 3}))
	chosen := c.chooseHunks(script, script.Hunks(diff.Layout{Heading: differ.Headings(change.New.Path)}))
	if len(chosen) == 0 {
		return
	}
	mode := change.Old.Mode
	if !c.action.stages() {
		mode, script.Old, script.New = change.New.Mode, script.New, script.Old
		for i, edit := range chosen {
			chosen[i].OldStart, chosen[i].OldEnd = edit.NewStart, edit.NewEnd
			chosen[i].NewStart, chosen[i].NewEnd = edit.OldStart, edit.OldEnd
		}
	}
	c.put(&index.Entry{Path: change.New.Path, Mode: mode, ID: c.Objects.Write(object.TypeBlob, edited(script, chosen))})
}

// edited returns the old text with some of the script's changes.
func edited(script *diff.Script, chosen []diff.Change) []byte {
	var lines [][]byte
	at := 0
	for _, edit := range chosen {
		lines, at = append(append(lines, script.Old[at:edit.OldStart]...), script.New[edit.NewStart:edit.NewEnd]...),
			edit.OldEnd
	}
	return slices.Concat(append(lines, script.Old[at:]...)...)
}

// chooseWhole asks about a file that comes or goes.
func (c *hunkChooser) chooseWhole(change changes.Change) {
	path, what := change.New.Path, "addition"
	if change.Status == changes.Deleted {
		what = "deletion"
	}
	switch answer := c.ask("(1/1) "+fmt.Sprintf(string(c.action), what), ""); {
	case answer != 'y' && answer != 'a':
	case c.action.stages():
		c.Stage([]string{path})
	case change.Old.Exists():
		c.put(&index.Entry{Path: path, Mode: change.Old.Mode, ID: change.Old.ID})
	case c.action == UnstageHunks:
		c.Staged.Remove(path)
	default:
		c.Remove(path)
	}
}

func (c *hunkChooser) put(entry *index.Entry) {
	if c.action == DiscardHunks {
		c.Checkout(entry)
	} else {
		c.Staged.Add(entry)
	}
}

func (c *hunkChooser) chooseHunks(script *diff.Script, hunks []diff.Hunk) (chosen []diff.Change) {
	answer := ' '
	for i := 0; i < len(hunks); i++ {
		if !strings.ContainsRune("adq", answer) {
			c.show(script, hunks[i])
			answer = c.ask(fmt.Sprintf("(%d/%d) "+string(c.action), i+1, len(hunks), "this hunk"), hunkKeys(hunks, i))
		}
		if answer == 'y' || answer == 'a' {
			chosen = append(chosen, hunks[i].Changes...)
		} else if answer == 's' {
			c.Stdout.Printf("Split into %d hunks.\n", len(hunks[i].Changes))
			hunks, i = slices.Replace(hunks, i, i+1, split(hunks[i])...), i-1
		}
	}
	return chosen
}

// hunkKeys returns the keys that git's prompt lists. Of these, only s is answered.
func hunkKeys(hunks []diff.Hunk, at int) (keys string) {
	if at > 0 {
		keys += ",K"
	}
	if at+1 < len(hunks) {
		keys += ",j,J"
	}
	if len(hunks) > 1 {
		keys += ",g,/"
	}
	if len(hunks[at].Changes) > 1 {
		keys += ",s"
	}
	return keys + ",e"
}

// split gives each change of a hunk its own, with all the unchanged lines on both sides.
func split(hunk diff.Hunk) (parts []diff.Hunk) {
	for i := range hunk.Changes {
		part := hunk
		part.Changes = hunk.Changes[i : i+1]
		if i > 0 {
			part.OldStart, part.NewStart, part.Heading = hunk.Changes[i-1].OldEnd, hunk.Changes[i-1].NewEnd, nil
		}
		if i+1 < len(hunk.Changes) {
			part.OldEnd, part.NewEnd = hunk.Changes[i+1].OldStart, hunk.Changes[i+1].NewStart
		}
		parts = append(parts, part)
	}
	return parts
}

func (c *hunkChooser) show(script *diff.Script, hunk diff.Hunk) {
	c.Stdout.Line(strings.TrimSpace(string(hunk.AppendRanges(nil)) + " " + string(hunk.Heading)))
	for sign, line := range script.Lines(hunk) {
		c.Stdout.Printf("%c%s", sign, line)
		if !bytes.HasSuffix(line, []byte("\n")) {
			c.Stdout.Line("\n" + diff.NoNewline)
		}
	}
}

// ask returns y, n, q, a, d or s. The end of the input is d.
func (c *hunkChooser) ask(question, keys string) rune {
	for {
		c.Stdout.Printf("%s [y,n,q,a,d%s,?]? ", question, keys)
		if !c.answers.Next() {
			return 'd'
		}
		switch answer := strings.ToLower(strings.TrimSpace(string(c.answers.Bytes()))); {
		case answer == "":
		case strings.Contains("ynqad", answer[:1]), answer == "s" && strings.Contains(keys, "s"):
			c.quit = answer[0] == 'q'
			return rune(answer[0])
		case answer == "s":
			c.Notef("Sorry, cannot split this hunk")
		default:
			fatal.Stopf("the answer '%s' is not supported: use y, n, q, a, d or s", answer)
		}
	}
}
