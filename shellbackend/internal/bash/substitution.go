package bash

import (
	"io"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/shellbackend/internal/bash/script"
	"github.com/computerfs/computerfs/shellbackend/internal/bash/stream"
)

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
		if _, simple := body[0].Command.(*script.Simple); simple && len(body) == 1 {
			sh.replaceable = body[0]
		}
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
