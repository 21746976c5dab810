package side

import (
	"crypto/rand"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
)

// janitorScript waits for the end of its input, which comes when our process dies. Then
// it removes the file that the last line names, and the private directory that is its argument.
const janitorScript = `
while IFS= read -r line; do last=$line; done
command -p rm -f -- "$(printf %b "$last")"
command -p rm -rf -- "$1"`

var janitorEscapes = strings.NewReplacer(`\`, `\\`, "\n", `\n`)

// janitor is a process that outlives this one, to remove its temporary file. It is the host's
// shell, which starts in a millisecond and is spared when every computerfs is killed by name.
// A nil janitor does nothing.
type janitor struct {
	process *exec.Cmd
	input   io.Writer
	watched string
}

// startJanitor returns nil on a host with no shell, where an export must still work.
func startJanitor(dir string) *janitor {
	process := exec.Command("/bin/sh", "-c", janitorScript, "janitor", dir)
	process.Env = []string{"LC_ALL=C"}
	// It prints nothing, but whoever reads our stderr to its end then waits for it too.
	process.Stdout = os.Stderr
	// A signal to our process group must not reach it.
	process.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	input, err := process.StdinPipe()
	if err != nil || process.Start() != nil {
		return nil
	}
	return &janitor{process: process, input: input}
}

// watch names the file to remove, in the place of the one before. It comes before the file is made.
func (j *janitor) watch(path string) {
	if j == nil || j.watched == path {
		return
	}
	j.watched = path
	_, _ = io.WriteString(j.input, janitorEscapes.Replace(path)+"\n") // the export can do without it
}

// dismiss ends a janitor that has nothing to remove.
func (j *janitor) dismiss() {
	if j == nil {
		return
	}
	_ = j.process.Process.Kill() // it may have ended
	_ = j.process.Wait()         // it reports the kill
}

// PrivateDir makes a temporary directory, which goes at remove or when the process dies.
func PrivateDir() (dir string, remove func(), err error) {
	dir = filepath.Join(os.TempDir(), "computerfs-import-"+rand.Text()[:12])
	cleaner := startJanitor(dir)
	if err := os.Mkdir(dir, 0o700); err != nil {
		cleaner.dismiss()
		return "", nil, err
	}
	return dir, func() {
		_ = os.RemoveAll(dir) // the work is done, and the system clears this place in time
		cleaner.dismiss()
	}, nil
}
