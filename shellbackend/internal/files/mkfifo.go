package files

import (
	"errors"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/shellbackend/internal/filemode"
	"github.com/computerfs/computerfs/sqlfs"
)

var mkfifoCommand = command.Command{
	Name: "mkfifo", Usage: "[OPTION]... NAME...", Summary: "Make named pipes.", Run: mkfifo,
}

func mkfifo(env *command.Env) error {
	var mode *filemode.Change
	names, err := parseSome(env, modeOption(env, &mode))
	if err != nil {
		return err
	}
	perm := 0o666 &^ env.FS.Umask()
	if mode != nil {
		perm = mode.Apply(0o666, env.FS.Umask())
	}
	if perm > 0o777 {
		return errors.New("mode must specify only file permission bits")
	}
	return forEach(env, names, func(name string) error {
		return failed("cannot create fifo", name, env.FS.WithUmask(0).Mknod(name, sqlfs.TypeFIFO|perm, 0))
	})
}
