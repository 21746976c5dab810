//go:build linux

package mount_test

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/computerfs/computerfs/internal/testing/storetest"
	"github.com/computerfs/computerfs/internal/wiring"
	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
	"github.com/computerfs/computerfs/mount"
	"github.com/computerfs/computerfs/sqlfs"
)

// mountedTwice returns two mounts of a workspace that has a file f, as two processes would serve them.
func mountedTwice(t *testing.T) (first, second string, store *sqlfs.Store) {
	t.Helper()
	first, store = mounted(t)
	must(t, store.FS().WriteFile("f", []byte("....."), 0o644))
	return first, mountView(t, store.FS(), mount.Options{}), store
}

// onOneMountAndTwo runs a test whose two sides are the same mount, and then different ones.
func onOneMountAndTwo(t *testing.T, test func(t *testing.T, here, there string)) {
	t.Run("one mount", func(t *testing.T) {
		first, _, _ := mountedTwice(t)
		test(t, first, first)
	})
	t.Run("two mounts", func(t *testing.T) {
		first, second, _ := mountedTwice(t)
		test(t, first, second)
	})
}

// locker is a process that makes the calls it is sent, on one file.
type locker struct {
	t       *testing.T
	process *exec.Cmd
	input   io.WriteCloser
	output  *bufio.Scanner
}

func startLocker(t *testing.T, name string, access int) *locker {
	t.Helper()
	process := part("lock", name, fmt.Sprint(access))
	input, err := process.StdinPipe()
	must(t, err)
	output, err := process.StdoutPipe()
	must(t, err)
	must(t, process.Start())
	t.Cleanup(func() { kill(process) })
	return &locker{t, process, input, bufio.NewScanner(output)}
}

func (l *locker) send(call string) {
	l.t.Helper()
	_, err := fmt.Fprintln(l.input, call)
	must(l.t, err)
}

func (l *locker) answer() string {
	l.output.Scan()
	return l.output.Text()
}

func (l *locker) want(call, want string) {
	l.t.Helper()
	l.send(call)
	if got := l.answer(); got != want {
		l.t.Fatalf("%s: got %q, want %q", call, got, want)
	}
}

func (l *locker) do(calls ...string) {
	l.t.Helper()
	for _, call := range calls {
		l.want(call, "ok")
	}
}

// awaitBlocked returns once a thread of the process is asleep in a call that locks.
func (l *locker) awaitBlocked() {
	l.t.Helper()
	eventually(l.t, "a wait for a lock", func() bool {
		return blockedThreads(l.process.Process.Pid) > 0
	})
}

func blockedThreads(pid int) (count int) {
	dir := fmt.Sprintf("/proc/%d/task/", pid)
	threads, _ := os.ReadDir(dir)
	for _, thread := range threads {
		call, _ := os.ReadFile(dir + thread.Name() + "/syscall")
		number, _, _ := strings.Cut(string(call), " ")
		if number == fmt.Sprint(unix.SYS_FLOCK) || number == fmt.Sprint(unix.SYS_FCNTL) {
			count++
		}
	}
	return count
}

const refused = "EAGAIN"

// lockAsTold is a locker's side. A call is a verb, then r, w or u, then a start and a length.
func lockAsTold(arguments []string) error {
	var access int
	if _, err := fmt.Sscan(arguments[1], &access); err != nil {
		return err
	}
	file, err := unix.Open(arguments[0], access|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	commands := map[string]int{
		"posix": unix.F_SETLK, "posix-wait": unix.F_SETLKW, "ofd": unix.F_OFD_SETLK, "ofd-wait": unix.F_OFD_SETLKW,
	}
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		var verb, word string
		var lock unix.Flock_t
		_, _ = fmt.Sscan(lines.Text(), &verb, &word, &lock.Start, &lock.Len) // the later ones may be left out
		lock.Type = map[string]int16{"r": unix.F_RDLCK, "w": unix.F_WRLCK, "u": unix.F_UNLCK}[word]
		operation := map[string]int{"r": unix.LOCK_SH, "w": unix.LOCK_EX, "u": unix.LOCK_UN}[word]
		answer := "ok"
		switch verb {
		case "flock":
			err = unix.Flock(file, operation|unix.LOCK_NB)
		case "flock-wait":
			err = unix.Flock(file, operation)
		case "test":
			err = unix.FcntlFlock(uintptr(file), unix.F_GETLK, &lock)
			answer = "free"
			if lock.Type != unix.F_UNLCK {
				answer = fmt.Sprintf("%c %d %d by %d", "rw"[lock.Type], lock.Start, lock.Len, lock.Pid)
			}
		case "close":
			err = unix.Close(file)
		case "close-another":
			_, err = os.ReadFile(arguments[0])
		case "share": // with a child, which lives until it has read a line from the named pipe
			_, err = syscall.ForkExec("/bin/sh", []string{"sh", "-c", "read line < " + word},
				&syscall.ProcAttr{Files: []uintptr{uintptr(file), uintptr(file), uintptr(file), uintptr(file)}})
		case "map":
			err = changeMapped(word)
		default:
			err = unix.FcntlFlock(uintptr(file), commands[verb], &lock)
		}
		if code, failed := errors.AsType[syscall.Errno](err); failed {
			answer = unix.ErrnoName(code)
		}
		fmt.Println(answer)
	}
	return nil
}

// changeMapped leaves a file mapped, with a dirty page.
func changeMapped(name string) error {
	file, err := unix.Open(name, unix.O_RDWR, 0)
	if err != nil {
		return err
	}
	memory, err := unix.Mmap(file, 0, 5, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	copy(memory, "dirty")
	return err
}

// share has the locker pass its descriptor to a child, which ends when end is called.
func (l *locker) share() (end func()) {
	pipe := l.t.TempDir() + "/pipe"
	must(l.t, unix.Mkfifo(pipe, 0o600))
	l.do("share " + pipe)
	return func() { must(l.t, os.WriteFile(pipe, []byte("\n"), 0)) }
}

var lockKinds = []string{"flock", "posix", "ofd"}

func TestALockExcludesOthersUntilItIsUnlockedClosedOrKilled(t *testing.T) {
	onOneMountAndTwo(t, func(t *testing.T, here, there string) {
		other := startLocker(t, there+"/f", unix.O_RDWR)
		for _, kind := range lockKinds {
			for access, mode := range map[int]string{unix.O_RDONLY: " r", unix.O_WRONLY: " w", unix.O_RDWR: " w"} {
				for _, ending := range []string{kind + " u", "close", "kill"} {
					holder := startLocker(t, here+"/f", access)
					holder.do(kind + mode)
					other.want(kind+" w", refused)
					if ending == "kill" {
						kill(holder.process)
					} else {
						holder.do(ending)
					}
					other.do(kind+" w", kind+" u")
					kill(holder.process)
				}
			}
		}
	})
}

func TestReadersShareALockAndChangeItsMode(t *testing.T) {
	onOneMountAndTwo(t, func(t *testing.T, here, there string) {
		first := startLocker(t, here+"/f", unix.O_RDONLY)
		second := startLocker(t, there+"/f", unix.O_RDONLY)
		first.do("posix r", "flock w")
		second.do("posix r")
		second.want("flock r", refused)
		first.do("flock r")
		second.do("flock r")
		first.want("flock w", refused)
		second.do("flock w") // the failed upgrade lost its lock, as on a disk
	})
}

func TestTwoUpgradesOfAFlockDoNotDeadlock(t *testing.T) {
	onOneMountAndTwo(t, func(t *testing.T, here, there string) {
		first := startLocker(t, here+"/f", unix.O_RDONLY)
		second := startLocker(t, there+"/f", unix.O_RDONLY)
		first.do("flock r")
		second.do("flock r")
		for _, side := range []*locker{first, second} {
			side.send("flock-wait w")
			side.send("flock u")
		}
		if got := first.answer() + first.answer() + second.answer() + second.answer(); got != "okokokok" {
			t.Error(got)
		}
	})
}

func TestRecordLocksOnOneMountAreAsOnADisk(t *testing.T) {
	dir, _, _ := mountedTwice(t)
	disk := t.TempDir()
	must(t, os.WriteFile(disk+"/f", nil, 0o644))
	var ours, theirs []*locker
	for range 3 {
		ours = append(ours, startLocker(t, dir+"/f", unix.O_RDWR))
		theirs = append(theirs, startLocker(t, disk+"/f", unix.O_RDWR))
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		who := random.IntN(len(ours))
		verb := []string{"posix", "posix", "posix", "ofd", "flock", "test", "close-another"}[random.IntN(7)]
		call := fmt.Sprintf("%s %c %d %d", verb, "rwuu"[random.IntN(4)], random.IntN(20), random.IntN(8))
		if strings.HasPrefix(call, "test u") {
			continue
		}
		ours[who].send(call)
		theirs[who].send(call)
		got, want := ours[who].answer(), theirs[who].answer()
		// Of several locks in the way, any may be told.
		if got != want && (!strings.Contains(got, "by") || !strings.Contains(want, "by")) {
			t.Fatalf("%d: %s: got %q, want %q", who, call, got, want)
		}
	}
}

func TestALockInTheWayIsDescribed(t *testing.T) {
	first, second, _ := mountedTwice(t)
	holder := startLocker(t, first+"/f", unix.O_RDWR)
	near := startLocker(t, first+"/f", unix.O_RDWR)
	far := startLocker(t, second+"/f", unix.O_RDWR)
	holder.do("posix w 10 5", "posix w 15 5", "posix r 12 2")
	near.want("test r 13 0", fmt.Sprint("w 14 6 by ", holder.process.Process.Pid))
	near.want("test r 12 2", "free")
	far.want("test r 0 1", "w 0 0 by 0")
	holder.do("posix u")
	far.want("test w", "free")
}

func TestADeadlockOnOneMountIsRefused(t *testing.T) {
	dir, _, _ := mountedTwice(t)
	sides := []*locker{startLocker(t, dir+"/f", unix.O_RDWR), startLocker(t, dir+"/f", unix.O_RDWR)}
	sides[0].do("posix w 0 1")
	sides[1].do("posix w 1 1")
	for _, side := range sides {
		side.send("posix-wait w 0 2")
		side.send("close")
	}
	if got := sides[0].answer() + sides[1].answer(); got != "okEDEADLK" && got != "EDEADLKok" {
		t.Error(got)
	}
}

func TestAPOSIXLockEndsWithItsProcessAndOthersWithTheirOpenFile(t *testing.T) {
	if os.Geteuid() != 0 {
		storetest.Lacks(t, "root, to see another process's calls")
	}
	onOneMountAndTwo(t, func(t *testing.T, here, there string) {
		other := startLocker(t, there+"/f", unix.O_RDWR)
		for _, kind := range lockKinds {
			for _, access := range []int{unix.O_RDONLY, unix.O_RDWR} {
				holder := startLocker(t, here+"/f", access)
				holder.do(kind + " r")
				endChild := holder.share()
				other.want(kind+" w", refused)
				kill(holder.process)
				other.want(kind+" w", map[string]string{"posix": "ok", "ofd": refused, "flock": refused}[kind])
				endChild()
				other.do(kind+"-wait w", kind+" u")
			}
		}
	})
}

func TestAWaitOutlastsPreemptionAndEndsWithAKill(t *testing.T) {
	onOneMountAndTwo(t, func(t *testing.T, here, there string) {
		holder := startLocker(t, here+"/f", unix.O_RDWR)
		for _, kind := range lockKinds {
			holder.do(kind + " w")
			killed := startLocker(t, there+"/f", unix.O_RDWR)
			patient := startLocker(t, there+"/f", unix.O_RDWR)
			for _, waiter := range []*locker{killed, patient} {
				waiter.do("flock u")
				waiter.send(kind + "-wait w")
				waiter.awaitBlocked()
			}
			pid := patient.process.Process.Pid
			threads, err := os.ReadDir(fmt.Sprintf("/proc/%d/task", pid))
			must(t, err)
			for i := range 50 * len(threads) {
				var thread int
				_, err := fmt.Sscan(threads[i%len(threads)].Name(), &thread)
				must(t, errors.Join(err, unix.Tgkill(pid, thread, unix.SIGURG)))
				time.Sleep(100 * time.Microsecond)
			}
			kill(killed.process)
			holder.do(kind + " u")
			if got := patient.answer(); got != "ok" {
				t.Fatalf("%s: %s", kind, got)
			}
			holder.want(kind+" w", refused)
			kill(patient.process)
		}
	})
}

func TestASignalEndsAWait(t *testing.T) {
	storetest.NeedPrograms(t, "flock")
	onOneMountAndTwo(t, func(t *testing.T, here, there string) {
		startLocker(t, here+"/f", unix.O_RDONLY).do("flock w")
		if got := bash(t, there, `flock -w 0.05 -E 7 f true || echo $?`); got != "7\n" {
			t.Error(got)
		}
	})
}

func TestHundredsOfWaitsHoldUpNothingAndAllEnd(t *testing.T) {
	const waiters = 300
	onOneMountAndTwo(t, func(t *testing.T, here, there string) {
		holder := startLocker(t, here+"/f", unix.O_RDONLY)
		holder.do("flock w")
		var waiting sync.WaitGroup
		for range waiters {
			waiting.Go(func() {
				file, err := unix.Open(there+"/f", unix.O_RDONLY|unix.O_CLOEXEC, 0)
				if err == nil {
					err = errors.Join(unix.Flock(file, unix.LOCK_EX), unix.Close(file))
				}
				if err != nil {
					t.Error(err)
				}
			})
		}
		eventually(t, "every wait", func() bool { return blockedThreads(os.Getpid()) >= waiters })
		must(t, os.WriteFile(there+"/g", []byte("served"), 0o644))
		wantContent(t, os.ReadFile, there+"/g", "served")
		holder.do("flock u")
		waiting.Wait()
	})
}

func TestATryAfterTheHolderHasExitedSucceeds(t *testing.T) {
	storetest.NeedPrograms(t, "flock")
	onOneMountAndTwo(t, func(t *testing.T, here, there string) {
		// The second holder leaves more releases at once than the kernel will send.
		bash(t, here, `for i in {1..100}; do flock -n f true; flock -n `+there+`/f true; done
			for i in {1..5}; do
				(for n in {10..900}; do eval "exec $n< f"; done; flock -n 450); flock -n `+there+`/f true
			done`)
	})
}

func TestTheNextHolderSeesAllThatTheLastOneDid(t *testing.T) {
	storetest.NeedPrograms(t, "flock")
	first, second, _ := mountedTwice(t)
	got := bash(t, first, `echo 0 > n; touch name0
		count() { cd "$1"; for i in {1..60}; do
			{ flock 9; read n < n; mv name$n name$((n + 1)); echo $((n + 1)) > n; } 9< f
		done; }
		for dir in . . `+second+` `+second+`; do count $dir & done
		wait; flock f cat n`)
	if got != "240\n" {
		t.Error(got)
	}
}

func TestDirtyMappedPagesGoWithTheLock(t *testing.T) {
	first, second, store := mountedTwice(t)
	for _, kind := range lockKinds {
		must(t, store.FS().WriteFile(kind, []byte("clean"), 0o644))
		wantContent(t, os.ReadFile, second+"/"+kind, "clean")
		startLocker(t, first+"/f", unix.O_RDWR).do(kind+" w", "map "+first+"/"+kind, kind+" u")
		startLocker(t, second+"/f", unix.O_RDWR).do(kind+" w", kind+" u")
		wantContent(t, os.ReadFile, second+"/"+kind, "dirty")
	}
}

func TestKillingAMountFreesItsLocks(t *testing.T) {
	survivor, store := mounted(t)
	must(t, store.FS().WriteFile("f", nil, 0o644))
	doomed := t.TempDir()
	server, _ := startServer(t, store.Path(), doomed, "promptly")
	startLocker(t, doomed+"/f", unix.O_RDWR).do("flock w", "posix w")
	waiter := startLocker(t, survivor+"/f", unix.O_RDWR)
	waiter.want("posix w", refused)
	waiter.send("flock-wait w")
	waiter.awaitBlocked()
	kill(server)
	if got := waiter.answer(); got != "ok" {
		t.Error(got)
	}
	waiter.do("posix w")
}

func TestAMountThatIsCutOffEndsItsWaitsAndFreesItsLocks(t *testing.T) {
	if os.Geteuid() != 0 {
		storetest.Lacks(t, "root, to unmount by force")
	}
	survivor, store := mounted(t)
	must(t, store.FS().WriteFile("f", nil, 0o644))
	doomed := t.TempDir()
	server, err := mount.Mount(store.FS(), doomed, mount.Options{})
	must(t, err)
	holder := startLocker(t, survivor+"/f", unix.O_RDWR)
	holder.do("flock w")
	waiter := startLocker(t, doomed+"/f", unix.O_RDWR)
	waiter.do("posix w")
	waiter.send("flock-wait w")
	waiter.awaitBlocked()
	must(t, unix.Unmount(doomed, unix.MNT_FORCE|unix.MNT_DETACH))
	must(t, server.Wait())
	if got := waiter.answer(); got == "ok" {
		t.Error("the wait succeeded")
	}
	holder.do("posix w")
}

func TestAReadOnlyMountSharesTheLocksAndASnapshotHasItsOwn(t *testing.T) {
	live, store := mounted(t)
	must(t, store.FS().WriteFile("f", nil, 0o644))
	must(t, store.CreateSnapshot(t.Context(), "s"))
	view, err := store.SnapshotFS("s")
	must(t, err)
	readOnly := mountView(t, store.FS(), mount.Options{ReadOnly: true})
	snapshot := mountView(t, view, mount.Options{ReadOnly: true})
	startLocker(t, live+"/f", unix.O_RDWR).do("flock w", "posix w")
	reader := startLocker(t, readOnly+"/f", unix.O_RDONLY)
	reader.want("flock r", refused)
	reader.want("posix r", refused)
	startLocker(t, snapshot+"/f", unix.O_RDONLY).do("flock w", "posix r")
	startLocker(t, snapshot+"/f", unix.O_RDONLY).want("flock r", refused)
}

func TestAnOpenFileOfTheStoreMeetsAMountsFlocks(t *testing.T) {
	first, second, store := mountedTwice(t)
	for _, dir := range []string{first, second} { // the second is served from this same store
		file, err := store.FS().Batched().OpenFile("f", os.O_RDWR, 0)
		must(t, err)
		program := startLocker(t, dir+"/f", unix.O_RDONLY)
		program.do("flock r")
		if err := lowlevel.FS.Flock(t.Context(), file, wiring.Exclusive, false); !errors.Is(err, unix.EWOULDBLOCK) {
			t.Error(err)
		}
		program.do("flock u")
		must(t, lowlevel.FS.Flock(t.Context(), file, wiring.Exclusive, false))
		program.want("flock r", refused)
		_, err = os.ReadFile(dir + "/f")
		must(t, err)
		_, err = file.WriteString(dir)
		must(t, errors.Join(err, file.Close()))
		program.do("flock w", "flock u")
		wantContent(t, os.ReadFile, dir+"/f", dir)
	}
}

func TestSQLiteThroughTwoMountsLosesNoRow(t *testing.T) {
	storetest.NeedPrograms(t, "sqlite3")
	for _, journal := range []string{"delete", "truncate", "wal"} {
		t.Run(journal, func(t *testing.T) {
			first, second, _ := mountedTwice(t)
			got := bash(t, first, `sql() { sqlite3 -cmd '.timeout 120000' -cmd '.output /dev/null' \
					-cmd 'pragma mmap_size=10000000; pragma journal_mode=`+journal+`' -cmd .output "$@"; }
				sql db 'create table t(n); create index i on t(n)'
				for dir in . . `+second+` `+second+`; do
					for i in {1..10}; do
						printf 'insert into t values (randomblob(900));%.0s\n' {1..5} | sql $dir/db
					done &
				done; wait
				sql `+second+`/db 'select count(*) from t; pragma integrity_check'`)
			if got != "200\nok\n" {
				t.Error(got)
			}
		})
	}
}

func TestAnOpenWALDatabaseBelongsToOneMountAndSurvivesAKill(t *testing.T) {
	storetest.NeedPrograms(t, "sqlite3")
	first, second, _ := mountedTwice(t)
	got := bash(t, first, `coproc { exec sqlite3 db; }
		echo 'pragma journal_mode=wal; create table t(n); insert into t values (1); select 1;' >&${COPROC[1]}
		read <&${COPROC[0]}; read <&${COPROC[0]}
		{ sqlite3 `+second+`/db 'insert into t values (2)' 2>&1 || :; } | grep -o 'database is locked'
		sqlite3 db 'insert into t values (3)'
		exec 2> /dev/null # bash reports the kill at a time of its own choosing
		kill -9 $!; wait
		sqlite3 `+second+`/db 'select n from t; pragma integrity_check' 2>&1`)
	if got != "database is locked\n1\n3\nok\n" {
		t.Error(got)
	}
}
