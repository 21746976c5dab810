package linuxbackend_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/computerfs/computerfs/internal/testing/storetest"
	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
	"github.com/computerfs/computerfs/linuxbackend"
	"github.com/computerfs/computerfs/sqlfs"
)

// Each way changes the one file $f, which holds "old" at first.
var waysToWrite = []string{
	`echo new > $f`,
	`echo more >> $f`,
	`rm $f`,
	`chmod 600 $f`,
	`truncate -s 1 $f`,
	`sed -i s/old/new/ $f`,
	`rm $f; ln -s elsewhere $f`,
	`rm $f; mkdir $f`,
	`./writer mapped $f`,
	`./writer thread $f`,
}

// Each way runs $step in another part of the command's tree of processes.
var waysToRun = []string{
	`eval "$step"`,
	`(sleep 0.0$pause; eval "$step") &`,
	`(setsid bash -c "sleep 0.0$pause; $step" &)`,
	`(env -i f=$f setsid bash -c "(sleep 0.0$pause; $step) & exit" < /dev/null > /dev/null 2>&1 &)`,
}

// The mapped write comes after the descriptor is closed, and reaches the mount only as the process ends.
const writerSource = `#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>
static void *cut(void *name) { return (void *)(long)truncate(name, 0); }
int main(int count, char **words) {
	pthread_t thread;
	if (words[1][0] == 't') return pthread_create(&thread, 0, cut, words[2]) || pthread_join(thread, 0);
	int file = open(words[2], O_RDWR);
	char *bytes = mmap(0, 3, PROT_WRITE, MAP_SHARED, file, 0);
	close(file);
	usleep(10000);
	bytes[0] = 'O';
	return 0;
}`

func TestEachWriteIsCreditedToTheCommandThatMadeIt(t *testing.T) {
	t.Parallel()
	storetest.NeedPrograms(t, "cc")
	const commands, filesEach = 6, 8
	m := newMachine(t, linuxbackend.Config{})
	must(t, m.files.WriteFile("writer.c", []byte(writerSource), 0o644))
	m.expect("cc -pthread -o writer writer.c; mkdir d", "0")
	reset := fmt.Sprintf("rm -r d; mkdir d; for f in d/{0..%d}-{0..%d}; do echo old > $f; done", commands-1, filesEach-1)
	const describe = "stat -c '%n %F %a' d/*; cat d/*"
	for seed := range storetest.Seeds(2) {
		random := rand.New(rand.NewPCG(seed, 0))
		m.expect(reset, "0")
		_, before := m.call(linuxbackend.Call{Script: describe})
		ids := make([]int64, commands)
		var group sync.WaitGroup
		for number := range commands {
			script, want := randomWork(random, number, filesEach)
			group.Go(func() {
				logged := m.record(script)
				ids[number] = logged.ID
				var got []string
				for _, change := range logged.Changes {
					got = append(got, change.Path)
				}
				if !slices.Equal(got, want) {
					t.Errorf("seed %d:\n%s\n got %q\nwant %q", seed, script, got, want)
				}
			})
		}
		group.Wait()
		for _, number := range random.Perm(commands) {
			_, err := m.store.Undo(t.Context(), ids[number], false)
			must(t, err)
		}
		m.expect(describe, before.String()+"0")
	}
}

func randomWork(random *rand.Rand, number, files int) (script string, paths []string) {
	var lines []string
	for file := range files {
		name := fmt.Sprintf("d/%d-%d", number, file)
		paths = append(paths, "/workspace/"+name)
		lines = append(lines, fmt.Sprintf("export f=%s pause=%d step='%s'; %s", name, random.IntN(10),
			waysToWrite[random.IntN(len(waysToWrite))], waysToRun[random.IntN(len(waysToRun))]))
	}
	return strings.Join(lines, "\n"), paths
}

// record runs a script, and all that it leaves running, as one command.
func (m *testMachine) record(script string) sqlfs.Command {
	recording := lowlevel.FS.Record(m.store.FS(), sqlfs.Invocation{Script: script}, nil)
	outcome, err := m.Run(m.t.Context(), linuxbackend.Call{Script: script, FS: recording.FS(), Stderr: m.t.Output()})
	if err == nil && outcome.Leftovers != nil {
		_, err = outcome.Leftovers.Wait(m.t.Context())
	}
	logged, saveErr := recording.Finish(0)
	if err != nil || saveErr != nil {
		m.t.Error(err, saveErr)
	}
	return logged
}

func TestAMappedWriteIsNeverCreditedToAnotherMapper(t *testing.T) {
	t.Parallel()
	storetest.NeedPrograms(t, "python3")
	m := newMachine(t, linuxbackend.Config{})
	m.expect("echo old > shared", "0")
	const start = `python3 -c 'import mmap, os, time
def wait(name):
    while not os.path.exists("/dev/shm/" + name): time.sleep(0.01)
def tell(name): open("/dev/shm/" + name, "w")
def mapped(): return mmap.mmap(os.open("shared", os.O_RDWR), 3)
`
	var group sync.WaitGroup
	group.Go(func() { m.record(start + `m = mapped(); tell("1"); wait("2"); m[:] = b"new"; m.flush(); tell("3")'`) })
	reader := m.record(start + `wait("1"); m = mapped(); tell("2"); wait("3")'`)
	group.Wait()
	if reader.ChangeCount != 0 {
		t.Errorf("the command that only read is given %v", reader.Changes)
	}
	m.expect("cat shared", "new\n0")
}
