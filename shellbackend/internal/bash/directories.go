package bash

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/internal/pure/pathname"
	"github.com/computerfs/computerfs/internal/pure/wording"
	"github.com/computerfs/computerfs/sqlfs"
)

func (sh *shell) cdBuiltin(args []string) int {
	flags, args, ok := sh.parseFlags(args, "LPe")
	if !ok {
		return statusUsage
	}
	if len(args) > 1 {
		return sh.failf("too many arguments")
	}
	resolved := flags.last("LP") == 'P' || flags.last("LP") == 0 && sh.options.has(physical)
	if len(args) == 1 && args[0] != "-" {
		return sh.searchAndEnter(args[0], resolved)
	}
	name := [...]string{"HOME", "OLDPWD"}[len(args)]
	directory, set := sh.lookup(name).Text()
	if !set {
		return sh.failf("%s not set", name)
	}
	status := sh.enter(directory, resolved)
	if status == 0 && name == "OLDPWD" {
		sh.print(directory, "\n")
	}
	return status
}

// searchAndEnter looks for a relative name in CDPATH first.
func (sh *shell) searchAndEnter(directory string, resolved bool) int {
	first, _, _ := strings.Cut(directory, "/")
	if search := sh.get("CDPATH"); search != "" && first != "" && first != "." && first != ".." {
		for parent := range strings.SplitSeq(search, ":") {
			if candidate := cmp.Or(parent, ".") + "/" + directory; sh.isDirectory(candidate) {
				status := sh.enter(candidate, resolved)
				if parent != "" {
					sh.print(sh.directory, "\n")
				}
				return status
			}
		}
	}
	return sh.enter(directory, resolved)
}

// enter changes the working directory. Unless resolved, ".." takes back the last name as written.
func (sh *shell) enter(directory string, resolved bool) int {
	logical, ok := sh.logicalPath(directory)
	entered, err := sh.chdirLogical(logical)
	if resolved || !ok || err != nil {
		if entered, err = sh.fs.Chdir(cmp.Or(directory, ".")); err != nil {
			return sh.failf("%s: %s", directory, wording.Reason(err))
		}
		if actual, err := entered.Getwd(); err == nil {
			logical = actual
		}
	}
	sh.fs, sh.directory = entered, logical
	return statusOf(sh.set("OLDPWD", sh.get("PWD")) && sh.set("PWD", logical))
}

// chdirLogical enters a clean absolute path. Deep in a tree, it goes down from where the shell is,
// since walking the whole path at each step would be quadratic.
func (sh *shell) chdirLogical(logical string) (*sqlfs.FS, error) {
	const deep = 64
	if below, ok := strings.CutPrefix(logical, sh.directory+"/"); ok && strings.Count(sh.directory, "/") > deep {
		if entered, err := sh.fs.Chdir(below); err == nil {
			return entered, nil
		}
	}
	return sh.fs.Chdir(logical)
}

// logicalPath cleans a name. It fails if a ".." follows something that is not a directory.
func (sh *shell) logicalPath(directory string) (string, bool) {
	logical := sh.directory
	if strings.HasPrefix(directory, "/") {
		logical = "/"
	}
	for name := range strings.SplitSeq(directory, "/") {
		if name == ".." && !sh.isDirectory(logical) {
			return logical, false
		}
		logical = path.Join(logical, name)
	}
	return logical, true
}

func (sh *shell) pwdBuiltin(args []string) int {
	flags, _, ok := sh.parseFlags(args, "LP")
	if !ok {
		return statusUsage
	}
	directory := sh.directory
	if flags.last("LP") == 'P' || flags.last("LP") == 0 && sh.options.has(physical) || directory == "" {
		var err error
		if directory, err = sh.fs.Getwd(); err != nil {
			return sh.failf("error retrieving current directory: %s", wording.Reason(err))
		}
	}
	sh.print(directory, "\n")
	return 0
}

func (sh *shell) directoryStack() []string { return append([]string{sh.directory}, sh.directories...) }

// stackPosition reads +N, which counts from the top, or -N.
func stackPosition(text string, size int) (int, bool) {
	if len(text) < 2 || !strings.Contains("+-", text[:1]) || !isDigits(text[1:]) {
		return 0, false
	}
	position, _ := strconv.Atoi(text[1:]) // too large a number is out of range too
	if text[0] == '-' {
		position = size - 1 - position
	}
	return position, true
}

// abbreviate writes the home directory as a tilde.
func (sh *shell) abbreviate(directory string) string {
	if home := sh.get("HOME"); len(home) > 1 && pathname.IsWithin(directory, home) {
		return "~" + directory[len(home):]
	}
	return directory
}

// stackArguments reads those of dirs, pushd or popd. position is -1 if none was given.
func (sh *shell) stackArguments(args []string, known string) (f flags, position int, operands []string, status int) {
	position = -1
	for i, arg := range args {
		size := len(sh.directories) + 1
		given, ok := stackPosition(arg, size)
		if ok && (given < 0 || given >= size) {
			return f, 0, nil, sh.failf("%s: directory stack index out of range", arg)
		}
		if ok {
			position = given
		} else if arg == "--" {
			return f, position, args[i+1:], 0
		} else if len(arg) == 2 && arg[0] == '-' && strings.Contains(known, arg[1:]) {
			f.letters += arg[1:]
		} else if len(arg) > 1 && arg[0] == '-' {
			sh.failf("%s: invalid number", arg)
			return f, 0, nil, sh.usage()
		} else {
			operands = append(operands, arg)
		}
	}
	return f, position, operands, 0
}

func (sh *shell) dirsBuiltin(args []string) int {
	flags, position, operands, status := sh.stackArguments(args, "clpv")
	switch {
	case status != 0:
		return status
	case len(operands) > 0:
		sh.failf("%s: invalid option", operands[0])
		return sh.usage()
	case flags.has('c'):
		sh.directories = nil
		return 0
	}
	var shown []string
	for i, directory := range sh.directoryStack() {
		if !flags.has('l') {
			directory = sh.abbreviate(directory)
		}
		if flags.has('v') {
			directory = fmt.Sprintf("%2d  %s", i, directory)
		}
		if position < 0 || position == i {
			shown = append(shown, directory)
		}
	}
	separator := " "
	if flags.last("pv") != 0 {
		separator = "\n"
	}
	sh.print(strings.Join(shown, separator), "\n")
	return 0
}

func (sh *shell) pushdBuiltin(args []string) int {
	flags, position, operands, status := sh.stackArguments(args, "n")
	stack := sh.directoryStack()
	switch {
	case status != 0:
		return status
	case len(operands) > 1:
		return sh.failf("too many arguments")
	case len(operands) == 1 && flags.has('n'):
		stack = slices.Insert(stack, 1, operands[0])
	case len(operands) == 1:
		stack = slices.Insert(stack, 0, operands[0])
	case position >= 0:
		stack = slices.Concat(stack[position:], stack[:position])
	case len(stack) == 1:
		return sh.failf("no other directory")
	default:
		stack[0], stack[1] = stack[1], stack[0]
	}
	return sh.replaceStack(stack, !flags.has('n'))
}

func (sh *shell) popdBuiltin(args []string) int {
	flags, position, operands, status := sh.stackArguments(args, "n")
	switch {
	case status != 0:
		return status
	case len(operands) > 0:
		sh.failf("%s: invalid argument", operands[0])
		return sh.usage()
	case len(sh.directories) == 0:
		return sh.failf("directory stack empty")
	case position <= 0 && flags.has('n'):
		position = 1
	case position < 0:
		position = 0
	}
	return sh.replaceStack(slices.Delete(sh.directoryStack(), position, position+1), position == 0)
}

func (sh *shell) replaceStack(stack []string, enter bool) int {
	if enter && sh.cdBuiltin([]string{"--", stack[0]}) != 0 {
		return 1
	}
	sh.directories = stack[1:]
	return sh.dirsBuiltin(nil)
}

func (sh *shell) tilde(user string) (string, bool) {
	switch user {
	case "":
		if directory, set := sh.lookup("HOME").Text(); set {
			return directory, true
		}
		return home, true
	case "+":
		return sh.lookup("PWD").Text()
	case "-":
		return sh.lookup("OLDPWD").Text()
	case "root":
		return "/root", true
	}
	if isDigits(user) {
		user = "+" + user
	}
	stack := sh.directoryStack()
	if position, ok := stackPosition(user, len(stack)); ok && position >= 0 && position < len(stack) {
		return stack[position], true
	}
	return "", false
}
