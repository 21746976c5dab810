package bash

import "strings"

func (sh *shell) aliasBuiltin(args []string) (status int) {
	flags, args, ok := sh.parseFlags(args, "p")
	if !ok {
		return statusUsage
	}
	if len(args) == 0 || flags.has('p') {
		args = append(sortedKeys(sh.aliases.items), args...)
	}
	for _, arg := range args {
		name, value, defines := strings.Cut(arg, "=")
		if defines && name != "" {
			if strings.ContainsAny(name, " \t\n|&;()<>'\"\\`$/") {
				status = sh.failf("`%s': invalid alias name", name)
			} else {
				sh.aliases.edit()[name] = value
			}
		} else if value, found := sh.aliases.items[arg]; found {
			sh.print("alias ", name, "=", singleQuote(value), "\n")
		} else {
			status = sh.failf("%s: not found", arg)
		}
	}
	return status
}

func (sh *shell) unaliasBuiltin(args []string) (status int) {
	flags, args, ok := sh.parseFlags(args, "a")
	switch {
	case !ok:
		return statusUsage
	case flags.has('a'):
		sh.aliases = shared[string]{}
		return 0
	case len(args) == 0:
		return sh.usage()
	}
	for _, name := range args {
		if _, found := sh.aliases.items[name]; !found {
			status = sh.failf("%s: not found", name)
		}
		delete(sh.aliases.edit(), name)
	}
	return status
}
