// Package notes is git notes: texts that are attached to objects, and kept in a history of their own.
//
// Each commit of a notes reference has a file for each annotated object, whose path is that object's
// name, perhaps with slashes after the first pairs of digits.
package notes

import (
	"maps"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/index"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/revision"
)

const notesPrefix = "refs/notes/"

// book is the notes of one commit.
type book struct {
	*repo.Repo
	ref string
	tip object.ID
	// notes maps an object to its note's blob. others holds the files that are no notes.
	notes  map[object.ID]object.ID
	others []object.Entry
}

// expandRef returns the full name of a notes reference.
func expandRef(name string) string {
	switch {
	case strings.HasPrefix(name, notesPrefix):
		return name
	case strings.HasPrefix(name, "notes/"):
		return "refs/" + name
	}
	return notesPrefix + name
}

// openBook reads the notes of a reference, which need not exist.
func openBook(r *repo.Repo, ref string) *book {
	tip, _ := revision.Resolve(r, ref)
	b := readBook(r, tip)
	b.ref = ref
	return b
}

func readBook(r *repo.Repo, tip object.ID) *book {
	b := &book{Repo: r, tip: tip, notes: map[object.ID]object.ID{}}
	if tip.IsZero() {
		return b
	}
	tree, ok := r.Objects.Peel(tip, object.TypeTree)
	if !ok {
		fatal.Stopf("Failed to read notes tree referenced by %s", tip)
	}
	for _, file := range r.Objects.Files(tree) {
		id, isNote := annotated(file)
		if isNote {
			b.attach(id, file.ID, "concatenate")
		} else {
			b.others = append(b.others, file)
		}
	}
	return b
}

func annotated(file object.Entry) (object.ID, bool) {
	parts := strings.Split(file.Name, "/")
	id, ok := object.ParseID(strings.Join(parts, ""))
	isPair := func(part string) bool { return len(part) == 2 }
	return id, ok && file.Mode.IsFile() && len(slices.DeleteFunc(parts[:len(parts)-1], isPair)) == 0
}

func (b *book) objects() []object.ID { return slices.SortedFunc(maps.Keys(b.notes), object.ID.Compare) }

func (b *book) text(note object.ID) string {
	if note.IsZero() {
		return ""
	}
	return string(b.Objects.Blob(note))
}

// attach gives an object a note, or with the zero ID none. mode says what becomes of one that it has.
func (b *book) attach(id, note object.ID, mode string) {
	old, has := b.notes[id]
	switch {
	case !has || mode == "overwrite":
	case mode == "ignore" || old == note || note.IsZero():
		return
	case mode == "cat_sort_uniq":
		lines := strings.FieldsFunc(b.text(old)+"\n"+b.text(note), func(r rune) bool { return r == '\n' })
		slices.Sort(lines)
		note = b.Objects.Write(object.TypeBlob, []byte(strings.Join(append(slices.Compact(lines), ""), "\n")))
	case b.text(note) == "":
		return
	case b.text(old) != "":
		note = b.Objects.Write(object.TypeBlob, []byte(strings.TrimSuffix(b.text(old), "\n")+"\n\n"+b.text(note)))
	}
	b.notes[id] = note
	if note.IsZero() {
		delete(b.notes, id)
	}
}

// layOut names the files of some objects, which are in order and share their first depth digits.
// As in git, a directory is divided once each next digit starts at least two of its notes.
func (b *book) layOut(ids []object.ID, dir string, depth int) (files []object.Entry) {
	var counts [16]int
	for _, id := range ids {
		counts[id[depth/2]>>4]++
	}
	if slices.Min(counts[:]) < 2 {
		for _, id := range ids {
			files = append(files, object.Entry{Name: dir + id.String()[depth:], Mode: object.ModeFile, ID: b.notes[id]})
		}
		return files
	}
	for len(ids) > 0 {
		size := 1
		for size < len(ids) && ids[size][depth/2] == ids[0][depth/2] {
			size++
		}
		files = append(files, b.layOut(ids[:size], dir+ids[0].String()[depth:depth+2]+"/", depth+2)...)
		ids = ids[size:]
	}
	return files
}

// store makes a commit of the notes.
func (b *book) store(message string, parents ...object.ID) object.ID {
	files := append(b.layOut(b.objects(), "", 0), b.others...)
	slices.SortFunc(files, object.CompareEntries)
	return b.WriteCommit(&object.Commit{
		Tree: b.WriteTree(index.FromFiles(files)), Parents: parents, Author: b.Author(), Committer: b.Committer(),
		Message: message,
	})
}

// save commits the notes, unless another git has changed them since they were read.
func (b *book) save(message string) error {
	var parents []object.ID
	if !b.tip.IsZero() {
		parents = append(parents, b.Objects.Commit(b.tip).ID)
	}
	return b.moveTo(b.store(message+"\n", parents...), message)
}

func (b *book) moveTo(tip object.ID, message string) error {
	return b.Refs.Update(refs.Update{Name: b.ref, Old: &b.tip, New: tip, Message: "notes: " + message})
}
