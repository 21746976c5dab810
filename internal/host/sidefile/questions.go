package sidefile

import (
	"time"

	"golang.org/x/sys/unix"

	"github.com/computerfs/computerfs/internal/wiring"
)

// A mount may have a lease that none of its programs needs: it keeps one after the last unlock, and
// the kernel tells it of a close only afterwards. So a holder that is refused a lease marks it as
// wanted, and asks the mounts to give up what they can.
//
// Questions are numbered. A mount that has leases locks the byte numbered as the last question that
// it answered, so all have answered once no earlier byte is locked, and a dead one is never waited for.

// answerTimeout is how long a mount may take to start on a question, before it is taken to be stopped.
const answerTimeout = time.Second

// Prompt has the mounts give up the wanted leases that they do not need. It does not wait.
func (h *Holder) Prompt() { signal(&h.file.leaseQuestions) }

// Ask is Prompt, and then calls try until it succeeds or every mount has answered.
func (h *Holder) Ask(try func() bool) {
	const deathCheck = 5 * time.Millisecond
	f := h.file
	question := f.leaseQuestions.Add(1)
	wakeAll(&f.leaseQuestions)
	for asked := time.Now(); ; {
		answers := f.leaseAnswers.Load()
		answered := f.isAnswered(question)
		if try() || answered {
			return
		}
		waited := time.Since(asked)
		if waited > StuckTimeout || waited > answerTimeout && !f.isHeld(handoverByte) {
			return
		}
		sleepOn(&f.leaseAnswers, answers, deathCheck)
	}
}

func (f *File) isAnswered(question uint32) bool {
	if f.prober == nil || question == 0 {
		return true
	}
	lock := unix.Flock_t{Type: unix.F_WRLCK, Start: questionBytes, Len: int64(question)}
	return unix.FcntlFlock(f.prober.Fd(), lockGet, &lock) != nil || lock.Type == unix.F_UNLCK
}

// Answerer is a mount's side of [Holder.Ask]. It belongs to one goroutine.
type Answerer struct {
	marks           *Holder
	heard, answered uint32
}

// NewAnswerer makes askers wait for this mount, until Close. Call it before taking a lease.
func (h *Holder) NewAnswerer() *Answerer {
	latest := h.file.leaseQuestions.Load()
	a := &Answerer{marks: h.file.NewHolder(), heard: latest, answered: latest}
	a.mark(questionBytes+int64(latest), wiring.Shared)
	return a
}

// Await returns at the next question or after the timeout, and reports whether there is one.
func (a *Answerer) Await(timeout time.Duration) bool {
	questions := &a.marks.file.leaseQuestions
	sleepOn(questions, a.answered, timeout)
	a.heard = questions.Load()
	return a.heard != a.answered
}

// Busy keeps askers patient while work runs.
func (a *Answerer) Busy(work func()) {
	a.mark(handoverByte, wiring.Shared)
	defer a.mark(handoverByte, wiring.Unlocked)
	work()
}

// Answer ends the wait of those who asked before Await returned.
func (a *Answerer) Answer() {
	if a.heard == a.answered {
		return
	}
	a.mark(questionBytes+int64(a.heard), wiring.Shared)
	a.Close()
	a.answered = a.heard
}

// Close ends the wait of every asker.
func (a *Answerer) Close() {
	a.mark(questionBytes+int64(a.answered), wiring.Unlocked)
	signal(&a.marks.file.leaseAnswers)
}

func (a *Answerer) mark(offset int64, mode wiring.LockMode) {
	_ = a.marks.set(offset, mode) // these bytes are only ever shared
}
