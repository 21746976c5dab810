package branch

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/columns"
	"github.com/computerfs/computerfs/gitops/internal/commit"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/reflist"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/revision"
	"github.com/computerfs/computerfs/gitops/internal/trailers"
)

type tagCommand struct {
	*repo.Repo
	filter                                             reflist.Filter
	layout                                             columns.Layout
	given                                              commit.Given
	listing, deleting, annotate, force, edit, startLog bool
	sign                                               *bool
	lines                                              int
	cleanup                                            string
}

func runTag(git *repo.Session) error {
	c := tagCommand{cleanup: "strip", layout: columns.Layout{Padding: 2}}
	reflist.DefaultToHead(git)
	names := git.Parse(c.filter.Options(c.layout.Options(c.given.Options(
		command.Flag("-l --list", &c.listing, "list those that match the patterns"),
		command.Func("-n[N]", func(value string) (err error) {
			c.listing = true
			if c.lines, err = strconv.Atoi(cmp.Or(value, "1")); err != nil {
				return command.Usagef("switch `n' expects a numerical value")
			}
			return nil
		}, "list N lines of each message"),
		command.Flag("-d --delete", &c.deleting, "delete tags"),
		command.Flag("-a --annotate", &c.annotate, "make a tag with a message"),
		command.Flag("-e --edit", &c.edit, "edit the message"),
		command.Text("--cleanup=MODE", &c.cleanup, "strip, whitespace or verbatim"),
		command.Flag("-f --force", &c.force, "replace a tag"),
		command.Flag("--create-reflog", &c.startLog, "keep a reflog"),
		command.Set("-s --sign", &c.sign, new(true), "fail: signing is not supported"),
	)...)...)...)
	c.Repo = git.Repo()
	if err := c.layout.Configure(git, "tag"); err != nil {
		return err
	}
	c.listing = c.listing || c.filter.Narrows() || len(names) == 0 && !c.deleting
	switch creating := c.annotate || c.given.IsSet() || c.force || c.edit; {
	case c.sign != nil && *c.sign:
		return errors.New("--sign is not supported: nothing here can sign")
	case c.listing && c.deleting, creating && (c.listing || c.deleting):
		return command.Usagef("a tag can be made, listed or deleted, but only one of these at a time")
	case c.deleting:
		return c.delete(names)
	case c.listing:
		return c.list(names)
	case len(names) > 2:
		return errors.New("too many arguments")
	}
	return c.create(names[0], cmp.Or(strings.Join(names[1:], ""), refs.Head))
}

func (c *tagCommand) list(patterns []string) error {
	if c.lines > 0 && c.layout.Asked {
		return errors.New("options '--column' and '-n' cannot be used together")
	}
	if c.lines > 0 {
		c.layout = columns.Layout{}
	}
	lister, describe := reflist.NewLister(c.Repo, &c.filter, "tag"), c.describe
	if c.filter.Format != "" {
		describe = lister.Describe
	}
	var lines []string
	for _, ref := range lister.Choose(c.Refs.List(refs.Tags), patterns) {
		lines = append(lines, describe(ref))
	}
	c.layout.Print(c.Session, c.Stdout, lines)
	return nil
}

func (c *tagCommand) describe(ref refs.Ref) string {
	if c.lines <= 0 {
		return refs.Short(ref.Name)
	}
	var message string
	if kind, _ := c.Objects.Info(ref.ID); kind == object.TypeTag {
		message, _ = reflist.SplitSignature(c.Objects.Tag(ref.ID).Message)
	} else if kind == object.TypeCommit {
		message = c.Objects.Commit(ref.ID).Message
	}
	lines := strings.Split(strings.TrimSuffix(message, "\n"), "\n")
	return fmt.Sprintf("%-15s %s", refs.Short(ref.Name), strings.Join(lines[:min(c.lines, len(lines))], "\n    "))
}

func (c *tagCommand) delete(names []string) (failure error) {
	for _, name := range names {
		id := c.Refs.ID(refs.Tags + name)
		if id.IsZero() {
			failure = c.Failf("tag '%s' not found.", name)
		} else if err := c.Refs.Delete(refs.Tags + name); err != nil {
			failure = c.Failf("%w", err)
		} else {
			c.Stdout.Printf("Deleted tag '%s' (was %s)\n", name, c.Abbrev(id))
		}
	}
	return failure
}

func (c *tagCommand) create(name, target string) error {
	id, err := revision.Resolve(c.Repo, target)
	old := c.Refs.ID(refs.Tags + name)
	if c.sign == nil {
		c.Refuse("tag.gpgSign", "false")
	}
	if c.given.IsSet() && !c.annotate {
		c.Refuse("tag.forceSignAnnotated", "false")
	}
	update := refs.Update{Name: refs.Tags + name, Old: &old, StartLog: c.startLog}
	switch {
	case err != nil || !c.Objects.Has(id):
		return fmt.Errorf("Failed to resolve '%s' as a valid ref.", target)
	case !refs.ValidName(refs.Tags+name) || name[0] == '-':
		return fmt.Errorf("'%s' is not a valid tag name.", name)
	case !old.IsZero() && !c.force:
		return fmt.Errorf("tag '%s' already exists", name)
	}
	update.Message = c.logMessage(id)
	if c.annotate || c.given.IsSet() {
		tag := object.Tag{Target: id, Name: name, Tagger: c.Committer()}
		if tag.Message, err = c.message(name, old); err != nil {
			return err
		}
		tag.TargetType, _ = c.Objects.Info(id)
		if tag.TargetType == object.TypeTag {
			c.Advise("nestedTag", fmt.Sprintf(nestedAdvice, name, target))
		}
		id = c.Objects.Write(object.TypeTag, tag.Encode())
	}
	update.New = id
	if err := c.Refs.Update(update); err != nil {
		return err
	}
	if !old.IsZero() && old != id {
		c.Stdout.Printf("Updated tag '%s' (was %s)\n", name, c.Abbrev(old))
	}
	return nil
}

const nestedAdvice = `You have created a nested tag. The object referred to by your new tag is
already a tag. If you meant to tag the object that it points to, use:

	git tag -f %s %s^{}
Disable this message with "git config advice.nestedTag false"`

func (c *tagCommand) logMessage(id object.ID) string {
	kind, _ := c.Objects.Info(id)
	about := kind.String() + " object"
	if kind == object.TypeCommit {
		tagged := c.Objects.Commit(id)
		about = commit.FirstLine(tagged.Message) + ", " + tagged.Committer.When.UTC().Format(time.DateOnly)
	} else if kind == object.TypeTag {
		about = "other tag object"
	}
	return c.ReflogAction("tag: tagging "+c.Abbrev(id)) + " (" + about + ")"
}

// message returns the new tag's. The editor starts with that of the tag which it replaces.
func (c *tagCommand) message(name string, old object.ID) (string, error) {
	const file = "TAG_EDITMSG"
	if !slices.Contains([]string{"strip", "whitespace", "verbatim"}, c.cleanup) {
		return "", fmt.Errorf("Invalid cleanup mode %s", c.cleanup)
	}
	text := c.given.Text(c.Session)
	if c.given.File == "" && c.cleanup == "verbatim" {
		text = strings.Join(c.given.Paragraphs, "\n\n")
	}
	if c.edit || !c.given.IsSet() {
		c.SetState(file, cmp.Or(text, c.draft(name, old)))
		if err := c.EditState(c.Editor(), file); err != nil {
			c.Notef("Please supply the message using either -m or -F option.")
			return "", err
		}
		text = c.State(file)
		c.RemoveState(file)
	}
	text = commit.Clean(c.Session, text, c.cleanup, true)
	if text == "" && !c.given.IsSet() {
		return "", errors.New("no tag message?")
	}
	return text, nil
}

func (c *tagCommand) draft(name string, old object.ID) string {
	if !old.IsZero() {
		if kind, _ := c.Objects.Info(old); kind == object.TypeTag {
			text, _ := reflist.SplitSignature(c.Objects.Tag(old).Message)
			return text
		}
	}
	fate := "ignored."
	if c.cleanup != "strip" {
		fate = "kept; you may remove them yourself if you want to."
	}
	return "\n" + commit.Comment(c.Session, "\nWrite a message for tag:\n  "+name+
		"\nLines starting with '"+trailers.CommentMark(c.Session)+"' will be "+fate+"\n")
}
