package find

import (
	"cmp"
	"errors"
	"strconv"
	"strings"
	"syscall"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/datetime"
	"github.com/computerfs/computerfs/shellbackend/internal/accounts"
	"github.com/computerfs/computerfs/shellbackend/internal/cformat"
	"github.com/computerfs/computerfs/shellbackend/internal/filemode"
	"github.com/computerfs/computerfs/sqlfs"
)

func printPath(out *command.Output, end byte) predicate {
	return func(file *command.Node) bool {
		out.Text(file.Path)
		out.Byte(end)
		return true
	}
}

// printer returns the action print, print0 or ls.
func (f *finder) printer(action string, out *command.Output) predicate {
	switch action {
	case "print":
		return printPath(out, '\n')
	case "print0":
		return printPath(out, 0)
	}
	return func(file *command.Node) bool {
		f.printLong(out, file)
		return true
	}
}

func (f *finder) printLong(out *command.Output, file *command.Node) {
	escape := strings.NewReplacer(`\`, `\\`, " ", `\ `, "\n", `\n`, "\t", `\t`, "\r", `\r`, `"`, `\"`).Replace
	out.Printf("%9d %6d %s %3d %-8s %-8s %8d %s %s", file.Ino, (file.Blocks+1)/2, filemode.String(file.Mode),
		file.Links, accounts.Users.Label(file.UID), accounts.Groups.Label(file.GID), file.Size,
		datetime.Format(datetime.ListingFormat(file.Mtime), file.Mtime.In(f.now.Location())), escape(file.Path))
	if file.Mode.IsSymlink() {
		out.Text(" -> " + escape(f.linkText(file)))
	}
	out.Byte('\n')
}

func (p *parser) filePrinter(name, file string) (predicate, error) {
	if name == "-fprintf" && len(p.words) == 0 {
		return nil, command.Errorf("invalid argument `%s' to `%s'", file, name)
	}
	out, err := p.openOutput(file)
	if err != nil {
		return nil, p.fileError(file, err)
	}
	p.hasAction = true
	if name != "-fprintf" {
		return p.printer(name[2:], out), nil
	}
	format := p.words[0]
	p.words = p.words[1:]
	return p.formatter(out, format)
}

func (p *parser) openOutput(name string) (*command.Output, error) {
	if name == "/dev/stdout" {
		return p.env.Stdout, nil
	}
	if p.outputs[name] == nil {
		file, err := p.env.FS.Create(name)
		if err != nil {
			return nil, err
		}
		p.outputs[name] = p.env.NewOutput(file)
		p.finishers = append(p.finishers, p.outputs[name].Flush)
	}
	return p.outputs[name], nil
}

func (p *parser) closeFiles() {
	for name, out := range p.outputs {
		if err := out.File().Close(); err != nil {
			p.env.Warnf("%v", p.fileError(name, err))
			p.env.Status = 1
		}
	}
}

// piece appends one part of a format.
type piece func(out []byte, file *command.Node) []byte

func (p *parser) formatter(out *command.Output, format string) (predicate, error) {
	p.hasAction = true
	var pieces []piece
	for format != "" && !strings.HasPrefix(format, `\c`) {
		next, length, err := p.readPiece(format)
		if err != nil {
			return nil, err
		}
		pieces, format = append(pieces, next), format[length:]
	}
	var buffer []byte
	return func(file *command.Node) bool {
		for _, next := range pieces {
			buffer = next(buffer[:0], file)
			out.Bytes(buffer)
		}
		return true
	}, nil
}

func literal(text string) piece {
	return func(out []byte, _ *command.Node) []byte { return append(out, text...) }
}

func (p *parser) readPiece(format string) (next piece, length int, err error) {
	if length = strings.IndexAny(format+"%", `%\`); length > 0 {
		return literal(format[:length]), length, nil
	}
	if format[0] == '\\' {
		text, length, _ := cformat.Octal.AppendOne(nil, format)
		if length == 1 && len(format) > 1 {
			p.env.Warnf("warning: unrecognized escape `%s'", format[:2])
		}
		return literal(string(text)), length, nil
	}
	d, length, err := cformat.ParseBare(format)
	if errors.Is(err, cformat.ErrIncomplete) {
		return nil, 0, command.Errorf("error: %s at end of format string", format)
	}
	if err != nil {
		return nil, 0, err
	}
	field := p.field(d.Verb)
	switch verb := d.Verb; {
	case verb == '%':
		return literal("%"), length, nil
	case verb == 'm':
		d.Verb = 'o'
		return func(out []byte, file *command.Node) []byte { return d.AppendInt(out, int64(file.Mode.Perm())) }, length, nil
	case verb == 'd':
		return func(out []byte, file *command.Node) []byte { return d.AppendInt(out, int64(file.Depth)) }, length, nil
	case strings.IndexByte("ACT", verb) >= 0 && length < len(format):
		field = p.timeField(verb|0x20, timeFormat(format[length]))
		length++
	case field == nil:
		p.env.Warnf("warning: unrecognized format directive `%%%c'", verb)
		return literal(format[:length]), length, nil
	}
	return func(out []byte, file *command.Node) []byte { return d.AppendString(out, field(file)) }, length, nil
}

// timeFormat spells find's time conversions in strftime's terms. Seconds have ten decimals.
func timeFormat(letter byte) string {
	switch letter {
	case '@':
		return "%s.%10N"
	case '+':
		return "%F+%T.%10N"
	case 'S', 'T', 'X':
		return "%" + string(letter) + ".%10N"
	}
	return "%" + string(letter)
}

func (f *finder) timeField(which byte, format string) func(*command.Node) string {
	return func(file *command.Node) string {
		return datetime.Format(format, timeOf(&file.Attr, which).In(f.now.Location()))
	}
}

// field returns how to find the text of a conversion, or nil if there is no such one.
func (f *finder) field(verb byte) func(*command.Node) string {
	if verb == 'a' || verb == 'c' || verb == 't' {
		return f.timeField(verb, "%a %b %e %T.%10N %Y")
	}
	type node = *command.Node
	decimal := func(number int64) string { return strconv.FormatInt(number, 10) }
	return map[byte]func(node) string{
		'p': func(file node) string { return file.Path },
		'P': func(file node) string { return strings.TrimPrefix(file.Path[len(f.root):], "/") },
		'H': func(node) string { return f.root },
		'f': baseName,
		'h': leadingDirectories,
		'l': f.linkText,
		's': func(file node) string { return decimal(file.Size) },
		'b': func(file node) string { return decimal(file.Blocks) },
		'k': func(file node) string { return decimal((file.Blocks + 1) / 2) },
		'n': func(file node) string { return decimal(int64(file.Links)) },
		'i': func(file node) string { return strconv.FormatUint(uint64(file.Ino), 10) },
		'U': func(file node) string { return decimal(int64(file.UID)) },
		'G': func(file node) string { return decimal(int64(file.GID)) },
		'u': func(file node) string { return accounts.Users.Label(file.UID) },
		'g': func(file node) string { return accounts.Groups.Label(file.GID) },
		'M': func(file node) string { return filemode.String(file.Mode) },
		'y': func(file node) string { return string(typeLetter(file.Mode)) },
		'Y': f.targetType,
		'D': func(node) string { return "1" },
		'F': func(node) string { return fileSystemName },
	}[verb]
}

func baseName(file *command.Node) string {
	if strings.HasSuffix(file.Path, "/") && file.Name != "/" {
		return file.Name + "/"
	}
	return file.Name
}

func leadingDirectories(file *command.Node) string {
	name := cmp.Or(strings.TrimRight(file.Path, "/"), "/")
	if slash := strings.LastIndexByte(name, '/'); slash >= 0 {
		return name[:slash]
	}
	return "."
}

func (f *finder) targetType(file *command.Node) string {
	switch target, err := f.env.FS.Stat(file.Path); sqlfs.Errno(err) {
	case 0:
		return string(typeLetter(target.Mode))
	case syscall.ELOOP:
		return "L"
	}
	return "N"
}
