package system

import (
	"cmp"
	"errors"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/wording"
	"github.com/computerfs/computerfs/shellbackend/internal/arguments"
)

var sleepCommand = command.Command{
	Name: "sleep", Usage: "NUMBER[smhd]...", Summary: "Wait for the sum of the given times.", Run: sleep,
}

func sleep(env *command.Env) error {
	operands, err := env.Parse()
	if err != nil || len(operands) == 0 {
		return cmp.Or(err, arguments.ErrMissing)
	}
	total := 0.0
	for _, text := range operands {
		seconds, err := parseInterval(env, text)
		if err != nil {
			return err
		}
		total += seconds
	}
	select {
	case <-time.After(durationOf(total)):
		return nil
	case <-env.Context.Done():
		return env.Context.Err()
	}
}

func parseInterval(env *command.Env, text string) (seconds float64, err error) {
	number, unit := strings.TrimLeft(text, " "), 1.0
	if at := strings.IndexAny(number, "smhd"); at >= 0 && at == len(number)-1 {
		number, unit = number[:at], [...]float64{1, 60, 3600, 86400}[strings.IndexByte("smhd", number[at])]
	}
	seconds, err = strconv.ParseFloat(number, 64)
	if err != nil && !errors.Is(err, strconv.ErrRange) || !(seconds >= 0) {
		return 0, command.Usagef("invalid time interval %s", wording.Cite(env, text))
	}
	return seconds * unit, nil
}

// durationOf takes anything over a century as a century, which a Duration can hold.
func durationOf(seconds float64) time.Duration {
	const century = 100 * 365 * 86400
	return time.Duration(math.Ceil(min(seconds, century) * float64(time.Second)))
}
