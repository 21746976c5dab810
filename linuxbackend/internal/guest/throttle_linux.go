package guest

import (
	"bytes"
	"math"
	"math/rand/v2"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/computerfs/computerfs/internal/host/hostprocess"
)

const (
	throttleInterval = 50 * time.Millisecond
	// statTick is the unit of the times in /proc/PID/stat.
	statTick = 10 * time.Millisecond
)

// keepToCores leaves the calling thread just enough cores for a share of processor. A whole number of
// them then needs no throttle, and programs start no more threads than can run.
func keepToCores(share float64) {
	var allowed, chosen unix.CPUSet
	if unix.SchedGetaffinity(0, &allowed) != nil {
		return
	}
	wanted := int(math.Ceil(share))
	for _, core := range rand.Perm(8 * int(unsafe.Sizeof(allowed))) { // so that machines spread over the host
		if allowed.IsSet(core) && chosen.Count() < wanted {
			chosen.Set(core)
		}
	}
	_ = unix.SchedSetaffinity(0, &chosen) // the throttle does without
}

// throttle keeps commands to a share of processor where no cgroup does. While they have had more than
// their share, it stops those that are busy.
type throttle struct {
	share float64
	// debt is the processor time that was used beyond the share.
	debt time.Duration
	// times has what each process and its reaped children had used at the latest step, and used is the sum.
	times   map[int]time.Duration
	used    time.Duration
	stopped []int
}

// run steps while there are processes. A signal on started says that there may be some again.
func (t *throttle) run(started <-chan struct{}) {
	for range started {
		for last := time.Now(); ; {
			time.Sleep(throttleInterval)
			now := time.Now()
			t.step(now.Sub(last))
			last = now
			if len(t.times) == 0 {
				break
			}
		}
	}
}

func (t *throttle) step(elapsed time.Duration) {
	busy, used := t.measure()
	allowance := time.Duration(t.share * float64(elapsed))
	// The times are coarse, so a little credit is kept. Without it a steady load of the full share would be stopped.
	credit := time.Duration(t.share * float64(4*throttleInterval))
	t.debt = max(t.debt+used-allowance, -credit)
	if t.debt > 0 {
		for _, pid := range busy {
			_ = unix.Kill(pid, unix.SIGSTOP) // it may have ended
		}
		t.stopped = append(t.stopped, busy...)
		return
	}
	for _, pid := range t.stopped {
		_ = unix.Kill(pid, unix.SIGCONT) // likewise
	}
	t.stopped = nil
}

// measure returns who has been running since the latest step, and how much time was used.
func (t *throttle) measure() (busy []int, used time.Duration) {
	var reaped unix.Rusage
	_ = unix.Getrusage(unix.RUSAGE_CHILDREN, &reaped) // it cannot fail
	total := time.Duration(reaped.Utime.Nano() + reaped.Stime.Nano())
	times := map[int]time.Duration{}
	for _, pid := range hostprocess.IDs() {
		state, spent := readTimes(pid)
		times[pid] = spent
		total += spent
		isStopped := state == 'T' || state == 't'
		if !isStopped && (state == 'R' || spent > t.times[pid]) {
			busy = append(busy, pid)
		}
	}
	// The sum falls when a parent ignores its child's end, whose time then goes to nobody.
	used = max(0, total-t.used)
	t.times = times
	t.used = total
	return busy, used
}

func readTimes(pid int) (state byte, spent time.Duration) {
	const firstTime, lastTime = 11, 14 // after the name: its own user and system time, then its children's
	stat := readTable(procFile(pid, "stat"))
	fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:])
	if len(fields) <= lastTime {
		return 0, 0
	}
	for _, ticks := range fields[firstTime : lastTime+1] {
		spent += time.Duration(amount(ticks)) * statTick
	}
	return fields[0][0], spent
}
