package remote_test

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"strings"
	"sync"
	"testing"

	"github.com/computerfs/computerfs/gitops"
	"github.com/computerfs/computerfs/internal/testing/storetest"
)

// sshServer serves the host through OpenSSH's sshd, one process a connection. It returns an agent
// that has a key for it.
func (h host) sshServer(settings string) *agent {
	const sshd = "/usr/sbin/sshd"
	storetest.NeedPrograms(h.t, sshd, "ssh-keygen")
	_ = os.MkdirAll("/run/sshd", 0o755) // sshd needs it only as root
	me, err := user.Current()
	if err != nil {
		h.t.Fatal(err)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		h.t.Fatal(err)
	}
	name := strings.Replace(listener.Addr().String(), "127.0.0.1", "[127.0.0.1]", 1)
	// The server has two keys, and the client knows only the one that it would not choose.
	h.run(fmt.Sprintf(`for name in key stranger host; do ssh-keygen -q -N '' -t ed25519 -f $name; done
ssh-keygen -q -N '' -t ecdsa -f host2
printf '%%s\n' "HostKey $PWD/host2" "HostKey $PWD/host" "AuthorizedKeysFile $PWD/key.pub" 'StrictModes no' \
  'UsePAM no' 'PasswordAuthentication no' 'PermitUserRC no' "SetEnv HOME=$PWD" '%s' > sshd_config
echo "%s $(cat host.pub)" > known`, settings, name))
	var serving sync.WaitGroup
	h.t.Cleanup(func() { listener.Close(); serving.Wait() })
	serving.Go(func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			socket, _ := conn.(*net.TCPConn).File()
			conn.Close()
			server := exec.Command(sshd, "-i", "-q", "-f", h.dir+"/sshd_config")
			server.Stdin, server.Stdout = socket, socket
			serving.Go(func() { _ = server.Run(); socket.Close() })
		}
	})
	a := newAgent(h.t, "ssh://"+listener.Addr().String())
	a.url = "ssh://" + me.Username + "@" + listener.Addr().String() + h.dir + "/o.git"
	a.options.SSH = gitops.SSH{Key: []byte(h.run("cat key")), KnownHosts: []byte(h.run("cat known"))}
	return a
}

func TestSSHAgreesWithARealServer(t *testing.T) {
	t.Parallel()
	for name, settings := range map[string]string{"version 0": "", "version 2": "AcceptEnv GIT_PROTOCOL"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h := newHost(t)
			a := h.sshServer(settings)
			const state = "git rev-parse HEAD origin/main origin/side; git tag; cat f"
			equal(t, "clone", a.run("git clone -q $url; cd o; "+state), h.run("cd work; "+state))
			h.run("cd work; c 5; git tag -a old -m old HEAD~3; git push -q origin main --tags")
			equal(t, "pull", a.run("cd o; git pull -q; "+state), h.run("cd work; "+state))
			equal(t, "push", a.run("cd o; c 6; git push -q; "+state), h.run("cd work; git pull -q; "+state))
			a.fsck("o")
		})
	}
}

func TestSSHRefusesWhatTheOperatorHasNotVouchedFor(t *testing.T) {
	t.Parallel()
	h := newHost(t)
	a := h.sshServer("")
	given := a.options.SSH
	name, key, _ := strings.Cut(string(given.KnownHosts), " ")

	// The path reaches the server's shell, and must stay one word there.
	a.fails(`git ls-remote "${url%o.git}x'; touch `+h.dir+`/ran; '"`, "does not appear to be a git repository")
	a.fails("git init -q r; git -C r -c remote.o.url=$url -c remote.o.uploadpack='touch "+h.dir+"/ran' fetch o", "remote.o.uploadpack")
	h.run("test ! -e ran")
	a.fails("GIT_SSH_COMMAND='ssh -o StrictHostKeyChecking=no' git ls-remote $url", "GIT_SSH_COMMAND")

	a.options.SSH.KnownHosts = []byte(h.run("ssh-keygen -q -H -f known > /dev/null 2>&1; cat known"))
	a.run(`rest=${url#ssh://}; git ls-remote "[${rest%%/*}]:/${rest#*/}"`)
	for known, words := range map[string]string{
		"other.test " + key:                    "No host key is known",
		name + " " + h.run("cat stranger.pub"): "is not the one that is known",
		"* " + key + "@revoked * " + key:       "has been revoked",
	} {
		a.options.SSH.KnownHosts = []byte(known)
		a.fails("git ls-remote $url", words)
	}
	a.options.SSH = gitops.SSH{Key: []byte(h.run("cat stranger")), KnownHosts: given.KnownHosts}
	a.fails("git ls-remote $url", "Permission denied (publickey)")
	a.options.SSH, a.network = given, nil
	a.fails("git ls-remote $url", "--allow-host")
	a.options.SSH = gitops.SSH{}
	a.fails("git ls-remote $url", "COMPUTERFS_GIT_SSH_KEY")
}
