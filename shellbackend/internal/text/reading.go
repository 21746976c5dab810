package text

import (
	"cmp"
	"errors"
	"io"
	"strings"
	"sync"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/wording"
	"github.com/computerfs/computerfs/sqlfs"
)

const blockSize = 64 << 10

var blocks = sync.Pool{New: func() any { return new([blockSize]byte) }}

// eachBlock hands use what each read gives, until the end or until use returns false.
// use may change the block, but not keep it.
func eachBlock(reader io.Reader, use func(block []byte) bool) error {
	buffer := blocks.Get().(*[blockSize]byte)
	defer blocks.Put(buffer)
	for {
		n, err := reader.Read(buffer[:])
		if n > 0 && !use(buffer[:n]) || errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

func copyAll(out *command.Output, reader io.Reader) error {
	return eachBlock(reader, func(block []byte) bool {
		out.Bytes(block)
		return true
	})
}

// eachLine hands use every line of the named files, and says whether it had its delimiter.
func eachLine(env *command.Env, names []string, delimiter byte, use func(line []byte, ended bool)) error {
	lines := command.NewLines(nil, delimiter)
	return env.EachInput(names, func(input *command.Input) error {
		for lines.Reset(input); lines.Next(); {
			use(lines.Bytes(), lines.Terminated())
		}
		return lines.Err()
	})
}

func sameFile(a, b *sqlfs.File) bool {
	if a == nil || b == nil || a.IsSpecial() {
		return false
	}
	first, firstErr := a.Stat()
	second, secondErr := b.Stat()
	return firstErr == nil && secondErr == nil && first.Ino == second.Ino
}

func orStdin(names []string) []string {
	if len(names) == 0 {
		return []string{"-"}
	}
	return names
}

func displayName(name string) string {
	if name == "-" {
		return "standard input"
	}
	return name
}

// readNames reads the list of a --files0-from option.
func readNames(env *command.Env, list string, operands []string) ([]string, error) {
	if len(operands) > 0 {
		return nil, command.Usagef("extra operand %s\nfile operands cannot be combined with --files0-from",
			wording.Quote(operands[0]))
	}
	input, err := env.Open(list)
	if err != nil {
		return nil, cannotOpen(list, err)
	}
	defer input.Close()
	text, err := io.ReadAll(input)
	if err != nil || len(text) == 0 {
		return nil, err
	}
	return strings.Split(strings.TrimSuffix(string(text), "\x00"), "\x00"), nil
}

func cannotOpen(name string, err error) error {
	return command.Errorf("cannot open %s for reading: %w", wording.Quote(name), err)
}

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

// eachByte hands use the bytes of the named files, as one stream.
func eachByte(env *command.Env, names []string, use func(c byte)) error {
	return env.EachInput(names, func(input *command.Input) error {
		return eachBlock(input, func(block []byte) bool {
			for _, c := range block {
				use(c)
			}
			return true
		})
	})
}
