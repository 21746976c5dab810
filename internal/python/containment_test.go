package python_test

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/computerfs/computerfs"
	"github.com/computerfs/computerfs/internal/testing/pythontest"
)

func TestPythonReachesNoHostFileOrVariable(t *testing.T) {
	pythontest.Need(t)
	host := t.TempDir()
	if err := os.WriteFile(filepath.Join(host, "secret"), []byte("secret"), 0o644); err != nil {
		t.Fatal(err)
	}
	t.Setenv("HOST_ONLY", "secret")
	w := open(t, computerfs.Options{})
	script := `python3 - ` + host + ` <<'EOF'
import os, sqlite3, subprocess, sys
host, library = sys.argv[1], os.path.dirname(os.__file__)
climb = "/.." * 20
os.symlink(host, "link")
inside = os.open(library, os.O_RDONLY)
for name, attempt in {
    "read": lambda: open(host + "/secret"),
    "write": lambda: open(host + "/new", "w"),
    "link": lambda: open("link/secret"),
    "climb": lambda: open(library + climb + host + "/secret"),
    "climb from a descriptor": lambda: os.open("." + climb + host + "/secret", os.O_RDONLY, dir_fd=inside),
    "the runtime": lambda: open(library + "/../manifest.json"),
    "change the library": lambda: open(os.__file__, "a"),
    "add to the library": lambda: os.mkdir(library + "/new"),
    "move the library": lambda: os.rename(os.__file__, "os.py"),
    "link to the library": lambda: os.link(os.__file__, "os.py"),
    "processes": lambda: os.listdir("/proc/self"),
    "a program": lambda: subprocess.run(["/usr/bin/perl", "-v"]),
    "attach": lambda: sqlite3.connect(":memory:").execute(f"attach 'file:{host}/db?vfs=unix' as a"),
    "vacuum": lambda: sqlite3.connect(":memory:").execute(f"vacuum into '{host}/db'"),
}.items():
    try:
        attempt()
        print(name, "worked")
    except (OSError, sqlite3.Error):
        pass
print("HOST_ONLY" in os.environ)
EOF`
	expect(t, w, script, "False\n")
	if left, _ := os.ReadDir(host); len(left) != 1 {
		t.Errorf("the host's directory has %v", left)
	}
}

func TestWhatOnlyNativeProgramsHavePointsToTheLinuxBackend(t *testing.T) {
	pythontest.Need(t)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	w := open(t, computerfs.Options{AllowHosts: []string{listener.Addr().String()}})
	execute(t, w, computerfs.Request{Script: "mkdir fast; touch fast/{__init__.py,core.cpython-314-x86_64-linux-gnu.so}"})
	port := listener.Addr().(*net.TCPAddr).Port
	for _, code := range []string{
		"import threading; threading.Thread(target=print).start()",
		"import asyncio; asyncio.run(asyncio.to_thread(print))",
		"import multiprocessing; multiprocessing.Pool(2)",
		"import multiprocessing; multiprocessing.Process(target=print).start()",
		"import os; os.fork()",
		fmt.Sprintf("import socket; socket.socket().connect((\"127.0.0.1\", %d))", port),
		fmt.Sprintf("import urllib.request; urllib.request.urlopen(\"http://127.0.0.1:%d\")", port),
		"import socket; socket.socketpair()",
		"import fast.core",
		"import ctypes; ctypes.CDLL(\"libc.so.6\")",
		"import ctypes; ctypes.string_at(8)",
	} {
		got := execute(t, w, computerfs.Request{Script: "python3 -c '" + code + "' 2>&1 | tail -1"})
		if !strings.Contains(got.Stdout, "--backend linux") {
			t.Errorf("%s ended with %q", code, got.Stdout)
		}
	}
}

func TestTheTimeLimitHoldsInAnyLoop(t *testing.T) {
	pythontest.Need(t)
	w := open(t, computerfs.Options{})
	for _, code := range []string{
		"while True: pass",
		"while True:\n try:\n  while True: pass\n except BaseException: pass",
		"import re; re.match(r\"(a+)+$\", \"a\" * 99 + \"b\")",
		"import itertools; sum(itertools.count())",
		"9 ** 9 ** 8",
		"b = bytearray(50_000_000)\nwhile True: b[:] = b",
		"import time; time.sleep(999)",
		"import os; os.read(os.pipe()[0], 1)",
		"import threading; threading.Event().wait()",
		"import subprocess; subprocess.run([\"python3\", \"-c\", \"while True: pass\"])",
	} {
		started := time.Now()
		// The collector must be able to stop the world meanwhile.
		collection := time.AfterFunc(150*time.Millisecond, runtime.GC)
		got := execute(t, w, computerfs.Request{Script: "python3 -c '" + code + "'", Timeout: 300 * time.Millisecond})
		collection.Stop()
		if got.ExitCode != computerfs.StatusTimeout || time.Since(started) > 20*time.Second {
			t.Errorf("%s gave status %d after %v: %s", code, got.ExitCode, time.Since(started), got.Stderr)
		}
	}
}

func TestInterpretersShareTheLimitOnMemory(t *testing.T) {
	pythontest.Need(t)
	w := open(t, computerfs.Options{Limits: computerfs.Limits{MemoryBytes: 100 << 20}})
	const passed = "python3: exceeded the limit on memory (104857600 bytes)\n"
	expect(t, w, "python3 -c 'a = []\nwhile True: a.append(bytearray(9999))' 2>&1 | tail -1", passed)
	expect(t, w, "python3 -c 'bytes(200_000_000)' 2>&1 | tail -2", "MemoryError\n"+passed)
	expect(t, w, `python3 -c 'import os; a = bytes(50_000_000); os.system("python3 -c \"bytes(50_000_000)\"")' 2>&1 | tail -1`, passed)
	expect(t, w, `for i in 1 2 3; do python3 -c 'print(len(bytes(70_000_000)))'; done | uniq`, "70000000\n")
	expect(t, w, `echo 'import os; os.system("python3 again.py")' > again.py; python3 again.py 2>&1 | sort -u`, passed)
}

func TestACrashFailsThatCommandAlone(t *testing.T) {
	pythontest.Need(t)
	w := open(t, computerfs.Options{})
	for code, want := range map[string]string{
		"import os; os.abort()":                                 "it aborted\n134",
		"import ctypes; ctypes.c_int.from_address(2**31).value": "out of bounds memory access\n139",
		"import json; json.loads(\"[\" * 10**6)":                "stack overflow\n139",
	} {
		script := "python3 -c 'import fcntl; f = open(\"l\", \"w\"); fcntl.flock(f, fcntl.LOCK_EX); " + code + "' 2>&1; echo $?\n" +
			"flock -n l python3 -c 'print(1)'"
		expect(t, w, script, "python3: the interpreter crashed: "+want+"\n1\n")
	}
}

func TestUndoTakesBackWhatPythonAndItsChildrenWrote(t *testing.T) {
	pythontest.Need(t)
	pool := computerfs.NewPool(1)
	t.Cleanup(pool.Close)
	for _, options := range []computerfs.Options{{}, {Workers: pool}} {
		w := open(t, options)
		got := execute(t, w, computerfs.Request{
			Script: `python3 -c 'import os; open("a", "w").write(input()); os.system("cp a b")'; cat b`,
			Stdin:  strings.NewReader("given\n"),
		})
		if got.Stdout != "given" || got.ChangeCount != 2 {
			t.Fatalf("got %+v", got)
		}
		if _, err := w.Undo(t.Context(), got.ID, false); err != nil {
			t.Fatal(err)
		}
		expect(t, w, "ls", "")
	}
}
