package command

import (
	"errors"
	"io"
	"io/fs"

	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
	"github.com/computerfs/computerfs/sqlfs"
)

// Input is a file operand, or the standard input. Like [Output], it belongs to the command's
// own goroutine.
type Input struct {
	// Name is the operand as given, and "-" for the standard input.
	Name string
	// File is nil for a pipe. It may be a device, which cannot seek.
	File *sqlfs.File

	env    *Env
	reader io.Reader
	opened bool
}

// Open opens a file operand. The name "-" is the standard input.
func (env *Env) Open(name string) (*Input, error) {
	if name == "-" {
		return env.Stdin, nil
	}
	file, err := env.FS.Open(name)
	if err != nil {
		return nil, err
	}
	return &Input{Name: name, File: file, env: env, reader: file, opened: true}, nil
}

// NewInput returns a standard input that reads from reader, for a command that runs another in itself.
func (env *Env) NewInput(reader io.Reader) *Input { return &Input{Name: "-", env: env, reader: reader} }

// EachInput calls use with each named file in turn, or with the standard input if there is none.
// A file that cannot be opened or read is reported, as "name: reason", and skipped. Any other
// error from use ends the loop.
func (env *Env) EachInput(names []string, use func(input *Input) error) error {
	if len(names) == 0 {
		names = []string{"-"}
	}
	for _, name := range names {
		err := env.useInput(name, use)
		if failed, ok := errors.AsType[*fs.PathError](err); ok && failed.Path == name {
			env.Fail(err)
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (env *Env) useInput(name string, use func(input *Input) error) error {
	input, err := env.Open(name)
	if err != nil {
		return err
	}
	defer input.Close()
	return use(input)
}

// Read makes i an io.Reader.
func (i *Input) Read(p []byte) (int, error) {
	if i.File == nil || lowlevel.FS.IsSpecial(i.File) {
		i.env.Stdout.Flush()
	} else {
		i.env.CheckInterrupt()
	}
	return i.reader.Read(p)
}

// Remainder returns where a regular file has been read to, and where it ends. Nothing else can seek.
func (i *Input) Remainder() (start, end int64, seekable bool) {
	if i.File == nil || lowlevel.FS.IsSpecial(i.File) {
		return 0, 0, false
	}
	attr, err := i.File.Stat()
	if err != nil || !attr.Mode.IsRegular() {
		return 0, 0, false
	}
	start, err = i.File.Seek(0, io.SeekCurrent)
	return start, max(start, attr.Size), err == nil
}

// Direct returns the plain stream, for another goroutine or program to read.
func (i *Input) Direct() io.Reader { return i.reader }

// Close closes a file operand, and leaves the standard input open.
func (i *Input) Close() {
	if i.opened {
		_ = i.File.Close() // nothing was written, so nothing can be lost
	}
}
