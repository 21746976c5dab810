package files

import (
	"strings"
	"syscall"
	"time"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/datetime"
	"github.com/computerfs/computerfs/internal/pure/wording"
	"github.com/computerfs/computerfs/sqlfs"
)

var touchCommand = command.Command{
	Name: "touch", Usage: "[OPTION]... FILE...", Summary: "Set the times of files, and make missing ones.", Run: touch,
}

type toucher struct {
	env                                *command.Env
	access, modify, noCreate, noFollow bool
	date, stamp, reference             *string
}

func touch(env *command.Env) error {
	t := toucher{env: env}
	given := func(spelling string, target **string, help string) command.Option {
		return command.Func(spelling, func(value string) error { *target = &value; return nil }, help)
	}
	names, err := env.Parse(
		command.Flag("-a", &t.access, "set only the access time"),
		command.Flag("-m", &t.modify, "set only the modification time"),
		command.Func("--time=WORD", func(word string) error {
			word, err := command.Choose("--time", word, "atime", "access", "use", "mtime", "modify")
			t.modify, t.access = t.modify || strings.HasPrefix(word, "m"), t.access || !strings.HasPrefix(word, "m")
			return err
		}, "atime is -a, and mtime is -m"),
		command.Flag("-c --no-create", &t.noCreate, "make no file"),
		command.Flag("-h --no-dereference", &t.noFollow, "change a symbolic link itself"),
		given("-d --date=DATE", &t.date, "use this date, as date -d reads it"),
		given("-t STAMP", &t.stamp, "use [[CC]YY]MMDDhhmm[.ss]"),
		given("-r --reference=FILE", &t.reference, "use this file's times"),
		command.Implied("-f", "has no effect"),
	)
	if err != nil {
		return err
	}
	change, err := t.times()
	if err != nil {
		return err
	}
	if len(names) == 0 {
		return command.Usagef("missing file operand")
	}
	return forEach(env, names, func(name string) error { return t.touch(name, change) })
}

func (t *toucher) times() (sqlfs.AttrChange, error) {
	if t.stamp != nil && (t.date != nil || t.reference != nil) {
		return sqlfs.AttrChange{}, command.Usagef("cannot specify times from more than one source")
	}
	times := [2]time.Time{time.Now()}
	times[1] = times[0]
	if t.reference != nil {
		attr, err := statOrLstat(t.env, *t.reference, !t.noFollow)
		if err != nil {
			return sqlfs.AttrChange{}, failed("failed to get attributes of", *t.reference, err)
		}
		times = [2]time.Time{attr.Atime, attr.Mtime}
	}
	parse, text := datetime.Parse, t.date
	if t.stamp != nil {
		parse, text = parseStamp, t.stamp
	}
	for i := 0; text != nil && i < len(times); i++ {
		var err error
		if times[i], err = parse(*text, times[i].In(zoneOf(t.env))); err != nil {
			return sqlfs.AttrChange{}, command.Errorf("invalid date format %s", wording.Cite(t.env, *text))
		}
	}
	var change sqlfs.AttrChange
	if t.access || !t.modify {
		change.Atime = &times[0]
	}
	if t.modify || !t.access {
		change.Mtime = &times[1]
	}
	return change, nil
}

func parseStamp(text string, now time.Time) (time.Time, error) {
	if !strings.Contains(text, ".") {
		text += ".00"
	}
	switch len(text) {
	case len("MMDDhhmm.ss"):
		text = now.Format("2006") + text
	case len("YYMMDDhhmm.ss"):
		return time.ParseInLocation("0601021504.05", text, now.Location())
	}
	return time.ParseInLocation("200601021504.05", text, now.Location())
}

func (t *toucher) touch(name string, change sqlfs.AttrChange) error {
	if name == "-" {
		if file := t.env.Stdout.File(); file != nil {
			return failed("setting times of", name, file.Setattr(change))
		}
		return nil
	}
	attr, err := statOrLstat(t.env, name, !t.noFollow)
	switch {
	case isMissing(err) && t.noCreate, err == nil && attr.Mode.Type() == sqlfs.TypeChar:
		return nil
	case err != nil && (t.noFollow || strings.HasSuffix(name, "/")):
		return failed("setting times of", name, err)
	case err != nil:
		if err := createEmpty(t.env, name, 0o666); err != nil || t.date == nil && t.stamp == nil && t.reference == nil {
			return failed("cannot touch", name, err)
		}
	}
	return failed("setting times of", name, setattr(t.env, name, !t.noFollow, change))
}

// createEmpty makes a file if it is missing, and leaves it alone if not.
func createEmpty(env *command.Env, name string, perm sqlfs.Mode) error {
	file, err := env.FS.OpenFile(name, syscall.O_WRONLY|syscall.O_CREAT, perm)
	if err != nil {
		return err
	}
	return file.Close()
}
