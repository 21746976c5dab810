package e2e

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/computerfs/computerfs/internal/testing/storetest"
)

// mountDisk gives a test a filesystem of its own, made by mount(8) with these arguments.
func mountDisk(t *testing.T, args ...string) string {
	t.Helper()
	dir := t.TempDir()
	if _, err := try(program(t, "mount", append(args, dir)...)); err != nil {
		storetest.Lacks(t, fmt.Sprint("permission to mount a disk: ", err))
	}
	t.Cleanup(func() { must(t, syscall.Unmount(dir, syscall.MNT_DETACH)) })
	return dir
}

func TestFullHostDiskIsNoSpaceAndLosesNothing(t *testing.T) {
	t.Parallel()
	large := noiseOf("large", 16<<20)
	wantNoSpace := func(t testing.TB, err error) {
		t.Helper()
		if err == nil || !errors.Is(err, syscall.ENOSPC) && strings.Count(err.Error(), "the host disk") != 1 {
			t.Fatalf("want no space, got %v", err)
		}
	}
	writers := map[string]func(*workspace){
		"exec": func(w *workspace) {
			_, err := try(w.command("exec", "head -c 16M /dev/urandom > large"))
			wantNoSpace(w.t, err)
		},
		"import": func(w *workspace) {
			source := filepath.Join(w.t.TempDir(), "large")
			must(w.t, os.WriteFile(source, large, 0o644))
			_, err := try(w.command("import", source))
			wantNoSpace(w.t, err)
		},
		"mount": func(w *workspace) {
			m := w.mount()
			wantNoSpace(w.t, os.WriteFile(m.path("large"), large, 0o644))
			if content, err := os.ReadFile(m.path("kept")); string(content) != sequence(1, 50000) {
				w.t.Errorf("the mount no longer reads: %v", err)
			}
		},
	}
	for name, overflow := range writers {
		t.Run(name, func(t *testing.T) {
			disk := mountDisk(t, "-t", "tmpfs", "-o", "size=12m", "tmpfs")
			ballast := filepath.Join(disk, "ballast")
			must(t, os.WriteFile(ballast, large[:8<<20], 0o644))
			w := workspaceIn(t, disk)
			w.exec("seq 50000 > kept")
			before := w.tree()
			overflow(w)
			w.run("check")

			must(t, os.Remove(ballast))
			w.exec("rm -f large")
			wantTree(t, "with room again", w.tree(), before)
		})
	}
}

// TestPowerCutKeepsWhatWasSynced copies a disk's image from under its filesystem, so that the copy lacks whatever
// was still in that filesystem's cache.
func TestPowerCutKeepsWhatWasSynced(t *testing.T) {
	t.Parallel()
	storetest.NeedPrograms(t, "mkfs.ext4")
	images := t.TempDir()
	output(t, hostShell(t, images, "mkfs.ext4 -q -E lazy_itable_init=0,lazy_journal_init=0 disk 96M"))
	w := workspaceIn(t, mountDisk(t, "-o", "loop,commit=600", filepath.Join(images, "disk")))
	m := w.mount() // it keeps the workspace open, so that no checkpoint at a close does the syncing
	release := w.holdCheckpoints()
	want := tree{}
	cut := func(name string) {
		t.Helper()
		must(t, os.WriteFile(filepath.Join(filepath.Dir(w.file), name), []byte("not synced"), 0o644))
		output(t, hostShell(t, images, "cp disk "+name))
		after := workspaceIn(t, mountDisk(t, "-o", "loop", filepath.Join(images, name)))
		if content, _ := os.ReadFile(filepath.Join(filepath.Dir(after.file), name)); len(content) > 0 {
			t.Logf("something else synced the disk before the cut after %s", name)
		}
		wantTree(t, "a power cut after "+name, after.tree(), want)
	}

	w.exec("seq 100000 > script")
	want["script"] = node{0o644, sequence(1, 100000)}
	cut("exec")

	want["synced"] = node{0o644, string(noiseOf("synced", 300_000))}
	file, err := os.Create(m.path("synced"))
	must(t, err)
	defer file.Close()
	_, err = file.WriteString(want["synced"].content)
	must(t, errors.Join(err, file.Sync()))
	cut("fsync")

	w.run("undo")
	delete(want, "script")
	cut("undo")

	must(t, os.WriteFile(m.path("idle"), []byte("not synced by its writer"), 0o644))
	want["idle"] = node{0o644, "not synced by its writer"}
	release()
	w.awaitEmptyWAL()
	cut("idling")
}
