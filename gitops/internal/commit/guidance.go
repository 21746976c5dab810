package commit

import (
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/gitops/internal/changes"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/index"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/trailers"
	"github.com/computerfs/computerfs/gitops/internal/worktree"
)

// freeCommentMark returns a mark that starts no line of text, for core.commentChar=auto.
func freeCommentMark(text string) string {
	for _, mark := range "#;@!$%^&|:" {
		if !strings.Contains("\n"+text, "\n"+string(mark)) {
			return string(mark)
		}
	}
	fatal.Stopf("unable to select a comment character that is not used\nin the current commit message")
	return ""
}

func (c *request) verbosity() int {
	if c.verbose != nil {
		return *c.verbose
	}
	if level, err := strconv.Atoi(c.Config().Get("commit.verbose")); err == nil {
		return level
	}
	if c.Config().Bool("commit.verbose", false) {
		return 1
	}
	return 0
}

// guidance returns what an editor shows below the draft: how to write a message, and what it is for.
func (c *request) guidance(view *repo.Repo, draft string, verbosity int) (text string) {
	git, operation := view.Session, c.operation()
	mark := trailers.CommentMark(git)
	isCut := trailers.BeforeCutLine(draft, mark) != draft
	if operation != "" {
		if c.cleanup == "scissors" && !isCut {
			text, isCut = CutNote(git), true
		}
		kind, file := "cherry-pick", "CHERRY_PICK_HEAD"
		if operation == "merge" {
			kind, file = operation, "MERGE_HEAD"
		}
		text += Comment(git, "\nIt looks like you may be committing a "+kind+".\nIf this is not correct, please run\n"+
			"\tgit update-ref -d "+file+"\nand try again.\n") + "\n"
	}
	text += "\n"
	const opening = "Please enter the commit message for your changes. Lines starting\nwith '"
	ignored := "' will be ignored, and an empty message aborts the commit.\n"
	kept := "' will be kept; you may remove them yourself if you want to.\n"
	if c.allowEmptyMessage {
		ignored = "' will be ignored.\n"
	} else {
		kept += "An empty message aborts the commit.\n"
	}
	switch c.cleanup {
	case "", "default", "strip":
		text += Comment(git, opening+mark+ignored)
	case "scissors":
		if !isCut {
			text, isCut = text+CutNote(git), true
		}
	default:
		text += Comment(git, opening+mark+kept)
	}
	text += Comment(git, c.authorship()+"\n"+c.terseStatus(view))
	if verbosity > 0 && !isCut {
		text += CutNote(git)
	}
	return text + c.patches(view, verbosity)
}

// authorship returns the lines about an author, or a date, that is not the usual one.
func (c *request) authorship() (text string) {
	if c.made.Author.Person() != c.made.Committer.Person() {
		text += "\nAuthor:    " + c.made.Author.Person()
	}
	if c.original != nil || c.date != "" {
		text += "\nDate:      " + c.made.Author.When.Format(dateLayout)
	}
	if text != "" {
		text += "\n"
	}
	return text
}

// terseStatus returns the status without hints, and without the line that sums it up.
func (c *request) terseStatus(view *repo.Repo) string {
	var report strings.Builder
	out, terse := c.NewOutput(&report), view.Fork()
	terse.Override("advice.statusHints", "false")
	c.printStatus(terse, out)
	out.Flush()
	return report.String()
}

// patches returns what is being committed, and at the second level of verbosity what is not.
func (c *request) patches(view *repo.Repo, verbosity int) string {
	if verbosity <= 0 {
		return ""
	}
	var text strings.Builder
	differ := changes.New(view.Session)
	differ.Files, differ.Out, differ.Format, differ.Color = worktree.Open(view), &text, changes.Patch, false
	differ.ForPeople()
	base := c.HeadTree()
	if c.amend {
		base = c.Objects.TreeOf(c.head.FirstParent())
	}
	if verbosity > 1 {
		text.WriteString(Comment(view.Session, "\nChanges to be committed:\n"))
		differ.OldPrefix, differ.NewPrefix = "c/", "i/"
	}
	differ.Print(differ.Refine(differ.TreeToIndex(base)))
	if verbosity == 1 {
		return text.String()
	}
	if unstaged := differ.IndexToFiles(index.Ours); len(unstaged) > 0 {
		text.WriteString(Comment(view.Session, strings.Repeat("-", 50)+"\nChanges not staged for commit:\n"))
		differ.OldPrefix, differ.NewPrefix = "i/", "w/"
		differ.Print(differ.Refine(unstaged))
	}
	return text.String()
}
