package bash

import (
	"slices"
	"strings"
)

func keywords() []string {
	return strings.Fields(
		"if then else elif fi case esac for select while until do done in function time { } ! [[ ]] coproc")
}

// meaning is one thing that a command's name stands for.
type meaning struct {
	// kind is what type -t prints, brief what command -v does, and sentence what type does.
	kind, brief, sentence string
}

// meanings returns what a name stands for, in the order in which the shell tries them.
func (sh *shell) meanings(name string, all bool) (found []meaning) {
	if value, ok := sh.aliases.items[name]; ok && sh.options.has(expandAliases) {
		found = append(found, meaning{"alias", "alias " + name + "=" + singleQuote(value), "aliased to `" + value + "'"})
	}
	if slices.Contains(keywords(), name) {
		found = append(found, meaning{"keyword", name, "a shell keyword"})
	}
	if f := sh.functions.items[name]; f != nil {
		found = append(found, meaning{"function", name, "a function\n" + f.String()})
	}
	if sh.enabledBuiltin(name) != nil && sh.options.has(posix) && isSpecialBuiltin(name) {
		found = append(found, meaning{"builtin", name, "a special shell builtin"})
	} else if sh.enabledBuiltin(name) != nil {
		found = append(found, meaning{"builtin", name, "a shell builtin"})
	}
	if hashed, ok := sh.hashed.items[name]; ok && !all {
		return append(found, meaning{"file", hashed.file, "hashed (" + hashed.file + ")"})
	}
	l, runs := sh.launch(), false
	for file, runnable := range l.search(name, sh.get("PATH")) {
		if runnable {
			found, runs = append(found, meaning{"file", file, file}), true
		}
	}
	if file := l.find(name, sh.get("PATH")); !runs && !all && file != "" && file != name {
		found = append(found, meaning{"file", file, file})
	}
	return found
}

func (sh *shell) typeBuiltin(args []string) (status int) {
	flags, names, ok := sh.parseFlags(args, "afptP")
	if !ok {
		return statusUsage
	}
	form := flags.last("ptP")
	for _, name := range names {
		found := slices.DeleteFunc(sh.meanings(name, flags.has('a')), func(m meaning) bool {
			return m.kind == "function" && flags.has('f') || m.kind != "file" && flags.has('P')
		})
		if len(found) == 0 {
			status = 1
			if form == 0 {
				sh.failf("%s: not found", name)
			}
		} else if !flags.has('a') {
			found = found[:1]
		}
		for _, m := range found {
			switch {
			case form == 0:
				sh.print(name, " is ", m.sentence, "\n")
			case form == 't':
				sh.print(m.kind, "\n")
			case m.kind == "file":
				sh.print(m.brief, "\n")
			}
		}
	}
	return status
}

// describeCommands is command -v, and -V.
func (sh *shell) describeCommands(names []string, wordy bool) int {
	status := 1
	for _, name := range names {
		switch found := sh.meanings(name, false); {
		case len(found) > 0 && wordy:
			sh.print(name, " is ", found[0].sentence, "\n")
			status = 0
		case len(found) > 0:
			sh.print(found[0].brief, "\n")
			status = 0
		case wordy:
			sh.failf("%s: not found", name)
		}
	}
	return status
}
