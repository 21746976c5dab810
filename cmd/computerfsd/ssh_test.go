package main

import (
	"testing"

	"github.com/computerfs/computerfs/internal/testing/sshtest"
)

func TestAScriptPushesOverSSHWithAKeyThatItCannotSee(t *testing.T) {
	t.Parallel()
	server := sshtest.Start(t, t.TempDir(), "")
	p := start(t, server.Environ(), "--allow-host", server.Address)
	p.wantOutput("a", `git init -q -b main; git -c user.name=A -c user.email=a@example.com commit -q --allow-empty -m one
git push -q `+server.Repository+` main; git clone -q `+server.Repository+` copy; git -C copy log --format=%s
env | grep SSH; cat `+server.Key+` 2>/dev/null; true`, "one\n")
}
