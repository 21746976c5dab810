// Package checkout finds the checkout around a directory, and the workspace that `run` keeps for it.
package checkout

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/computerfs/computerfs/internal/host/hostfile"
	"github.com/computerfs/computerfs/internal/pure/pathname"
)

// Checkout is a directory of the host, with no symlink in its path.
type Checkout struct {
	Dir string
	// State is its own directory in the user's state directory. It may not exist.
	State string
}

// Workspace returns the path of the checkout's own workspace.
func (c Checkout) Workspace() string { return filepath.Join(c.State, "workspace.db") }

// HasWorkspace reports whether that exists.
func (c Checkout) HasWorkspace() bool { return hostfile.Exists(c.Workspace()) }

// Holds reports whether an absolute path is the checkout, or lies in it.
func (c Checkout) Holds(name string) bool { return pathname.IsWithin(name, c.Dir) }

// Choose returns the checkout to run a program in, from a directory in it. That is the nearest that has a
// workspace or a .git, and with neither the directory itself. A repository of the whole home does not count.
func Choose(dir string) (Checkout, error) {
	all, err := around(dir)
	if err != nil {
		return Checkout{}, err
	}
	home, _ := Real(os.Getenv("HOME")) // with none, no directory holds it
	for _, found := range all {
		if found.Holds(home) || found.Holds(found.State) {
			break
		}
		if found.HasWorkspace() || hostfile.Exists(filepath.Join(found.Dir, ".git")) {
			return found, nil
		}
	}
	return all[0], nil
}

// Find returns the nearest checkout around a directory that has a workspace.
func Find(dir string) (Checkout, bool) {
	all, _ := around(dir) // then it has none
	for _, found := range all {
		if found.HasWorkspace() {
			return found, true
		}
	}
	return Checkout{}, false
}

// around returns a directory and those above it, the nearest first.
func around(dir string) (all []Checkout, err error) {
	states, err := statesDir()
	if err != nil {
		return nil, err
	}
	dir, err = Real(dir)
	if err != nil {
		return nil, err
	}
	for {
		// The name is for whoever looks there, and the hash tells checkouts apart.
		sum := sha256.Sum256([]byte(dir))
		name := fmt.Sprintf("%.40s-%x", strings.Trim(filepath.Base(dir), "./"), sum[:6])
		all = append(all, Checkout{Dir: dir, State: filepath.Join(states, name)})
		if dir == "/" {
			return all, nil
		}
		dir = filepath.Dir(dir)
	}
}

func statesDir() (string, error) {
	state := os.Getenv("XDG_STATE_HOME")
	if !filepath.IsAbs(state) {
		state = filepath.Join(os.Getenv("HOME"), ".local", "state")
	}
	if !filepath.IsAbs(state) {
		return "", errors.New("there is no state directory: set HOME or XDG_STATE_HOME")
	}
	return filepath.Join(state, "computerfs", "checkouts"), nil
}

// Real returns an absolute path with no symlink.
func Real(name string) (string, error) {
	if name == "" {
		return "", errors.New("the name of a directory is empty")
	}
	name, err := filepath.Abs(name)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(name)
}
