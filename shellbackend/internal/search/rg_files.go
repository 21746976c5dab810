package search

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/glob"
	"github.com/computerfs/computerfs/internal/pure/ignore"
	"github.com/computerfs/computerfs/sqlfs"
)

// rgFiles says which files rg searches, and in what order.
type rgFiles struct {
	globs          []rgGlob
	foldGlobs      bool
	types          fileTypes
	ignores        ignoreSettings
	hidden, follow bool
	text, binary   bool
	unrestricted   int
	maxDepth       int
	maxSize        int64
	labels         choice
	sortKey        func(attr sqlfs.Attr) time.Time
	reverse        bool
}

type rgGlob struct {
	text string
	fold bool
}

func (f *rgFiles) unrestrict() {
	f.unrestricted++
	f.ignores.skipAll()
	f.hidden, f.binary = f.hidden || f.unrestricted > 1, f.binary || f.unrestricted > 2
}

func (f *rgFiles) sorter(reverse bool) func(string) error {
	return func(key string) error {
		f.sortKey, f.reverse = nil, reverse
		switch key {
		case "none", "path":
		case "modified":
			f.sortKey = func(attr sqlfs.Attr) time.Time { return attr.Mtime }
		case "accessed":
			f.sortKey = func(attr sqlfs.Attr) time.Time { return attr.Atime }
		case "created":
			f.sortKey = func(attr sqlfs.Attr) time.Time { return attr.Ctime }
		default:
			return command.Usagef("'%s' isn't a valid value for '--sort <SORTBY>'", key)
		}
		return nil
	}
}

// rgWalk is a walk of rg's operands.
type rgWalk struct {
	*rgFiles
	env   *command.Env
	visit func(file target) error
	// overrides holds the globs, where a rule that is not negated selects.
	overrides ignore.Rules
	selective bool
	// several and implied are as in a grepWalk.
	several, implied bool
	output           sqlfs.Ino
	workingDir       string
	// directories holds the rules of each directory on the way to the current file.
	directories []ignoreLevel
}

// walk calls visit with each file. If there are no names, it may choose the standard input.
func (f *rgFiles) walk(env *command.Env, names []string, mayRead bool, visit func(file target) error) error {
	w := &rgWalk{rgFiles: f, env: env, visit: visit, several: len(names) > 1, output: outputInode(env)}
	if err := cmp.Or(w.compileGlobs(), f.types.compile()); err != nil {
		return err
	}
	if len(names) == 0 && mayRead && stdinIsInput(env) {
		names = []string{"-"}
	} else if w.implied = len(names) == 0; w.implied {
		names = []string{"."}
	}
	var gathered []target
	if f.sortKey != nil || f.reverse {
		w.visit = func(file target) error { gathered = append(gathered, file); return nil }
	}
	err := w.walkAll(names)
	if f.sortKey != nil {
		slices.SortStableFunc(gathered, func(a, b target) int { return f.sortKey(a.attr).Compare(f.sortKey(b.attr)) })
	}
	if f.reverse {
		slices.Reverse(gathered)
	}
	for i := 0; i < len(gathered) && err == nil; i++ {
		err = visit(gathered[i])
	}
	if errors.Is(err, fs.SkipAll) {
		return nil
	}
	return err
}

// stdinIsInput reports whether the standard input is a file or a pipe, not a terminal or nothing.
func stdinIsInput(env *command.Env) bool {
	if env.Stdin.File == nil {
		pipe, ok := env.Stdin.Direct().(interface{ IsFed() bool })
		return ok && pipe.IsFed()
	}
	attr, err := env.Stdin.File.Stat()
	return err == nil && attr.Mode.Type() != sqlfs.TypeChar
}

func (w *rgWalk) walkAll(names []string) (err error) {
	if w.workingDir, err = w.env.FS.Getwd(); err != nil {
		return err
	}
	walker := command.Walker{FS: w.env.FS, Follow: command.FollowRoot, Enter: w.enter}
	walker.OnError = func(path string, err error) error {
		return w.visit(target{name: shownPath(path, w.implied), err: err})
	}
	if w.follow {
		walker.Follow = command.FollowAll
	}
	for i := 0; i < len(names) && err == nil; i++ {
		if names[i] == "-" {
			file := w.target(&command.Node{Path: "<stdin>"})
			file.stream = w.env.Stdin
			err = w.visit(file)
		} else {
			err = walker.Walk(names[i])
		}
	}
	return err
}

func (w *rgWalk) compileGlobs() error {
	for _, g := range w.globs {
		texts, err := glob.ExpandBraces(g.text)
		if err != nil {
			return fmt.Errorf("error parsing glob '%s': %w", g.text, err)
		}
		for _, text := range texts {
			rule := ignore.NewRule(text, g.fold || w.foldGlobs)
			w.overrides.Add(rule)
			w.selective = w.selective || !rule.Negated
		}
	}
	return nil
}

func (w *rgWalk) enter(node *command.Node) error {
	operand := node.Depth == 0
	w.directories = w.directories[:node.Depth]
	switch {
	case !operand && w.follow && node.Mode.IsSymlink():
		return w.visit(target{name: node.Path, err: syscall.ENOENT})
	case !operand && w.skips(node), node.Mode.IsDir() && node.Depth >= w.maxDepth:
		return fs.SkipDir
	case node.Mode.IsDir() && operand:
		level, err := w.ignores.atRoot(w.env, node.Path, w.workingDir)
		w.directories = append(w.directories, level)
		return err
	case node.Mode.IsDir():
		w.directories = append(w.directories, w.ignores.below(w.env.FS, w.directories[node.Depth-1], node.Entry))
	case operand || node.Mode.IsRegular() && node.Size <= w.maxSize && node.Ino != w.output:
		return w.visit(w.target(node))
	}
	return nil
}

func (w *rgWalk) target(node *command.Node) target {
	file := target{
		name: shownPath(node.Path, w.implied), attr: node.Attr, labelled: w.labels.or(w.several || node.Depth > 0),
	}
	if w.text {
		file.binary = binaryAsText
	} else if node.Depth > 0 && !w.binary {
		file.binary = binarySkip
	}
	return file
}

// skips asks the globs, the ignore files, the types and the rule on hidden files, in that order.
func (w *rgWalk) skips(node *command.Node) bool {
	isDir := node.Mode.IsDir()
	if len(w.globs) > 0 {
		relative := strings.TrimPrefix(strings.TrimPrefix(node.Path, "./"), w.workingDir+"/")
		if rule := w.overrides.Match(relative, isDir); rule != nil {
			return rule.Negated
		}
		if w.selective && !isDir {
			return true
		}
	}
	rule := w.directories[node.Depth-1].match(node.Name, isDir)
	if rule.Ignores() {
		return true
	}
	wanted := byDefault
	if !isDir {
		wanted = w.types.match(node.Name)
	}
	return !wanted.or(rule != nil || w.hidden || node.Name[0] != '.')
}
