package linuxbackend_test

import (
	"fmt"
	"sync"
	"testing"

	"github.com/computerfs/computerfs/internal/testing/storetest"
	"github.com/computerfs/computerfs/linuxbackend"
)

// twoMachines returns machines on one workspace, as two processes would run them.
func twoMachines(t *testing.T) (first, second *testMachine) {
	first = newMachine(t, linuxbackend.Config{})
	store := storetest.Open(t, first.store.Path())
	second = &testMachine{Machine: linuxbackend.New(linuxbackend.Config{FS: store.FS()}), t: t, store: store, files: store.FS()}
	t.Cleanup(func() { must(t, second.Close()) })
	return first, second
}

func TestAFlockKeepsOutAnotherMachine(t *testing.T) {
	t.Parallel()
	storetest.NeedPrograms(t, "flock")
	first, second := twoMachines(t)
	first.expect(`flock lock true`, "0")
	second.leave(`exec 9< lock; flock -n 9 && { sleep 1000 & }`)
	first.expect(`flock -n -E 7 lock true`, "7")
}

// A machine's handles have no FLUSH, and these are shared, so they have no RELEASE either.
func TestAPOSIXLockEndsWithItsProcessOrItsDescriptor(t *testing.T) {
	t.Parallel()
	storetest.NeedPrograms(t, "perl")
	first, second := twoMachines(t)
	const lock = `use Fcntl; open(F, "+<&=9") or die; $l = pack("s x62", F_WRLCK); fcntl(F, F_SETLK, $l) or exit 7;`
	try := fmt.Sprintf(`perl -e '%s' 9<> lock`, lock)
	first.leave(fmt.Sprintf(`exec 9<> lock; perl -e '%s'; sleep 1000 &`, lock))
	first.expect(try, "0")
	second.expect(try, "0")
	first.leave(fmt.Sprintf(`exec 9<> lock; { perl -e '%s close F; close STDOUT; sleep 1000' & } | cat; sleep 1000 &`, lock))
	second.expect(try, "0")
	first.leave(fmt.Sprintf(`{ perl -e '%s close STDOUT; sleep 1000' 9<> lock & } | cat`, lock))
	first.expect(try, "7")
	second.expect(try, "7")
}

// It runs alone, since SQLite's writers poll for the lock, and on a busy host they pass their time limit.
func TestSQLiteInTwoMachinesLosesNoRow(t *testing.T) {
	storetest.NeedPrograms(t, "sqlite3")
	first, second := twoMachines(t)
	for _, journal := range []string{"delete", "wal"} {
		sqlite := "sqlite3 -cmd '.timeout 50000' " + journal + ".db "
		first.expect(sqlite+"'pragma journal_mode="+journal+"; create table t(n)'", journal+"\n0")
		var writers sync.WaitGroup
		for _, m := range []*testMachine{first, first, second, second} {
			writers.Go(func() {
				m.expect("for i in {1..15}; do "+sqlite+"'insert into t values (randomblob(900))'; done", "0")
			})
		}
		writers.Wait()
		second.expect(sqlite+"'select count(*) from t; pragma integrity_check'", "60\nok\n0")
	}
}
