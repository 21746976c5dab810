package sed

import (
	"bytes"
	"context"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/sqlfs"
)

// maxHeld is how much new content is held in memory, in case it proves the same as the old.
const maxHeld = 1 << 20

// rewrite is a file's new content, which takes its name only when it is whole.
type rewrite struct {
	target string
	attr   sqlfs.Attr
	// The content is in held until there is a temporary file.
	held      []byte
	temporary *sqlfs.File
}

func (e *editor) startRewrite() {
	target := e.file.Name
	attr, err := e.file.File.Stat()
	if err == nil && e.follow {
		target, err = e.env.FS.RealPath(target, sqlfs.MissingNone)
	}
	if err != nil {
		panic(abort{err})
	}
	if !attr.Mode.IsRegular() {
		panic(abort{command.Errorf("couldn't edit %s: not a regular file", target)})
	}
	e.rewrite = &rewrite{target: target, attr: attr, held: e.spareHeld[:0]}
	if e.output == e.stdout {
		e.output = &sink{Output: e.env.NewOutput(rewriter{e}), delimiter: e.delimiter}
	}
	e.output.owesDelimiter = false
}

// rewriter writes to the current rewrite, so that one buffer serves every file.
type rewriter struct{ *editor }

func (r rewriter) Write(p []byte) (int, error) {
	if r.rewrite.temporary == nil && len(r.rewrite.held)+len(p) <= maxHeld {
		r.rewrite.held = append(r.rewrite.held, p...)
		return len(p), nil
	}
	r.spill()
	return r.rewrite.temporary.Write(p)
}

// spill makes the temporary file, unless that has been done.
func (e *editor) spill() {
	r := e.rewrite
	if r.temporary != nil {
		return
	}
	dir, _ := path.Split(r.target)
	perm := r.attr.Mode.Perm()
	var err error
	if r.temporary, err = e.env.FS.CreateTemp(dir+".", "sed*", perm); err != nil {
		panic(abort{command.Errorf("couldn't open temporary file %ssedXXXXXX: %w", dir, err)})
	}
	if _, err = r.temporary.Write(r.held); err == nil &&
		(perm&e.env.FS.Umask() != 0 || perm > 0o777 || r.attr.UID != 0 || r.attr.GID != 0) {
		err = r.temporary.Setattr(sqlfs.AttrChange{Perm: &perm, UID: &r.attr.UID, GID: &r.attr.GID})
	}
	if err != nil {
		panic(abort{command.Errorf("couldn't write to %s: %w", r.target, err)})
	}
}

// touchIfSame spares the store a new file where only its inode number could tell the difference.
func (e *editor) touchIfSame() bool {
	r := e.rewrite
	if r.temporary != nil || e.backup != "" || r.attr.Links != 1 || r.attr.Size != int64(len(r.held)) {
		return false
	}
	e.scratch = slices.Grow(e.scratch[:0], len(r.held))[:len(r.held)]
	if _, err := e.file.File.ReadAt(e.scratch, 0); err != nil || !bytes.Equal(e.scratch, r.held) {
		return false
	}
	named, err := e.env.FS.Lstat(r.target)
	return err == nil && named.Ino == r.attr.Ino && e.file.File.Setattr(sqlfs.AttrChange{Mtime: new(time.Now())}) == nil
}

func (e *editor) commitRewrite() {
	e.output.Flush()
	e.spareHeld = e.rewrite.held
	if e.touchIfSame() {
		e.rewrite = nil
		return
	}
	e.spill()
	target, temporary := e.rewrite.target, e.rewrite.temporary
	if err := temporary.Close(); err != nil {
		panic(abort{command.Errorf("couldn't close %s: %w", temporary.Name(), err)})
	}
	if backup := e.backupName(target); backup != target {
		if err := e.keepBackup(target, backup); err != nil {
			panic(abort{command.Errorf("cannot rename %s: %w", target, err)})
		}
	}
	if err := e.env.FS.Rename(temporary.Name(), target); err != nil {
		panic(abort{command.Errorf("cannot rename %s: %w", temporary.Name(), err)})
	}
	e.rewrite = nil
}

func (e *editor) backupName(target string) string {
	if strings.Contains(e.backup, "*") {
		return strings.ReplaceAll(e.backup, "*", target)
	}
	return target + e.backup
}

// keepBackup links where GNU sed renames, so that the target's name is never missing.
func (e *editor) keepBackup(target, backup string) error {
	link := e.rewrite.temporary.Name() + "~"
	if err := e.env.FS.Link(target, link); err != nil {
		return err
	}
	defer e.remove(link) // renaming onto another link to the same file leaves both
	return e.env.FS.Rename(link, backup)
}

func (e *editor) abandonRewrite() {
	if e.rewrite.temporary == nil {
		return
	}
	_ = e.rewrite.temporary.Close() // its content is not wanted
	e.remove(e.rewrite.temporary.Name())
}

// remove removes a temporary file if it is there, even after an interrupt.
func (e *editor) remove(name string) {
	_ = e.env.FS.WithContext(context.WithoutCancel(e.env.Context)).Unlink(name)
}
