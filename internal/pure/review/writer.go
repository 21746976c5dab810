package review

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/computerfs/computerfs/internal/pure/diff"
	"github.com/computerfs/computerfs/internal/pure/wording"
	"github.com/computerfs/computerfs/sqlfs"
)

// side is a path at one time. The version is nil if it had no file.
type side struct {
	path string
	*sqlfs.Version
}

// The modes that git knows.
const (
	modeFile       = 0o100644
	modeExecutable = 0o100755
	modeSymlink    = 0o120000
)

// gitMode returns 0 for what git does not keep.
func (s side) gitMode() int {
	switch {
	case s.Version == nil:
		return 0
	case s.Mode.IsSymlink():
		return modeSymlink
	case !s.Mode.IsRegular():
		return 0
	case s.Mode&0o100 != 0:
		return modeExecutable
	}
	return modeFile
}

func (s side) content() []byte {
	if s.Version == nil {
		return nil
	}
	return s.Content
}

func (s side) size() int64 {
	if s.Version == nil {
		return 0
	}
	return s.Size
}

func (s side) tooLarge() bool { return s.Version != nil && s.Size > 0 && s.Content == nil }

// edit is a change that git's format can hold: to a regular file or a symlink, which keeps its type.
type edit struct{ old, new side }

func (e edit) sameContent() bool {
	if e.old.Version == nil || e.new.Version == nil {
		return e.old.size()+e.new.size() == 0
	}
	if e.tooLarge() {
		return e.old.Ino == e.new.Ino && e.old.Size == e.new.Size && e.old.Mtime.Equal(e.new.Mtime)
	}
	return bytes.Equal(e.old.Content, e.new.Content)
}

func (e edit) tooLarge() bool { return e.old.tooLarge() || e.new.tooLarge() }

func (e edit) isBinary() bool {
	return e.tooLarge() || diff.IsBinary(e.old.content()) || diff.IsBinary(e.new.content())
}

type writer struct {
	Options
	ctx context.Context
	to  io.Writer
	// parents has the directories with a change in them.
	parents map[string]bool
	counts  []count
	// unstored has the paths whose earlier content was the host's, and is not known.
	unstored []string
}

// change shows what became of a file, as edits and notes.
func (w *writer) change(old, new side) error {
	if old.isOnHost() || new.isOnHost() {
		return w.changeOnHost(old, new)
	}
	w.noteUnshown(old, new)
	oldMode, newMode := old.gitMode(), new.gitMode()
	isLink := oldMode == modeSymlink || newMode == modeSymlink
	// GNU patch cannot rename a symlink.
	if oldMode != 0 && newMode != 0 && (!isLink || oldMode == newMode && old.path == new.path) {
		return w.edit(edit{old, new})
	}
	if oldMode != 0 {
		if err := w.edit(edit{old, side{path: old.path}}); err != nil {
			return err
		}
	}
	if newMode != 0 {
		return w.edit(edit{side{path: new.path}, new})
	}
	return nil
}

func (s side) isOnHost() bool { return s.Version != nil && s.OnHost }

// changeOnHost shows the side of a change that is stored, if one is.
func (w *writer) changeOnHost(old, new side) error {
	w.unstored = append(w.unstored, w.name(new))
	if old.isOnHost() {
		old.Version = nil
	}
	if new.isOnHost() {
		new.Version = nil
	}
	return w.change(old, new)
}

func (w *writer) edit(e edit) error {
	same := e.sameContent()
	if same && e.old.path == e.new.path && e.old.gitMode() == e.new.gitMode() {
		return nil
	}
	if w.Stat {
		return w.count(e)
	}
	if e.tooLarge() && !same {
		w.Note(quote(w.name(e.new)) + " exceeds the limit of 16 MiB on a diff, so the patch does not apply")
	}
	text, err := w.patch(e)
	if err != nil {
		return err
	}
	_, err = w.to.Write(text)
	return err
}

// noteUnshown tells of what git's format has no words for.
func (w *writer) noteUnshown(old, new side) {
	note := func(at side, format string, args ...any) {
		w.Note(quote(w.name(at)) + ": " + fmt.Sprintf(format, args...))
	}
	if old.Version != nil && new.Version != nil && old.Mode.Type() == new.Mode.Type() {
		const executeBits = 0o111
		changed := old.Mode ^ new.Mode
		if changed&^executeBits != 0 || changed != 0 && old.gitMode() == new.gitMode() {
			note(new, "the mode went from %o to %o", old.Mode.Perm(), new.Mode.Perm())
		}
		if old.UID != new.UID || old.GID != new.GID {
			note(new, "the owner went from %d:%d to %d:%d", old.UID, old.GID, new.UID, new.GID)
		}
		if old.path == new.path {
			return
		}
	}
	if kind := w.unshownKind(old); kind != "" {
		note(old, "%s was removed", kind)
	}
	if kind := w.unshownKind(new); kind != "" {
		note(new, "%s was made", kind)
	}
}

func (w *writer) unshownKind(s side) string {
	switch {
	case s.Version == nil || s.gitMode() != 0 || w.parents[s.path]:
		return ""
	case s.Mode.IsDir():
		return "a directory"
	}
	return "a special file"
}

// name returns a path from the root.
func (w *writer) name(s side) string {
	if s.path == w.Root {
		return "."
	}
	return strings.TrimPrefix(s.path[len(w.Root):], "/")
}

// quote puts a name in C's quotes if it needs them. Git leaves a space bare, but patch cannot always read that.
func quote(name string) string {
	escaped := wording.Escape(name, `"`, false)
	if escaped == name && !strings.Contains(name, " ") {
		return name
	}
	return `"` + escaped + `"`
}
