package gitops

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/apply"
	"github.com/computerfs/computerfs/gitops/internal/archive"
	"github.com/computerfs/computerfs/gitops/internal/bisect"
	"github.com/computerfs/computerfs/gitops/internal/blame"
	"github.com/computerfs/computerfs/gitops/internal/branch"
	"github.com/computerfs/computerfs/gitops/internal/checkout"
	"github.com/computerfs/computerfs/gitops/internal/commit"
	"github.com/computerfs/computerfs/gitops/internal/config"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/grep"
	"github.com/computerfs/computerfs/gitops/internal/history"
	"github.com/computerfs/computerfs/gitops/internal/housekeeping"
	"github.com/computerfs/computerfs/gitops/internal/merge"
	"github.com/computerfs/computerfs/gitops/internal/notes"
	"github.com/computerfs/computerfs/gitops/internal/plumbing"
	"github.com/computerfs/computerfs/gitops/internal/reflist"
	"github.com/computerfs/computerfs/gitops/internal/remote"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/rerere"
	"github.com/computerfs/computerfs/gitops/internal/sequencer"
	"github.com/computerfs/computerfs/gitops/internal/setup"
	"github.com/computerfs/computerfs/gitops/internal/stage"
	"github.com/computerfs/computerfs/gitops/internal/stash"
	"github.com/computerfs/computerfs/gitops/internal/status"
	"github.com/computerfs/computerfs/gitops/internal/submodule"
	"github.com/computerfs/computerfs/gitops/internal/trailers"
	"github.com/computerfs/computerfs/internal/pure/wording"
)

// version is that of the git whose output we give.
const version = "git version 2.39.5"

// subcommands returns the table of all that git can do. Each package adds its list.
func subcommands() []repo.Subcommand {
	return slices.Concat(
		setup.Subcommands,
		stage.Subcommands,
		submodule.Subcommands,
		history.Subcommands,
		archive.Subcommands,
		bisect.Subcommands,
		apply.Subcommands,
		grep.Subcommands,
		blame.Subcommands,
		reflist.Subcommands,
		plumbing.Subcommands,
		housekeeping.Subcommands,
		status.Subcommands,
		commit.Subcommands,
		branch.Subcommands,
		remote.Subcommands,
		checkout.Subcommands,
		merge.Subcommands,
		stash.Subcommands,
		sequencer.Subcommands,
		notes.Subcommands,
		rerere.Subcommands,
		trailers.Subcommands,
		[]repo.Subcommand{
			{Name: "help", Usage: "[COMMAND]", Summary: "List the commands, or describe one.", Run: help},
			{Name: "version", Summary: "Print the version of git that this one follows.", Run: printVersion},
		},
	)
}

func findSubcommand(name string) (repo.Subcommand, bool) {
	for _, subcommand := range subcommands() {
		if subcommand.Name == name {
			return subcommand, true
		}
	}
	return repo.Subcommand{}, false
}

// dispatch runs a whole command line, and returns its status.
func dispatch(git *repo.Session) int { return conclude(git, func() error { return runLine(git, nil) }) }

// conclude runs a session's work, prints its error as git does, and returns its status.
func conclude(git *repo.Session, work func() error) int {
	// A nested command stands for a process of real git, which flushes as it starts and ends.
	git.Stdout.Flush()
	defer git.Stdout.Flush()
	defer git.Close()
	err := fatal.Catch(work)
	git.CheckInterrupt()
	if exit, ok := errors.AsType[command.Exit](err); ok {
		return int(exit)
	}
	switch {
	case err == nil:
		return git.Status
	case command.IsUsage(err):
		option, unknown := strings.CutPrefix(err.Error(), "unrecognized option '")
		if name := git.Subcommand.Name; unknown && (name == "log" || name == "show") {
			git.Notef("fatal: unrecognized argument: %s", strings.TrimSuffix(option, "'"))
			return repo.StatusFatal
		}
		git.Notef("error: %s\nusage: git %s %s", rewordUsage(err.Error()), git.Subcommand.Name, git.Subcommand.Usage)
		return repo.StatusUsage
	}
	git.Notef("fatal: %s", wording.Describe(err))
	return repo.StatusFatal
}

// rewordUsage turns the option parser's GNU words into git's.
func rewordUsage(message string) string {
	for _, pair := range [...]struct{ prefix, suffix, words string }{
		{"unrecognized option '--", "'", "unknown option `%s'"},
		{"invalid option -- '", "'", "unknown switch `%s'"},
		{"option requires an argument -- '", "'", "switch `%s' requires a value"},
		{"option '--", "' requires an argument", "option `%s' requires a value"},
		{"option '--", "' doesn't allow an argument", "option `%s' takes no value"},
	} {
		if rest, ok := strings.CutPrefix(message, pair.prefix); ok && strings.HasSuffix(rest, pair.suffix) {
			return fmt.Sprintf(pair.words, strings.TrimSuffix(rest, pair.suffix))
		}
	}
	return message
}

// runLine reads git's own options, and runs the subcommand. aliases holds those that led here.
func runLine(git *repo.Session, aliases []string) error {
	git.Subcommand = repo.Subcommand{Name: "[-C DIR] [-c KEY=VALUE]", Usage: "COMMAND [ARGUMENT]..."}
	var instead []string
	words, err := command.Parser{InOrder: true, Options: globalOptions(git, &instead)}.Parse(git.Env, git.Args)
	if err != nil {
		return err
	}
	if words = append(instead, words...); len(words) == 0 {
		listSubcommands(git)
		return command.Exit(1)
	}
	subcommand, ok := findSubcommand(words[0])
	if !ok {
		return runOther(git, words, aliases)
	}
	git.Subcommand, git.Args = subcommand, words[1:]
	trace(git, words)
	if slices.Equal(git.Args, []string{"-h"}) {
		git.Args = []string{"--help"}
		_ = fatal.Catch(func() error { return subcommand.Run(git) }) // it ends once the help is printed
		return command.Exit(repo.StatusUsage)
	}
	return subcommand.Run(git)
}

func globalOptions(git *repo.Session, instead *[]string) []command.Option {
	variable := func(spelling, name, help string) command.Option {
		return command.Func(spelling, func(value string) error { git.Setenv(name, value); return nil }, help)
	}
	return []command.Option{
		command.Func("-C DIR", func(dir string) error {
			if dir == "" {
				return nil
			}
			if err := git.Chdir(dir); err != nil {
				return command.Errorf("cannot change to '%s': %w", dir, err)
			}
			return nil
		}, "run in DIR"),
		command.Func("-c SETTING", func(setting string) error {
			key, value, hasValue := strings.Cut(setting, "=")
			if hasValue {
				git.Override(key, value)
			} else {
				git.OverrideBare(key)
			}
			return config.CheckKey(key)
		}, "set KEY=VALUE for this command"),
		command.Func("--config-env=SETTING", func(setting string) error { return overrideFromVariable(git, setting) },
			"the same, for KEY=VARIABLE"),
		variable("--git-dir=DIR", "GIT_DIR", "use this repository"),
		variable("--work-tree=DIR", "GIT_WORK_TREE", "use this working tree"),
		command.Do("--bare", func() { git.Setenv("GIT_DIR", ".") }, "use the current directory as the repository"),
		command.Do("--literal-pathspecs", func() { git.Setenv("GIT_LITERAL_PATHSPECS", "1") }, "take paths as they are"),
		command.Do("--glob-pathspecs", func() { git.Setenv("GIT_GLOB_PATHSPECS", "1") }, "let no * match a slash"),
		command.Do("--noglob-pathspecs", func() { git.Setenv("GIT_NOGLOB_PATHSPECS", "1") }, "expand no wildcard"),
		command.Do("--icase-pathspecs", func() { git.Setenv("GIT_ICASE_PATHSPECS", "1") }, "match either case"),
		command.Do("--no-optional-locks", func() { git.Setenv("GIT_OPTIONAL_LOCKS", "0") }, "never refresh the index"),
		command.Implied("-P --no-pager -p --paginate", "there is no pager"),
		command.Do("--no-replace-objects", func() { git.Setenv("GIT_NO_REPLACE_OBJECTS", "1") }, "ignore replace references"),
		command.Set("-v --version", instead, []string{"version"}, "print the version"),
		command.Set("-h --help", instead, []string{"help"}, "list the commands"),
	}
}

func overrideFromVariable(git *repo.Session, setting string) error {
	at := strings.LastIndexByte(setting, '=')
	if at < 0 {
		return fmt.Errorf("invalid config format: %s", setting)
	}
	key, name := setting[:at], setting[at+1:]
	value, ok := git.Shell.LookupEnv(name)
	switch {
	case name == "":
		return fmt.Errorf("missing environment variable name for configuration '%s'", key)
	case !ok:
		return fmt.Errorf("missing environment variable '%s' for configuration '%s'", name, key)
	}
	git.Override(key, value)
	return config.CheckKey(key)
}

func printVersion(git *repo.Session) error {
	git.Parse()
	git.Stdout.Line(version)
	return nil
}

func help(git *repo.Session) error {
	names := git.Parse(command.Implied("-a --all", "all commands are listed"))
	if len(names) > 0 {
		return git.Git(names[0], "--help")
	}
	listSubcommands(git)
	return nil
}

func listSubcommands(git *repo.Session) {
	git.Stdout.Text("usage: git [-C DIR] [-c KEY=VALUE] COMMAND [ARGUMENT]...\n\n")
	all := subcommands()
	slices.SortFunc(all, func(a, b repo.Subcommand) int { return strings.Compare(a.Name, b.Name) })
	for _, subcommand := range all {
		git.Stdout.Printf("   %-17s %s\n", subcommand.Name, subcommand.Summary)
	}
}
