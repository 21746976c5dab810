package linuxbackend_test

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/computerfs/computerfs/internal/testing/storetest"
	"github.com/computerfs/computerfs/linuxbackend"
)

func TestSeesNothingPrivate(t *testing.T) {
	t.Setenv("HOST_SECRET", "x")
	hostFile := filepath.Join(t.TempDir(), "file")
	must(t, os.WriteFile(hostFile, nil, 0o644))
	inheritable, err := syscall.Open(hostFile, syscall.O_RDONLY, 0)
	must(t, err)
	defer syscall.Close(inheritable)
	m := newMachine(t, linuxbackend.Config{})
	m.expect("ls -d "+hostFile+" /root /etc/shadow /etc/ssh /etc/maven/settings.xml /var /run 2>/dev/null; ls /home",
		"agent\n0")
	m.expect(`cat /proc/[0-9]*/environ 2>/dev/null | grep -ac HOST_SECRET; cd /proc/$$/fd; echo *`, "0\n0 1 2 3\n0")
	m.expect(`awk '/^Cap(Inh|Eff|Prm|Bnd|Amb)/ { print $2 }' /proc/self/status | uniq`, "0000000000000000\n0")
	m.expect(`for d in /usr /etc /dev /proc/sys/kernel/hostname /proc/pressure/io; do [ -w $d ] && echo $d; done; [ -t 0 ]`, "1")
	m.expect(`ls /proc/1/fd/3 /proc/1/root/ /proc/1/exe/ 2>/dev/null; unshare --user true 2>/dev/null || echo refused`,
		"refused\n0")
	m.expect(`awk '$5 == "/dev/null" { print substr($6, 1, 2) }' /proc/self/mountinfo; : > /dev/null`, "ro\n0")
}

func TestWorkspacesShareNothing(t *testing.T) {
	t.Parallel()
	first, second, marker := newMachine(t, linuxbackend.Config{}), newMachine(t, linuxbackend.Config{}), marker()
	first.leave("touch /tmp/a /dev/shm/a; sleep " + marker + " &")
	second.expect("ls /tmp/a /dev/shm/a 2>/dev/null; cat /proc/[0-9]*/comm | grep -c sleep", "0\n1")
}

func TestWorkspaceLinkDoesNotLeadToTheHost(t *testing.T) {
	t.Parallel()
	hostDir := t.TempDir()
	must(t, os.WriteFile(hostDir+"/file", nil, 0o644))
	m := newMachine(t, linuxbackend.Config{ReadOnlyBinds: []string{hostDir + "/file:/opt/file"}})
	must(t, m.files.RemoveAll("/tmp"))
	for _, name := range []string{"/tmp", "/opt", "/etc", "/proc"} {
		must(t, m.files.Symlink(hostDir, name))
	}
	m.expect("[ -e /tmp/file ] || [ -e /etc/file ] || ls /opt /proc/self/comm", "/proc/self/comm\n\n/opt:\nfile\n0")
}

func TestNetworkOnlyWhenAsked(t *testing.T) {
	t.Parallel()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer listener.Close()
	script := fmt.Sprintf("(: > /dev/tcp/127.0.0.1/%d) 2>/dev/null", listener.Addr().(*net.TCPAddr).Port)
	newMachine(t, linuxbackend.Config{}).expect(script, "1")
	newMachine(t, linuxbackend.Config{Network: true}).expect(script, "0")
}

func TestBindsAreReadOnlyAndLeaveNoTrace(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	must(t, os.WriteFile(dir+"/file", []byte("text\n"), 0o644))
	m := newMachine(t, linuxbackend.Config{ReadOnlyBinds: []string{
		dir, dir + ":/opt/tools", dir + "/file:/tmp/a/b", dir + "/file:/etc/pip.conf", dir + ":/workspace/data",
	}})
	m.expect("cat "+dir+"/file /opt/tools/file /tmp/a/b /etc/pip.conf; touch /opt/tools/new /opt/new 2>/dev/null",
		"text\ntext\ntext\ntext\n1")
	m.expect("touch a z; ls -R", ".:\na\ndata\nz\n\n./data:\nfile\n0")
	if entries, err := m.files.ReadDir("/tmp"); len(entries) > 0 || err != nil {
		t.Errorf("/tmp has %v, %v", entries, err)
	}
}

func TestTheSystemOutlivesChangesToTheWorkspacesOwnRoot(t *testing.T) {
	t.Parallel()
	m := newMachine(t, linuxbackend.Config{})
	m.expect("rm /bin 2>/dev/null; mv /lib /x 2>/dev/null; touch /new; ls /new", "/new\n0")
	must(t, m.files.RemoveAll("/usr"))
	must(t, m.files.MkdirAll("/etc/own", 0o755))
	for n := range 5000 { // so many at once that the mount drops all its caches
		must(t, m.files.Batched().WriteFile(fmt.Sprint("/tmp/", n), nil, 0o644))
	}
	must(t, m.files.Publish())
	m.expect("ls /etc/passwd; ls / | grep -c '^etc$'", "/etc/passwd\n1\n0")
}

func TestAnImageTakesThePlaceOfTheHostsSystem(t *testing.T) {
	t.Parallel()
	storetest.NeedPrograms(t, "ldd")
	image := t.TempDir()
	output, err := exec.Command("bash", "-ec", `mkdir -p "$0"/{bin,etc,opt/app,var/private}; cp /bin/bash "$0/bin"
		cp --parents $(ldd /bin/bash | grep -o '/[^ ]*') "$0"; cd "$0"
		echo image > opt/app/release; ln -s /opt/app/release etc/os-release; echo own > etc/app.conf
		ln -s /etc/shadow etc/link`, image).CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	m := newMachine(t, linuxbackend.Config{RootFS: image})
	m.expect(`echo $(</etc/os-release) $(</etc/app.conf) /bin/* ~ > a; [ -e /etc/link ] || [ -e /var ] || [ -w /opt/app ]`, "1")
	if content, _ := m.files.ReadFile("a"); string(content) != "image own /bin/bash /home/agent\n" {
		t.Errorf("got %q", content)
	}
}

func TestFailureToStartNamesItsCause(t *testing.T) {
	t.Parallel()
	for words, config := range map[string]linuxbackend.Config{
		"--ro-bind":              {ReadOnlyBinds: []string{t.TempDir() + "/missing"}},
		"needs an existing path": {ReadOnlyBinds: []string{t.TempDir() + ":/usr/no/such/place"}},
		"it has no /bin":         {RootFS: t.TempDir()},
	} {
		if err := newMachine(t, config).Check(t.Context()); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("got %v, want %q", err, words)
		}
	}
	m := newMachine(t, linuxbackend.Config{})
	_, err := m.Run(t.Context(), linuxbackend.Call{FS: m.files, Environ: []string{"A=\x00B=c"}})
	if err == nil || !strings.Contains(err.Error(), "NUL") {
		t.Errorf("got %v", err)
	}
}
