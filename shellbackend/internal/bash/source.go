package bash

import (
	"errors"
	"io"
	"strings"

	"github.com/computerfs/computerfs/internal/pure/wording"
)

func (sh *shell) evalBuiltin(args []string) int {
	_, args, ok := sh.parseFlags(args, "")
	if !ok {
		return statusUsage
	}
	sh.evaluateScript(sh.joinWords(args, " "), sh.line, "eval")
	return sh.status
}

// evaluateScript runs source in this shell, as a call.
func (sh *shell) evaluateScript(source string, line int, origin string) {
	sh.checkScript(len(source))
	sh.descend()
	sh.traceLevel++
	defer func() { sh.depth, sh.traceLevel = sh.depth-1, sh.traceLevel-1 }()
	sh.interpret(source, line, origin)
}

func (sh *shell) sourceBuiltin(args []string) int {
	_, args, ok := sh.parseFlags(args, "")
	if !ok {
		return statusUsage
	}
	if len(args) == 0 {
		sh.failf("filename argument required")
		return sh.usage()
	}
	name := args[0]
	if sh.options.has(sourcepath) {
		for file := range sh.launch().search(name, sh.get("PATH")) {
			name = file
			break
		}
	}
	source, err := sh.readScript(name)
	if sh.isDirectory(name) {
		return sh.failf("%s: is a directory", name)
	}
	if err != nil {
		sh.warnf("%s: %s", name, wording.Reason(err))
		return 1
	}
	sh.runSourced(name, source, args[1:])
	return sh.status
}

func (sh *shell) runSourced(name, source string, args []string) {
	called := &frame{name: "source", source: sh.source, line: sh.line, scope: sh.localScope(), caller: sh.frame}
	sh.frame, sh.source = called, name
	defer func() { sh.frame, sh.source, sh.line = called.caller, called.source, called.line }()
	if len(args) > 0 {
		defer func(outer []string) { sh.arguments = outer }(sh.arguments)
		sh.arguments = args
	}
	defer sh.suspendTraps(trapDebug)()
	sh.status = 0
	sh.evaluateScript(source, 1, "")
	sh.returned()
}

func (sh *shell) readScript(name string) (string, error) {
	file, err := sh.fs.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	source, err := io.ReadAll(io.LimitReader(file, sh.world.limits.ScriptBytes+1))
	if isBinary(source) || strings.HasPrefix(string(source[:min(len(source), len(programMark))]), programMark) {
		return "", errors.New("cannot execute binary file")
	}
	sh.checkScript(len(source))
	return strings.ReplaceAll(string(source), "\x00", ""), err
}
