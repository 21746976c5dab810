package worker

import (
	"context"
	"io"
	"os"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/computerfs/computerfs/internal/host/heap"
	"github.com/computerfs/computerfs/internal/wiring"
)

// processName tells a child that it is a worker.
const processName = "computerfs-worker"

// IsWorker reports whether a Pool started this process.
func IsWorker() bool { return len(os.Args) == 1 && os.Args[0] == processName }

// Handler does a worker's jobs, one at a time.
type Handler interface {
	Run(ctx context.Context, job any, streams Streams, line *Line) (result any)
	// Forget lets go of what was kept from the last job for the next.
	Forget()
}

// Serve does the pool's jobs until the pool goes away.
func Serve(handler Handler) {
	heap.CollectRarely(heap.ForEachWorker)
	// It is called from an init function, whose goroutine is tied to one thread and slow to wake.
	var serving sync.WaitGroup
	serving.Go(func() { serve(handler) })
	serving.Wait()
}

func serve(handler Handler) {
	link := newLink(pollable(os.Stdin), os.Stdout)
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
		case received.Kind == kindCancel:
			cancel()
		case received.Kind == kindInput:
			input.deliver(received.Data)
		case received.Kind == kindQuestion || received.Kind == kindAnswer:
			line.receive(received)
		case received.Kind == kindForget:
			handler.Forget()
			_ = link.send(message{Kind: kindDone}) // if the pool has gone, the next receive fails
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
				result := handler.Run(ctx, received.Value, streams, jobLine)
				stopJob()
				hangUp()
				job.end()
				ending := kindDone
				if wiring.Runaways.Load() > 0 {
					ending = kindSpent
				}
				_ = link.send(message{Kind: ending, Value: result}) // as above
			})
		}
	}
}

// pollable returns a pipe of this process's own as one that the runtime polls. A read that blocked in
// the kernel would keep its thread, and each job would have to wait for another thread to wake.
func pollable(pipe *os.File) *os.File {
	descriptor := pipe.Fd()
	if syscall.SetNonblock(int(descriptor), true) != nil {
		return pipe
	}
	return os.NewFile(descriptor, pipe.Name())
}

type remoteOutput struct {
	link *jobLink
	kind kind
}

func (o remoteOutput) Write(p []byte) (int, error) {
	for chunk := range slices.Chunk(p, maxChunk) {
		if err := o.link.send(message{Kind: o.kind, Data: chunk}); err != nil {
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
		if err := i.link.send(message{Kind: kindRead}); err != nil {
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
