package text

import (
	"cmp"
	"errors"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/wording"
	"github.com/computerfs/computerfs/sqlfs"
)

// scratchFile opens a file in the workspace that has no name, and so goes when it is closed.
func scratchFile(env *command.Env, dir string) (*sqlfs.File, error) {
	dir = cmp.Or(dir, env.Getenv("TMPDIR"), "/tmp")
	file, err := env.FS.CreateTemp(dir, env.Name+"*", 0o600)
	if err != nil {
		return nil, command.Errorf("cannot create temporary file in %s: %w", wording.Quote(dir), err)
	}
	if err := env.FS.Unlink(file.Name()); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// writeTo runs write on the named file, or on the standard output if name is empty.
func writeTo(env *command.Env, name string, write func(out *command.Output) error) (err error) {
	if name == "" {
		return write(env.Stdout)
	}
	file, err := env.FS.Create(name)
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, file.Close()) }()
	out := env.NewOutput(file)
	err = write(out)
	out.Flush()
	return err
}

func writeRepeated(out *command.Output, c byte, count int) {
	for range count {
		out.Byte(c)
	}
}
