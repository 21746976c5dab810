package text

import (
	"cmp"
	"errors"
	"io"
	"math"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/charset"
	"github.com/computerfs/computerfs/shellbackend/internal/arguments"
)

type converter struct {
	out      *command.Output
	from, to string
	encoder  *charset.Codec
	// Both discard (-c) and ignore (//IGNORE) drop characters, but the second then fails.
	discard, ignore, transliterate bool
	encoded                        []byte
}

func iconv(env *command.Env) error {
	var c converter
	var output string
	var list bool
	names, err := env.Parse(
		command.Text("-f --from-code=NAME", &c.from, "the input's encoding"),
		command.Text("-t --to-code=NAME", &c.to, "the output's, perhaps with //TRANSLIT or //IGNORE"),
		command.Flag("-c", &c.discard, "drop what cannot be converted"),
		command.Flag("-l --list", &list, "list the encodings"),
		command.Text("-o --output=FILE", &output, "write to FILE, which may be an input"),
		command.Implied("-s --silent", "there are no warnings"),
	)
	if err != nil {
		return err
	}
	if list {
		env.Stdout.Line(strings.Join(charset.Names(), "//\n") + "//")
		return nil
	}
	if err := c.resolve(env); err != nil {
		return err
	}
	if output == "" || output == "-" {
		c.out = env.Stdout
		return c.convertAll(env, names)
	}
	// The output may be an input, so it is replaced only once all has been converted.
	scratch, err := scratchFile(env, "")
	if err != nil {
		return err
	}
	defer scratch.Close()
	c.out = env.NewOutput(scratch)
	if err := c.convertAll(env, names); err != nil {
		return err
	}
	c.out.Flush()
	return writeTo(env, output, func(out *command.Output) error {
		return copyAll(out, io.NewSectionReader(scratch, 0, math.MaxInt64))
	})
}

func (c *converter) resolve(env *command.Env) error {
	locale := "ASCII"
	if !env.ByteLocale() {
		locale = "UTF-8"
	}
	from, _, _ := strings.Cut(c.from, "/")
	to, suffixes, _ := strings.Cut(c.to, "/")
	suffixes = strings.ToUpper(suffixes)
	c.ignore, c.transliterate = strings.Contains(suffixes, "IGNORE"), strings.Contains(suffixes, "TRANSLIT")
	c.from, c.encoder = cmp.Or(from, locale), charset.Open(cmp.Or(to, locale))
	const advice = "\nTry `iconv --help' or `iconv --usage' for more information."
	switch readable := charset.Open(c.from) != nil; {
	case !readable && c.encoder == nil:
		return command.Errorf("conversions from `%s' and to `%s' are not supported"+advice, from, c.to)
	case !readable:
		return command.Errorf("conversion from `%s' is not supported"+advice, from)
	case c.encoder == nil:
		return command.Errorf("conversion to `%s' is not supported"+advice, c.to)
	}
	return nil
}

func (c *converter) convertAll(env *command.Env, names []string) error {
	for _, name := range arguments.OrStdin(names) {
		if input, err := env.Open(name); err != nil {
			env.Fail(command.Errorf("cannot open input file `%s': %w", name, err))
		} else if err := c.convert(input); err != nil {
			return err
		}
	}
	return nil
}

func (c *converter) convert(input *command.Input) error {
	defer input.Close()
	decoder := charset.Open(c.from)
	var held []byte
	var position int64
	illegal := false
	err := eachBlock(input, func(block []byte) bool {
		held = append(held, block...)
		text := held
		for len(text) > 0 {
			r, size := decoder.Decode(text)
			if size == 0 {
				break
			}
			if illegal = !c.write(r) && !c.discard || illegal; illegal && !c.ignore {
				return false
			}
			text, position = text[size:], position+int64(size)
		}
		held = held[:copy(held, text)]
		return true
	})
	if illegal {
		return command.Errorf("illegal input sequence at position %d", position)
	}
	if err == nil && len(held) > 0 {
		return errors.New("incomplete character or shift sequence at end of buffer")
	}
	return err
}

func (c *converter) write(r rune) (written bool) {
	if r < 0 {
		return r == charset.Mark
	}
	if c.encoded, written = c.encoder.Encode(c.encoded[:0], r); !written && c.transliterate {
		for _, plain := range charset.Transliterate(r) {
			c.encoded, _ = c.encoder.Encode(c.encoded, plain) // every encoding has ASCII
		}
		written = true
	}
	c.out.Bytes(c.encoded)
	return written
}
