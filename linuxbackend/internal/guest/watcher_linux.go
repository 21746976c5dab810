package guest

import (
	"fmt"
	"slices"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/computerfs/computerfs/linuxbackend/internal/link"
)

const (
	// The watcher looks more often the nearer a limit is, and never while the machine has no command.
	shortestRest = 10 * time.Millisecond
	longestRest  = 500 * time.Millisecond
	// restFactor is how many times longer it rests than a look took, if longestRest allows.
	restFactor = 10

	// recent is how long after the kernel's refusal a command's failure is put down to it.
	recent = time.Second
)

// watcher ends the command that takes the machine past its limit on memory or processes.
type watcher struct {
	*ceilings
	// kill has a command killed to its last process. It must not wait.
	kill func(id uint64)
	// wakeThrottle is nil unless there is one.
	wakeThrottle chan struct{}

	mutex    sync.Mutex // guards the rest
	accounts map[uint64]*account
	timer    *time.Timer
	// lastLook is when the latest look ended, and cost is the processor time that it took.
	lastLook time.Time
	cost     time.Duration

	memoryGauge, processGauge gauge
	files                     memoryFiles
	forkRefusals, oomKills    counter
}

// account is a command that has a process.
type account struct {
	started time.Time
	// verdict says why it is being killed, if it is.
	verdict string
	// If it passed the limit on memory, othersFiles is how much of the memory-backed files was not its own.
	passedMemory bool
	othersFiles  int64
}

// counter follows a count of the kernel's.
type counter struct {
	count int64
	rose  time.Time
}

func (c *counter) set(count int64) {
	if count > c.count {
		c.rose = time.Now()
	}
	c.count = count
}

func newWatcher(held *ceilings, kill func(id uint64)) *watcher {
	w := &watcher{
		ceilings: held, kill: kill, accounts: map[uint64]*account{},
		memoryGauge:  gauge{limit: held.MemoryBytes, fastest: 8 << 30},
		processGauge: gauge{limit: int64(held.Processes), fastest: 20_000},
		files:        memoryFiles{charged: usage{}},
	}
	w.timer = time.AfterFunc(longestRest, w.tick)
	if held.CPUs > 0 && !held.HoldsCPU {
		w.wakeThrottle = make(chan struct{}, 1)
		go (&throttle{share: held.CPUs}).run(w.wakeThrottle)
	}
	return w
}

// begin is called before a command's first process starts.
func (w *watcher) begin(id uint64) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	// What the others have taken until now must not count as growth beside the newcomer's.
	if len(w.accounts) > 0 && (w.cost < shortestRest || time.Since(w.lastLook) > w.cost) {
		w.look(0)
	}
	if len(w.accounts) == 0 { // there is nothing to see yet
		w.timer.Reset(shortestRest)
	}
	w.accounts[id] = &account{started: time.Now()}
}

// end is called when a command's last process has gone. If a limit ended it, the exit is made to say so.
func (w *watcher) end(id uint64, exit *link.Exit) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	ended := w.accounts[id]
	if ended.verdict == "" && w.files.mayHaveChanged() { // it may have filled them between two looks
		w.look(id)
	}
	delete(w.accounts, id)
	if ended.verdict != "" {
		exit.Status = 128 + int(unix.SIGKILL)
		exit.Note = ended.verdict
	} else if exit.Status != 0 && exit.Note == "" {
		exit.Note = w.explainFailure()
	}
	if ended.passedMemory {
		exit.Note += w.clearUpAfter(id, ended)
	}
	delete(w.files.charged, id)
}

// clearUpAfter deletes what a command that passed the limit on memory has left in it, and returns words
// to add to the verdict. Other commands' files go too only if they leave no room to run in.
func (w *watcher) clearUpAfter(id uint64, ended *account) (words string) {
	census := takeCensus()
	delete(w.files.charged, id)
	w.files.update(census, presumption{})
	left := w.files.total
	if own := left - ended.othersFiles; own >= notableGrowth {
		left -= evict(own-notableGrowth/2, ended.started, w.files.held)
	}
	if w.memoryGauge.isTight(left) {
		left -= evict(left-w.MemoryBytes/2, time.Time{}, w.files.held)
	}
	if left == w.files.total {
		return ""
	}
	words = fmt.Sprintf(", and %d MiB of files in shared memory were deleted", (w.files.total-left)>>20)
	w.files.update(census, presumption{})
	return words
}

// explainFailure covers a command that ran into a ceiling, and gave up before the watcher saw it.
func (w *watcher) explainFailure() string {
	w.countRefusals()
	switch {
	case time.Since(w.oomKills.rose) < recent:
		return "the kernel killed a process for lack of memory, under " + w.memoryLimit()
	case time.Since(w.forkRefusals.rose) < recent:
		return "the machine had reached " + w.processLimit()
	}
	return ""
}

func (w *watcher) countRefusals() {
	w.oomKills.set(w.memoryKills())
	w.forkRefusals.set(w.refusedForks())
}

func (w *watcher) memoryLimit() string {
	return fmt.Sprintf("the memory limit of %d MiB (--max-memory)", w.MemoryBytes>>20)
}

func (w *watcher) processLimit() string {
	return fmt.Sprintf("the limit of %d processes and threads (--max-processes)", w.Processes)
}

func (w *watcher) tick() {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if len(w.accounts) > 0 {
		w.look(0)
		w.plan()
		select {
		case w.wakeThrottle <- struct{}{}:
		default:
		}
	}
}

func (w *watcher) plan() {
	rest := min(w.memoryGauge.safeTime(), w.processGauge.safeTime())
	rest = min(max(rest, shortestRest, restFactor*w.cost), longestRest)
	w.timer.Reset(rest)
}

// look measures the machine, and passes any verdict. ending is a command that has just ended, or 0.
func (w *watcher) look(ending uint64) {
	before := ownProcessorTime()
	census := takeCensus()
	w.countRefusals()
	w.judgeProcesses(census)
	if w.files.mayHaveChanged() {
		w.files.update(census, w.presume(ending))
	}
	w.judgeMemory(census)
	w.lastLook = time.Now()
	w.cost = ownProcessorTime() - before
}

// presume says whom to charge for a growth that leaves no evidence, as that of a fallocate which has
// just exited: the command that has just ended, if there is one, or else the newest.
func (w *watcher) presume(ending uint64) presumption {
	if ending != 0 {
		return presumption{ending, endedScore}
	}
	return presumption{command: w.newest()}
}

// newest returns the command that began last, or 0.
func (w *watcher) newest() (newest uint64) {
	for id, command := range w.accounts {
		if newest == 0 || command.started.After(w.accounts[newest].started) {
			newest = id
		}
	}
	return newest
}

func ownProcessorTime() time.Duration {
	var spent unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_PROCESS_CPUTIME_ID, &spent) // every Linux has this clock
	return time.Duration(spent.Nano())
}

// isLive reports whether a command still counts. What a condemned one has is about to be free.
func (w *watcher) isLive(id uint64) bool {
	return w.accounts[id] != nil && w.accounts[id].verdict == ""
}

func (w *watcher) judgeProcesses(census []process) {
	threads := usage{}
	for _, p := range census {
		if w.isLive(p.command) {
			threads[p.command] += p.threads
		}
	}
	if culprit := w.processGauge.read(threads, threads.total()); culprit != 0 {
		w.condemn(culprit, w.processLimit(), census)
	}
}

func (w *watcher) judgeMemory(census []process) {
	used, total := w.measureMemory(census, process.roughMemory)
	// Even beside a cgroup's total, parts that are far too high would hide later growth.
	if w.memoryGauge.isTight(max(total, used.total())) {
		exactly := func(p process) int64 { return p.exactMemory(&w.files) }
		used, total = w.measureMemory(census, exactly)
		// A page is counted more than once if those who share it end as they are measured.
		if total > w.MemoryBytes && w.memory == nil {
			used, total = w.measureMemory(census, exactly)
		}
	}
	if culprit := w.memoryGauge.read(used, total); culprit != 0 {
		w.accounts[culprit].passedMemory = true
		w.accounts[culprit].othersFiles = w.files.total - w.files.charged[culprit]
		w.condemn(culprit, w.memoryLimit(), census)
	}
}

func (w *watcher) measureMemory(census []process, measure func(process) int64) (used usage, total int64) {
	used = usage{}
	for _, p := range census {
		if w.isLive(p.command) {
			used[p.command] += measure(p)
		}
	}
	total = used.total() + w.files.total
	isSettled := true
	for id := range w.accounts {
		if w.isLive(id) {
			used[id] += w.files.charged[id]
			continue
		}
		total -= w.files.charged[id]
		isSettled = false
	}
	// The cgroup's count is the better one, but it cannot leave out a command that is being killed.
	if counted, known := w.memoryInUse(); known && isSettled {
		total = counted
	} else if known {
		total = min(total, counted)
	}
	return used, total
}

func (w *watcher) condemn(id uint64, limit string, census []process) {
	w.accounts[id].verdict = "the command was killed for exceeding " + limit
	for _, p := range slices.Backward(census) {
		if p.command == id {
			killWithGroup(p.pid)
		}
	}
	w.kill(id)
}
