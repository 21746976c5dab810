package machine

import (
	"errors"
	"io"
	"os"
	"sync"
	"syscall"
	"time"

	"github.com/computerfs/computerfs/sqlfs"
)

// output passes on what a command writes to one pipe.
type output struct {
	pipe *os.File
	view *sqlfs.FS

	writing     sync.Mutex // guards destination
	destination io.Writer

	mutex sync.Mutex // guards the fields below, and the pipe's deadline
	// waiting has those who asked to catch up.
	waiting []chan struct{}
	ended   bool
}

func (o *output) start(destination io.Writer, view *sqlfs.FS) {
	if destination == nil {
		destination = io.Discard
	}
	o.destination, o.view = destination, view
	go o.forward()
}

var outputBuffers = sync.Pool{New: func() any { return new([64 << 10]byte) }}

// forward runs until the pipe ends. If the reader has gone, closing the pipe gives the script SIGPIPE.
func (o *output) forward() {
	buffer := outputBuffers.Get().(*[64 << 10]byte)
	defer outputBuffers.Put(buffer)
	defer o.pipe.Close()
	defer func() { releaseAll(o.takeWaiting(true)) }()
	for {
		_, err := o.copyOnce(buffer[:])
		if errors.Is(err, os.ErrDeadlineExceeded) {
			err = o.copyHeld(buffer[:])
		}
		if err != nil {
			return
		}
	}
}

func (o *output) copyOnce(buffer []byte) (int, error) {
	count, err := o.pipe.Read(buffer)
	if err != nil {
		return 0, err
	}
	if !o.write(buffer[:count]) {
		return 0, syscall.EPIPE
	}
	return count, nil
}

// copyHeld passes on what the pipe holds, for those who are waiting. One asks at a time.
func (o *output) copyHeld(buffer []byte) error {
	defer releaseAll(o.takeWaiting(false))
	for held := unread(o.pipe); held > 0; {
		count, err := o.copyOnce(buffer)
		if errors.Is(err, os.ErrDeadlineExceeded) {
			return nil
		}
		if err != nil {
			return err
		}
		held -= count
	}
	return nil
}

// write commits first: what a script did before it printed must not be lost.
func (o *output) write(p []byte) (ok bool) {
	o.writing.Lock()
	defer o.writing.Unlock()
	if o.view.Flush() != nil {
		return false
	}
	_, err := o.destination.Write(p)
	return err == nil
}

// askToCatchUp interrupts the forwarder's read with a deadline.
func (o *output) askToCatchUp() <-chan struct{} {
	caughtUp := make(chan struct{})
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if o.ended {
		close(caughtUp)
		return caughtUp
	}
	o.waiting = append(o.waiting, caughtUp)
	_ = o.pipe.SetReadDeadline(time.Unix(1, 0)) // if it is closed, the forwarder is about to end
	return caughtUp
}

func (o *output) takeWaiting(ended bool) []chan struct{} {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	waiting := o.waiting
	o.waiting, o.ended = nil, ended
	_ = o.pipe.SetReadDeadline(time.Time{}) // as above
	return waiting
}

func releaseAll(waiting []chan struct{}) {
	for _, caughtUp := range waiting {
		close(caughtUp)
	}
}
