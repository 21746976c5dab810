package flags

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
)

// UsageError adds to an error how the command is used.
func UsageError(cmd *cobra.Command, err error) error {
	return fmt.Errorf("%w\nUsage: %s\nSee '%s --help'.", err, cmd.UseLine(), cmd.CommandPath())
}

// Operands checks the number of a command's arguments.
func Operands(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < least {
			return UsageError(cmd, errors.New("an argument is missing"))
		}
		if len(args) > most {
			return UsageError(cmd, fmt.Errorf("unexpected argument %q", args[most]))
		}
		return nil
	}
}

// NoOtherCommand checks the arguments of a command that has commands below it, and takes none itself.
func NoOtherCommand(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	cmd.SuggestionsMinimumDistance = 2
	message := fmt.Sprintf("unknown subcommand %q", args[0])
	if near := cmd.SuggestionsFor(args[0]); len(near) > 0 {
		message += ". Did you mean " + strings.Join(near, " or ") + "?"
	}
	return UsageError(cmd, errors.New(message))
}

// SaySubcommand makes cobra's own words in the help of root, and of all below it, say "subcommand".
// Here a command is an entry of the log. It edits cobra's output, since setting a template would
// link in text/template, whose use of reflection keeps the linker from dropping unused methods.
func SaySubcommand(root *cobra.Command) {
	printUsage := root.UsageFunc()
	root.SetUsageFunc(func(cmd *cobra.Command) error {
		out := cmd.OutOrStderr()
		var usage strings.Builder
		cmd.SetOut(&usage)
		err := printUsage(cmd)
		cmd.SetOut(out)
		if err != nil {
			return err
		}
		text := usage.String()
		if strings.Contains(cmd.Use, "SUBCOMMAND") {
			// Cobra's second line of usage would repeat the first.
			text = strings.Replace(text, "  "+cmd.CommandPath()+" [command]\n", "", 1)
		}
		_, err = strings.NewReplacer(
			"[command]", "SUBCOMMAND",
			"Available Commands:", "Subcommands:",
			"about a command.", "about a subcommand.",
			"about any command", "about any subcommand",
		).WriteString(out, text)
		return err
	})
}
