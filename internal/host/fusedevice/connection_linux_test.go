package fusedevice_test

import (
	"errors"
	"os"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/hanwen/go-fuse/v2/fuse"

	"github.com/computerfs/computerfs/internal/host/fusedevice"
	"github.com/computerfs/computerfs/internal/testing/storetest"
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

// serve mounts files through the helper until the test ends.
func serve(t *testing.T, files fuse.RawFileSystem, maxWrite int) (dir string) {
	storetest.NeedPrograms(t, fusedevice.Helper)
	storetest.NeedFUSE(t)
	dir = t.TempDir()
	device, err := fusedevice.MountByHelper(dir, []string{"fsname=/a,suid"})
	if err != nil {
		t.Fatal(err)
	}
	connection, err := fusedevice.NewConnection(device, files, &fuse.MountOptions{MaxWrite: maxWrite},
		func() string { return "/proc" })
	if err != nil {
		t.Fatal(err)
	}
	var serving sync.WaitGroup
	serving.Go(connection.Serve)
	t.Cleanup(func() {
		if err := fusedevice.UnmountByHelper(dir, true); err != nil {
			t.Fatal(err)
		}
		serving.Wait()
		if status := connection.InodeNotify(1, 0, 0); status != fuse.ENODEV {
			t.Errorf("a notice after the end gave %v", status)
		}
	})
	return dir
}

func TestAMountIsInTheTableAsItWasNamed(t *testing.T) {
	dir := serve(t, fuse.NewDefaultRawFileSystem(), 128<<10)
	if table, _ := os.ReadFile("/proc/self/mounts"); !strings.Contains(string(table), "/a,suid "+dir+" fuse rw,nosuid") {
		t.Errorf("%s", table)
	}
}

func TestBlockedRequestsHoldUpNoOther(t *testing.T) {
	const callers = 20
	files := &meeting{RawFileSystem: fuse.NewDefaultRawFileSystem()}
	files.expected.Add(callers)
	dir := serve(t, files, 128<<10)
	var calling sync.WaitGroup
	for range callers {
		calling.Go(func() {
			var stat syscall.Statfs_t
			if err := syscall.Statfs(dir, &stat); err != nil || stat.Blocks != 7 {
				t.Errorf("statfs gave %d blocks, %v", stat.Blocks, err)
			}
		})
	}
	calling.Wait()
}

func TestARequestForMoreThanAnAnswerHoldsIsRefused(t *testing.T) {
	dir := serve(t, fuse.NewDefaultRawFileSystem(), 8<<10)
	if _, err := syscall.Listxattr(dir, make([]byte, 64<<10)); !errors.Is(err, syscall.EIO) {
		t.Errorf("got %v", err)
	}
}
