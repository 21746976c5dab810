package system

import (
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/shellbackend/internal/arguments"
)

var clearCommand = command.Command{
	Name: "clear", Usage: "[-x] [-T TERMINAL]", Summary: "Print the codes that clear a terminal.", Run: clearScreen,
}

func clearScreen(env *command.Env) error {
	terminal, keepScrollback := env.Getenv("TERM"), false
	operands, err := env.Parse(
		command.Text("-T TERMINAL", &terminal, "use this in place of $TERM"),
		command.Flag("-x", &keepScrollback, "keep what has scrolled away"),
	)
	if err == nil {
		err = arguments.Check(env, operands, 0, 0)
	}
	// With no terminal there is nothing to clear, and "clear && make" should go on.
	if err != nil || terminal == "" || terminal == "dumb" {
		return err
	}
	family, _, _ := strings.Cut(terminal, "-")
	screen, scrollback := "\x1b[H\x1b[2J", "\x1b[3J"
	switch family {
	case "linux", "tmux":
		screen = "\x1b[H\x1b[J"
	case "screen", "ansi", "vt100", "vt102", "vt220":
		screen, scrollback = "\x1b[H\x1b[J", ""
	}
	env.Stdout.Text(screen)
	if !keepScrollback {
		env.Stdout.Text(scrollback)
	}
	return nil
}
