package sequencer

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/apply"
	"github.com/computerfs/computerfs/gitops/internal/commit"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/rerere"
)

// rebaseRequest is a command line of git rebase.
type rebaseRequest struct {
	rebaser
	actions, scripts                                       []string
	onto, empty                                            string
	interactive, root, keepBase, force, noVerify           bool
	quiet, signOff, sameDates, newDates, dropEmptyOriginal bool
	stat, verbose, autostash, looseSpace                   bool
	// backend is "merge" or "apply". forApply holds the options that only the second has.
	backend  string
	forApply []string
	// merges is "" to flatten the history, and otherwise the mode of --rebase-merges.
	merges                                                   string
	autosquash, forkPoint, updatesRefs, reschedules, reapply *bool
	signing                                                  commit.Signing

	branch, upstreamName  string
	tip, upstream, ontoID object.ID
	// fork is where the branch left a past state of the upstream, if that is asked for and known.
	fork object.ID
}

func (c *rebaseRequest) options() []command.Option {
	action := func(name, help string) command.Option {
		return command.Do("--"+name, func() { c.actions = append(c.actions, name) }, help)
	}
	forApply := func(spelling, prefix string) command.Option {
		return command.Func(spelling, func(value string) error {
			c.forApply = append(c.forApply, prefix+value)
			return nil
		}, "as for apply, which it implies")
	}
	backend := func(spelling, name, help string) command.Option {
		return command.Func(spelling, func(string) error { return c.useBackend(name) }, help)
	}
	return c.signing.Options(
		action("continue", "go on after a stop"), action("skip", "drop this commit, and go on"),
		action("abort", "go back to where it began"), action("quit", "forget it, and leave HEAD"),
		action("edit-todo", "edit what is left"), action("show-current-patch", "show the commit that stopped"),
		command.Text("--onto=COMMIT", &c.onto, "build on this, and not on the upstream"),
		command.Flag("--keep-base", &c.keepBase, "build on the merge base"),
		command.Flag("--root", &c.root, "take every commit"),
		command.Flag("-i --interactive", &c.interactive, "edit the list with GIT_SEQUENCE_EDITOR"),
		command.List("-x --exec=SCRIPT", &c.scripts, "run a script after each commit"),
		command.Set("--reschedule-failed-exec", &c.reschedules, new(true), "run it again after it has failed"),
		command.Set("--autosquash", &c.autosquash, new(true), "with -i, fold in fixup! and squash! commits"),
		command.Flag("--autostash", &c.autostash, "stash local changes meanwhile"),
		command.Set("--fork-point", &c.forkPoint, new(true), "leave out what the upstream once had"),
		command.Set("--update-refs", &c.updatesRefs, new(true), "move the other branches that are among the commits"),
		command.Func("-r --rebase-merges[=MODE]", func(mode string) error {
			c.merges = cmp.Or(mode, "no-rebase-cousins")
			if strings.TrimPrefix(c.merges, "no-") != "rebase-cousins" {
				return fmt.Errorf("Unknown mode: %s", mode)
			}
			return nil
		}, "make the merges again").Negated(func() { c.merges = "" }),
		command.Flag("-f --force-rebase --no-ff", &c.force, "make every commit anew"),
		command.Set("--reapply-cherry-picks", &c.reapply, new(true), "keep commits that the upstream has copies of"),
		command.Text("--empty=MODE", &c.empty, "drop, keep or ask about commits that become empty"),
		command.Set("-k --keep-empty", &c.dropEmptyOriginal, false, "keep commits that were empty"),
		command.Implied("--allow-empty-message", "a commit with no message is always kept"),
		command.Flag("--signoff", &c.signOff, "add Signed-off-by"),
		command.Flag("--committer-date-is-author-date", &c.sameDates, "date each commit as it was authored"),
		command.Flag("--reset-author-date --ignore-date", &c.newDates, "date each author now"),
		c.strategyOption("-s --strategy=NAME"),
		command.List("-X --strategy-option=OPTION", &c.strategy, "as for merge"),
		command.Flag("--ignore-whitespace", &c.looseSpace, "let any blanks match any others"),
		rerere.Option(&c.stagesResolved),
		backend("-m --merge", "merge", "merge each commit, as is usual"),
		backend("--apply", "apply", "apply each commit as a patch"),
		forApply("--whitespace=ACTION", "--whitespace="), forApply("-C LINES", "-C"),
		command.Flag("--no-verify", &c.noVerify, "skip the pre-rebase hook"),
		command.Do("-q --quiet", func() { c.quiet, c.verbose, c.stat = true, false, false }, "print less"),
		command.Do("-v --verbose", func() { c.quiet, c.verbose, c.stat = false, true, true }, "print more"),
		command.Flag("--stat", &c.stat, "show what changed upstream"),
		command.Set("-n --no-stat", &c.stat, false, "do not"),
	)
}

func (c *rebaseRequest) useBackend(name string) error {
	if c.backend != "" && c.backend != name {
		return errors.New("apply options and merge options cannot be used together")
	}
	c.backend = name
	return nil
}

// check refuses options that contradict each other.
func (c *rebaseRequest) check(names []string) error {
	switch {
	case len(names) > 2 || c.root && len(names) > 1:
		return command.Usagef("too many arguments")
	case c.keepBase && c.onto != "":
		return errors.New("options '--keep-base' and '--onto' cannot be used together")
	case c.keepBase && c.root:
		return errors.New("options '--keep-base' and '--root' cannot be used together")
	case c.root && c.forkPoint != nil && *c.forkPoint:
		return errors.New("options '--root' and '--fork-point' cannot be used together")
	case !slices.Contains([]string{"", "drop", "keep", "ask"}, c.empty):
		return fmt.Errorf(`unrecognized empty type '%s'; valid values are "drop", "keep", and "ask".`, c.empty)
	}
	for _, word := range c.forApply {
		digits, isContext := strings.CutPrefix(word, "-C")
		if isContext && strings.Trim(digits, "0123456789") != "" {
			return errors.New("switch `C' expects a numerical value")
		}
		if action := strings.TrimPrefix(word, "--whitespace="); !isContext && !apply.IsWhitespaceAction(action) {
			return fmt.Errorf("Invalid whitespace option: '%s'", action)
		}
	}
	for _, script := range c.scripts {
		if strings.Contains(script, "\n") {
			return c.Failf("exec commands cannot contain newlines")
		}
		if strings.TrimSpace(script) == "" {
			return c.Failf("empty exec command")
		}
	}
	return c.signing.Check(c.Session)
}

// configure fills in from the settings what the options left open, and chooses the backend.
func (c *rebaseRequest) configure() error {
	settings := c.Config()
	asksAutosquash := c.autosquash != nil && *c.autosquash
	c.autosquash = cmp.Or(c.autosquash, new(settings.Bool("rebase.autoSquash", false)))
	c.updatesRefs = cmp.Or(c.updatesRefs, new(settings.Bool("rebase.updateRefs", false)))
	c.reapply = cmp.Or(c.reapply, new(c.keepBase))
	if !c.keepBase && !c.root && !settings.Bool("rebase.forkPoint", true) {
		c.forkPoint = cmp.Or(c.forkPoint, new(false))
	}
	for _, word := range c.forApply {
		c.force = c.force || word == "--whitespace=fix" || word == "--whitespace=strip"
	}
	c.force = c.force || c.signOff || c.sameDates || c.newDates
	if c.forApply != nil {
		fatal.Check(c.useBackend("apply"))
	}
	if c.interactive || c.scripts != nil || c.merges != "" || c.empty != "" || c.strategyName != "" || c.strategy != nil ||
		asksAutosquash || *c.updatesRefs || c.dropEmptyOriginal || *c.reapply != c.keepBase || c.root && c.onto == "" {
		fatal.Check(c.useBackend("merge"))
	}
	c.backend = cmp.Or(c.backend, settings.Get("rebase.backend"), "merge")
	switch {
	case c.backend != "merge" && c.backend != "apply":
		return fmt.Errorf("Unknown rebase backend: %s", c.backend)
	case c.backend == "apply" && c.reschedules != nil && *c.reschedules:
		return errors.New("--reschedule-failed-exec requires --exec or --interactive")
	case c.backend == "merge" && c.looseSpace:
		c.strategy = append(c.strategy, "ignore-space-change")
	}
	c.reschedules = cmp.Or(c.reschedules, new(settings.Bool("rebase.rescheduleFailedExec", false)))
	return nil
}
