package find

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/datetime"
	"github.com/computerfs/computerfs/internal/pure/glob"
	"github.com/computerfs/computerfs/internal/pure/regex"
	"github.com/computerfs/computerfs/internal/pure/wording"
	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
	"github.com/computerfs/computerfs/shellbackend/internal/accounts"
	"github.com/computerfs/computerfs/shellbackend/internal/filemode"
	"github.com/computerfs/computerfs/sqlfs"
)

const fileSystemName = "computerfs"

func (p *parser) globTest(name, text string) (predicate, error) {
	pattern := glob.Compile(text, glob.Options{FoldCase: name[1] == 'i', Bytes: p.env.ByteLocale()})
	switch strings.TrimPrefix(name[1:], "i") {
	case "name":
		return func(file *command.Node) bool { return pattern.Match(file.Name) }, nil
	case "lname":
		return func(file *command.Node) bool { return file.Mode.IsSymlink() && pattern.Match(p.linkText(file)) }, nil
	}
	if len(text) > 1 && strings.HasSuffix(text, "/") && !slices.ContainsFunc(p.roots, pattern.Match) {
		p.env.Warnf("warning: %s %s will not match anything because it ends with /.", name, text)
	}
	return func(file *command.Node) bool { return pattern.Match(file.Path) }, nil
}

// linkText returns what a symbolic link holds, and "" for any other file.
func (f *finder) linkText(file *command.Node) string {
	if !file.Mode.IsSymlink() {
		return ""
	}
	text, err := lowlevel.FS.Inodes(f.env.FS).Readlink(file.Ino)
	if err != nil {
		f.env.Fail(f.fileError(file.Path, err))
	}
	return text
}

func (p *parser) regexTest(name, text string) (predicate, error) {
	pattern, err := regex.Compile(text, regex.Options{
		Syntax: *cmp.Or(p.syntax, new(regex.Emacs)), FoldCase: name == "-iregex", WholeText: true,
		Bytes: p.env.ByteLocale(),
	})
	if err != nil {
		return nil, command.Errorf("failed to compile regular expression '%s': %w", text, err)
	}
	return func(file *command.Node) bool {
		matches := pattern.MatchString(file.Path)
		if err := pattern.Err(); err != nil {
			p.env.Fail(p.fileError(file.Path, err))
		}
		return matches
	}, nil
}

func typeLetter(mode sqlfs.Mode) byte { return "UpcUdUbUfUlUsUUU"[mode.Type()>>12] }

func (p *parser) typeTest(name, letters string) (predicate, error) {
	for i, letter := range []byte(letters) {
		if i%2 == 1 && letter != ',' {
			return nil, command.Errorf("Must separate multiple arguments to %s using: ','", name)
		}
		if i%2 == 0 && strings.IndexByte("bcdpfls", letter) < 0 {
			return nil, command.Errorf("Unknown argument to %s: %c", name, letter)
		}
	}
	if len(letters)%2 == 0 {
		return nil, command.Errorf("Arguments to %s should contain at least one letter", name)
	}
	return func(file *command.Node) bool {
		mode := file.Mode
		if name == "-xtype" {
			mode = p.otherMode(file)
		}
		return strings.IndexByte(letters, typeLetter(mode)) >= 0
	}, nil
}

// otherMode returns the mode of a link's target if the walk did not follow it, and its own if it did.
func (f *finder) otherMode(file *command.Node) sqlfs.Mode {
	stat := f.env.FS.Stat
	if f.follow == command.FollowAll || f.follow == command.FollowRoot && file.Depth == 0 {
		stat = f.env.FS.Lstat
	} else if !file.Mode.IsSymlink() {
		return file.Mode
	}
	attr, err := stat(file.Path)
	if sqlfs.Errno(err) == syscall.ELOOP {
		f.env.Fail(f.fileError(file.Path, err))
		return 0
	}
	if err != nil {
		return file.Mode
	}
	return attr.Mode
}

func (f *finder) isEmpty(file *command.Node) bool {
	if !file.Mode.IsDir() {
		return file.Mode.IsRegular() && file.Size == 0
	}
	entries, err := lowlevel.FS.Inodes(f.env.FS).List(file.Ino, "", 1)
	if err != nil {
		f.env.Fail(f.fileError(file.Path, err))
	}
	return err == nil && len(entries) == 0
}

func (f *finder) isExecutable(file *command.Node) bool {
	attr := file.Attr
	if attr.Mode.IsSymlink() {
		attr, _ = f.env.FS.Stat(file.Path) // a dangling link has no mode
	}
	return attr.Mode.IsDir() || attr.Mode&0o111 != 0
}

// cutSign reads the + or - of a number, as the result that a comparison with it must give.
func cutSign(text string) (order int, digits string) {
	if digits, ok := strings.CutPrefix(text, "+"); ok {
		return 1, digits
	}
	if digits, ok := strings.CutPrefix(text, "-"); ok {
		return -1, digits
	}
	return 0, text
}

func comparison(text string, field func(file *command.Node) uint64) (predicate, bool) {
	order, digits := cutSign(text)
	number, err := strconv.ParseUint(digits, 10, 64)
	return func(file *command.Node) bool { return cmp.Compare(field(file), number) == order }, err == nil
}

// sizeTest rounds a size up to the unit, so -size -1M matches only empty files.
func sizeTest(text string) (predicate, error) {
	if text == "" {
		return nil, errors.New("invalid null argument to -size")
	}
	number, unit, last := text, uint64(512), text[len(text)-1]
	if index := strings.IndexByte("cwbkMG", last); index >= 0 {
		number, unit = text[:len(text)-1], [...]uint64{1, 2, 512, 1 << 10, 1 << 20, 1 << 30}[index]
	} else if last < '0' || last > '9' {
		return nil, command.Errorf("invalid -size type `%c'", last)
	}
	test, ok := comparison(number, func(file *command.Node) uint64 { return (uint64(file.Size) + unit - 1) / unit })
	if !ok {
		return nil, command.Errorf("Invalid argument `%s' to -size", text)
	}
	return test, nil
}

func (p *parser) numberTest(name, text string) (predicate, error) {
	field := func(file *command.Node) uint64 { return uint64(file.Ino) }
	switch name {
	case "-links":
		field = func(file *command.Node) uint64 { return uint64(file.Links) }
	case "-uid", "-user":
		field = func(file *command.Node) uint64 { return uint64(file.UID) }
	case "-gid", "-group":
		field = func(file *command.Node) uint64 { return uint64(file.GID) }
	}
	number, err := p.numberNamed(name, text)
	if err != nil {
		return nil, err
	}
	test, ok := comparison(number, field)
	if !ok {
		return nil, command.Errorf("invalid argument `%s' to `%s'", text, name)
	}
	return test, nil
}

// numberNamed turns the name of a user, group or file into its number.
func (p *parser) numberNamed(test, name string) (string, error) {
	switch test {
	case "-user":
		if id, ok := accounts.Users.Parse(name); ok {
			return fmt.Sprint(id), nil
		}
		return "", command.Errorf("%s is not the name of a known user", wording.Cite(p.env, name))
	case "-group":
		if id, ok := accounts.Groups.Parse(name); ok {
			return fmt.Sprint(id), nil
		}
		return "", command.Errorf("%s is not the name of an existing group", wording.Cite(p.env, name))
	case "-samefile":
		attr, err := p.statReference(name)
		return fmt.Sprint(attr.Ino), err
	}
	return name, nil
}

func (p *parser) permissionTest(text string) (predicate, error) {
	mode, all := strings.CutPrefix(text, "-")
	mode, some := strings.CutPrefix(mode, "/")
	change, err := filemode.Parse(mode)
	if err != nil || len(text) > 1 && text[0] == '+' && text[1] <= '9' {
		return nil, command.Errorf("invalid mode %s", wording.Cite(p.env, text))
	}
	return func(file *command.Node) bool {
		want := change.Apply(file.Mode.Type(), 0).Perm()
		switch {
		case all:
			return file.Mode&want == want
		case some:
			return file.Mode&want != 0 || want == 0
		default:
			return file.Mode.Perm() == want
		}
	}, nil
}

// timeOf returns the time that a letter names: a, c, or else m.
func timeOf(attr *sqlfs.Attr, letter byte) time.Time {
	switch letter {
	case 'a':
		return attr.Atime
	case 'c':
		return attr.Ctime
	}
	return attr.Mtime
}

// ageTest follows GNU, which rounds an age down to days but up to minutes.
func (p *parser) ageTest(name, text string) (predicate, error) {
	order, digits := cutSign(text)
	count, err := strconv.ParseFloat(digits, 64)
	if err != nil || !(count >= 0) {
		return nil, command.Errorf("invalid argument `%s' to `%s'", text, name)
	}
	unit, origin := 60.0, p.origin
	if strings.HasSuffix(name, "time") {
		unit = 86400
		if order >= 0 {
			count++
		}
	}
	limit := count * unit
	return func(file *command.Node) bool {
		t := timeOf(&file.Attr, name[1])
		age := float64(origin.Unix()-t.Unix()) + float64(origin.Nanosecond()-t.Nanosecond())/1e9
		if order == 0 {
			return limit-unit <= age && age < limit
		}
		return cmp.Compare(age, limit) == order
	}, nil
}

func (p *parser) newerTest(field, referenceField byte, reference string) (predicate, error) {
	var since time.Time
	if referenceField == 't' {
		var err error
		if since, err = datetime.Parse(reference, p.now); err != nil {
			return nil, command.Errorf("I cannot figure out how to interpret %s as a date or time",
				wording.Cite(p.env, reference))
		}
	} else {
		attr, err := p.statReference(reference)
		if err != nil {
			return nil, err
		}
		since = timeOf(&attr, referenceField)
	}
	return func(file *command.Node) bool { return timeOf(&file.Attr, field).After(since) }, nil
}
