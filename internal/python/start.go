package python

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/internal/python/emscripten"
	"github.com/computerfs/computerfs/internal/python/wasm"
)

// Plan returns how the interpreter's module must be rewritten.
func Plan() wasm.Plan {
	plan := emscripten.Plan()
	plan.Functions = append(plan.Functions,
		"__wasm_call_ctors", "fflush", "Py_BytesMain", "Py_RunMain",
		"PyInitConfig_Create", "PyInitConfig_SetStr", "PyConfig_InitPythonConfig", "PyConfig_SetBytesArgv",
		"Py_InitializeFromConfig", "Py_ExitStatusException", "PyRun_SimpleString")
	plan.Addresses = append(plan.Addresses,
		"_Py_HashSecret", "PyUnicode_Type", "PyBytes_Type", "PySet_Type", "PyFrozenSet_Type")
	return plan
}

// launcherFlag is on the #! line of a virtual environment's python, whose path then comes next.
const launcherFlag = "--launched-as"

// main runs the interpreter to its end. Most command lines resume the image of one that has started,
// which is several times quicker. The rest start one from nothing.
func (i *interpreter) main(args []string) error {
	if len(args) >= 2 && args[0] == launcherFlag {
		directory, err := i.FS.Getwd()
		if err != nil {
			return startError{err}
		}
		if path.IsAbs(args[1]) {
			directory = "/"
		}
		return i.startAfresh(path.Join(directory, args[1]), args[2:])
	}
	if unbuffered, ok := usualOptions(args); ok && i.hasUsualSurroundings() {
		return i.resume(args, unbuffered || i.env.Getenv("PYTHONUNBUFFERED") != "")
	}
	return i.startAfresh(executable, args)
}

// usualOptions reports whether the options change nothing that the image has settled.
func usualOptions(args []string) (unbuffered, ok bool) {
	for _, arg := range args {
		switch arg {
		case "-u":
			unbuffered = true
		case "-B":
		default:
			return unbuffered, arg == "-c" || arg == "-m" || arg == "-" || !strings.HasPrefix(arg, "-")
		}
	}
	return unbuffered, true
}

// hasUsualSurroundings is usualOptions for the variables and the streams.
func (i *interpreter) hasUsualSurroundings() bool {
	for _, pair := range i.Environ {
		name, value, _ := strings.Cut(pair, "=")
		switch {
		case value == "", name == "PYTHONPATH", name == "PYTHONDONTWRITEBYTECODE", pair == "PYTHONUNBUFFERED=1":
		case strings.HasPrefix(name, "PYTHON"), name == "TZ" && value != "UTC":
			return false
		}
	}
	for number := range 3 {
		if i.Self.Streams[number] == nil {
			return false
		}
	}
	return cmp.Or(i.env.Getenv("LC_ALL"), i.env.Getenv("LC_CTYPE"), i.env.Getenv("LANG")) == imageLocale
}

// startError is a failure of the host to make an instance.
type startError struct{ error }

func (e startError) Unwrap() error { return e.error }

func (i *interpreter) load(image Image) (err error) {
	if i.machine, err = i.runtime.Start(i.Process, image, i.budget); err != nil {
		return startError{err}
	}
	i.Attach(i.machine)
	if err = i.PrepareStack(); err == nil && image == Blank {
		_, err = i.Call("__wasm_call_ctors")
	}
	return err
}

func (i *interpreter) startAfresh(name string, args []string) error {
	if err := i.load(Blank); err != nil {
		return err
	}
	argv, err := i.NewTexts(slices.Concat([]string{name}, args)...)
	if err != nil {
		return err
	}
	return i.finish(i.Call("Py_BytesMain", uint32(1+len(args)), argv))
}

func (i *interpreter) resume(args []string, unbuffered bool) error {
	if err := i.load(Started); err != nil {
		return err
	}
	i.runtime.Seeds().Apply(i.machine.Memory())
	if err := i.RenewEnviron(); err != nil {
		return err
	}
	if err := i.configure(i.env.Name, args); err != nil {
		return err
	}
	argument := "False"
	if unbuffered {
		argument = "True"
	}
	if err := i.execute("__import__('_computerfs').image.resume(" + argument + ")"); err != nil {
		return err
	}
	return i.finish(i.Call("Py_RunMain"))
}

// finish does what C does when main returns.
func (i *interpreter) finish(status uint32, err error) error {
	if err == nil {
		_, err = i.Call("fflush", 0)
	}
	return cmp.Or[error](err, emscripten.Exit(status&0xff))
}

// configure has CPython read a command line and the variables. That starts an interpreter, or brings
// the settings of one that has started up to date.
func (i *interpreter) configure(name string, args []string) error {
	// A PyInitConfig, which can set a field by its name, has a PyConfig after a PyPreConfig.
	const preConfigSize, statusSize = 40, 16
	var failure error
	keep := func(result uint32, err error) uint32 {
		failure = cmp.Or(failure, err)
		return result
	}
	call := func(name string, args ...uint32) uint32 {
		if failure != nil {
			return 0
		}
		return keep(i.Call(name, args...))
	}
	status := keep(i.Allocate(statusSize))
	argv := keep(i.NewTexts(slices.Concat([]string{name}, args)...))
	settings := keep(i.NewTexts("program_name", name, "filesystem_encoding", "utf-8", "stdio_encoding", "utf-8"))
	named := call("PyInitConfig_Create")
	config := named + preConfigSize
	call("PyConfig_InitPythonConfig", config)
	call("PyConfig_SetBytesArgv", status, config, uint32(1+len(args)), argv)
	for at := settings; failure == nil && i.Word(at) != 0; at += 8 {
		call("PyInitConfig_SetStr", named, i.Word(at), i.Word(at+4))
	}
	if failure == nil && i.Word(status) == 0 {
		call("Py_InitializeFromConfig", status, config)
	}
	if failure == nil && i.Word(status) != 0 {
		call("Py_ExitStatusException", status)
	}
	return failure
}

// execute runs statements in __main__. Python prints an exception itself.
func (i *interpreter) execute(code string) error {
	texts, err := i.NewTexts(code)
	if err != nil {
		return err
	}
	failed, err := i.Call("PyRun_SimpleString", i.Word(texts))
	if err == nil && failed != 0 {
		return startError{fmt.Errorf("%s failed", code)}
	}
	return err
}
