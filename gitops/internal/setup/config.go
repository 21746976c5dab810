package setup

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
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
	// repo is nil outside a repository.
	repo                                  *repo.Repo
	action, scope, file, blob, kind       string
	fallback                              *string
	includes                              *bool
	nul, nameOnly, origins, scopes, exact bool
}

// only returns an option that stores its name, and that no other of its kind may come with.
func only(spelling string, target *string, kind, help string) command.Option {
	name := spelling[strings.LastIndex(spelling, "--")+2:]
	return command.Func(spelling, func(string) error { return choose(target, name, kind) }, help)
}

func choose(target *string, value, kind string) error {
	if *target != "" && *target != value {
		return command.Usagef("only one %s at a time", kind)
	}
	*target = value
	return nil
}

func (c *configCommand) options() []command.Option {
	action := func(spelling, help string) command.Option { return only(spelling, &c.action, "action", help) }
	options := []command.Option{
		action("--get", "print a key's last value"), action("--get-all", "print all its values"),
		action("--get-regexp", "print the keys that match a pattern"), action("-l --list", "print everything"),
		action("--get-color", "print a colour's code: KEY [DEFAULT]"),
		action("--get-colorbool", "say whether colours are on: KEY [IS-TERMINAL]"),
		action("--add", "add a value"), action("--replace-all", "replace every value"),
		action("--unset", "remove a value"), action("--unset-all", "remove every value"),
		action("--rename-section", "rename a section"), action("--remove-section", "remove a section"),
		action("-e --edit", "run the editor on the file"),
		command.Text("-f --file=FILE", &c.file, "use this file"),
		command.Text("--blob=OBJECT", &c.blob, "read this blob"),
		command.Func("-t --type=TYPE", c.setKind, "read values as "+strings.Join(valueKinds[:], ", ")).
			Negated(func() { c.kind = "" }),
		command.Func("--default=VALUE", func(value string) error { c.fallback = &value; return nil }, "print this if unset"),
		command.Flag("-z --null", &c.nul, "end values with NUL"),
		command.Flag("--name-only", &c.nameOnly, "print no values"),
		command.Flag("--show-origin", &c.origins, "print each value's file"),
		command.Flag("--show-scope", &c.scopes, "print each value's scope"),
		command.Flag("--fixed-value", &c.exact, "PATTERN is a whole value"),
		command.Set("--includes", &c.includes, new(true), "read included files, even with one file named"),
	}
	for _, scope := range [...]string{"global", "local", "worktree", "system"} {
		options = append(options, only("--"+scope, &c.scope, "config file", "use the "+scope+" file"))
	}
	for _, kind := range valueKinds {
		options = append(options, only("--"+kind, &c.kind, "type", "the same as --type="+kind))
	}
	return options
}

var valueKinds = [...]string{"bool", "int", "bool-or-int", "bool-or-str", "path", "expiry-date", "color"}

func (c *configCommand) setKind(kind string) error {
	if !slices.Contains(valueKinds[:], kind) {
		return fmt.Errorf("unrecognized --type argument, %s", kind)
	}
	return choose(&c.kind, kind, "type")
}

// operandCounts returns the fewest and most operands of an action, and which of them is a pattern for values.
func operandCounts(action string) (least, most, pattern int) {
	const none = 3
	switch action {
	case "list", "edit":
		return 0, 0, none
	case "remove-section":
		return 1, 1, none
	case "add", "rename-section":
		return 2, 2, none
	case "get-color", "get-colorbool":
		return 1, 2, none
	case "set", "replace-all":
		return 2, 3, 2
	}
	return 1, 2, 1
}

// check refuses options that do not go with the action.
func (c *configCommand) check(operands []string) error {
	switch least, most, pattern := operandCounts(c.action); {
	case min(len(c.scope), 1)+min(len(c.file), 1)+min(len(c.blob), 1) > 1:
		return command.Usagef("only one config file at a time")
	case strings.HasPrefix(c.action, "get-color") && c.kind != "":
		return command.Usagef("--get-color and variable type are incoherent")
	case c.nameOnly && c.action != "list" && c.action != "get-regexp":
		return command.Usagef("--name-only is only applicable to --list or --get-regexp")
	case c.origins && !c.lists():
		return command.Usagef("--show-origin is only applicable to --get, --get-all, --get-regexp, and --list")
	case c.fallback != nil && c.action != "get":
		return command.Usagef("--default is only applicable to --get")
	case c.exact && len(operands) <= pattern:
		return command.Usagef("--fixed-value only applies with 'value-pattern'")
	case len(operands) != least && least == most:
		return command.Usagef("wrong number of arguments, should be %d", least)
	case len(operands) < least || len(operands) > most:
		return command.Usagef("wrong number of arguments, should be from %d to %d", least, most)
	}
	return nil
}

func (c *configCommand) lists() bool {
	return slices.Contains([]string{"get", "get-all", "get-regexp", "list"}, c.action)
}

func configure(git *repo.Session) error {
	c := configCommand{Session: git, file: git.Getenv("GIT_CONFIG")}
	operands := git.ParseWith(command.Parser{Options: c.options(), InOrder: true})
	if c.action == "" && len(operands) > 1 {
		c.action = "set"
	}
	c.action = cmp.Or(c.action, "get")
	if err := c.check(operands); err != nil {
		return err
	}
	c.repo, _ = git.FindRepo()
	if err := c.findFile(); err != nil {
		return err
	}
	switch {
	case c.lists():
		return c.read(operands)
	case c.action == "get-color":
		return c.printColor(operands)
	case c.action == "get-colorbool":
		return c.testColor(operands)
	case c.file == "-":
		return errors.New("writing to stdin is not supported")
	case c.blob != "":
		return errors.New("writing config blobs is not supported")
	case c.file == "" && c.repo == nil:
		return errors.New("not in a git directory")
	case c.file == "":
		c.file = c.repo.CommonDir + "/config"
	}
	if c.action == "edit" {
		return c.runEditor()
	}
	return c.write(operands)
}

// findFile turns a scope into its file.
func (c *configCommand) findFile() error {
	switch r := c.repo; {
	case c.blob != "" && r == nil:
		return errors.New("--blob can only be used inside a git repository")
	case c.scope == "":
	case c.scope == "system":
		c.file = c.SystemConfigFile()
	case c.scope == "global":
		files := c.GlobalConfigFiles()
		c.file = files[len(files)-1]
		if !c.Exists(c.file) && c.Exists(files[0]) {
			c.file = files[0]
		}
	case r == nil:
		return fmt.Errorf("--%s can only be used inside a git repository", c.scope)
	case c.scope == "worktree" && r.Config().Bool("extensions.worktreeConfig", false):
		c.file, c.scope = r.GitDir+"/config.worktree", "local"
	case c.scope == "worktree" && len(r.Checkouts()) > 1:
		return errors.New("--worktree cannot be used with multiple working trees unless the config\n" +
			"extension worktreeConfig is enabled.")
	default:
		c.file, c.scope = r.CommonDir+"/config", "local"
	}
	return nil
}

func (c *configCommand) runEditor() error {
	if c.Editor() == "" {
		return c.Failf("Terminal is dumb, but EDITOR unset")
	}
	if c.RunScript("", c.Editor(), c.RealPath(c.file)) != 0 {
		return c.Failf("There was a problem with the editor '%s'.", c.Editor())
	}
	return nil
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
	// These three depend on where and when they are read, so they are stored as they are given.
	entry := config.Entry{Key: key, Value: value}
	switch c.kind {
	case "path", "expiry-date":
	case "color":
		c.convert(entry)
	default:
		value = c.convert(entry)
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
