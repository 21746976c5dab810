package archive

import (
	"archive/tar"
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/shellbackend/internal/accounts"
	"github.com/computerfs/computerfs/shellbackend/internal/arguments"
	"github.com/computerfs/computerfs/shellbackend/internal/codec"
	"github.com/computerfs/computerfs/shellbackend/internal/filemode"
)

func (t *tarRun) options() []command.Option {
	operation := func(spelling string, letter byte, help string) command.Option {
		return command.Func(spelling, func(string) error {
			if t.operation != 0 && t.operation != letter {
				return misuse("You may not specify more than one " + operations + "  '--test-label' option")
			}
			t.operation = letter
			return nil
		}, help)
	}
	return slices.Concat([]command.Option{
		operation("-c --create", 'c', "make an archive"),
		operation("-t --list", 't', "list the members"),
		operation("-x --extract --get", 'x', "extract the members"),
		operation("-r --append", 'r', "add to a plain archive"),
		operation("-u --update", 'u', "add the files that are newer than their members"),
		operation("-d --diff --compare", 'd', "compare the members with the files"),
		operation("--delete", 'D', "remove members from a plain archive"),
		command.Text("-f --file=ARCHIVE", &t.archive, "the archive; - is the standard input or output"),
		command.Set("-z --gzip --gunzip --ungzip", &t.format, codec.Gzip, "compress with gzip"),
		command.Set("-J --xz", &t.format, codec.Xz, "compress with xz"),
		command.Set("--zstd", &t.format, codec.Zstd, "compress with zstd"),
		command.Set("-j --bzip2", &t.format, codec.Bzip2, "read bzip2; any format is recognised without an option"),
		command.Func("-I --use-compress-program=NAME", t.setProgram, "gzip, xz, zstd or bzip2, and a level"),
		command.Flag("-a --auto-compress", &t.bySuffix, "compress as the archive's suffix says"),
		command.Do("-v --verbose", func() { t.verbosity++ }, "name the members; twice, describe them"),
		command.Flag("--full-time", &t.fullTime, "list times with seconds"),
		command.Do("--utc", func() { t.zone, t.verbosity = time.UTC, max(t.verbosity, 2) }, "list times in UTC"),
		command.Flag("--numeric-owner", &t.numeric, "store and list owners as numbers"),
		command.Func("--transform=SCRIPT --xform=SCRIPT", t.addTransform, "change names by sed's s commands"),
		command.Func("--warning=KEYWORD", func(word string) error {
			_, err := command.Choose("--warning", word,
				"no-file-changed", "no-file-removed", "no-timestamp", "no-unknown-keyword")
			return err
		}, "turn off a warning that is never given, such as no-file-changed"),
		command.Implied("--force-local --no-xattrs --no-acls --no-selinux", "nothing remote or extended is used"),
	}, t.nameOptions(), t.current.options(), t.tarMarks.options(), t.creationOptions(), t.extractionOptions(),
		t.clashOptions())
}

func (t *tarRun) nameOptions() []command.Option {
	return []command.Option{
		command.Func("-C --directory=DIR", func(dir string) error {
			t.current.dir = inDirectory(t.current.dir, dir)
			return nil
		}, "take the names that follow in DIR"),
		command.Func("-T --files-from=FILE", func(name string) error { return t.eachLine(name, t.addOperand) },
			"read names from FILE"),
		command.Flag("--null", &t.nullNames, "the names in -T's file end in NUL"),
		command.Implied("--verbatim-files-from", "a line of -T's file is never an option"),
		command.Func("--exclude=GLOB", func(text string) error { t.exclude(text); return nil },
			"pass over the names that match"),
		command.Func("-X --exclude-from=FILE", func(name string) error { return t.eachLine(name, t.exclude) },
			"read such globs from FILE"),
		t.excludeOption("--exclude-vcs", ".git .gitignore .gitattributes .gitmodules .hg .hgignore .hgtags .svn "+
			".bzr .bzrignore .bzrtags CVS .cvsignore RCS SCCS _darcs", "pass over the files of version control"),
		t.excludeOption("--exclude-backups", ".#* *~ #*#", "pass over editors' backups"),
		command.Func("--occurrence[=NUM]", func(text string) (err error) {
			if t.occurrence, err = strconv.Atoi(cmp.Or(text, "1")); err != nil || t.occurrence < 0 {
				return misuse(text + ": Invalid number")
			}
			return nil
		}, "take only the NUMth member of each name"),
		command.Func("-K --starting-file=NAME", func(name string) error {
			t.startAt = new(t.current.compile(strings.TrimRight(name, "/"), false))
			return nil
		}, "pass over the members before NAME"),
		command.Flag("--no-recursion", &t.current.shallow, "take directories without their content"),
		command.Set("--recursion", &t.current.shallow, false, "undo --no-recursion"),
	}
}

func (t *tarRun) creationOptions() []command.Option {
	return []command.Option{
		command.Flag("-h --dereference", &t.follow, "store what links point to"),
		command.Flag("-P --absolute-names", &t.absolute, "store names as given; extraction is still confined"),
		command.Flag("--remove-files", &t.removeFiles, "remove the files once the archive is whole"),
		command.Flag("--ignore-failed-read", &t.forgiving, "only warn of a file that cannot be read"),
		t.owner.option("--owner=NAME", accounts.Users, "store this owner: a name, a number or NAME:ID"),
		t.group.option("--group=NAME", accounts.Groups, "store this group"),
		command.Func("--mode=MODE", func(text string) error {
			change, err := filemode.Parse(text)
			t.mode = &change
			if err != nil {
				return fatalf("Invalid mode given on option")
			}
			return nil
		}, "store permissions changed as by chmod"),
		command.Func("--mtime=DATE", func(text string) (err error) { t.mtime, err = t.parseTime(text); return err },
			"store this time"),
		command.Flag("--clamp-mtime", &t.clamp, "only where a file's is later"),
		command.Func("--newer-mtime=DATE", func(text string) (err error) { t.newer, err = t.parseTime(text); return err },
			"store only the files changed since"),
		command.Unsupported("--newer"),
		command.Func("-H --format=FORMAT", func(name string) error {
			formats := map[string]tar.Format{
				"gnu": tar.FormatGNU, "ustar": tar.FormatUSTAR, "pax": tar.FormatPAX, "posix": tar.FormatPAX,
			}
			if t.layout = formats[name]; t.layout == tar.FormatUnknown {
				return misuse(name + ": Invalid archive format")
			}
			return nil
		}, "gnu, ustar, pax or posix"),
		command.Func("--sort=ORDER", func(order string) error {
			_, err := command.Choose("--sort", order, "none", "name")
			return err
		}, "members are always in the order of their names"),
		command.Implied("--one-file-system", "a workspace is one filesystem"),
	}
}

func (t *tarRun) extractionOptions() []command.Option {
	return []command.Option{
		command.Count("--strip-components=NUM", &t.strip, "drop NUM leading names"),
		command.Func("--one-top-level[=DIR]", func(dir string) error {
			t.topLevel = &dir
			if climbs(dir) || strings.HasPrefix(dir, "/") {
				return fatalf("%s: --one-top-level must name a directory below this one; use -C", dir)
			}
			return nil
		}, "extract into DIR, or a directory named after the archive"),
		command.Flag("-O --to-stdout", &t.toOutput, "print the content"),
		command.Flag("-m --touch", &t.touch, "do not restore times"),
		command.Set("-p --preserve-permissions --same-permissions", &t.masked, false, "restore permissions"),
		command.Flag("--no-same-permissions", &t.masked, "apply the umask"),
		command.Flag("--same-owner", &t.sameOwner, "restore owners"),
		command.Set("-o --no-same-owner", &t.sameOwner, false, "do not"),
	}
}

func inDirectory(dir, name string) string {
	if dir == "." || strings.HasPrefix(name, "/") {
		return name
	}
	return dir + "/" + name
}

func (t *tarRun) eachLine(name string, use func(line string)) error {
	delimiter := byte('\n')
	t.listed = true
	if t.nullNames {
		delimiter = 0
	}
	lines, err := arguments.ReadList(t.env, name, delimiter)
	if err != nil {
		return fatalf("%s: Cannot stat: %w", name, err)
	}
	for _, line := range lines {
		if line != "" {
			use(line)
		}
	}
	return nil
}

func (t *tarRun) setProgram(line string) error {
	name, rest, _ := strings.Cut(line, " ")
	for word := range strings.FieldsSeq(rest) {
		if level, err := strconv.Atoi(word); err == nil && level < 0 {
			t.level = -level
		} else if word != "-d" && word != "-n" && !strings.HasPrefix(word, "-T") {
			return misuse(word + ": Unsupported argument of the compressor")
		}
	}
	for format := codec.Gzip; format <= codec.Zstd; format++ {
		if strings.TrimPrefix(name, "un") == format.String() {
			t.format = format
			return nil
		}
	}
	return misuse(name + ": Unsupported compressor")
}
