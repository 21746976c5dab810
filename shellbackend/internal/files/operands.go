package files

import (
	"syscall"
	"time"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/datetime"
	"github.com/computerfs/computerfs/internal/filemode"
	"github.com/computerfs/computerfs/internal/wording"
	"github.com/computerfs/computerfs/shellbackend/internal/prompt"
	"github.com/computerfs/computerfs/sqlfs"
)

var errMissingOperand = command.Usagef("missing operand")

// parseSome is Env.Parse for a command that needs at least one operand.
func parseSome(env *command.Env, options ...command.Option) ([]string, error) {
	names, err := env.Parse(options...)
	if err == nil && len(names) == 0 {
		err = errMissingOperand
	}
	return names, err
}

// checkCount refuses fewer operands than least, or more than most.
func checkCount(env *command.Env, names []string, least, most int) error {
	switch {
	case len(names) > most:
		return command.Usagef("extra operand %s", wording.Cite(env, names[most]))
	case len(names) >= least:
		return nil
	case len(names) == 0:
		return errMissingOperand
	}
	return command.Usagef("missing operand after %s", wording.Cite(env, names[len(names)-1]))
}

// forEach runs work on each name, and reports each failure.
func forEach(env *command.Env, names []string, work func(name string) error) error {
	for _, name := range names {
		report(env, work(name))
	}
	return nil
}

// report prints err if there is one. It ends the command if the context has ended.
func report(env *command.Env, err error) {
	env.CheckInterrupt()
	if err != nil {
		env.Fail(err)
	}
}

// failed words an error as "doing 'name': Reason", and passes nil through.
func failed(doing, name string, err error) error {
	if err == nil {
		return nil
	}
	return command.Errorf("%s %s: %w", doing, wording.Quote(name), err)
}

// reportAs returns a walker's OnError that reports each failure and goes on.
func reportAs(env *command.Env, doing string) func(string, error) error {
	return func(name string, err error) error {
		env.Fail(failed(doing, name, err))
		return nil
	}
}

func isMissing(err error) bool { return sqlfs.Errno(err) == syscall.ENOENT }

func isDirectory(env *command.Env, name string) bool {
	attr, err := env.FS.Stat(name)
	return err == nil && attr.Mode.IsDir()
}

func statOrLstat(env *command.Env, name string, follow bool) (sqlfs.Attr, error) {
	if follow {
		return env.FS.Stat(name)
	}
	return env.FS.Lstat(name)
}

func setattr(env *command.Env, name string, follow bool, change sqlfs.AttrChange) error {
	if follow {
		return env.FS.Setattr(name, change)
	}
	return env.FS.Lsetattr(name, change)
}

func confirm(env *command.Env, action, name string) bool {
	return prompt.Ask(env, env.Name+": "+action+" "+wording.Quote(name)+"? ")
}

func zeroOption(spelling string, end *byte) command.Option {
	return command.Set(spelling, end, 0, "end each line with NUL")
}

func writeRecord(env *command.Env, text string, end byte) {
	env.Stdout.Text(text)
	env.Stdout.Byte(end)
}

func zoneOf(env *command.Env) *time.Location { return datetime.Zone(env.Getenv("TZ")) }

// modeOption reads the -m of a command that makes files.
func modeOption(env *command.Env, change **filemode.Change) command.Option {
	return command.Func("-m --mode=MODE", func(text string) error {
		parsed, err := filemode.Parse(text)
		if err != nil {
			return command.Errorf("invalid mode %s", wording.Cite(env, text))
		}
		*change = &parsed
		return nil
	}, "set the permissions, as chmod does")
}
