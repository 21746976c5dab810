package main

import (
	"flag"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/computerfs/computerfs/internal/testing/storetest"
)

var rounds = flag.Int("rounds", 1, "how often the failure test goes through its faults")

const (
	shortLease = time.Second
	writers    = 4
)

var trialWorkspaces = []string{"first", "second"}

// trial is three servers, with writers at work on them.
type trial struct {
	cluster
	servers [3]atomic.Pointer[process]
	links   [3]*link
	// deaths counts the workspaces that have been deleted.
	deaths atomic.Int64

	mutex   sync.Mutex // guards ledgers
	ledgers map[string]*ledger
}

// ledger is what callers have been told of one workspace, whose file "log" has a line a write.
type ledger struct {
	answered, refused []string
	// seen holds parts of the log that an answer showed. Two owners would show two histories,
	// and give an id twice.
	seen []string
	ids  map[int64]bool
}

func TestNoAnsweredWriteIsLostAndNoTwoOwnersAnswer(t *testing.T) {
	t.Parallel()
	trial := &trial{cluster: newCluster(t), ledgers: map[string]*ledger{}}
	for _, name := range trialWorkspaces {
		trial.ledgers[name] = &ledger{ids: map[int64]bool{}}
	}
	for i := range trial.servers {
		trial.links[i] = trial.newLink()
		trial.restart(i)
	}
	var stopped atomic.Bool
	var group sync.WaitGroup
	stop := func() {
		stopped.Store(true)
		group.Wait()
	}
	t.Cleanup(stop)
	for writer := range writers {
		group.Go(func() {
			for turn := 0; !stopped.Load(); turn++ {
				name, server := trialWorkspaces[writer%2], trial.servers[(writer+turn)%3].Load()
				trial.write(server, name, fmt.Sprintf("<%d.%d>\n", writer, turn))
				if turn%4 == 0 {
					trial.read(server, name)
				}
				time.Sleep(25 * time.Millisecond)
			}
		})
	}
	group.Go(func() { trial.liveAndDie(&stopped) })
	trial.awaitProgress()
	for round := 0; round < *rounds && !t.Failed(); round++ {
		for _, fault := range []func(owner int){trial.killTwice, trial.pause, trial.cutOff, trial.outage, trial.drain} {
			fault(trial.owner())
			trial.awaitProgress()
		}
		trial.audit()
	}
	stop()
	trial.audit()
	for name, told := range trial.ledgers {
		t.Logf("%s: %d writes answered, %d refused, prefix %d", name, len(told.answered), len(told.refused), trial.lease(name).Prefix)
	}
	t.Logf("%s: deleted and created again %d times", reborn, trial.deaths.Load())
}

// restart is kill -9, and then a new server with an empty disk.
func (t *trial) restart(i int) {
	if old := t.servers[i].Load(); old != nil {
		old.kill()
	}
	t.servers[i].Store(t.start("--endpoint", t.links[i].url, "--lease", shortLease.String()))
}

// owner returns the server that holds the first workspace.
func (t *trial) owner() (found int) {
	storetest.Eventually(t, "an owner", func() bool {
		address := t.lease(trialWorkspaces[0]).Address
		for found = range t.servers {
			if t.servers[found].Load().address == address {
				return true
			}
		}
		return false
	})
	return found
}

// killTwice kills the owner, and then its successor as that uploads its first snapshot.
func (t *trial) killTwice(owner int) {
	successor := make(chan int, 1)
	var once sync.Once
	for i, way := range t.links {
		defer way.spy.Store(nil)
		way.spy.Store(new(func(r *http.Request) {
			if r.Method == http.MethodPut && strings.Contains(r.URL.Path, "/first/") && strings.HasSuffix(r.URL.Path, "-0000000000000001.ltx") {
				once.Do(func() {
					_ = t.servers[i].Load().command.Process.Kill() // restart waits for it
					successor <- i
				})
			}
		}))
	}
	t.restart(owner)
	storetest.Eventually(t, "a takeover", func() bool { return len(successor) > 0 })
	t.restart(<-successor)
}

// depose asks another server for the workspace until it has taken over and answered a write.
func (t *trial) depose(owner int) {
	before, other := t.lease(trialWorkspaces[0]).Prefix, t.servers[(owner+1)%3].Load()
	storetest.Eventually(t, "a takeover", func() bool {
		return t.write(other, trialWorkspaces[0], fmt.Sprintf("<%d>\n", time.Now().UnixNano())) &&
			t.lease(trialWorkspaces[0]).Prefix > before
	})
}

func (t *trial) pause(owner int) {
	paused := t.servers[owner].Load()
	paused.signal(syscall.SIGSTOP)
	defer t.read(paused, trialWorkspaces[0])
	defer paused.signal(syscall.SIGCONT)
	t.depose(owner)
}

func (t *trial) cutOff(owner int) {
	t.links[owner].cut.Store(true)
	defer t.links[owner].cut.Store(false)
	t.depose(owner)
	server := t.servers[owner].Load()
	server.want(server.call("GET first/files/workspace/log", ""), 503, "did not run")
}

func (t *trial) outage(owner int) {
	for _, way := range t.links {
		way.cut.Store(true)
		defer way.cut.Store(false)
	}
	for _, i := range []int{owner, (owner + 1) % 3} {
		server := t.servers[i].Load()
		server.want(server.exec(trialWorkspaces[0], ":"), 503, `"ran":`)
	}
	time.Sleep(2 * shortLease)
}

func (t *trial) drain(owner int) {
	server := t.servers[owner].Load()
	server.signal(syscall.SIGTERM)
	if err := server.command.Wait(); err != nil {
		t.Errorf("draining: %v", err)
	}
	t.restart(owner)
}

func (t *trial) write(server *process, name, line string) (answered bool) {
	got := server.exec(name, fmt.Sprintf("printf %q >> log; tail -n 5 log", line))
	t.mutex.Lock()
	defer t.mutex.Unlock()
	switch told := t.ledgers[name]; {
	case got.status == http.StatusOK && got.ExitCode == 0 && !told.ids[got.ID]:
		told.answered, told.seen, told.ids[got.ID] = append(told.answered, line), append(told.seen, got.Stdout), true
	case got.status == http.StatusServiceUnavailable && got.Ran == "no":
		told.refused = append(told.refused, line)
	case got.status != 0 && (got.status != http.StatusServiceUnavailable || got.Ran == ""):
		t.Errorf("%s: got %d %s", name, got.status, got.text)
	}
	return got.status == http.StatusOK
}

func (t *trial) told(name string) ledger {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return *t.ledgers[name]
}

// read holds a server to all that any had answered before it was asked.
func (t *trial) read(server *process, name string) {
	told := t.told(name)
	if got := server.call("GET "+name+"/files/workspace/log", ""); got.status == http.StatusOK {
		t.compare(name, told, got.text)
	} else if got.status != 0 && got.status != http.StatusServiceUnavailable && len(told.answered) > 0 {
		t.Errorf("%s: reading gave %d %s", name, got.status, got.text)
	}
}

func (t *trial) compare(name string, told ledger, log string) {
	counts := map[string]int{}
	for line := range strings.Lines(log) {
		if counts[line]++; counts[line] > 1 {
			t.Errorf("%s: %q ran twice", name, line)
		}
	}
	for _, line := range told.answered {
		if counts[line] == 0 {
			t.Errorf("%s: %q was answered, and is lost", name, line)
		}
	}
	for _, line := range told.refused {
		if counts[line] != 0 {
			t.Errorf("%s: %q was said not to have run", name, line)
		}
	}
}

// audit holds each replica to its ledger.
func (t *trial) audit() {
	for _, name := range trialWorkspaces {
		told := t.told(name)
		text, err := t.restore(name).ReadFile("log")
		if err != nil {
			t.Fatal(err)
		}
		log := string(text)
		t.compare(name, told, log)
		for _, part := range told.seen {
			if !strings.Contains(log, part) {
				t.Errorf("%s: %q was shown, and is not in the log", name, part)
			}
		}
	}
}

func (t *trial) awaitProgress() {
	deaths := t.deaths.Load()
	storetest.Eventually(t, "another deletion", func() bool { return t.deaths.Load() > deaths })
	for _, name := range trialWorkspaces {
		before := len(t.told(name).answered)
		storetest.Eventually(t, "more writes to "+name, func() bool { return len(t.told(name).answered) > before+3 })
	}
}
