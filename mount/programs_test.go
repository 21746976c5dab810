//go:build linux

package mount_test

import (
	"errors"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/hanwen/go-fuse/v2/posixtest"
	"golang.org/x/sys/unix"

	"github.com/computerfs/computerfs/internal/testing/storetest"
)

func TestGoFuseConformance(t *testing.T) {
	for _, name := range slices.Sorted(maps.Keys(posixtest.All)) {
		if name == "FcntlFlockLocksFile" {
			continue // it wants a process to be locked out by its own lock, which POSIX forbids
		}
		t.Run(name, func(t *testing.T) {
			dir, _ := mounted(t)
			posixtest.All[name](t, dir)
		})
	}
}

func TestHostPrograms(t *testing.T) {
	for _, c := range []struct{ program, script, want string }{
		{"git", `g() { git -c user.name=a -c user.email=a@example.com "$@"; }
			g init -q a; cd a; seq 1000 > f; g add f; g commit -qm one; g checkout -qb b; echo >> f; g commit -qam two
			g gc -q; g clone -q . ../b; cd ../b; g fsck; g status --short; g log --format=%s`, "two\none\n"},
		{"sqlite3", `sqlite3 db 'pragma journal_mode=wal; create table t(n)'
			for i in 1 2 3; do yes 'insert into t values (1);' | head -30 | sqlite3 -cmd '.timeout 60000' db & done; wait
			sqlite3 db 'select count(*) from t; pragma integrity_check'`, "wal\n90\nok\n"},
		{"go", `echo 'package main; func main() { println("built") }' > main.go; go build -o program main.go; ./program`, "built\n"},
		{"flock", `exec 3> lock; flock 3; flock -n lock true || echo held; exec 3>&-; flock -n lock echo free`, "held\nfree\n"},
		{"mkfifo", `mkfifo p; exec 3<> p; rm p; echo through >&3; head -1 <&3; stat -L -c %h /dev/fd/3`, "through\n0\n"},
		{"rmdir", `mkdir d; cd d; rmdir ../d; ls -a; stat -c %h .; touch f 2>/dev/null || echo gone`, "0\ngone\n"},
		{"cp", `echo x > a; chmod 751 a; touch -d @5.25 a; cp -a a b; stat -c '%a %.2Y' b`, "751 5.25\n"},
		{"fallocate", `yes | head -c 300000 > f || :; fallocate -p -o 65536 -l 131072 f; cp f g; cmp f g; tr -d '\0' < g | wc -c`, "168928\n"},
	} {
		t.Run(c.program, func(t *testing.T) {
			storetest.NeedPrograms(t, c.program)
			dir, _ := mounted(t)
			if got := bash(t, dir, c.script); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

// writeThroughMapping writes over the start of a file, which it has open for appending too.
func writeThroughMapping(arguments []string) error {
	file, err := unix.Open(arguments[0], unix.O_RDWR, 0)
	if err != nil {
		return err
	}
	if _, err := unix.Open(arguments[0], unix.O_WRONLY|unix.O_APPEND, 0); err != nil {
		return err
	}
	memory, err := unix.Mmap(file, 0, 10_000, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	if err != nil {
		return err
	}
	copy(memory, arguments[1])
	return errors.Join(unix.Munmap(memory), unix.Close(file))
}

func TestSharedMappingIsSaved(t *testing.T) {
	dir, store := mounted(t)
	must(t, store.FS().WriteFile("f", []byte(strings.Repeat(".", 10_000)), 0o644))
	must(t, part("map", dir+"/f", "mapped").Run())
	wantContent(t, store.FS().Batched().ReadFile, "f", "mapped"+strings.Repeat(".", 9994))
}

func TestRecordLocksExcludeEachOther(t *testing.T) {
	dir, _ := mounted(t)
	lock := func(start int64) error {
		file, err := os.OpenFile(dir+"/f", os.O_RDWR|os.O_CREATE, 0o644)
		must(t, err)
		t.Cleanup(func() { _ = file.Close() })
		return unix.FcntlFlock(file.Fd(), unix.F_OFD_SETLK, &unix.Flock_t{Type: unix.F_WRLCK, Start: start, Len: 10})
	}
	if first, apart, overlapping := lock(0), lock(10), lock(5); first != nil || apart != nil || !errors.Is(overlapping, unix.EAGAIN) {
		t.Error(first, apart, overlapping)
	}
}
