package setup

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/colors"
	"github.com/computerfs/computerfs/gitops/internal/config"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/revision"
)

// load returns the settings of the chosen file or blob, or else all of them.
func (c *configCommand) load() config.Config {
	var entries config.Config
	switch {
	case c.blob != "":
		id, err := revision.As(c.repo, c.blob, object.TypeBlob)
		if err != nil {
			fatal.Stopf("unable to resolve config blob '%s'", c.blob)
		}
		entries = parseUnnamed(c.repo.Objects.Blob(id), "blob "+c.blob)
	case c.file == "-":
		entries = parseUnnamed(fatal.Must(c.ReadInput("-")), "standard input")
	case c.file == "":
		entries = c.LoadConfig(false)
	case c.action == "list" && !c.Exists(c.RealPath(c.file)):
		fatal.Stopf("unable to read config file '%s': No such file or directory", c.file)
	default:
		entries = c.ReadConfig(c.file, cmp.Or(c.scope, "command"))
	}
	if *cmp.Or(c.includes, new(c.file == "" || c.file == "-")) {
		return c.Include(entries)
	}
	return entries
}

// parseUnnamed reads settings that are in no file.
func parseUnnamed(text []byte, source string) config.Config {
	entries, err := config.Parse(text, "command", "")
	if err != nil {
		fatal.Stopf("%s", strings.Replace(err.Error(), "file ", source, 1))
	}
	return entries
}

func (c *configCommand) read(operands []string) error {
	entries := c.load()
	if c.action != "list" {
		entries = c.matching(entries, operands)
	}
	if len(entries) == 0 && c.fallback != nil {
		entries = config.Config{{Key: operands[0], Value: *c.fallback, Scope: "unknown"}}
	}
	if len(entries) == 0 && c.action != "list" {
		return statusKeyNotListed
	}
	for _, entry := range entries {
		if c.repo != nil && (entry.Scope == "local" || entry.Scope == "worktree") {
			entry.Origin = c.repo.FromTop(entry.Origin)
		}
		c.print(entry)
	}
	return nil
}

func (c *configCommand) matching(entries config.Config, operands []string) config.Config {
	matches := func(key string) bool { return key == config.Canonical(operands[0]) }
	if c.action == "get-regexp" {
		section, subsection, name := config.SplitKey(operands[0])
		pattern := strings.ToLower(name)
		if subsection != "" || strings.Contains(operands[0], ".") {
			pattern = strings.ToLower(section) + subsection + "." + pattern
		}
		matches = c.compile(pattern).MatchString
	} else if err := config.CheckKey(operands[0]); err != nil {
		fatal.Check(c.Failf("%w", err))
	}
	filter := c.filter(operands, 1)
	entries = slices.DeleteFunc(entries, func(entry config.Entry) bool {
		return !matches(entry.Key) || filter != nil && !filter(entry.Value)
	})
	if c.action == "get" {
		return entries[max(len(entries)-1, 0):]
	}
	return entries
}

func (c *configCommand) print(entry config.Entry) {
	between, end, field := " ", "\n", "\t"
	if c.nul {
		between, end, field = "\n", "\x00", "\x00"
	} else if c.action == "list" {
		between = "="
	}
	if c.action == "list" {
		c.kind = "" // git lists values as they are written
	}
	if c.scopes {
		c.Stdout.Text(entry.Scope + field)
	}
	if c.origins {
		c.Stdout.Text(c.origin(entry) + field)
	}
	switch {
	case c.action != "list" && c.action != "get-regexp":
		c.Stdout.Text(c.convert(entry) + end)
	case c.nameOnly || entry.Bare && c.kind == "":
		c.Stdout.Text(entry.Key + end)
	default:
		c.Stdout.Text(entry.Key + between + c.convert(entry) + end)
	}
}

func (c *configCommand) origin(entry config.Entry) string {
	switch {
	case entry.Origin != "" && c.nul:
		return "file:" + entry.Origin
	case entry.Origin != "":
		return "file:" + c.Quote(entry.Origin)
	case c.blob != "":
		return "blob:" + c.Quote(c.blob)
	case c.file == "-":
		return "standard input:"
	}
	return "command line:"
}

// convert spells a value in the canonical way of the type that was asked for.
func (c *configCommand) convert(entry config.Entry) string {
	_, notNumber := config.ParseInt(entry.Value)
	_, isBool := config.ParseBool(entry.Value)
	switch {
	case c.kind == "", c.kind == "bool-or-str" && !isBool:
		return entry.Value
	case c.kind == "int", c.kind == "bool-or-int" && (notNumber == nil || !isBool):
		return strconv.Itoa(entry.Int())
	case strings.HasPrefix(c.kind, "bool"):
		return strconv.FormatBool(entry.Bool())
	case entry.Bare:
		fatal.Stopf("missing value for '%s'", entry.Key)
	case c.kind == "color":
		code, err := colors.Parse(entry.Value)
		if err != nil {
			fatal.Stopf("cannot parse color '%s'", entry.Value)
		}
		return code
	case c.kind == "expiry-date":
		return c.expiry(entry)
	}
	if _, hasHome := c.Shell.LookupEnv("HOME"); strings.HasPrefix(entry.Value, "~") &&
		(!hasHome || c.ExpandHome(entry.Value) == entry.Value) {
		fatal.Stopf("failed to expand user dir in: '%s'", entry.Value)
	}
	return c.ExpandHome(entry.Value)
}

func (c *configCommand) expiry(entry config.Entry) string {
	when, ok := c.ParseExpiry(entry.Value)
	switch {
	case !ok:
		fatal.Stopf("'%s' for '%s' is not a valid timestamp", entry.Value, entry.Key)
	case entry.Value == "now" || entry.Value == "all":
		return strconv.FormatUint(math.MaxUint64, 10)
	}
	return strconv.FormatInt(max(when.Unix(), 0), 10)
}

func (c *configCommand) printColor(operands []string) error {
	c.Stdout.Text(colors.Slot(c.load(), strings.Join(operands[1:], ""), operands[0]))
	return nil
}

// testColor prints its answer if it is told whether the output is a terminal, and otherwise gives it as the status.
func (c *configCommand) testColor(operands []string) error {
	settings := c.load()
	when := strings.ToLower(cmp.Or(settings.Word(operands[0]), settings.Word("color.ui")))
	isTerminal := len(operands) > 1 && config.Entry{Key: "command line", Value: operands[1]}.Bool()
	hasColors := cmp.Or(c.Getenv("TERM"), "dumb") != "dumb"
	on := when == "always" || when != "never" && when != "false" && isTerminal && hasColors
	if len(operands) > 1 {
		c.Stdout.Line(strconv.FormatBool(on))
	} else if !on {
		return command.Exit(1)
	}
	return nil
}
