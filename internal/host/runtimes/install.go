package runtimes

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/python"
	"github.com/computerfs/computerfs/internal/python/reseed"
	"github.com/computerfs/computerfs/internal/python/wasm"
	"github.com/computerfs/computerfs/sqlfs"
)

// Installer says how to install Python.
type Installer struct {
	// Tarball is the package's file. If it is empty, an earlier copy is used, or else npm gets one.
	Tarball string
	// Progress is told of each step.
	Progress func(step string)
	// Shell runs a script in the embedded shell, with more commands. A status other than 0 is an error.
	Shell func(ctx context.Context, files *sqlfs.FS, script string, commands []command.Command) error
}

// installation is one run of an Installer.
type installation struct {
	Installer
	ctx context.Context
	// partial is the build that is being made, and earlier lists the others, whose work it may share.
	partial string
	earlier []string
	// scratch is a workspace for the scripts that prepare it.
	scratch *sqlfs.FS
}

// Install prepares Python, unless a build that works is there. It reports whether it had to.
func (d Directory) Install(ctx context.Context, installer Installer) (prepared bool, err error) {
	var tarball []byte
	if installer.Tarball != "" {
		if tarball, err = readTarball(installer.Tarball); err != nil {
			return false, err
		}
	}
	unlock, err := d.lock(ctx, installer.Progress)
	if err != nil {
		return false, err
	}
	defer unlock()
	if err := checkOwnership(string(d)); err != nil {
		return false, err
	}
	i := &installation{Installer: installer, ctx: ctx, partial: filepath.Join(d.python(), "partial")}
	if err := errors.Join(os.RemoveAll(i.partial), os.MkdirAll(filepath.Join(i.partial, "scratch"), 0o755)); err != nil {
		return false, err
	}
	defer os.RemoveAll(i.partial)
	store, err := sqlfs.Open(filepath.Join(i.partial, "scratch", "workspace.db"), sqlfs.Options{Create: true})
	if err != nil {
		return false, err
	}
	i.scratch = store.FS().Batched()
	prepared, err = i.prepareUnlessSound(d, tarball)
	if err := errors.Join(err, store.Close()); err != nil || !prepared {
		return false, errors.Join(context.Cause(ctx), err)
	}
	if err := os.RemoveAll(filepath.Join(i.partial, "scratch")); err != nil {
		return false, err
	}
	return true, os.Rename(i.partial, d.build())
}

func (i *installation) prepareUnlessSound(d Directory, tarball []byte) (prepared bool, err error) {
	if i.check(d.build()) == nil {
		return false, nil
	}
	if err := i.ctx.Err(); err != nil {
		return false, err
	}
	// A damaged build may share its damage with the others, so none of their work is used.
	if _, err := os.Stat(d.build()); errors.Is(err, fs.ErrNotExist) {
		names, _ := fs.Glob(os.DirFS(d.python()), buildPrefix+"*") // the pattern is sound
		for _, name := range names {
			i.earlier = append(i.earlier, filepath.Join(d.python(), name))
		}
	}
	if err := os.RemoveAll(d.build()); err != nil {
		return false, err
	}
	kept := filepath.Join(d.python(), tarballName)
	if tarball == nil {
		tarball, _ = readTarball(kept) // there may be none
	}
	if tarball == nil {
		i.Progress("getting " + packageName + " with npm")
		if tarball, err = fetchTarball(i.ctx, filepath.Join(i.partial, "scratch")); err != nil {
			return false, err
		}
	}
	if err := writeFile(kept, tarball); err != nil {
		return false, err
	}
	return true, i.prepare(tarball)
}

func (i *installation) prepare(tarball []byte) error {
	original, err := unpack(tarball, "pyodide.asm.wasm")
	if err != nil {
		return err
	}
	rewritten, err := wasm.Rewrite(original, python.Plan())
	if err != nil {
		return err
	}
	i.Progress("compiling the interpreter for this processor (1 of 3)")
	if err := i.compile(rewritten); err != nil {
		return err
	}
	contents := manifest{Addresses: rewritten.Addresses, Unanswered: rewritten.Unanswered}
	if err := i.saveImage(python.Blank, rewritten.Memory, contents); err != nil {
		return err
	}
	draft, err := load(i.partial)
	if err != nil {
		return err
	}
	defer draft.close()
	i.Progress("compiling the standard library (2 of 3)")
	if err := i.installLibrary(tarball, draft); err != nil {
		return err
	}
	i.Progress("saving a started interpreter (3 of 3)")
	var memory []byte
	save := python.ImageCommand(draft, func(started []byte, seeds *reseed.Plan) {
		memory, contents.Seeds = started, seeds
	})
	if err := i.Shell(i.ctx, i.scratch, save.Name, []command.Command{save}); err != nil {
		return err
	}
	if err := i.saveImage(python.Started, memory, contents); err != nil {
		return err
	}
	return i.check(i.partial)
}

// check runs a build, which tests its own image under a new secret.
func (i *installation) check(directory string) error {
	b, err := load(directory)
	if err != nil {
		return err
	}
	defer b.close()
	return i.run(b, "python3 -c 'import _computerfs.self_test'")
}

func (i *installation) run(b *build, script string) error {
	return i.Shell(i.ctx, i.scratch, script, python.Commands(func() (python.Runtime, error) { return b, nil }))
}

func (i *installation) saveImage(image python.Image, memory []byte, contents manifest) error {
	encoded, err := json.Marshal(contents)
	if err != nil {
		return err
	}
	return errors.Join(
		writeFile(imagePath(i.partial, image), memory), writeFile(filepath.Join(i.partial, manifestName), encoded))
}

// writeFile waits for the disk, so that a power cut leaves no build with a name and no content.
func writeFile(name string, content []byte) error {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o644)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	return errors.Join(err, file.Sync(), file.Close())
}
