package bash

import (
	"slices"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/command"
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
	if simple {
		child.replaceable = s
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
	sh.spawn(child, work, func(status int) {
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

// await blocks until ready holds. If a trapped signal comes first, it returns that one's status.
func (sh *shell) await(ready func() bool) int {
	for {
		wake := make(chan struct{})
		sh.process.wake.Store(&wake)
		if ready() {
			return 0
		}
		for s := signal(1); s <= lastSignal; s++ {
			if sh.process.pending.Load()&s.bit() != 0 && s != signalChild && sh.traps[s] != "" {
				return s.status()
			}
		}
		select {
		case <-wake:
		case <-sh.process.ctx.Done():
			sh.checkAlive()
		}
	}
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
		} else if status := sh.await(func() bool { return slices.ContainsFunc(chosen, (*job).finished) }); status != 0 {
			return status
		}
		chosen, status = chosen[slices.IndexFunc(chosen, (*job).finished):][:1], 0
	}
	for i, j := range chosen {
		if interrupted := sh.await(j.finished); interrupted != 0 {
			return interrupted
		}
		if j.number = 0; flags.has('p') {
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
		if state, suffix = "Done", ""; j.status != 0 {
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
	} else if len(args) == 0 && !flags.has('a') && !flags.has('r') {
		args = []string{"%+"}
	}
	chosen, status := sh.jobsNamed(args, sh.visibleJobs())
	if !flags.has('h') {
		sh.jobs = slices.DeleteFunc(sh.jobs, func(j *job) bool { return slices.Contains(chosen, j) })
	}
	return status
}

func (sh *shell) killBuiltin(args []string) (status int) {
	name := "TERM"
	switch {
	case len(args) == 0:
	case args[0] == "-l" || args[0] == "-L":
		return sh.translateSignals(args[1:])
	case args[0] == "-s" || args[0] == "-n":
		if len(args) == 1 {
			return sh.failf("%s: option requires an argument", args[0])
		}
		name, args = args[1], args[2:]
	case args[0] != "--" && strings.HasPrefix(args[0], "-"):
		name, args = args[0][1:], args[1:]
	}
	s, ok := parseSignal(name)
	if !ok || s > lastSignal {
		return sh.failf("%s: invalid signal specification", name)
	} else if args = skipDashes(args); len(args) == 0 {
		return sh.usage()
	}
	for _, target := range args {
		status = max(status, sh.signal(target, s))
	}
	return status
}

func (sh *shell) signal(target string, s signal) int {
	pid, err := strconv.Atoi(target)
	if strings.HasPrefix(target, "%") {
		j := sh.findJob(target)
		if j == nil {
			return 1
		}
		pid = j.pid
	} else if err != nil {
		return sh.failf("%s: arguments must be process or job IDs", target)
	}
	if pid == 0 {
		for _, j := range sh.jobs {
			if p := sh.world.findProcess(j.pid); p != nil {
				p.deliver(s)
			}
		}
		pid = sh.pid
	}
	p := sh.world.findProcess(max(pid, -pid))
	if p == nil {
		return sh.failf("(%d) - No such process", pid)
	}
	p.deliver(s)
	return 0
}

// translateSignals is kill -l.
func (sh *shell) translateSignals(args []string) (status int) {
	if len(args) == 0 {
		sh.listSignals()
	}
	for _, arg := range args {
		number, numeric := parseInteger(arg)
		if number > 128 {
			number -= 128
		}
		if s, ok := parseSignal(arg); ok && !numeric {
			sh.printf("%d\n", int(s))
		} else if name := signal(number).name(); numeric && name != "" && signal(number) <= lastSignal {
			sh.print(name, "\n")
		} else {
			status = sh.failf("%s: invalid signal specification", arg)
		}
	}
	return status
}
