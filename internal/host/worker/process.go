package worker

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
	"time"

	"github.com/computerfs/computerfs/internal/pure/capture"
)

// grace is how long a job that was told to stop has to save its work, before it is killed.
const grace = 5 * time.Second

// DiedError says that a worker ended in the middle of a job.
type DiedError struct {
	// OutOfMemory is false if the cause is not known.
	OutOfMemory bool
	detail      string
}

func (e *DiedError) Error() string { return "the worker process died: " + e.detail }

// process is a worker as the pool sees it.
type process struct {
	command *exec.Cmd
	link    *link
	input   io.Closer
	stderr  *capture.Buffer
	// key names what the worker has kept from its last job.
	key        string
	used, dead bool
}

func startProcess() (*process, error) {
	program := "/proc/self/exe" // it outlives an upgrade of the file
	if runtime.GOOS != "linux" {
		var err error
		if program, err = os.Executable(); err != nil {
			return nil, err
		}
	}
	p := &process{command: exec.Command(program), stderr: capture.New(4096)}
	p.command.Args, p.command.Dir, p.command.Stderr = []string{processName}, "/", p.stderr
	// A terminal's Ctrl-C is for the pool's owner to act on.
	p.command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	input, inputErr := p.command.StdinPipe()
	output, outputErr := p.command.StdoutPipe()
	if err := errors.Join(inputErr, outputErr); err != nil {
		return nil, err
	}
	if err := p.command.Start(); err != nil {
		return nil, fmt.Errorf("cannot start a worker process: %w", err)
	}
	p.link, p.input = newLink(output, input), input
	return p, nil
}

// errGone says that an idle worker had died, so the job never reached it.
var errGone = errors.New("the worker process has gone")

// exchange sends a request, and relays the streams until it is answered.
func (p *process) exchange(ctx context.Context, request message, streams Streams) (any, error) {
	if p.link.send(request) != nil {
		p.stop()
		return nil, errGone
	}
	streaming, fail := context.WithCancelCause(context.Background())
	defer fail(nil)
	job := &relay{jobLink: jobLink{link: p.link}, process: p, streams: streams, fail: fail}
	defer job.end()
	line := newLine(&job.jobLink, streaming.Done())
	if streams.Connect != nil {
		streams.Connect(line)
	}
	defer context.AfterFunc(streaming, job.cancel)()
	defer context.AfterFunc(ctx, job.cancel)()
	for {
		received, err := p.link.receive()
		if err != nil {
			return nil, p.died()
		}
		switch received.Kind {
		case kindDone:
			return received.Value, context.Cause(streaming)
		case kindSpent:
			p.stop()
			return received.Value, context.Cause(streaming)
		case kindRead:
			go job.feed()
		case kindQuestion, kindAnswer:
			line.receive(received)
		case kindStdout:
			job.write(streams.Stdout, received.Data)
		default:
			job.write(streams.Stderr, received.Data)
		}
	}
}

// relay is the pool's side of one job. Its sends go unchecked: a dead worker shows in the next receive.
type relay struct {
	jobLink
	process *process
	streams Streams
	// fail stops the job, since one of its streams has failed.
	fail         context.CancelCauseFunc
	outputFailed bool
}

func (r *relay) write(stream io.Writer, data []byte) {
	if r.outputFailed {
		return
	}
	if _, err := stream.Write(data); err != nil {
		r.outputFailed = true
		r.fail(err)
	}
}

func (r *relay) feed() {
	var chunk []byte
	if r.streams.Stdin != nil {
		chunk = make([]byte, maxChunk)
		count, err := io.ReadAtLeast(r.streams.Stdin, chunk, 1)
		if err != nil && !errors.Is(err, io.EOF) { // the job must not take a part for the whole
			r.fail(fmt.Errorf("cannot read the script's input: %w", err))
			return
		}
		chunk = chunk[:count]
	}
	_ = r.send(message{Kind: kindInput, Data: chunk})
}

func (r *relay) cancel() {
	time.AfterFunc(grace, func() {
		if !r.ended.Load() {
			_ = r.process.command.Process.Kill()
		}
	})
	_ = r.send(message{Kind: kindCancel})
}

func (p *process) died() error {
	p.stop()
	report := p.stderr.String()
	line, _, _ := strings.Cut(strings.TrimSpace(report), "\n")
	return &DiedError{
		OutOfMemory: strings.Contains(report, "out of memory") || strings.Contains(report, "stack overflow"),
		detail:      strings.TrimSpace(p.command.ProcessState.String() + " " + line),
	}
}

// stop ends the worker, which closes what it has open.
func (p *process) stop() {
	p.dead = true
	_ = p.input.Close()
	killer := time.AfterFunc(grace, func() { _ = p.command.Process.Kill() })
	defer killer.Stop()
	_ = p.command.Wait() // how it ended is in ProcessState
}
