package branch

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/commit"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/revision"
)

type tagCommand struct {
	*repo.Repo
	Filter
	given                                    commit.Given
	listing, deleting, annotate, force, edit bool
	lines                                    int
	cleanup                                  string
}

func runTag(git *repo.Session) error {
	c := tagCommand{cleanup: "strip"}
	DefaultToHead(git)
	names := git.Parse(c.Options(c.given.Options(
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
		command.Implied("--no-sign", "tags are never signed"),
	)...)...)
	c.Repo = git.Repo()
	switch {
	case c.deleting:
		return c.delete(names)
	case len(names) == 0 && (c.annotate || c.given.IsSet() || c.force):
		return command.Usagef("a name is needed")
	case c.listing || len(names) == 0 || c.narrows():
		for _, ref := range c.arrange(c.Repo, c.Keep(c.Repo, c.Refs.List(refs.Tags), names), "tag.sort") {
			c.print(ref)
		}
		return nil
	case len(names) > 2:
		return errors.New("too many arguments")
	}
	return c.create(names[0], cmp.Or(strings.Join(names[1:], ""), refs.Head))
}

func (c *tagCommand) print(ref refs.Ref) {
	if c.lines <= 0 {
		c.Stdout.Line(refs.Short(ref.Name))
		return
	}
	var message string
	if kind, _ := c.Objects.Info(ref.ID); kind == object.TypeTag {
		message, _, _ = strings.Cut(c.Objects.Tag(ref.ID).Message, "-----BEGIN ")
	} else if kind == object.TypeCommit {
		message = c.Objects.Commit(ref.ID).Message
	}
	lines := strings.Split(strings.TrimSuffix(message, "\n"), "\n")
	c.Stdout.Printf("%-15s %s\n", refs.Short(ref.Name), strings.Join(lines[:min(c.lines, len(lines))], "\n    "))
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
	switch {
	case err != nil || !c.Objects.Has(id):
		return fmt.Errorf("Failed to resolve '%s' as a valid ref.", target)
	case !refs.ValidName(refs.Tags+name) || name[0] == '-':
		return fmt.Errorf("'%s' is not a valid tag name.", name)
	case !old.IsZero() && !c.force:
		return fmt.Errorf("tag '%s' already exists", name)
	case c.annotate || c.given.IsSet():
		tag := object.Tag{Target: id, Name: name, Tagger: c.Committer()}
		if tag.Message, err = c.message(name); err != nil {
			return err
		}
		tag.TargetType, _ = c.Objects.Info(id)
		id = c.Objects.Write(object.TypeTag, tag.Encode())
	}
	if err := c.Refs.Update(refs.Update{Name: refs.Tags + name, New: id, Old: &old}); err != nil {
		return err
	}
	if !old.IsZero() && old != id {
		c.Stdout.Printf("Updated tag '%s' (was %s)\n", name, c.Abbrev(old))
	}
	return nil
}

func (c *tagCommand) message(name string) (string, error) {
	const file = "TAG_EDITMSG"
	text := c.given.Text(c.Session)
	if c.edit || !c.given.IsSet() {
		c.SetState(file, text+"\n"+commit.Comment(c.Session, "\nWrite a message for tag:\n  "+name+"\n"))
		if err := c.EditState(c.Editor(), file); err != nil {
			c.Notef("Please supply the message using either -m or -F option.")
			return "", err
		}
		text = c.State(file)
		c.RemoveState(file)
	}
	if text = commit.Clean(c.Session, text, c.cleanup, true); text == "" && !c.given.IsSet() {
		return "", errors.New("no tag message?")
	}
	return text, nil
}
