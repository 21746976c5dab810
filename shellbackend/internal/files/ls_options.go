package files

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/glob"
	"github.com/computerfs/computerfs/internal/pure/wording"
)

type visibility int

const (
	showVisible visibility = iota
	showAlmostAll
	showAll
)

// lsOptions is the command line of ls. A string holds one of the words that its long option takes.
type lsOptions struct {
	hidden                                    visibility
	ignore, hide                              []*glob.Pattern
	follow                                    command.Follow
	enterLinks, directoriesAsFiles, recursive bool

	order, timeField          string
	reverse, directoriesFirst bool

	layout, indicators, quoting string
	hideControls                bool
	colors                      *palette
	width, tabSize              int
	end                         byte

	inodes, blocks, noOwner, noGroup, numeric, author bool
	sizeScale, blockScale                             scale
	kibibytes, scaleGiven                             bool
	// timeFormats holds the format for old files, then for recent ones.
	timeFormats [2]string
}

func (o *lsOptions) parse(env *command.Env) ([]string, error) {
	*o = lsOptions{
		layout: "single-column", indicators: "none", width: 80, tabSize: 8, end: '\n',
		quoting: cmp.Or(env.Getenv("QUOTING_STYLE"), "literal"), sizeScale: inBytes,
		blockScale: scaleOfBlocks(env, "LS_BLOCK_SIZE"),
	}
	if chosen, ok := parseScale(cmp.Or(env.Getenv("LS_BLOCK_SIZE"), env.Getenv("BLOCK_SIZE"))); ok {
		o.sizeScale = chosen
	}
	if columns, err := strconv.Atoi(env.Getenv("COLUMNS")); err == nil && columns >= 0 {
		o.width = columns
	}
	style := env.Getenv("TIME_STYLE")
	names, err := env.Parse(slices.Concat(o.selectionOptions(), o.orderOptions(), o.layoutOptions(env),
		o.columnOptions(&style))...)
	if err != nil {
		return nil, err
	}
	if o.kibibytes && !o.scaleGiven {
		o.blockScale = inKibibytes
	}
	if o.layout == "verbose" {
		o.layout = "long"
	}
	if o.order == "" && o.timeField != "" && o.layout != "long" {
		o.order = "time"
	}
	o.timeFormats, err = timeStyle(env, style)
	return names, err
}

func patternOption(spelling string, patterns *[]*glob.Pattern, options glob.Options, help string) command.Option {
	return command.Func(spelling, func(pattern string) error {
		*patterns = append(*patterns, glob.Compile(pattern, options))
		return nil
	}, help)
}

// isAlways reads the WHEN of --color and --classify. The output is never a terminal.
func isAlways(option, when string) (bool, error) {
	choices := []string{"always", "yes", "force", "never", "no", "none", "auto", "tty", "if-tty"}
	when, err := command.Choose(option, cmp.Or(when, "always"), choices...)
	return slices.Contains(choices[:3], when), err
}

func (o *lsOptions) selectionOptions() []command.Option {
	dotted := glob.Options{Period: true}
	return []command.Option{
		command.Set("-a --all", &o.hidden, showAll, "show names that start with a dot"),
		command.Set("-A --almost-all", &o.hidden, showAlmostAll, "as -a, without . and .."),
		command.Do("-B --ignore-backups", func() {
			o.ignore = append(o.ignore, glob.Compile("*~", glob.Options{}))
		}, "hide names that end in ~"),
		patternOption("-I --ignore=PATTERN", &o.ignore, dotted, "hide names that match"),
		patternOption("--hide=PATTERN", &o.hide, dotted, "as -I, unless -a or -A is given"),
		command.Flag("-d --directory", &o.directoriesAsFiles, "list directories themselves"),
		command.Flag("-R --recursive", &o.recursive, "list subdirectories too"),
		command.Set("-H --dereference-command-line", &o.follow, command.FollowRoot, "follow links among the operands"),
		command.Flag("--dereference-command-line-symlink-to-dir", &o.enterLinks, "as -H, for links to directories"),
		command.Set("-L --dereference", &o.follow, command.FollowAll, "follow every link"),
	}
}

func (o *lsOptions) orderOptions() []command.Option {
	return []command.Option{
		command.Set("-t", &o.order, "time", "sort by time, newest first"),
		command.Set("-S", &o.order, "size", "sort by size, largest first"),
		command.Set("-X", &o.order, "extension", "sort by extension"),
		command.Set("-v", &o.order, "version", "sort numbers within names by value"),
		command.Set("-U", &o.order, "none", "do not sort"),
		command.Do("-f", func() { o.hidden, o.order = showAll, "none" }, "-aU"),
		choiceOption("--sort=WORD", &o.order, "none", "time", "size", "extension", "version", "width"),
		command.Flag("-r --reverse", &o.reverse, "reverse the order"),
		command.Flag("--group-directories-first", &o.directoriesFirst, "put directories before files"),
		command.Set("-c", &o.timeField, "ctime", "use the time of the last change of status"),
		command.Set("-u", &o.timeField, "atime", "use the access time"),
		choiceOption("--time=WORD", &o.timeField, "atime", "access", "use", "ctime", "status"),
	}
}

func (o *lsOptions) layoutOptions(env *command.Env) []command.Option {
	oneColumn := func() {
		if o.layout != "long" {
			o.layout = "single-column"
		}
	}
	return []command.Option{
		command.Do("-1", oneColumn, "one name a line (the default)"),
		command.Set("-l", &o.layout, "long", "show mode, links, owner, size and time"),
		command.Set("-C", &o.layout, "vertical", "fill columns"),
		command.Set("-x", &o.layout, "across", "fill rows"),
		command.Set("-m", &o.layout, "commas", "join names with commas"),
		choiceOption("--format=WORD", &o.layout,
			"verbose", "long", "commas", "horizontal", "across", "vertical", "single-column"),
		command.Count("-w --width=COLUMNS", &o.width, "the width to fill; 0 is no limit"),
		command.Count("-T --tabsize=COLUMNS", &o.tabSize, "the distance between tab stops"),
		command.Do("--zero", func() { oneColumn(); o.end = 0 }, "end each line with NUL"),
		command.Set("-F", &o.indicators, "classify", "mark each name with its type: * / @ | ="),
		command.Func("--classify[=WHEN]", func(when string) error {
			always, err := isAlways("--classify", when)
			if always {
				o.indicators = "classify"
			}
			return err
		}, "-F"),
		command.Set("--file-type", &o.indicators, "file-type", "as -F, without *"),
		command.Set("-p", &o.indicators, "slash", "mark directories with /"),
		choiceOption("--indicator-style=WORD", &o.indicators, "none", "slash", "file-type", "classify"),
		command.Func("--color[=WHEN]", func(when string) error {
			always, err := isAlways("--color", when)
			o.colors = nil
			if always {
				o.colors = newPalette(env)
			}
			return err
		}, "with always, colour names by LS_COLORS"),
		command.Set("-b --escape", &o.quoting, "escape", "show odd characters as backslash escapes"),
		command.Set("-Q --quote-name", &o.quoting, "c", "put names in double quotes"),
		command.Set("-N --literal", &o.quoting, "literal", "print names as they are (the default)"),
		choiceOption("--quoting-style=WORD", &o.quoting,
			"literal", "shell", "shell-always", "shell-escape", "shell-escape-always", "c", "escape", "locale"),
		command.Flag("-q --hide-control-chars", &o.hideControls, "show odd characters as ?"),
		command.Set("--show-control-chars", &o.hideControls, false, "undo -q"),
	}
}

func (o *lsOptions) columnOptions(style *string) []command.Option {
	setScale := func(s scale) { o.sizeScale, o.blockScale, o.scaleGiven = s, s, true }
	return append(scaleOptions(setScale, "--si", "--block-size=SIZE"),
		command.Flag("-k --kibibytes", &o.kibibytes, "count blocks of 1024 bytes (the default)"),
		command.Flag("-i --inode", &o.inodes, "show inode numbers"),
		command.Flag("-s --size", &o.blocks, "show the space that each file takes"),
		command.Do("-g", func() { o.layout, o.noOwner = "long", true }, "as -l, without the owner"),
		command.Do("-o", func() { o.layout, o.noGroup = "long", true }, "as -l, without the group"),
		command.Do("-n --numeric-uid-gid", func() { o.layout, o.numeric = "long", true }, "as -l, with numbers"),
		command.Flag("-G --no-group", &o.noGroup, "with -l, leave out the group"),
		command.Flag("--author", &o.author, "with -l, show the owner again as the author"),
		command.Text("--time-style=STYLE", style, "full-iso, long-iso, iso, locale or +FORMAT"),
		command.Do("--full-time", func() { o.layout, *style = "long", "full-iso" }, "-l --time-style=full-iso"),
	)
}

// fullTimeFormat is how stat and ls --full-time show a time.
const fullTimeFormat = "%Y-%m-%d %H:%M:%S.%N %z"

func timeStyle(env *command.Env, style string) ([2]string, error) {
	if format, ok := strings.CutPrefix(style, "+"); ok {
		old, recent, both := strings.Cut(format, "\n")
		if !both {
			recent = old
		}
		return [2]string{old, recent}, nil
	}
	switch strings.TrimPrefix(style, "posix-") {
	case "full-iso", "full":
		return [2]string{fullTimeFormat, fullTimeFormat}, nil
	case "long-iso", "long":
		return [2]string{"%Y-%m-%d %H:%M", "%Y-%m-%d %H:%M"}, nil
	case "iso":
		return [2]string{"%Y-%m-%d ", "%m-%d %H:%M"}, nil
	case "", "locale":
		return [2]string{"%b %e  %Y", "%b %e %H:%M"}, nil
	}
	return [2]string{}, command.Usagef("invalid argument %s for %s\nValid arguments are:\n"+
		"  - [posix-]full-iso\n  - [posix-]long-iso\n  - [posix-]iso\n  - [posix-]locale\n"+
		"  - +FORMAT (e.g., +%%H:%%M) for a 'date'-style format", wording.Cite(env, style), wording.Cite(env, "time style"))
}
