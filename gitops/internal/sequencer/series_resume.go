package sequencer

import (
	"cmp"
	"errors"
	"strings"

	"github.com/computerfs/computerfs/gitops/internal/commit"
)

// underWay returns "cherry-pick" or "revert" if there is a list of such steps.
func (c *series) underWay() string {
	verb, _ := cutWord(strings.TrimSpace(c.State("sequencer/todo")))
	return map[string]string{"p": "cherry-pick", "pick": "cherry-pick", "revert": "revert"}[verb]
}

func (c *series) resume(action string) error {
	stopped, listed := c.HasState("CHERRY_PICK_HEAD") || c.HasState("REVERT_HEAD"), c.HasState("sequencer/todo")
	ownStop := c.HasState(strings.ToUpper(strings.ReplaceAll(c.name, "-", "_")) + "_HEAD")
	moved := listed && c.stateID("sequencer/abort-safety") != c.HeadID()
	switch {
	case action == "quit":
		commit.ClearOperation(c.Repo)
		c.RemoveState("sequencer")
		return nil
	case action == "skip" && !ownStop && c.underWay() != c.name:
		return c.fail("no %s in progress", c.name)
	case action == "skip" && !ownStop && moved:
		c.Notef("error: there is nothing to skip")
		c.Advise("resolveConflict", "have you committed already?\ntry \"git "+c.name+" --continue\"")
		return c.failure()
	case !stopped && !listed:
		return c.fail("no cherry-pick or revert in progress")
	case action == "abort":
		return c.abort(listed, moved)
	}
	// The list and the options are read first, as concluding the last step removes them.
	steps, err := c.load()
	switch {
	case err != nil:
	case action == "skip" && c.HeadID().IsZero():
		err = c.Git("reset", "--merge")
	case action == "skip":
		err = c.Git("reset", "--merge", c.HeadID().String())
	case stopped:
		err = c.commit("strip")
	case c.hasStaged():
		return c.fail("your local changes would be overwritten by %s.", c.name)
	}
	if err != nil {
		return err
	}
	return c.run(steps[min(1, len(steps)):])
}

func (c *series) abort(listed, moved bool) error {
	start := c.HeadID()
	if listed {
		start = c.stateID("sequencer/head")
	}
	switch {
	case start.IsZero():
		return c.fail("cannot abort from a branch yet to be born")
	case moved:
		c.Notef("warning: You seem to have moved HEAD. Not rewinding, check your HEAD!")
	default:
		if err := c.Git("reset", "--merge", start.String()); err != nil {
			return err
		}
	}
	c.RemoveState("sequencer")
	return nil
}

// load returns the steps that are left, and takes the options that the series began with.
func (c *series) load() ([]step, error) {
	steps, err := parseSteps(c.Repo, c.State("sequencer/todo"))
	if err != nil {
		return nil, c.fail("unusable instruction sheet: '%s'", c.FromTop(c.GitDir+"/sequencer/todo"))
	}
	for _, s := range steps {
		if c.name == "revert" && s.verb != "revert" {
			return nil, c.fail("cannot revert during a cherry-pick.")
		}
		if c.name != "revert" && s.verb != "pick" {
			return nil, c.fail("cannot cherry-pick during a revert.")
		}
	}
	options := c.ReadConfig(c.GitDir+"/sequencer/opts", "")
	for key, flag := range c.saved() {
		*flag = options.Bool("options."+key, *flag)
	}
	c.mainline, c.strategy = options.Int("options.mainline", 0), options.All("options.strategy-option")
	c.cleanup = cmp.Or(options.Get("options.default-msg-cleanup"), c.cleanup)
	if entry, ok := options.Lookup("options.allow-rerere-auto"); ok {
		c.stagesResolved = new(entry.Bool())
	}
	if _, signs := options.Lookup("options.gpg-sign"); signs {
		return nil, errors.New("this series was begun with --gpg-sign, which is not supported")
	}
	return steps, cmp.Or(c.setStrategy(options.Get("options.strategy")), c.signing.Check(c.Session))
}
