package bash

import (
	"cmp"
	"strings"
)

// standardPath is searched where PATH is not set.
const standardPath = "/usr/local/bin:/usr/bin:/bin"

// hashedPath is where a program was last found.
type hashedPath struct {
	file string
	hits int
}

// locate finds a program as the shell does, remembering where it was.
func (sh *shell) locate(name string, l *launch) string {
	found, hashed := sh.hashed.items[name]
	search := sh.vars.Get("PATH")
	lasting := search != nil && search.Scope() == 0
	if !hashed || !lasting {
		found.file = l.find(name, sh.get("PATH"))
	}
	if lasting && found.file != "" && found.file != name && sh.options.has(hashall) {
		sh.hashed.edit()[name] = hashedPath{found.file, found.hits + 1}
	}
	return found.file
}

func (l *launch) path() string {
	if value, set := l.LookupEnv("PATH"); set {
		return value
	}
	return standardPath
}

func (l *launch) LookPath(name string) (found []string) {
	for file, runnable := range l.search(name, l.path()) {
		if runnable {
			found = append(found, file)
		}
	}
	return found
}

// search yields each file of that name in the directories, and whether it could be run.
func (l *launch) search(name, directories string) func(yield func(string, bool) bool) {
	return func(yield func(string, bool) bool) {
		for directory := range strings.SplitSeq(directories, ":") {
			file := strings.TrimSuffix(cmp.Or(directory, "."), "/") + "/" + name
			if strings.Contains(name, "/") {
				file = name
			}
			if program, ok := systemProgram(file); ok {
				if _, found := l.world.programs.find(program); found && !yield(file, true) {
					return
				}
			} else if attr, err := l.fs.Stat(file); err == nil && !attr.Mode.IsDir() && !yield(file, attr.Mode&0o111 != 0) {
				return
			}
			if file == name {
				return
			}
		}
	}
}

// find returns the first file that could be run, or else the first that could not, or "".
func (l *launch) find(name, directories string) (first string) {
	if strings.Contains(name, "/") {
		return name
	}
	for file, runnable := range l.search(name, directories) {
		if runnable {
			return file
		}
		first = cmp.Or(first, file)
	}
	return first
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
		hashed := sh.hashed.items[name]
		if reusable {
			sh.print("builtin hash -p ", hashed.file, " ", name, "\n")
		} else {
			sh.printf("%4d\t%s\n", hashed.hits, hashed.file)
		}
	}
}
