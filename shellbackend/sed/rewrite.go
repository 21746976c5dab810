package sed

import (
	"context"
	"path"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/sqlfs"
)

// rewrite is a file's new content, which takes its name only when it is whole.
type rewrite struct {
	target    string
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
	} else if !attr.Mode.IsRegular() {
		panic(abort{command.Errorf("couldn't edit %s: not a regular file", target)})
	}
	dir, _ := path.Split(target)
	temporary, err := e.env.FS.CreateTemp(dir+".", "sed*", attr.Mode.Perm())
	if err != nil {
		panic(abort{command.Errorf("couldn't open temporary file %ssedXXXXXX: %w", dir, err)})
	}
	e.rewrite = &rewrite{target: target, temporary: temporary}
	if perm := attr.Mode.Perm(); perm&e.env.FS.Umask() != 0 || perm > 0o777 || attr.UID != 0 || attr.GID != 0 {
		if err := temporary.Setattr(sqlfs.AttrChange{Perm: &perm, UID: &attr.UID, GID: &attr.GID}); err != nil {
			panic(abort{err})
		}
	}
	if e.output == e.stdout {
		e.output = &sink{Output: e.env.NewOutput(rewriter{e}), delimiter: e.delimiter}
	}
	e.output.owesDelimiter = false
}

// rewriter writes to the current rewrite, so that one buffer serves every file.
type rewriter struct{ *editor }

func (r rewriter) Write(p []byte) (int, error) { return r.rewrite.temporary.Write(p) }

func (e *editor) commitRewrite() {
	e.output.Flush()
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
	_ = e.rewrite.temporary.Close() // its content is not wanted
	e.remove(e.rewrite.temporary.Name())
}

// remove removes a temporary file if it is there, even after an interrupt.
func (e *editor) remove(name string) {
	_ = e.env.FS.WithContext(context.WithoutCancel(e.env.Context)).Unlink(name)
}
