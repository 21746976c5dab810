package awk

import (
	"cmp"
	"context"
	"path"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/sqlfs"
)

// inPlaceNamespace opens the names of the variables that -v may set for -i inplace.
const inPlaceNamespace = "inplace::"

// inPlaceEditor gathers the output for a file in a temporary one, which takes its place at the
// end. After a failure the file is as it was.
type inPlaceEditor struct {
	// output is nil between files.
	output    *stream
	temporary *sqlfs.File
}

func (m *machine) startEditing(name string, original *command.Input) {
	if m.editor == nil {
		return
	}
	if enabled := m.global(inPlaceNamespace + "enable"); enabled.kind != unset && !enabled.isTrue() {
		return
	}
	attributes, err := original.File.Stat()
	if err != nil || !attributes.Mode.IsRegular() {
		m.warnf("inplace::begin: `%s' is not a regular file", name)
		return
	}
	temporary, err := m.env.FS.CreateTemp(path.Dir(name), "awk*", 0o600)
	if err != nil {
		m.fatalf("inplace::begin: cannot edit `%s': %w", name, err)
	}
	m.editor.output, m.editor.temporary = newOutput(streamKey{name: name}, temporary, nil), temporary
	perm := attributes.Mode.Perm()
	if err := temporary.Setattr(sqlfs.AttrChange{Perm: &perm, UID: &attributes.UID, GID: &attributes.GID}); err != nil {
		m.fatalf("inplace::begin: cannot edit `%s': %w", name, err)
	}
}

func (m *machine) finishEditing() {
	if m.editor == nil || m.editor.output == nil {
		return
	}
	files, name := m.env.FS, m.editor.output.name
	suffix := cmp.Or(m.global(inPlaceNamespace+"suffix").text, m.global("INPLACE_SUFFIX").text)
	err := cmp.Or(m.editor.output.flush(), m.editor.temporary.Close())
	if err == nil && suffix != "" {
		_ = files.Unlink(name + suffix) // if it stays, Link fails
		err = files.Link(name, name+suffix)
	}
	if err == nil {
		err = files.Rename(m.editor.temporary.Name(), name)
	}
	if err != nil {
		m.fatalf("inplace::end: cannot replace `%s': %w", name, err)
	}
	m.editor.output = nil
}

func (m *machine) abandonEditing() {
	if m.editor != nil && m.editor.output != nil {
		// The failure that led here is the one to report.
		_ = m.editor.temporary.Close()
		_ = m.env.FS.WithContext(context.WithoutCancel(m.env.Context)).Unlink(m.editor.temporary.Name())
	}
}
