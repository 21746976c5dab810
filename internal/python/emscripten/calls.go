package emscripten

import (
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/computerfs/computerfs/internal/python/wasm"
)

// arguments are those of a call, as WebAssembly passes them.
type arguments []uint64

func (a arguments) int(index int) int        { return int(int32(a[index])) }
func (a arguments) long(index int) int64     { return int64(a[index]) }
func (a arguments) pointer(index int) uint32 { return uint32(a[index]) }

// call answers an import. Its result is dropped if the import has none.
type call func(p *Process, a arguments) uint64

// Answer returns the function that answers an import, or nil. That takes its arguments from the
// stack, which has room for one result.
func Answer(name string) func(p *Process, stack []uint64) {
	answer := calls()[name]
	if answer == nil {
		return nil
	}
	return func(p *Process, stack []uint64) {
		p.checkAlive()
		result := answer(p, stack)
		if len(stack) > 0 {
			stack[0] = result
		}
	}
}

// Plan returns how the program must be rewritten for this package. The caller adds its own exports.
func Plan() wasm.Plan {
	return wasm.Plan{
		Answers: func(name string) bool { return calls()[name] != nil },
		Replace: []string{"strerror", "nanosleep", "clock_nanosleep", "emscripten_thread_sleep"},
		Before:  map[string]string{"PyErr_SetFromErrnoWithFilenameObjects": "translate_errno"},
		Relay:   relayedFunction,
		Functions: []string{
			"malloc", "emscripten_builtin_memalign", "raise", "__errno_location", "__dl_seterr",
			"emscripten_stack_init", "emscripten_stack_get_current", "_emscripten_stack_restore",
		},
		Addresses: []string{"environ", "tzname"},
	}
}

var calls = sync.OnceValue(func() map[string]call {
	all := otherCalls()
	for name, answer := range systemCalls() {
		all["__syscall_"+name] = negative(answer)
	}
	maps.Copy(all, wasiCalls())
	return all
})

// negative gives an error as Linux's system calls do, and positive as WASI's do.
func negative(answer func(*Process, arguments) (int, error)) call {
	return func(p *Process, a arguments) uint64 {
		result, err := answer(p, a)
		if err != nil {
			result = -p.errorNumber(err)
		}
		return uint64(uint32(result))
	}
}

func positive(answer func(*Process, arguments) error) call {
	return func(p *Process, a arguments) uint64 {
		if err := answer(p, a); err != nil {
			return uint64(p.errorNumber(err))
		}
		return 0
	}
}

func systemCalls() map[string]func(*Process, arguments) (int, error) {
	type p = Process
	all := map[string]func(*Process, arguments) (int, error){
		"openat": (*p).openAt, "dup": (*p).duplicate, "dup3": (*p).duplicateTo, "pipe": (*p).pipe,
		"fcntl64": (*p).control, "ioctl": (*p).controlDevice, "poll": (*p).poll,

		"stat64": (*p).stat, "lstat64": (*p).statLink, "fstat64": (*p).statDescriptor, "newfstatat": (*p).statAt,
		"faccessat": (*p).accessAt, "statfs64": (*p).statFS, "fstatfs64": (*p).statFS,
		"chmod": (*p).chmod, "fchmod": (*p).chmodDescriptor, "fchmodat2": (*p).chmodAt,
		"fchownat": (*p).chownAt, "fchown32": (*p).chownDescriptor, "utimensat": (*p).setTimesAt,
		"truncate64": (*p).truncate, "ftruncate64": (*p).truncateDescriptor, "fallocate": (*p).allocate,
		"fadvise64": (*p).advise, "fdatasync": (*p).syncData,

		"getcwd": (*p).workingDirectory, "chdir": (*p).chdir, "fchdir": (*p).chdirDescriptor,
		"getdents64": (*p).readDirectory, "mkdirat": (*p).mkdirAt, "mknodat": (*p).mknodAt,
		"rmdir": (*p).rmdir, "unlinkat": (*p).unlinkAt, "renameat": (*p).renameAt,
		"symlinkat": (*p).symlinkAt, "readlinkat": (*p).readLinkAt, "umask_js": (*p).umask,

		"getuid32_js": func(*Process, arguments) (int, error) { return 0, nil },
		"socket":      func(*Process, arguments) (int, error) { return 0, errNoSockets },
	}
	for _, name := range []string{
		"accept4", "bind", "connect", "getpeername", "getsockname", "getsockopt", "listen",
		"recvfrom", "recvmsg", "sendmsg", "sendto",
	} {
		all[name] = func(*Process, arguments) (int, error) { return 0, syscall.ENOTSOCK }
	}
	return all
}

func wasiCalls() map[string]call {
	type p = Process
	return map[string]call{
		"fd_read": positive((*p).read), "fd_pread": positive((*p).readAt),
		"fd_write": positive((*p).write), "fd_pwrite": positive((*p).writeAt),
		"fd_seek": positive((*p).seek), "fd_close": positive((*p).close), "fd_sync": positive((*p).sync),
		"fd_fdstat_get":     positive((*p).describe),
		"environ_sizes_get": positive((*p).measureEnviron), "environ_get": positive((*p).copyEnviron),
		"clock_time_get": positive((*p).readClock), "clock_res_get": positive((*p).clockResolution),
		"random_get": positive((*p).random), "proc_exit": (*p).exit,
	}
}

func otherCalls() map[string]call {
	type p = Process
	return map[string]call{
		wasm.Tick: (*p).tick, wasm.Unanswered: (*p).unanswered, "exit": (*p).exit, "_abort_js": (*p).abort,
		wasm.Relay: (*p).relay, "ffi_closure_alloc_js": (*p).allocateClosure,
		"strerror": (*p).errorText, "translate_errno": (*p).translateErrno,

		"emscripten_resize_heap": (*p).growHeap, "_mmap_js": negative((*p).mapFile),
		"_munmap_js": negative((*p).unmapFile), "_msync_js": negative((*p).syncMapping),
		"emscripten_get_heap_max": func(*Process, arguments) uint64 { return MaxMemory },

		"nanosleep": (*p).nanosleep, "clock_nanosleep": positive((*p).sleepOnClock),
		"emscripten_thread_sleep": (*p).sleepMilliseconds,
		"emscripten_get_now":      func(*Process, arguments) uint64 { return milliseconds(monotonic()) },
		"emscripten_date_now": func(*Process, arguments) uint64 {
			return milliseconds(time.Duration(time.Now().UnixNano()))
		},
		"_tzset_js": (*p).describeZone, "_gmtime_js": (*p).splitUniversal, "_localtime_js": (*p).splitLocal,
		"_timegm_js": (*p).joinUniversal, "_mktime_js": (*p).joinLocal,

		"getaddrinfo": (*p).refuseLookup, "getnameinfo": (*p).refuseLookup,
		"_dlopen_js": (*p).refuseLibrary, "_dlsym_js": (*p).refuseLibrary,
		"_emscripten_get_progname": (*p).programName,
		"_Py_emscripten_runtime":   func(p *Process, _ arguments) uint64 { return uint64(p.newText("computerfs")) },
	}
}

func milliseconds(span time.Duration) uint64 { return math.Float64bits(span.Seconds() * 1000) }

func (p *Process) programName(a arguments) uint64 {
	copy(p.Bytes(a.pointer(0), a.pointer(1)), "python3\x00")
	return 0
}

func (p *Process) exit(a arguments) uint64 {
	p.end(Exit(a.int(0) & 0xff))
	return 0
}

// ErrAborted is the crash of a program that called abort.
var ErrAborted = errors.New("it aborted")

func (p *Process) abort(arguments) uint64 {
	p.end(ErrAborted)
	return 0
}

// idleImports have nothing to do where there is no JavaScript, or mean "no" by a result of zero.
var idleImports = []string{
	"emscripten_runtime_keepalive_push", "emscripten_runtime_keepalive_pop", "_emscripten_runtime_keepalive_clear",
	"_try_fcntl64", "_try_shutdown", "_maybe_poll_async", "getprotobyname", "_emscripten_lookup_name",
	"_Py_CheckEmscriptenSignals_Helper", "__hiwire_deduplicate_new", "pyodide_js_init",
	"ffi_closure_free_js",
}

func (p *Process) unanswered(a arguments) uint64 {
	name := p.machine.Unanswered(a.int(0))
	switch {
	case slices.Contains(idleImports, name):
	case strings.HasPrefix(name, "ffi_"):
		p.end(errors.New("ctypes cannot make calls of C functions here; " + Hint))
	default:
		p.end(fmt.Errorf("it called %s, which needs JavaScript", name))
	}
	return 0
}

// allocateClosure lets ctypes be imported, which makes one and never uses it.
func (p *Process) allocateClosure(a arguments) uint64 {
	return uint64(p.callBack("malloc", a.pointer(0)))
}

func (p *Process) refuseLookup(arguments) uint64 {
	const seeErrno = -11 // EAI_SYSTEM
	p.setErrno(errNoSockets)
	return seeErrno & math.MaxUint32
}

func (p *Process) refuseLibrary(arguments) uint64 {
	p.callBack("__dl_seterr", p.newText("the embedded Python has no native libraries or C extensions; "+Hint), 0)
	return 0
}

func (p *Process) random(a arguments) error {
	_, err := rand.Read(p.Bytes(a.pointer(0), a.pointer(1)))
	return err
}

func (p *Process) measureEnviron(a arguments) error {
	p.setWord(a.pointer(0), len(p.Environ))
	p.setWord(a.pointer(1), textsSize(p.Environ))
	return nil
}

func (p *Process) copyEnviron(a arguments) error {
	p.setTexts(a.pointer(0), a.pointer(1), p.Environ)
	return nil
}
