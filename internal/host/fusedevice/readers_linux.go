package fusedevice

import (
	"errors"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/hanwen/go-fuse/v2/fuse"
	"golang.org/x/sys/unix"
)

const (
	// headerRoom is more than a request or an answer takes beside its data.
	headerRoom = 4096
	// reliefTime is how often the supervisor looks whether every reader is taken up.
	reliefTime = time.Millisecond
)

// readers are the goroutines that answer requests, each one at a time. When there is none to answer,
// one of them waits for the next and the others end. A request may block for long, even on another
// request, so a supervisor adds a reader whenever it finds that none has been free for a while.
type readers struct {
	device   int
	guarded  syscall.RawConn
	protocol *fuse.ProtocolServer
	// bufferSize is the room that a request or an answer needs.
	bufferSize int
	running    sync.WaitGroup

	// waiting is set by the one reader that waits, which also owns patience.
	waiting  atomic.Bool
	patience patience
	// waits counts the times that a reader found nothing to do.
	waits atomic.Uint64
	// woken tells the supervisor, which rests while the mount is idle, that it no longer is.
	woken chan struct{}
	ended atomic.Bool
	// adding guards closed, after which [readers.addReader] adds none.
	adding sync.Mutex
	closed bool

	// releasing counts the readers that have a RELEASE, or may be reading one. released counts those answered.
	releasing atomic.Int32
	released  atomic.Uint64
}

type buffers struct{ request, answer []byte }

// spareBuffers serves every mount of the process. A server has hundreds, and with a pool each, every
// one would keep the buffers of its busiest moment.
var spareBuffers sync.Pool

func newReaders(device int, guarded syscall.RawConn, protocol *fuse.ProtocolServer, maxData int) *readers {
	return &readers{
		device: device, guarded: guarded, protocol: protocol, bufferSize: maxData + headerRoom,
		woken: make(chan struct{}, 1),
	}
}

func (r *readers) takeBuffers() *buffers {
	if spare, found := spareBuffers.Get().(*buffers); found && len(spare.request) == r.bufferSize {
		return spare
	}
	return &buffers{make([]byte, r.bufferSize), make([]byte, r.bufferSize)}
}

// run supervises the readers until the mount has gone.
func (r *readers) run() {
	r.running.Go(r.answerAll)
	for !r.ended.Load() {
		waits := r.waits.Load()
		time.Sleep(reliefTime)
		switch {
		case r.waits.Load() != waits:
		case r.waiting.Load():
			<-r.woken
		default:
			r.running.Go(r.answerAll)
		}
	}
	r.adding.Lock()
	r.closed = true
	r.adding.Unlock()
	r.running.Wait()
}

func (r *readers) answerAll() {
	space := r.takeBuffers()
	defer spareBuffers.Put(space)
	in, out := make([][]byte, 1), [][]byte{space.answer}
	for {
		if in[0] = r.next(space.request); in[0] == nil {
			return
		}
		if isLockWait(in[0]) {
			r.answerApart(in[0])
			continue
		}
		if isLargeRead(in[0]) && !r.waiting.Load() {
			r.running.Go(r.answerAll)
		}
		if answer := r.answer(in, out); len(answer) > 0 {
			_, _ = unix.Write(r.device, answer) // it fails if the caller or the mount has gone
		}
		if isRelease(in[0]) {
			r.released.Add(1)
			r.releasing.Add(-1)
		}
	}
}

// answer returns what to send for the request in in[0], which may be nothing. It uses out[0] for that.
func (r *readers) answer(in, out [][]byte) []byte {
	length, status := r.protocol.HandleRequest(in, out)
	if !status.Ok() {
		return refusal(in[0], status)
	}
	return out[0][:length]
}

// next returns the next request, or nil if this reader is not needed.
func (r *readers) next(buffer []byte) (request []byte) {
	arrived := func() bool {
		r.releasing.Add(1)
		length, err := unix.Read(r.device, buffer)
		if err != nil || !isRelease(buffer) {
			r.releasing.Add(-1)
		}
		if err == nil {
			request = buffer[:length]
		} else if !errors.Is(err, unix.EAGAIN) && !errors.Is(err, unix.EINTR) && !errors.Is(err, unix.ENOENT) {
			r.ended.Store(true)
			r.wakeSupervisor()
		}
		return err == nil || r.ended.Load()
	}
	if arrived() {
		return request
	}
	r.waits.Add(1)
	if !r.waiting.CompareAndSwap(false, true) {
		return nil
	}
	defer r.wakeSupervisor()
	defer r.waiting.Store(false)
	for found := r.patience.spin(arrived); !found; found = arrived() {
		_, _ = unix.Poll([]unix.PollFd{{Fd: int32(r.device), Events: unix.POLLIN}}, -1) // the read tells of a failure
	}
	return request
}

func (r *readers) wakeSupervisor() {
	select {
	case r.woken <- struct{}{}:
	default:
	}
}
