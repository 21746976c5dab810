package text

import (
	"bytes"
	"strconv"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/ascii"
	"github.com/computerfs/computerfs/internal/pure/wording"
)

type catter struct {
	out                              *command.Output
	number, numberFilled, squeeze    bool
	showEnds, showTabs, showControls bool
	lineNumber                       int64
	midLine, afterEmpty, heldReturn  bool
}

func cat(env *command.Env) error {
	c := catter{out: env.Stdout}
	names, err := env.Parse(
		command.Do("-A --show-all", func() { c.showControls, c.showEnds, c.showTabs = true, true, true }, "-vET"),
		command.Flag("-b --number-nonblank", &c.numberFilled, "number the lines that are not empty"),
		command.Do("-e", func() { c.showControls, c.showEnds = true, true }, "-vE"),
		command.Flag("-E --show-ends", &c.showEnds, "end each line with $"),
		command.Flag("-n --number", &c.number, "number all lines"),
		command.Flag("-s --squeeze-blank", &c.squeeze, "print a run of empty lines as one"),
		command.Do("-t", func() { c.showControls, c.showTabs = true, true }, "-vT"),
		command.Flag("-T --show-tabs", &c.showTabs, "show tabs as ^I"),
		command.Implied("-u", "output never waits for more input"),
		command.Flag("-v --show-nonprinting", &c.showControls, "show other bytes with ^ and M-"),
	)
	if err != nil {
		return err
	}
	plain := c == catter{out: env.Stdout}
	err = env.EachInput(names, func(input *command.Input) error {
		if sameFile(env.Stdout.File(), input.File) {
			env.Stdout.Flush()
			if start, end, _ := input.Remainder(); start < end {
				env.Fail(command.Errorf("%s: input file is output file", wording.QuoteIfNeeded(input.Name)))
				return nil
			}
		}
		if plain {
			return copyAll(env.Stdout, input)
		}
		return eachBlock(input, c.decorate)
	})
	if c.heldReturn {
		c.out.Byte('\r')
	}
	return err
}

func (c *catter) decorate(block []byte) bool {
	for len(block) > 0 {
		text, rest, ended := bytes.Cut(block, []byte{'\n'})
		block = rest
		if !c.midLine {
			empty := len(text) == 0
			if empty && c.afterEmpty && c.squeeze {
				continue
			}
			c.afterEmpty = empty
			if c.numberFilled && !empty || c.number && !c.numberFilled {
				c.writeNumber()
			}
		}
		c.writeText(text)
		c.midLine = !ended
		if ended {
			c.endLine()
		}
	}
	return true
}

func (c *catter) writeNumber() {
	var room [20]byte
	c.lineNumber++
	digits := strconv.AppendInt(room[:0], c.lineNumber, 10)
	writeRepeated(c.out, ' ', 6-len(digits))
	for _, digit := range digits {
		c.out.Byte(digit)
	}
	c.out.Byte('\t')
}

func (c *catter) writeText(text []byte) {
	if len(text) == 0 {
		return
	}
	if c.heldReturn {
		c.out.Byte('\r')
	}
	// -E shows a carriage return as ^M only if a newline comes next.
	if c.heldReturn = c.showEnds && !c.showControls && text[len(text)-1] == '\r'; c.heldReturn {
		text = text[:len(text)-1]
	}
	if !c.showTabs && !c.showControls {
		c.out.Bytes(text)
		return
	}
	for _, b := range text {
		if b == '\t' && !c.showTabs || b != '\t' && !c.showControls {
			c.out.Byte(b)
			continue
		}
		if b >= 0x80 {
			c.out.Text("M-")
			b -= 0x80
		}
		if !ascii.IsPrint(b) {
			c.out.Byte('^')
			b ^= 0x40
		}
		c.out.Byte(b)
	}
}

func (c *catter) endLine() {
	if c.heldReturn {
		c.out.Text("^M")
		c.heldReturn = false
	}
	if c.showEnds {
		c.out.Byte('$')
	}
	c.out.Byte('\n')
}
