package transfer

import (
	"context"
	"fmt"
	"io/fs"
	"path/filepath"
	"syscall"

	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
	"github.com/computerfs/computerfs/sqlfs"
	"github.com/computerfs/computerfs/transfer/internal/repository"
	"github.com/computerfs/computerfs/transfer/internal/side"
)

// Import gives the workspace what has changed in a host file or tree, at target, which is the copy's
// own name. The first time, that is all of it. From a git checkout it leaves out what git ignores,
// and the credentials in git's config. Each file appears whole or not at all.
func Import(ctx context.Context, files *sqlfs.FS, hostPath, target string, options Options) (Report, error) {
	j := newJob(ctx, files, repository.Import, options)
	host := newHost(files)
	hostPath, err := filepath.EvalSymlinks(hostPath)
	if err == nil {
		hostPath, err = realHostPath(hostPath)
	}
	if err != nil {
		return Report{}, err
	}
	source, err := mustStat(host, hostPath)
	if err != nil {
		return Report{}, err
	}
	if host.IsOwn(hostPath, source) {
		return Report{}, fmt.Errorf("%s is the workspace's own file: use backup to copy it", hostPath)
	}
	j.source, j.sourceTop = host, hostPath
	existing, err := j.receiveAt(target, source)
	if err != nil {
		return Report{}, err
	}
	j.loadHostBase(j.targetTop, hostPath)
	return j.run(source, existing)
}

func newHost(files *sqlfs.FS) *side.Host {
	// A new workspace has no -wal or -shm file until its first read. If that fails, so will the transfer.
	_, _ = files.Stat("/")
	return side.NewHost(lowlevel.FS.OwnFiles(files))
}

func mustStat(on side.Side, name string) (*side.File, error) {
	file, err := on.Stat(name)
	if file == nil && err == nil {
		return nil, &fs.PathError{Op: "stat", Path: name, Err: syscall.ENOENT}
	}
	return file, err
}

// receiveAt makes a path of the workspace the target, and returns what is there.
func (j *job) receiveAt(target string, source *side.File) (existing *side.File, err error) {
	j.target, j.writer = j.own, j.own
	return j.findTarget(target, source, func(name string) (string, error) {
		return j.own.FS.RealPath(name, sqlfs.MissingAny)
	})
}
