package fusedevice_test

import (
	"os"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/hanwen/go-fuse/v2/fuse"

	"github.com/computerfs/computerfs/internal/fusedevice"
	"github.com/computerfs/computerfs/internal/storetest"
)

// meeting answers no statfs until all that it expects have come.
type meeting struct {
	fuse.RawFileSystem
	expected sync.WaitGroup
}

func (m *meeting) StatFs(_ <-chan struct{}, _ *fuse.InHeader, out *fuse.StatfsOut) fuse.Status {
	m.expected.Done()
	m.expected.Wait()
	out.Blocks = 7
	return fuse.OK
}

func TestBlockedRequestsHoldUpNoOtherOnAMountByTheHelper(t *testing.T) {
	storetest.NeedPrograms(t, fusedevice.Helper)
	if syscall.Access("/dev/fuse", syscall.O_RDWR) != nil {
		storetest.Lacks(t, "/dev/fuse")
	}
	const callers = 20
	dir, files := t.TempDir(), &meeting{RawFileSystem: fuse.NewDefaultRawFileSystem()}
	files.expected.Add(callers)
	device, err := fusedevice.MountByHelper(dir, []string{"fsname=/a,suid"})
	if err != nil {
		t.Fatal(err)
	}
	connection, err := fusedevice.NewConnection(device, files, &fuse.MountOptions{MaxWrite: 128 << 10})
	if err != nil {
		t.Fatal(err)
	}
	var serving, calling sync.WaitGroup
	serving.Go(connection.Serve)
	for range callers {
		calling.Go(func() {
			var stat syscall.Statfs_t
			if err := syscall.Statfs(dir, &stat); err != nil || stat.Blocks != 7 {
				t.Errorf("statfs gave %d blocks, %v", stat.Blocks, err)
			}
		})
	}
	calling.Wait()
	if table, _ := os.ReadFile("/proc/self/mounts"); !strings.Contains(string(table), "/a,suid "+dir+" fuse rw,nosuid") {
		t.Errorf("the mount is not in the table as it was named:\n%s", table)
	}
	if err := fusedevice.UnmountByHelper(dir, false); err != nil {
		t.Fatal(err)
	}
	serving.Wait()
	if status := connection.InodeNotify(1, 0, 0); status != fuse.ENODEV {
		t.Errorf("a notice after the end gave %v", status)
	}
}
