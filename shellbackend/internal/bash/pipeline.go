package bash

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"sync"
	"time"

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
	if sh.line = s.Line; s.Negated {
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

// substitute runs a command substitution, and returns its output.
func (sh *shell) substitute(part *script.Part) string {
	capture, file := stream.NewCapture(sh.world.maxValue(), sh.world.exceedMemory)
	status := sh.subshell(func(child *shell) {
		child.files.Set(1, file)
		child.traceLevel++
		child.loops, child.parentJobs = sh.loops, sh.jobsForChild()
		child.nest()
		if !sh.options.has(inheritErrexit) && !sh.options.has(posix) {
			child.options.set(errexit, false)
		}
		child.substitution(part)
	})
	output := capture.Wait(sh.process.ctx)
	sh.checkAlive()
	sh.status, sh.substituted = status, true
	if strings.IndexByte(output, 0) >= 0 {
		sh.warnf("warning: command substitution: ignored null byte in input")
		output = strings.ReplaceAll(output, "\x00", "")
	}
	return strings.TrimRight(output, "\n")
}

func (sh *shell) substitution(part *script.Part) {
	body := part.Body
	if part.Kind == script.Backquoted {
		parser := script.NewParser(part.Text, sh.line)
		var err *script.Error
		if body, err = parser.Next(sh.dialect()); err != nil || !parser.Done() {
			sh.interpret(part.Text, sh.line, "command substitution")
			return
		}
	}
	if len(body) == 0 {
		sh.status = 0
	} else if len(body) == 1 && readsFile(body[0]) {
		sh.status = sh.copyInput(body[0].Redirects)
	} else {
		sh.list(body)
	}
}

// readsFile reports whether s is the body of $(<file).
func readsFile(s *script.Statement) bool {
	simple, ok := s.Command.(*script.Simple)
	return ok && len(simple.Words)+len(simple.Assignments) == 0 && len(s.Redirects) == 1 &&
		s.Redirects[0].Operator == "<" && s.Redirects[0].Destination() == 0
}

func (sh *shell) copyInput(redirects []*script.Redirect) int {
	var undo redirection
	defer undo.restore(sh)
	if !undo.apply(sh, redirects) {
		return 1
	}
	_, _ = io.Copy(sh.bound(1), sh.bound(0)) // bash is silent about a file that it cannot read
	return 0
}

func (sh *shell) bound(descriptor int) stream.Bound {
	return stream.Bound{Context: sh.process.ctx, Target: sh.files.Get(descriptor)}
}

// highDescriptor is where bash starts to look, downwards, for a descriptor of its own.
const highDescriptor = 63

// keepHigh gives a file a descriptor out of a script's way.
func (sh *shell) keepHigh(file *stream.File) int {
	descriptor := sh.files.Free(highDescriptor, -1)
	if descriptor < 10 {
		descriptor = sh.files.Free(highDescriptor, 1)
	}
	if descriptor < 0 {
		file.Release()
		sh.abandon("cannot make pipe: Too many open files")
	}
	sh.files.Set(descriptor, file)
	return descriptor
}

// substituteProcess starts <(…) or >(…), and returns the name of its pipe.
func (sh *shell) substituteProcess(part *script.Part) string {
	ours, theirs := stream.Pipe()
	ctx, end := sh.world.jobContext, 1
	if part.Kind == script.ProcessOutput {
		ours, theirs, ctx, end = theirs, ours, sh.world.ctx, 0
	}
	child := sh.fork(ctx)
	child.files.Set(end, theirs)
	for _, descriptor := range sh.temporaries {
		child.files.Set(descriptor, nil)
	}
	child.traceLevel++
	sh.background(child, nil, func() { child.list(part.Body) })
	descriptor := sh.keepHigh(ours)
	sh.temporaries = append(sh.temporaries, descriptor)
	return "/dev/fd/" + strconv.Itoa(descriptor)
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

func (sh *shell) time(c *script.Time) {
	start := time.Now()
	if sh.status = 0; c.Body != nil {
		sh.statement(c.Body)
	}
	format, set := sh.lookup("TIMEFORMAT").Text()
	if c.Posix {
		format = "real %2R\nuser %2U\nsys %2S"
	} else if !set {
		format = "\nreal\t%3lR\nuser\t%3lU\nsys\t%3lS"
	}
	if format != "" {
		sh.complain(formatTimes(format, time.Since(start)))
	}
}

// formatTimes expands TIMEFORMAT. A goroutine's processor time cannot be told, and shows as 0.
func formatTimes(format string, elapsed time.Duration) string {
	var text strings.Builder
	for {
		before, after, found := strings.Cut(format, "%")
		if text.WriteString(before); !found || after == "" {
			return text.String()
		}
		digits := 3
		if isDigits(after[:1]) {
			digits, after = min(3, int(after[0]-'0')), after[1:]
		}
		after, long := strings.CutPrefix(after, "l")
		var shown time.Duration
		if strings.HasPrefix(after, "R") {
			shown = elapsed.Truncate(time.Second / []time.Duration{1, 10, 100, 1000}[digits])
		}
		switch format = after[min(1, len(after)):]; {
		case strings.HasPrefix(after, "%"):
			text.WriteByte('%')
		case long:
			fmt.Fprintf(&text, "%dm%.*fs", int(shown.Minutes()), digits, (shown % time.Minute).Seconds())
		default:
			fmt.Fprintf(&text, "%.*f", digits, shown.Seconds())
		}
	}
}
