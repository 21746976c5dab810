package files

import "github.com/computerfs/computerfs/command"

var syncCommand = command.Command{
	Name: "sync", Usage: "[OPTION] [FILE]...", Summary: "Wait until the workspace is on the disk.", Run: syncStore,
}

func syncStore(env *command.Env) error {
	names, err := env.Parse(
		command.Implied("-d --data", "all is written at once"),
		command.Implied("-f --file-system", "all is written at once"),
	)
	if err != nil {
		return err
	}
	for _, name := range names {
		_, err := env.FS.Stat(name)
		report(env, failed("error opening", name, err))
	}
	return env.FS.Sync()
}
