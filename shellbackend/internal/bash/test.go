package bash

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/shellbackend/internal/bash/script"
	"github.com/computerfs/computerfs/shellbackend/internal/bash/vars"
	"github.com/computerfs/computerfs/sqlfs"
)

func (sh *shell) bracketBuiltin(args []string) int {
	if len(args) == 0 || args[len(args)-1] != "]" {
		sh.failf("missing `]'")
		return statusUsage
	}
	return sh.testBuiltin(args[:len(args)-1])
}

func (sh *shell) testBuiltin(args []string) int {
	t := tester{sh: sh, args: args}
	holds := t.byCount(len(args))
	if len(t.args) > 0 && strings.HasPrefix(t.args[0], "-") {
		t.fail("syntax error: `" + t.args[0] + "' unexpected")
	} else if len(t.args) > 0 {
		t.fail("too many arguments")
	}
	if t.problem != "" {
		sh.failf("%s", t.problem)
		return statusUsage
	}
	return statusOf(holds)
}

// tester evaluates the arguments of test as it reads them.
type tester struct {
	sh      *shell
	args    []string
	problem string
}

func (t *tester) fail(problem string) bool {
	t.problem, t.args = cmp.Or(t.problem, problem), nil
	return false
}

func (t *tester) next() (arg string) {
	if len(t.args) == 0 {
		t.fail("argument expected")
		return ""
	}
	arg, t.args = t.args[0], t.args[1:]
	return arg
}

func (t *tester) take(word string) bool {
	found := len(t.args) > 0 && t.args[0] == word
	if found {
		t.args = t.args[1:]
	}
	return found
}

// byCount follows POSIX, by which the number of arguments decides, up to four.
func (t *tester) byCount(count int) bool {
	switch {
	case count == 0:
		return false
	case count == 1:
		return t.next() != ""
	case count == 3 && script.IsBinaryTest(t.args[1]):
		return t.binary()
	case count == 3 && (t.args[1] == "-a" || t.args[1] == "-o"):
		left, operator, right := t.next() != "", t.next(), t.next() != ""
		return left && right || operator == "-o" && (left || right)
	case count <= 4 && t.take("!"):
		return !t.byCount(count - 1)
	case count == 2 && script.IsUnaryTest(t.args[0]):
		return t.sh.unaryTest(t.next(), t.next())
	case count == 2:
		return t.fail(t.args[0] + ": unary operator expected")
	case count <= 4 && t.args[count-1] == ")" && t.take("("):
		holds := t.byCount(count - 2)
		t.take(")")
		return holds
	case count == 3:
		return t.fail(t.args[1] + ": binary operator expected")
	}
	return t.disjunction()
}

func (t *tester) disjunction() bool {
	holds := t.conjunction()
	for t.take("-o") {
		holds = t.conjunction() || holds
	}
	return holds
}

func (t *tester) conjunction() bool {
	holds := t.term()
	for t.take("-a") {
		holds = t.term() && holds
	}
	return holds
}

func (t *tester) term() bool {
	t.sh.nest()
	defer func() { t.sh.nesting-- }()
	switch {
	case t.take("!"):
		return !t.term()
	case t.take("("):
		holds := t.disjunction()
		return (t.take(")") || t.fail("`)' expected")) && holds
	case len(t.args) >= 3 && script.IsBinaryTest(t.args[1]):
		return t.binary()
	case len(t.args) >= 2 && script.IsUnaryTest(t.args[0]):
		return t.sh.unaryTest(t.next(), t.next())
	}
	return t.next() != ""
}

func (t *tester) binary() bool {
	left, operator, right := t.next(), t.next(), t.next()
	if !isNumericTest(operator) {
		return t.sh.binaryTest(left, operator, right)
	}
	number := func(text string) int64 {
		value, ok := parseInteger(text)
		if !ok {
			t.fail(text + ": integer expression expected")
		}
		return value
	}
	return compareNumbers(number(left), operator, number(right))
}

func isNumericTest(operator string) bool {
	return operator[0] == '-' && operator != "-nt" && operator != "-ot" && operator != "-ef"
}

func compareNumbers(left int64, operator string, right int64) bool {
	switch operator {
	case "-eq":
		return left == right
	case "-ne":
		return left != right
	case "-lt":
		return left < right
	case "-le":
		return left <= right
	case "-gt":
		return left > right
	}
	return left >= right
}

// binaryTest compares strings or files.
func (sh *shell) binaryTest(left, operator, right string) bool {
	switch operator {
	case "=", "==":
		return left == right
	case "!=":
		return left != right
	case "<":
		return left < right
	case ">":
		return left > right
	case "-ef":
		return sh.sameFile(left, right)
	case "-ot":
		left, right = right, left
	}
	newer, err := sh.fs.Stat(left)
	older, missing := sh.fs.Stat(right)
	return err == nil && (missing != nil || newer.Mtime.After(older.Mtime))
}

func (sh *shell) sameFile(left, right string) bool {
	first, err := sh.fs.Stat(left)
	second, missing := sh.fs.Stat(right)
	return err == nil && missing == nil && first.Ino == second.Ino
}

func (sh *shell) unaryTest(operator, operand string) bool {
	switch operator[1] {
	case 'n':
		return operand != ""
	case 'z':
		return operand == ""
	case 'o':
		return sh.optionIsOn(operand, false)
	case 'v':
		return sh.isSet(operand)
	case 'R':
		return sh.vars.Get(operand).Is(vars.Nameref)
	case 't':
		return false
	case 'h', 'L':
		attr, err := sh.fs.Lstat(operand)
		return err == nil && attr.Mode.IsSymlink()
	}
	attr, ok := sh.stat(operand)
	return ok && fileTest(operator[1], attr)
}

// stat sees through /dev/stdin and its like, to the file that is open there.
func (sh *shell) stat(name string) (sqlfs.Attr, bool) {
	attr, err := sh.fs.Stat(name)
	if err != nil || attr.Mode.Type() != sqlfs.TypeChar || attr.Rdev < deviceDescriptor {
		return attr, err == nil
	}
	file := sh.files.Get(int(attr.Rdev - deviceDescriptor))
	if stored := file.Workspace(); stored != nil {
		attr, err = stored.Stat()
	} else if file.IsFed() {
		attr.Mode = sqlfs.TypeFIFO | 0o600
	}
	return attr, file != nil && err == nil
}

// fileTest answers as for root, who may read and write anything.
func fileTest(letter byte, attr sqlfs.Attr) bool {
	if i := strings.IndexByte("bcdfpS", letter); i >= 0 {
		return attr.Mode.Type() == [...]sqlfs.Mode{
			sqlfs.TypeBlock, sqlfs.TypeChar, sqlfs.TypeDir, sqlfs.TypeRegular, sqlfs.TypeFIFO, sqlfs.TypeSocket,
		}[i]
	}
	if i := strings.IndexByte("ugk", letter); i >= 0 {
		return attr.Mode&[...]sqlfs.Mode{sqlfs.SetUID, sqlfs.SetGID, sqlfs.Sticky}[i] != 0
	}
	switch letter {
	case 's':
		return attr.Size > 0 || attr.Mode.IsDir()
	case 'x':
		return attr.Mode&0o111 != 0 || attr.Mode.IsDir()
	case 'O':
		return attr.UID == 0
	case 'G':
		return attr.GID == 0
	case 'N':
		return attr.Mtime.After(attr.Atime)
	}
	return true
}

func (sh *shell) isSet(reference string) bool {
	if position, err := strconv.Atoi(reference); err == nil {
		return position >= 0 && position <= len(sh.arguments)
	}
	name, subscript, rest := script.SplitReference(reference)
	if name == "" || rest != "" {
		return false
	}
	if to := sh.resolve(name, subscript); to.variable.Is(vars.Associative) {
		_, set := sh.read(to)
		return set
	}
	return sh.fetch(name, subscript).set
}
