package notes

import (
	"errors"
	"fmt"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/commit"
	"github.com/computerfs/computerfs/gitops/internal/object"
)

const editFile = "NOTES_EDITMSG"

// draft is a note as the options give it.
type draft struct {
	text               string
	isGiven, useEditor bool
}

func (d *draft) add(text string) {
	if d.text != "" {
		d.text += "\n"
	}
	d.text, d.isGiven = d.text+text, true
}

func (c *request) draftOptions(d *draft) []command.Option {
	tidily := func(text string) {
		d.add(text)
		d.text = commit.Tidy(d.text, "")
	}
	reuse := func(name string) error {
		kind, data := c.Objects.Read(c.resolve(name))
		if kind != object.TypeBlob {
			return fmt.Errorf("cannot read note data from non-blob object '%s'.", name)
		}
		d.add(string(data))
		return nil
	}
	return []command.Option{
		command.Func("-m --message=MESSAGE", func(text string) error {
			tidily(text)
			return nil
		}, "add a paragraph"),
		command.Func("-F --file=FILE", func(name string) error {
			data, err := c.ReadInput(name)
			if err != nil {
				return command.Errorf("could not open or read '%s': %w", name, err)
			}
			tidily(string(data))
			return nil
		}, "add a file's text"),
		command.Func("-C --reuse-message=BLOB", reuse, "add a blob as it is"),
		command.Func("-c --reedit-message=BLOB", func(name string) error {
			d.useEditor = true
			return reuse(name)
		}, "and edit it"),
	}
}

// write is add, append and edit.
func (c *request) write() (err error) {
	var d draft
	var force, allowEmpty bool
	options := append(c.draftOptions(&d), command.Flag("--allow-empty", &allowEmpty, "keep a note that is empty"))
	if c.action == "add" {
		options = append(options, command.Flag("-f --force", &force, "replace a note"))
	}
	id := c.resolve(c.operands(1, options...)...)
	b := c.open()
	old, has := b.notes[id]
	switch {
	case !has || c.action != "add":
	case force:
		c.Notef("Overwriting existing notes for object %s", id)
	case d.isGiven:
		return c.Failf("Cannot add notes. Found existing notes for object %s. Use '-f' to overwrite existing notes", id)
	default:
		c.action = "edit"
	}
	if !d.isGiven && c.action != "append" {
		d.text = b.text(old)
	}
	if !d.isGiven || d.useEditor {
		if d.text, err = c.edit(id, d.text); err != nil {
			return err
		}
	}
	if earlier := b.text(old); c.action == "append" && earlier != "" && d.text != "" {
		d.text = earlier + "\n" + d.text
	} else if c.action == "append" {
		d.text = earlier + d.text
	}
	if d.text != "" || allowEmpty {
		b.notes[id] = c.Objects.Write(object.TypeBlob, []byte(d.text))
		return b.save("Notes added by 'git notes " + c.action + "'")
	}
	c.Notef("Removing note for object %s", id)
	if !has {
		return nil
	}
	delete(b.notes, id)
	return b.save("Notes removed by 'git notes " + c.action + "'")
}

func (c *request) edit(id object.ID, text string) (string, error) {
	about := c.Capture("show", "--stat", "--no-notes", id.String())
	c.SetState(editFile, text+"\n"+commit.Comment(c.Session, "\nWrite/edit the notes for the following object:\n\n"+about))
	if c.EditState(c.Editor(), editFile) != nil {
		return "", errors.New("please supply the note contents using either -m or -F option")
	}
	text = commit.Clean(c.Session, c.State(editFile), "strip", true)
	c.RemoveState(editFile)
	return text, nil
}
