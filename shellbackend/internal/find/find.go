package find

import (
	"io/fs"
	"math"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/datetime"
	"github.com/computerfs/computerfs/internal/pure/wording"
	"github.com/computerfs/computerfs/sqlfs"
)

var findCommand = command.Command{
	Name: "find", Usage: "[-H | -L | -P] [PATH]... [EXPRESSION]", Run: find,
	Summary: `Walk each PATH in name order, and evaluate EXPRESSION on each file. The default action is -print.

Operators: ( E )   ! E   -not E   E -a E   E -o E   E , E
Options:   -maxdepth N  -mindepth N  -depth  -follow  -daystart  -regextype TYPE  -files0-from FILE  -xdev
Tests:     -name -iname -path -ipath -lname -ilname GLOB   -regex -iregex PATTERN   -type -xtype [fdlpscb]
           -size N[cwbkMG]  -empty  -perm [-/]MODE  -executable  -readable  -writable  -links N  -inum N
           -mtime -atime -ctime DAYS   -mmin -amin -cmin MINUTES   -newer FILE   -newerXY FILE|DATE
           -user -group NAME   -uid -gid N   -nouser  -nogroup  -samefile FILE  -true  -false
           A number is +N for more, -N for less, or N.
Actions:   -print  -print0  -printf FORMAT  -ls  -fprint -fprint0 -fprintf -fls FILE  -delete  -prune  -quit
           -exec -execdir -ok -okdir COMMAND ;   -exec -execdir COMMAND {} +`,
}

// predicate is a compiled expression.
type predicate func(file *command.Node) bool

// finder does the work of find.
type finder struct {
	env                *command.Env
	now                time.Time
	follow             command.Follow
	minDepth, maxDepth int
	depthFirst         bool
	// finishers run after the walk, to end batches and close files.
	finishers []func()

	root string
	// These say what the expression has done to the current file.
	pruned, quit, ranProgram bool
}

func find(env *command.Env) error {
	f := &finder{env: env, now: time.Now().In(datetime.Zone(env.Getenv("TZ"))), maxDepth: math.MaxInt}
	roots, words := f.splitArguments(env.Args)
	p := parser{finder: f, words: words, roots: roots, origin: f.now, outputs: map[string]*command.Output{}}
	defer p.closeFiles()
	expression, err := p.parse()
	if err != nil {
		return err
	}
	if len(p.roots) == 0 && !p.rootsListed {
		p.roots = []string{"."}
	}
	for _, f.root = range p.roots {
		if err := f.walk(expression); err != nil {
			return err
		}
		if f.quit {
			break
		}
	}
	for _, finish := range f.finishers {
		finish()
	}
	return nil
}

func (f *finder) splitArguments(args []string) (roots, expression []string) {
	for ; len(args) > 0; args = args[1:] {
		if follow := slices.Index([]string{"-P", "-H", "-L"}, args[0]); follow >= 0 {
			f.follow = command.Follow(follow)
		} else if args[0] != "--" && !slices.Contains([]string{"-O0", "-O1", "-O2", "-O3"}, args[0]) {
			break
		}
	}
	end := slices.IndexFunc(args, func(word string) bool {
		return len(word) > 1 && word[0] == '-' || word == "(" || word == "!"
	})
	if end < 0 {
		return args, nil
	}
	return args[:end], args[end:]
}

func (f *finder) walk(expression predicate) error {
	evaluate := func(file *command.Node) error {
		f.env.CheckInterrupt()
		if file.Depth >= f.minDepth {
			expression(file)
		}
		if f.quit {
			return fs.SkipAll
		}
		return nil
	}
	walker := command.Walker{FS: f.env.FS, Follow: f.follow, OnError: f.unreachable}
	if f.depthFirst {
		walker.Leave = evaluate
	}
	walker.Enter = func(file *command.Node) error {
		descends := file.Mode.IsDir() && file.Depth < f.maxDepth
		if descends && f.depthFirst {
			return nil
		}
		f.pruned, f.ranProgram = false, false
		if err := evaluate(file); err != nil {
			return err
		}
		if !descends || f.pruned || f.ranProgram && !f.stillExists(file) {
			return fs.SkipDir
		}
		return nil
	}
	return walker.Walk(f.root)
}

// stillExists checks a directory that a program may have moved or removed.
func (f *finder) stillExists(dir *command.Node) bool {
	_, err := f.env.FS.Lstat(dir.Path)
	if err != nil {
		f.env.Fail(f.fileError(dir.Path, err))
	}
	return err == nil
}

func (f *finder) fileError(name string, err error) error {
	return command.Errorf("%s: %w", wording.Cite(f.env, name), err)
}

func (f *finder) unreachable(name string, err error) error {
	if target, missing := f.env.FS.Stat(name); missing == nil && sqlfs.Errno(err) == syscall.ELOOP {
		f.env.Fail(command.Errorf("File system loop detected; %s is part of the same file system loop as %s.",
			wording.Cite(f.env, name), wording.Cite(f.env, f.ancestorWith(name, target.Ino))))
	} else {
		f.env.Fail(f.fileError(name, err))
	}
	return nil
}

func (f *finder) ancestorWith(name string, ino sqlfs.Ino) string {
	for len(name) > len(f.root) {
		name = name[:strings.LastIndexByte(name, '/')]
		if attr, err := f.env.FS.Stat(name); err == nil && attr.Ino == ino {
			return name
		}
	}
	return f.root
}

// statReference reads a file that a test names, such as that of -newer.
func (f *finder) statReference(name string) (sqlfs.Attr, error) {
	attr, err := f.env.FS.Lstat(name)
	if err != nil {
		return attr, f.fileError(name, err)
	}
	if target, err := f.env.FS.Stat(name); err == nil && f.follow != command.FollowNone {
		return target, nil
	}
	return attr, nil
}
