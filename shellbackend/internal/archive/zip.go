package archive

import (
	"archive/zip"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/datetime"
	"github.com/computerfs/computerfs/sqlfs"
)

// zip's statuses.
const (
	zipDamaged     = 3
	zipNothingToDo = 12
	zipCannotWrite = 15
)

type zipRun struct {
	env *command.Env
	// operation is one of d, u and f, s for -sf, or 0 to add.
	operation                   byte
	archive                     string
	names                       []string
	excluded, included          nameList
	recurse, quiet, junk, move  bool
	links, noDirectories, stdin bool
	noExtra                     bool
	level                       int
	zone                        *time.Location

	old     []*zip.File
	own     sqlfs.Attr // of the old archive
	sources []zipSource
	// byName gives the index of a member's source.
	byName map[string]int
	deflater
}

// zipSource is a file to add.
type zipSource struct {
	member, path string
	attr         sqlfs.Attr
	// settled is set once it is written, or if it need not be.
	settled bool
}

func (z *zipRun) parse() error {
	// Names go to the list of the last -x or -i, up to the next option.
	var list *nameList
	operand := func(word string) {
		if list != nil {
			list.add(word, false)
		} else {
			z.names = append(z.names, word)
		}
	}
	startList := func(target *nameList) func(string) error {
		return func(word string) error { list = target; operand(word); return nil }
	}
	flag := func(spelling string, do func(), help string) command.Option {
		return command.Do(spelling, func() { list = nil; do() }, help)
	}
	args := slices.Clone(z.env.Args)
	if i := slices.Index(args, "-sf"); i >= 0 {
		args[i] = "--show-files"
	}
	_, err := command.Parser{OnOperand: operand, Options: []command.Option{
		flag("-r --recurse-paths", func() { z.recurse = true }, "add what directories hold"),
		flag("-q --quiet", func() { z.quiet = true }, "print nothing but errors"),
		flag("-j --junk-paths", func() { z.junk, z.noDirectories = true, true }, "store last names alone"),
		flag("-D --no-dir-entries", func() { z.noDirectories = true }, "store no directories"),
		flag("-y --symlinks", func() { z.links = true }, "store links, not what they point to"),
		flag("-m --move", func() { z.move = true }, "remove the files once the archive is whole"),
		flag("-u --update", func() { z.operation = 'u' }, "replace only older members"),
		flag("-f --freshen", func() { z.operation = 'f' }, "as -u, and add none"),
		flag("-d --delete", func() { z.operation = 'd' }, "remove the members that match"),
		flag("--show-files", func() { z.operation = 's' }, "list the members; also -sf"),
		flag("-@ --names-stdin", func() { z.stdin = true }, "read names from the standard input"),
		command.Func("-x --exclude=GLOB", startList(&z.excluded), "pass over the names that match"),
		command.Func("-i --include=GLOB", startList(&z.included), "take only the names that match"),
		command.Func("-NUM", func(digits string) error {
			z.level = int(digits[len(digits)-1] - '0')
			return nil
		}, "how hard to try, from 0 to 9"),
		flag("-X --no-extra", func() { z.noExtra = true }, "store no extra field, and so only the local time"),
	}}.Parse(z.env, args)
	if err != nil {
		return err
	}
	if len(z.names) == 0 {
		return command.Usagef("no archive is named")
	}
	if z.archive, z.names = z.names[0], z.names[1:]; z.archive != "-" && !strings.Contains(path.Base(z.archive), ".") {
		z.archive += ".zip"
	}
	lines := command.NewLines(z.env.Stdin, '\n')
	for z.stdin && lines.Next() {
		z.names = append(z.names, string(lines.Bytes()))
	}
	return lines.Err()
}

func runZip(env *command.Env) error {
	z := &zipRun{env: env, level: 6, zone: datetime.Zone(env.Getenv("TZ")), byName: map[string]int{}}
	if err := z.parse(); err != nil {
		return err
	}
	if file, err := env.FS.Open(z.archive); err == nil && z.archive != "-" {
		defer file.Close()
		old, err := readZip(file)
		if err == nil {
			z.own, err = file.Stat()
		}
		if err != nil {
			return z.fail(zipDamaged, "Zip file structure invalid")
		}
		z.old = old.File
	}
	switch z.operation {
	case 's':
		return z.show()
	case 'd':
		return z.delete()
	}
	return z.add()
}

func (z *zipRun) say(format string, args ...any) {
	if z.archive == "-" && !z.quiet {
		fmt.Fprintf(z.env.Stderr(), format, args...)
	} else if !z.quiet {
		z.env.Stdout.Printf(format, args...)
	}
}

func (z *zipRun) fail(status int, reason string) error {
	z.quiet = false
	z.say("\nzip error: %s (%s)\n", reason, z.archive)
	return command.Exit(status)
}

func (z *zipRun) show() error {
	if z.own.Ino == 0 || len(z.names) > 0 {
		return command.Usagef("-sf takes an archive that exists, and no other name")
	}
	var size uint64
	z.say("Archive contains:\n")
	for _, member := range z.old {
		z.say("  %s\n", member.Name)
		size += member.UncompressedSize64
	}
	z.say("Total %d entries (%d bytes)\n", len(z.old), size)
	return nil
}

func (z *zipRun) delete() error {
	var doomed nameList
	for _, name := range z.names {
		doomed.add(name, false)
	}
	var gone []string
	z.old = slices.DeleteFunc(z.old, func(member *zip.File) bool {
		if !doomed.matches(member.Name) || z.excluded.matches(member.Name) {
			return false
		}
		gone = append(gone, member.Name)
		return true
	})
	for _, name := range doomed.unused() {
		z.say("\tzip warning: name not matched: %s\n", name)
	}
	if len(gone) == 0 {
		return z.fail(zipNothingToDo, "Nothing to do!")
	}
	z.say("deleting: %s\n", strings.Join(gone, "\ndeleting: "))
	return z.write()
}

func (z *zipRun) add() error {
	if len(z.names) == 0 && z.operation != 0 {
		for _, member := range z.old {
			z.names = append(z.names, member.Name)
		}
	}
	walker := command.Walker{FS: z.env.FS, Follow: command.FollowAll, Enter: z.gather}
	walker.OnError = func(path string, _ error) error {
		z.say("\tzip warning: name not matched: %s\n", path)
		return nil
	}
	if z.links {
		walker.Follow = command.FollowNone
	}
	for _, name := range z.names {
		if err := walker.Walk(name); err != nil {
			return err
		}
	}
	if z.operation != 0 && z.dropUnchanged() {
		return command.Exit(zipNothingToDo)
	}
	if len(z.sources) == 0 {
		return z.fail(zipNothingToDo, "Nothing to do!")
	}
	return z.write()
}

func (z *zipRun) gather(node *command.Node) error {
	z.env.CheckInterrupt()
	member := strings.TrimLeft(path.Clean(node.Path), "/")
	if z.junk {
		member = node.Name
	}
	matched := strings.TrimLeft(path.Clean(node.Path), "/")
	if node.Mode.IsDir() {
		member, matched = member+"/", matched+"/"
	}
	wanted := node.Mode.IsRegular() && node.Ino != z.own.Ino || node.Mode.IsSymlink() && z.links ||
		node.Mode.IsDir() && !z.noDirectories && member != "./" && member != "/"
	first, seen := z.byName[member]
	if seen && wanted && z.sources[first].attr.Ino != node.Ino {
		return command.Usagef("cannot repeat names in zip file: %s", member)
	}
	if !seen && wanted && z.included.admits(matched) && !z.excluded.matches(matched) {
		z.byName[member] = len(z.sources)
		z.sources = append(z.sources, zipSource{member: member, path: node.Path, attr: node.Attr})
	}
	if !z.recurse {
		return fs.SkipDir
	}
	return nil
}

// dropUnchanged marks the sources that -u or -f leave out, and reports whether that is all of them.
func (z *zipRun) dropUnchanged() bool {
	stored := map[string]time.Time{}
	for _, member := range z.old {
		stored[member.Name] = member.Modified
	}
	all := true
	for i := range z.sources {
		source := &z.sources[i]
		before, present := stored[source.member]
		source.settled = present && source.attr.Mtime.Unix() <= before.Unix() || !present && z.operation == 'f'
		all = all && source.settled
	}
	return all
}
