//go:build linux

package mount_test

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

var alice, bob = user{1001, 2001}, user{1002, 2002}

func lstat(t *testing.T, name string) (stat unix.Stat_t) {
	t.Helper()
	must(t, unix.Lstat(name, &stat))
	return stat
}

func makeNode(name string, mode uint32) error {
	switch mode & unix.S_IFMT {
	case unix.S_IFDIR:
		return errors.Join(unix.Mkdir(name, 0), unix.Chmod(name, mode))
	case unix.S_IFLNK:
		return unix.Symlink("target", name)
	}
	return errors.Join(unix.Mknod(name, mode, int(unix.Mkdev(240, 300))), unix.Chmod(name, mode))
}

var everyType = []uint32{unix.S_IFREG, unix.S_IFDIR, unix.S_IFIFO, unix.S_IFSOCK, unix.S_IFCHR, unix.S_IFBLK, unix.S_IFLNK}

func TestStickyDirectoryProtectsEveryType(t *testing.T) {
	dir, _ := mountedForAll(t)
	must(t, unix.Chmod(dir, 0o1777))
	for _, kind := range everyType {
		name := dir + "/f"
		must(t, errors.Join(makeNode(name, kind|0o777), unix.Lchown(name, alice.uid, alice.gid)))
		stat := lstat(t, name)
		if isDevice := kind == unix.S_IFCHR || kind == unix.S_IFBLK; stat.Mode != kind|0o777 || isDevice && stat.Rdev != unix.Mkdev(240, 300) {
			t.Errorf("%o: %+v", kind, stat)
		}
		for i, call := range []func() error{
			func() error { return os.Remove(name) },
			func() error { return unix.Rename(name, dir+"/g") },
			func() error { return unix.Lchown(name, bob.uid, -1) },
		} {
			if err := bob.do(call); !errors.Is(err, unix.EPERM) {
				t.Errorf("%o, call %d: %v", kind, i, err)
			}
		}
		must(t, alice.do(func() error { return os.Remove(name) }))
	}
}

func TestSetIDBitsAreClearedAsOnADisk(t *testing.T) {
	dir, real := mountedForAll(t)
	write := func(flags int) func(string) error {
		return func(name string) error {
			return withFile(name, flags, 0, func(file int) error { _, err := unix.Write(file, []byte("x")); return err })
		}
	}
	for what, call := range map[string]func(string) error{
		"write": write(unix.O_WRONLY), "cached write": write(unix.O_RDWR), "append": write(unix.O_WRONLY | unix.O_APPEND),
		"truncating open": func(name string) error {
			return withFile(name, unix.O_WRONLY|unix.O_TRUNC, 0, func(int) error { return nil })
		},
		"truncate": func(name string) error { return unix.Truncate(name, 5) },
		"allocate": func(name string) error {
			return withFile(name, unix.O_WRONLY, 0, func(file int) error { return unix.Fallocate(file, 0, 0, 5) })
		},
		"chgrp":           func(name string) error { return unix.Chown(name, -1, alice.gid) },
		"chown to no one": func(name string) error { return unix.Chown(name, -1, -1) },
	} {
		for _, mode := range []uint32{unix.S_IFREG | 0o6777, unix.S_IFREG | 0o6666, unix.S_IFDIR | 0o6777} {
			for _, caller := range []user{{}, alice, {bob.uid, alice.gid}} {
				if what == "chown to no one" && caller.uid == bob.uid {
					continue // FUSE cannot tell it from a write
				}
				outcome := func(name string) string {
					must(t, errors.Join(makeNode(name, mode), unix.Chown(name, alice.uid, alice.gid), unix.Chmod(name, mode)))
					defer os.Remove(name)
					return fmt.Sprintf("%v %o", caller.do(func() error { return call(name) }), lstat(t, name).Mode)
				}
				if got, want := outcome(dir+"/f"), outcome(real+"/f"); got != want {
					t.Errorf("%s of %o by %v: got %s, want %s", what, mode, caller, got, want)
				}
			}
		}
	}
}

func TestSetGIDDirectoryPassesOnItsGroup(t *testing.T) {
	dir, _ := mountedForAll(t)
	must(t, errors.Join(unix.Chown(dir, -1, 3000), unix.Chmod(dir, 0o2777)))
	must(t, bob.do(func() error {
		return errors.Join(unix.Mkdir(dir+"/d", 0o700), unix.Mknod(dir+"/f", unix.S_IFREG|0o2710, 0))
	}))
	if d, f := lstat(t, dir+"/d"), lstat(t, dir+"/f"); d.Gid != 3000 || f.Gid != 3000 || f.Uid != 1002 ||
		d.Mode&0o7777 != 0o2700 || f.Mode&0o7777 != 0o710 {
		t.Errorf("%+v\n%+v", d, f)
	}
}

func TestEachChangeMovesTheRightTimes(t *testing.T) {
	root, _ := mounted(t)
	// Of the directory and the file in it: c if ctime alone moves, m if mtime does too.
	for i, c := range []struct {
		call func(dir, file string) error
		want string
	}{
		{func(_, f string) error { return unix.Chmod(f, 0o644) }, "-c"},
		{func(_, f string) error { return unix.Chown(f, os.Geteuid(), -1) }, "-c"},
		{func(_, f string) error { return unix.Chown(f, -1, -1) }, "-c"},
		{func(_, f string) error { return unix.Setxattr(f, "user.a", nil, 0) }, "-c"},
		{func(_, f string) error {
			return unix.UtimesNano(f, []unix.Timespec{{Sec: 1 << 32}, {Nsec: unix.UTIME_OMIT}})
		}, "-c"},
		{func(_, f string) error { return unix.Truncate(f, 1) }, "-m"},
		{func(_, f string) error { return os.WriteFile(f, nil, 0) }, "-m"},
		{func(_, f string) error { return appendTo(f, "x") }, "-m"},
		{func(d, f string) error { return unix.Link(f, d+"/new") }, "mc"},
		{func(d, _ string) error { return unix.Unlink(d + "/link") }, "mc"},
		{func(d, _ string) error { return unix.Rename(d+"/link", d+"/new") }, "mc"},
		{func(d, _ string) error {
			return errors.Join(unix.Mkfifo(d+"/new", 0), unix.Rename(d+"/new", d+"/link"))
		}, "mc"},
		{func(d, _ string) error { return unix.Mkdir(d+"/new", 0o755) }, "m-"},
		{func(d, _ string) error { return unix.Symlink("x", d+"/new") }, "m-"},
		{func(d, f string) error { _ = unix.Link(f, d+"/link"); _ = unix.Rmdir(f); return nil }, "--"},
	} {
		dir := fmt.Sprint(root, "/", i)
		file := dir + "/file"
		must(t, errors.Join(os.Mkdir(dir, 0o755), os.WriteFile(file, nil, 0o644), os.Link(file, dir+"/link")))
		before := map[string]unix.Stat_t{dir: lstat(t, dir), file: lstat(t, file)}
		must(t, c.call(dir, file))
		got := ""
		for _, name := range []string{dir, file} {
			switch now := lstat(t, name); {
			case now.Ctim == before[name].Ctim:
				got += "-"
			case now.Mtim == before[name].Mtim:
				got += "c"
			default:
				got += "m"
			}
		}
		if got != c.want {
			t.Errorf("case %d: got %s, want %s", i, got, c.want)
		}
	}
}

func TestDirectoriesCountTheirLinks(t *testing.T) {
	dir, _ := mounted(t)
	got := bash(t, dir, `n() { stat --printf '%h ' a b; }; mkdir -p a/{x,y} b/z; n; mv a/x b; n; mv -T a/y b/z; n; rmdir b/*; n`)
	if want := "4 3 3 4 2 4 2 2 "; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestLimitsOfNamesAndSizes(t *testing.T) {
	dir, _ := mounted(t)
	must(t, errors.Join(unix.Symlink("loop", dir+"/loop"), unix.Symlink(strings.Repeat("t", 4095), dir+"/far")))
	must(t, os.WriteFile(dir+"/\xff\n"+strings.Repeat("n", 253), nil, 0o644))
	must(t, os.WriteFile(dir+"/f", nil, 0o644))
	for _, c := range [][2]error{
		{unix.Mkdir(dir+"/"+strings.Repeat("n", 256), 0o755), unix.ENAMETOOLONG},
		{unix.Access(dir+"/"+strings.Repeat("n", 256), 0), unix.ENAMETOOLONG},
		{unix.Symlink(strings.Repeat("t", 4096), dir+"/farther"), unix.ENAMETOOLONG},
		{unix.Access(dir+"/loop", 0), unix.ELOOP},
		{unix.Truncate(dir+"/f", 1<<63-1), unix.EFBIG},
		{unix.Setxattr(dir+"/f", "system.posix_acl_access", []byte{2, 0, 0, 0}, 0), unix.ENOTSUP},
	} {
		if !errors.Is(c[0], c[1]) {
			t.Errorf("got %v, want %v", c[0], c[1])
		}
	}
}
