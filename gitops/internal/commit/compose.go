package commit

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/repo"
)

const (
	messageFile      = "COMMIT_EDITMSG"
	editInstructions = "Please enter the commit message for your changes. Lines starting\n" +
		"with '%s' will be ignored, and an empty message aborts the commit.\n\n"
)

// draft returns the message before any editing, and the words that tell a hook where it came from.
func (c *request) draft() (text string, source []string) {
	kind, target, hasKind := strings.Cut(c.fixup, ":")
	switch {
	case c.given.IsSet():
		text, source = c.given.Text(c.Session), []string{"message"}
	case c.reuse != "":
		text, source = c.lookup(c.reuse).Message, []string{"commit", c.reuse}
	case c.fixup != "" || c.squash != "":
		source = []string{"message"}
	case c.amend:
		text, source = c.head.Message, []string{"commit", refs.Head}
	case c.HasState("SQUASH_MSG"):
		text, source = c.State("SQUASH_MSG")+c.State("MERGE_MSG"), []string{"squash"}
	case c.HasState("MERGE_MSG"):
		text, source = c.State("MERGE_MSG"), []string{"merge"}
	default:
		if name := cmp.Or(c.template, c.ExpandHome(c.Config().Get("commit.template"))); name != "" {
			text, source = string(fatal.Must(c.ReadInput(name))), []string{"template"}
		}
	}
	switch {
	case c.squash != "":
		text = "squash! " + c.lookup(c.squash).Subject() + "\n\n" + text
	case hasKind && (kind == "amend" || kind == "reword"):
		text = "amend! " + c.lookup(target).Subject() + "\n\n" + c.lookup(target).Message
	case c.fixup != "":
		text = "fixup! " + c.lookup(c.fixup).Subject() + "\n\n" + text
	}
	return text, source
}

func (c *request) usesEditor() bool {
	if c.edit != nil {
		return *c.edit
	}
	return !c.given.IsSet() && c.reuse == "" &&
		(c.fixup == "" || strings.HasPrefix(c.fixup, "amend:") || strings.HasPrefix(c.fixup, "reword:"))
}

// composeMessage passes the draft through the hooks and the editor.
func (c *request) composeMessage(view *repo.Repo) (string, error) {
	draft, source := c.draft()
	cleanup, editing := cmp.Or(c.cleanup, c.Config().Get("commit.cleanup")), c.usesEditor()
	text := draft
	if cleanup != "verbatim" {
		text = Tidy(text, "")
	}
	if c.signOff {
		text = SignOff(c.Session, text)
	}
	for _, trailer := range c.trailers {
		at := strings.IndexAny(trailer+":", ":=")
		text = AddTrailer(text, strings.TrimSpace(trailer[:at])+": "+strings.TrimSpace((trailer + " ")[at+1:]))
	}
	if editing && !c.noStatus && (cleanup == "" || cleanup == "default" || cleanup == "strip") {
		var report strings.Builder
		out := c.NewOutput(&report)
		out.Printf(editInstructions, CommentMark(c.Session))
		c.printStatus(view, out)
		out.Flush()
		text += "\n" + Comment(c.Session, report.String())
	}
	text, err := Revise(view, Revision{Text: text, Source: source, Edit: editing, NoVerify: c.noVerify})
	if err != nil {
		return "", err
	}
	switch text = Clean(c.Session, text, cleanup, editing); {
	case strings.IndexByte(text, 0) >= 0:
		c.Notef("error: a NUL byte in commit log message not allowed.")
		return "", errors.New("failed to write commit object")
	case c.allowEmptyMessage:
	case strings.TrimSpace(text) == "" || strings.HasPrefix(text, "Signed-off-by: ") && strings.Count(text, "\n") == 1:
		c.Notef("Aborting commit due to empty commit message.")
		return "", command.Exit(1)
	case slices.Equal(source, []string{"template"}) && text == Clean(c.Session, draft, cleanup, editing):
		c.Notef("Aborting commit; you did not edit the message.")
		return "", command.Exit(1)
	}
	return text, nil
}

// Revision is a message on its way through the hooks and the editor.
type Revision struct {
	Text string
	// File, in GitDir, is where they find it. It defaults to COMMIT_EDITMSG.
	File string
	// Source is what prepare-commit-msg is told.
	Source         []string
	Edit, NoVerify bool
}

// Revise runs prepare-commit-msg, the editor and commit-msg, and returns the text that they leave.
func Revise(r *repo.Repo, message Revision) (string, error) {
	file := cmp.Or(message.File, messageFile)
	r.SetState(file, message.Text)
	name := r.FromTop(r.GitDir + "/" + file)
	if !r.Hook("prepare-commit-msg", "", append([]string{name}, message.Source...)...) {
		return "", command.Exit(1)
	}
	if message.Edit {
		if err := r.EditState(r.Editor(), file); err != nil {
			r.Notef("Please supply the message using either -m or -F option.")
			return "", err
		}
	}
	if !message.NoVerify && !r.Hook("commit-msg", "", name) {
		return "", command.Exit(1)
	}
	return r.State(file), nil
}
