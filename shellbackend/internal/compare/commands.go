// Package compare holds diff, cmp and patch.
package compare

import "github.com/computerfs/computerfs/command"

// Commands lists the package's commands.
var Commands = []command.Command{
	{
		Name: "diff", Usage: "[OPTION]... FILE1 FILE2", Summary: "Show how two files or directories differ.",
		FailureStatus: statusTrouble, Run: runDiff,
	},
	{
		Name: "cmp", Usage: "[OPTION]... FILE1 [FILE2 [SKIP1 [SKIP2]]]", Summary: "Find the first byte that differs.",
		FailureStatus: statusTrouble, Run: runCmp,
	},
	{
		Name: "patch", Usage: "[OPTION]... [FILE [PATCH]]", Summary: "Apply a diff.",
		FailureStatus: statusTrouble, Run: runPatch,
	},
}

const (
	statusDifferent = 1
	statusTrouble   = 2
)

// pointToHelp words a usage error as diffutils and patch do, with their name on both lines.
func pointToHelp(env *command.Env, err error) error {
	if command.IsUsage(err) {
		return command.Errorf("%s\n%s: Try '%s --help' for more information.", err.Error(), env.Name, env.Name)
	}
	return err
}

// checkOperands reports too few or too many operands.
func checkOperands(env *command.Env, operands []string, least, most int) error {
	switch {
	case len(operands) > most:
		return command.Usagef("extra operand '%s'", operands[most])
	case len(operands) >= least:
		return nil
	case len(env.Args) == 0:
		return command.Usagef("missing operand after '%s'", env.Name)
	}
	return command.Usagef("missing operand after '%s'", env.Args[len(env.Args)-1])
}
