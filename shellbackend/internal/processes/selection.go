package processes

import (
	"slices"
	"strconv"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/shellbackend/internal/accounts"
)

// criteria holds the tests that options have given. ps wants any to hold, and pgrep all.
type criteria []func(Process) bool

func (c *criteria) byID(spelling string, id func(Process) int, help string) command.Option {
	return command.Func(spelling, func(list string) error { return c.addIDs(list, id) }, help)
}

func (c *criteria) addIDs(list string, id func(Process) int) error {
	var wanted []int
	for _, text := range splitList(list) {
		number, err := strconv.Atoi(text)
		if err != nil || number < 0 {
			return command.Usagef("process ID list syntax error: %s", text)
		}
		wanted = append(wanted, number)
	}
	if len(wanted) == 0 {
		return command.Usagef("a list of process IDs is empty")
	}
	*c = append(*c, func(p Process) bool { return slices.Contains(wanted, id(p)) })
	return nil
}

// byUser selects all or none, since every process is root's.
func (c *criteria) byUser(spelling string) command.Option {
	return command.Func(spelling, func(list string) error {
		hasRoot := false
		for _, name := range splitList(list) {
			id, known := accounts.Users.Parse(name)
			if !known {
				return command.Errorf("invalid user name: %s", name)
			}
			hasRoot = hasRoot || id == 0
		}
		*c = append(*c, func(Process) bool { return hasRoot })
		return nil
	}, "those of these users")
}

func ownID(p Process) int    { return p.PID }
func parentID(p Process) int { return p.Parent }
