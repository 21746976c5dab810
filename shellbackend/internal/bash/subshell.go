package bash

import (
	"context"
	"fmt"

	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
)

// fork returns a subshell that ends with ctx. Until it has ended, sh must not change a variable.
func (sh *shell) fork(ctx context.Context) *shell {
	sh.functions.borrowed, sh.aliases.borrowed, sh.hashed.borrowed, sh.disabled.borrowed = true, true, true, true
	child := &shell{inherited: sh.inherited, vars: sh.vars.Fork(), files: sh.files.Clone()}
	child.subshells++
	child.interactive, child.seed = false, 0
	box := newMailbox(sh.process.pid, sh.process.title.Load(), sh.process.ignored.Load())
	child.become(sh.world.newProcess(ctx, sh.process.group, box))
	child.resetTraps()
	return child
}

func (sh *shell) become(p *process) {
	sh.process = p
	sh.fs = lowlevel.FS.WithSpecial(sh.fs.WithContext(p.ctx), devices{sh.world, p.ctx, &sh.files})
}

// join takes note of a subshell that has ended.
func (sh *shell) join(child *shell) {
	if child.detached {
		sh.detach()
	}
}

func (sh *shell) detach() {
	sh.vars.Disown()
	sh.detached = true
}

// subshell runs work in a copy of the shell, and waits for it.
func (sh *shell) subshell(work func(child *shell)) int {
	child := sh.fork(sh.process.ctx)
	status := child.live(func() { work(child) })
	sh.join(child)
	return status
}

// live runs work as the whole life of a process, and returns its exit status.
func (sh *shell) live(work func()) int {
	status := sh.contain(func() int {
		sh.attempt(toExit, work)
		return sh.finish()
	})
	sh.files.Close()
	sh.world.endProcess(sh.process)
	return status
}

// contain keeps a fault of the shell's own from ending the program that it runs in.
func (sh *shell) contain(work func() int) (status int) {
	defer func() {
		if cause := recover(); cause != nil {
			sh.out, status = nil, 2
			sh.complain(fmt.Sprint("bash: internal error: ", cause))
		}
	}()
	return work()
}

// spawn runs a subshell on a goroutine of its own, and hands its status to done.
func (sh *shell) spawn(child *shell, work func(), done func(status int)) {
	w := sh.world
	if w.concurrent.Add(1) > int64(w.limits.Jobs) {
		w.exceed("background processes and pipeline stages", int64(w.limits.Jobs), "")
	}
	if sh.process.ctx.Err() != nil { // a shell that has been stopped leaves no job behind
		child.process.cancel(context.Cause(sh.process.ctx))
	}
	w.running.Go(func() {
		status := child.live(work)
		w.concurrent.Add(-1)
		done(status)
	})
}
