package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/computerfs/computerfs/internal/testing/storetest"
)

const nobody = 65534

// asNobody returns a directory that an ordinary user owns, and a way to run that user's scripts in it.
func asNobody(t *testing.T) (string, func(script string) *exec.Cmd) {
	if os.Geteuid() != 0 {
		storetest.Lacks(t, "root, to act as another user")
	}
	home, err := os.MkdirTemp(filepath.Dir(binary), "home-")
	must(t, err)
	must(t, os.Chown(home, nobody, nobody))
	t.Cleanup(func() { removeMountsBelow(home) })
	return home, func(script string) *exec.Cmd {
		cmd := hostShell(t, home, "set -e; PATH+=:"+filepath.Dir(binary)+"; "+script)
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
		return cmd
	}
}

func TestOrdinaryUserMountsOrIsToldWhyNot(t *testing.T) {
	t.Parallel()
	storetest.NeedPrograms(t, "fusermount3")
	_, shell := asNobody(t)
	if _, err := try(shell("test -w /dev/fuse")); err != nil {
		t.Log("/dev/fuse is closed to ordinary users: only the refusal is tested")
		_, err := try(shell("computerfs mount --daemon files"))
		if err == nil || !strings.Contains(err.Error(), "/dev/fuse") {
			t.Fatalf("want an error that names /dev/fuse, got %v", err)
		}
		return
	}
	got := output(t, shell(`computerfs mount --daemon files; echo hi > files/a; stat -c %u files/a
		computerfs unmount files; computerfs exec 'cat a'`))
	if got != "65534\nhi\n" {
		t.Errorf("got %q", got)
	}
}

func TestOrdinaryUserCopiesReadOnlyTreesBothWays(t *testing.T) {
	t.Parallel()
	_, shell := asNobody(t)
	got := output(t, shell(`mkdir -p in/d; echo hi > in/d/a; chmod -R a-w in; computerfs import in >/dev/null
		(computerfs export in out; computerfs export in out) >/dev/null; stat -c '%u %a' out/d out/d/a; computerfs check`))
	if got != "65534 555\n65534 444\nok\n" {
		t.Errorf("got %q", got)
	}
}

func TestAllowOtherLetsUsersInAsPermissionsSay(t *testing.T) {
	t.Parallel()
	storetest.NeedFUSE(t)
	home, shell := asNobody(t)
	w := newWorkspace(t)
	w.exec("echo open > open; echo secret > secret; chmod 600 secret")
	for dir, flag := range map[string]string{"private": "--allow-other=false", "shared": "--allow-other"} {
		w.run("mount", "--daemon", flag, filepath.Join(home, dir))
		defer w.run("unmount", filepath.Join(home, dir))
	}
	got, err := try(shell("cat private/open shared/secret shared/open"))
	if got != "open\n" || err == nil || strings.Count(err.Error(), "Permission denied") != 2 {
		t.Errorf("got %q, %v", got, err)
	}
}
