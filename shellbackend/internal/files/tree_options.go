package files

import (
	"errors"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/glob"
	"github.com/computerfs/computerfs/internal/pure/wording"
)

// treeOptions is the command line of tree.
type treeOptions struct {
	all, dirsOnly, followLinks, gitignore, matchDirs, prune bool
	maxLevel, fileLimit                                     int
	include, exclude                                        treePatterns

	order   string
	reverse bool
	// grouping is 1 for directories first, and -1 for files first.
	grouping int

	fullPaths, flat, ascii, json, noReport, marks, quotes bool
	inodes, modes, users, groups, sizes, sumSizes, dates  bool
	human, xml, colored, fromFile                         bool
	sizeBase                                              int64
	timeFormat, outputFile                                string
	// escape shows a byte that cannot be printed. It is nil with -N.
	escape func(byte) string
}

// treePatterns is the alternatives of -P or -I. One that ends in a slash matches only directories.
type treePatterns []*glob.Pattern

func compileTreePatterns(lists []string, foldCase bool) (patterns treePatterns) {
	for _, list := range lists {
		for text := range strings.SplitSeq(list, "|") {
			patterns = append(patterns, glob.Compile(text, glob.Options{FoldCase: foldCase, DoubleStar: true}))
		}
	}
	return patterns
}

func (p treePatterns) matches(b *branch) bool {
	return matchesAny(p, b.Name) || b.isDir() && matchesAny(p, b.Name+"/")
}

func (o *treeOptions) parse(env *command.Env) ([]string, error) {
	o.ascii, o.escape, o.sizeBase = env.ByteLocale(), wording.Octal, 1024
	var include, exclude []string
	var foldCase bool
	names, err := env.Parse(append([]command.Option{
		command.Flag("-a", &o.all, "show names that start with a dot"),
		command.Flag("-d", &o.dirsOnly, "show only directories"),
		command.Flag("-l", &o.followLinks, "follow links to directories"),
		command.Func("-L LEVELS", func(text string) error {
			if o.maxLevel, _ = strconv.Atoi(text); o.maxLevel < 1 {
				return errors.New("Invalid level, must be greater than 0.")
			}
			return nil
		}, "go only this deep"),
		command.List("-P PATTERN", &include, "show only files that match; | parts alternatives"),
		command.List("-I PATTERN", &exclude, "leave out what matches"),
		command.Flag("--ignore-case", &foldCase, "match patterns in either case"),
		command.Flag("--matchdirs", &o.matchDirs, "show all in a directory that -P matches"),
		command.Flag("--gitignore", &o.gitignore, "leave out what .gitignore files do"),
		command.Flag("--prune", &o.prune, "leave out empty directories"),
		command.Count("--filelimit=N", &o.fileLimit, "do not enter a directory with more entries"),
		command.Set("-v", &o.order, "version", "sort numbers within names by value"),
		command.Set("-t", &o.order, "mtime", "sort by time of modification"),
		command.Set("-c", &o.order, "ctime", "sort by time of last change, and show that with -D"),
		command.Set("-U", &o.order, "name", "keep the directory's order, which is by name"),
		choiceOption("--sort=WORD", &o.order, "name", "version", "size", "mtime", "ctime"),
		command.Flag("-r", &o.reverse, "reverse the order"),
		command.Set("--dirsfirst", &o.grouping, 1, "put directories before files"),
		command.Set("--filesfirst", &o.grouping, -1, "put files before directories"),
		command.Flag("--fromfile", &o.fromFile, "draw the paths listed in each operand; . is the standard input"),
		command.Implied("-x", "a workspace is one filesystem"),
	}, o.displayOptions()...)...)
	o.include, o.exclude = compileTreePatterns(include, foldCase), compileTreePatterns(exclude, foldCase)
	o.sizes = o.sizes || o.human || o.sumSizes
	return names, err
}

func (o *treeOptions) displayOptions() []command.Option {
	return []command.Option{
		command.Flag("-f", &o.fullPaths, "show whole paths"),
		command.Flag("-i", &o.flat, "draw no lines"),
		command.Flag("-F", &o.marks, "mark each name with its type"),
		command.Flag("-Q", &o.quotes, "put names in double quotes"),
		command.Set("-N", &o.escape, nil, "print odd characters as they are"),
		command.Set("-q", &o.escape, func(byte) string { return "?" }, "print odd characters as ?"),
		command.Flag("--inodes", &o.inodes, "show inode numbers"),
		command.Flag("-p", &o.modes, "show modes"),
		command.Flag("-u", &o.users, "show owners"),
		command.Flag("-g", &o.groups, "show groups"),
		command.Flag("-s", &o.sizes, "show sizes"),
		command.Flag("-h", &o.human, "show sizes such as 1.5K"),
		command.Do("--si", func() { o.human, o.sizeBase = true, 1000 }, "as -h, in powers of 1000"),
		command.Flag("--du", &o.sumSizes, "give each directory the size of all that is shown in it"),
		command.Flag("-D", &o.dates, "show times"),
		command.Func("--timefmt=FORMAT", func(format string) error {
			o.timeFormat, o.dates = format, true
			return nil
		}, "show times by a format of date"),
		command.Func("--charset=NAME", func(name string) error {
			o.ascii = !strings.EqualFold(strings.ReplaceAll(name, "-", ""), "utf8")
			return nil
		}, "draw in utf-8, or else in ASCII"),
		command.Flag("--noreport", &o.noReport, "leave out the counts at the end"),
		command.Flag("-J", &o.json, "print JSON"),
		command.Text("-o FILE", &o.outputFile, "write to FILE"),
		command.Flag("-X", &o.xml, "print XML"),
		command.Flag("-C", &o.colored, "colour names by type, if TERM is set"),
		command.Implied("-n", "no colour unless -C is given"),
	}
}
