package setup

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/config"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/internal/pure/regex"
)

// The statuses that git config documents.
const (
	statusBadKey       = command.Exit(1)
	statusNoSection    = command.Exit(2)
	statusNotOneValue  = command.Exit(5)
	statusBadPattern   = command.Exit(6)
	statusCannotWrite  = command.Exit(255)
	statusKeyNotListed = command.Exit(1)
)

type configCommand struct {
	*repo.Session
	action, scope, file, kind             string
	fallback                              *string
	nul, nameOnly, origins, scopes, exact bool
}

func (c *configCommand) options() []command.Option {
	action := func(spelling, help string) command.Option {
		return command.Set(spelling, &c.action, spelling[strings.LastIndex(spelling, "--")+2:], help)
	}
	options := []command.Option{
		action("--get", "print a key's last value"), action("--get-all", "print all its values"),
		action("--get-regexp", "print the keys that match a pattern"), action("-l --list", "print everything"),
		action("--add", "add a value"), action("--replace-all", "replace every value"),
		action("--unset", "remove a value"), action("--unset-all", "remove every value"),
		action("--rename-section", "rename a section"), action("--remove-section", "remove a section"),
		command.Text("-f --file=FILE", &c.file, "use this file"),
		command.Text("-t --type=TYPE", &c.kind, "read values as bool, int, bool-or-int or path"),
		command.Func("--default=VALUE", func(value string) error { c.fallback = &value; return nil }, "print this if unset"),
		command.Flag("-z --null", &c.nul, "end values with NUL"),
		command.Flag("--name-only", &c.nameOnly, "print no values"),
		command.Flag("--show-origin", &c.origins, "print each value's file"),
		command.Flag("--show-scope", &c.scopes, "print each value's scope"),
		command.Flag("--fixed-value", &c.exact, "PATTERN is a whole value"),
		command.Implied("--includes", "included files are read"),
	}
	for _, scope := range [...]string{"global", "local", "worktree", "system"} {
		options = append(options, command.Set("--"+scope, &c.scope, scope, "use the "+scope+" file"))
	}
	for _, kind := range [...]string{"bool", "int", "bool-or-int", "path"} {
		options = append(options, command.Set("--"+kind, &c.kind, kind, "the same as --type="+kind))
	}
	return options
}

// operandCounts returns the fewest and most operands of an action.
func operandCounts(action string) (least, most int) {
	switch action {
	case "list":
		return 0, 0
	case "remove-section":
		return 1, 1
	case "add", "rename-section":
		return 2, 2
	case "set", "replace-all":
		return 2, 3
	}
	return 1, 2
}

func configure(git *repo.Session) error {
	c := configCommand{Session: git}
	operands := git.ParseWith(command.Parser{Options: c.options(), InOrder: true})
	if c.action == "" && len(operands) > 1 {
		c.action = "set"
	}
	if least, most := operandCounts(c.action); len(operands) < least || len(operands) > most {
		return command.Usagef("wrong number of arguments, should be from %d to %d", least, most)
	}
	r, _ := git.FindRepo()
	switch {
	case c.scope == "system":
		return errors.New("a workspace has no system configuration: use --global")
	case c.scope == "global":
		files := git.GlobalConfigFiles()
		if c.file = files[len(files)-1]; !git.Exists(c.file) && git.Exists(files[0]) {
			c.file = files[0]
		}
	case c.scope != "" && r == nil:
		return fmt.Errorf("--%s can only be used inside a git repository", c.scope)
	case c.scope == "worktree" && r.Config().Bool("extensions.worktreeConfig", false):
		c.file = r.GitDir + "/config.worktree"
	case c.scope != "":
		c.file = r.CommonDir + "/config"
	}
	if c.action == "" || c.action == "list" || strings.HasPrefix(c.action, "get") {
		return c.read(r, operands)
	}
	if c.file == "" && r == nil {
		return errors.New("not in a git directory")
	}
	if c.file == "" {
		c.file = r.CommonDir + "/config"
	}
	return c.write(operands)
}

// filter reads the operand at an index, if there is one, as a pattern for values.
func (c *configCommand) filter(operands []string, at int) config.Filter {
	if at >= len(operands) {
		return nil
	}
	if c.exact {
		return func(value string) bool { return value == operands[at] }
	}
	pattern, negated := strings.CutPrefix(operands[at], "!")
	expression := c.compile(pattern)
	return func(value string) bool { return expression.MatchString(value) != negated }
}

func (c *configCommand) compile(pattern string) *regex.Regexp {
	expression, err := regex.Compile(pattern, regex.Options{Syntax: regex.Extended, OnLimit: fatal.Check})
	if err != nil {
		c.Notef("error: invalid pattern: %s", pattern)
		fatal.Check(statusBadPattern)
	}
	return expression
}

func (c *configCommand) read(r *repo.Repo, operands []string) error {
	entries := slices.Clone(c.Config())
	if c.file != "" {
		if c.action == "list" && !c.Exists(c.file) {
			return fmt.Errorf("unable to read config file '%s': No such file or directory", c.file)
		}
		entries = c.ReadConfig(c.file, cmp.Or(c.scope, "command"))
	}
	if c.action != "list" {
		entries = c.choose(entries, operands)
	}
	if len(entries) == 0 && c.fallback != nil {
		entries = config.Config{{Key: operands[0], Value: *c.fallback}}
	} else if len(entries) == 0 && c.action != "list" {
		return statusKeyNotListed
	}
	for _, entry := range entries {
		if r != nil {
			entry.Origin = r.FromTop(entry.Origin)
		}
		c.print(entry)
	}
	return nil
}

func (c *configCommand) choose(entries config.Config, operands []string) config.Config {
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
	if c.action == "" || c.action == "get" {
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
	if c.scopes {
		c.Stdout.Text(entry.Scope + field)
	}
	if c.origins && entry.Origin == "" {
		c.Stdout.Text("command line:" + field)
	} else if c.origins {
		c.Stdout.Text("file:" + entry.Origin + field)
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

// convert spells a value in the canonical way of the type that was asked for.
func (c *configCommand) convert(entry config.Entry) string {
	_, notNumber := strconv.Atoi(strings.TrimRight(entry.Value, "kmgKMG"))
	switch {
	case c.kind == "":
		return entry.Value
	case c.kind == "path":
		return c.ExpandHome(entry.Value)
	case c.kind == "int", c.kind == "bool-or-int" && notNumber == nil:
		return strconv.Itoa(entry.Int())
	case c.kind != "bool" && c.kind != "bool-or-int":
		fatal.Stopf("unrecognized --type argument, %s", c.kind)
	}
	return strconv.FormatBool(entry.Bool())
}

func (c *configCommand) write(operands []string) error {
	key := operands[0]
	if strings.HasSuffix(c.action, "-section") {
		key = operands[len(operands)-1] + ".name"
	}
	if err := config.CheckKey(key); err != nil {
		c.Notef("error: %w", err)
		if !strings.HasPrefix(err.Error(), "invalid") {
			return statusNoSection
		}
		return statusBadKey
	}
	err := config.Edit(c.FS, c.file, func(file *config.File) error { return c.edit(file, operands) })
	if errors.Is(err, fs.ErrExist) {
		c.Notef("error: could not lock config file %s: File exists", c.file)
		return statusCannotWrite
	}
	return err
}

func (c *configCommand) edit(file *config.File, operands []string) error {
	key := operands[0]
	switch c.action {
	case "rename-section", "remove-section":
		if len(operands) == 2 && !file.RenameSection(key, operands[1]) || len(operands) == 1 && !file.RemoveSection(key) {
			return fmt.Errorf("no such section: %s", key)
		}
		return nil
	case "unset", "unset-all":
		filter := c.filter(operands, 1)
		count := file.Count(key, filter)
		if count == 0 {
			return statusNotOneValue
		}
		if count > 1 && c.action == "unset" {
			c.Notef("warning: %s has multiple values", key)
			return statusNotOneValue
		}
		file.Unset(key, filter)
		return nil
	}
	value, filter := operands[1], c.filter(operands, 2)
	if c.kind != "path" {
		value = c.convert(config.Entry{Key: key, Value: value})
	}
	switch {
	case c.action == "add":
		file.Add(key, value)
	case c.action == "set" && file.Count(key, filter) > 1:
		c.Notef("warning: %s has multiple values\nerror: cannot overwrite multiple values with a single value\n"+
			"       Use a regexp, --add or --replace-all to change %[1]s.", key)
		return statusNotOneValue
	default:
		file.Replace(key, value, filter)
	}
	return nil
}
