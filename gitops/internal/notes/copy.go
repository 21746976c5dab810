package notes

import (
	"cmp"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/internal/pure/glob"
)

const copied = "Notes added by 'git notes copy'"

func (c *request) copy() error {
	var force, fromInput bool
	var rewriter string
	words := c.operands(2,
		command.Flag("-f --force", &force, "replace a note"),
		command.Flag("--stdin", &fromInput, "read a pair of objects from each line"),
		command.Text("--for-rewrite=COMMAND", &rewriter, "and follow the notes.rewrite settings"))
	switch {
	case (fromInput || rewriter != "") && len(words) > 0:
		return command.Usagef("too many arguments")
	case rewriter != "":
		return c.copyRewritten(rewriter)
	case fromInput:
		return c.open().copyPairs(c.readPairs(), "overwrite", force)
	case len(words) == 0:
		return command.Usagef("too few arguments")
	}
	from, to, b := c.resolve(words...), c.resolve(words[1:]...), c.open()
	_, has := b.notes[to]
	if has && !force {
		return c.Failf("Cannot copy notes. Found existing notes for object %s. Use '-f' to overwrite existing notes", to)
	}
	if has {
		c.Notef("Overwriting existing notes for object %s", to)
	}
	if b.notes[from].IsZero() {
		return c.Failf("missing notes on source object %s. Cannot copy.", from)
	}
	b.notes[to] = b.notes[from]
	return b.save(copied)
}

func (c *request) readPairs() (pairs [][2]object.ID) {
	for _, line := range c.Records("-", false) {
		words := strings.Fields(line)
		if len(words) < 2 {
			fatal.Stopf("malformed input line: '%s'.", line)
		}
		pairs = append(pairs, [2]object.ID{c.resolve(words[0]), c.resolve(words[1])})
	}
	return pairs
}

func (b *book) copyPairs(pairs [][2]object.ID, mode string, force bool) (failure error) {
	changed := false
	for _, pair := range pairs {
		note, old := b.notes[pair[0]], b.notes[pair[1]]
		if !old.IsZero() && !force {
			failure = b.Failf("failed to copy notes from '%s' to '%s'", pair[0], pair[1])
			continue
		}
		b.attach(pair[1], note, mode)
		changed = changed || !note.IsZero() || !old.IsZero()
	}
	if changed {
		return cmp.Or(b.save(copied), failure)
	}
	return failure
}

// copyRewritten carries notes over an amend or a rebase, in each reference that the settings name.
func (c *request) copyRewritten(rewriter string) error {
	patterns := c.Config().All("notes.rewriteRef")
	if list, ok := c.Shell.LookupEnv("GIT_NOTES_REWRITE_REF"); ok {
		patterns = strings.Split(list, ":")
	}
	mode := strings.ToLower(cmp.Or(c.Getenv("GIT_NOTES_REWRITE_MODE"), c.Config().Get("notes.rewriteMode"), "concatenate"))
	if !slices.Contains([]string{"overwrite", "concatenate", "cat_sort_uniq", "ignore"}, mode) {
		return c.Failf("Bad notes.rewriteMode value: '%s'", mode)
	}
	if !c.Config().Bool("notes.rewrite."+rewriter, true) {
		return nil
	}
	for _, pattern := range patterns {
		if pattern != "" && !strings.HasPrefix(pattern, notesPrefix) {
			c.Notef("warning: Refusing to rewrite notes in %s (outside of refs/notes/)", pattern)
		}
	}
	pairs := c.readPairs()
	for _, ref := range c.Refs.List(notesPrefix) {
		matches := func(pattern string) bool { return glob.Compile(pattern, glob.Options{}).Match(ref.Name) }
		if !slices.ContainsFunc(patterns, matches) {
			continue
		}
		if err := openBook(c.Repo, ref.Name).copyPairs(pairs, mode, true); err != nil {
			return err
		}
	}
	return nil
}
