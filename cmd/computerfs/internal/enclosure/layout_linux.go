package enclosure

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/computerfs/computerfs/internal/host/namespace"
)

// sshIncludes has the files that the system's settings for ssh include.
const sshIncludes = "/etc/ssh/ssh_config.d"

func (l *layout) mount(device int) error {
	for _, dir := range l.ReadOnly {
		if err := makeReadOnly(string(dir)); err != nil {
			return fmt.Errorf("cannot make %s read-only: %w", dir, err)
		}
	}
	if err := l.placeSecret(); err != nil {
		return fmt.Errorf("cannot make %s: %w", l.SecretFile, err)
	}
	if os.Geteuid() != 0 {
		adoptFiles(sshIncludes)
	}
	return namespace.MountDevice(device, namespace.Mount{
		Source: string(l.Source), Dir: string(l.Dir), Subtype: l.Subtype,
		User: os.Geteuid(), Group: os.Getegid(), AllowOther: true,
	})
}

func (l *layout) placeSecret() error {
	name := string(l.SecretFile)
	if name == "" {
		return nil
	}
	if err := unix.Mount("tmpfs", filepath.Dir(name), "tmpfs", unix.MS_NOSUID|unix.MS_NODEV, "mode=700"); err != nil {
		return err
	}
	return os.WriteFile(name, l.Secret, 0o600)
}

func makeReadOnly(dir string) error {
	var stat unix.Statfs_t
	if err := errors.Join(unix.Mount(dir, dir, "", unix.MS_BIND|unix.MS_REC, ""), unix.Statfs(dir, &stat)); err != nil {
		return err
	}
	// A user namespace may not drop these.
	locked := uintptr(stat.Flags) & (unix.MS_NOSUID | unix.MS_NODEV | unix.MS_NOEXEC)
	return unix.Mount("", dir, "", unix.MS_REMOUNT|unix.MS_BIND|unix.MS_RDONLY|locked, "")
}

// adoptFiles shows copies of a directory's files in their place. In a user namespace root's files are
// nobody's, and ssh refuses to start if a file that it includes is neither root's nor the user's. If this
// fails, ssh is the one to say so.
func adoptFiles(dir string) {
	names, _ := filepath.Glob(dir + "/*")
	contents := map[string][]byte{}
	for _, name := range names {
		if content, err := os.ReadFile(name); err == nil {
			contents[name] = content
		}
	}
	if len(contents) == 0 || unix.Mount("tmpfs", dir, "tmpfs", unix.MS_NOSUID|unix.MS_NODEV, "mode=755") != nil {
		return
	}
	for name, content := range contents {
		_ = os.WriteFile(name, content, 0o444)
	}
}

// enter moves this process from the real directory to the mounted one, and sets the program's variables.
func (l *layout) enter() error {
	if err := os.Chdir(string(l.StartDir)); err != nil {
		return fmt.Errorf("cannot start in %s, in the workspace's copy of the checkout: %w (start in %s instead)",
			l.StartDir, errors.Unwrap(err), l.Dir)
	}
	for _, variable := range l.Variables {
		name, value, _ := strings.Cut(string(variable), "=")
		if err := os.Setenv(name, value); err != nil {
			return err
		}
	}
	return nil
}

// disconnect ends the mount's service, even if some other namespace has a copy of it. A process that
// could not be stopped then finds a dead mount, and not the real checkout: while it is in use, the mount stays.
func (l *layout) disconnect() {
	held, err := unix.Open(string(l.Dir), unix.O_PATH|unix.O_CLOEXEC, 0)
	if err == nil {
		_ = unix.Unmount(string(l.Dir), unix.MNT_FORCE) // it fails as busy, once it has done that
		_ = unix.Close(held)
	}
}
