package files

import (
	"errors"
	"math"
	"strings"
	"syscall"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/units"
	"github.com/computerfs/computerfs/internal/pure/wording"
)

var truncateCommand = command.Command{
	Name: "truncate", Usage: "OPTION... FILE...", Summary: "Shrink or extend files.", Run: truncate,
}

// blockSize is the unit in which a file's space is counted.
const blockSize = 4096

// resizing is the value of truncate -s.
type resizing struct {
	// operator is one of "+-<>/%", or '=' for an absolute size, or zero if none was given.
	operator byte
	amount   int64
}

func truncate(env *command.Env) error {
	var noCreate, inBlocks bool
	var reference string
	var size resizing
	names, err := env.Parse(
		command.Func("-s --size=SIZE", func(text string) error { return size.parse(env, text) },
			"the size; after + - < > / % it grows, shrinks, caps, floors, rounds down, rounds up"),
		command.Text("-r --reference=FILE", &reference, "start from this file's size"),
		command.Flag("-c --no-create", &noCreate, "make no file"),
		command.Flag("-o --io-blocks", &inBlocks, "count SIZE in blocks of 4096"),
	)
	switch {
	case err != nil:
		return err
	case size.operator == 0 && reference == "":
		return command.Usagef("you must specify either %s or %s",
			wording.Cite(env, "--size"), wording.Cite(env, "--reference"))
	case size.operator == '=' && reference != "":
		return command.Usagef("you must specify a relative %s with %s",
			wording.Cite(env, "--size"), wording.Cite(env, "--reference"))
	case len(names) == 0:
		return command.Usagef("missing file operand")
	case inBlocks:
		size.amount = min(size.amount, math.MaxInt64/blockSize) * blockSize
	}
	if reference != "" {
		attr, err := env.FS.Stat(reference)
		if err != nil {
			return failed("cannot stat", reference, err)
		}
		size = resizing{'=', size.apply(attr.Size)}
	}
	return forEach(env, names, func(name string) error { return resize(env, name, size, noCreate) })
}

func (r *resizing) parse(env *command.Env, text string) (err error) {
	digits := strings.TrimLeft(text, " ")
	r.operator = '='
	if digits != "" && strings.Contains("+-<>/%", digits[:1]) {
		r.operator, digits = digits[0], digits[1:]
	}
	switch r.amount, err = units.Parse(digits); {
	case errors.Is(err, units.ErrRange):
		return command.Errorf("Invalid number: %s: %w", wording.Cite(env, text), err)
	case err != nil:
		return command.Errorf("Invalid number: %s", wording.Cite(env, text))
	case r.amount == 0 && (r.operator == '/' || r.operator == '%'):
		return errors.New("division by zero")
	}
	return nil
}

// apply returns the new size, which is negative if it is too large to count.
func (r resizing) apply(size int64) int64 {
	switch r.operator {
	case '=':
		return r.amount
	case '-':
		return max(0, size-r.amount)
	case '<':
		return min(size, r.amount)
	case '>':
		return max(size, r.amount)
	case '/':
		return size - size%r.amount
	case '%':
		return divideUp(size, r.amount) * r.amount
	}
	return size + r.amount
}

func resize(env *command.Env, name string, size resizing, noCreate bool) error {
	attr, err := env.FS.Stat(name)
	switch {
	case isMissing(err) && noCreate:
		return nil
	case err != nil:
		err = createEmpty(env, name, 0o666)
	case attr.Mode.IsDir():
		err = syscall.EISDIR
	}
	if err != nil {
		return command.Errorf("cannot open %s for writing: %w", wording.Quote(name), err)
	}
	length := size.apply(attr.Size)
	if length < 0 {
		return command.Errorf("overflow extending size of file %s", wording.Quote(name))
	}
	if err := env.FS.Truncate(name, length); err != nil {
		return command.Errorf("failed to truncate %s at %d bytes: %w", wording.Quote(name), length, err)
	}
	return nil
}
