package files

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/datetime"
	"github.com/computerfs/computerfs/internal/pure/wording"
	"github.com/computerfs/computerfs/shellbackend/internal/accounts"
	"github.com/computerfs/computerfs/shellbackend/internal/cformat"
	"github.com/computerfs/computerfs/shellbackend/internal/filemode"
	"github.com/computerfs/computerfs/sqlfs"
)

var statCommand = command.Command{
	Name: "stat", Usage: "[OPTION]... FILE...", Run: stat,
	Summary: "Print the attributes of files. A format has %n name, %N quoted name and link, %s size, %F type,\n" +
		"%a %A mode, %u %U owner, %g %G group, %h links, %i inode, %b blocks, and the times of access,\n" +
		"modification and change as %x %y %z, or in seconds as %X %Y %Z.",
}

const (
	statHead = "  Size: %-10s\tBlocks: %-10b IO Block: %-6o %F\nDevice: %Hd,%Ld\tInode: %-11i Links: "
	statTail = "\nAccess: (%04a/%10.10A)  Uid: (%5u/%8U)   Gid: (%5g/%8G)\n" +
		"Access: %x\nModify: %y\nChange: %z\n Birth: %w\n"
	statTerse = "%n %s %b %f %u %g %D %i %h %t %T %X %Y %Z %W %o\n"

	statFileSystem = "  File: \"%n\"\n    ID: %-8i Namelen: %-7l Type: %T\n" +
		"Block size: %-10s Fundamental block size: %S\nBlocks: Total: %-10b Free: %-10f Available: %a\n" +
		"Inodes: Total: %-10c Free: %d\n"
	statFileSystemTerse = "%n %i %l %t %s %S %b %f %a %c %d\n"
)

type statter struct {
	env                       *command.Env
	follow, fileSystem, terse bool
	format                    *string
	escapes                   bool
}

// statField appends one conversion. Its modifier is H or L for half of a device number, or zero.
type statField func(out []byte, d cformat.Directive, modifier byte) []byte

func stat(env *command.Env) error {
	s := statter{env: env}
	names, err := parseSome(env,
		command.Flag("-L --dereference", &s.follow, "follow links"),
		command.Flag("-f --file-system", &s.fileSystem, "describe the workspace that holds the file"),
		command.Flag("-t --terse", &s.terse, "print one line of numbers"),
		command.Func("-c --format=FORMAT", func(format string) error {
			s.format, s.escapes = new(format+"\n"), false
			return nil
		}, "print FORMAT and a newline"),
		command.Func("--printf=FORMAT", func(format string) error {
			s.format, s.escapes = &format, true
			return nil
		}, "print FORMAT, with backslash escapes"),
	)
	if err != nil {
		return err
	}
	if s.fileSystem {
		return forEach(env, names, s.describeFileSystem)
	}
	return forEach(env, names, s.describeFile)
}

func (s *statter) describeFile(name string) error {
	attr, err := statOrLstat(s.env, name, s.follow)
	if name == "-" && s.env.Stdin.File != nil {
		attr, err = s.env.Stdin.File.Stat()
	} else if name == "-" {
		attr, err = sqlfs.Attr{Mode: sqlfs.TypeFIFO | 0o600, Links: 1}, nil
	}
	if err != nil {
		return failed("cannot statx", name, err)
	}
	format := statHead + "%h" + statTail
	switch {
	case s.format != nil:
		format = *s.format
	case s.terse:
		format = statTerse
	case isDevice(attr.Mode):
		format = statHead + "%-5h Device type: %Hr,%Lr" + statTail
		fallthrough
	default:
		s.env.Stdout.Line("  File: " + s.nameAndLink(name, attr, "literal"))
	}
	return s.expand(format, func(out []byte, d cformat.Directive, modifier byte) []byte {
		return s.fileField(out, d, modifier, name, attr)
	})
}

func (s *statter) nameAndLink(name string, attr sqlfs.Attr, style string) string {
	if !attr.Mode.IsSymlink() {
		return quoteName(s.env, style, name)
	}
	target, err := s.env.FS.Readlink(name)
	report(s.env, failed("cannot read symbolic link", name, err))
	return quoteName(s.env, style, name) + " -> " + quoteName(s.env, style, target)
}

func (s *statter) expand(format string, field statField) error {
	var out []byte
	for format != "" {
		length := 1
		switch {
		case format[0] == '\\' && s.escapes:
			out, length, _ = (cformat.Octal | cformat.Hex | cformat.Escape | cformat.Quotes).AppendOne(out, format)
		case format[0] != '%' || len(format) == 1 || format[1] == '\n':
			out = append(out, format[0])
		case format[1] == '%':
			out, length = append(out, '%'), 2
		default:
			d, end, err := cformat.ParseBare(format)
			if err != nil || d.Verb == '%' || d.Verb == '\n' {
				return command.Errorf("%s: invalid directive", wording.Cite(s.env, strings.TrimSuffix(format, "\n")))
			}
			var modifier byte
			if (d.Verb == 'H' || d.Verb == 'L') && end < len(format) && (format[end] == 'd' || format[end] == 'r') {
				modifier, d.Verb, end = d.Verb, format[end], end+1
			}
			if format[end-2] == '.' {
				d.Precision = 9
			}
			out, length = field(out, d, modifier), end
		}
		s.env.Stdout.Bytes(out)
		out, format = out[:0], format[length:]
	}
	return nil
}

func (s *statter) fileField(out []byte, d cformat.Directive, modifier byte, name string, attr sqlfs.Attr) []byte {
	if number, verb := statNumber(d.Verb, modifier, attr); verb != 0 {
		d.Verb = verb
		return d.AppendUint(out, number)
	}
	times := [...]time.Time{attr.Atime, attr.Mtime, attr.Ctime}
	accountName := func(table accounts.Table, id uint32) string {
		name, _ := table.Name(id)
		return cmp.Or(name, "UNKNOWN")
	}
	text := "?"
	switch d.Verb {
	case 'A':
		text = filemode.String(attr.Mode)
	case 'F':
		text = filemode.TypeName(attr)
	case 'U':
		text = accountName(accounts.Users, attr.UID)
	case 'G':
		text = accountName(accounts.Groups, attr.GID)
	case 'm':
		text = "/"
	case 'n':
		text = name
	case 'N':
		text = s.nameAndLink(name, attr, cmp.Or(s.env.Getenv("QUOTING_STYLE"), "shell-escape-always"))
	case 'w':
		text = "-"
	case 'x', 'y', 'z':
		text = datetime.Format(fullTimeFormat, times[d.Verb-'x'].In(zoneOf(s.env)))
	case 'X', 'Y', 'Z':
		format := "%s"
		if d.Precision > 0 {
			format += ".%" + strconv.Itoa(d.Precision) + "N"
		}
		text, d.Precision = datetime.Format(format, times[d.Verb-'X'].UTC()), -1
	}
	return d.AppendString(out, text)
}

// statNumber returns a numeric field and the verb of C that prints it, or no verb.
func statNumber(field, modifier byte, attr sqlfs.Attr) (number uint64, verb byte) {
	const device = 1
	major, minor := splitDevice(attr.Rdev)
	numbers := [...]uint64{
		uint64(attr.Mode.Perm()), uint64(attr.Mode), uint64(major), uint64(minor), uint64(attr.Rdev), device,
		uint64(attr.Rdev), device, uint64(attr.Blocks), 512, uint64(attr.UID), uint64(attr.GID), uint64(attr.Links),
		uint64(attr.Ino), blockSize, uint64(attr.Size), 0,
	}
	const fields, verbs = "aftTRDrdbBughiosW", "oxxxxxuuuuuuuuuuu"
	index := strings.IndexByte(fields, field)
	if index < 0 {
		return 0, 0
	}
	major, minor = splitDevice(uint32(numbers[index]))
	switch modifier {
	case 'H':
		return uint64(major), 'u'
	case 'L':
		return uint64(minor), 'u'
	}
	return numbers[index], verbs[index]
}

func (s *statter) describeFileSystem(name string) error {
	_, err := s.env.FS.Stat(name)
	space, spaceErr := measureSpace(s.env)
	if err = cmp.Or(err, spaceErr); err != nil {
		return failed("cannot read file system information for", name, err)
	}
	format := statFileSystem
	if s.format != nil {
		format = *s.format
	} else if s.terse {
		format = statFileSystemTerse
	}
	numbers := map[byte]int64{
		'a': space.free / blockSize, 'f': space.free / blockSize, 'b': space.total / blockSize,
		'c': space.inodes + space.freeInodes, 'd': space.freeInodes, 'i': 0, 't': 0, 'l': sqlfs.MaxName,
		's': blockSize, 'S': blockSize,
	}
	return s.expand(format, func(out []byte, d cformat.Directive, _ byte) []byte {
		if number, ok := numbers[d.Verb]; ok {
			d.Verb = 'd'
			return d.AppendInt(out, number)
		}
		return d.AppendString(out, cmp.Or(map[byte]string{'n': name, 'T': fileSystemName}[d.Verb], "?"))
	})
}
