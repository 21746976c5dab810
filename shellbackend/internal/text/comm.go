package text

import (
	"bytes"
	"cmp"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/shellbackend/internal/arguments"
)

type commSide struct {
	lines          *command.Lines
	line, previous []byte
	ended          bool
}

type comparer struct {
	env       *command.Env
	check     orderCheck
	sides     [2]commSide
	hidden    [3]bool
	totals    [3]int64
	separator string
	delimiter byte
}

func comm(env *command.Env) error {
	c := comparer{env: env, separator: "\t"}
	var total bool
	names, err := env.Parse(append(c.check.options(),
		command.Flag("-1", &c.hidden[0], "hide the lines that only FILE1 has"),
		command.Flag("-2", &c.hidden[1], "hide the lines that only FILE2 has"),
		command.Flag("-3", &c.hidden[2], "hide the lines that both have"),
		command.Text("--output-delimiter=STRING", &c.separator, "put STRING between columns"),
		command.Flag("--total", &total, "end with the three counts"),
		zeroOption(&c.delimiter),
	)...)
	if err := cmp.Or(err, arguments.Check(env, names, 2, 2)); err != nil {
		return err
	}
	c.separator = cmp.Or(c.separator, "\x00")
	for side, name := range names {
		input, err := env.Open(name)
		if err != nil {
			return err
		}
		defer input.Close()
		c.sides[side].lines = command.NewLines(input, c.delimiter)
		if err := c.advance(side); err != nil {
			return err
		}
	}
	for !c.sides[0].ended || !c.sides[1].ended {
		if err := c.step(); err != nil {
			return err
		}
	}
	if total {
		env.Stdout.Printf("%d%s%d%[2]s%[4]d%[2]stotal%[5]c", c.totals[0], c.separator, c.totals[1], c.totals[2], c.delimiter)
	}
	return c.check.verdict()
}

func (c *comparer) step() error {
	left, right := &c.sides[0], &c.sides[1]
	switch difference := bytes.Compare(left.line, right.line); {
	case right.ended || !left.ended && difference < 0:
		c.print(0, left.line)
		return c.advance(0)
	case left.ended || difference > 0:
		c.print(1, right.line)
		return c.advance(1)
	}
	c.print(2, left.line)
	if err := c.advance(0); err != nil {
		return err
	}
	return c.advance(1)
}

func (c *comparer) print(column int, line []byte) {
	c.totals[column]++
	c.check.unpaired = c.check.unpaired || column < 2
	if c.hidden[column] {
		return
	}
	for _, hidden := range c.hidden[:column] {
		if !hidden {
			c.env.Stdout.Text(c.separator)
		}
	}
	c.env.Stdout.Bytes(line)
	c.env.Stdout.Byte(c.delimiter)
}

// advance reads a line. At the end it checks the last two again, since a line may be unpaired by now.
func (c *comparer) advance(side int) error {
	s := &c.sides[side]
	if s.ended = !s.lines.Next(); !s.ended {
		s.previous, s.line = s.line, append(s.previous[:0], s.lines.Bytes()...)
	} else if err := s.lines.Err(); err != nil {
		return err
	}
	if c.check.applies(side) && bytes.Compare(s.previous, s.line) > 0 {
		return c.check.report(c.env, side, command.Errorf("file %d is not in sorted order", side+1))
	}
	return nil
}
