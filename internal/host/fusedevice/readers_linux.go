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
//
// While there is a [companion], it does the waiting, and every other reader ends when it finds no request.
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
	// relieved is rung when a companion takes over from that reader.
	relieved bell
	guide    guide
	// taken counts the requests that have been read.
	taken atomic.Uint64
	// waits counts the times that a reader found nothing to do.
	waits atomic.Uint64
	// woken tells the supervisor, which rests while the mount is idle, that it no longer is.
	woken chan struct{}
	ended atomic.Bool
	// adding guards closed, after which [readers.add] adds none.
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
		waits, taken := r.waits.Load(), r.taken.Load()
		time.Sleep(reliefTime)
		requests := r.taken.Load() - taken
		if requests >= busyRequests {
			r.guide.engage()
		}
		present := r.guide.present.Load()
		switch {
		case present != nil:
			r.relieve(present, requests == 0)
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

// relieve sees that no request waits long for a companion that is lowered, or taken up.
func (r *readers) relieve(present *companion, stalled bool) {
	unsent := present.lowered.isUnsent()
	stuck := present.raiseIfStuck()
	if stuck && unsent {
		r.guide.credit.Add(-stallCost)
	}
	if !stalled || !hasRequests(r.device) {
		return
	}
	r.running.Go(func() {
		var callerWaited bool
		r.answerEach(r.next, func(request, answer []byte) {
			callerWaited = callerWaited || isAwaited(request)
			r.send(request, answer)
		})
		if stuck && callerWaited {
			r.guide.credit.Add(-stallCost)
		}
	})
}

// add starts a reader from any goroutine, unless the mount has gone.
func (r *readers) add(reader func()) (added bool) {
	r.adding.Lock()
	defer r.adding.Unlock()
	if !r.closed {
		r.running.Go(reader)
	}
	return !r.closed
}

// answerAll is an ordinary reader.
func (r *readers) answerAll() { r.answerEach(r.next, r.send) }

func (r *readers) send(_, answer []byte) {
	_, _ = unix.Write(r.device, answer) // it fails if the caller or the mount has gone
}

// answerAs is the reader of a companion, on its thread.
func (r *readers) answerAs(self *companion) {
	r.relieved.ring()
	r.wakeSupervisor()
	next := func(buffer []byte) []byte {
		for !self.dismissed.Load() {
			if request, done := r.read(buffer); done {
				return request
			}
			self.dismissal.await(r.device)
		}
		return nil
	}
	r.answerEach(next, func(request, answer []byte) {
		if !isAwaited(request) {
			r.send(request, answer)
			return
		}
		r.guide.credit.Add(1)
		self.send(r.device, answer)
	})
}

// answerEach answers requests until next returns none.
func (r *readers) answerEach(next func(buffer []byte) []byte, send func(request, answer []byte)) {
	space := r.takeBuffers()
	defer spareBuffers.Put(space)
	in, out := make([][]byte, 1), [][]byte{space.answer}
	for {
		if in[0] = next(space.request); in[0] == nil {
			return
		}
		if isLockWait(in[0]) {
			r.answerApart(in[0])
			continue
		}
		if isAwaited(in[0]) {
			r.guide.noteCaller(callerOf(in[0]))
		}
		if isLargeRead(in[0]) && !r.waiting.Load() {
			r.running.Go(r.answerAll)
		}
		if answer := r.answer(in, out); len(answer) > 0 {
			send(in[0], answer)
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

// read takes a request without waiting. It is done if there was one, or if the mount has gone.
func (r *readers) read(buffer []byte) (request []byte, done bool) {
	r.releasing.Add(1)
	length, err := unix.Read(r.device, buffer)
	if err != nil || !isRelease(buffer) {
		r.releasing.Add(-1)
	}
	if err == nil {
		r.taken.Add(1)
		return buffer[:length], true
	}
	if !errors.Is(err, unix.EAGAIN) && !errors.Is(err, unix.EINTR) && !errors.Is(err, unix.ENOENT) {
		r.ended.Store(true)
		r.wakeSupervisor()
	}
	return nil, r.ended.Load()
}

// next returns the next request, or nil if this reader is not needed.
func (r *readers) next(buffer []byte) (request []byte) {
	arrived := func() (done bool) {
		request, done = r.read(buffer)
		return done || r.guide.present.Load() != nil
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
		r.relieved.await(r.device)
	}
	return request
}

func (r *readers) wakeSupervisor() {
	select {
	case r.woken <- struct{}{}:
	default:
	}
}
