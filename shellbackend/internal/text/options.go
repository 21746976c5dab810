package text

import (
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/wording"
	"github.com/computerfs/computerfs/shellbackend/internal/cformat"
)

// maxWidth bounds a width that a script chooses.
const maxWidth = cformat.MaxWidth

func zeroOption(delimiter *byte) command.Option {
	*delimiter = '\n'
	return command.Set("-z --zero-terminated", delimiter, 0, "lines end in NUL")
}

// numberOption takes a decimal number from least to most, and otherwise fails with complaint.
func numberOption(
	env *command.Env, spelling string, target *int, least, most int, complaint, help string,
) command.Option {
	return command.Func(spelling, func(value string) error {
		number, err := strconv.Atoi(strings.TrimLeft(value, " \t"))
		switch {
		case errors.Is(err, strconv.ErrSyntax) || number < 0 && least >= 0:
			return command.Errorf("%s: %s", complaint, wording.Cite(env, value))
		case number < least || number > most:
			return command.Errorf("%s: %s: Numerical result out of range", complaint, wording.Cite(env, value))
		}
		*target = number
		return nil
	}, help)
}

// cutNumber splits the leading digits off text. A huge number saturates, with room to add to it.
func cutNumber(text string) (number int, rest string, found bool) {
	end := skipDigits(text, 0)
	number, _ = strconv.Atoi(text[:end])
	return min(number, math.MaxInt/4), text[end:], end > 0
}

// parseTab reads the -t of sort and join.
func parseTab(env *command.Env, value string) ([]byte, error) {
	switch {
	case value == `\0`:
		return []byte{0}, nil
	case value == "":
		return nil, errors.New("empty tab")
	case len(value) > 1:
		return nil, command.Errorf("multi-character tab %s", wording.Cite(env, value))
	}
	return []byte(value), nil
}
