package linuxbackend

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/computerfs/computerfs/sqlfs"
)

const (
	home       = "/home/agent"
	hostname   = "computerfs"
	userID     = "1000"
	systemPath = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
)

var systemDirs = []string{"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32"}

// publicEtc lists what programs need from /etc. The rest may be private.
var publicEtc = []string{
	"alternatives", "ld.so.cache", "ld.so.conf", "ld.so.conf.d", "os-release", "debian_version",
	"ssl/certs", "ssl/cert.pem", "ssl/openssl.cnf", "ca-certificates", "pki/ca-trust", "pki/tls/certs",
	"protocols", "services", "mime.types", "terminfo", "fonts", "java-*", "python3*",
}

// layout is what bubblewrap is told to build.
type layout struct {
	view      *sqlfs.FS
	arguments []string
	// etcTexts holds the files that bubblewrap reads from firstEtcDescriptor on.
	etcTexts []string
	// links holds the arguments that copy the workspace's topmost symbolic links.
	links []string
	// shared lists the workspace's directories that the sandbox has.
	shared []string
	// points lists the mount points that were made in the workspace.
	points []string
}

// planLayout returns a layout even with an error, since it may have points to remove.
func planLayout(config Config) (*layout, error) {
	l := &layout{view: config.FS}
	l.add("--unshare-all", "--unshare-user", "--uid", userID, "--gid", userID, "--cap-drop", "ALL",
		"--hostname", hostname, "--new-session", "--die-with-parent", "--as-pid-1", "--proc", "/proc", "--dev", "/dev")
	l.addSystem(config.Network)
	if err := l.addWorkspace(); err != nil {
		return l, err
	}
	for _, bind := range config.ReadOnlyBinds {
		if err := l.addBind(bind); err != nil {
			return l, fmt.Errorf("--ro-bind %s: %w", bind, err)
		}
	}
	// Links come last, so that bubblewrap follows none while it can see the host.
	l.add(l.links...)
	// A write anywhere else would be lost without a word.
	l.add("--remount-ro", "/")
	return l, l.addProcess(config)
}

func (l *layout) add(arguments ...string) { l.arguments = append(l.arguments, arguments...) }

func (l *layout) addSystem(network bool) {
	for _, dir := range systemDirs {
		if target, err := os.Readlink(dir); err == nil {
			l.add("--symlink", target, dir)
		} else {
			l.add("--ro-bind-try", dir, dir)
		}
	}
	for _, pattern := range publicEtc {
		matches, _ := filepath.Glob("/etc/" + pattern) // the patterns are well formed
		for _, name := range matches {
			l.add("--ro-bind-try", name, name)
		}
	}
	if network {
		l.add("--share-net", "--ro-bind-try", "/etc/resolv.conf", "/etc/resolv.conf")
	}
	l.addEtc("passwd", "agent:x:"+userID+":"+userID+"::"+home+":/bin/bash\nnobody:x:65534:65534::/:/bin/false\n")
	l.addEtc("group", "agent:x:"+userID+":\nnogroup:x:65534:\n")
	l.addEtc("hosts", "127.0.0.1 localhost "+hostname+"\n::1 localhost\n")
	l.addEtc("nsswitch.conf", "passwd: files\ngroup: files\nhosts: files dns\n")
}

func (l *layout) addEtc(name, text string) {
	l.add("--file", fmt.Sprint(firstEtcDescriptor+len(l.etcTexts)), "/etc/"+name)
	l.etcTexts = append(l.etcTexts, text)
}

// addWorkspace shows what the workspace has in / and /home, but for names that are the system's.
// /home itself is not shared, so that a bind of a host user's directory leaves no trace there.
func (l *layout) addWorkspace() error {
	reserved := append([]string{"/dev", "/etc", "/proc", "/home"}, systemDirs...)
	for _, dir := range []string{"/", "/home"} {
		if attr, err := l.view.Lstat(dir); err != nil || !attr.Mode.IsDir() {
			continue
		}
		entries, err := l.view.ReadDir(dir)
		if err != nil {
			return err
		}
		for _, entry := range entries {
			switch name := path.Join(dir, entry.Name); {
			case slices.Contains(reserved, name):
			case entry.Mode.IsSymlink():
				target, err := l.view.Readlink(name)
				if err != nil {
					return err
				}
				l.links = append(l.links, "--symlink", target, name)
			case entry.Mode.IsDir(), entry.Mode.IsRegular():
				l.add("--bind", staging+name, name)
				l.shared = append(l.shared, name)
			}
		}
	}
	return nil
}

func (l *layout) addBind(bind string) error {
	source, target, renamed := strings.Cut(bind, ":/")
	source, err := filepath.Abs(source)
	if err != nil {
		return err
	}
	target = path.Clean("/" + target)
	if !renamed {
		target = source
	}
	info, err := os.Stat(source)
	if err != nil {
		return errors.Unwrap(err)
	}
	if target == "/" {
		return errors.New("it would hide the workspace")
	}
	l.add("--ro-bind", source, target)
	if slices.ContainsFunc(l.shared, func(dir string) bool { return strings.HasPrefix(target, dir+"/") }) {
		return l.makePoint(target, info.IsDir())
	}
	return nil
}

// makePoint makes a missing mount point in the workspace, before bubblewrap would, to remove it after.
func (l *layout) makePoint(name string, isDir bool) error {
	if _, err := l.view.Lstat(name); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	err := l.makePoint(path.Dir(name), true)
	if err == nil && isDir {
		err = l.view.Mkdir(name, 0o755)
	} else if err == nil {
		err = l.view.WriteFile(name, nil, 0o644)
	}
	if err == nil {
		l.points = append(l.points, name)
	}
	return err
}

// removePoints removes the mount points that the script has put nothing beside.
func (l *layout) removePoints() (err error) {
	for _, name := range slices.Backward(l.points) {
		if failed := l.view.Remove(name); !errors.Is(failed, fs.ErrNotExist) && !errors.Is(failed, syscall.ENOTEMPTY) {
			err = errors.Join(err, failed)
		}
	}
	return err
}

func (l *layout) addProcess(config Config) error {
	dir, err := l.view.RealPath(".", sqlfs.MissingNone)
	if err != nil {
		return err
	}
	l.add("--chdir", dir, "--clearenv")
	defaults := []string{"HOME=" + home, "USER=agent", "LOGNAME=agent", "SHELL=/bin/bash", "LANG=C.UTF-8",
		"PATH=" + systemPath + ":/usr/local/go/bin"}
	for _, pair := range append(defaults, config.Environ...) {
		name, value, found := strings.Cut(pair, "=")
		if !found || name == "" || strings.ContainsRune(pair, 0) {
			return fmt.Errorf("the variable %q is not NAME=value, or holds a NUL byte", name)
		}
		l.add("--setenv", name, value)
	}
	return nil
}
