package e2e

import (
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/computerfs/computerfs/internal/testing/storetest"
)

func TestAFileThatIsMountedAloneIsRefused(t *testing.T) {
	t.Parallel()
	w := workspaceIn(t, t.TempDir())
	w.exec("touch one")
	w.host("mkdir box; touch box/a.db")
	inBox := w.named("box/a.db")
	if err := syscall.Mount(w.file, inBox.file, "", syscall.MS_BIND, ""); err != nil {
		storetest.Lacks(t, "permission to mount")
	}
	defer func() { must(t, syscall.Unmount(inBox.file, syscall.MNT_DETACH)) }()
	inBox.wantRefusal("mount the directory", "exec", "touch lost")
	w.wantFiles("one")
}

func TestADirectoryThatIsMountedTwiceIsOneWorkspace(t *testing.T) {
	t.Parallel()
	w := workspaceIn(t, t.TempDir())
	script := w.startWaiting("touch one")
	inBox := workspaceIn(t, mountDisk(t, "--bind", filepath.Dir(w.file)))
	inBox.exec("touch two")
	_, err := script.finish()
	must(t, err)
	w.wantFiles("one two")
}

// A mount of another workspace stands for a network filesystem.
func TestASharedFilesystemIsRefusedUnlessOneMachineUsesIt(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.exec("touch one")
	shared := newWorkspace(t).mount()
	onShare := &workspace{t: t, file: shared.path("a.db")}
	onShare.wantRefusal("COMPUTERFS_ONE_MACHINE=1", "init")
	w.run("backup", onShare.file)
	onShare.wantRefusal("other machines may share (fuse.", "exec", "touch lost")
	got := w.host("export COMPUTERFS_ONE_MACHINE=1; computerfs -w " + onShare.file + " exec 'touch two; echo *'")
	if got != "one two\n" {
		t.Errorf("got %q", got)
	}
}

func TestAWorkspaceOnAFullDiskCanBeBackedUpAndSaysThatACopyWouldNotDo(t *testing.T) {
	t.Parallel()
	w := &workspace{t: t, file: filepath.Join(mountDisk(t, "-t", "tmpfs", "-o", "size=3m", "tmpfs"), "a.db")}
	// The disk has room for the WAL, and not for the file too. If the script is slow, a checkpoint takes
	// that room before it ends, and it rightly fails.
	said := w.host(`for try in {1..20}; do
		said=$(computerfs -w a.db exec 'head -c 1800000 /dev/urandom > one' 2>&1) && break
		rm a.db*
	done; echo "$said"`)
	if !strings.Contains(said, "use computerfs backup") {
		t.Errorf("it said %q", said)
	}
	w.host("rm a.db-shm; ! cat /dev/zero > ballast")
	saved := workspaceIn(t, t.TempDir())
	w.run("backup", saved.file)
	saved.wantFiles("one")
	w.wantRefusal("the host disk", "undo")
}

func TestACopyOnAReadOnlyDiskCanBeCheckedAndExported(t *testing.T) {
	t.Parallel()
	w := unchecked(t)
	w.exec("seq 50000 > one")
	w.host("computerfs -w a.db backup backup.db")
	w.crashAfter("touch two")
	w.host("rm a.db-shm")
	disk := mountDisk(t, "-o", "bind,ro", filepath.Dir(w.file))
	for name, want := range map[string]string{"backup.db": "one", "a.db": "one two"} {
		copied := &workspace{t: t, file: filepath.Join(disk, name)}
		copied.wantFiles(want)
		copied.run("log")
		out := t.TempDir()
		copied.run("export", "/workspace", out)
		if got := output(t, hostShell(t, out, "echo *; wc -l < one")); got != want+"\n50000\n" {
			t.Errorf("%s: exported %q", name, got)
		}
		copied.run("backup", filepath.Join(out, "workspace.db"))
		workspaceIn(t, out).wantFiles(want)
		if _, err := try(copied.command("undo")); err == nil || !strings.Contains(err.Error(), "read-only disk") {
			t.Errorf("%s: undo gave %v", name, err)
		}
	}
}
