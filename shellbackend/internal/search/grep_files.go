package search

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"slices"
	"strings"
	"syscall"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/glob"
	"github.com/computerfs/computerfs/shellbackend/internal/arguments"
	"github.com/computerfs/computerfs/sqlfs"
)

// choice is a setting whose default depends on the operands or on other settings.
type choice int

const (
	byDefault choice = iota
	always
	never
)

func (c choice) or(fallback bool) bool { return c == always || c == byDefault && fallback }

// grepFiles says which files grep searches.
type grepFiles struct {
	directories string // read, recurse or skip
	devices     choice
	follow      bool
	binary      binaryRule
	labels      choice
	stdinName   string
	// The last of the rules that matches a name decides.
	fileRules, directoryRules []nameRule
}

type nameRule struct {
	pattern *glob.Pattern
	include bool
}

func (f *grepFiles) options(env *command.Env) []command.Option {
	rule := func(rules *[]nameRule, include bool) func(string) error {
		return func(text string) error {
			if trimmed := strings.TrimRight(text, "/"); rules == &f.directoryRules && trimmed != "" {
				text = trimmed
			}
			*rules = append(*rules, nameRule{glob.Compile(text, glob.Options{}), include})
			return nil
		}
	}
	return []command.Option{
		command.Set("-r --recursive", &f.directories, "recurse", "search directories"),
		command.Do("-R --dereference-recursive", func() { f.directories, f.follow = "recurse", true },
			"search directories, following every link"),
		command.Func("--include=GLOB", rule(&f.fileRules, true), "search only the files that match"),
		command.Func("--exclude=GLOB", rule(&f.fileRules, false), "skip the files that match"),
		command.Func("--exclude-dir=GLOB", rule(&f.directoryRules, false), "skip the directories that match"),
		command.Func("--exclude-from=FILE", func(name string) error {
			globs, err := arguments.ReadList(env, name, '\n')
			for _, text := range globs {
				f.fileRules = append(f.fileRules, nameRule{pattern: glob.Compile(text, glob.Options{})})
			}
			return err
		}, "skip the files that match a line of FILE"),
		command.Func("-d --directories=ACTION", func(action string) (err error) {
			f.directories, err = command.Choose("--directories", action, "read", "recurse", "skip")
			return err
		}, "read, recurse or skip"),
		command.Func("-D --devices=ACTION",
			oneOf(&f.devices, "unknown devices method", map[string]choice{"read": always, "skip": never}),
			"read or skip devices and FIFOs"),
		command.Func("--binary-files=TYPE", oneOf(&f.binary, "unknown binary-files type",
			map[string]binaryRule{"binary": binaryReport, "text": binaryAsText, "without-match": binarySkip}),
			"binary, text or without-match"),
		command.Set("-a --text", &f.binary, binaryAsText, "search binary files as text"),
		command.Set("-I", &f.binary, binarySkip, "skip binary files"),
	}
}

// oneOf returns the setter of an option whose value is one of a few words.
func oneOf[T any](target *T, complaint string, meanings map[string]T) func(string) error {
	return func(word string) error {
		meaning, known := meanings[word]
		*target = meaning
		if !known {
			return errors.New(complaint)
		}
		return nil
	}
}

// grepWalk is a search of grep's operands.
type grepWalk struct {
	*grepFiles
	pool    *pool
	several bool
	// implied is set if the root is the directory that no operand named.
	implied bool
	output  sqlfs.Ino
}

func (f *grepFiles) search(p *pool, names []string) error {
	w := grepWalk{grepFiles: f, pool: p, several: len(names) > 1}
	if p.query.report == reportLines && p.query.maxCount > 1 {
		w.output = outputInode(p.env)
	}
	if w.implied = len(names) == 0 && f.directories == "recurse"; w.implied {
		names = []string{"."}
	} else if len(names) == 0 {
		names = []string{"-"}
	}
	walker := command.Walker{FS: p.env.FS, Follow: command.FollowRoot, Enter: w.enter, OnError: w.fail}
	if f.follow {
		walker.Follow = command.FollowAll
	}
	for _, name := range names {
		if p.answered() {
			break
		}
		if name == "-" {
			w.searchStdin()
		} else if err := walker.Walk(name); err != nil && !errors.Is(err, fs.SkipAll) {
			return err
		}
	}
	p.finish()
	return nil
}

func (w *grepWalk) searchStdin() {
	stdin, s := w.pool.env.Stdin, w.pool.own
	file := target{name: w.stdinName, stream: stdin, binary: w.binary, labelled: w.labels.or(w.several)}
	if stdin.File != nil {
		file.attr, file.err = stdin.File.Stat()
	}
	if file.attr.Ino == w.output && w.output != 0 {
		file.err = errOwnOutput
	}
	_ = w.pool.add(file) // the caller asks whether it is answered
	// -m leaves the rest of a file for the next command to read.
	if file.err == nil && file.attr.Mode.IsRegular() && s.decoder == nil && s.selected >= s.maxCount {
		_, _ = stdin.File.Seek(s.selectedEnd-s.base-int64(len(s.buffer)), io.SeekCurrent) // to a place it has been
	}
}

var (
	errOwnOutput = errors.New("input file is also the output")
	errLoop      = errors.New("warning: recursive directory loop")
)

func (w *grepWalk) enter(node *command.Node) error {
	operand := node.Depth == 0
	file := target{
		name: shownPath(node.Path, w.implied), attr: node.Attr, binary: w.binary,
		labelled: w.labels.or(w.several || !operand),
	}
	switch {
	case node.Mode.IsDir():
		if w.directories == "skip" || !(operand && w.implied) && excluded(w.directoryRules, node) {
			return fs.SkipDir
		}
		if w.directories == "recurse" {
			return nil
		}
		return cmp.Or(w.pool.add(file), fs.SkipDir) // reading it fails
	case excluded(w.fileRules, node), node.Mode.IsSymlink() && !operand && !w.follow,
		!node.Mode.IsRegular() && !node.Mode.IsSymlink() && !w.devices.or(operand || w.follow):
		return nil
	case node.Ino == w.output:
		file.err = errOwnOutput
	}
	return w.pool.add(file)
}

func (w *grepWalk) fail(path string, err error) error {
	if _, broken := w.pool.env.FS.Stat(path); errors.Is(err, syscall.ELOOP) && broken == nil {
		w.pool.finish()
		w.pool.own.warn(w.pool.query.printer.failure(shownPath(path, w.implied), errLoop))
		return nil
	}
	return w.pool.add(target{name: shownPath(path, w.implied), err: err})
}

// shownPath is the name that the output has for a path. Below an implied root, that has no "./".
func shownPath(path string, implied bool) string {
	if implied {
		return strings.TrimPrefix(path, "./")
	}
	return path
}

// excluded applies the rules to a file's own name, or to any tail of an operand.
func excluded(rules []nameRule, node *command.Node) bool {
	for _, rule := range slices.Backward(rules) {
		name := node.Name
		if node.Depth == 0 {
			name = node.Path
		}
		for more := true; more; _, name, more = strings.Cut(name, "/") {
			if rule.pattern.Match(name) {
				return !rule.include
			}
		}
	}
	return len(rules) > 0 && rules[0].include
}
