package text

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/wording"
)

const tabStopsHelp = "a stop every N columns, or a list of stops that may end in /N or +N"

// tabStops is the -t of expand and unexpand.
type tabStops struct {
	listed []int
	// After the list, stops are at multiples of every (/N), or every so many columns on (+N).
	every    int
	relative bool
}

func (t *tabStops) add(env *command.Env, list string) error {
	for entry := range strings.FieldsSeq(strings.ReplaceAll(list, ",", " ")) {
		digits := strings.TrimLeft(entry, "/+")
		stop, rest, _ := cutNumber(digits)
		switch {
		case rest != "":
			return command.Errorf("tab size contains invalid character(s): %s", wording.Cite(env, rest))
		case stop > maxWidth:
			return command.Errorf("tab stop is too large %s", wording.Cite(env, digits))
		case digits != entry:
			t.every, t.relative = stop, entry[0] == '+'
		case stop == 0:
			return errors.New("tab size cannot be 0")
		case len(t.listed) > 0 && stop <= t.listed[len(t.listed)-1]:
			return errors.New("tab sizes must be ascending")
		default:
			t.listed = append(t.listed, stop)
		}
	}
	return nil
}

// next returns the first stop after column, if there is one.
func (t *tabStops) next(column int) (stop int, found bool) {
	every, origin := cmp.Or(t.every, 8), 0
	switch i, _ := slices.BinarySearch(t.listed, column+1); {
	case i < len(t.listed):
		return t.listed[i], true
	case i == 0:
	case t.every == 0 && i == 1:
		every = t.listed[0]
	case t.every == 0:
		return column + 1, false
	case t.relative:
		origin = t.listed[i-1]
	}
	return column + every - (column-origin)%every, true
}
