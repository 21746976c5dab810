package bash

import (
	"slices"
	"strings"

	"github.com/computerfs/computerfs/shellbackend/internal/bash/script"
	"github.com/computerfs/computerfs/shellbackend/internal/bash/vars"
)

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
			names = append(names, found...)
			if !known {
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

func (sh *shell) commandNames() []string {
	names := slices.Concat(sortedKeys(sh.aliases.items), keywords(), sortedKeys(sh.functions.items), builtinNames())
	for directory := range strings.SplitSeq(sh.get("PATH"), ":") {
		entries, _ := sh.fs.ReadDir(directory) // PATH may name what is not there
		for _, entry := range entries {
			if !entry.Mode.IsDir() && entry.Mode&0o111 != 0 {
				names = append(names, entry.Name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
