package notes

import (
	"cmp"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/revision"
)

// Subcommands is this package's part of git's table.
var Subcommands = []repo.Subcommand{{
	Name: "notes", Usage: "[--ref=REF] [list|add|copy|append|edit|show|merge|remove|prune|get-ref] [ARGUMENT]...",
	Summary: "Attach notes to objects.", Run: run,
}}

type request struct {
	*repo.Repo
	action, ref string
}

func run(git *repo.Session) error {
	var c request
	words := git.ParseWith(command.Parser{InOrder: true, Options: []command.Option{
		command.Text("--ref=REF", &c.ref, "use the notes in REF"),
	}})
	c.Repo, c.action, git.Args = git.Repo(), "list", nil
	if len(words) > 0 {
		c.action, git.Args = words[0], words[1:]
	}
	if c.ref != "" {
		c.ref = expandRef(c.ref)
	}
	c.ref = cmp.Or(c.ref, c.Getenv("GIT_NOTES_REF"), c.Config().Get("core.notesRef"), notesPrefix+"commits")
	switch c.action {
	case "list", "show":
		return c.show()
	case "add", "append", "edit":
		return c.write()
	case "copy":
		return c.copy()
	case "remove":
		return c.remove()
	case "prune":
		return c.prune()
	case "merge":
		return c.merge()
	case "get-ref":
		c.operands(0)
		git.Stdout.Line(c.ref)
		return nil
	}
	return command.Usagef("unknown subcommand: `%s'", c.action)
}

// operands parses the action's arguments, of which it may have so many.
func (c *request) operands(most int, options ...command.Option) []string {
	words := c.Parse(options...)
	if len(words) > most {
		fatal.Check(command.Usagef("too many arguments"))
	}
	return words
}

func (c *request) open() *book {
	if !strings.HasPrefix(c.ref, notesPrefix) {
		fatal.Stopf("refusing to %s notes in %s (outside of refs/notes/)", c.action, c.ref)
	}
	if c.action != "list" && c.action != "show" && !refs.ValidName(c.ref) {
		fatal.Stopf("Cannot use notes ref %s", c.ref)
	}
	return openBook(c.Repo, c.ref)
}

// resolve returns the object that the first word names, or HEAD.
func (c *request) resolve(words ...string) object.ID {
	name := append(slices.Clip(words), refs.Head)[0]
	id, err := revision.Resolve(c.Repo, name)
	if err != nil {
		fatal.Stopf("failed to resolve '%s' as a valid ref.", name)
	}
	return id
}

func (c *request) show() error {
	words := c.operands(1)
	b := c.open()
	if c.action == "list" && len(words) == 0 {
		for _, id := range b.objects() {
			c.Stdout.Printf("%s %s\n", b.notes[id], id)
		}
		return nil
	}
	id := c.resolve(words...)
	switch note, has := b.notes[id]; {
	case !has:
		return c.Failf("no note found for object %s.", id)
	case c.action == "list":
		c.Stdout.Line(note.String())
	default:
		c.Stdout.Text(b.text(note))
	}
	return nil
}

func (c *request) remove() (failure error) {
	var lenient, fromInput bool
	names := c.Parse(
		command.Flag("--ignore-missing", &lenient, "pass over objects that have no note"),
		command.Flag("--stdin", &fromInput, "read more objects, one on each line"))
	if fromInput {
		names = append(names, c.Records("-", false)...)
	} else if len(names) == 0 {
		names = []string{refs.Head}
	}
	b := c.open()
	count := len(b.notes)
	for _, name := range names {
		id, err := revision.Resolve(c.Repo, strings.TrimSpace(name))
		_, has := b.notes[id]
		switch {
		case err != nil:
			failure = c.Failf("Failed to resolve '%s' as a valid ref.", name)
		case has:
			c.Notef("Removing note for object %s", name)
			delete(b.notes, id)
		default:
			c.Notef("Object %s has no note", name)
			if !lenient {
				failure = command.Exit(1)
			}
		}
	}
	if failure != nil || len(b.notes) == count {
		return failure
	}
	return b.save("Notes removed by 'git notes remove'")
}

func (c *request) prune() error {
	var dryRun, verbose bool
	c.operands(0, command.Flag("-n --dry-run", &dryRun, "only list"), command.Flag("-v --verbose", &verbose, "list too"))
	b := c.open()
	gone := slices.DeleteFunc(b.objects(), c.Objects.Has)
	for _, id := range gone {
		delete(b.notes, id)
		if dryRun || verbose {
			c.Stdout.Line(id.String())
		}
	}
	if dryRun || len(gone) == 0 {
		return nil
	}
	return b.save("Notes removed by 'git notes prune'")
}
