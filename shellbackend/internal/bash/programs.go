package bash

import (
	"context"
	"strings"
	"syscall"

	"github.com/computerfs/computerfs/internal/wiring"
	"github.com/computerfs/computerfs/sqlfs"
)

// ownPrograms are the programs that the shell itself provides: itself, and some builtins.
var ownPrograms = [...]string{"bash", "sh", "echo", "printf", "test", "[", "true", "false", "pwd", "kill"}

func systemProgram(file string) (name string, ok bool) {
	name, ok = strings.CutPrefix(strings.TrimPrefix(file, "/usr"), "/bin/")
	return name, ok && !strings.Contains(name, "/")
}

// programTree is /bin and /usr/bin. A program's file names it, so that a copy or a link runs too.
type programTree struct{ world *world }

const programMark = "#!computerfs "

func (t programTree) Stat(_ context.Context, name string) (sqlfs.Attr, error) {
	if name == "" {
		return directoryAttr(), nil
	}
	if _, found := t.world.programs[name]; !found {
		return sqlfs.Attr{}, syscall.ENOENT
	}
	return sqlfs.Attr{Mode: sqlfs.TypeRegular | 0o755, Links: 1, Size: int64(len(programMark + name + "\n"))}, nil
}

func (t programTree) List(ctx context.Context, _ string) (entries []sqlfs.Entry, err error) {
	for _, name := range sortedKeys(t.world.programs) {
		attr, _ := t.Stat(ctx, name) // it is there
		entries = append(entries, sqlfs.Entry{Name: name, Attr: attr})
	}
	return entries, nil
}

func (programTree) Open(_ context.Context, name string) (wiring.SourceFile, error) {
	return programFile{strings.NewReader(programMark + name + "\n")}, nil
}

type programFile struct{ *strings.Reader }

func (programFile) Close() error { return nil }
