package mount_test

import (
	"errors"
	"os"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
)

// The codes are those that ext4 gives.
func TestXattrNamesFollowTheNamespacesOfExt4(t *testing.T) {
	dir, _ := mounted(t)
	file := dir + "/f"
	must(t, os.WriteFile(file, nil, 0o644))
	for name, want := range map[string]error{
		"user.a":          nil,
		"user..":          nil,
		"gnu.a":           nil,
		"user.":           unix.EINVAL,
		"gnu.":            unix.EINVAL,
		"user":            unix.ENOTSUP,
		"User.a":          unix.ENOTSUP,
		"com.example.tag": unix.ENOTSUP,
		"system.a":        unix.ENOTSUP,
		"system.":         unix.ENOTSUP,
	} {
		if err := unix.Setxattr(file, name, []byte("1"), 0); !errors.Is(err, want) {
			t.Errorf("setting %s gave %v, want %v", name, err, want)
		}
		if _, err := unix.Getxattr(file, name, nil); !errors.Is(err, want) {
			t.Errorf("getting %s gave %v, want %v", name, err, want)
		}
		if err := unix.Removexattr(file, name); !errors.Is(err, want) {
			t.Errorf("removing %s gave %v, want %v", name, err, want)
		}
	}
	if err := unix.Removexattr(file, "user.a"); !errors.Is(err, unix.ENODATA) {
		t.Errorf("removing a missing attribute gave %v", err)
	}
}

func TestAnXattrFromMacOSCanBeReadAndRemoved(t *testing.T) {
	const name = "com.apple.quarantine"
	dir, other := mounted(t)
	files := other.FS()
	must(t, files.WriteFile("/workspace/f", nil, 0o644))
	attr, err := files.Stat("/workspace/f")
	must(t, err)
	must(t, lowlevel.FS.Inodes(files).SetXattr(attr.Ino, name, []byte("0081"), 0))
	must(t, files.Sync())

	value := make([]byte, 16)
	size, err := unix.Getxattr(dir+"/f", name, value)
	must(t, err)
	if string(value[:size]) != "0081" {
		t.Errorf("read %q", value[:size])
	}
	must(t, unix.Removexattr(dir+"/f", name))
	if _, err := unix.Getxattr(dir+"/f", name, value); !errors.Is(err, unix.ENOTSUP) {
		t.Errorf("once removed, it gave %v", err)
	}
}
