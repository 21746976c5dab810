package text

import (
	"bytes"
	"errors"
	"io"
	"slices"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/regex"
	"github.com/computerfs/computerfs/internal/pure/wording"
	"github.com/computerfs/computerfs/shellbackend/internal/arguments"
)

// tacMemory is how much of a pipe tac holds before it moves to a scratch file.
const tacMemory = 32 << 20

type reverser struct {
	env       *command.Env
	separator []byte
	pattern   *regex.Regexp
	before    bool
}

func tac(env *command.Env) error {
	r := reverser{env: env}
	separator, isPattern := "\n", false
	names, err := env.Parse(
		command.Flag("-b --before", &r.before, "the separator starts a record"),
		command.Flag("-r --regex", &isPattern, "the separator is a regular expression"),
		command.Text("-s --separator=STRING", &separator, "records end in STRING"),
	)
	if err != nil {
		return err
	}
	r.separator = []byte(separator)
	if separator == "" {
		r.separator = []byte{0}
	}
	if isPattern {
		if r.pattern, err = compileSeparator(separator); err != nil {
			return err
		}
	}
	for _, name := range arguments.OrStdin(names) {
		if input, err := env.Open(name); err != nil {
			env.Fail(command.Errorf("failed to open %s for reading: %w", wording.Quote(name), err))
		} else if err := r.reverseInput(input); err != nil {
			env.Fail(command.Errorf("%s: read error: %w", wording.QuoteIfNeeded(name), err))
		}
	}
	return nil
}

// compileSeparator anchors the pattern, which is tried at each place from the end.
func compileSeparator(separator string) (*regex.Regexp, error) {
	if separator == "" {
		return nil, errors.New("separator cannot be empty")
	}
	return regex.Compile("\\`"+`\(`+separator+`\)`, regex.Options{Syntax: regex.Emacs, Bytes: true})
}

func (r *reverser) reverseInput(input *command.Input) error {
	defer input.Close()
	if start, end, seekable := input.Remainder(); seekable {
		if _, err := input.File.Seek(end, io.SeekStart); err != nil {
			return err
		}
		return r.reverse(io.NewSectionReader(input.File, start, end-start), end-start)
	}
	most := memoryShare(r.env, tacMemory)
	held, err := io.ReadAll(io.LimitReader(input, int64(most)))
	if err != nil {
		return err
	}
	if len(held) < most {
		return r.reverse(bytes.NewReader(held), int64(len(held)))
	}
	scratch, err := scratchFile(r.env, "")
	if err != nil {
		return err
	}
	defer scratch.Close()
	size, err := io.Copy(scratch, io.MultiReader(bytes.NewReader(held), input))
	if err != nil {
		return err
	}
	return r.reverse(scratch, size)
}

// reverse reads backwards. It holds the part of a record that it has seen, and one more block.
func (r *reverser) reverse(source io.ReaderAt, unread int64) error {
	var held, spare []byte
	// The last matched bytes of held are a separator that has been found already.
	matched := 0
	for unread > 0 {
		r.env.CheckInterrupt()
		size := int(min(unread, int64(max(blockSize, len(held)))))
		unread -= int64(size)
		spare = append(slices.Grow(spare[:0], size+len(held))[:size], held...)
		if n, err := source.ReadAt(spare[:size], unread); n < size {
			return err
		}
		held, spare = spare, held
		for {
			start, end := r.lastSeparator(held[:len(held)-matched])
			if r.pattern != nil && r.pattern.Err() != nil {
				return regex.ErrLimit
			}
			if start < 0 {
				break
			}
			if r.before {
				end = start
			}
			r.env.Stdout.Bytes(held[end:])
			held, matched = held[:end], end-start
		}
	}
	r.env.Stdout.Bytes(held)
	return nil
}

func (r *reverser) lastSeparator(text []byte) (start, end int) {
	if r.pattern == nil {
		start = bytes.LastIndex(text, r.separator)
		return start, start + len(r.separator)
	}
	for start = len(text) - 1; start >= 0; start-- {
		r.env.CheckInterrupt()
		if match := r.pattern.FindAt(text[start:], 0); match != nil {
			return start, start + match[1]
		}
	}
	return -1, -1
}
