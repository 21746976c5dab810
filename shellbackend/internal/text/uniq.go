package text

import (
	"bytes"
	"cmp"
	"math"
	"strconv"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/wording"
	"github.com/computerfs/computerfs/shellbackend/internal/arguments"
)

type uniquer struct {
	skipFields, skipBytes, compared   int
	count, foldCase                   bool
	hideSingle, hideRepeated, showAll bool
	// separate is the method of --group or --all-repeated, and "" for neither.
	separate  string
	group     bool
	delimiter byte

	out      *command.Output
	anyShown bool
	digits   []byte
}

func uniq(env *command.Env) error {
	u := uniquer{compared: math.MaxInt}
	amount := func(spelling string, target *int, what, help string) command.Option {
		return command.Func(spelling, func(value string) error {
			number, rest, found := cutNumber(value)
			*target = number
			if !found || rest != "" {
				return command.Errorf("%s: invalid number of %s", value, what)
			}
			return nil
		}, help)
	}
	names, err := env.Parse(
		command.Flag("-c --count", &u.count, "put its count before each line"),
		command.Flag("-d --repeated", &u.hideSingle, "print only lines that repeat, once"),
		command.Do("-D", func() { u.showAll, u.hideSingle = true, true }, "print every line that repeats"),
		command.Func("--all-repeated[=HOW]", func(value string) (err error) {
			u.showAll, u.hideSingle = true, true
			u.separate, err = command.Choose("--all-repeated", cmp.Or(value, "none"), "none", "prepend", "separate")
			return err
		}, "-D, with empty lines: none, prepend or separate"),
		amount("-f -NUM --skip-fields=N", &u.skipFields, "fields to skip", "do not compare the first N fields"),
		command.Func("--group[=HOW]", func(value string) (err error) {
			u.group = true
			u.separate, err = command.Choose("--group", cmp.Or(value, "separate"),
				"prepend", "append", "separate", "both")
			return err
		}, "print all, with empty lines: separate, prepend, append or both"),
		command.Flag("-i --ignore-case", &u.foldCase, "ignore case"),
		amount("-s --skip-chars=N", &u.skipBytes, "bytes to skip", "do not compare the first N bytes"),
		command.Flag("-u --unique", &u.hideRepeated, "print only lines that do not repeat"),
		zeroOption(&u.delimiter),
		amount("-w --check-chars=N", &u.compared, "bytes to compare", "compare at most N bytes"),
	)
	if err := cmp.Or(err, arguments.Check(env, names, 0, 2), u.checkOptions()); err != nil {
		return err
	}
	input, err := env.Open(arguments.OrStdin(names)[0])
	if err != nil {
		return err
	}
	defer input.Close()
	output := ""
	if len(names) == 2 && names[1] != "-" {
		output = names[1]
	}
	return writeTo(env, output, func(out *command.Output) error {
		u.out = out
		if err := u.filter(command.NewLines(input, u.delimiter)); err != nil {
			return command.Errorf("error reading %s", wording.Quote(input.Name))
		}
		return nil
	})
}

func (u *uniquer) checkOptions() error {
	switch {
	case u.group && (u.count || u.hideSingle || u.hideRepeated):
		return command.Usagef("--group is mutually exclusive with -c/-d/-D/-u")
	case u.count && u.showAll:
		return command.Usagef("printing all duplicated lines and repeat counts is meaningless")
	}
	return nil
}

func (u *uniquer) key(line []byte) []byte {
	start := 0
	for field := 0; field < u.skipFields && start < len(line); field++ {
		start = skipField(line, start)
	}
	line = line[min(start+u.skipBytes, len(line)):]
	return line[:min(u.compared, len(line))]
}

func (u *uniquer) filter(lines *command.Lines) error {
	var held, heldKey []byte
	var count int64
	// With no option that needs a group's size, its first line goes out at once.
	eager := !u.count && !u.hideSingle && !u.hideRepeated
	for lines.Next() {
		line := lines.Bytes()
		key := u.key(line)
		same := count > 0 && (bytes.Equal(key, heldKey) || u.foldCase && compareFolded(key, heldKey) == 0)
		switch {
		case eager && !same:
			u.startGroup()
			u.print(line)
		case u.group:
			u.print(line)
		case !same:
			u.endGroup(held, count)
		case u.showAll:
			if count == 1 {
				u.startGroup()
			}
			u.print(held)
		}
		if !same {
			count = 0
		}
		count++
		if !same || u.showAll {
			held = append(held[:0], line...)
			heldKey = u.key(held)
		}
	}
	if !eager {
		u.endGroup(held, count)
	} else if u.anyShown && (u.separate == "append" || u.separate == "both") {
		u.out.Byte(u.delimiter)
	}
	return lines.Err()
}

func (u *uniquer) startGroup() {
	if u.separate == "prepend" || u.separate == "both" || u.anyShown && u.separate != "" && u.separate != "none" {
		u.out.Byte(u.delimiter)
	}
	u.anyShown = true
}

func (u *uniquer) endGroup(line []byte, count int64) {
	if count == 0 || count == 1 && u.hideSingle || count > 1 && u.hideRepeated {
		return
	}
	if u.count {
		u.digits = append(strconv.AppendInt(u.digits[:0], count, 10), ' ')
		writeRepeated(u.out, ' ', 8-len(u.digits))
		u.out.Bytes(u.digits)
	}
	u.print(line)
}

func (u *uniquer) print(line []byte) {
	u.out.Bytes(line)
	u.out.Byte(u.delimiter)
}
