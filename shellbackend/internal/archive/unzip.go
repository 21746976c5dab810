package archive

import (
	"archive/zip"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/datetime"
	"github.com/computerfs/computerfs/internal/pure/wording"
	"github.com/computerfs/computerfs/sqlfs"
)

// unzip's statuses.
const (
	unzipWarning     = 1
	unzipDamaged     = 2
	unzipNoArchive   = 9
	unzipNoMatch     = 11
	unzipFull        = 50
	unzipUnsupported = 81
)

type unzipRun struct {
	env *command.Env
	// operation is the letter of the option, 1 for -Z1, or 0 to extract.
	operation        byte
	archive, dir     string
	wanted, excluded nameList
	quiet            int
	overwrite, never bool
	junk, update     bool
	sawBackslashes   bool
	answers          *command.Lines
	zone             *time.Location
	to               *destination
	links            []string // the lines about symbolic links, which come last
}

func (u *unzipRun) parse() error {
	var names, excluded []string
	var fold, info, short bool
	list := &names
	_, err := command.Parser{OnOperand: func(word string) { *list = append(*list, word) }, Options: []command.Option{
		command.Set("-l", &u.operation, 'l', "list the members"),
		command.Set("-v", &u.operation, 'v', "list them with their compression"),
		command.Set("-t", &u.operation, 't', "check them"),
		command.Set("-p", &u.operation, 'p', "print their content"),
		command.Set("-c", &u.operation, 'c', "print their names and content"),
		command.Flag("-Z", &info, "with -1, list their names alone"),
		command.Flag("-1 -2", &short, "see -Z"),
		command.Func("-d DIR", func(dir string) error { u.dir, list = dir, &names; return nil }, "extract into DIR"),
		command.Set("-x", &list, &excluded, "pass over the members that match the globs that follow"),
		command.Flag("-o", &u.overwrite, "replace files that exist"),
		command.Flag("-n", &u.never, "pass over files that exist"),
		command.Flag("-u", &u.update, "pass over files that are no older"),
		command.Flag("-j", &u.junk, "extract by last names alone"),
		command.Flag("-C", &fold, "globs match either case"),
		command.Do("-q", func() { u.quiet++ }, "print less; twice, less still"),
	}}.Parse(u.env, u.env.Args)
	switch {
	case err != nil:
		return err
	case info != short:
		return command.Usagef("of -Z's formats only -Z1 is supported: see -l and -v")
	case len(names) == 0:
		return command.Usagef("no archive is named")
	case info:
		u.operation, u.quiet = '1', 2
	case u.operation == 'p':
		u.quiet = 2
	}
	u.archive = names[0]
	for _, name := range names[1:] {
		u.wanted.add(name, fold)
	}
	for _, name := range excluded {
		u.excluded.add(name, fold)
	}
	return nil
}

func runUnzip(env *command.Env) error {
	u := &unzipRun{env: env, zone: datetime.Zone(env.Getenv("TZ"))}
	if err := u.parse(); err != nil {
		return err
	}
	given := u.archive
	if attr, err := env.FS.Stat(given); err != nil || attr.Mode.IsDir() {
		u.archive += ".zip"
	}
	file, err := env.FS.Open(u.archive)
	if err != nil {
		u.warn(unzipNoArchive, "unzip:  cannot find or open %s, %[1]s.zip or %[1]s.ZIP.\n", given)
		return nil
	}
	defer file.Close()
	u.say("Archive:  %s\n", u.archive)
	archive, err := readZip(file)
	if err != nil {
		u.warn(unzipNoArchive, "  End-of-central-directory signature not found.  Either this file is not\n"+
			"  a zipfile, or it constitutes one disk of a multi-part archive.  In the\n"+
			"  latter case the central directory and zipfile comment will be found on\n"+
			"  the last disk(s) of this archive.\n"+
			"unzip:  cannot find zipfile directory in one of %s or\n"+
			"        %[1]s.zip, and cannot find %[1]s.ZIP, period.\n", given)
		return nil
	}
	if archive.Comment != "" {
		u.say("%s\n", strings.TrimSuffix(archive.Comment, "\n"))
	}
	for _, member := range archive.File {
		decodeName(member)
	}
	members := slices.DeleteFunc(archive.File, func(member *zip.File) bool {
		return !u.wanted.admits(member.Name) || u.excluded.matches(member.Name)
	})
	if u.operation == 'l' || u.operation == 'v' || u.operation == '1' {
		u.list(members)
		return nil
	}
	return u.readAll(members)
}

func (u *unzipRun) say(format string, args ...any) {
	if u.quiet == 0 {
		u.env.Stdout.Printf(format, args...)
	}
}

func (u *unzipRun) warn(status int, format string, args ...any) {
	u.env.CheckInterrupt()
	fmt.Fprintf(u.env.Stderr(), format, args...)
	u.env.Status = max(u.env.Status, status)
}

func (u *unzipRun) readAll(members []*zip.File) (err error) {
	if u.operation == 0 {
		if u.dir != "" {
			_ = u.env.FS.Mkdir(u.dir, 0o777) // if it is not there now, the next step says why
		}
		if u.to, err = newDestination(u.env, cmp.Or(u.dir, ".")); err != nil {
			u.warn(unzipDamaged, "checkdir:  cannot create extraction directory: %s\n           %s\n",
				u.dir, wording.Reason(err))
			return nil
		}
	}
	for _, member := range members {
		u.env.CheckInterrupt()
		if isFull(u.read(member)) {
			break
		}
	}
	if len(u.links) > 0 {
		u.say("finishing deferred symbolic links:\n%s", strings.Join(u.links, ""))
	}
	for _, name := range u.wanted.unused() {
		u.warn(unzipNoMatch, "caution: filename not matched:  %s\n", name)
	}
	for _, name := range u.excluded.unused() {
		u.warn(0, "caution: excluded filename not matched:  %s\n", name)
	}
	switch {
	case u.to != nil:
		return u.to.finish()
	case u.operation != 't' || u.quiet > 1:
	case u.env.Status != 0:
		u.env.Stdout.Printf("At least one error was detected in %s.\n", u.archive)
	case len(u.wanted.texts) > 0:
		u.env.Stdout.Printf("No errors detected in %s for the %s tested.\n", u.archive, countFiles(len(members)))
	default:
		u.env.Stdout.Printf("No errors detected in compressed data of %s.\n", u.archive)
	}
	return nil
}

// read tests, prints or extracts a member, and reports its own failure.
func (u *unzipRun) read(member *zip.File) error {
	content, err := member.Open()
	if member.Flags&1 != 0 {
		err = errors.New("encryption is not supported")
	}
	if err != nil {
		u.warn(unzipUnsupported, "   skipping: %-22s  %s\n", member.Name, wording.Reason(err))
		return err
	}
	defer content.Close()
	switch u.operation {
	case 't':
		if _, err = copyContent(u.env, io.Discard, content); err == nil {
			u.say("    testing: %-22s   OK\n", member.Name)
		}
	case 'p', 'c':
		u.say("%s: %-22s  \n", extracting(member), member.Name)
		_, err = copyContent(u.env, u.env.Stdout, content)
		u.say("\n")
	default:
		err = u.extract(member, content)
	}
	if _, damaged := errors.AsType[readError](err); damaged {
		u.warn(unzipDamaged, "  error:  invalid compressed data in %s: %s\n", member.Name, wording.Reason(err))
	} else if err != nil {
		u.warn(unzipFull, "error:  cannot create %s\n        %s\n", member.Name, wording.Reason(err))
	}
	return err
}

func extracting(member *zip.File) string {
	if member.Method == zip.Store {
		return " extracting"
	}
	return "  inflating"
}

// placeOf returns the relative name to extract a member to.
func (u *unzipRun) placeOf(member string) string {
	if u.junk {
		member = path.Base(member)
	}
	if strings.HasPrefix(member, "/") {
		u.warn(unzipWarning, "warning:  stripped absolute path spec from %s\n", member)
	}
	if climbs(member) {
		u.warn(unzipWarning, "warning:  skipped \"../\" path component(s) in %s\n", member)
	}
	return path.Join(slices.DeleteFunc(strings.Split(member, "/"), func(name string) bool { return name == ".." })...)
}

func (u *unzipRun) extract(member *zip.File, content io.Reader) error {
	u.repairName(member)
	mode := member.Mode()
	if mode.IsDir() && u.junk {
		return nil
	}
	name, change := u.placeOf(member.Name), sqlfs.AttrChange{Mtime: new(u.modified(member))}
	if member.CreatorVersion>>8 == unixSystem && mode.Perm() != 0 {
		change.Perm = new(sqlfs.Mode(mode.Perm()))
	}
	shown := name
	if u.dir != "" {
		shown = strings.TrimSuffix(u.dir, "/") + "/" + name
	}
	attr, exists := u.to.existing(name)
	switch {
	case mode.IsDir() && exists:
		return nil
	case mode.IsDir():
		u.say("   creating: %s/\n", shown)
		_, err := u.to.makeDirectory(name, change)
		return err
	case exists && (u.update && !attr.Mtime.Before(*change.Mtime) || !u.mayReplace(shown)):
		return nil
	case mode&fs.ModeSymlink != 0:
		target, err := io.ReadAll(io.LimitReader(content, sqlfs.MaxPath+1))
		if err != nil {
			return readError{err}
		}
		u.say("    linking: %-22s  -> %s \n", shown, target)
		u.links = append(u.links, fmt.Sprintf("  %-22s -> %s\n", shown, target))
		return u.to.makeSymlink(name, string(target), change)
	}
	u.say("%s: %-22s  \n", extracting(member), shown)
	return u.to.writeFile(name, content, change)
}

// mayReplace asks on the standard input, unless an option or an earlier answer has said.
func (u *unzipRun) mayReplace(name string) bool {
	if u.overwrite || u.never {
		return !u.never
	}
	u.warn(0, "replace %s? [y]es, [n]o, [A]ll, [N]one, [r]ename: ", name)
	if u.answers == nil {
		u.answers = command.NewLines(u.env.Stdin, '\n')
	}
	if !u.answers.Next() {
		u.warn(unzipWarning, " NULL\n(EOF or read error, treating as \"[N]one\" ...)\n")
		u.never = true
		return false
	}
	answer := string(u.answers.Bytes())
	u.overwrite, u.never = strings.HasPrefix(answer, "A"), strings.HasPrefix(answer, "N")
	return u.overwrite || strings.HasPrefix(strings.ToLower(answer), "y")
}

// modified returns a member's time. One with no zone, which package zip gives as UTC, is local.
func (u *unzipRun) modified(member *zip.File) time.Time {
	t := member.Modified
	if t.Location() != time.UTC {
		return t.In(u.zone)
	}
	return time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), 0, u.zone)
}
