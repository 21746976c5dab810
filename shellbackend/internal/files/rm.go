package files

import (
	"cmp"
	"io/fs"
	"syscall"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/wording"
	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
	"github.com/computerfs/computerfs/shellbackend/internal/arguments"
	"github.com/computerfs/computerfs/shellbackend/internal/filemode"
	"github.com/computerfs/computerfs/shellbackend/internal/prompt"
	"github.com/computerfs/computerfs/sqlfs"
)

var rmCommand = command.Command{
	Name: "rm", Usage: "[OPTION]... [FILE]...", Summary: "Remove files.", Run: rm,
}

var unlinkCommand = command.Command{Name: "unlink", Usage: "FILE", Summary: "Remove one file.", Run: unlink}

type remover struct {
	env                                  *command.Env
	recursive, emptyDirs, verbose, force bool
	spareRoot                            bool
	// ask is "never", "once" or "always".
	ask string
}

func rm(env *command.Env) error {
	r := remover{env: env, ask: "never", spareRoot: true}
	names, err := env.Parse(
		command.Do("-f --force", func() { r.force, r.ask = true, "never" }, "ignore missing files, and never ask"),
		command.Do("-i", func() { r.force, r.ask = false, "always" }, "ask before each removal"),
		command.Do("-I", func() { r.force, r.ask = false, "once" }, "ask once, for many files or with -r"),
		command.Func("--interactive[=WHEN]", func(when string) (err error) {
			r.ask, err = command.Choose("--interactive", cmp.Or(when, "always"), "never", "once", "always")
			return err
		}, "ask never, once or always"),
		command.Flag("-r -R --recursive", &r.recursive, "remove directories and all in them"),
		command.Flag("-d --dir", &r.emptyDirs, "remove empty directories"),
		command.Flag("-v --verbose", &r.verbose, "name each file removed"),
		command.Flag("--preserve-root[=all]", &r.spareRoot, "refuse to remove / (the default)"),
		command.Set("--no-preserve-root", &r.spareRoot, false, "allow removing /"),
		command.Implied("--one-file-system", "a workspace is one filesystem"),
	)
	switch {
	case err != nil:
		return adviseOnDash(env, err)
	case len(names) == 0 && !r.force:
		return arguments.ErrMissing
	case r.ask == "once" && (r.recursive || len(names) > 3) && !r.askOnce(len(names)):
		return nil
	}
	return forEach(env, names, r.removeOperand)
}

// adviseOnDash adds to a usage error how to remove a file that was taken for options.
func adviseOnDash(env *command.Env, err error) error {
	for _, word := range env.Args {
		if _, missing := env.FS.Lstat(word); command.IsUsage(err) && len(word) > 1 && word[0] == '-' && missing == nil {
			return command.Usagef("%v\nTry 'rm ./%s' to remove the file %s.",
				err, wording.QuoteWord(word), wording.Quote(word))
		}
	}
	return err
}

func (r *remover) askOnce(count int) bool {
	question := "rm: remove " + wording.Count(count, "argument", "arguments")
	if r.recursive {
		question += " recursively"
	}
	return prompt.Ask(r.env, question+"? ")
}

func (r *remover) removeOperand(name string) error {
	attr, err := r.env.FS.Lstat(name)
	switch base := lastPart(name); {
	case r.force && (isMissing(err) || sqlfs.Errno(err) == syscall.ENOTDIR):
		return nil
	case err != nil:
		return failed("cannot remove", name, err)
	case !attr.Mode.IsDir():
		return r.remove(name, attr)
	case !r.recursive && !r.emptyDirs:
		return failed("cannot remove", name, syscall.EISDIR)
	case base == "." || base == "..":
		return command.Errorf("refusing to remove '.' or '..' directory: skipping %s", wording.Quote(name))
	case !r.recursive:
		return r.remove(name, attr)
	case attr.Ino == lowlevel.FS.RootIno() && r.spareRoot:
		return rootRefusal(r.env, name)
	}
	// The walk tells of each file, and so also of what the quick way could not remove.
	quick := !r.verbose && r.ask != "always" && !endsInLink(r.env, name)
	if quick && r.env.FS.RemoveAll(name) == nil {
		return nil
	}
	return r.removeTree(name)
}

func rootRefusal(env *command.Env, name string) error {
	shown := wording.Quote(name)
	if name != "/" {
		shown += " (same as '/')"
	}
	return command.Errorf("it is dangerous to operate recursively on %s\n%s: use --no-preserve-root to override "+
		"this failsafe", shown, env.Name)
}

func (r *remover) removeTree(root string) error {
	// A directory that still holds something which failed, or was not entered, gets no message.
	kept := map[*command.Node]bool{}
	keep := func(node *command.Node) {
		for ; node != nil; node = node.Parent {
			kept[node] = true
		}
	}
	remove := func(node *command.Node) error {
		if kept[node] {
			return nil
		}
		if err := r.remove(node.Path, node.Attr); err != nil {
			r.env.Fail(err)
			keep(node.Parent)
		}
		return nil
	}
	enter := func(node *command.Node) error {
		if !node.Mode.IsDir() {
			return remove(node)
		}
		if r.ask == "always" && hasEntries(r.env, node.Ino) && !confirm(r.env, "descend into directory", node.Path) {
			keep(node.Parent)
			return fs.SkipDir
		}
		return nil
	}
	return command.Walker{
		FS: r.env.FS, Enter: enter, Leave: remove, OnError: reportAs(r.env, "cannot remove"),
	}.Walk(root)
}

func hasEntries(env *command.Env, dir sqlfs.Ino) bool {
	entries, _ := lowlevel.FS.Inodes(env.FS).List(dir, "", 1) // the caller's next step reports a failure
	return len(entries) > 0
}

func (r *remover) remove(name string, attr sqlfs.Attr) error {
	if r.ask == "always" && !confirm(r.env, "remove "+filemode.TypeName(attr), name) {
		return nil
	}
	remove, done := r.env.FS.Unlink, "removed "
	if attr.Mode.IsDir() {
		remove, done = r.env.FS.Rmdir, "removed directory "
	}
	err := remove(name)
	if r.force && (isMissing(err) || sqlfs.Errno(err) == syscall.ENOTDIR) {
		return nil
	}
	if err != nil {
		return failed("cannot remove", name, err)
	}
	if r.verbose {
		r.env.Stdout.Line(done + wording.Quote(name))
	}
	return nil
}

func unlink(env *command.Env) error {
	names, err := env.Parse()
	if err = cmp.Or(err, arguments.Check(env, names, 1, 1)); err != nil {
		return err
	}
	return failed("cannot unlink", names[0], env.FS.Unlink(names[0]))
}
