package files

import (
	"slices"
	"syscall"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/wording"
	"github.com/computerfs/computerfs/sqlfs"
)

var rmdirCommand = command.Command{
	Name: "rmdir", Usage: "[OPTION]... DIRECTORY...", Summary: "Remove empty directories.", Run: rmdir,
}

func rmdir(env *command.Env) error {
	var parents, verbose, ignoreFull bool
	names, err := parseSome(env,
		command.Flag("-p --parents", &parents, "then remove each parent that the name spells out"),
		command.Flag("-v --verbose", &verbose, "name each directory"),
		command.Flag("--ignore-fail-on-non-empty", &ignoreFull, "pass over a directory that is not empty"),
	)
	if err != nil {
		return err
	}
	return forEach(env, names, func(name string) error {
		dirs, doing := []string{name}, "failed to remove"
		if parents {
			dirs = append(ancestors(name), name)
		}
		for _, dir := range slices.Backward(dirs) {
			if verbose {
				env.Stdout.Line("rmdir: removing directory, " + wording.Quote(dir))
			}
			err := env.FS.Rmdir(dir)
			if ignoreFull && sqlfs.Errno(err) == syscall.ENOTEMPTY {
				return nil
			}
			if err != nil {
				return failed(doing, dir, err)
			}
			doing = "failed to remove directory"
		}
		return nil
	})
}
