package worker

import (
	"context"
	"io"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/computerfs/computerfs/internal/wiring"
)

// processName tells a child that it is a worker.
const processName = "computerfs-worker"

// IsWorker reports whether a Pool started this process.
func IsWorker() bool { return len(os.Args) == 1 && os.Args[0] == processName }

// Handler does a worker's jobs, one at a time.
type Handler interface {
	Run(ctx context.Context, job []byte, streams Streams, line *Line) (result []byte)
	// Forget lets go of what was kept from the last job for the next.
	Forget()
}

// Serve does the pool's jobs until the pool goes away.
func Serve(handler Handler) {
	link := newLink(os.Stdin, os.Stdout)
	var running sync.WaitGroup
	var input *remoteInput
	var line *Line
	cancel := func() {}
	connected, disconnect := context.WithCancel(context.Background())
	defer disconnect()
	for {
		received, err := link.receive()
		switch {
		case err != nil:
			cancel()
			disconnect()
			time.AfterFunc(grace, func() { os.Exit(1) }) // nobody is left to kill a job that will not stop
			running.Wait()
			handler.Forget()
			return
		case received.kind == kindCancel:
			cancel()
		case received.kind == kindInput:
			input.deliver(received.data)
		case received.kind == kindQuestion || received.kind == kindAnswer:
			line.receive(received)
		case received.kind == kindForget:
			handler.Forget()
			_ = link.send(kindDone, nil) // if the pool has gone, the next receive fails
		default:
			ctx, stop := context.WithCancel(context.Background())
			job := &jobLink{link: link}
			// The input ends only once the whole job knows of the stop, or it would take that for the end of a file.
			reading, endInput := context.WithCancel(context.Background())
			stopJob := func() {
				stop()
				endInput()
			}
			cancel = stopJob
			input = &remoteInput{link: job, done: reading.Done(), chunks: make(chan []byte, 1)}
			streams := Streams{Stdin: input, Stdout: remoteOutput{job, kindStdout}, Stderr: remoteOutput{job, kindStderr}}
			talking, hangUp := context.WithCancel(connected)
			jobLine := newLine(job, talking.Done())
			line = jobLine
			running.Go(func() {
				result := handler.Run(ctx, received.data, streams, jobLine)
				stopJob()
				hangUp()
				job.end()
				ending := kindDone
				if wiring.Runaways.Load() > 0 {
					ending = kindSpent
				}
				_ = link.send(ending, result) // as above
			})
		}
	}
}

type remoteOutput struct {
	link *jobLink
	kind kind
}

func (o remoteOutput) Write(p []byte) (int, error) {
	for chunk := range slices.Chunk(p, maxChunk) {
		if err := o.link.send(o.kind, chunk); err != nil {
			return 0, err
		}
	}
	return len(p), nil
}

// remoteInput asks for input only when the job reads, so that the pool reads no further ahead.
type remoteInput struct {
	link   *jobLink
	done   <-chan struct{}
	chunks chan []byte

	mutex  sync.Mutex // guards unread
	unread []byte
}

func (i *remoteInput) deliver(chunk []byte) {
	select {
	case i.chunks <- chunk:
	default:
	}
}

func (i *remoteInput) Read(p []byte) (int, error) {
	i.mutex.Lock()
	defer i.mutex.Unlock()
	if len(i.unread) == 0 {
		select {
		case <-i.done:
			return 0, io.EOF
		default:
		}
		if err := i.link.send(kindRead, nil); err != nil {
			return 0, err
		}
		select {
		case i.unread = <-i.chunks:
		case <-i.done:
		}
	}
	if len(i.unread) == 0 {
		return 0, io.EOF
	}
	count := copy(p, i.unread)
	i.unread = i.unread[count:]
	return count, nil
}
