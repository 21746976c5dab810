package linuxbackend_test

import (
	"fmt"
	"runtime"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/computerfs/computerfs/internal/testing/storetest"
	"github.com/computerfs/computerfs/linuxbackend"
)

func TestSystemCallsAreFiltered(t *testing.T) {
	t.Parallel()
	storetest.NeedPrograms(t, "perl")
	m := newMachine(t, linuxbackend.Config{})
	const x32 = 0x40000000
	// Most of the arguments are such that the kernel itself would give another answer.
	for _, call := range []struct {
		number    int
		arguments string
		want      unix.Errno
	}{
		{unix.SYS_GETPID, "", 0},
		{unix.SYS_KEYCTL, "-1", unix.EPERM},
		{unix.SYS_BPF, "-1, 0, 0", unix.EPERM},
		{unix.SYS_IO_URING_SETUP, "0, 0", unix.EPERM},
		{unix.SYS_PERF_EVENT_OPEN, "0, 0, 0, 0, -1", unix.EPERM},
		{unix.SYS_MOUNT, "0, 0, 0, 0, 0", unix.EPERM},
		{unix.SYS_SETNS, "-1, 0", unix.EPERM},
		{unix.SYS_CLONE3, "0, 0", unix.ENOSYS},
		{unix.SYS_CLONE, fmt.Sprint(unix.CLONE_NEWUSER | unix.CLONE_FS), unix.EPERM},
		{unix.SYS_UNSHARE, fmt.Sprint(unix.CLONE_NEWUSER), unix.EPERM},
		{unix.SYS_UNSHARE, fmt.Sprint(unix.CLONE_FILES), 0},
		{unix.SYS_SOCKET, fmt.Sprint(unix.AF_VSOCK, ", -1, 0"), unix.EAFNOSUPPORT},
		{unix.SYS_SOCKET, fmt.Sprint(unix.AF_UNIX, ", 1, 0"), 0},
		{unix.SYS_PERSONALITY, "0x400000", unix.EPERM},
		{unix.SYS_PERSONALITY, "0x40000", 0},
		{unix.SYS_SETRLIMIT, fmt.Sprint(unix.RLIMIT_LOCKS, ", $limit"), unix.EPERM},
		{unix.SYS_SETRLIMIT, fmt.Sprint(1<<32|unix.RLIMIT_LOCKS, ", $limit"), unix.EPERM},
		{unix.SYS_SETRLIMIT, fmt.Sprint(unix.RLIMIT_CORE, ", $limit"), 0},
		{unix.SYS_PRLIMIT64, fmt.Sprint("0, ", unix.RLIMIT_LOCKS, ", $limit, 0"), unix.EPERM},
		{unix.SYS_PRLIMIT64, fmt.Sprint("0, ", unix.RLIMIT_LOCKS, ", 1 << 32, 0"), unix.EPERM},
		{unix.SYS_PRLIMIT64, fmt.Sprint("0, ", unix.RLIMIT_LOCKS, ", 0, $limit"), 0},
		{unix.SYS_PRLIMIT64, fmt.Sprint("0, ", unix.RLIMIT_CORE, ", $limit, 0"), 0},
		{x32 | unix.SYS_GETPID, "", unix.ENOSYS},
	} {
		m.expect(fmt.Sprintf(`perl -e '$limit = "\0" x 16; exit(syscall(%d, %s) < 0 ? $! : 0)'`, call.number, call.arguments),
			fmt.Sprint(int(call.want)))
	}
}

func TestNoScriptChangesItsTagOrTheLimitsOfProcessOne(t *testing.T) {
	t.Parallel()
	storetest.NeedPrograms(t, "prlimit")
	m := newMachine(t, linuxbackend.Config{})
	m.expect(`ulimit -x 5 2>/dev/null || echo refused; ulimit -n 99; prlimit --nofile=50 bash -c 'ulimit -n'`,
		"refused\n50\n0")
	m.expect(`cd /proc/1/task; for id in *; do prlimit --pid $id --nofile=0 2>/dev/null && echo $id; done`, "1")
}

func TestAProgramOfAnotherABIIsKilled(t *testing.T) {
	t.Parallel()
	if runtime.GOARCH != "amd64" {
		t.Skip("the program is for amd64")
	}
	storetest.NeedPrograms(t, "gcc")
	newMachine(t, linuxbackend.Config{}).expect(`ulimit -c 0
		echo 'int main() { int call = 20; asm volatile("int $0x80" : "+a"(call)); }' | gcc -x c -
		{ ./a.out; } 2>/dev/null; kill -l $? | grep -cE 'SYS|SEGV'`, "1\n0") // SEGV, if the kernel lacks that ABI
}

func TestToolsWorkUnderTheFilter(t *testing.T) {
	t.Parallel()
	for program, script := range map[string]string{
		"gcc":    `echo 'int main() { __builtin_puts("ok"); }' | gcc -fsanitize=address -x c - && ./a.out`,
		"gdb":    `gdb -q -batch -ex 'catch syscall write' -ex run -ex continue -ex continue --args echo ok 2>&1 | grep -E '^ok|permitted'`,
		"strace": `strace -f -o trace bash -c '/bin/echo ok; :' && grep -q 'write(1' trace`,
		"node":   `node -e 'require("fs").promises.readdir(".").then(() => child_process.execSync("echo ok", {stdio: "inherit"}))'`,
		"python3": `python3 -c 'import multiprocessing, subprocess
print(multiprocessing.Pool(2).apply(subprocess.getoutput, ["echo ok"]))'`,
		"java": `echo 'class A { public static void main(String[] a) throws Exception {
			new ProcessBuilder("echo", "ok").inheritIO().start().waitFor(); } }' > A.java; java A.java`,
		"go": `echo 'package main; func main() { println("ok") }' > a.go; go tool compile a.go && echo ok`,
	} {
		t.Run(program, func(t *testing.T) {
			m := newMachine(t, linuxbackend.Config{})
			if outcome, _ := m.call(linuxbackend.Call{Script: "type " + program}); outcome.Status != 0 {
				t.Skip("the system lacks it")
			}
			m.expect(script, "ok\n0")
		})
	}
}
