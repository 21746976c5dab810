package files

import (
	"cmp"
	"path"
	"strings"

	"github.com/computerfs/computerfs/command"
)

var basenameCommand = command.Command{
	Name: "basename", Usage: "NAME [SUFFIX] | OPTION... NAME...", Summary: "Print the last part of a path.",
	Run: basename,
}

var dirnameCommand = command.Command{
	Name: "dirname", Usage: "[OPTION] NAME...", Summary: "Print a path without its last part.", Run: dirname,
}

func basename(env *command.Env) error {
	multiple, suffix, end := false, "", byte('\n')
	names, err := command.Parser{InOrder: true, Options: []command.Option{
		command.Flag("-a --multiple", &multiple, "take every operand as a name"),
		command.Func("-s --suffix=SUFFIX", func(value string) error {
			multiple, suffix = true, value
			return nil
		}, "remove SUFFIX; implies -a"),
		zeroOption("-z --zero", &end),
	}}.Parse(env, env.Args)
	if err != nil {
		return err
	}
	if !multiple || len(names) == 0 {
		if err := checkCount(env, names, 1, 2); err != nil {
			return err
		}
		names, suffix = names[:1], strings.Join(names[1:], "")
	}
	for _, name := range names {
		if name = lastPart(name); name != suffix {
			name = strings.TrimSuffix(name, suffix)
		}
		writeRecord(env, name, end)
	}
	return nil
}

func dirname(env *command.Env) error {
	end := byte('\n')
	names, err := parseSome(env, zeroOption("-z --zero", &end))
	for _, name := range names {
		writeRecord(env, parentOf(name), end)
	}
	return err
}

// The functions below never clean a path as package path does: "link/.." is not ".".

func trimSlashes(name string) string {
	if trimmed := strings.TrimRight(name, "/"); trimmed != "" || name == "" {
		return trimmed
	}
	return "/"
}

func lastPart(name string) string {
	if name == "" {
		return ""
	}
	return path.Base(name)
}

func parentOf(name string) string {
	parent, _ := path.Split(trimSlashes(name))
	return cmp.Or(trimSlashes(parent), ".")
}

func join(dir, name string) string {
	return strings.TrimRight(dir, "/") + "/" + strings.TrimLeft(name, "/")
}

// ancestors returns the directories that lead to name, as it spells them, from the top down.
func ancestors(name string) []string {
	var dirs []string
	name = trimSlashes(name)
	for i := 1; i < len(name); i++ {
		if name[i] == '/' && name[i-1] != '/' {
			dirs = append(dirs, name[:i])
		}
	}
	return dirs
}

// isWithin reports whether name is dir or lies below it. Both are absolute and clean.
func isWithin(dir, name string) bool { return strings.HasPrefix(name+"/", join(dir, "")) }

// relativePath returns the way from dir to name. Both are absolute and clean.
func relativePath(dir, name string) string {
	up := ""
	for ; !isWithin(dir, name); dir = path.Dir(dir) {
		up += "../"
	}
	return path.Clean(up + strings.TrimPrefix(name[len(dir):], "/"))
}
