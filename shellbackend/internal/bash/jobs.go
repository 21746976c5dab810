package bash

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/computerfs/computerfs/shellbackend/internal/bash/script"
	"github.com/computerfs/computerfs/shellbackend/internal/bash/stream"
)

// job is a subshell in the background.
type job struct {
	pid int
	// number is 0 for a process substitution, and for a job that has been waited for or disowned.
	number    int
	statement *script.Statement
	*outcome
}

// outcome has its status set before done is closed.
type outcome struct {
	status int
	done   chan struct{}
}

func (j *job) finished() bool {
	select {
	case <-j.done:
		return true
	default:
		return false
	}
}

// rememberedJobs is how many finished jobs keep their status for wait.
const rememberedJobs = 4096

func (sh *shell) startJob(s *script.Statement) {
	_, simple := s.Command.(*script.Simple)
	if simple {
		sh.announce(s)
	}
	child := sh.fork(sh.world.jobContext)
	if sh.redirectedInput == 0 {
		child.files.Set(0, stream.Text(""))
	}
	sh.background(child, s, func() { child.stage(s) })
	sh.status = 0
}

// background starts a subshell that runs beside its parent. Without a statement, jobs does not list it.
func (sh *shell) background(child *shell, s *script.Statement, work func()) {
	j := &job{pid: child.process.pid, statement: s, outcome: &outcome{done: make(chan struct{})}}
	for i := len(sh.jobs) - 1; s != nil && j.number == 0; i-- {
		if i < 0 {
			j.number = 1
		} else if sh.jobs[i].number > 0 {
			j.number = sh.jobs[i].number + 1
		}
	}
	if len(sh.jobs) > 2*rememberedJobs {
		sh.jobs = append(slices.DeleteFunc(slices.Clone(sh.jobs[:rememberedJobs]), (*job).finished),
			sh.jobs[rememberedJobs:]...)
	}
	sh.jobs, sh.lastJob = append(sh.jobs, j), j.pid
	sh.detach()
	parent := sh.process
	w := sh.world
	if s != nil {
		w.jobs.Add(1)
		w.lastJobStart.Store(new(time.Now()))
	}
	sh.spawn(child, work, func(status int) {
		if s != nil {
			w.lastJobStatus.Store(int64(status))
			w.jobs.Add(-1)
		}
		j.status = status
		close(j.done)
		parent.deliver(signalChild)
		parent.rouse()
	})
}

// jobsForChild returns copies of the listed jobs, which another goroutine may read.
func (sh *shell) jobsForChild() []*job {
	jobs := sh.visibleJobs()
	for i, j := range jobs {
		copied := *j
		jobs[i] = &copied
	}
	return jobs
}

func (sh *shell) visibleJobs() (visible []*job) {
	for _, j := range sh.jobs {
		if j.number > 0 {
			visible = append(visible, j)
		}
	}
	return append(visible, sh.parentJobs...)
}

// findJob returns the job that a specification such as %1 or %+ names, or nil.
func (sh *shell) findJob(specification string) *job {
	jobs, name := sh.visibleJobs(), strings.TrimPrefix(specification, "%")
	for i, j := range slices.Backward(jobs) {
		text := j.statement.String()
		switch {
		case name == "" || name == "%" || name == "+", name == "-" && (i < len(jobs)-1 || i == 0),
			name == strconv.Itoa(j.number), name[0] == '?' && strings.Contains(text, name[1:]),
			!isDigits(name) && strings.HasPrefix(text, name):
			return j
		}
	}
	sh.failf("%s: no such job", specification)
	return nil
}

func (sh *shell) jobsBuiltin(args []string) (status int) {
	flags, args, ok := sh.parseFlags(args, "lprs")
	if !ok {
		return statusUsage
	}
	all := sh.visibleJobs()
	chosen, status := sh.jobsNamed(args, all)
	for _, j := range chosen {
		finished := j.finished()
		switch {
		case flags.has('s') || flags.has('r') && finished:
		case flags.has('p'):
			sh.printf("%d\n", j.pid)
		default:
			sh.listJob(j, "+- "[min(2, len(all)-1-slices.Index(all, j))], flags.has('l'))
			if finished && slices.Contains(sh.jobs, j) {
				j.number = 0
			}
		}
	}
	return status
}

func (sh *shell) jobsNamed(names []string, otherwise []*job) (chosen []*job, status int) {
	if len(names) == 0 {
		return otherwise, 0
	}
	for _, name := range names {
		if i := slices.IndexFunc(sh.jobs, func(j *job) bool { return strconv.Itoa(j.pid) == name }); i >= 0 {
			chosen = append(chosen, sh.jobs[i])
		} else if j := sh.findJob(name); j != nil {
			chosen = append(chosen, j)
		} else {
			status = 1
		}
	}
	return chosen, status
}

func (sh *shell) listJob(j *job, mark byte, withPID bool) {
	state, suffix, pid := "Running", " &", " "
	if j.finished() {
		state, suffix = "Done", ""
		if j.status != 0 {
			state = "Exit " + strconv.Itoa(j.status)
		}
	}
	if withPID {
		pid = " " + strconv.Itoa(j.pid)
	}
	sh.printf("[%d]%c%s %-24s%s%s\n", j.number, mark, pid, state, j.statement.String(), suffix)
}

func (sh *shell) disownBuiltin(args []string) int {
	flags, args, ok := sh.parseFlags(args, "ahr")
	if !ok {
		return statusUsage
	}
	if len(args) == 0 && !flags.has('a') && !flags.has('r') {
		args = []string{"%+"}
	}
	chosen, status := sh.jobsNamed(args, sh.visibleJobs())
	if flags.has('r') {
		chosen = slices.DeleteFunc(chosen, (*job).finished)
	}
	if !flags.has('h') {
		sh.jobs = slices.DeleteFunc(sh.jobs, func(j *job) bool { return slices.Contains(chosen, j) })
	}
	return status
}

func (sh *shell) coprocess(c *script.Coprocess) {
	input, toChild := stream.Pipe()
	fromChild, output := stream.Pipe()
	child := sh.fork(sh.world.jobContext)
	child.files.Set(0, input)
	child.files.Set(1, output)
	sh.background(child, c.Body, func() { child.stage(c.Body) })
	sh.setArray(c.Name, []string{strconv.Itoa(sh.keepHigh(fromChild)), strconv.Itoa(sh.keepHigh(toChild))})
	sh.set(c.Name+"_PID", strconv.Itoa(sh.lastJob))
	sh.status = 0
}
