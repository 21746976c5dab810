package text

import (
	"bytes"
	"errors"
	"io"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/units"
	"github.com/computerfs/computerfs/internal/pure/wording"
)

// excerpt is what head and tail share: an amount of lines or bytes, and headings over files.
type excerpt struct {
	env       *command.Env
	count     int64
	inBytes   bool
	delimiter byte
	// otherEnd is head's -n -K and tail's -n +K.
	otherEnd       bool
	quiet, verbose bool
	headed         bool
}

func (e *excerpt) options(otherEndSign byte, amountHelp string) []command.Option {
	e.count = 10
	amount := func(unit string) func(string) error {
		return func(value string) (err error) {
			e.inBytes, e.otherEnd = unit == "bytes", value != "" && value[0] == otherEndSign
			value = strings.TrimPrefix(value, "-")
			if e.count, err = units.Parse(strings.TrimLeft(value, " \t+")); err == nil {
				return nil
			}
			if errors.Is(err, units.ErrRange) {
				return command.Errorf("invalid number of %s: %s: %w", unit, wording.Cite(e.env, value), err)
			}
			return command.Errorf("invalid number of %s: %s", unit, wording.Cite(e.env, value))
		}
	}
	return []command.Option{
		command.Func("-c --bytes=NUM", amount("bytes"), "NUM bytes; "+amountHelp),
		command.Func("-n --lines=NUM", amount("lines"), "NUM lines, not 10; "+amountHelp),
		command.Do("-q --quiet --silent", func() { e.quiet, e.verbose = true, false }, "never name the files"),
		command.Do("-v --verbose", func() { e.quiet, e.verbose = false, true }, "always name the files"),
		zeroOption(&e.delimiter),
	}
}

// open opens one of several files and prints its heading, or reports it and returns nil.
func (e *excerpt) open(name string, files int) *command.Input {
	input, err := e.env.Open(name)
	if err != nil {
		e.env.Fail(cannotOpen(name, err))
		return nil
	}
	e.heading(name, files)
	return input
}

func (e *excerpt) heading(name string, files int) {
	if !e.verbose && (e.quiet || files == 1) {
		return
	}
	if e.headed {
		e.env.Stdout.Byte('\n')
	}
	e.headed = true
	e.env.Stdout.Line("==> " + displayName(name) + " <==")
}

func (e *excerpt) reportRead(name string, err error) {
	if err != nil {
		e.env.Fail(command.Errorf("error reading %s: %w", wording.Quote(displayName(name)), err))
	}
}

// advance returns the length of the first *count lines or bytes of block, and counts them off.
func (e *excerpt) advance(block []byte, count *int64) int {
	if e.inBytes {
		length := min(int64(len(block)), *count)
		*count -= length
		return int(length)
	}
	length := 0
	for ; *count > 0; *count-- {
		i := bytes.IndexByte(block[length:], e.delimiter)
		if i < 0 {
			return len(block)
		}
		length += i + 1
	}
	return length
}

// retreat returns where the last *count lines or bytes of block start, and counts them off.
// final says that the input ends with this block.
func (e *excerpt) retreat(block []byte, count *int64, final bool) int {
	end := len(block)
	if e.inBytes || *count == 0 || end == 0 {
		return end - e.advance(block, count)
	}
	if final {
		end-- // the last line's own delimiter does not start another
	}
	for {
		if end = bytes.LastIndexByte(block[:end], e.delimiter); end < 0 {
			return 0
		}
		if *count--; *count == 0 {
			return end + 1
		}
	}
}

// seekEnding returns where the last lines or bytes of a file start, reading only those.
func (e *excerpt) seekEnding(input *command.Input, start, end int64) (int64, error) {
	if e.inBytes {
		return max(start, end-e.count), nil
	}
	buffer := blocks.Get().(*[blockSize]byte)
	defer blocks.Put(buffer)
	at := end
	for count := e.count; count > 0 && at > start; {
		e.env.CheckInterrupt()
		from := max(start, (at-1)/blockSize*blockSize)
		n, err := input.File.ReadAt(buffer[:at-from], from)
		if err != nil && !errors.Is(err, io.EOF) {
			return 0, err
		}
		at = from + int64(e.retreat(buffer[:n], &count, at == end))
	}
	return at, nil
}

// holdEnding reads a stream, returns its last lines or bytes, and hands the rest to pass.
func (e *excerpt) holdEnding(input io.Reader, pass func(earlier []byte)) ([]byte, error) {
	var held []byte
	kept := 0
	trim := func() {
		count := e.count
		start := e.retreat(held, &count, true)
		pass(held[:start])
		held = held[:copy(held, held[start:])]
		kept = len(held)
	}
	err := eachBlock(input, func(block []byte) bool {
		if held = append(held, block...); len(held) > 2*kept {
			trim()
		}
		return true
	})
	trim()
	return held, err
}
