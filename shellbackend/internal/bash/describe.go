package bash

import (
	"slices"
	"strings"

	"github.com/computerfs/computerfs/shellbackend/internal/bash/script"
	"github.com/computerfs/computerfs/shellbackend/internal/bash/vars"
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
			if status = 1; form == 0 {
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

func (sh *shell) hashBuiltin(args []string) (status int) {
	flags, names, ok := sh.parseFlags(args, "dlp:rt")
	switch {
	case !ok:
		return statusUsage
	case flags.has('r'):
		sh.hashed = shared[hashedPath]{}
	case len(names) == 0:
		sh.listHashed(flags.has('l'))
	}
	for _, name := range names {
		hashed, known := sh.hashed.items[name]
		switch file := sh.launch().find(name, sh.get("PATH")); {
		case flags.has('p'):
			sh.hashed.edit()[name] = hashedPath{file: flags.value('p')}
		case flags.has('t') && known:
			if len(names) > 1 {
				sh.print(name, "\t")
			}
			sh.print(hashed.file, "\n")
		case flags.has('d') && known:
			delete(sh.hashed.edit(), name)
		case flags.has('t') || flags.has('d'):
			status = sh.failf("%s: not found", name)
		case file == name || sh.functions.items[name] != nil || sh.enabledBuiltin(name) != nil:
		case file == "":
			status = sh.failf("%s: not found", name)
		default:
			sh.hashed.edit()[name] = hashedPath{file: file}
		}
	}
	return status
}

func (sh *shell) listHashed(reusable bool) {
	if len(sh.hashed.items) == 0 && !reusable {
		sh.print("hash: hash table empty\n")
	} else if !reusable {
		sh.print("hits\tcommand\n")
	}
	for _, name := range sortedKeys(sh.hashed.items) {
		if hashed := sh.hashed.items[name]; reusable {
			sh.print("builtin hash -p ", hashed.file, " ", name, "\n")
		} else {
			sh.printf("%4d\t%s\n", hashed.hits, hashed.file)
		}
	}
}

func (sh *shell) enableBuiltin(args []string) (status int) {
	flags, names, ok := sh.parseFlags(args, "anp")
	if !ok {
		return statusUsage
	}
	for _, name := range builtinNames() {
		if off := sh.disabled.items[name]; len(names) == 0 && (flags.has('a') || off == flags.has('n')) {
			sh.print("enable ", map[bool]string{true: "-n "}[off], name, "\n")
		}
	}
	for _, name := range names {
		if findBuiltin(name) == nil {
			status = sh.failf("%s: not a shell builtin", name)
		} else {
			sh.disabled.edit()[name] = flags.has('n')
		}
	}
	return status
}

func (sh *shell) helpBuiltin(args []string) int {
	_, patterns, ok := sh.parseFlags(args, "s")
	if !ok {
		return statusUsage
	}
	found := false
	for _, b := range builtinTable() {
		matches := func(pattern string) bool { return sh.matchesPattern(pattern, b.name) }
		if len(patterns) == 0 || slices.ContainsFunc(patterns, matches) {
			sh.print(b.name, ": ", strings.TrimSpace(b.name+" "+b.usage), "\n")
			found = true
		}
	}
	if !found {
		return sh.failf("no help topics match `%s'.", patterns[len(patterns)-1])
	}
	return 0
}

func (sh *shell) compgenBuiltin(args []string) int {
	flags, args, ok := sh.parseFlags(args, "abcdefkvA:G:W:X:P:S:")
	if !ok {
		return statusUsage
	}
	word := strings.Join(args[:min(1, len(args))], "")
	var names []string
	for _, action := range append(strings.Split(flags.letters, ""), flags.value('A')) {
		if action != "" && !strings.Contains("AGWXPS", action) {
			found, known := sh.completions(action, word)
			if names = append(names, found...); !known {
				sh.failf("%s: invalid action name", action)
				return statusUsage
			}
		}
	}
	e := expander{sh: sh, splitting: true}
	e.split(sh.text(script.ParseWord(flags.value('W'))), sh.separators())
	e.wild = false
	e.endField()
	names = slices.DeleteFunc(append(names, e.fields...), func(name string) bool { return !strings.HasPrefix(name, word) })
	if flags.has('G') {
		names = append(names, sh.glob(flags.value('G'))...)
	}
	if filter, keeps := strings.CutPrefix(flags.value('X'), "!"); filter != "" {
		names = slices.DeleteFunc(names, func(name string) bool { return sh.matchesPattern(filter, name) != keeps })
	}
	for _, name := range names {
		sh.print(flags.value('P'), name, flags.value('S'), "\n")
	}
	return statusOf(len(names) > 0)
}

func (sh *shell) completions(action, word string) (names []string, known bool) {
	variables := func(attributes vars.Attributes) []string {
		return slices.DeleteFunc(sh.vars.Names(), func(name string) bool {
			v := sh.vars.Get(name)
			return attributes != 0 && !v.Is(attributes) || !v.Assigned && !v.Is(vars.Dynamic)
		})
	}
	switch action {
	case "a", "alias":
		return sortedKeys(sh.aliases.items), true
	case "b", "builtin":
		return builtinNames(), true
	case "c", "command":
		return sh.commandNames(), true
	case "d", "directory", "f", "file":
		return slices.DeleteFunc(sh.glob(escape(word, patternSpecials)+"*"), func(name string) bool {
			return action[0] == 'd' && !sh.isDirectory(name)
		}), true
	case "e", "export":
		return variables(vars.Exported), true
	case "k", "keyword":
		return keywords(), true
	case "v", "variable":
		return variables(0), true
	case "arrayvar":
		return variables(vars.Indexed | vars.Associative), true
	case "function":
		return sortedKeys(sh.functions.items), true
	case "setopt", "shopt":
		return optionNames(action == "shopt"), true
	}
	return nil, false
}
