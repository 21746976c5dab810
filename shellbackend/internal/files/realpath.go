package files

import (
	"cmp"
	"io/fs"
	"path"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/pathname"
	"github.com/computerfs/computerfs/sqlfs"
)

var readlinkCommand = command.Command{
	Name: "readlink", Usage: "[OPTION]... FILE...", Summary: "Print what symbolic links hold.", Run: readlink,
}

var realpathCommand = command.Command{
	Name: "realpath", Usage: "[OPTION]... FILE...", Summary: "Print absolute paths with no links.", Run: realpath,
}

func readlink(env *command.Env) error {
	read, end := env.FS.Readlink, byte('\n')
	var noNewline, verbose bool
	resolve := func(spelling string, missing sqlfs.Missing, help string) command.Option {
		return command.Set(spelling, &read, func(name string) (string, error) {
			return env.FS.RealPath(name, missing)
		}, help)
	}
	names, err := parseSome(env,
		resolve("-f --canonicalize", sqlfs.MissingLast, "follow every link; the last part may be missing"),
		resolve("-e --canonicalize-existing", sqlfs.MissingNone, "follow every link; all parts must exist"),
		resolve("-m --canonicalize-missing", sqlfs.MissingAny, "follow every link; any part may be missing"),
		command.Flag("-n --no-newline", &noNewline, "print no newline"),
		command.Set("-q -s --quiet --silent", &verbose, false, "print no errors (the default)"),
		command.Flag("-v --verbose", &verbose, "print errors"),
		zeroOption("-z --zero", &end),
	)
	if err != nil {
		return err
	}
	if noNewline && len(names) > 1 {
		env.Warnf("ignoring --no-newline with multiple arguments")
		noNewline = false
	}
	return forEach(env, names, func(name string) error {
		switch text, err := read(name); {
		case err != nil && verbose:
			return err
		case err != nil:
			env.Status = 1
		case noNewline:
			env.Stdout.Text(text)
		default:
			writeRecord(env, text, end)
		}
		return nil
	})
}

type resolver struct {
	env            *command.Env
	missing        sqlfs.Missing
	strip, logical bool
}

func realpath(env *command.Env) error {
	r, end := resolver{env: env, missing: sqlfs.MissingLast}, byte('\n')
	var quiet bool
	var from, base string
	names, err := parseSome(env,
		command.Set("-e --canonicalize-existing", &r.missing, sqlfs.MissingNone, "all parts must exist"),
		command.Set("-m --canonicalize-missing", &r.missing, sqlfs.MissingAny, "any part may be missing"),
		command.Do("-L --logical", func() { r.strip, r.logical = false, true }, "resolve .. before links"),
		command.Do("-P --physical", func() { r.strip, r.logical = false, false }, "resolve links first (the default)"),
		command.Flag("-s --strip --no-symlinks", &r.strip, "do not follow links"),
		command.Flag("-q --quiet", &quiet, "print no errors"),
		command.Text("--relative-to=DIR", &from, "print paths from DIR"),
		command.Text("--relative-base=DIR", &base, "print relative paths only below DIR"),
		zeroOption("-z --zero", &end),
	)
	from = cmp.Or(from, base)
	for _, dir := range []*string{&from, &base} {
		if err == nil && *dir != "" {
			*dir, err = r.resolve(*dir)
		}
	}
	if err != nil {
		return err
	}
	return forEach(env, names, func(name string) error {
		resolved, err := r.resolve(name)
		if err != nil && quiet {
			env.Status = 1
			return nil
		}
		if err != nil {
			return err
		}
		if from != "" && pathname.IsWithin(from, base) && pathname.IsWithin(resolved, base) {
			resolved = relativePath(from, resolved)
		}
		writeRecord(env, resolved, end)
		return nil
	})
}

func (r resolver) resolve(name string) (string, error) {
	if !r.strip && !r.logical || name == "" {
		return r.env.FS.RealPath(name, r.missing)
	}
	clean := path.Clean(name)
	if !path.IsAbs(name) {
		dir, err := r.env.FS.Getwd()
		if err != nil {
			return "", err
		}
		clean = path.Join(dir, name)
	}
	resolved, err := r.env.FS.RealPath(clean, r.missing)
	if r.strip && (err == nil || isMissing(err) && r.missing != sqlfs.MissingNone) {
		return clean, nil
	}
	if err != nil {
		return "", &fs.PathError{Path: name, Err: sqlfs.Errno(err)}
	}
	return resolved, nil
}
