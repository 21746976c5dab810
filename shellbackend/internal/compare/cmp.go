package compare

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/units"
)

const blockSize = 64 << 10

type byteComparison struct {
	env                        *command.Env
	printBytes, listAll, quiet bool
	skips                      [2]int64
	limit                      int64

	names   [2]string
	readers [2]*bufio.Reader
	// longest is the most bytes that can be compared, which sets the width of -l's numbers.
	longest int64
}

func parseSize(option, text string, target *int64) (err error) {
	if number, err := strconv.ParseUint(text, 0, 63); err == nil {
		*target = int64(number)
		return nil
	}
	if *target, err = units.Parse(text); err != nil {
		return command.Usagef("invalid %s value '%s'", option, text)
	}
	return nil
}

func (c *byteComparison) setSkips(values ...string) error {
	for i, value := range values {
		if err := parseSize("--ignore-initial", value, &c.skips[i]); err != nil {
			return err
		}
	}
	return nil
}

func (c *byteComparison) parse() error {
	operands, err := c.env.Parse(
		command.Flag("-b --print-bytes", &c.printBytes, "show the bytes that differ"),
		command.Func("-i --ignore-initial=SKIP", func(value string) error {
			if first, second, both := strings.Cut(value, ":"); both {
				return c.setSkips(first, second)
			}
			return c.setSkips(value, value)
		}, "start after SKIP bytes, or SKIP1:SKIP2"),
		command.Flag("-l --verbose", &c.listAll, "list every byte that differs"),
		command.Func("-n --bytes=LIMIT", func(value string) error { return parseSize("--bytes", value, &c.limit) },
			"stop after LIMIT bytes"),
		command.Flag("-s --quiet --silent", &c.quiet, "only set the status"),
	)
	if err != nil {
		return err
	}
	if c.listAll && c.quiet {
		return command.Usagef("options -l and -s are incompatible")
	}
	if err := checkOperands(c.env, operands, 1, 4); err != nil {
		return err
	}
	c.names[1] = "-"
	return c.setSkips(operands[copy(c.names[:], operands):]...)
}

func runCmp(env *command.Env) error {
	c := byteComparison{env: env, limit: math.MaxInt64}
	if err := c.parse(); err != nil {
		return pointToHelp(env, err)
	}
	c.longest = c.limit
	for i, name := range c.names {
		input, err := env.Open(name)
		if err != nil && c.quiet {
			return command.Exit(statusTrouble)
		}
		if err != nil {
			return err
		}
		defer input.Close()
		if input.File != nil {
			if attr, err := input.File.Stat(); err == nil && attr.Mode.IsRegular() {
				c.longest = min(c.longest, max(attr.Size-c.skips[i], 0))
			}
		}
		c.readers[i] = bufio.NewReaderSize(input, blockSize)
		if _, err := io.CopyN(io.Discard, c.readers[i], c.skips[i]); err != nil && !errors.Is(err, io.EOF) {
			return err
		}
	}
	if c.names[0] == c.names[1] && c.skips[0] == c.skips[1] {
		return nil
	}
	return c.compare()
}

// nextBlocks returns what each reader has at hand, which is nothing only at its end.
func nextBlocks(readers [2]*bufio.Reader) (blocks [2][]byte, err error) {
	for i, reader := range readers {
		if _, err := reader.Peek(1); err != nil && !errors.Is(err, io.EOF) {
			return blocks, err
		}
		blocks[i], _ = reader.Peek(reader.Buffered()) // it is all there
	}
	return blocks, nil
}

func discard(readers [2]*bufio.Reader, count int) {
	for _, reader := range readers {
		_, _ = reader.Discard(count) // it has been peeked at
	}
}

func (c *byteComparison) compare() error {
	var done, lines int64
	last := byte('\n')
	for done < c.limit {
		blocks, err := nextBlocks(c.readers)
		if err != nil {
			return err
		}
		count := int(min(int64(min(len(blocks[0]), len(blocks[1]))), c.limit-done))
		if count == 0 {
			if len(blocks[0]) != len(blocks[1]) {
				c.reportEnd(c.names[min(len(blocks[0]), 1)], done, lines, last)
			}
			return nil
		}
		a, b := blocks[0][:count], blocks[1][:count]
		for i, same := 0, bytes.Equal(a, b); !same && i < count; i++ {
			if a[i] == b[i] {
				continue
			}
			c.env.Status = statusDifferent
			if !c.listAll {
				c.reportFirst(done+int64(i)+1, lines+int64(bytes.Count(a[:i], []byte("\n")))+1, a[i], b[i])
				return nil
			}
			c.list(done+int64(i)+1, a[i], b[i])
		}
		done, lines, last = done+int64(count), lines+int64(bytes.Count(a, []byte("\n"))), a[count-1]
		discard(c.readers, count)
	}
	return nil
}

func (c *byteComparison) reportEnd(name string, done, lines int64, last byte) {
	c.env.Status = statusDifferent
	switch {
	case c.quiet:
	case done == 0:
		c.env.Warnf("EOF on %s which is empty", name)
	case c.listAll:
		c.env.Warnf("EOF on %s after byte %d", name, done)
	case last == '\n':
		c.env.Warnf("EOF on %s after byte %d, line %d", name, done, lines)
	default:
		c.env.Warnf("EOF on %s after byte %d, in line %d", name, done, lines+1)
	}
}

func (c *byteComparison) reportFirst(position, line int64, a, b byte) {
	switch {
	case c.quiet:
	case c.printBytes:
		c.env.Stdout.Printf("%s %s differ: byte %d, line %d is %3o %s %3o %s\n",
			c.names[0], c.names[1], position, line, a, visible(a), b, visible(b))
	case c.env.ByteLocale():
		c.env.Stdout.Printf("%s %s differ: char %d, line %d\n", c.names[0], c.names[1], position, line)
	default:
		c.env.Stdout.Printf("%s %s differ: byte %d, line %d\n", c.names[0], c.names[1], position, line)
	}
}

func (c *byteComparison) list(position int64, a, b byte) {
	width := len(strconv.FormatInt(c.longest, 10))
	if c.printBytes {
		c.env.Stdout.Printf("%*d %3o %-4s %3o %s\n", width, position, a, visible(a), b, visible(b))
	} else {
		c.env.Stdout.Printf("%*d %3o %3o\n", width, position, a, b)
	}
}

func visible(c byte) string {
	switch {
	case c >= 128:
		return "M-" + visible(c-128)
	case c < ' ' || c == 127:
		return "^" + string(rune(c^64))
	}
	return string(rune(c))
}
