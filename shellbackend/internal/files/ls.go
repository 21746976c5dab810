package files

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/cells"
	"github.com/computerfs/computerfs/internal/pure/glob"
	"github.com/computerfs/computerfs/internal/pure/wording"
	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
	"github.com/computerfs/computerfs/shellbackend/internal/order"
	"github.com/computerfs/computerfs/sqlfs"
)

var lsCommand = command.Command{
	Name: "ls", Usage: "[OPTION]... [FILE]...", Summary: "List files.", FailureStatus: 2, Run: ls,
}

// lister does the work of ls.
type lister struct {
	env *command.Env
	lsOptions
	zone *time.Location
	now  time.Time
	// started says that something has been printed, so that a blank line precedes the next heading.
	started bool
	// open holds the directories being listed, which a followed link could enter again.
	open []sqlfs.Ino
}

// listed is a file as ls shows it.
type listed struct {
	sqlfs.Entry
	path string
	// unknown marks a link that could not be followed, whose columns show "?".
	unknown bool
}

func ls(env *command.Env) error {
	l := lister{env: env, zone: zoneOf(env), now: time.Now()}
	names, err := l.parse(env)
	if err != nil {
		return err
	}
	if len(names) == 0 {
		names = []string{"."}
	}
	var files, dirs []listed
	for _, name := range names {
		attr, err := l.statOperand(name)
		file := listed{Entry: sqlfs.Entry{Name: name, Attr: attr}, path: name}
		switch {
		case err != nil:
			env.Fail(failed("cannot access", name, err))
		case attr.Mode.IsDir() && !l.directoriesAsFiles:
			dirs = append(dirs, file)
		default:
			files = append(files, file)
		}
	}
	l.sort(files)
	l.sort(dirs)
	if len(files) > 0 {
		l.print(files, dirs)
		l.started = true
	}
	for _, dir := range dirs {
		l.listDirectory(dir, len(names) > 1 || l.recursive)
	}
	return nil
}

func (l *lister) statOperand(name string) (sqlfs.Attr, error) {
	attr, err := statOrLstat(l.env, name, l.follow != command.FollowNone)
	if name == "." && sqlfs.Errno(err) == syscall.ENOENT && !l.directoriesAsFiles {
		return sqlfs.Attr{Mode: syscall.S_IFDIR}, nil // the working directory has been removed
	}
	entersLinks := l.enterLinks || !l.directoriesAsFiles && l.layout != "long" && l.indicators != "classify"
	if err == nil && attr.Mode.IsSymlink() && entersLinks {
		if target, err := l.env.FS.Stat(name); target.Mode.IsDir() || sqlfs.Errno(err) == syscall.ELOOP {
			return target, err
		}
	}
	return attr, err
}

func (l *lister) listDirectory(dir listed, heading bool) {
	if slices.Contains(l.open, dir.Ino) {
		l.env.Fail(command.Errorf("%s: not listing already-listed directory", wording.QuoteIfNeeded(dir.path)))
		return
	}
	if heading {
		if l.started {
			l.env.Stdout.Byte('\n')
		}
		name := l.quote(dir.path)
		if l.quoting == "escape" {
			name = wording.Escape(dir.path, ":", l.env.ByteLocale())
		}
		l.env.Stdout.Line(name + ":")
	}
	l.started = true
	files, err := l.read(dir)
	if err != nil {
		l.env.Fail(failed("cannot open directory", dir.path, err))
		return
	}
	l.sort(files)
	if l.layout == "long" || l.blocks {
		var total int64
		for _, file := range files {
			total += 512 * file.Blocks
		}
		writeRecord(l.env, "total "+l.blockScale.format(total), l.end)
	}
	l.print(files, nil)
	l.open = append(l.open, dir.Ino)
	for _, file := range files {
		if l.recursive && file.Mode.IsDir() && file.Name != "." && file.Name != ".." {
			l.listDirectory(file, true)
		}
	}
	l.open = l.open[:len(l.open)-1]
}

func (l *lister) read(dir listed) ([]listed, error) {
	if dir.Ino == 0 {
		return nil, nil // a removed directory has not even . and ..
	}
	entries, err := lowlevel.FS.Inodes(l.env.FS).List(dir.Ino, "", 0)
	if err == nil && l.hidden == showAll {
		var parent sqlfs.Attr
		parent, err = l.env.FS.Stat(join(dir.path, ".."))
		entries = slices.Insert(entries, 0, sqlfs.Entry{Name: ".", Attr: dir.Attr}, sqlfs.Entry{Name: "..", Attr: parent})
	}
	files := make([]listed, 0, len(entries))
	for _, entry := range entries {
		if !l.shows(entry.Name) {
			continue
		}
		file := listed{Entry: entry, path: join(dir.path, entry.Name)}
		if file.Mode.IsSymlink() && l.follow == command.FollowAll {
			l.followLink(&file)
		}
		files = append(files, file)
	}
	return files, err
}

func (l *lister) followLink(file *listed) {
	target, err := l.env.FS.Stat(file.path)
	if err == nil {
		file.Attr = target
	} else if l.needsAttributes() {
		file.Attr, file.unknown = sqlfs.Attr{Mode: sqlfs.TypeSymlink}, true
		l.env.Warnf("%v", failed("cannot access", strings.TrimPrefix(file.path, "./"), err))
		l.env.Status = max(l.env.Status, 1)
	}
}

func (l *lister) needsAttributes() bool {
	return l.layout == "long" || l.recursive || l.indicators != "none" || l.inodes || l.blocks ||
		l.order == "time" || l.order == "size" || l.directoriesFirst || l.colors != nil
}

func (l *lister) shows(name string) bool {
	if l.hidden == showVisible && (name[0] == '.' || matchesAny(l.hide, name)) {
		return false
	}
	return !matchesAny(l.ignore, name)
}

func matchesAny(patterns []*glob.Pattern, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern *glob.Pattern) bool { return pattern.Match(name) })
}

func (l *lister) timeOf(file *listed) time.Time {
	switch l.timeField {
	case "atime", "access", "use":
		return file.Atime
	case "ctime", "status":
		return file.Ctime
	}
	return file.Mtime
}

func (l *lister) sort(files []listed) {
	if l.order == "none" {
		return
	}
	slices.SortStableFunc(files, func(a, b listed) int {
		if l.reverse {
			return l.compare(&b, &a)
		}
		return l.compare(&a, &b)
	})
	if l.directoriesFirst {
		var dirs, others []listed
		for _, file := range files {
			if file.Mode.IsDir() || file.Mode.IsSymlink() && isDirectory(l.env, file.path) {
				dirs = append(dirs, file)
			} else {
				others = append(others, file)
			}
		}
		copy(files, append(dirs, others...))
	}
}

func (l *lister) compare(a, b *listed) int {
	result := 0
	switch l.order {
	case "version":
		result = order.CompareVersions(a.Name, b.Name)
	case "size":
		result = cmp.Compare(b.Size, a.Size)
	case "time":
		result = l.timeOf(b).Compare(l.timeOf(a))
	case "extension":
		result = strings.Compare(path.Ext(a.Name), path.Ext(b.Name))
	case "width":
		result = cmp.Compare(cells.Width(l.quote(a.Name)), cells.Width(l.quote(b.Name)))
	}
	return cmp.Or(result, strings.Compare(a.Name, b.Name))
}
