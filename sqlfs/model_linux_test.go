package sqlfs_test

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/computerfs/computerfs/internal/testing/storetest"
	"github.com/computerfs/computerfs/sqlfs"
)

func TestRandomOperationsAnswerAsARealDirectoryDoes(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0o022))
	for seed := range storetest.Seeds(8) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			path, dir := filepath.Join(t.TempDir(), "w.db"), t.TempDir()
			// Two openings take turns, so that each must notice the other's commits.
			views := []*sqlfs.FS{storetest.Open(t, path).FS().Batched(), storetest.Open(t, path).FS()}
			random, files := rand.New(rand.NewPCG(seed, 1)), views[0]
			for step := range 500 {
				if random.IntN(10) == 0 {
					ok(t, files.Flush())
					files = views[random.IntN(2)]
				}
				o := randomOperation(random, "", true)
				if o.kind == "removeAll" {
					o.path = o.path[:1]
				} else if len(o.path+o.other) > sqlfs.MaxName && strings.Contains("rename exchange noreplace", o.kind) {
					continue // of two faults at once, POSIX lets either be named
				}
				got, want := sqlfs.Errno(o.apply(files)), sqlfs.Errno(o.applyToHost(dir+"/"))
				// A file that is named with a slash, and moved over a directory above it, has two faults too.
				twoFaults := strings.HasSuffix(o.path, "/") && got == syscall.ENOTDIR && want == syscall.ENOTEMPTY
				if got != want && !twoFaults {
					t.Fatalf("step %d, %v: got %q, want %q", step, o, got, want)
				}
				if step%25 == 24 {
					compareWithHost(t, files, ".", dir)
				}
			}
		})
	}
}

func (o operation) applyToHost(dir string) error {
	path, other := dir+o.path, dir+o.other
	rename := func(flags uint) error { return unix.Renameat2(unix.AT_FDCWD, path, unix.AT_FDCWD, other, flags) }
	switch o.kind {
	case "writeFile":
		return os.WriteFile(path, noise(o.seed, int(o.size)), 0o644)
	case "truncate":
		return os.Truncate(path, o.size)
	case "copy":
		data, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		if sameFile(path, other) && !strings.HasSuffix(other, "/") {
			return syscall.EINVAL
		}
		return os.WriteFile(other, data, 0o644)
	case "copyRange":
		return o.copyRangeOnHost(path, other)
	case "mkdir":
		return os.Mkdir(path, 0o755)
	case "symlink":
		return os.Symlink(o.other[strings.LastIndexAny(o.other, "abcd"):], path)
	case "link":
		return os.Link(path, other)
	case "unlink":
		return unix.Unlink(path)
	case "rmdir":
		return unix.Rmdir(path)
	case "removeAll":
		return os.RemoveAll(path)
	case "rename":
		return rename(0)
	case "exchange":
		return rename(unix.RENAME_EXCHANGE)
	case "noreplace":
		return rename(unix.RENAME_NOREPLACE)
	case "chmod":
		return unix.Chmod(path, uint32(o.perm))
	case "chtimes":
		return unix.UtimesNano(path, nil)
	case "stat":
		_, err := os.Lstat(path)
		return err
	}
	return o.onFile(func(flag int) (handle, error) { return os.OpenFile(path, flag, 0o644) }, func(file handle) error {
		return unix.Fallocate(int(file.(*os.File).Fd()), unix.FALLOC_FL_PUNCH_HOLE|unix.FALLOC_FL_KEEP_SIZE, o.offset,
			o.size+1)
	})
}

func sameFile(a, b string) bool {
	first, err := os.Stat(a)
	second, otherErr := os.Stat(b)
	return err == nil && otherErr == nil && os.SameFile(first, second)
}

func (o operation) copyRangeOnHost(path, other string) error {
	source, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := os.OpenFile(other, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	defer target.Close()
	if !sameFile(path, other) {
		_, err = io.Copy(io.NewOffsetWriter(target, o.offset), io.NewSectionReader(source, int64(o.seed%2)<<16, o.size))
	}
	return err
}

func compareWithHost(t *testing.T, files *sqlfs.FS, name, dir string) {
	t.Helper()
	ours, theirs := get(files.ReadDir(name)), get(os.ReadDir(dir))
	if len(ours) != len(theirs) {
		t.Fatalf("%s lists %v, want %v", name, ours, theirs)
	}
	for i, entry := range ours {
		path, host := name+"/"+entry.Name, dir+"/"+theirs[i].Name()
		info := get(os.Lstat(host))
		if entry.Name != info.Name() || entry.Mode.FileMode() != info.Mode() {
			t.Fatalf("%s has mode %v, want %s with %v", path, entry.Mode.FileMode(), info.Name(), info.Mode())
		}
		switch {
		case info.IsDir():
			compareWithHost(t, files, path, host)
		case fmt.Sprint(entry.Links) != fmt.Sprint(info.Sys().(*syscall.Stat_t).Nlink) || entry.Size != info.Size():
			t.Fatalf("%s is %+v, want %+v", path, entry.Attr, info.Sys())
		case info.Mode()&fs.ModeSymlink == 0 && !bytes.Equal(get(files.ReadFile(path)), get(os.ReadFile(host))):
			t.Fatalf("%s has other content", path)
		}
	}
}
