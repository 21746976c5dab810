//go:build linux

package mount_test

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/computerfs/computerfs/internal/testing/storetest"
	"github.com/computerfs/computerfs/mount"
)

// user is who makes a call. The zero user is whoever runs the test.
type user struct{ uid, gid int }

// do makes calls as the user, on a thread that ends with them.
func (u user) do(calls func() error) error {
	if u == (user{}) {
		return calls()
	}
	result := make(chan error)
	go func() {
		runtime.LockOSThread()
		// These act on one thread, and leaving root drops its file capabilities.
		_, _, _ = unix.RawSyscall(unix.SYS_SETGROUPS, 0, 0, 0)
		_, _ = unix.SetfsgidRetGid(u.gid)
		_, _ = unix.SetfsuidRetUid(u.uid)
		result <- calls()
	}()
	return <-result
}

// mountedForAll returns a mount and a real directory, both open to every user.
func mountedForAll(t *testing.T) (dir, real string) {
	if os.Geteuid() != 0 {
		storetest.Lacks(t, "root")
	}
	store := storetest.New(t)
	dir, real = mountView(t, store.FS(), mount.Options{AllowOther: true}), t.TempDir()
	for _, name := range []string{filepath.Dir(dir), dir, real} {
		must(t, unix.Chmod(name, 0o777))
	}
	return dir, real
}

// operation is a call that can be made in either of two trees.
type operation struct {
	name string
	run  func(root string) error
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func randomPath(random *rand.Rand) string {
	path := pick(random, "a", "b", "c", "d")
	for random.IntN(3) == 0 {
		path += "/" + pick(random, "a", "b", "c", "a", "b", "c", strings.Repeat("n", 255), strings.Repeat("n", 256))
	}
	return path
}

func withFile(name string, flags int, mode uint32, use func(file int) error) error {
	file, err := unix.Open(name, flags|unix.O_NONBLOCK|unix.O_CLOEXEC, mode)
	if err != nil {
		return err
	}
	defer unix.Close(file)
	return use(file)
}

func randomOperation(random *rand.Rand, severalUsers bool) operation {
	a, b := "/"+randomPath(random), "/"+randomPath(random)
	mode, owner, group := pick[uint32](random, 0o755, 0o777, 0o700), -1, -1
	if severalUsers {
		mode = pick[uint32](random, 0o777, 0o777, 0o775, 0o755, 0o711, 0o670, 0o1777, 0o2777, 0o4777, 0o6777, 0o6755)
		owner, group = pick(random, -1, 0, 1001, 1002), pick(random, 0, 2001, 2002)
	}
	offset, data := pick[int64](random, 0, 1, 4096, 65535, 140_000), bytes.Repeat([]byte(a[1:2]), pick(random, 1, 5000, 70_000))
	flags := pick(random, unix.O_WRONLY, unix.O_RDWR) | pick(random, 0, unix.O_CREAT, unix.O_CREAT, unix.O_CREAT|unix.O_EXCL) |
		pick(random, 0, 0, unix.O_TRUNC, unix.O_APPEND, unix.O_NOFOLLOW)
	how := pick[uint](random, 0, 0, 0, unix.RENAME_NOREPLACE, unix.RENAME_EXCHANGE)
	write := operation{"write", func(root string) error {
		return withFile(root+a, flags, mode, func(file int) error { _, err := unix.Pwrite(file, data, offset); return err })
	}}
	chosen := pick(random, write, write, write,
		operation{"read", func(root string) error {
			return withFile(root+a, unix.O_RDONLY, 0, func(file int) error {
				buffer := make([]byte, 9000)
				n, err := unix.Pread(file, buffer, offset)
				return fmt.Errorf("%d %x %w", n, crc32.ChecksumIEEE(buffer), err)
			})
		}},
		operation{"mkdir", func(root string) error { return unix.Mkdir(root+a, mode) }},
		operation{"mkfifo", func(root string) error { return unix.Mkfifo(root+a, mode) }},
		operation{"symlink", func(root string) error { return unix.Symlink(b[1:], root+a) }},
		operation{"link", func(root string) error { return unix.Link(root+a, root+b) }},
		operation{"unlink", func(root string) error { return unix.Unlink(root + a) }},
		operation{"unlink", func(root string) error { return unix.Unlink(root + a) }},
		operation{"rmdir", func(root string) error { return unix.Rmdir(root + a) }},
		operation{"rename", func(root string) error { return unix.Renameat2(0, root+a, 0, root+b, how) }},
		operation{"truncate", func(root string) error { return unix.Truncate(root+a, offset) }},
		operation{"chmod", func(root string) error { return unix.Chmod(root+a, mode) }},
		operation{"chown", func(root string) error { return unix.Lchown(root+a, owner, group) }},
		operation{"touch", func(root string) error { return unix.Utimes(root+a, nil) }},
		operation{"utimes", func(root string) error { return unix.Utimes(root+a, make([]unix.Timeval, 2)) }},
	)
	chosen.name += fmt.Sprintf(" %.20s %.20s mode %o owner %d:%d flags %#x/%d at %d", a, b, mode, owner, group, flags, how, offset)
	return chosen
}

// describe lists a tree. Filesystems differ in the sizes and link counts of directories.
func describe(t *testing.T, root string, withContent bool) string {
	var text strings.Builder
	must(t, filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
		var stat unix.Stat_t
		if err != nil || name == root {
			return err
		}
		err = unix.Lstat(name, &stat)
		fmt.Fprintf(&text, "%.40s %o %d:%d", name[len(root):], stat.Mode, stat.Uid, stat.Gid)
		if !entry.IsDir() {
			fmt.Fprint(&text, " ", stat.Size, stat.Nlink, stat.Mtim.Sec == 0)
		}
		if entry.Type().IsRegular() && withContent {
			content, _ := os.ReadFile(name)
			fmt.Fprint(&text, " ", crc32.ChecksumIEEE(content))
		}
		text.WriteByte('\n')
		return err
	}))
	return text.String()
}

func compareRandomly(t *testing.T, dir, real string, seed uint64, users ...user) {
	random := rand.New(rand.NewPCG(seed, 0))
	for step := range storetest.Size(1000, 1500) {
		next, caller := randomOperation(random, len(users) > 1), pick(random, users...)
		want := fmt.Sprintln(caller.do(func() error { return next.run(real) })) + describe(t, real, step%20 == 0)
		got := fmt.Sprintln(caller.do(func() error { return next.run(dir) })) + describe(t, dir, step%20 == 0)
		if got != want {
			t.Fatalf("seed %d, step %d, %v: %s\n got %s\nwant %s", seed, step, caller, next.name, got, want)
		}
	}
}

func TestRandomOperationsMatchARealDirectory(t *testing.T) {
	for seed := range storetest.Seeds(2) {
		dir, _ := mounted(t)
		compareRandomly(t, dir, t.TempDir(), seed, user{})
	}
}

func TestRandomOperationsOfSeveralUsersMatchARealDirectory(t *testing.T) {
	for seed := range storetest.Seeds(2) {
		dir, real := mountedForAll(t)
		compareRandomly(t, dir, real, seed, user{}, user{1001, 2001}, user{1002, 2001}, user{1002, 2002})
	}
}
