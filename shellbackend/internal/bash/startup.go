package bash

import (
	"errors"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/wording"
	"github.com/computerfs/computerfs/shellbackend/internal/bash/script"
	"github.com/computerfs/computerfs/shellbackend/internal/bash/vars"
)

const version = "5.2.15(1)-release"

// newShell starts a shell that knows only what a program inherits.
func (l *launch) newShell(runs *title) *shell {
	name := runs.args[0]
	sh := &shell{vars: vars.NewStore(), files: l.files.Clone()}
	sh.inherited = inherited{
		world: l.world, fs: l.fs, name: name, lastArgument: name, options: defaultOptions(), started: time.Now(),
		depth: l.depth, nesting: l.nesting,
	}
	p := &process{group: l.group, mailbox: newMailbox(l.pid, runs, l.ignored)}
	if l.replaced != nil {
		p.pid, p.parentPID = l.replaced.pid, l.replaced.parentPID
	}
	sh.become(l.world.register(p, l.ctx))
	sh.pid = sh.process.pid
	for _, pair := range [...][2]string{
		{"PATH", standardPath}, {"PS4", "+ "}, {"OSTYPE", "linux-gnu"}, {"HOSTNAME", "computerfs"}, {"OPTERR", "1"},
		{"HOSTTYPE", "x86_64"}, {"MACHTYPE", "x86_64-pc-linux-gnu"}, {"SHELL", "/bin/bash"}, {"TERM", "dumb"},
	} {
		sh.vars.Edit(pair[0]).SetText(pair[1])
	}
	for _, pair := range l.Environ() {
		sh.importVariable(pair)
	}
	sh.setOwnVariables(p.parentPID)
	return sh
}

func (sh *shell) importVariable(pair string) {
	name, value, found := strings.Cut(pair, "=")
	if inner, ok := strings.CutPrefix(name, functionPrefix); ok && strings.HasSuffix(inner, functionSuffix) {
		sh.importFunction(strings.TrimSuffix(inner, functionSuffix), value)
	} else if name == "SHELLOPTS" || name == "BASHOPTS" {
		for optionName := range strings.SplitSeq(value, ":") {
			if o, ok := findOption(optionName, name == "BASHOPTS"); ok {
				sh.options.set(o, true)
			}
		}
		sh.vars.Edit(name).Attributes = vars.Exported
	} else if found && name != "" && name != "_" && name != "PS4" {
		v := sh.vars.Edit(name)
		v.Attributes = vars.Exported
		v.SetText(value)
	}
}

func (sh *shell) setOwnVariables(parent int) {
	define := func(name, value string, attributes vars.Attributes) {
		v := sh.vars.Edit(name)
		v.Attributes |= attributes
		v.SetText(value)
	}
	sh.directory, _ = sh.fs.Getwd() // a directory that has been removed has no name
	if given := sh.get("PWD"); strings.HasPrefix(given, "/") && given != sh.directory && sh.sameFile(given, ".") {
		sh.directory = given
	}
	level, _ := strconv.Atoi(sh.get("SHLVL"))
	define("SHLVL", strconv.Itoa(level+1), vars.Exported)
	define("PWD", sh.directory, vars.Exported)
	define("IFS", defaultSeparators, 0)
	define("OPTIND", "1", vars.Integer)
	define("BASH", "/usr/bin/bash", 0)
	define("BASH_VERSION", version, 0)
	define("PPID", strconv.Itoa(parent), vars.Integer|vars.Readonly)
	define("UID", "0", vars.Integer|vars.Readonly)
	define("EUID", "0", vars.Integer|vars.Readonly)
	sh.setArray("GROUPS", []string{"0"})
	sh.setArray("BASH_VERSINFO", []string{"5", "2", "15", "1", "release", "x86_64-pc-linux-gnu"})
	sh.vars.Edit("BASH_VERSINFO").Attributes |= vars.Readonly
	sh.vars.Edit("OLDPWD").Attributes |= vars.Exported
	for _, name := range dynamicNames {
		sh.vars.Edit(name).Attributes |= vars.Dynamic
	}
	sh.vars.Edit("SHELLOPTS").Attributes |= vars.Readonly
	sh.vars.Edit("BASHOPTS").Attributes |= vars.Readonly
}

// main is the bash program.
func (sh *shell) main(args []string) {
	sh.descend()
	args = sh.startOptions(args)
	switch {
	case sh.mode == "c" && len(args) == 0:
		sh.refuse(statusUsage, "-c: option requires an argument")
	case sh.mode == "c":
		if len(args) > 1 {
			sh.name, sh.arguments = args[1], args[2:]
		}
		sh.set("BASH_EXECUTION_STRING", args[0])
		sh.readStartupFile()
		sh.interpret(args[0], 1, "-c")
	case sh.mode == "s" || len(args) == 0:
		sh.mode, sh.arguments = "s", args
		sh.readStartupFile()
		sh.interpretInput()
	default:
		sh.runScript(args[0], args[1:])
	}
}

// readStartupFile runs the file that BASH_ENV names, if there is one. As in bash, sh has none.
func (sh *shell) readStartupFile() {
	name := sh.get("BASH_ENV")
	if name == "" || sh.interactive || sh.options.has(posix) || sh.process.title.Load().name == "sh" {
		return
	}
	name = sh.text(script.ParseWord(name))
	if source, err := sh.readScript(name); err == nil {
		sh.runSourced(name, source, nil)
	} else if !errors.Is(err, syscall.ENOENT) {
		sh.warnf("%s: %s", name, wording.Reason(err))
	}
}

func (sh *shell) refuse(status int, message string) {
	sh.complain(sh.name + ": " + message)
	sh.exit(status)
}

// startOptions reads the options of the bash program, and returns its operands.
func (sh *shell) startOptions(args []string) []string {
	for len(args) > 0 && args[0] != "" && strings.Contains("-+", args[0][:1]) {
		word := args[0]
		args = args[1:]
		switch word {
		case "-", "--":
			return args
		case "--version":
			sh.print("GNU bash, version ", version, " (computerfs)\n")
			sh.exit(statusOf(sh.flush()))
		case "--help":
			sh.print("Usage: bash [-OPTION]... [-c SCRIPT [NAME] | FILE | -s] [ARGUMENT]...\nThe options are those of set.\n")
			sh.exit(statusOf(sh.flush()))
		case "--norc", "--noprofile", "--login", "--noediting": // there are no start-up files, and no terminal
		case "--rcfile", "--init-file":
			args = args[min(1, len(args)):]
		case "--posix", "--verbose":
			sh.startLetters("-o", []string{word[2:]})
		default:
			args = sh.startLetters(word, args)
		}
	}
	return args
}

func (sh *shell) startLetters(word string, args []string) []string {
	for _, letter := range []byte(word[1:]) {
		o, known := optionByLetter(letter)
		switch {
		case letter == 'c' || letter == 's' && sh.mode == "":
			sh.mode = string(letter)
		case letter == 'l' || letter == 's':
		case letter == 'i':
			sh.interactive = true
			sh.options.set(expandAliases, true)
		case (letter == 'o' || letter == 'O') && len(args) > 0:
			if o, known = findOption(args[0], letter == 'O'); !known {
				sh.refuse(statusUsage, args[0]+": invalid option name")
			}
			args = args[1:]
			fallthrough
		case known:
			if err := sh.setOption(o, word[0] == '-'); err != nil {
				sh.refuse(statusUsage, err.Error())
			}
		case letter == '-':
			sh.refuse(statusUsage, word+": invalid option")
		default:
			sh.refuse(statusUsage, word[:1]+string(letter)+": invalid option")
		}
	}
	return args
}

func (sh *shell) runScript(name string, args []string) {
	source, err := sh.readScript(name)
	if found := sh.launch().find(name, sh.get("PATH")); errors.Is(err, syscall.ENOENT) && found != "" {
		source, err = sh.readScript(found)
	}
	if errors.Is(err, syscall.ENOENT) {
		sh.refuse(command.StatusNotFound, name+": "+wording.Reason(err))
	} else if err != nil {
		sh.refuse(command.StatusCannotRun, name+": "+wording.Reason(err))
	}
	sh.name, sh.source, sh.arguments = name, name, args
	sh.readStartupFile()
	sh.interpret(source, 1, "")
}

// interpretInput runs the standard input, of which it reads no more than each command needs.
func (sh *shell) interpretInput() {
	var line []byte
	parser := script.NewInputParser(func(held int) string {
		sh.checkAlive()
		line, _ = sh.readThrough(sh.bound(0), line[:0], '\n') // any failure ends the script's text
		sh.checkScript(held + len(line))
		if sh.options.has(verbose) && len(line) > 0 {
			sh.complain(strings.TrimSuffix(string(line), "\n"))
		}
		return string(line)
	})
	for !sh.interpretLines(parser, "", false) && sh.interactive {
		parser.SkipFaulty()
	}
}

// home is the directory of the workspace's one user.
const home = "/home/agent"
