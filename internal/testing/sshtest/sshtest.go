// Package sshtest serves a test's own files through OpenSSH's sshd, on loopback.
package sshtest

import (
	"net"
	"os"
	"os/exec"
	"os/user"
	"strings"
	"sync"
	"testing"

	"github.com/computerfs/computerfs/internal/testing/storetest"
)

const sshd = "/usr/sbin/sshd"

// The server has two keys, and the client knows only the one that it would not choose.
const setUp = `set -e
for name in key stranger host; do ssh-keygen -q -N '' -t ed25519 -f $name; done
ssh-keygen -q -N '' -t ecdsa -f host2
printf '%s\n' "HostKey $PWD/host2" "HostKey $PWD/host" "AuthorizedKeysFile $PWD/key.pub" 'StrictModes no' \
  'UsePAM no' 'PasswordAuthentication no' 'PermitUserRC no' "SetEnv HOME=$PWD" "$1" > sshd_config
echo "$2 $(cat host.pub)" > known
git init -q --bare -b main empty.git`

// Server is a running sshd.
type Server struct {
	// Address is HOST:PORT. URL, with an absolute path after it, names a repository.
	Address, URL string
	// Repository is the URL of an empty repository.
	Repository string
	// Key is the file of a key that it takes, and KnownHosts a file that vouches for it.
	Key, KnownHosts string
}

// Start starts a server that lasts as long as the test, and keeps its files in dir. Among them is
// "stranger", a key that it does not take. setting is one more line of its configuration.
func Start(t testing.TB, dir, setting string) Server {
	t.Helper()
	storetest.NeedPrograms(t, sshd, "ssh-keygen", "git")
	_ = os.MkdirAll("/run/sshd", 0o755) // sshd needs it only as root
	me, err := user.Current()
	if err != nil {
		t.Fatal(err)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	var serving sync.WaitGroup
	t.Cleanup(func() {
		listener.Close()
		serving.Wait()
	})
	address := listener.Addr().String()
	prepare := exec.Command("bash", "-c", setUp, "bash", setting, strings.Replace(address, "127.0.0.1", "[127.0.0.1]", 1))
	prepare.Dir = dir
	if printed, err := prepare.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, printed)
	}
	serving.Go(func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			serving.Go(func() { serve(conn, dir) })
		}
	})
	url := "ssh://" + me.Username + "@" + address
	return Server{
		Address: address, URL: url, Repository: url + dir + "/empty.git", Key: dir + "/key", KnownHosts: dir + "/known",
	}
}

// serve gives a connection a process of its own. The client sees whatever goes wrong.
func serve(conn net.Conn, dir string) {
	socket, err := conn.(*net.TCPConn).File()
	conn.Close()
	if err != nil {
		return
	}
	defer socket.Close()
	server := exec.Command(sshd, "-i", "-q", "-f", dir+"/sshd_config")
	server.Stdin, server.Stdout = socket, socket
	_ = server.Run()
}

// Environ returns the variables that give computerfs and computerfsd the key.
func (s Server) Environ() []string {
	return []string{"COMPUTERFS_GIT_SSH_KEY=" + s.Key, "COMPUTERFS_GIT_KNOWN_HOSTS=" + s.KnownHosts}
}
