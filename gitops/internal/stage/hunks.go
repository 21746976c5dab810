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
	"github.com/computerfs/computerfs/internal/diff"
)

// hunkChooser asks, on the standard streams, which hunks to stage.
type hunkChooser struct {
	*worktree.Transaction
	answers *command.Lines
	quit    bool
}

// addHunks is git add --patch.
func addHunks(r *repo.Repo, spec pathspec.Set) error {
	return worktree.Edit(r, func(tx *worktree.Transaction) error {
		c := hunkChooser{Transaction: tx, answers: command.NewLines(r.Stdin, '\n')}
		differ := changes.NewPlain(r.Session)
		differ.Files, differ.Paths = tx.Tree, spec
		list := slices.DeleteFunc(differ.IndexToFiles(index.Ours), func(change changes.Change) bool {
			return tx.Staged.Find(change.New.Path) == nil || !change.New.Mode.IsFile() && change.New.Exists() ||
				object.IsBinary(differ.Content(change.New))
		})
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

func (c *hunkChooser) chooseIn(differ *changes.Differ, change changes.Change) {
	patch := string(differ.AppendPatch(nil, change))
	if change.Status != changes.Modified {
		what := "addition"
		if change.Status == changes.Deleted {
			what = "deletion"
		}
		if c.Stdout.Text(patch); strings.ContainsRune("ya", c.ask("(1/1) Stage "+what, "")) {
			c.Stage([]string{change.New.Path})
		}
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
	var lines [][]byte
	at := 0
	for _, edit := range chosen {
		lines, at = append(append(lines, script.Old[at:edit.OldStart]...), script.New[edit.NewStart:edit.NewEnd]...),
			edit.OldEnd
	}
	id := c.Objects.Write(object.TypeBlob, slices.Concat(append(lines, script.Old[at:]...)...))
	c.Staged.Add(&index.Entry{Path: change.New.Path, Mode: change.Old.Mode, ID: id})
}

func (c *hunkChooser) chooseHunks(script *diff.Script, hunks []diff.Hunk) (chosen []diff.Change) {
	answer := ' '
	for i := 0; i < len(hunks); i++ {
		if !strings.ContainsRune("adq", answer) {
			c.show(script, hunks[i])
			answer = c.ask(fmt.Sprintf("(%d/%d) Stage this hunk", i+1, len(hunks)), hunkKeys(hunks, i))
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
		if part.Changes = hunk.Changes[i : i+1]; i > 0 {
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
		if c.Stdout.Printf("%c%s", sign, line); !bytes.HasSuffix(line, []byte("\n")) {
			c.Stdout.Line("\n" + diff.NoNewline)
		}
	}
}

// ask returns y, n, q, a, d or s. The end of the input is d.
func (c *hunkChooser) ask(question, keys string) rune {
	for {
		if c.Stdout.Printf("%s [y,n,q,a,d%s,?]? ", question, keys); !c.answers.Next() {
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
