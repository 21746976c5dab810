package text

import (
	"errors"

	"github.com/computerfs/computerfs/command"
)

// orderCheck is how comm and join treat input that is not sorted. Unless an option decides,
// disorder matters only once a line has gone unpaired, and is reported once a file.
type orderCheck struct {
	always, never bool
	unpaired      bool
	reported      [2]bool
}

func (c *orderCheck) options() []command.Option {
	return []command.Option{
		command.Do("--check-order", func() { c.always, c.never = true, false }, "stop at a line out of order"),
		command.Do("--nocheck-order", func() { c.always, c.never = false, true }, "do not check the order"),
	}
}

func (c *orderCheck) applies(side int) bool {
	return !c.never && !c.reported[side] && (c.always || c.unpaired)
}

func (c *orderCheck) report(env *command.Env, side int, disorder error) error {
	if c.always {
		return disorder
	}
	c.reported[side] = true
	env.Fail(disorder)
	return nil
}

func (c *orderCheck) verdict() error {
	if c.reported != [2]bool{} {
		return errors.New("input is not in sorted order")
	}
	return nil
}
