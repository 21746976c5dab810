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

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/experimental"

	"github.com/computerfs/computerfs/internal/python/emscripten"
	"github.com/computerfs/computerfs/internal/python/wasm"
)

const (
	outlineName = "outline.wasm"
	codeName    = "code"
)

// newEngine returns a runtime that keeps native code in a directory.
func newEngine(directory string) (engine wazero.Runtime, closeEngine func(), err error) {
	if runtime.GOARCH != "amd64" && runtime.GOARCH != "arm64" {
		return nil, nil, errors.New("the embedded Python runs only on amd64 and arm64")
	}
	cache, err := wazero.NewCompilationCacheWithDir(directory)
	if err != nil {
		return nil, nil, err
	}
	ctx := context.Background()
	engine = wazero.NewRuntimeWithConfig(ctx, wazero.NewRuntimeConfigCompiler().WithCompilationCache(cache).
		WithMemoryLimitPages(emscripten.MaxMemory/wasm.PageSize).WithDebugInfoEnabled(false))
	return engine, func() { _, _ = engine.Close(ctx), cache.Close(ctx) }, nil // they only free memory
}

// compile puts the module's native code in wazero's cache, under the name of its outline.
//
// Even when its cache has the code, wazero decodes, validates and hashes the whole module, which would
// be most of the time that a new process takes. Given the outline, it does that for empty functions.
// If it does not find the code it compiles those, and [wasm.Probe] shows that before anything runs.
func (i *installation) compile(rewritten *wasm.Result) error {
	if err := writeFile(filepath.Join(i.partial, outlineName), rewritten.Outline); err != nil {
		return err
	}
	code := filepath.Join(i.partial, codeName)
	entry, err := compileInto(i.ctx, code, rewritten.Outline)
	if err != nil {
		return err
	}
	// The entry's name depends on wazero's version and on the processor.
	shared := fmt.Sprintf("native-%x", sha256.Sum256(append([]byte(entry), rewritten.Module...)))
	if !i.share(shared) {
		scratch := filepath.Join(i.partial, "scratch", codeName)
		compiled, err := compileInto(i.ctx, scratch, rewritten.Module)
		if err == nil {
			err = os.Rename(filepath.Join(scratch, compiled), filepath.Join(i.partial, shared))
		}
		if err != nil {
			return err
		}
	}
	native, target := filepath.Join(i.partial, shared), filepath.Join(code, entry)
	// wazero keeps its cache private, and one user may install for all.
	return errors.Join(os.Remove(target), os.Link(native, target),
		os.Chmod(target, 0o644), os.Chmod(filepath.Dir(target), 0o755), os.Chmod(code, 0o755))
}

// share links a file of an earlier build into the new one, and reports whether any has it.
func (i *installation) share(name string) bool {
	for _, earlier := range i.earlier {
		if os.Link(filepath.Join(earlier, name), filepath.Join(i.partial, name)) == nil {
			return true
		}
	}
	return false
}

// compileInto compiles a module into a new cache, and returns the path of its entry there.
func compileInto(ctx context.Context, directory string, module []byte) (entry string, err error) {
	const mostWorkers = 4 // each takes some hundreds of megabytes
	engine, closeEngine, err := newEngine(directory)
	if err != nil {
		return "", err
	}
	defer closeEngine()
	// With only one worker, wazero does not watch the context.
	ctx = experimental.WithCompilationWorkers(ctx, max(2, min(runtime.GOMAXPROCS(0), mostWorkers)))
	if _, err := engine.CompileModule(ctx, module); err != nil {
		return "", err
	}
	entries, err := fs.Glob(os.DirFS(directory), "*/*")
	if err != nil || len(entries) != 1 {
		return "", fmt.Errorf("wazero's cache has %d entries, where one was expected", len(entries))
	}
	return entries[0], nil
}
