package text

import (
	"errors"
	"io"
	"sync"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/wording"
	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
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
		}
		if err != nil {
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
	if a == nil || b == nil || lowlevel.FS.IsSpecial(a) {
		return false
	}
	first, firstErr := a.Stat()
	second, secondErr := b.Stat()
	return firstErr == nil && secondErr == nil && first.Ino == second.Ino
}

func displayName(name string) string {
	if name == "-" {
		return "standard input"
	}
	return name
}

func cannotOpen(name string, err error) error {
	return command.Errorf("cannot open %s for reading: %w", wording.Quote(name), err)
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
