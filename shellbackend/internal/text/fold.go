package text

import (
	"bytes"
	"math"

	"github.com/computerfs/computerfs/command"
)

type folder struct {
	out               *command.Output
	width, column     int
	inBytes, atSpaces bool
	held              []byte
}

func fold(env *command.Env) error {
	f := folder{out: env.Stdout, width: 80}
	names, err := env.Parse(
		command.Flag("-b --bytes", &f.inBytes, "count bytes, not columns"),
		command.Flag("-s --spaces", &f.atSpaces, "break after a blank"),
		numberOption(env, "-w -NUM --width=N", &f.width, 1, math.MaxInt, "invalid number of columns",
			"N columns, not 80"),
	)
	if err != nil {
		return err
	}
	return env.EachInput(names, func(input *command.Input) error {
		err := eachBlock(input, func(block []byte) bool {
			for _, c := range block {
				f.add(c)
			}
			return true
		})
		f.out.Bytes(f.held)
		f.held, f.column = f.held[:0], 0
		return err
	})
}

func (f *folder) add(c byte) {
	if c == '\n' {
		f.breakAt(len(f.held))
		return
	}
	for len(f.held) > 0 && f.after(f.column, c) > f.width {
		end := len(f.held)
		if f.atSpaces {
			if blank := bytes.LastIndexAny(f.held, " \t"); blank >= 0 {
				end = blank + 1
			}
		}
		f.breakAt(end)
	}
	f.held, f.column = append(f.held, c), f.after(f.column, c)
}

func (f *folder) breakAt(end int) {
	f.out.Bytes(f.held[:end])
	f.out.Byte('\n')
	f.held, f.column = f.held[:copy(f.held, f.held[end:])], 0
	for _, c := range f.held {
		f.column = f.after(f.column, c)
	}
}

// after returns the column that c leads to.
func (f *folder) after(column int, c byte) int {
	switch {
	case f.inBytes:
	case c == '\b':
		return max(0, column-1)
	case c == '\r':
		return 0
	case c == '\t':
		return column + 8 - column%8
	}
	return column + 1
}
