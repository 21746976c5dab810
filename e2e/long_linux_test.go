package e2e

import (
	"context"
	"fmt"
	"hash/crc32"
	"io"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/computerfs/computerfs/internal/testing/storetest"
)

func needLong(t *testing.T) {
	if !*long {
		t.Skip("it takes minutes: pass -long")
	}
}

func TestLongLargeFileTakesLittleMemory(t *testing.T) {
	needLong(t)
	const size, mostMiB = 2_000_000_000, 200
	wantSmall := func(what string, cmd *exec.Cmd) {
		t.Helper()
		peak := cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss >> 10
		t.Logf("%s: %d MiB", what, peak)
		if peak > mostMiB {
			t.Errorf("%s took over %d MiB", what, mostMiB)
		}
	}
	write := func(cmd *exec.Cmd, key string) uint32 {
		sum := crc32.NewIEEE()
		cmd.Stdin = io.TeeReader(io.LimitReader(noise(key), size), sum)
		output(t, cmd)
		return sum.Sum32()
	}
	read := func(cmd *exec.Cmd, want uint32) {
		t.Helper()
		sum := crc32.NewIEEE()
		cmd.Stdout = sum
		output(t, cmd)
		if sum.Sum32() != want {
			t.Errorf("%q read other bytes than were written", cmd.Args)
		}
	}
	w := newWorkspace(t)
	writer, reader := w.command("exec", "cat > large"), w.command("exec", "cat large")
	read(reader, write(writer, "script"))
	wantSmall("a script's write", writer)
	wantSmall("a script's read", reader)

	m := w.mount()
	sum := write(hostShell(t, m.dir, "cat > large"), "mount")
	read(hostShell(t, m.dir, "cat large"), sum)
	m.unmount()
	wantSmall("the mount", m.server)

	other, copied := newWorkspace(t), filepath.Join(t.TempDir(), "large")
	exporter, importer := w.command("export", "large", copied), other.command("import", copied)
	output(t, exporter)
	output(t, importer)
	read(other.command("exec", "cat large"), sum)
	wantSmall("export", exporter)
	wantSmall("import", importer)
}

// besideShells runs work while two loops of scripts write and check files of their own.
func besideShells(w *workspace, work func()) {
	w.t.Helper()
	ctx, stop := context.WithCancel(context.Background())
	var shells errgroup.Group
	defer func() {
		stop()
		must(w.t, shells.Wait())
	}()
	for shell := range 2 {
		script := fmt.Sprintf(`set -e; rm -rf shell%[1]d; mkdir shell%[1]d; cd shell%[1]d
			for n in {1..20}; do seq $n 20000 > $n; done
			for n in {1..20}; do seq $n 20000 | cmp - $n; done`, shell)
		shells.Go(func() (err error) {
			for err == nil && ctx.Err() == nil {
				start := time.Now()
				_, err = try(w.command("exec", script))
				select { // on a busy machine too, most of the time is left to the work
				case <-time.After(4 * time.Since(start)):
				case <-ctx.Done():
				}
			}
			return err
		})
	}
	work()
}

func TestLongFioVerifiesAfterARemount(t *testing.T) {
	needLong(t)
	storetest.NeedPrograms(t, "fio")
	const fio = `fio --verify=crc32c --verify_fatal=1 --verify_state_save=0 --size=32m %s \
		--name=sequential --rw=write --bs=1m \
		--name=random --rw=randwrite --bs=4k --fsync=1024 \
		--name=unaligned --rw=randwrite --bs=70001 \
		--name=direct --rw=randwrite --bs=64k --direct=1 \
		--name=mapped --rw=randwrite --bs=16k --ioengine=mmap`
	w := newWorkspace(t)
	for _, phase := range []string{"--do_verify=1", "--verify_only"} {
		m := w.mount()
		besideShells(w, func() { output(t, hostShell(t, m.dir, fmt.Sprintf(fio, phase))) })
		m.unmount()
	}
}

func TestLongFilesystemStressors(t *testing.T) {
	needLong(t)
	storetest.NeedPrograms(t, "stress-ng")
	for _, stressor := range []string{
		"access", "chdir", "chmod", "chown", "copy-file", "dentry", "dir", "dirdeep", "dirmany", "fallocate", "fcntl",
		"filename", "flock", "fpunch", "hdd", "link", "lockf", "lockofd", "mknod", "msync", "readahead",
		"rename", "seek", "symlink", "sync-file", "touch", "utime", "xattr",
	} {
		t.Run(stressor, func(t *testing.T) {
			w := newWorkspace(t)
			w.run("init", "--quota", "2GB")
			m := w.mount()
			cmd := hostShell(t, m.dir, "stress-ng --temp-path . --verify --timeout 2 --"+stressor+" 2 "+
				"--hdd-bytes 32m --readahead-bytes 32m --fallocate-bytes 32m --sync-file-bytes 32m")
			besideShells(w, func() { output(t, cmd) })
		})
	}
}
