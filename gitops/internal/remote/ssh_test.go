package remote_test

import (
	"strings"
	"testing"

	"github.com/computerfs/computerfs/gitops"
	"github.com/computerfs/computerfs/internal/testing/sshtest"
)

// sshServer serves the host through sshd, and returns an agent that has a key for it.
func (h host) sshServer(setting string) *agent {
	server := sshtest.Start(h.t, h.dir, setting)
	a := newAgent(h.t, "ssh://"+server.Address)
	a.url = server.URL + h.dir + "/o.git"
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
