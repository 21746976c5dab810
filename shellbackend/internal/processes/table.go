// Package processes holds ps, pgrep and pkill, which see the processes of the embedded shell.
package processes

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/computerfs/computerfs/command"
)

// Commands lists the package's commands.
var Commands = []command.Command{
	{Name: "ps", Usage: "[OPTION]...", Summary: "List the shell's processes.", Run: ps},
	{
		Name: "pgrep", Usage: "[OPTION]... [PATTERN]", Summary: "Find processes by name.",
		FailureStatus: 2, Run: pgrep,
	},
	{
		Name: "pkill", Usage: "[-SIGNAL] [OPTION]... [PATTERN]", Summary: "Signal processes by name.",
		FailureStatus: 2, Run: pkill,
	},
}

// Process describes a shell, a subshell or a running command.
type Process struct {
	PID, Parent int
	// Name is the last name of the file that was run.
	Name string
	// Line is the arguments, joined by spaces.
	Line    string
	Started time.Time
}

// Table is what the shell offers these commands, beyond a [command.Shell].
type Table interface {
	// Processes returns every process, in any order, and the id of the command that asks.
	Processes() (all []Process, own int)
	// Signal reports whether there is such a process.
	Signal(pid, number int) bool
}

// nameLength is how much of a name Linux keeps.
const nameLength = 15

// snapshot is the processes at one moment, in the order of their ids.
type snapshot struct {
	Table
	all []Process
	own int
}

func takeSnapshot(env *command.Env) (snapshot, error) {
	table, ok := env.Shell.(Table)
	if !ok {
		return snapshot{}, errors.New("this shell has no table of processes")
	}
	all, own := table.Processes()
	for i := range all {
		all[i].Name = all[i].Name[:min(len(all[i].Name), nameLength)]
		all[i].Line = strings.ReplaceAll(all[i].Line, "\n", " ")
	}
	slices.SortFunc(all, func(a, b Process) int { return cmp.Compare(a.PID, b.PID) })
	return snapshot{table, all, own}, nil
}

// splitList splits a list such as "1,2" or "1 2".
func splitList(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return r == ',' || r == ' ' || r == '\n' })
}
