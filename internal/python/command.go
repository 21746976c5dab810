// Package python is the embedded shell's python3: CPython, as Pyodide builds it for WebAssembly, on the
// workspace's own files.
//
// Nothing here touches the host. Package internal/host/runtimes installs the interpreter and runs its
// code, and is a [Runtime] to this one. The parts are:
//
//	wasm        rewrites the module, once, so that it needs no JavaScript and can be stopped
//	emscripten  answers its system calls
//	library     has the Python source that is added to the standard library, pip included
//	reseed      gives an interpreter that starts from an image a new secret for its hashes
//
// In this package, start.go starts the interpreter, prepare.go makes its image, and children.go runs
// its subprocesses.
package python

import (
	"errors"
	"io/fs"
	"slices"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/datetime"
	"github.com/computerfs/computerfs/internal/python/emscripten"
	"github.com/computerfs/computerfs/internal/python/reseed"
	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
)

// Runtime is an installed interpreter. It is safe for concurrent use.
type Runtime interface {
	// Start makes an instance, whose system calls go to process. Its memory starts as an image, and
	// is charged to the budget until it is closed.
	Start(process *emscripten.Process, image Image, budget *Budget) (emscripten.Machine, error)
	// Library is the standard library.
	Library() fs.FS
	// Seeds is the survey of the [Started] image.
	Seeds() *reseed.Plan
}

// Image names a content of the interpreter's memory.
type Image string

// Before any code has run, and after the interpreter has started.
const (
	Blank   Image = "blank"
	Started Image = "started"
)

// ErrNotInstalled is the error of loading a runtime that is not there, or that another version of this
// program prepared.
var ErrNotInstalled = errors.New("Python is not installed; on the host, run: computerfs runtime install python")

// Where the interpreter believes that it is.
const (
	executable  = "/usr/bin/python3"
	libraryPath = "/usr/lib/python3.14"
)

// Commands returns the commands for one script, whose interpreters share its limit on memory. They call
// load only when they run.
func Commands(load func() (Runtime, error)) []command.Command {
	budget := &Budget{}
	var commands []command.Command
	add := func(name, usage, summary string, first ...string) {
		run := func(env *command.Env) error { return run(env, load, budget, slices.Concat(first, env.Args)) }
		commands = append(commands, command.Command{Name: name, Usage: usage, Summary: summary, Run: run})
	}
	for _, name := range []string{"python3", "python", "python3.14"} {
		add(name, "[OPTION]... [-c CODE | -m MODULE | FILE | -] [ARG]...", "Run a Python program.")
	}
	for _, name := range []string{"pip", "pip3"} {
		add(name, "COMMAND [OPTION]...", "Install pure-Python packages.", "-c", "import pip; pip.run()")
	}
	return commands
}

func run(env *command.Env, load func() (Runtime, error), budget *Budget, args []string) error {
	runtime, err := load()
	if errors.Is(err, ErrNotInstalled) {
		env.Warnf("%v", err)
		return command.Exit(command.StatusNotFound)
	}
	if err != nil {
		return err
	}
	return withInterpreter(env, runtime, budget, func(i *interpreter) error { return i.main(args) })
}

// interpreter is one run of Python.
type interpreter struct {
	*emscripten.Process
	env     *command.Env
	runtime Runtime
	budget  *Budget
	machine emscripten.Machine
}

// withInterpreter makes a process for work, and turns the way that it ended into a command's.
func withInterpreter(env *command.Env, runtime Runtime, budget *Budget, work func(*interpreter) error) error {
	kernel, ok := env.Shell.(lowlevel.Kernel)
	if !ok {
		return errors.New("this shell cannot run an interpreter")
	}
	budget.limit.Store(kernel.Limit())
	refusals := budget.refusals.Load()
	self, leave := kernel.Enter(env.Context)
	defer leave()
	process := emscripten.NewProcess(emscripten.Config{
		Self: self, Kernel: kernel, Budget: budget, FS: env.FS, Environ: env.Shell.Environ(),
		Trees: map[string]func() fs.FS{libraryPath: runtime.Library, "/usr/share/zoneinfo": datetime.ZoneFiles},
	})
	defer process.Close()
	self.Signals.Trap(signalInterrupt, true) // for KeyboardInterrupt
	children := adoptChildren(process)
	err := work(&interpreter{Process: process, env: env, runtime: runtime, budget: budget})
	if self.Context.Err() != nil {
		children.killAll()
		if signal, killed := self.Signals.Killer(); killed {
			return command.Exit(signalStatus + signal)
		}
		return self.Context.Err()
	}
	status := statusOf(env, err)
	if status != 0 && budget.refusals.Load() != refusals {
		env.Warnf("exceeded the limit on memory (%d bytes)", budget.Limit())
	}
	return command.Exit(status)
}

// A process that a signal ended has this status, plus the signal's number.
const signalStatus = 128

// statusOf reports a crash, and gives it the status that a native interpreter's would have.
func statusOf(env *command.Env, err error) int {
	const aborted, segmentationFault = 6, 11
	if exit, ok := errors.AsType[emscripten.Exit](err); ok || err == nil {
		return int(exit)
	}
	if errors.Is(err, ErrOverBudget) {
		return 1
	}
	if failure, ok := errors.AsType[startError](err); ok {
		env.Warnf("cannot start the interpreter: %v", failure.error)
		return command.StatusCannotRun
	}
	env.Warnf("the interpreter crashed: %v", err)
	if errors.Is(err, emscripten.ErrAborted) {
		return signalStatus + aborted
	}
	return signalStatus + segmentationFault
}
