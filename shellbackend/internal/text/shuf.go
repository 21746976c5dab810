package text

import (
	"bufio"
	"cmp"
	"errors"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/wording"
	"github.com/computerfs/computerfs/shellbackend/internal/arguments"
)

type shuffler struct {
	// choose returns a number below its argument.
	choose    func(choices uint64) (uint64, error)
	wanted    int
	repeat    bool
	delimiter byte
	// The things to choose from are lines, or if ranged the size numbers from first on.
	lines       []string
	ranged      bool
	first, size uint64
}

func shuf(env *command.Env) error {
	s := shuffler{wanted: math.MaxInt}
	var echo bool
	var output, source string
	operands, err := env.Parse(
		command.Flag("-e --echo", &echo, "the operands are the lines"),
		command.Func("-i --input-range=LOW-HIGH", func(value string) error { return s.setRange(env, value) },
			"these numbers are the lines"),
		command.Func("-n --head-count=N", func(text string) error {
			count, err := strconv.ParseUint(strings.TrimPrefix(text, "+"), 10, 63)
			if err != nil && !errors.Is(err, strconv.ErrRange) {
				return command.Errorf("invalid line count: %s", wording.Cite(env, text))
			}
			s.wanted = int(min(uint64(s.wanted), count)) // of several, the least counts
			return nil
		}, "print at most N lines"),
		command.Text("-o --output=FILE", &output, "write to FILE, which may be the input"),
		command.Text("--random-source=FILE", &source, "take random bytes from FILE"),
		command.Flag("-r --repeat", &s.repeat, "a line may be chosen again"),
		zeroOption(&s.delimiter),
	)
	s.choose = func(choices uint64) (uint64, error) { return rand.Uint64N(choices), nil }
	if err == nil && source != "" {
		input, err := env.Open(source)
		if err != nil {
			return err
		}
		defer input.Close()
		s.choose = (&dice{source: bufio.NewReader(input), name: wording.Cite(env, source)}).roll
	}
	switch {
	case err != nil:
	case echo && s.ranged:
		err = command.Usagef("cannot combine -e and -i options")
	case echo:
		s.lines, s.size = operands, uint64(len(operands))
	case s.ranged:
		err = arguments.Check(env, operands, 0, 0)
	default:
		if err = arguments.Check(env, operands, 0, 1); err == nil && s.wanted > 0 {
			err = s.read(env, arguments.OrStdin(operands)[0])
		}
	}
	if err != nil {
		return err
	}
	return writeTo(env, output, s.print)
}

func (s *shuffler) setRange(env *command.Env, value string) error {
	low, high, _ := strings.Cut(value, "-")
	first, lowErr := strconv.ParseUint(low, 10, 63)
	last, highErr := strconv.ParseUint(high, 10, 63)
	if cmp.Or(lowErr, highErr) != nil || last+1 < first {
		return command.Errorf("invalid input range: %s", wording.Cite(env, value))
	}
	s.ranged, s.first, s.size = true, first, last+1-first
	return nil
}

// read keeps a fair sample that is no larger than what will be printed.
func (s *shuffler) read(env *command.Env, name string) error {
	input, err := env.Open(name)
	if err != nil {
		return err
	}
	defer input.Close()
	// GNU's shuf samples in these cases alone, and one --random-source must give its order.
	start, end, seekable := input.Remainder()
	sampling := !s.repeat && (!seekable || end-start > 8<<20)
	lines := command.NewLines(input, s.delimiter)
	for seen := 1; ; seen++ {
		place := uint64(len(s.lines))
		if sampling && seen > s.wanted {
			if place, err = s.choose(uint64(seen)); err != nil {
				return err
			}
		}
		switch {
		case !lines.Next():
			s.size = uint64(len(s.lines))
			return lines.Err()
		case !sampling || seen <= s.wanted:
			s.lines = append(s.lines, string(lines.Bytes()))
		case place < uint64(s.wanted):
			s.lines[place] = string(lines.Bytes())
		}
	}
}

func (s *shuffler) print(out *command.Output) error {
	if s.repeat && s.size == 0 && s.wanted > 0 {
		return errors.New("no lines to repeat")
	}
	// A range is shuffled without being spelled out: moved holds the places that have changed,
	// each counted from 1.
	moved := map[uint64]uint64{}
	for left, next := s.wanted, uint64(0); left > 0 && next < s.size; left-- {
		place, err := s.choose(s.size - next)
		if err != nil {
			return err
		}
		place += next
		if s.ranged {
			out.Text(strconv.FormatUint(s.first+cmp.Or(moved[place], place+1)-1, 10))
		} else {
			out.Text(s.lines[place])
		}
		out.Byte(s.delimiter)
		if s.repeat {
			continue
		}
		if s.ranged {
			moved[place] = cmp.Or(moved[next], next+1)
			delete(moved, next)
		} else {
			s.lines[place] = s.lines[next]
		}
		next++
	}
	return nil
}

// dice turns the bytes of --random-source into fair choices, and wastes none of their chance.
type dice struct {
	source *bufio.Reader
	name   string
	// value is what is left of the bytes read. It is equally likely to be any number up to most.
	value, most uint64
}

func (d *dice) roll(choices uint64) (uint64, error) {
	for {
		for d.most < choices-1 {
			next, err := d.source.ReadByte()
			if err != nil {
				return 0, command.Errorf("%s: end of file", d.name)
			}
			d.value, d.most = d.value<<8|uint64(next), d.most<<8|0xff
		}
		spare := d.most - (choices - 1)
		choice, unfair := d.value%choices, spare%choices
		if d.value <= d.most-unfair {
			d.value, d.most = d.value/choices, spare/choices
			return choice, nil
		}
		d.value, d.most = choice, unfair-1
	}
}
