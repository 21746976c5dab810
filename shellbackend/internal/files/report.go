package files

import (
	"time"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/datetime"
	"github.com/computerfs/computerfs/internal/pure/wording"
	"github.com/computerfs/computerfs/shellbackend/internal/prompt"
)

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

func confirm(env *command.Env, action, name string) bool {
	return prompt.Ask(env, env.Name+": "+action+" "+wording.Quote(name)+"? ")
}

func writeRecord(env *command.Env, text string, end byte) {
	env.Stdout.Text(text)
	env.Stdout.Byte(end)
}

func zoneOf(env *command.Env) *time.Location { return datetime.Zone(env.Getenv("TZ")) }
