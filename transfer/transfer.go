// Package transfer copies trees between the host and a workspace, with their modes, times,
// symlinks, hard links and holes.
//
// Both directions work on a view that a Workspace gives. With its FS, an import is not in the log.
// With the view that Change passes, it is one command, which can be undone. SnapshotFS gives a view
// to export a snapshot from. A relative path in the workspace starts at the view's directory.
package transfer

import (
	"bytes"
	"io/fs"
	"os"
	"syscall"

	"github.com/computerfs/computerfs/internal/pure/ignore"
	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
	"github.com/computerfs/computerfs/sqlfs"
)

const (
	bufferSize = 1 << 20
	// holeSize is the run of zeros that is left as a hole.
	holeSize = 64 << 10
)

// Options adjust a copy.
type Options struct {
	// Exclude holds patterns, as in a .gitignore at the top of the tree.
	Exclude []string
	// Progress, if set, is told the totals so far after each piece of work.
	Progress func(Totals)
	// Warn, if set, is told of each file that is skipped or cannot be read.
	Warn func(message string)
}

// Totals count what was copied, and the paths that an export could not read.
type Totals struct{ Files, Bytes, Lost int64 }

// job is what the two directions share.
type job struct {
	options Options
	exclude ignore.Rules
	// ownFiles are the open workspace's, which must not be read or overwritten.
	ownFiles map[hostInode]bool
	totals   Totals
	buffer   []byte
}

func newJob(files *sqlfs.FS, options Options) *job {
	j := &job{options: options, ownFiles: map[hostInode]bool{}, buffer: make([]byte, bufferSize)}
	if options.Warn == nil {
		j.options.Warn = func(string) {}
	}
	for _, pattern := range options.Exclude {
		j.exclude.Add(ignore.NewRule(pattern, false))
	}
	// A new workspace has no -wal or -shm file until its first read. If that fails, so will the copy.
	_, _ = files.Stat("/")
	for _, path := range lowlevel.FS.OwnFiles(files) {
		if info, err := os.Stat(path); err == nil {
			j.ownFiles[inodeOf(info)] = true
		}
	}
	return j
}

func (j *job) excludes(relative string, isDir bool) bool {
	return relative != "" && j.exclude.Match(relative, isDir).Ignores()
}

type hostInode struct{ device, number uint64 }

func inodeOf(info fs.FileInfo) hostInode {
	stat := info.Sys().(*syscall.Stat_t)
	return hostInode{uint64(stat.Dev), stat.Ino} //nolint:unconvert // its type differs on macOS
}

func (j *job) isOwn(info fs.FileInfo) bool { return j.ownFiles[inodeOf(info)] }

func (j *job) count(files, bytes int64) {
	j.totals.Files += files
	j.totals.Bytes += bytes
	if j.options.Progress != nil {
		j.options.Progress(j.totals)
	}
}

var zeros [holeSize]byte

// writeSparse writes data at offset, but for its blocks of zeros.
func writeSparse(write func([]byte, int64) (int, error), data []byte, offset int64) error {
	var end int
	for start := 0; start < len(data); start = end + holeSize {
		for end = start; end < len(data) && !bytes.HasPrefix(data[end:], zeros[:]); {
			end = min(end+holeSize, len(data))
		}
		if _, err := write(data[start:end], offset+int64(start)); err != nil {
			return err
		}
	}
	return nil
}
