package bash

import (
	"sync"

	"github.com/computerfs/computerfs/shellbackend/internal/bash/script"
	"github.com/computerfs/computerfs/shellbackend/internal/bash/stream"
)

func (sh *shell) pipeline(c *script.Pipeline) {
	last := len(c.Stages) - 1
	statuses := make([]int, last+1)
	for _, stage := range c.Stages {
		if _, simple := stage.Command.(*script.Simple); simple {
			sh.announce(stage)
		}
	}
	var children []*shell
	var running sync.WaitGroup
	input := sh.files.Get(0).Retain()
	for i, stage := range c.Stages[:last] {
		child := sh.fork(sh.process.ctx)
		child.parentJobs = sh.jobsForChild()
		child.redirectedInput += i
		reader, writer := stream.Pipe()
		child.files.Set(0, input)
		child.files.Set(1, writer)
		children, input = append(children, child), reader
		running.Add(1)
		sh.spawn(child, func() { child.stage(stage) }, func(status int) {
			statuses[i] = status
			running.Done()
		})
	}
	statuses[last] = sh.lastStage(c.Stages[last], input, &running)
	for _, child := range children {
		sh.join(child)
	}
	sh.status, sh.pipeStatus = statuses[last], statuses
	for i := last; i >= 0 && sh.status == 0 && sh.options.has(pipefail); i-- {
		sh.status = statuses[i]
	}
}

// stage runs a statement that has a process to itself, whose parent answers for its failure.
func (sh *shell) stage(s *script.Statement) {
	sh.checkAlive()
	sh.line = s.Line
	if _, simple := s.Command.(*script.Simple); simple {
		sh.replaceable = s
	}
	if s.Negated {
		sh.statement(s)
	} else if subshell, ok := s.Command.(*script.Subshell); ok && len(s.Redirects) == 0 {
		sh.list(subshell.Body)
	} else {
		sh.perform(s)
	}
	sh.checkpoint()
}

// lastStage runs a pipeline's last stage on the shell's own goroutine, and waits for the others.
func (sh *shell) lastStage(s *script.Statement, input *stream.File, others *sync.WaitGroup) int {
	if sh.options.has(lastpipe) {
		sh.detach()
		defer others.Wait()
		defer sh.files.Set(0, sh.files.Swap(0, input))
		sh.perform(s)
		return sh.status
	}
	defer others.Wait()
	return sh.subshell(func(child *shell) {
		child.files.Set(0, input)
		child.redirectedInput++
		child.stage(s)
	})
}
