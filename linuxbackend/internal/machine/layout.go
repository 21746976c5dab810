package machine

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/internal/pure/pathname"
	"github.com/computerfs/computerfs/internal/wiring"
	"github.com/computerfs/computerfs/linuxbackend/internal/link"
)

const home = "/home/agent"

// systemDirs are taken from the host.
var systemDirs = []string{"usr", "bin", "sbin", "lib", "lib32", "lib64", "libx32"}

// notFromImage are the names at the top of an image that the machine has its own of.
var notFromImage = []string{"workspace", "tmp", "home", "root", "run", "var", "etc", "dev", "proc", "sys"}

// publicEtc lists what programs need from the host's /etc. The rest may be private, as Maven's
// settings.xml and the keys under pki are.
var publicEtc = []string{
	"alternatives", "ld.so.cache", "ld.so.conf", "ld.so.conf.d", "os-release", "debian_version", "redhat-release",
	"ssl/certs", "ssl/cert.pem", "ssl/openssl.cnf", "ca-certificates",
	"pki/ca-trust", "pki/java", "pki/tls/certs", "pki/tls/cert.pem", "pki/tls/openssl.cnf", "pki/tls/openssl.d",
	"crypto-policies", "maven/m2.conf", "maven/logging", "m2.conf",
	"protocols", "services", "mime.types", "magic", "terminfo", "fonts", "java", "java-*", "python3*", "perl",
}

// layout is what the machine has beside the workspace's files.
type layout struct {
	link.Layout
	// fixed holds the mount points and links that the workspace's mount shows, and does not store.
	fixed []wiring.FixedName
}

func planLayout(config Config) (*layout, error) {
	l := &layout{Layout: link.Layout{OwnNetwork: !config.Network, EtcLinks: map[string]string{}}}
	for _, dir := range []string{"/proc", "/dev", "/etc"} {
		l.fixed = append(l.fixed, wiring.FixedName{Path: dir, IsDir: true})
	}
	l.addOwnEtc(config.Network)
	if config.RootFS == "" {
		l.addHostSystem()
	} else if err := l.addImage(config.RootFS); err != nil {
		return nil, fmt.Errorf("--rootfs %s: %w", config.RootFS, err)
	}
	for _, bind := range config.ReadOnlyBinds {
		if err := l.addUserBind(bind); err != nil {
			return nil, fmt.Errorf("--ro-bind %s: %w", bind, err)
		}
	}
	return l, nil
}

func (l *layout) addOwnEtc(hostNetwork bool) {
	l.EtcFiles = map[string][]byte{
		"passwd": fmt.Appendf(nil, "agent:x:%d:%[1]d::%s:/bin/bash\nnobody:x:65534:65534::/:/bin/false\n",
			link.UserID, home),
		"group":         fmt.Appendf(nil, "agent:x:%d:\nnogroup:x:65534:\n", link.UserID),
		"hostname":      []byte(link.Hostname + "\n"),
		"hosts":         []byte("127.0.0.1 localhost " + link.Hostname + "\n::1 localhost\n"),
		"nsswitch.conf": []byte("passwd: files\ngroup: files\nhosts: files dns\n"),
		"resolv.conf":   nil,
	}
	if hostNetwork {
		l.EtcFiles["resolv.conf"], _ = os.ReadFile("/etc/resolv.conf") // a host may have none
	}
	l.EtcLinks["gitconfig"] = link.GitConfigPath
	l.EtcLinks["mtab"] = "/proc/self/mounts"
}

func (l *layout) addHostSystem() {
	for _, name := range systemDirs {
		l.addTop("/", name)
	}
	for _, pattern := range publicEtc {
		matches, _ := filepath.Glob("/etc/" + pattern) // the patterns are well formed
		for _, name := range matches {
			if info, err := os.Stat(name); err == nil {
				l.Binds = append(l.Binds, link.Bind{Source: name, Target: name, IsDir: info.IsDir()})
			}
		}
	}
}

// addTop shows a name at the top of a system, if it is a directory or a link.
func (l *layout) addTop(root, name string) {
	source := filepath.Join(root, name)
	if target, err := os.Readlink(source); err == nil {
		l.fixed = append(l.fixed, wiring.FixedName{Path: "/" + name, Target: target})
	} else if info, err := os.Stat(source); err == nil && info.IsDir() {
		l.addBind(link.Bind{Source: source, Target: "/" + name, IsDir: true})
	}
}

// addImage follows none of the image's links here, where they would lead to the host's files.
func (l *layout) addImage(root string) error {
	root, err := filepath.Abs(root)
	if err != nil {
		return err
	}
	entries, err := os.ReadDir(root)
	if err != nil {
		return errors.Unwrap(err)
	}
	if !slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == "bin" }) {
		return errors.New("it has no /bin: give the top of an unpacked image that has bash")
	}
	for _, entry := range entries {
		if !slices.Contains(notFromImage, entry.Name()) {
			l.addTop(root, entry.Name())
		}
	}
	etc := filepath.Join(root, "etc")
	if info, err := os.Lstat(etc); err != nil || !info.IsDir() {
		return nil
	}
	entries, err = os.ReadDir(etc)
	for _, entry := range entries {
		l.addImageEtc(etc, entry)
	}
	return err
}

func (l *layout) addImageEtc(etc string, entry fs.DirEntry) {
	name := entry.Name()
	if _, own := l.EtcFiles[name]; own || l.EtcLinks[name] != "" {
		return
	}
	source := filepath.Join(etc, name)
	if target, err := os.Readlink(source); err == nil {
		l.EtcLinks[name] = target
	} else if entry.IsDir() || entry.Type().IsRegular() {
		l.Binds = append(l.Binds, link.Bind{Source: source, Target: "/etc/" + name, IsDir: entry.IsDir()})
	}
}

func (l *layout) addUserBind(bind string) error {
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
	if name, inEtc := strings.CutPrefix(target, "/etc/"); inEtc {
		top, _, _ := strings.Cut(name, "/")
		delete(l.EtcLinks, top)
	}
	l.addBind(link.Bind{Source: source, Target: l.throughLinks(target), IsDir: info.IsDir()})
	return nil
}

// throughLinks gives a path below a link of the system's, such as /bin, its real name.
func (l *layout) throughLinks(name string) string {
	for _, fixed := range l.fixed {
		if rest, below := strings.CutPrefix(name+"/", fixed.Path+"/"); below && fixed.Target != "" {
			return path.Join("/", fixed.Target, rest)
		}
	}
	return name
}

// addBind also gives the bind a mount point, unless it lies in an earlier one.
func (l *layout) addBind(bind link.Bind) {
	l.Binds = append(l.Binds, bind)
	covered := slices.ContainsFunc(l.fixed, func(fixed wiring.FixedName) bool {
		return pathname.IsWithin(bind.Target, fixed.Path)
	})
	if !covered {
		l.fixed = append(l.fixed, wiring.FixedName{Path: bind.Target, IsDir: bind.IsDir})
	}
}
