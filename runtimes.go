package computerfs

import (
	"context"
	"fmt"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/host/runtimes"
	"github.com/computerfs/computerfs/shellbackend"
	"github.com/computerfs/computerfs/sqlfs"
)

// Runtimes is the host's folder of interpreters for the embedded shell, which all workspaces share.
// The only one is "python". The zero value is the user's folder.
type Runtimes struct {
	// Dir is by default $COMPUTERFS_RUNTIMES, or else computerfs/runtimes in the user's cache directory.
	// It holds native code, so it must be where no script can write.
	Dir string
	// Progress, if it is set, is told of each step of an installation.
	Progress func(step string)
}

// Runtime is an installed interpreter.
type Runtime struct {
	Name    string `json:"name"`
	Version string `json:"version"`
	Path    string `json:"path"`
	Bytes   int64  `json:"bytes"`
	// Ready is false if it must be installed again for this version of computerfs.
	Ready bool `json:"ready"`
}

const pythonRuntime = "python"

func checkRuntimeName(name string) error {
	if name != pythonRuntime {
		return fmt.Errorf("there is no runtime %q: the only one is %s", name, pythonRuntime)
	}
	return nil
}

func (r Runtimes) progress(step string) {
	if r.Progress != nil {
		r.Progress(step)
	}
}

// Path returns the folder's absolute path, or "" if the user has no cache directory.
func (r Runtimes) Path() string { return string(runtimes.Find(r.Dir)) }

// Install prepares a runtime from the file of its package, and reports whether there was anything to do.
// With no file it uses the one from last time, or runs npm to get it. It may be interrupted, or run
// twice at once.
func (r Runtimes) Install(ctx context.Context, name, tarball string) (prepared bool, err error) {
	if err := checkRuntimeName(name); err != nil {
		return false, err
	}
	installer := runtimes.Installer{Tarball: tarball, Progress: r.progress, Shell: runToPrepare}
	return runtimes.Find(r.Dir).Install(ctx, installer)
}

func runToPrepare(ctx context.Context, files *sqlfs.FS, script string, commands []command.Command) error {
	var output strings.Builder
	config := shellbackend.Config{FS: files, Commands: commands, Stdout: &output, Stderr: &output}
	status, err := shellbackend.Run(ctx, script, config)
	if err == nil && status != 0 {
		err = fmt.Errorf("the interpreter ended with status %d\n%s", status, strings.TrimSpace(output.String()))
	}
	return err
}

// List returns the runtimes that are installed.
func (r Runtimes) List() ([]Runtime, error) {
	found, err := runtimes.Find(r.Dir).Describe()
	if found == nil || err != nil {
		return []Runtime{}, err
	}
	return []Runtime{{pythonRuntime, found.Version, found.Path, found.Bytes, found.Ready}}, nil
}

// Remove deletes a runtime, and reports whether it was installed.
func (r Runtimes) Remove(ctx context.Context, name string) (removed bool, err error) {
	if err := checkRuntimeName(name); err != nil {
		return false, err
	}
	return runtimes.Find(r.Dir).Remove(ctx, r.progress)
}
