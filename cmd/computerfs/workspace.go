package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/computerfs/computerfs"
	"github.com/computerfs/computerfs/cmd/computerfs/internal/checkout"
	"github.com/computerfs/computerfs/mount"
)

const defaultWorkspace = "workspace.db"

// workspaceFlag finds and opens the workspace that a command is about.
type workspaceFlag struct{ path string }

// named returns the workspace that the user has chosen, or "".
func (f *workspaceFlag) named() string { return cmp.Or(f.path, os.Getenv("COMPUTERFS_WORKSPACE")) }

func (f *workspaceFlag) locate() string {
	if path := f.named(); path != "" {
		return path
	}
	if mounted, ok := mount.Locate("."); ok {
		return mounted.Source
	}
	if _, err := os.Lstat(defaultWorkspace); err == nil {
		return defaultWorkspace
	}
	if around, ok := checkout.Find("."); ok {
		return around.Workspace()
	}
	return defaultWorkspace
}

func (f *workspaceFlag) open(options computerfs.Options) (*computerfs.Workspace, error) {
	path := f.locate()
	buckets := computerfs.BucketAccessFromEnv()
	buckets.Endpoint = cmp.Or(options.Buckets.Endpoint, buckets.Endpoint)
	options.Warn, options.Buckets = warn, buckets
	credentials, err := computerfs.GitCredentialsFromEnv()
	if err != nil {
		return nil, err
	}
	options.GitCredentials = credentials
	if options.GitSSH, err = computerfs.GitSSHFromEnv(); err != nil {
		return nil, err
	}
	workspace, err := computerfs.Open(path, &options)
	switch {
	case errors.Is(err, fs.ErrNotExist) && options.MustExist:
		return nil, fmt.Errorf("the workspace %s does not exist: name one with -w, or make it with computerfs init", path)
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("%s (make the workspace's directory first)", describe(err))
	case errors.Is(err, syscall.EISDIR):
		return nil, fmt.Errorf("%s (a workspace is a file, such as %s)", describe(err), filepath.Join(path, defaultWorkspace))
	case err == nil && workspace.Created() && isTerminal(os.Stderr):
		warn("created the workspace " + path)
	}
	return workspace, err
}

// with runs use on the workspace, which it creates unless the options say that it must exist.
func (f *workspaceFlag) with(options computerfs.Options, use func(*computerfs.Workspace) error) error {
	workspace, err := f.open(options)
	if err != nil {
		return err
	}
	err = use(workspace)
	return cmp.Or(workspace.Close(), err)
}

// withExisting is with for a command that has no use for a new workspace.
func (f *workspaceFlag) withExisting(use func(*computerfs.Workspace) error) error {
	return f.with(computerfs.Options{MustExist: true}, use)
}
