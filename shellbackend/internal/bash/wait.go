package bash

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/command"
)

// await blocks until ready holds. If a trapped signal comes first, it returns that one's status.
func (sh *shell) await(ready func() bool) int {
	for {
		ctx, wake := context.WithCancel(sh.process.ctx)
		sh.process.wake.Store(&wake)
		status, done := sh.pendingTrap(), ready()
		if status == 0 && !done {
			<-ctx.Done()
		}
		wake()
		sh.checkAlive()
		if done {
			return 0
		}
		if status != 0 {
			return status
		}
	}
}

// pendingTrap returns the status of a signal whose trap is due, or 0.
func (sh *shell) pendingTrap() int {
	for s := signal(1); s <= lastSignal; s++ {
		if sh.process.pending.Load()&s.bit() != 0 && s != signalChild && sh.traps[s] != "" {
			return s.status()
		}
	}
	return 0
}

func (sh *shell) waitBuiltin(args []string) (status int) {
	flags, args, ok := sh.parseFlags(args, "nfp:")
	if !ok {
		return statusUsage
	}
	var chosen []*job
	for _, arg := range args {
		var j *job
		if j, status = sh.childNamed(arg); j != nil {
			chosen = append(chosen, j)
		}
	}
	if len(args) == 0 {
		chosen = slices.DeleteFunc(slices.Clone(sh.jobs), func(j *job) bool {
			return j.number == 0 && (flags.has('n') || j.pid != sh.lastJob)
		})
	}
	if flags.has('n') {
		if len(chosen) == 0 {
			return command.StatusNotFound
		}
		if status := sh.await(func() bool { return slices.ContainsFunc(chosen, (*job).finished) }); status != 0 {
			return status
		}
		chosen, status = chosen[slices.IndexFunc(chosen, (*job).finished):][:1], 0
	}
	for i, j := range chosen {
		if interrupted := sh.await(j.finished); interrupted != 0 {
			return interrupted
		}
		j.number = 0
		if flags.has('p') {
			sh.setReference(flags.value('p'), strconv.Itoa(j.pid))
		}
		if i == len(chosen)-1 && status == 0 && (len(args) > 0 || flags.has('n')) {
			status = j.status
		}
	}
	return status
}

// childNamed returns the job that an operand of wait names, or the status for there being none.
func (sh *shell) childNamed(name string) (*job, int) {
	if strings.HasPrefix(name, "%") {
		if j := sh.findJob(name); j != nil && slices.Contains(sh.jobs, j) {
			return j, 0
		}
		return nil, command.StatusNotFound
	}
	pid, err := strconv.Atoi(name)
	if err != nil {
		return nil, sh.failf("`%s': not a pid or valid job spec", name)
	}
	if i := slices.IndexFunc(sh.jobs, func(j *job) bool { return j.pid == pid }); i >= 0 {
		return sh.jobs[i], 0
	}
	sh.failf("pid %d is not a child of this shell", pid)
	return nil, command.StatusNotFound
}
