package files

import (
	"cmp"
	"math/rand/v2"
	"path"
	"strings"
	"syscall"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/wording"
	"github.com/computerfs/computerfs/sqlfs"
)

var mktempCommand = command.Command{
	Name: "mktemp", Usage: "[OPTION]... [TEMPLATE]", Run: mktemp,
	Summary: "Make a file with a new name, and print it. The last run of X in TEMPLATE becomes random.",
}

type temporary struct {
	env                                 *command.Env
	directory, dryRun, quiet, inTempDir bool
	nameOnly                            bool
	parent, suffix                      string
}

func mktemp(env *command.Env) error {
	t := temporary{env: env}
	setParent := func(dir string) error { t.parent, t.inTempDir = dir, true; return nil }
	operands, err := env.Parse(
		command.Flag("-d --directory", &t.directory, "make a directory"),
		command.Flag("-u --dry-run", &t.dryRun, "only print a name"),
		command.Flag("-q --quiet", &t.quiet, "do not say why the file could not be made"),
		command.Text("--suffix=SUFFIX", &t.suffix, "end the name with SUFFIX"),
		command.Func("-p DIR", setParent, "make it in DIR"),
		command.Func("--tmpdir[=DIR]", setParent, "make it in DIR, else $TMPDIR, else /tmp"),
		command.Flag("-t", &t.nameOnly, "make it in $TMPDIR, else the DIR of -p, else /tmp"),
	)
	switch {
	case err != nil:
		return err
	case len(operands) > 1:
		return command.Usagef("too many templates")
	case len(operands) == 0:
		operands, t.inTempDir = []string{"tmp.XXXXXXXXXX"}, true
	}
	prefix, count, err := t.readTemplate(operands[0])
	if err != nil {
		return err
	}
	return t.create(prefix, count)
}

// readTemplate returns the path up to the random letters, and their number. It sets t.suffix.
func (t *temporary) readTemplate(template string) (prefix string, count int, err error) {
	end := strings.LastIndexByte(template, 'X') + 1
	if t.suffix != "" && end < len(template) {
		return "", 0, command.Errorf("with --suffix, template %s must end in X", wording.Cite(t.env, template))
	}
	prefix, t.suffix = strings.TrimRight(template[:end], "X"), t.suffix+template[end:]
	count = end - len(prefix)
	cited := wording.Cite(t.env, template)
	switch {
	case count > 0 && strings.Contains(t.suffix, "/"):
		err = command.Errorf("invalid suffix %s, contains directory separator", wording.Cite(t.env, t.suffix))
	case count < 3:
		err = command.Errorf("too few X's in template %s", cited)
	case t.nameOnly && strings.Contains(prefix, "/"):
		err = command.Errorf("invalid template, %s, contains directory separator", cited)
	case t.nameOnly:
		prefix = join(cmp.Or(t.env.Getenv("TMPDIR"), t.parent, "/tmp"), prefix)
	case t.inTempDir && path.IsAbs(prefix):
		err = command.Errorf("invalid template, %s; with --tmpdir, it may not be absolute", cited)
	case t.inTempDir:
		prefix = join(cmp.Or(t.parent, t.env.Getenv("TMPDIR"), "/tmp"), prefix)
	}
	return prefix, count, err
}

func (t *temporary) create(prefix string, count int) error {
	const attempts = 1000
	var err error = syscall.EEXIST
	for i := 0; i < attempts && sqlfs.Errno(err) == syscall.EEXIST; i++ {
		name := prefix + randomLetters(count) + t.suffix
		if err = t.claim(name); err == nil {
			t.env.Stdout.Line(name)
			return nil
		}
	}
	what := "file"
	if t.quiet {
		return command.Exit(1)
	}
	if t.directory {
		what = "directory"
	}
	template := prefix + strings.Repeat("X", count) + t.suffix
	return command.Errorf("failed to create %s via template %s: %w", what, wording.Cite(t.env, template), err)
}

func (t *temporary) claim(name string) error {
	switch {
	case t.dryRun:
		if _, err := t.env.FS.Lstat(name); !isMissing(err) {
			return cmp.Or[error](err, syscall.EEXIST)
		}
		return nil
	case t.directory:
		return t.env.FS.Mkdir(name, 0o700)
	}
	return t.env.FS.Mknod(name, sqlfs.TypeRegular|0o600, 0)
}

func randomLetters(count int) string {
	const alphabet = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	letters := make([]byte, count)
	for i := range letters {
		letters[i] = alphabet[rand.IntN(len(alphabet))]
	}
	return string(letters)
}
