package bash

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"syscall"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/wording"
	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
	"github.com/computerfs/computerfs/shellbackend/internal/bash/stream"
	"github.com/computerfs/computerfs/shellbackend/internal/bash/vars"
	"github.com/computerfs/computerfs/sqlfs"
)

// launch is what a program inherits. It is the program's [command.Shell].
type launch struct {
	world *world
	ctx   context.Context
	fs    *sqlfs.FS
	files *stream.Table
	// The variables are those that exporter exports or, if that is nil, environ.
	exporter *shell
	environ  []string
	// replaced, if set, is the process whose id and signals a new shell takes over, as after execve.
	replaced *process
	// own is the process that a command has taken over in that way, or nil.
	own *process
	// group is nil unless a program such as timeout is watching.
	group *group
	// caller is the process of the running command, unless that has taken over a subshell's.
	caller *process
	// ignored has a bit for each signal that the parent ignores.
	ignored uint64
	// pid is the parent's.
	pid, depth, nesting int
}

func (sh *shell) launch() *launch {
	return &launch{
		world: sh.world, ctx: sh.process.ctx, fs: sh.fs, files: &sh.files, exporter: sh,
		group: sh.process.group, ignored: sh.process.ignored.Load(),
		pid: sh.process.pid, depth: sh.depth, nesting: sh.nesting,
	}
}

func (l *launch) LookupEnv(name string) (string, bool) {
	if l.exporter != nil {
		return exportedValue(l.exporter.vars.Get(name))
	}
	for _, pair := range slices.Backward(l.environ) {
		if key, value, _ := strings.Cut(pair, "="); key == name {
			return value, true
		}
	}
	return "", false
}

// exportedValue looks through a local that is not exported, or has no value, as bash does.
func exportedValue(v *vars.Variable) (string, bool) {
	for ; v != nil; v = v.Shadowed() {
		if v.Is(vars.Exported) && v.Assigned && !v.Is(vars.Indexed|vars.Associative) {
			return v.Text()
		}
	}
	return "", false
}

func (l *launch) Environ() []string {
	sh := l.exporter
	if sh == nil {
		return slices.Clone(l.environ)
	}
	environ := []string{}
	sh.vars.Each(func(name string, v *vars.Variable) {
		if value, ok := exportedValue(v); ok {
			environ = append(environ, name+"="+value)
		} else if v.Is(vars.Exported) && (name == "SHELLOPTS" || name == "BASHOPTS") {
			environ = append(environ, name+"="+sh.get(name))
		}
	})
	for _, f := range sh.functions.items {
		if f.attributes&vars.Exported != 0 {
			environ = append(environ, f.exported())
		}
	}
	slices.Sort(environ)
	return environ
}

func (l *launch) Run(call command.Call) (int, error) {
	if l.caller != nil && l.caller.ctx.Err() != nil {
		return signalTerm.status(), nil
	}
	child, files := *l, l.files.Clone()
	defer files.Close()
	child.files = &files
	if child.depth++; child.depth > l.world.limits.CallDepth {
		l.world.exceed("call depth", int64(l.world.limits.CallDepth), "")
		return statusStopped, nil
	}
	if call.Context != nil {
		child.group, child.ignored = &group{ctx: call.Context}, 0
		defer l.world.watchGroup(child.group)()
	}
	if call.Environ != nil {
		child.exporter, child.environ = nil, call.Environ
	}
	if call.Stdin != nil {
		files.Set(0, stream.AdoptReader(call.Stdin))
	}
	for i, writer := range []io.Writer{call.Stdout, call.Stderr} {
		if writer != nil {
			files.Set(1+i, stream.AdoptWriter(writer))
		}
	}
	child.fs = lowlevel.FS.WithSpecial(l.fs, devices{l.world, l.ctx, &files})
	if call.Dir != "" {
		var err error
		if child.fs, err = child.fs.Chdir(call.Dir); err != nil {
			return command.StatusCannotRun, err
		}
	}
	if len(call.Args) > 0 {
		if file := child.find(call.Args[0], child.path()); file != "" {
			return child.execute(file, call.Args)
		}
	}
	return command.StatusNotFound, syscall.ENOENT
}

// The reasons, beyond an errno, for which a file cannot be run.
var (
	errBinary      = errors.New("cannot execute binary file: Exec format error")
	errInterpreter = errors.New("cannot execute: required file not found")
	// errNativeInterpreter reads as errInterpreter does, and earns a hint.
	errNativeInterpreter = fmt.Errorf("%w", errInterpreter)
)

// maxInterpreters is how many scripts Linux lets stand as each other's interpreter.
const maxInterpreters = 4

// execute runs a file as execve would. args starts with the name that it is called by.
func (l *launch) execute(file string, args []string) (int, error) {
	called := path.Base(file)
	for hops := 0; hops <= maxInterpreters; hops++ {
		name, system := systemProgram(file)
		if _, found := l.world.programs.find(name); system && found {
			return l.runProgram(name, &title{called, args}), nil
		}
		head, err := l.readHead(file)
		line, _, _ := strings.Cut(string(head), "\n")
		switch {
		case errors.Is(err, syscall.ENOENT) && hops > 0 && isNativeProgram(file):
			return command.StatusNotFound, errNativeInterpreter
		case errors.Is(err, syscall.ENOENT) && hops > 0:
			return command.StatusNotFound, errInterpreter
		case errors.Is(err, syscall.ENOENT):
			return command.StatusNotFound, err
		case err != nil:
			return command.StatusCannotRun, err
		case strings.HasPrefix(line, programMark):
			file = "/bin/" + line[len(programMark):]
		case strings.HasPrefix(line, "#!") && strings.Trim(line[2:], " \t") != "":
			interpreter := splitShebang(line[2:])
			file, args = interpreter[0], slices.Concat(interpreter, []string{file}, args[1:])
		case isBinary(head):
			return command.StatusCannotRun, errBinary
		default:
			file, args = "/bin/bash", slices.Concat([]string{"bash", "--", file}, args[1:])
		}
	}
	return command.StatusCannotRun, syscall.ELOOP
}

// splitShebang returns the interpreter and, as Linux does, the rest of the line as one argument.
func splitShebang(line string) []string {
	line = strings.Trim(line, " \t")
	if blank := strings.IndexAny(line, " \t"); blank >= 0 {
		return []string{line[:blank], strings.TrimLeft(line[blank:], " \t")}
	}
	return []string{line}
}

func isBinary(head []byte) bool {
	line, _, _ := bytes.Cut(head[:min(len(head), 80)], []byte("\n"))
	return bytes.IndexByte(line, 0) >= 0 || bytes.HasPrefix(head, []byte("\x7fELF"))
}

func (l *launch) readHead(name string) ([]byte, error) {
	attr, err := l.fs.Stat(name)
	switch {
	case err != nil:
		return nil, err
	case attr.Mode.IsDir():
		return nil, syscall.EISDIR
	case !attr.Mode.IsRegular() || attr.Mode&0o111 == 0:
		return nil, syscall.EACCES
	}
	file, err := l.fs.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, 256))
}

func (l *launch) runProgram(name string, runs *title) int {
	if program, _ := l.world.programs.find(name); program != nil {
		return l.runCommand(program, runs)
	}
	sh := l.newShell(runs)
	return sh.live(func() {
		if name == "bash" || name == "sh" {
			sh.main(runs.args[1:])
		} else {
			sh.runStandalone(name, runs.args[1:])
		}
	})
}

// becomesItsProgram reports whether the real command replaces itself with the one that it runs.
func becomesItsProgram(name string) bool {
	return name == "env" || name == "nohup" || name == "nice" || name == "stdbuf"
}

// adopt lets a command take over the process that it replaces. If it needs a process of its own, the
// result is the title of that.
func (l *launch) adopt(program *command.Command, runs *title) *title {
	if becomesItsProgram(program.Name) {
		return nil
	}
	l.own, l.replaced = l.replaced, nil
	if l.own == nil {
		return runs
	}
	l.own.title.Store(runs)
	return nil
}

// runCommand runs an embedded command, whose shell the launch becomes.
func (l *launch) runCommand(program *command.Command, runs *title) (status int) {
	args := runs.args[1:]
	ctx, files := l.ctx, l.fs
	if shown := l.adopt(program, runs); shown != nil || l.group != nil {
		l.caller = l.world.newProcess(l.ctx, l.group, newMailbox(l.pid, shown, l.ignored))
		if shown != nil {
			l.pid = l.caller.pid
		}
		ctx = l.caller.ctx
		files = lowlevel.FS.WithSpecial(files.WithContext(ctx), devices{l.world, ctx, l.files})
		defer func() {
			if killer, killed := l.caller.killer(); killed {
				status = killer.status()
			}
			l.world.endProcess(l.caller)
		}()
	}
	bound := func(descriptor int) stream.Bound { return stream.Bound{Context: ctx, Target: l.files.Get(descriptor)} }
	return program.Execute(command.Process{
		Context: ctx, Args: args, Stdin: bound(0), Stdout: bound(1), Stderr: bound(2),
		FS: files, Shell: l, Network: l.world.network,
	})
}

// runProgram runs a program for the shell, and reports why if it cannot.
func (sh *shell) runProgram(args []string, l *launch) int {
	file := sh.locate(args[0], l)
	if file != "" {
		return sh.runFile(file, args, l)
	}
	if handler := sh.functions.items["command_not_found_handle"]; handler != nil {
		return sh.subshell(func(child *shell) {
			delete(child.functions.edit(), handler.Name)
			child.call(handler, append([]string{handler.Name}, args...), false)
		})
	}
	name := args[0]
	if needsDollarQuote(name) {
		name = dollarQuote(name)
	}
	sh.warnf("%s: command not found", name)
	if isNativeProgram(name) {
		sh.hintAtNativePrograms()
	}
	return command.StatusNotFound
}

func (sh *shell) hintAtNativePrograms() {
	if !sh.world.hinted.Swap(true) {
		sh.warnf("hint: %s", wording.NativeHint)
	}
}

func (sh *shell) runFile(file string, args []string, l *launch) int {
	status, err := l.execute(file, args)
	if err != nil {
		sh.warnf("%s: %s", file, wording.Reason(err))
		if errors.Is(err, errBinary) || errors.Is(err, errNativeInterpreter) {
			sh.hintAtNativePrograms()
		}
	}
	return status
}

// isNativeProgram knows the interpreters and tool chains that an agent is likely to expect.
func isNativeProgram(name string) bool {
	const known = " python pip uv node npm npx yarn pnpm bun deno tsc go cargo rustc make cmake gcc g++ cc clang" +
		" java javac mvn gradle ruby gem bundle perl php lua dotnet ssh "
	return strings.Contains(known, " "+strings.TrimRight(path.Base(name), "0123456789.")+" ")
}
