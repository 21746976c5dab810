package runtimes

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"unsafe"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
	"golang.org/x/sys/unix"

	"github.com/computerfs/computerfs/internal/python"
	"github.com/computerfs/computerfs/internal/python/emscripten"
	"github.com/computerfs/computerfs/internal/python/wasm"
)

// instance is a running interpreter's [emscripten.Machine].
type instance struct {
	build *build
	ctx   context.Context
	// module is nil until it has been made.
	module    api.Module
	functions map[string]*function
	budget    *python.Budget
	// space is the most that the memory can become. It is outside Go's heap, and takes room only as it is
	// touched. The budget has been charged for size bytes of it.
	space []byte
	size  int64
}

// function is an export, which can serve only one call at a time.
type function struct {
	api.Function
	busy  bool
	stack [4]uint64
}

func imagePath(directory string, image python.Image) string {
	return filepath.Join(directory, string(image)+".image")
}

func (b *build) Start(process *emscripten.Process, image python.Image, budget *python.Budget,
) (emscripten.Machine, error) {
	i := &instance{build: b, budget: budget, functions: map[string]*function{}}
	i.ctx = context.WithValue(context.Background(), processKey{}, process)
	err := i.mapImage(imagePath(b.directory, image))
	if err == nil {
		err = i.instantiate()
	}
	if err != nil {
		i.Close()
		return nil, err
	}
	return i, nil
}

// mapImage reserves the address space, and lays the image over its start, to be copied as it is written.
func (i *instance) mapImage(name string) error {
	const access = unix.PROT_READ | unix.PROT_WRITE
	file, err := os.Open(name)
	if err != nil {
		return fmt.Errorf("%w (%s)", errDamaged, withoutHostPath(err))
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || info.Size() == 0 || info.Size()%wasm.PageSize != 0 {
		return errDamaged
	}
	if !i.budget.Take(0, info.Size()) {
		return python.ErrOverBudget
	}
	i.size = info.Size()
	i.space, err = unix.Mmap(-1, 0, int(i.budget.Limit()), access, unix.MAP_PRIVATE|unix.MAP_ANON|unix.MAP_NORESERVE)
	if err != nil {
		return err
	}
	start := unsafe.Pointer(&i.space[0])
	_, err = unix.MmapPtr(int(file.Fd()), 0, start, uintptr(i.size), access, unix.MAP_PRIVATE|unix.MAP_FIXED)
	return err
}

func (i *instance) instantiate() error {
	ctx := experimental.WithMemoryAllocator(i.ctx, experimental.MemoryAllocatorFunc(
		func(_, _ uint64) experimental.LinearMemory { return linearMemory{i} }))
	config := wazero.NewModuleConfig().WithName("").WithStartFunctions()
	if needed := i.build.module.ExportedMemories()["memory"].Min(); int64(needed)*wasm.PageSize > i.size {
		return errDamaged
	}
	module, err := i.build.engine.InstantiateModule(ctx, i.build.module, config)
	if err != nil {
		return err
	}
	i.module = module
	if _, err := i.Call(wasm.Probe); err != nil || !i.showSize() {
		return errDamaged
	}
	return nil
}

// linearMemory lends wazero the instance's space, as far as it has been charged for.
type linearMemory struct{ *instance }

func (m linearMemory) Reallocate(size uint64) []byte {
	if size > uint64(m.size) {
		return nil
	}
	return m.space[:size:size]
}

func (linearMemory) Free() {}

// showSize grows the module's memory to the instance's size.
func (i *instance) showSize() bool {
	memory := i.module.Memory()
	_, ok := memory.Grow(uint32((i.size - int64(memory.Size())) / wasm.PageSize))
	return ok
}

func (i *instance) Memory() []byte { return i.space[:i.size:i.size] }

func (i *instance) Grow(size int64) bool {
	const step = 16 * wasm.PageSize
	more := (size - i.size + step - 1) / step * step
	if more <= 0 {
		return true
	}
	if !i.budget.Take(i.size, more) {
		return false
	}
	i.size += more
	return i.showSize()
}

func (i *instance) Call(name string, args ...uint32) (uint32, error) {
	f := i.functions[name]
	if f == nil || f.busy {
		f = &function{Function: i.module.ExportedFunction(name)}
		if f.Function == nil {
			return 0, errors.Join(errDamaged, fmt.Errorf("it lacks %s", name))
		}
		i.functions[name] = f
	}
	for index, arg := range args {
		f.stack[index] = uint64(arg)
	}
	f.busy = true
	err := f.CallWithStack(i.ctx, f.stack[:])
	f.busy = false
	return uint32(f.stack[0]), err
}

func (i *instance) Address(name string) uint32 { return i.build.manifest.Addresses[name] }

func (i *instance) Unanswered(index int) string { return i.build.manifest.Unanswered[index] }

// Close can only free memory, so it reports nothing.
func (i *instance) Close() {
	if i.module != nil {
		_ = i.module.Close(i.ctx)
	}
	if i.space != nil {
		_ = unix.Munmap(i.space)
	}
	i.budget.Return(i.size)
	i.module, i.space, i.size = nil, nil, 0
}
