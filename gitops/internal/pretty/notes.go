package pretty

import (
	"cmp"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/internal/pure/glob"
)

const (
	notesPrefix = "refs/notes/"
	usualNotes  = notesPrefix + "commits"
)

// Notes says which notes are shown with commits.
type Notes struct {
	shown bool
	// implicit shows them with the default format, until an option says otherwise.
	implicit bool
	// standard says whether to show those that the settings name. If nil, they are unless others are named.
	standard *bool
	named    []string
	// trees holds the notes of each reference that is shown, once they are loaded.
	trees []object.Entry
}

// Show shows the notes of a reference, or with "" the usual ones.
func (n *Notes) Show(ref string) {
	n.shown, n.implicit = true, false
	switch {
	case ref == "":
		n.standard = new(true)
	case strings.HasPrefix(ref, notesPrefix):
		n.named = append(n.named, ref)
	default:
		n.named = append(n.named, notesPrefix+strings.TrimPrefix(ref, "notes/"))
	}
}

// Hide takes back every Show.
func (n *Notes) Hide() { *n = Notes{} }

// Table returns --notes and its kin.
func (n *Notes) Table() []command.Option {
	return []command.Option{
		command.Func("--notes[=REF]", func(ref string) error { n.Show(ref); return nil }, "show notes").Negated(n.Hide),
		command.Func("--show-notes[=REF]", func(ref string) error {
			n.standard = cmp.Or(n.standard, new(true))
			n.Show(ref)
			return nil
		}, "the same, with the usual notes"),
		command.Set("--standard-notes", &n.standard, new(true), "show the usual notes too"),
	}
}

func (n *Notes) load(r *repo.Repo) {
	patterns := n.named
	if *cmp.Or(n.standard, new(len(patterns) == 0)) {
		others := r.Config().All("notes.displayRef")
		if list, ok := r.Shell.LookupEnv("GIT_NOTES_DISPLAY_REF"); ok {
			others = strings.FieldsFunc(list, func(c rune) bool { return c == ':' })
		}
		own, isSet := r.Shell.LookupEnv("GIT_NOTES_REF")
		if !isSet {
			own = cmp.Or(r.Config().Get("core.notesRef"), usualNotes)
		}
		patterns = slices.Concat([]string{own}, others, patterns)
	}
	n.trees = []object.Entry{}
	add := func(name string, id object.ID) {
		if !id.IsZero() && !slices.ContainsFunc(n.trees, func(tree object.Entry) bool { return tree.Name == name }) {
			tree, _ := r.Objects.Peel(id, object.TypeTree)
			n.trees = append(n.trees, object.Entry{Name: name, ID: tree})
		}
	}
	for _, pattern := range patterns {
		if !strings.ContainsAny(pattern, "*?[") {
			add(pattern, r.Refs.ID(pattern))
			continue
		}
		wanted := glob.Compile("refs/"+strings.TrimPrefix(pattern, "refs/"), glob.Options{})
		for _, ref := range r.Refs.List("refs/") {
			if wanted.Match(ref.Name) {
				add(ref.Name, ref.ID)
			}
		}
	}
}

// NotesOf returns the notes that are shown with a commit: bare, or each indented under its title.
func (p *Printer) NotesOf(id object.ID, titled bool) (text string) {
	if !p.Notes.shown {
		return ""
	}
	if p.Notes.trees == nil {
		p.Notes.load(p.repo)
	}
	for _, tree := range p.Notes.trees {
		note, found := p.findNote(tree.ID, id.String())
		indent := ""
		if found && titled {
			indent, text = "    ", text+notesTitle(tree.Name)
		}
		for line := range strings.Lines(note) {
			text += indent + strings.TrimSuffix(line, "\n") + "\n"
		}
	}
	return text
}

func notesTitle(ref string) string {
	if ref == usualNotes {
		return "\nNotes:\n"
	}
	return "\nNotes (" + strings.TrimPrefix(strings.TrimPrefix(ref, "refs/"), "notes/") + "):\n"
}

// findNote returns the note of a name, whose first digits may name directories, two at a time.
func (p *Printer) findNote(tree object.ID, name string) (string, bool) {
	for ; len(name) > 2; name = name[2:] {
		if entry, ok := p.repo.Objects.Lookup(tree, name); ok && entry.Mode.IsFile() {
			return string(p.repo.Objects.Blob(entry.ID)), true
		}
		dir, ok := p.repo.Objects.Lookup(tree, name[:2])
		if !ok || dir.Mode != object.ModeTree {
			break
		}
		tree = dir.ID
	}
	return "", false
}
