package bash

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/shellbackend/internal/bash/script"
	"github.com/computerfs/computerfs/shellbackend/internal/bash/vars"
	"github.com/computerfs/computerfs/sqlfs"
)

// A state is what one shell leaves for the next, which may be in another process. Options and traps
// are not part of it, or one script's set -e would end the next.
//
// It is a list of records. Each is a kind, a name, a number and a text, and each of those ends with
// a NUL, which no value in bash can hold. Every call reads one, so scalars do not go through the parser.
const (
	recordScalar   = "scalar"   // its name, attributes and value
	recordUnset    = "unset"    // the name and attributes of a variable with no value
	recordArray    = "array"    // its name, and a declare command
	recordFunction = "function" // its source file, attributes and definition
	recordShell    = "shell"    // no name, the umask and $!

	recordFields = 4
)

func appendRecord(state []byte, kind, name string, number int, text string) []byte {
	for _, field := range [recordFields]string{kind, name, strconv.Itoa(number), text} {
		state = append(state, strings.ReplaceAll(field, "\x00", "")...)
		state = append(state, 0)
	}
	return state
}

// ownNames are the variables, beside the dynamic ones, that each shell sets for itself.
var ownNames = []string{
	"BASH", "BASH_EXECUTION_STRING", "BASH_VERSINFO", "BASH_VERSION", "EUID", "GROUPS", "IFS", "OPTIND", "PPID",
	"PWD", "SHLVL", "UID",
}

func isOwnName(name string) bool {
	return slices.Contains(ownNames, name) || slices.Contains(dynamicNames[:], name)
}

func (sh *shell) carriedNames() []string { return slices.DeleteFunc(sh.vars.Names(), isOwnName) }

// State returns what [Session.Restore] takes, and the working directory. The shell may be closed.
func (s *Session) State() (state []byte, directory string) {
	sh := s.shell
	for _, name := range sh.carriedNames() {
		v := sh.vars.GetIn(name, 0)
		if v == nil {
			continue
		}
		switch {
		case v.Is(arrayKinds):
			state = appendRecord(state, recordArray, name, 0, declaration(name, v))
		case v.Assigned:
			value, _ := v.Text()
			state = appendRecord(state, recordScalar, name, int(v.Attributes), value)
		default:
			state = appendRecord(state, recordUnset, name, int(v.Attributes), "")
		}
	}
	for _, name := range sortedKeys(sh.functions.items) {
		f := sh.functions.items[name]
		state = appendRecord(state, recordFunction, f.source, int(f.attributes), f.String())
	}
	state = appendRecord(state, recordShell, "", int(sh.fs.Umask()), strconv.Itoa(sh.lastJob))
	return state, s.lastDirectory
}

// presentDirectory returns the name by which a later shell can find this one's directory: the one
// that cd was given, unless the directory has been renamed since.
func (sh *shell) presentDirectory() string {
	sh.become(sh.world.renew(sh.process, sh.world.ctx))
	if sh.sameFile(sh.directory, ".") {
		return sh.directory
	}
	if renamed, err := sh.fs.Getwd(); err == nil {
		return renamed
	}
	return sh.directory
}

// Enter moves a new shell to the directory that an earlier one left, or says that it has gone.
func (s *Session) Enter(directory string) {
	sh := s.shell
	if directory == sh.directory {
		return
	}
	moved, err := sh.fs.Chdir(directory)
	if err != nil {
		s.say(directory + " is gone, so the script starts in " + sh.directory)
		return
	}
	sh.fs = moved
	sh.directory = directory
	sh.set("PWD", directory)
}

// Restore gives a new shell an earlier one's state, and lays environ over that.
func (s *Session) Restore(state []byte, environ []string) error {
	fields := strings.Split(strings.TrimSuffix(string(state), "\x00"), "\x00")
	if len(fields)%recordFields != 0 {
		return errors.New("the session's state is not the embedded shell's")
	}
	sh := s.shell
	for _, name := range sh.carriedNames() {
		sh.vars.Remove(name, 0)
	}
	for record := range slices.Chunk(fields, recordFields) {
		number, _ := strconv.Atoi(record[2])
		sh.restoreRecord(record[0], record[1], number, record[3])
	}
	for _, pair := range environ {
		name, _, _ := strings.Cut(pair, "=")
		if !isOwnName(name) {
			sh.vars.Remove(name, 0)
			sh.importVariable(pair)
		}
	}
	return nil
}

func (sh *shell) restoreRecord(kind, name string, number int, text string) {
	switch kind {
	case recordScalar:
		v := sh.vars.Edit(name)
		v.SetText(text)
		v.Attributes = vars.Attributes(number)
	case recordUnset:
		sh.vars.Edit(name).Attributes = vars.Attributes(number)
	case recordArray:
		sh.restoreDeclaration(text)
	case recordFunction:
		sh.restoreFunction(name, vars.Attributes(number), text)
	case recordShell:
		sh.fs = sh.fs.WithUmask(sqlfs.Mode(number))
		sh.lastJob, _ = strconv.Atoi(text)
	}
}

func (sh *shell) restoreDeclaration(command string) {
	// The environment may have turned on xtrace, or defined a function named declare.
	before := sh.inherited
	sh.options = defaultOptions()
	sh.functions = shared[*function]{}
	sh.attempt(toExit, func() { sh.interpret(command, 1, "") })
	sh.inherited = before
}

func (sh *shell) restoreFunction(source string, attributes vars.Attributes, definition string) {
	list, err := script.NewParser(definition, 0).Next(script.Dialect{ExtendedPatterns: true})
	if err != nil || len(list) != 1 {
		return
	}
	if parsed, ok := list[0].Command.(*script.Function); ok {
		sh.functions.edit()[parsed.Name] = &function{Function: parsed, source: source, attributes: attributes}
	}
}
