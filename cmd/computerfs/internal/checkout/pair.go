package checkout

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"github.com/computerfs/computerfs/internal/host/hostfile"
	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
	"github.com/computerfs/computerfs/sqlfs"
)

// pairSetting holds a pair's Root, a double slash, which a clean path never has, and its HostDir.
const pairSetting = "run.checkout"

// Pair is a checkout of the host, and the directory of a workspace that is its copy.
type Pair struct{ HostDir, Root string }

// PairOf returns the pair that a workspace has been run in, if any.
func PairOf(files *sqlfs.FS) (pair Pair, found bool) {
	text, _ := lowlevel.FS.Setting(files, pairSetting) // whatever is read next fails too
	root, host, found := strings.Cut(text, "//")
	return Pair{HostDir: "/" + host, Root: root}, found
}

// Join returns the workspace's pair, which it records at the first run. The copy is /workspace, unless
// `import` has already made one below that.
func Join(files *sqlfs.FS, hostDir string) (Pair, error) {
	pair, found := PairOf(files)
	if found && pair.HostDir != hostDir {
		return pair, fmt.Errorf("this workspace is for %s, and each checkout needs its own", pair.HostDir)
	}
	if found {
		return pair, nil
	}
	pair = Pair{HostDir: hostDir, Root: "/workspace"}
	name := filepath.Base(hostDir)
	below, err := files.Stat(path.Join(pair.Root, name))
	if err == nil && below.Mode.IsDir() && !hostfile.Exists(filepath.Join(hostDir, name)) {
		pair.Root = path.Join(pair.Root, name)
	}
	return pair, lowlevel.FS.SetSetting(files, pairSetting, pair.Root+"/"+hostDir)
}

// Own returns the workspace's name for a path of the host, if that is in the checkout. It need not exist.
func (p Pair) Own(name string) (own string, found bool) {
	if !filepath.IsAbs(name) {
		current, _ := Real(".")
		name = filepath.Join(cmp.Or(current, "/"), name)
	}
	rest, found := strings.CutPrefix(filepath.Clean(name)+"/", p.HostDir+"/")
	return path.Join(p.Root, rest), found
}
