package cgroup

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// janitorName tells this program that it has been started as a janitor.
	janitorName = "computerfs-janitor"
	// patience is how long a machine's processes may take to die, and its cgroups to get their first.
	patience = time.Minute
)

// orders say what a janitor removes.
type orders struct {
	Parents parents
	// Prefix starts the names of the owner's cgroups, and nobody else's.
	Prefix string
}

// janitor is this same program, waiting for the end of a pipe that only its owner holds.
type janitor struct {
	orders
	process *exec.Cmd
}

func init() {
	if len(os.Args) != 2 || os.Args[0] != janitorName {
		return
	}
	var given orders
	if json.Unmarshal([]byte(os.Args[1]), &given) != nil || !strings.HasPrefix(given.Prefix, namePrefix) {
		os.Exit(1)
	}
	signal.Ignore(unix.SIGHUP, unix.SIGINT, unix.SIGTERM) // it ends soon after its owner, whom they are meant for
	given.removeAbandoned()
	_, _ = io.Copy(io.Discard, os.Stdin) // any end is the owner's
	for deadline := time.Now().Add(patience); !given.carryOut() && time.Now().Before(deadline); {
		time.Sleep(10 * time.Millisecond)
	}
	os.Exit(0)
}

func startJanitor(found parents) (*janitor, error) {
	j := &janitor{orders: orders{found, fmt.Sprintf("%s%d-%.8s-", namePrefix, os.Getpid(), rand.Text())}}
	argument, err := json.Marshal(j.orders)
	if err != nil {
		return nil, err
	}
	j.process = exec.Command("/proc/self/exe")
	j.process.Args = []string{janitorName, string(argument)}
	j.process.Dir = "/"
	j.process.Env = []string{"GOMAXPROCS=1"}
	j.process.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // a kill of the owner's group must miss it
	if _, err := j.process.StdinPipe(); err != nil {           // it stays open until Wait
		return nil, err
	}
	return j, j.process.Start()
}

// dismiss does the janitor's work here, which is faster than waking it.
func (j *janitor) dismiss() {
	j.carryOut()
	_ = j.process.Process.Kill() // it may have been killed
	_ = j.process.Wait()         // it says only that
}

// carryOut reports whether all of the owner's cgroups have gone.
func (o orders) carryOut() (done bool) {
	done = true
	for _, parent := range o.Parents.dirs() {
		for _, name := range children(parent) {
			if strings.HasPrefix(name, o.Prefix) && removeMachine(filepath.Join(parent, name)) != nil {
				done = false
			}
		}
	}
	if done && o.Parents.Unified != "" {
		restore(o.Parents.Unified)
	}
	return done
}

// removeAbandoned clears up after owners that were killed together with their janitors.
func (o orders) removeAbandoned() {
	for _, parent := range o.Parents.dirs() {
		for _, name := range children(parent) {
			dir := filepath.Join(parent, name)
			if !strings.HasPrefix(name, namePrefix) {
				continue
			}
			if info, err := os.Stat(dir); err == nil && time.Since(info.ModTime()) > patience {
				_ = removeMachine(dir) // the kernel refuses while the machine runs
			}
		}
	}
}

func removeMachine(machine string) error {
	for _, dir := range []string{filepath.Join(machine, commandsName), machine} {
		if err := unix.Rmdir(dir); err != nil && !errors.Is(err, unix.ENOENT) {
			return err
		}
	}
	return nil
}

func children(dir string) (names []string) {
	entries, _ := os.ReadDir(dir) // one that has gone has none
	for _, entry := range entries {
		if entry.IsDir() {
			names = append(names, entry.Name())
		}
	}
	return names
}
