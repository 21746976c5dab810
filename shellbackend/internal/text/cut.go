package text

import (
	"bytes"
	"cmp"
	"io"

	"github.com/computerfs/computerfs/command"
)

type cutter struct {
	out                    *command.Output
	spans                  []span
	byField, onlyDelimited bool
	separator, joiner      []byte
	delimiter              byte
}

func cut(env *command.Env) error {
	c := cutter{out: env.Stdout}
	var positions, fields []string
	var complement bool
	names, err := env.Parse(
		command.List("-b --bytes=LIST", &positions, "keep these bytes: N, N-, N-M or -M, with commas between"),
		command.List("-c --characters=LIST", &positions, "the same as -b"),
		command.Func("-d --delimiter=BYTE", func(value string) error {
			c.separator = []byte(cmp.Or(value, "\x00"))
			if len(value) > 1 {
				return command.Usagef("the delimiter must be a single character")
			}
			return nil
		}, "fields are split at BYTE, not tab"),
		command.List("-f --fields=LIST", &fields, "keep these fields"),
		command.Implied("-n", "bytes are always counted, as in GNU's"),
		command.Flag("--complement", &complement, "keep what the list does not name"),
		command.Flag("-s --only-delimited", &c.onlyDelimited, "drop lines that have no delimiter"),
		command.Func("--output-delimiter=STRING", func(value string) error {
			c.joiner = []byte(cmp.Or(value, "\x00"))
			return nil
		}, "join what is kept with STRING"),
		zeroOption(&c.delimiter),
	)
	if err != nil {
		return err
	}
	if err := c.choose(env, positions, fields); err != nil {
		return err
	}
	if complement {
		c.spans = complementSpans(c.spans)
	}
	switch {
	case !c.byField:
		return eachLine(env, names, c.delimiter, c.cutBytes)
	case c.separator[0] != c.delimiter:
		return eachLine(env, names, c.delimiter, c.cutFields)
	}
	// When lines are the fields, a whole file is one record.
	return env.EachInput(names, func(input *command.Input) error {
		record, err := io.ReadAll(input)
		if len(record) > 0 {
			c.cutFields(bytes.TrimSuffix(record, c.separator), true)
		}
		return err
	})
}

func (c *cutter) choose(env *command.Env, positions, fields []string) (err error) {
	switch c.byField = len(fields) > 0; {
	case len(positions)+len(fields) > 1:
		return command.Usagef("only one list may be specified")
	case c.byField:
		if c.separator == nil {
			c.separator = []byte{'\t'}
		}
		if c.joiner == nil {
			c.joiner = c.separator
		}
		c.spans, err = parseRanges(env, fields[0], fieldWords)
	case len(positions) == 0:
		return command.Usagef("you must specify a list of bytes, characters, or fields")
	case c.separator != nil:
		return command.Usagef("an input delimiter may be specified only when operating on fields")
	case c.onlyDelimited:
		return command.Usagef("suppressing non-delimited lines makes sense\n\tonly when operating on fields")
	default:
		c.spans, err = parseRanges(env, positions[0], positionWords)
	}
	return err
}

func (c *cutter) cutBytes(line []byte, _ bool) {
	for i, kept := range c.spans {
		if kept.first >= len(line) {
			break
		}
		if i > 0 {
			c.out.Bytes(c.joiner)
		}
		c.out.Bytes(line[kept.first:min(kept.end, len(line))])
	}
	c.out.Byte(c.delimiter)
}

func (c *cutter) cutFields(line []byte, _ bool) {
	end := bytes.IndexByte(line, c.separator[0])
	if end < 0 {
		if !c.onlyDelimited {
			c.out.Bytes(line)
			c.out.Byte(c.delimiter)
		}
		return
	}
	var joiner []byte
	for field, spans := 0, c.spans; len(spans) > 0; field++ {
		if field >= spans[0].first {
			c.out.Bytes(joiner)
			c.out.Bytes(line[:end])
			joiner = c.joiner
		}
		if field+1 == spans[0].end {
			spans = spans[1:]
		}
		if end == len(line) {
			break
		}
		line = line[end+1:]
		if end = bytes.IndexByte(line, c.separator[0]); end < 0 {
			end = len(line)
		}
	}
	c.out.Byte(c.delimiter)
}
