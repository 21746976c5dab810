package transfer

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"syscall"

	"github.com/computerfs/computerfs/sqlfs"
	"github.com/computerfs/computerfs/transfer/internal/repository"
	"github.com/computerfs/computerfs/transfer/internal/side"
)

// Export gives the host what has changed in a file or tree of the workspace, at hostPath, which is
// the copy's own name. The first time, that is all of it. It leaves out new files that git ignores, and
// hooks and git settings that a script wrote. It follows no symlink below hostPath. Each file appears
// whole or not at all. Device nodes and sockets are skipped, and files lose their set-id bits.
//
// It warns of each path that it cannot read, copies the rest, and then returns an error. A failure
// on the host's side ends it at once.
func Export(ctx context.Context, files *sqlfs.FS, source, hostPath string, options Options) (Report, error) {
	return newJob(ctx, files, repository.Export, options).export(source, hostPath)
}

func (j *job) export(source, hostPath string) (Report, error) {
	top, err := j.giveFrom(source)
	if err != nil {
		return Report{}, err
	}
	host := newHost(j.own.FS)
	defer host.Close()
	j.target, j.writer = host, host
	existing, err := j.findTarget(hostPath, top, realHostPath)
	if err != nil {
		return Report{}, err
	}
	if top.IsDir() {
		host.Confine(j.targetTop)
	} else {
		host.Confine(path.Dir(j.targetTop))
	}
	j.guard = newGuard(j, host)
	j.loadHostBase(j.sourceTop, j.targetTop)
	return j.run(top, existing)
}

// giveFrom makes a path of the workspace the source, and returns what is there.
func (j *job) giveFrom(source string) (*side.File, error) {
	j.source = j.own
	real, err := j.own.FS.RealPath(source, sqlfs.MissingNone)
	var top *side.File
	if err == nil {
		top, err = mustStat(j.own, real)
	}
	if errors.Is(err, syscall.EIO) || errors.Is(err, fs.ErrNotExist) {
		dir, _ := j.own.FS.Getwd() // in a damaged workspace, this may fail too
		if !path.IsAbs(source) {
			source = path.Join(cmp.Or(dir, "/workspace"), source)
		}
		top = j.own.Salvaged(path.Clean(source))
	}
	if top == nil {
		return nil, err
	}
	j.sourceTop = top.Path
	return top, nil
}

// findTarget sets the target's top, and returns what is there. A directory may be reached through a
// symlink. A file replaces one, which an earlier export may have left, pointing anywhere.
func (j *job) findTarget(name string, source *side.File, resolve func(string) (string, error)) (*side.File, error) {
	var err error
	if name = path.Clean(name); source.IsDir() || name == "/" || path.Base(name) == "." || path.Base(name) == ".." {
		if j.targetTop, err = resolve(name); err != nil {
			return nil, err
		}
		return j.target.Stat(j.targetTop)
	}
	dir, err := resolve(path.Dir(name))
	if err != nil {
		return nil, err
	}
	j.targetTop = path.Join(dir, path.Base(name))
	return j.targetNow(&spot{source: source})
}

// realHostPath returns an absolute path with no symlink in the part of it that exists.
func realHostPath(name string) (string, error) {
	name, err := filepath.Abs(name)
	if err != nil {
		return "", err
	}
	real, err := filepath.EvalSymlinks(name)
	if !errors.Is(err, fs.ErrNotExist) {
		return real, err
	}
	dir, err := realHostPath(filepath.Dir(name))
	return filepath.Join(dir, filepath.Base(name)), err
}
