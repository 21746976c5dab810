package enclosure

import (
	"os"
	"os/signal"
	"runtime"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// marker is a real-time signal that a process sends itself. The kernel delivers it after any below.
const marker = syscall.Signal(50)

var relayed = [...]syscall.Signal{
	unix.SIGHUP, unix.SIGINT, unix.SIGQUIT, unix.SIGTERM, unix.SIGUSR1, unix.SIGUSR2, unix.SIGALRM, unix.SIGWINCH,
	unix.SIGTSTP, unix.SIGTTIN, unix.SIGTTOU, unix.SIGCONT,
}

// These were ignored from the start, as by nohup, and stay so for the program. Go keeps no other so.
var ignoresHangUp, ignoresInterrupt = signal.Ignored(unix.SIGHUP), signal.Ignored(unix.SIGINT)

// catchSignals takes the relayed signals from whoever had asked for them.
func catchSignals() chan os.Signal {
	caught := make(chan os.Signal, 4*len(relayed))
	for _, next := range relayed {
		if next == unix.SIGHUP && ignoresHangUp || next == unix.SIGINT && ignoresInterrupt {
			signal.Ignore(next)
			continue
		}
		signal.Reset(next)
		signal.Notify(caught, next)
	}
	signal.Notify(caught, marker)
	return caught
}

// flushSignals takes every signal that was sent before the call, though Go may not have handed it over yet.
func flushSignals(caught <-chan os.Signal, take func(os.Signal)) {
	const patience = time.Second // a full channel loses the marker
	_ = unix.Kill(unix.Getpid(), marker)
	for timeout := time.After(patience); ; {
		select {
		case next := <-caught:
			if next == marker {
				return
			}
			take(next)
		case <-timeout:
			return
		}
	}
}

// signalsAfterStop returns what is still to be relayed when this process has been continued. As the
// kernel does with those that it holds, it drops the signals that asked for a stop.
func signalsAfterStop(caught <-chan os.Signal) (left []os.Signal) {
	flushSignals(caught, func(next os.Signal) {
		if next != unix.SIGTSTP && next != unix.SIGTTIN && next != unix.SIGTTOU {
			left = append(left, next)
		}
	})
	return left
}

func asksToEnd(received syscall.Signal) bool {
	return received == unix.SIGHUP || received == unix.SIGINT || received == unix.SIGQUIT || received == unix.SIGTERM
}

// suffer has a signal do to this process what it does by default, which os/signal has no way to ask for.
// After a stop, it returns when the process is continued.
func suffer(received syscall.Signal) {
	const maskSize = 8
	var byDefault, handler [4]uint64 // struct sigaction
	swap := func(next, previous *[4]uint64) {
		_, _, _ = unix.RawSyscall6(unix.SYS_RT_SIGACTION, uintptr(received), uintptr(unsafe.Pointer(next)),
			uintptr(unsafe.Pointer(previous)), maskSize, 0, 0) // it refuses only SIGSTOP, which has no handler
	}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	swap(&byDefault, &handler)
	_ = unix.Tgkill(unix.Getpid(), unix.Gettid(), received) // it is this thread
	swap(&handler, nil)
}

// witness tells a signal for the whole process group, such as Ctrl-C's, from one for the front alone.
// The program has had the first kind already, and a second Ctrl-C would make most agents quit.
type witness struct {
	caught chan os.Signal
	// seen has the times of the signals that this process got, and the front has yet to tell of.
	seen map[os.Signal][]time.Time
}

func newWitness() *witness {
	return &witness{caught: catchSignals(), seen: map[os.Signal][]time.Time{}}
}

func (w *witness) note(received os.Signal) {
	w.seen[received] = append(w.lately(received), time.Now())
}

// lately drops what the front should long have told of: those were for this process alone.
func (w *witness) lately(received os.Signal) []time.Time {
	const memory = 2 * time.Second
	times := w.seen[received]
	for len(times) > 0 && time.Since(times[0]) > memory {
		times = times[1:]
	}
	return times
}

// hasSeen reports whether this process also got a signal that the front did.
func (w *witness) hasSeen(received syscall.Signal) bool {
	flushSignals(w.caught, w.note) // one for the group has been sent here by now
	times := w.lately(received)
	w.seen[received] = times[min(1, len(times)):]
	return len(times) > 0
}
