package bash

import (
	"context"
	"maps"
	"slices"
	"strings"
	"syscall"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/wiring"
	"github.com/computerfs/computerfs/sqlfs"
)

// ownPrograms are the programs that the shell itself provides: itself, and some builtins.
var ownPrograms = [...]string{"bash", "sh", "echo", "printf", "test", "[", "true", "false", "pwd", "kill"}

// Programs is a table of programs by name. It never changes, so shells can share one.
type Programs struct {
	// byName has nil for one of ownPrograms.
	byName map[string]*command.Command
	// below has the names that byName lacks. It may be nil.
	below *Programs
}

// OwnPrograms returns the table that every other builds on.
func OwnPrograms() *Programs {
	own := &Programs{byName: map[string]*command.Command{}}
	for _, name := range ownPrograms {
		own.byName[name] = nil
	}
	return own
}

// With returns a table that has more programs. Of two with one name, the later counts.
func (p *Programs) With(commands []command.Command) *Programs {
	more := &Programs{make(map[string]*command.Command, len(commands)), p}
	for i := range commands {
		more.byName[commands[i].Name] = &commands[i]
	}
	return more
}

func (p *Programs) find(name string) (program *command.Command, found bool) {
	for table := p; table != nil && !found; table = table.below {
		program, found = table.byName[name]
	}
	return program, found
}

func (p *Programs) names() (names []string) {
	for table := p; table != nil; table = table.below {
		names = slices.AppendSeq(names, maps.Keys(table.byName))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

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
	if _, found := t.world.programs.find(name); !found {
		return sqlfs.Attr{}, syscall.ENOENT
	}
	return sqlfs.Attr{Mode: sqlfs.TypeRegular | 0o755, Links: 1, Size: int64(len(programMark + name + "\n"))}, nil
}

func (t programTree) List(ctx context.Context, _ string) (entries []sqlfs.Entry, err error) {
	for _, name := range t.world.programs.names() {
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
