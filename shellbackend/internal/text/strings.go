package text

import (
	"math"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/ascii"
	"github.com/computerfs/computerfs/internal/pure/wording"
	"github.com/computerfs/computerfs/shellbackend/internal/arguments"
)

type stringFinder struct {
	out                        *command.Output
	shortest                   int
	radix, encoding, separator string
	showName, allSpace         bool

	name string
	// held is the start of a string that is not yet long enough. length counts all of it.
	held   []byte
	length int
	offset int64
}

func findStrings(env *command.Env) error {
	s := stringFinder{out: env.Stdout, shortest: 4, encoding: "s", separator: "\n"}
	oneOf := func(target *string, letters string) func(string) error {
		return func(value string) error {
			*target = value
			if len(value) != 1 || !strings.Contains(letters, value) {
				return command.Usagef("%s is not one of the letters %s", wording.Quote(value), letters)
			}
			return nil
		}
	}
	names, err := env.Parse(
		command.Implied("-a --all", "the whole file is always read"),
		command.Flag("-f --print-file-name", &s.showName, "put the file's name before each string"),
		numberOption(env, "-n -NUM --bytes=N", &s.shortest, 1, math.MaxInt, "invalid minimum string length",
			"a string has at least N characters, not 4"),
		command.Func("-t --radix=o|d|x", oneOf(&s.radix, "odx"), "put its offset before each string"),
		command.Set("-o", &s.radix, "o", "-t o"),
		command.Flag("-w --include-all-whitespace", &s.allSpace, "newlines do not end a string"),
		command.Func("-e --encoding=LETTER", oneOf(&s.encoding, "sSblBL"),
			"s: 7 bits, S: 8, b or l: 16 (big or little end first), B or L: 32"),
		command.Text("-s --output-separator=STRING", &s.separator, "end each string with STRING"),
	)
	if err != nil {
		return err
	}
	for _, name := range arguments.OrStdin(names) {
		if _, err := env.FS.Stat(name); name != "-" && err != nil {
			env.Fail(command.Errorf("'%s': No such file", name))
		} else if err := env.EachInput([]string{name}, s.scan); err != nil {
			return err
		}
	}
	return nil
}

func (s *stringFinder) scan(input *command.Input) error {
	if s.name, s.offset = input.Name, 0; s.name == "-" {
		s.name = "{standard input}"
	}
	size := []int{1, 1, 2, 2, 4, 4}[strings.Index("sSblBL", s.encoding)]
	bigEndian := s.encoding == "b" || s.encoding == "B"
	var unit uint32
	filled := 0
	err := eachBlock(input, func(block []byte) bool {
		for _, c := range block {
			s.offset++
			if bigEndian {
				unit = unit<<8 | uint32(c)
			} else {
				unit = unit>>8 | uint32(c)<<(8*(size-1))
			}
			if filled++; filled < size {
				continue
			}
			// After a unit that is not text, the next may start at any byte.
			filled--
			if s.isText(unit & (1<<(8*size) - 1)) {
				s.add(byte(unit), size)
				filled = 0
			} else {
				s.end()
			}
		}
		return true
	})
	s.end()
	return err
}

func (s *stringFinder) isText(unit uint32) bool {
	c := byte(unit)
	isSpace := c == '\t' || s.allSpace && ascii.IsSpace(c)
	return unit < 256 && (ascii.IsPrint(c) || isSpace || c >= 0x80 && s.encoding == "S")
}

func (s *stringFinder) add(c byte, size int) {
	if s.length++; s.length > s.shortest {
		s.out.Byte(c)
		return
	}
	s.held = append(s.held, c)
	if s.length < s.shortest {
		return
	}
	if s.showName {
		s.out.Text(s.name + ": ")
	}
	if s.radix != "" {
		s.out.Printf("%7"+s.radix+" ", s.offset-int64(size*s.length))
	}
	s.out.Bytes(s.held)
}

func (s *stringFinder) end() {
	if s.length >= s.shortest {
		s.out.Text(s.separator)
	}
	s.held, s.length = s.held[:0], 0
}
