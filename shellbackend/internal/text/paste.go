package text

import (
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/shellbackend/internal/arguments"
)

type paster struct {
	out       *command.Output
	joiners   []string
	delimiter byte
}

func paste(env *command.Env) error {
	p := paster{out: env.Stdout}
	list, serial := "\t", false
	names, err := env.Parse(
		command.Text("-d --delimiters=LIST", &list, "join with the bytes of LIST in turn, not tabs"),
		command.Flag("-s --serial", &serial, "join the lines of each file into one"),
		zeroOption(&p.delimiter),
	)
	if err != nil {
		return err
	}
	if p.joiners, err = parseJoiners(list); err != nil {
		return err
	}
	if serial {
		return env.EachInput(names, p.joinLines)
	}
	var columns []*command.Lines
	stdin := command.NewLines(env.Stdin, p.delimiter)
	for _, name := range arguments.OrStdin(names) {
		input, err := env.Open(name)
		if err != nil {
			return err
		}
		defer input.Close()
		if name == "-" {
			columns = append(columns, stdin)
		} else {
			columns = append(columns, command.NewLines(input, p.delimiter))
		}
	}
	return p.joinColumns(columns)
}

func parseJoiners(list string) ([]string, error) {
	if list == "" {
		return []string{""}, nil
	}
	var joiners []string
	for i := 0; i < len(list); i++ {
		joiner := list[i : i+1]
		if joiner == `\` {
			if i++; i == len(list) {
				return nil, command.Errorf("delimiter list ends with an unescaped backslash: %s", list)
			}
			joiner = strings.NewReplacer("0", "", "b", "\b", "f", "\f", "n", "\n", "r", "\r", "t", "\t", "v", "\v").
				Replace(list[i : i+1])
		}
		joiners = append(joiners, joiner)
	}
	return joiners, nil
}

func (p *paster) joinLines(input *command.Input) error {
	lines := command.NewLines(input, p.delimiter)
	for i := -1; lines.Next(); i++ {
		if i >= 0 {
			p.out.Text(p.joiners[i%len(p.joiners)])
		}
		p.out.Bytes(lines.Bytes())
	}
	p.out.Byte(p.delimiter)
	return lines.Err()
}

func (p *paster) joinColumns(columns []*command.Lines) error {
	var row []byte
	for {
		filled := false
		row = row[:0]
		for i, column := range columns {
			if i > 0 {
				row = append(row, p.joiners[(i-1)%len(p.joiners)]...)
			}
			if column.Next() {
				row, filled = append(row, column.Bytes()...), true
			} else if err := column.Err(); err != nil {
				return err
			}
		}
		if !filled {
			return nil
		}
		p.out.Bytes(row)
		p.out.Byte(p.delimiter)
	}
}
