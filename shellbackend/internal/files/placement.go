package files

import (
	"errors"
	"slices"
	"syscall"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/wording"
	"github.com/computerfs/computerfs/sqlfs"
)

// placement holds what cp, mv, ln and install share: where each source goes, and what happens to
// a file that is already there.
type placement struct {
	env          *command.Env
	directory    string
	hasDirectory bool
	noDirectory  bool
	// keepPaths puts each source under the directory by its whole name.
	keepPaths    bool
	stripSlashes bool
	verbose      bool
	backup       backup

	ask, noClobber, update bool
	// created holds the targets that this command has filled, which no later source may replace.
	created map[string]bool
}

func (p *placement) options(own ...command.Option) []command.Option {
	return slices.Concat(own, p.backup.options(p.env), []command.Option{
		command.Func("-t --target-directory=DIR", func(dir string) error {
			if p.hasDirectory {
				return errors.New("multiple target directories specified")
			}
			p.directory, p.hasDirectory = dir, true
			return nil
		}, "put every source in DIR"),
		command.Flag("-T --no-target-directory", &p.noDirectory, "take the last operand as the new name itself"),
		command.Flag("-v --verbose", &p.verbose, "name each file"),
	})
}

// replaceOptions adds the options of cp and mv.
func (p *placement) replaceOptions(own ...command.Option) []command.Option {
	return p.options(append(own,
		command.Do("-i --interactive", func() { p.ask, p.noClobber = true, false }, "ask before replacing a file"),
		command.Do("-n --no-clobber", func() { p.ask, p.noClobber = false, true }, "never replace a file"),
		command.Flag("-u --update", &p.update, "replace only older files"),
		command.Flag("--strip-trailing-slashes", &p.stripSlashes, "remove slashes from the end of each source"),
	)...)
}

// each calls place with every source and its target, and reports each failure.
func (p *placement) each(operands []string, place func(source, target string) error) error {
	if p.noClobber && p.backup.method != noBackup {
		return command.Usagef("options --backup and --no-clobber are mutually exclusive")
	}
	sources, err := p.findDirectory(operands)
	if err != nil {
		return err
	}
	if p.keepPaths && !p.hasDirectory {
		return command.Usagef("with --parents, the destination must be a directory")
	}
	p.created = map[string]bool{}
	return forEach(p.env, sources, func(source string) error {
		if p.stripSlashes {
			source = trimSlashes(source)
		}
		switch base := lastPart(source); {
		case !p.hasDirectory:
			return place(source, operands[1])
		case p.keepPaths:
			return place(source, join(p.directory, trimSlashes(source)))
		case base == "..":
			return place(source, join(p.directory, "."))
		default:
			return place(source, join(p.directory, base))
		}
	})
}

// findDirectory decides whether the sources go into a directory, and returns them.
func (p *placement) findDirectory(operands []string) ([]string, error) {
	last := len(operands) - 1
	switch {
	case last < 0:
		return nil, command.Usagef("missing file operand")
	case p.hasDirectory && p.noDirectory:
		return nil, errors.New("cannot combine --target-directory (-t) and --no-target-directory (-T)")
	case p.hasDirectory:
		return operands, failed("target directory", p.directory, p.checkDirectory(p.directory))
	case last == 0:
		return nil, command.Usagef("missing destination file operand after %s", wording.Quote(operands[0]))
	case p.noDirectory && last > 1:
		return nil, command.Usagef("extra operand %s", wording.Quote(operands[2]))
	case p.noDirectory:
		return operands[:1], nil
	}
	err := p.checkDirectory(operands[last])
	if err != nil && last > 1 {
		return nil, failed("target", operands[last], err)
	}
	p.directory, p.hasDirectory = operands[last], err == nil
	return operands[:last], nil
}

func (p *placement) checkDirectory(name string) error {
	attr, err := p.env.FS.Stat(name)
	if err == nil && !attr.Mode.IsDir() {
		return syscall.ENOTDIR
	}
	return err
}

// spares reports whether -n, -u or the answer to -i keeps an existing target.
func (p *placement) spares(source, existing sqlfs.Attr, target string) bool {
	return p.noClobber || p.update && !source.Mode.IsDir() && !source.Mtime.After(existing.Mtime) ||
		p.ask && !confirm(p.env, "overwrite", target)
}

// checkReplacement refuses to put source over a target of another sort, or one just made.
func (p *placement) checkReplacement(source, target string, from, existing sqlfs.Attr) error {
	source, target, created := wording.Quote(source), wording.Quote(target), p.created[target]
	switch {
	case from.Mode.IsDir() && !existing.Mode.IsDir():
		return command.Errorf("cannot overwrite non-directory %s with directory %s", target, source)
	case !from.Mode.IsDir() && existing.Mode.IsDir():
		return command.Errorf("cannot overwrite directory %s with non-directory", target)
	case created && !existing.Mode.IsDir() && p.backup.method != numberedBackup:
		return command.Errorf("will not overwrite just-created %s with %s", target, source)
	}
	return nil
}

func sameFileError(source, target string) error {
	return command.Errorf("%s and %s are the same file", wording.Quote(source), wording.Quote(target))
}

// isSameEntry reports whether two paths lead to one name in one directory.
func isSameEntry(env *command.Env, a, b string) bool {
	if lastPart(a) != lastPart(b) {
		return false
	}
	first, firstErr := env.FS.Stat(parentOf(a))
	second, secondErr := env.FS.Stat(parentOf(b))
	return firstErr == nil && secondErr == nil && first.Ino == second.Ino
}

// leadsTo reports whether source is the entry target, or a symbolic link that ends there.
// Replacing target would then destroy the source.
func leadsTo(env *command.Env, source, target string) bool {
	resolved, err := env.FS.RealPath(source, sqlfs.MissingNone)
	return isSameEntry(env, source, target) || err == nil && isSameEntry(env, resolved, target)
}

func (p *placement) announce(prefix, source, target, backup string) {
	if !p.verbose {
		return
	}
	line := prefix + wording.Quote(source) + " -> " + wording.Quote(target)
	if backup != "" {
		line += " (backup: " + wording.Quote(backup) + ")"
	}
	p.env.Stdout.Line(line)
}
