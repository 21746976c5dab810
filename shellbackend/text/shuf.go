package text

import (
	"cmp"
	"errors"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/command"
)

type shuffler struct {
	random    *rand.Rand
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
		numberOption(env, "-n --head-count=N", &s.wanted, 0, math.MaxInt, "invalid line count",
			"print at most N lines"),
		command.Text("-o --output=FILE", &output, "write to FILE, which may be the input"),
		command.Text("--random-source=FILE", &source, "take the seed from FILE"),
		command.Flag("-r --repeat", &s.repeat, "a line may be chosen again"),
		zeroOption(&s.delimiter),
	)
	if err == nil {
		s.random, err = newRandom(env, source)
	}
	switch {
	case err != nil:
	case echo && s.ranged:
		err = command.Usagef("cannot combine -e and -i options")
	case echo:
		s.lines, s.size = operands, uint64(len(operands))
	case s.ranged:
		err = atMostOperands(env, operands, 0)
	default:
		if err = atMostOperands(env, operands, 1); err == nil && s.wanted > 0 {
			err = s.read(env, orStdin(operands)[0])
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
		return command.Errorf("invalid input range: %s", env.Cite(value))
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
	lines := command.NewLines(input, s.delimiter)
	for seen := 1; lines.Next(); seen++ {
		if s.repeat || seen <= s.wanted {
			s.lines = append(s.lines, string(lines.Bytes()))
		} else if place := s.random.IntN(seen); place < s.wanted {
			s.lines[place] = string(lines.Bytes())
		}
	}
	s.size = uint64(len(s.lines))
	return lines.Err()
}

func (s *shuffler) print(out *command.Output) error {
	if s.repeat && s.size == 0 && s.wanted > 0 {
		return errors.New("no lines to repeat")
	}
	// A range is shuffled without being spelled out: moved holds the places that have changed.
	moved := map[uint64]uint64{}
	for left, size := s.wanted, s.size; left > 0 && size > 0; left-- {
		place := s.random.Uint64N(size)
		if s.ranged {
			out.Text(strconv.FormatUint(s.first+cmp.Or(moved[place], place), 10))
		} else {
			out.Text(s.lines[place])
		}
		if out.Byte(s.delimiter); s.repeat {
			continue
		}
		if size--; s.ranged {
			moved[place] = cmp.Or(moved[size], size)
			delete(moved, size)
		} else {
			s.lines[place] = s.lines[size]
		}
	}
	return nil
}
