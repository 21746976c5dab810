// Package runtimes installs the embedded shell's Python on the host, and runs its code with wazero.
//
// The folder holds native code, so no script may be able to write to it. It has:
//
//	python.lock             held by whoever installs or removes
//	python/pyodide.tgz      the package, so that preparing it again needs no network
//	python/partial/         a build that is being made, or was interrupted
//	python/build-ID/        one for each version of this program that prepares it differently
//	    manifest.json, outline.wasm, code/, blank.image, started.image, library/
//
// A build gets its name in one step when it is whole, and is never changed afterwards.
package runtimes

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"sync"
	"syscall"
	"time"

	"github.com/computerfs/computerfs/internal/python/library"
)

// revision must grow with any change to Go code that changes what a build holds: the rewrite of the
// module, its imports and exports, or the making of the image.
const revision = 4

const (
	tarballName = "pyodide.tgz"
	buildPrefix = "build-"
)

// Directory is the folder of the runtimes, as an absolute path. It is empty if the user has none.
type Directory string

// Find returns the folder at name or, if that is empty, the user's.
func Find(name string) Directory {
	if name == "" {
		name = os.Getenv("COMPUTERFS_RUNTIMES")
	}
	if name == "" {
		cache, err := os.UserCacheDir()
		if err != nil {
			return ""
		}
		name = filepath.Join(cache, "computerfs", "runtimes")
	}
	absolute, _ := filepath.Abs(name) // which is empty if the working directory has gone
	return Directory(absolute)
}

var errNoDirectory = errors.New("there is no cache directory for runtimes: set COMPUTERFS_RUNTIMES")

func (d Directory) python() string { return filepath.Join(string(d), "python") }

func (d Directory) build() string { return filepath.Join(d.python(), buildName()) }

var buildName = sync.OnceValue(func() string {
	sum := sha256.New()
	fmt.Fprintln(sum, revision, tarballSum, runtime.GOOS, runtime.GOARCH, wazeroVersion())
	sum.Write(library.Fingerprint())
	return fmt.Sprintf("%s%x", buildPrefix, sum.Sum(nil)[:8])
})

func wazeroVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, dependency := range info.Deps {
			if dependency.Path == "github.com/tetratelabs/wazero" {
				return dependency.Version
			}
		}
	}
	return ""
}

// lock waits for its turn to change the folder.
func (d Directory) lock(ctx context.Context, progress func(string)) (unlock func(), err error) {
	if d == "" {
		return nil, errNoDirectory
	}
	if err := os.MkdirAll(string(d), 0o755); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(filepath.Join(string(d), "python.lock"), os.O_RDWR|os.O_CREATE, 0o644)
	if err != nil {
		return nil, err
	}
	unlock = func() { _ = file.Close() } // nothing was written
	announce := sync.OnceFunc(func() { progress("waiting for another installation") })
	for {
		err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
		if err == nil {
			return unlock, nil
		}
		if !errors.Is(err, syscall.EWOULDBLOCK) || ctx.Err() != nil {
			unlock()
			return nil, errors.Join(context.Cause(ctx), fmt.Errorf("cannot lock %s: %w", file.Name(), err))
		}
		announce()
		time.Sleep(100 * time.Millisecond)
	}
}

// Installation describes what is installed.
type Installation struct {
	Version, Path string
	Bytes         int64
	// Ready is false if only other versions of this program have prepared it.
	Ready bool
}

// Describe returns the installation of Python, or nil if there is none.
func (d Directory) Describe() (*Installation, error) {
	builds, _ := fs.Glob(os.DirFS(d.python()), buildPrefix+"*") // the pattern is sound
	if d == "" || len(builds) == 0 {
		return nil, nil
	}
	_, err := os.Stat(filepath.Join(d.build(), manifestName))
	found := &Installation{Version: pythonVersion, Path: d.python(), Ready: err == nil}
	counted := map[uint64]bool{} // builds share files
	err = filepath.Walk(d.python(), func(_ string, info fs.FileInfo, err error) error {
		if err == nil {
			if status := info.Sys().(*syscall.Stat_t); !counted[status.Ino] {
				counted[status.Ino] = true
				found.Bytes += 512 * status.Blocks
			}
		}
		if errors.Is(err, fs.ErrNotExist) { // an installation is at work
			return nil
		}
		return err
	})
	return found, err
}

// Remove deletes Python, and reports whether it was there.
func (d Directory) Remove(ctx context.Context, progress func(string)) (bool, error) {
	if _, err := os.Stat(d.python()); d == "" || errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	unlock, err := d.lock(ctx, progress)
	if err != nil {
		return false, err
	}
	defer unlock()
	// With its name gone first, an interrupted removal leaves no part that looks whole.
	doomed := d.python() + ".removed"
	if err := os.RemoveAll(doomed); err != nil {
		return false, err
	}
	err = os.Rename(d.python(), doomed)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return true, errors.Join(err, os.RemoveAll(doomed))
}
