package files

import (
	"syscall"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/sqlfs"
)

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

// endsInLink reports whether name is a symbolic link, perhaps followed by slashes.
func endsInLink(env *command.Env, name string) bool {
	attr, err := env.FS.Lstat(trimSlashes(name))
	return err == nil && attr.Mode.IsSymlink()
}

func isDevice(mode sqlfs.Mode) bool {
	return mode.Type() == sqlfs.TypeChar || mode.Type() == sqlfs.TypeBlock
}

// splitDevice takes a device number apart as Linux packs it.
func splitDevice(device uint32) (major, minor uint32) {
	return device >> 8 & 0xfff, device&0xff | device>>20<<8
}
