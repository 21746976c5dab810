package e2e

import (
	"strings"
	"testing"

	"github.com/computerfs/computerfs/internal/testing/sshtest"
)

func TestSSHNeedsAGrantUnlessTheOperatorTypedTheURL(t *testing.T) {
	t.Parallel()
	server, w := sshtest.Start(t, t.TempDir(), ""), newWorkspace(t)
	withKey := func(args ...string) (string, error) {
		cmd := w.command(args...)
		cmd.Env = append(cmd.Env, server.Environ()...)
		return try(cmd)
	}
	_, err := withKey("git", "clone", server.Repository, ".")
	must(t, err)
	w.exec("git -c user.name=A -c user.email=a@example.com commit -q --allow-empty -m one")

	const push = "git push -q origin HEAD:main"
	if _, err := withKey("exec", push); err == nil || !strings.Contains(err.Error(), "--allow-host") {
		t.Errorf("a push with no grant gave %v", err)
	}
	printed, err := withKey("exec", "--allow-host", server.Address, push+" && ! env | grep SSH && ! test -e "+server.Key)
	if err != nil {
		t.Errorf("%v\n%s", err, printed)
	}
	if listed, err := withKey("git", "ls-remote", "origin"); !strings.Contains(listed, "refs/heads/main") {
		t.Errorf("the operator's ls-remote gave %q, %v", listed, err)
	}
}
