package runtimes

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"syscall"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"

	"github.com/computerfs/computerfs/internal/python"
	"github.com/computerfs/computerfs/internal/python/emscripten"
	"github.com/computerfs/computerfs/internal/python/reseed"
	"github.com/computerfs/computerfs/internal/python/wasm"
)

const manifestName = "manifest.json"

// manifest is what the installation learnt of the module and of its image.
type manifest struct {
	Addresses  map[string]uint32
	Unanswered []string
	Seeds      *reseed.Plan
}

// build is one that this process has loaded. It is a [python.Runtime].
type build struct {
	directory string
	manifest  manifest
	// identity is the manifest's file, by which a build that has been replaced is known.
	identity fs.FileInfo
	engine   wazero.Runtime
	module   wazero.CompiledModule
	close    func()
}

// loaded has the builds of this process, by directory. They are never closed: any script may be using one.
var loaded struct {
	mutex  sync.Mutex // guards builds, and is held while one is loaded
	builds map[string]*build
}

// Load returns the installed Python. Only the first call in a process takes time.
func (d Directory) Load() (python.Runtime, error) {
	if d == "" {
		return nil, python.ErrNotInstalled
	}
	directory := d.build()
	identity, err := os.Stat(filepath.Join(directory, manifestName))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, python.ErrNotInstalled
	}
	loaded.mutex.Lock()
	defer loaded.mutex.Unlock()
	if known := loaded.builds[directory]; known != nil && err == nil && isUnchanged(known.identity, identity) {
		return known, nil
	}
	for _, each := range []string{string(d), d.python(), directory} {
		if err := checkOwnership(each); err != nil {
			return nil, err
		}
	}
	b, err := load(directory)
	if err != nil {
		return nil, fmt.Errorf("%w (%s)", errDamaged, withoutHostPath(err))
	}
	b.identity = identity
	if loaded.builds == nil {
		loaded.builds = map[string]*build{}
	}
	loaded.builds[directory] = b
	return b, nil
}

var errDamaged = errors.New(
	"the runtime is damaged, or is for another processor; on the host, run: computerfs runtime install python")

func isUnchanged(old, now fs.FileInfo) bool {
	return os.SameFile(old, now) && old.ModTime().Equal(now.ModTime())
}

// withoutHostPath words an error for a script.
func withoutHostPath(err error) string {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return filepath.Base(failed.Path) + ": " + failed.Err.Error()
	}
	return err.Error()
}

// checkOwnership refuses a directory in which any user could put native code for this one to run.
func checkOwnership(directory string) error {
	info, err := os.Stat(directory)
	if err != nil {
		return errors.New("the runtimes' folder cannot be read: " + withoutHostPath(err))
	}
	owner := int(info.Sys().(*syscall.Stat_t).Uid)
	if info.Mode()&0o002 != 0 || owner != 0 && owner != os.Geteuid() {
		return errors.New("the runtimes' folder is another user's, or anyone may write to it: " +
			"set COMPUTERFS_RUNTIMES to one that only you or root can change")
	}
	return nil
}

func load(directory string) (*build, error) {
	b := &build{directory: directory}
	encoded, err := os.ReadFile(filepath.Join(directory, manifestName))
	if err != nil {
		return nil, err
	}
	outline, err := os.ReadFile(filepath.Join(directory, outlineName))
	if err != nil {
		return nil, err
	}
	if b.engine, b.close, err = newEngine(filepath.Join(directory, codeName)); err != nil {
		return nil, err
	}
	decoded := make(chan error, 1)
	go func() { decoded <- json.Unmarshal(encoded, &b.manifest) }()
	if b.module, err = b.engine.CompileModule(context.Background(), outline); err == nil {
		err = b.answerImports()
	}
	if err := errors.Join(err, <-decoded); err != nil {
		b.close()
		return nil, err
	}
	return b, nil
}

// processKey finds, in the context of a call, the process whose system calls they are.
type processKey struct{}

func (b *build) answerImports() error {
	host := b.engine.NewHostModuleBuilder(wasm.HostModule)
	for _, definition := range b.module.ImportedFunctions() {
		_, name, _ := definition.Import()
		answer := emscripten.Answer(name)
		if answer == nil {
			return fmt.Errorf("it imports %s", name)
		}
		call := func(ctx context.Context, stack []uint64) {
			answer(ctx.Value(processKey{}).(*emscripten.Process), stack)
		}
		host.NewFunctionBuilder().
			WithGoFunction(api.GoFunc(call), definition.ParamTypes(), definition.ResultTypes()).Export(name)
	}
	_, err := host.Instantiate(context.Background())
	return err
}

func (b *build) Library() fs.FS { return os.DirFS(filepath.Join(b.directory, libraryName)) }

func (b *build) Seeds() *reseed.Plan { return b.manifest.Seeds }
