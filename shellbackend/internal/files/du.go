package files

import (
	"cmp"
	"io/fs"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/datetime"
	"github.com/computerfs/computerfs/internal/pure/glob"
	"github.com/computerfs/computerfs/internal/pure/units"
	"github.com/computerfs/computerfs/internal/pure/wording"
	"github.com/computerfs/computerfs/shellbackend/internal/arguments"
	"github.com/computerfs/computerfs/sqlfs"
)

var duCommand = command.Command{
	Name: "du", Usage: "[OPTION]... [FILE]...", Run: du,
	Summary: "Add up the space that files take. Each copy counts in full, though copies share their content.",
}

// spaceCounter does the work of du.
type spaceCounter struct {
	env                                   *command.Env
	scale                                 scale
	follow                                command.Follow
	all, apparent, inodes, separate, time bool
	countLinks, summarize, total          bool
	maxDepth                              int
	threshold                             int64
	excluded                              []string
	namesFile, timeStyle                  string
	end                                   byte

	patterns []*glob.Pattern
	seen     map[sqlfs.Ino]bool
	// open holds the grand total, and then a tally for each directory on the way down.
	open []directoryTally
}

type tally struct {
	size   int64
	latest time.Time
}

func (t *tally) add(other tally) {
	t.size += other.size
	if other.latest.After(t.latest) {
		t.latest = other.latest
	}
}

// directoryTally counts a directory with its subdirectories, and without.
type directoryTally struct{ whole, own tally }

func du(env *command.Env) error {
	c := spaceCounter{env: env, maxDepth: -1, end: '\n', open: make([]directoryTally, 1)}
	c.scale = scaleOfBlocks(env, "DU_BLOCK_SIZE")
	names, err := env.Parse(c.options()...)
	switch {
	case err != nil:
		return err
	case c.all && c.summarize:
		return command.Usagef("cannot both summarize and show all entries")
	case c.summarize && c.maxDepth > 0:
		return command.Usagef("warning: summarizing conflicts with --max-depth=%d", c.maxDepth)
	case c.summarize:
		c.maxDepth = 0
	case c.maxDepth < 0:
		c.maxDepth = math.MaxInt
	}
	if c.inodes && c.scale.human == nil {
		c.scale = inBytes
	}
	if c.namesFile != "" {
		names, err = arguments.ReadNames(env, c.namesFile, names)
	} else if len(names) == 0 {
		names = []string{"."}
	}
	if err != nil {
		return err
	}
	return c.count(names)
}

func (c *spaceCounter) options() []command.Option {
	return append(scaleOptions(func(s scale) { c.scale = s }, "--si", "-B --block-size=SIZE"),
		command.Set("-k", &c.scale, inKibibytes, "count in KiB (the default)"),
		command.Set("-m", &c.scale, inMebibytes, "count in MiB"),
		command.Do("-b --bytes", func() { c.scale, c.apparent = inBytes, true }, "--apparent-size -B1"),
		command.Flag("--apparent-size", &c.apparent, "count lengths, not blocks"),
		command.Flag("--inodes", &c.inodes, "count files"),
		command.Flag("-a --all", &c.all, "show files, not only directories"),
		command.Flag("-s --summarize", &c.summarize, "show only the operands"),
		command.Flag("-c --total", &c.total, "add a line with the total"),
		command.Func("-d --max-depth=N", func(text string) (err error) {
			if c.maxDepth, err = strconv.Atoi(text); err != nil || c.maxDepth < 0 {
				return command.Usagef("invalid maximum depth %s", wording.Cite(c.env, text))
			}
			return nil
		}, "show only N levels"),
		command.Func("-t --threshold=SIZE", func(text string) (err error) {
			digits, negative := strings.CutPrefix(text, "-")
			if c.threshold, err = units.Parse(digits); err != nil {
				return command.Errorf("invalid -t argument '%s'", text)
			}
			if negative {
				c.threshold = -c.threshold
			}
			return nil
		}, "show only sizes from SIZE up, or if it is negative, up to it"),
		command.Flag("-S --separate-dirs", &c.separate, "leave subdirectories out of a directory's size"),
		command.Flag("-l --count-links", &c.countLinks, "count a file once for each of its names"),
		command.Set("-L --dereference", &c.follow, command.FollowAll, "follow every link"),
		command.Set("-D -H --dereference-args", &c.follow, command.FollowRoot, "follow links among the operands"),
		command.Set("-P --no-dereference", &c.follow, command.FollowNone, "follow no link (the default)"),
		command.List("--exclude=PATTERN", &c.excluded, "leave out files that match"),
		arguments.ListOption(c.env, "-X --exclude-from=FILE", &c.excluded, "read patterns to exclude from FILE"),
		command.Text("--files0-from=FILE", &c.namesFile, "read the operands, each ended by NUL, from FILE"),
		command.Flag("--time", &c.time, "show the latest modification"),
		command.Text("--time-style=STYLE", &c.timeStyle, "as in ls"),
		zeroOption("-0 --null", &c.end),
		command.Implied("-x --one-file-system", "a workspace is one filesystem"),
	)
}

func (c *spaceCounter) count(names []string) error {
	formats, err := timeStyle(c.env, cmp.Or(c.timeStyle, "long-iso"))
	if err != nil {
		return err
	}
	c.timeStyle, c.seen = strings.TrimSpace(formats[0]), map[sqlfs.Ino]bool{}
	for _, pattern := range c.excluded {
		c.patterns = append(c.patterns, glob.Compile(pattern, glob.Options{}), glob.Compile("*/"+pattern, glob.Options{}))
	}
	mayRepeat := len(names) > 1 || c.follow == command.FollowAll
	err = forEach(c.env, names, command.Walker{
		FS: c.env.FS, Follow: c.follow, Leave: c.leave, OnError: reportAs(c.env, "cannot access"),
		Enter: func(node *command.Node) error {
			if c.seen[node.Ino] || matchesAny(c.patterns, node.Path) {
				return fs.SkipDir
			}
			if !c.countLinks && (mayRepeat || node.Links > 1) {
				c.seen[node.Ino] = true
			}
			c.enter(node)
			return nil
		},
	}.Walk)
	if c.total {
		c.print(c.open[0].whole, "total")
	}
	return err
}

func (c *spaceCounter) enter(node *command.Node) {
	own := tally{512 * node.Blocks, node.Mtime}
	if c.inodes {
		own.size = 1
	} else if c.apparent {
		own.size = node.Size
	}
	if node.Mode.IsDir() {
		c.open = append(c.open, directoryTally{own, own})
		return
	}
	c.open[node.Depth].whole.add(own)
	c.open[node.Depth].own.add(own)
	if c.all || node.Depth == 0 {
		c.show(own, node)
	}
}

func (c *spaceCounter) leave(node *command.Node) error {
	dir := c.open[node.Depth+1]
	c.open = c.open[:node.Depth+1]
	c.open[node.Depth].whole.add(dir.whole)
	if c.separate {
		c.show(dir.own, node)
	} else {
		c.show(dir.whole, node)
	}
	return nil
}

func (c *spaceCounter) show(t tally, node *command.Node) {
	if node.Depth <= c.maxDepth && t.size >= c.threshold && (c.threshold >= 0 || t.size <= -c.threshold) {
		c.print(t, node.Path)
	}
}

func (c *spaceCounter) print(t tally, name string) {
	if c.time {
		name = datetime.Format(c.timeStyle, t.latest.In(zoneOf(c.env))) + "\t" + name
	}
	writeRecord(c.env, c.scale.format(t.size)+"\t"+name, c.end)
}
