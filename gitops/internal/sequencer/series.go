package sequencer

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/commit"
	"github.com/computerfs/computerfs/gitops/internal/config"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/merge"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/rerere"
	"github.com/computerfs/computerfs/gitops/internal/revision"
	"github.com/computerfs/computerfs/gitops/internal/trailers"
)

// series is a cherry-pick or a revert. One of several commits keeps its list in .git/sequencer.
type series struct {
	picker
	name, cleanup string
	reference     bool
	signing       commit.Signing
	// limits holds the options for the walk that lists the commits.
	limits                                                     []string
	walks, fromInput                                           bool
	noCommit, edit, signOff, origin, forward, empty, redundant bool
}

// saved pairs each flag that outlives a stop with its key in the opts file.
func (c *series) saved() map[string]*bool {
	return map[string]*bool{
		"no-commit": &c.noCommit, "edit": &c.edit, "signoff": &c.signOff, "record-origin": &c.origin,
		"allow-ff": &c.forward, "allow-empty": &c.empty, "keep-redundant-commits": &c.redundant,
	}
}

func (c *series) options(actions *[]string) []command.Option {
	action := func(name, help string) command.Option {
		return command.Do("--"+name, func() { *actions = append(*actions, name) }, help)
	}
	options := c.signing.Options(
		action("continue", "go on after a conflict"), action("skip", "drop this commit, and go on"),
		action("abort", "go back to where it began"), action("quit", "forget it, and leave the files"),
		command.Flag("-n --no-commit", &c.noCommit, "stage the change, and do not commit"),
		command.Flag("-e --edit", &c.edit, "edit the message"),
		command.Text("--cleanup=MODE", &c.cleanup, "strip, whitespace, verbatim or scissors"),
		command.Flag("-s --signoff", &c.signOff, "add Signed-off-by"),
		command.Func("-m --mainline=N", func(digits string) (err error) {
			if c.mainline, err = strconv.Atoi(digits); err != nil || c.mainline <= 0 {
				return command.Usagef("option `mainline' expects a number greater than zero")
			}
			return nil
		}, "compare a merge with its Nth parent").Negated(func() { c.mainline = 0 }),
		c.strategyOption("--strategy=NAME"),
		command.List("-X --strategy-option=OPTION", &c.strategy, "as for merge"),
		rerere.Option(&c.stagesResolved),
		command.Flag("--stdin", &c.fromInput, "read more commits, one on each line"),
		command.Func("-NUM --max-count=COUNT", func(count string) error {
			c.limits, c.walks = append(c.limits, "--max-count="+count), true
			return nil
		}, "take COUNT commits of the history"),
	)
	for spelling := range strings.FieldsSeq("--no-merges --first-parent --right-only --cherry-pick --topo-order " +
		"--author=PATTERN --grep=PATTERN --since=DATE --until=DATE") {
		name, _, _ := strings.Cut(spelling, "=")
		options = append(options, command.Func(spelling, func(value string) error {
			c.limits = append(c.limits, strings.TrimSuffix(name+"="+value, "="))
			return nil
		}, "as for log"))
	}
	if c.name == "revert" {
		return append(options, command.Flag("--reference", &c.reference, "name the original by its subject and date"))
	}
	return append(options,
		command.Flag("-x", &c.origin, "name the original in the message"),
		command.Flag("--ff", &c.forward, "fast-forward if possible"),
		command.Flag("--allow-empty", &c.empty, "keep commits that were empty"),
		command.Flag("--keep-redundant-commits", &c.redundant, "and those that become so"),
		command.Implied("--allow-empty-message", "a commit with no message is always taken"))
}

// refuseWith returns an error if an option is given that another cannot be used with.
func (c *series) refuseWith(option string, others map[string]bool) error {
	for _, other := range slices.Sorted(maps.Keys(others)) {
		if others[other] {
			return fmt.Errorf("%s: %s cannot be used with %s", c.name, other, option)
		}
	}
	return nil
}

func runSeries(git *repo.Session) error {
	c := series{name: git.Subcommand.Name}
	_, _ = git.FindRepo() // its settings count, if there is one
	c.reference = git.Config().Bool("revert.reference", false)
	var actions []string
	names := git.Parse(c.options(&actions)...)
	c.Repo, c.cleanup = git.WorkRepo(), commit.CleanupMode(git, c.cleanup)
	if c.fromInput {
		names = append(names, git.Records("-", false)...)
	}
	switch {
	case len(slices.Compact(slices.Clone(actions))) > 1, actions != nil && len(names) > 0:
		return command.Usagef("--%s takes nothing else", actions[0])
	case actions != nil:
		fatal.Check(c.refuseWith("--"+actions[0], map[string]bool{
			"--no-commit": c.noCommit, "--signoff": c.signOff, "--mainline": c.mainline > 0, "-x": c.origin,
			"--strategy": c.strategyName != "", "--strategy-option": c.strategy != nil, "--ff": c.forward,
			"--rerere-autoupdate":    c.stagesResolved != nil && *c.stagesResolved,
			"--no-rerere-autoupdate": c.stagesResolved != nil && !*c.stagesResolved,
		}))
		return c.resume(actions[0])
	case len(names) == 0:
		return command.Usagef("a commit is needed")
	case c.forward:
		fatal.Check(c.refuseWith("--ff", map[string]bool{
			"--signoff": c.signOff, "--no-commit": c.noCommit, "-x": c.origin, "--edit": c.edit,
		}))
	}
	if !c.noCommit {
		fatal.Check(c.signing.Check(git))
	}
	return c.start(names)
}

func (c *series) start(names []string) error {
	steps, single := c.list(names)
	switch {
	case len(steps) == 0:
		return c.fail("empty commit set passed")
	case single:
		return c.pick(steps[0])
	case c.HasState("sequencer"):
		name, skip := cmp.Or(c.underWay(), c.name), ""
		if c.HasState("CHERRY_PICK_HEAD") || c.HasState("REVERT_HEAD") {
			skip = "--skip | "
		}
		c.Notef("error: %s is already in progress", name)
		c.Advise("sequencerInUse", `try "git `+name+` (--continue | `+skip+`--abort | --quit)"`)
		return c.failure()
	}
	c.begin()
	return c.run(steps)
}

func (c *series) failure() error { return errors.New(c.name + " failed") }

func (c *series) fail(format string, args ...any) error {
	c.Notef("error: "+format, args...)
	return c.failure()
}

// list returns the steps: commits as they were named, or a range in the order that suits the verb.
func (c *series) list(names []string) (steps []step, single bool) {
	verb, args := "revert", []string{"rev-list"}
	if c.name != verb {
		verb = "pick"
	}
	walks := c.walks || slices.ContainsFunc(names, func(name string) bool {
		return strings.Contains(name, "..") || strings.HasPrefix(name, "^") || strings.HasSuffix(name, "^!")
	})
	if !walks {
		args = append(args, "--no-walk=unsorted")
	} else if verb == "pick" {
		args = append(args, "--reverse")
	}
	single = len(names) == 1 && !walks
	if walks || c.limits != nil {
		names = strings.Fields(c.Capture(slices.Concat(args, c.limits, names, []string{"--"})...))
	}
	for _, name := range names {
		name = revision.ExpandDash(name)
		id, ok := revision.Commit(c.Repo, name)
		if !ok {
			fatal.Stopf("bad revision '%s'", name)
		}
		steps = append(steps, stepFor(verb, c.Reusable(id)))
	}
	return steps, single
}

func (c *series) begin() {
	c.SetState("sequencer/head", c.HeadID().String()+"\n")
	fatal.Check(config.Edit(c.FS, c.GitDir+"/sequencer/opts", func(file *config.File) error {
		for key, flag := range c.saved() {
			if *flag {
				file.Set("options."+key, "true")
			}
		}
		if c.name == "revert" && !c.edit {
			// Real git would open an editor for the rest, if it were the one to continue.
			file.Set("options.edit", "false")
		}
		for _, word := range c.strategy {
			file.Add("options.strategy-option", word)
		}
		if c.mainline > 0 {
			file.Set("options.mainline", strconv.Itoa(c.mainline))
		}
		if c.strategyName != "" {
			file.Set("options.strategy", c.strategyName)
		}
		if c.cleanup != "" {
			file.Set("options.default-msg-cleanup", c.cleanup)
		}
		if c.stagesResolved != nil {
			file.Set("options.allow-rerere-auto", strconv.FormatBool(*c.stagesResolved))
		}
		return nil
	}))
}

func (c *series) run(steps []step) error {
	for ; len(steps) > 0; steps = steps[1:] {
		c.SetState("sequencer/todo", formatSteps(steps, c.Abbrev))
		c.SetState("sequencer/abort-safety", c.HeadID().String()+"\n")
		if err := c.pick(steps[0]); err != nil {
			return err
		}
	}
	c.RemoveState("sequencer")
	return nil
}

func (c *series) pick(s step) error {
	if commit.RefuseUnmerged(c.Repo, strings.ToUpper(c.name[:1])+c.name[1:]+"ing") != nil {
		return c.failure()
	}
	if !c.noCommit && c.hasStaged() {
		c.Notef("error: your local changes would be overwritten by %s.", c.name)
		c.Advise("commitBeforeMerge", "commit your changes or stash them to proceed.")
		return c.failure()
	}
	parent, err := c.parentOf(s.commit)
	if err != nil {
		return c.failure()
	}
	if c.forward && s.verb == "pick" && parent == c.HeadID() {
		return c.advance(refs.Update{Name: refs.Head, New: s.commit.ID, Message: c.name + ": fast-forward"}, "merge")
	}
	made, done := object.Commit{Parents: c.onHead(), Author: s.commit.Author, Message: c.message(s)}, false
	if s.verb == "revert" && !c.noCommit {
		made.Author = c.Author()
	}
	result, err := c.apply(s, func(tree object.ID) error {
		wanted := tree != c.HeadTree() || c.redundant || c.empty && c.wasEmpty(s.commit)
		made.Tree, done = tree, wanted && !c.noCommit && !c.edit
		if !done {
			return nil
		}
		cleanup := c.cleanup
		if cleanup == "" && (c.signOff || c.origin) {
			cleanup = "whitespace"
		}
		return c.record(&made, c.ReflogAction(c.name), cleanup)
	})
	if _, isStatus := errors.AsType[command.Exit](err); isStatus {
		return c.failure()
	}
	if err != nil {
		return err
	}
	if !done {
		return c.leave(s, made.Message, result)
	}
	c.RemoveState("MERGE_MSG", "CHERRY_PICK_HEAD", "REVERT_HEAD")
	c.Hook("post-commit", "")
	commit.Announce(c.Repo, &made, len(made.Parents) == 0, true)
	return nil
}

func (c *series) message(s step) string {
	text := strings.TrimLeft(s.commit.Message, "\n")
	if s.verb == "revert" {
		text = fmt.Sprintf("Revert \"%s\"\n\nThis reverts commit %s", commit.FirstLine(text), s.commit.ID)
		if c.reference {
			text = "# *** SAY WHY WE ARE REVERTING ON THE TITLE LINE ***\n\nThis reverts commit " + c.refer(s.commit.ID)
		}
		if parents := s.commit.Parents; len(parents) > 1 && c.mainline > 0 && c.mainline <= len(parents) {
			text += ", reversing\nchanges made to " + c.refer(parents[c.mainline-1])
		}
		text += ".\n"
	} else if c.origin {
		text = trailers.Append(c.Session, text, "(cherry picked from commit "+s.commit.ID.String()+")", false)
	}
	if c.signOff {
		return commit.SignOff(c.Session, text)
	}
	return text
}

func (c *series) refer(id object.ID) string {
	if !c.reference {
		return id.String()
	}
	named := c.Reusable(id)
	return fmt.Sprintf("%s (%s, %s)", c.Abbrev(id), named.Subject(), named.Author.When.Format(time.DateOnly))
}

// commit runs git commit on what is staged and on MERGE_MSG.
func (c *series) commit(cleanup string, more ...string) error {
	args := append([]string{"commit", "--no-gpg-sign"}, more...)
	if c.edit {
		return c.Git(append(args, "--edit", "--cleanup="+c.cleanup)...)
	}
	return c.Git(append(args, "--no-edit", "--cleanup="+cleanup)...)
}

// leave records a step that was not committed at once, and lets git commit edit or refuse it.
func (c *series) leave(s step, message string, result *merge.Result) error {
	c.SetState("MERGE_MSG", message+result.ConflictNote(c.Session, c.cleanup))
	verb, help := "apply", c.Getenv("GIT_CHERRY_PICK_HELP")
	if s.verb == "pick" && !c.noCommit && (help == "" || result.Clean()) {
		c.SetState("CHERRY_PICK_HEAD", s.commit.ID.String()+"\n")
	} else if s.verb == "revert" && (c.noCommit || !result.Clean()) {
		verb = "revert"
		c.SetState("REVERT_HEAD", s.commit.ID.String()+"\n")
	}
	switch {
	case result.Clean() && c.noCommit:
		return nil
	case result.Clean() && (c.redundant || c.empty && c.wasEmpty(s.commit)):
		return c.commit(c.cleanup, "-n", "--allow-empty")
	case result.Clean():
		return c.commit(c.cleanup, "-n")
	}
	c.Notef("error: could not %s %s", verb, c.describe(s.commit))
	advice := strings.ReplaceAll(seriesAdvice, "NAME", c.name)
	if c.noCommit {
		advice = "after resolving the conflicts, mark the corrected paths\nwith 'git add <paths>' or 'git rm <paths>'"
	}
	c.Advise("mergeConflict", cmp.Or(help, advice))
	rerere.Run(c.Repo, c.stagesResolved)
	return command.Exit(1)
}

const seriesAdvice = `After resolving the conflicts, mark them with
"git add/rm <pathspec>", then run
"git NAME --continue".
You can instead skip this commit with "git NAME --skip".
To abort and get back to the state before "git NAME",
run "git NAME --abort".`
