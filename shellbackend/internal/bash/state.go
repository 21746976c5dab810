package bash

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/shellbackend/internal/bash/script"
	"github.com/computerfs/computerfs/shellbackend/internal/bash/vars"
	"github.com/computerfs/computerfs/sqlfs"
)

// state is what one shell leaves for the next, which may be in another process. Options and traps
// are not part of it, or one script's set -e would end the next. Text is held as bytes, which JSON
// does not take for UTF-8.
type state struct {
	// Variables is a script of declare commands.
	Variables []byte
	Functions []savedFunction
	Directory []byte
	Umask     sqlfs.Mode
	LastJob   int
}

type savedFunction struct {
	Text, Source []byte
	Attributes   vars.Attributes
}

// ownNames are the variables, beside the dynamic ones, that each shell sets for itself.
var ownNames = []string{
	"BASH", "BASH_EXECUTION_STRING", "BASH_VERSINFO", "BASH_VERSION", "EUID", "GROUPS", "IFS", "OPTIND", "PPID",
	"PWD", "SHLVL", "UID",
}

func (sh *shell) carriedNames() []string {
	return slices.DeleteFunc(sh.vars.Names(), func(name string) bool {
		return !script.IsName(name) || slices.Contains(ownNames, name) || slices.Contains(dynamicNames[:], name)
	})
}

// State returns what [Session.Restore] takes, and the working directory. The shell may be closed.
func (s *Session) State() (encoded []byte, directory string) {
	sh := s.shell
	saved := state{Directory: []byte(s.lastDirectory), Umask: sh.fs.Umask(), LastJob: sh.lastJob}
	for _, name := range sh.carriedNames() {
		if v := sh.vars.GetIn(name, 0); v != nil {
			saved.Variables = append(saved.Variables, declaration(name, v)+"\n"...)
		}
	}
	for _, name := range sortedKeys(sh.functions.items) {
		f := sh.functions.items[name]
		saved.Functions = append(saved.Functions, savedFunction{[]byte(f.String()), []byte(f.source), f.attributes})
	}
	encoded, _ = json.Marshal(saved) // it has only plain fields
	return encoded, s.lastDirectory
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

// Restore gives a new shell an earlier one's state, and lays environ over that.
func (s *Session) Restore(encoded []byte, environ []string) error {
	var saved state
	if err := json.Unmarshal(encoded, &saved); err != nil {
		return fmt.Errorf("cannot read the session's state: %w", err)
	}
	sh := s.shell
	sh.restoreVariables(string(saved.Variables))
	for _, f := range saved.Functions {
		sh.restoreFunction(f)
	}
	for _, pair := range environ {
		name, _, _ := strings.Cut(pair, "=")
		if !slices.Contains(ownNames, name) && !slices.Contains(dynamicNames[:], name) {
			sh.vars.Remove(name, 0)
			sh.importVariable(pair)
		}
	}
	if directory := string(saved.Directory); sh.sameFile(directory, ".") {
		sh.directory = directory
		sh.set("PWD", directory)
	}
	sh.fs = sh.fs.WithUmask(saved.Umask)
	sh.lastJob = saved.LastJob
	return nil
}

func (sh *shell) restoreVariables(declarations string) {
	for _, name := range sh.carriedNames() {
		sh.vars.Remove(name, 0)
	}
	// The environment may have turned on xtrace, or defined a function named declare.
	options := sh.options
	functions := sh.functions
	sh.options = defaultOptions()
	sh.functions = shared[*function]{}
	sh.attempt(toExit, func() { sh.interpret(declarations, 1, "") })
	sh.options = options
	sh.functions = functions
	sh.status = 0
	sh.lastArgument = sh.name
}

func (sh *shell) restoreFunction(saved savedFunction) {
	list, err := script.NewParser(string(saved.Text), 0).Next(script.Dialect{ExtendedPatterns: true})
	if err != nil || len(list) != 1 {
		return
	}
	if parsed, ok := list[0].Command.(*script.Function); ok {
		restored := &function{Function: parsed, source: string(saved.Source), attributes: saved.Attributes}
		sh.functions.edit()[parsed.Name] = restored
	}
}
