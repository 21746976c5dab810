package guest

import (
	"bytes"
	"slices"
	"strings"
)

// Bash sets these variables, and those with these prefixes, for itself. A session does not carry them over.
var (
	bashVariables = []string{
		"_", "BASH", "BASHOPTS", "BASHPID", "COMP_WORDBREAKS", "DIRSTACK", "EUID", "FUNCNAME", "GROUPS", "HISTCMD",
		"IFS", "LINENO", "OPTERR", "OPTIND", "PIPESTATUS", "PPID", "PWD", "RANDOM", "SECONDS", "SHELLOPTS", "SHLVL",
		"SRANDOM", "UID",
	}
	bashPrefixes = []string{"__computerfs_", "BASH_", "COPROC", "EPOCH"}
)

// parseReport reads what session.bash has written. state is a script that brings back all but the directory.
func parseReport(report []byte) (dir, state []byte, whole bool) {
	const fields = 4
	parts := bytes.SplitN(report, []byte{0}, fields+2)
	if len(parts) != fields+1 {
		return nil, nil, false
	}
	umask, variables, functions := parts[1], parts[2], parts[3]
	return parts[0], slices.Concat(umask, carriedVariables(variables), functions), true
}

// carriedVariables picks, from what declare -p prints, the variables that a session carries over.
// Bash would take a millisecond to pick them itself.
func carriedVariables(declarations []byte) (carried []byte) {
	for len(declarations) > 0 {
		length := commandLength(declarations)
		declaration := declarations[:length]
		declarations = declarations[length:]
		// It is "declare -FLAGS NAME=VALUE", or has no value.
		head, _, isSet := bytes.Cut(declaration, []byte("="))
		if isSet && isCarried(string(head[bytes.LastIndexByte(head, ' ')+1:])) {
			carried = append(carried, declaration...)
		}
	}
	return carried
}

func isCarried(name string) bool {
	hasPrefix := func(prefix string) bool { return strings.HasPrefix(name, prefix) }
	return name == "BASH_ENV" || !slices.Contains(bashVariables, name) && !slices.ContainsFunc(bashPrefixes, hasPrefix)
}

// commandLength counts the bytes up to and including the first newline that is not quoted.
func commandLength(text []byte) int {
	var quote byte
	escapes := true
	for i := 0; i < len(text); i++ {
		switch next := text[i]; {
		case next == '\\' && escapes:
			i++
		case quote != 0:
			if next == quote {
				quote, escapes = 0, true
			}
		case next == '"' || next == '\'':
			quote = next
			escapes = next == '"' || i > 0 && text[i-1] == '$'
		case next == '\n':
			return i + 1
		}
	}
	return len(text)
}
