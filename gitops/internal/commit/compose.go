package commit

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/trailers"
)

const messageFile = "COMMIT_EDITMSG"

// draft returns the message before any editing, and the words that tell a hook where it came from.
func (c *request) draft() (text string, source []string) {
	switch {
	case c.given.IsSet():
		text, source = c.given.Text(c.Session), []string{"message"}
	case c.reuse != "":
		text, source = c.lookup(c.reuse).Message, []string{"commit", c.reuse}
	case c.fixup != "":
		source = []string{"message"}
	case c.amend:
		text, source = c.head.Message, []string{"commit", refs.Head}
	case c.HasState("SQUASH_MSG"):
		text, source = c.State("SQUASH_MSG")+c.State("MERGE_MSG"), []string{"squash"}
	case c.HasState("MERGE_MSG"):
		text, source = c.State("MERGE_MSG"), []string{"merge"}
	case c.squash == "":
		text, source = c.readTemplate()
	}
	switch {
	case c.squash != "" && c.squash == c.reuse:
		return "squash! " + text, []string{"message"}
	case c.squash != "":
		return "squash! " + c.lookup(c.squash).Subject() + "\n\n" + text, []string{"message"}
	case c.fixupKind != "":
		target := c.lookup(c.fixup)
		subject, body := object.SplitMessage(target.Message)
		if !strings.HasPrefix(subject, "amend!") {
			body = target.Message
		}
		text = "amend! " + subject + "\n\n" + body
	case c.fixup != "":
		text = "fixup! " + c.lookup(c.fixup).Subject() + "\n\n" + text
	}
	return text, source
}

func (c *request) readTemplate() (text string, source []string) {
	name := c.ExpandHome(cmp.Or(c.template, c.Config().Get("commit.template")))
	if name == "" {
		return "", nil
	}
	if c.template == "" && !path.IsAbs(name) {
		name = c.FullPath(name)
	}
	data, err := c.ReadInput(name)
	if err != nil {
		fatal.Stopf("could not read '%s': %w", name, err)
	}
	return string(data), []string{"template"}
}

func (c *request) usesEditor() bool {
	if c.edit != nil {
		return *c.edit
	}
	return !c.given.IsSet() && c.reuse == c.reedit && (c.fixup == "" || c.fixupKind != "")
}

// composeMessage passes the draft through the hooks and the editor.
func (c *request) composeMessage(view *repo.Repo) (string, error) {
	draft, source := c.draft()
	text, editing, isTemplate := draft, c.usesEditor(), slices.Equal(source, []string{"template"})
	if c.cleanup != "verbatim" && !isTemplate {
		text = Tidy(text, "")
	}
	if c.signOff {
		text = SignOff(c.Session, text)
	}
	if strings.EqualFold(c.Config().Get("core.commentChar"), "auto") {
		view = view.Fork()
		view.Override("core.commentChar", freeCommentMark(text))
	}
	verbosity := c.verbosity()
	if editing && *cmp.Or(c.showsStatus, new(c.Config().Bool("commit.status", true))) {
		text += c.guidance(view, text, verbosity)
	}
	if c.trailers != nil {
		text = trailers.Add(view.Session, text, c.trailers)
	}
	text, err := Revise(view, Revision{Text: text, Source: source, Edit: editing, NoVerify: c.noVerify})
	if err != nil {
		return "", err
	}
	if verbosity > 0 {
		text = trailers.BeforeCutLine(text, trailers.CommentMark(view.Session))
	}
	text = Clean(view.Session, text, c.cleanup, editing)
	if err := RefuseNul(c.Session, text); err != nil {
		return "", err
	}
	_, body := object.SplitMessage(text)
	switch {
	case c.allowEmptyMessage, c.cleanup == "verbatim" && text != "":
		return text, nil
	case IsBlank(text):
		c.Notef("Aborting commit due to empty commit message.")
	case isTemplate && IsBlank(strings.TrimPrefix(text, Clean(view.Session, draft, c.cleanup, editing))):
		c.Notef("Aborting commit; you did not edit the message.")
	case c.fixupKind != "" && strings.HasPrefix(text, "amend! ") && IsBlank(body):
		c.Notef("Aborting commit due to empty commit message body.")
	default:
		return text, nil
	}
	return "", command.Exit(1)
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
