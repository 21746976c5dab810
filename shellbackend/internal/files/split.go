package files

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"strconv"
	"strings"
	"syscall"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/units"
	"github.com/computerfs/computerfs/internal/pure/wording"
	"github.com/computerfs/computerfs/shellbackend/internal/arguments"
)

var splitCommand = command.Command{
	Name: "split", Usage: "[OPTION]... [FILE [PREFIX]]", Run: split,
	Summary: "Cut a file into pieces named PREFIXaa, PREFIXab and so on. PREFIX is x unless given.",
}

// splitter does the work of split.
type splitter struct {
	pieces
	// way is the letter of the option that says how to cut, and amount is its number.
	way       byte
	amount    int64
	separator byte
	// For -n: how is "", "l" or "r", and only is the one piece to print, counting from 1.
	how  string
	only int64
}

func split(env *command.Env) error {
	s := splitter{pieces: pieces{env: env, alphabet: "abcdefghijklmnopqrstuvwxyz"}, amount: 1000, separator: '\n'}
	operands, err := env.Parse(s.options()...)
	if err = cmp.Or(err, arguments.Check(env, operands, 0, 2)); err != nil {
		return err
	}
	operands = append(operands, []string{"-", "x"}[len(operands):]...)
	input, err := env.Open(operands[0])
	if err != nil {
		return command.Errorf("cannot open %s for reading: %w", wording.Quote(operands[0]), err)
	}
	defer input.Close()
	if input.File != nil {
		if s.source, err = input.File.Stat(); err != nil {
			return err
		}
	}
	count := int64(0)
	if s.way == 'n' {
		count = s.amount
	}
	if err := s.prepare(operands[1], count); err != nil {
		return err
	}
	defer s.closeAll() //nolint:errcheck // only an interrupted command still has pieces open
	return cmp.Or(s.cut(input), s.closeAll())
}

func (s *splitter) options() []command.Option {
	way := func(spelling string, letter byte, what, help string) command.Option {
		return command.Func(spelling, func(text string) error { return s.setWay(letter, what, text) }, help)
	}
	digits := func(alphabet string) func(string) error {
		return func(start string) error { s.alphabet, s.start = alphabet, start; return nil }
	}
	const decimal, hexadecimal = "0123456789", "0123456789abcdef"
	return []command.Option{
		way("-l --lines=N", 'l', "lines", "put N lines in each piece (1000 unless given)"),
		way("-NUM", 'l', "lines", "as -l"),
		way("-b --bytes=SIZE", 'b', "bytes", "put SIZE bytes in each piece"),
		way("-C --line-bytes=SIZE", 'C', "bytes", "put whole lines, up to SIZE bytes, in each piece"),
		way("-n --number=CHUNKS", 'n', "chunks", "make N pieces; l/N keeps lines whole, r/N deals them, K/N prints one"),
		command.Count("-a --suffix-length=N", &s.width, "use N letters after PREFIX"),
		command.Func("-d", digits(decimal), "use digits, not letters"),
		command.Func("--numeric-suffixes[=FROM]", digits(decimal), "as -d, starting at FROM"),
		command.Func("-x", digits(hexadecimal), "use hexadecimal digits"),
		command.Func("--hex-suffixes[=FROM]", digits(hexadecimal), "as -x, starting at FROM"),
		command.Text("--additional-suffix=SUFFIX", &s.ending, "end each name with SUFFIX"),
		command.Text("--filter=SCRIPT", &s.filter, "send each piece to SCRIPT, with its name in $FILE"),
		command.Flag("-e --elide-empty-files", &s.skipEmpty, "with -n, make no empty piece"),
		command.Func("-t --separator=CHARACTER", func(text string) error {
			if text = strings.Replace(text, `\0`, "\x00", 1); len(text) != 1 {
				return command.Errorf("multi-character separator %s", wording.Cite(s.env, text))
			}
			s.separator = text[0]
			return nil
		}, "lines end in CHARACTER"),
		command.Flag("--verbose", &s.verbose, "name each piece"),
	}
}

func (s *splitter) setWay(letter byte, what, text string) (err error) {
	if s.way != 0 {
		return command.Usagef("cannot split in more than one way")
	}
	s.way = letter
	only, chosen := "", false
	if letter == 'n' {
		if strings.HasPrefix(text, "l/") || strings.HasPrefix(text, "r/") {
			s.how, text = text[:1], text[2:]
		}
		if first, count, found := strings.Cut(text, "/"); found {
			only, text, chosen = first, count, true
		}
	}
	if s.amount, err = units.Parse(text); errors.Is(err, units.ErrSyntax) {
		return command.Errorf("invalid number of %s: %s", what, wording.Cite(s.env, text))
	}
	if s.amount == 0 {
		return command.Errorf("invalid number of %s: %s: %w", what, wording.Cite(s.env, text), syscall.ERANGE)
	}
	if s.only, _ = strconv.ParseInt(only, 10, 64); chosen && (s.only < 1 || s.only > s.amount) {
		return command.Errorf("invalid chunk number: %s: %w", wording.Cite(s.env, only), syscall.ERANGE)
	}
	return nil
}

func (s *splitter) cut(input *command.Input) error {
	switch {
	case s.way == 'b':
		return s.cutBytes(bufio.NewReaderSize(input, transferSize))
	case s.way == 'C':
		return s.fillWithLines(input)
	case s.way != 'n':
		return s.cutLines(input)
	case s.how == "r":
		return s.deal(input)
	case !s.source.Mode.IsRegular():
		return command.Errorf("%s: cannot determine file size", wording.QuoteIfNeeded(input.Name))
	}
	return s.cutEvenly(bufio.NewReaderSize(input, transferSize))
}

func (s *splitter) cutBytes(input *bufio.Reader) error {
	for {
		if _, err := input.Peek(1); err != nil {
			return ignoreEOF(err)
		}
		out, err := s.next()
		if err == nil {
			_, err = io.CopyN(out, input, s.amount)
		}
		if err != nil {
			return ignoreEOF(err)
		}
	}
}

func ignoreEOF(err error) error {
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// eachLine calls use with each line and its separator.
func (s *splitter) eachLine(input io.Reader, use func(line []byte) error) error {
	var line []byte
	lines := command.NewLines(input, s.separator)
	for lines.Next() {
		line = append(line[:0], lines.Bytes()...)
		if lines.Terminated() {
			line = append(line, s.separator)
		}
		if err := use(line); err != nil {
			return err
		}
	}
	return lines.Err()
}

func (s *splitter) cutLines(input io.Reader) error {
	var out io.Writer
	var count int64
	return s.eachLine(input, func(line []byte) (err error) {
		if count++; (count-1)%s.amount == 0 {
			if out, err = s.next(); err != nil {
				return err
			}
		}
		_, err = out.Write(line)
		return err
	})
}

func (s *splitter) fillWithLines(input io.Reader) error {
	var out io.Writer
	var room int64
	return s.eachLine(input, func(line []byte) (err error) {
		for len(line) > 0 && err == nil {
			if int64(len(line)) > room {
				if out, err = s.next(); err != nil {
					return err
				}
				room = s.amount
			}
			part := min(room, int64(len(line)))
			_, err = out.Write(line[:part])
			line, room = line[part:], room-part
		}
		return err
	})
}

// chunk returns where a piece of -n goes. The index counts from 1.
func (s *splitter) chunk(index int64, open func() (io.Writer, error)) (io.Writer, error) {
	s.env.CheckInterrupt()
	switch s.only {
	case 0:
		return open()
	case index:
		return s.env.Stdout, nil
	}
	return io.Discard, nil
}

func (s *splitter) deal(input io.Reader) error {
	var outs []io.Writer
	add := func() error {
		out, err := s.chunk(int64(len(outs)+1), s.add)
		outs = append(outs, out)
		return err
	}
	var count int64
	err := s.eachLine(input, func(line []byte) error {
		if count++; count <= s.amount {
			if err := add(); err != nil {
				return err
			}
		}
		_, err := outs[(count-1)%s.amount].Write(line)
		return err
	})
	for ; err == nil && !s.skipEmpty && count < s.amount; count++ {
		_, err = s.chunk(count+1, s.next)
	}
	return err
}

func (s *splitter) cutEvenly(input *bufio.Reader) error {
	size, position := s.source.Size, int64(0)
	for index := int64(1); index <= s.amount; index++ {
		end := min(size, index*max(1, size/s.amount))
		if index == s.amount {
			end = size
		}
		s.env.CheckInterrupt()
		if end <= position && s.skipEmpty {
			continue
		}
		out, err := s.chunk(index, s.next)
		if err != nil {
			return err
		}
		if end > position {
			copied, err := s.copyChunk(out, input, end-position)
			position += copied
			if ignoreEOF(err) != nil {
				return err
			}
		}
	}
	return nil
}

// copyChunk copies length bytes, and with l/N the rest of the line in which they end.
func (s *splitter) copyChunk(out io.Writer, input *bufio.Reader, length int64) (int64, error) {
	if s.how == "" {
		return io.CopyN(out, input, length)
	}
	copied, err := io.CopyN(out, input, length-1)
	if err != nil {
		return copied, err
	}
	rest, readErr := input.ReadBytes(s.separator)
	_, err = out.Write(rest)
	return copied + int64(len(rest)), cmp.Or(err, readErr)
}
