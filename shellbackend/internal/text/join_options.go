package text

import (
	"cmp"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/wording"
)

func (j *joiner) options() []command.Option {
	field := func(sides []joinSide) func(string) error {
		return func(value string) (err error) {
			for i := range sides {
				sides[i].field, err = parseJoinField(j.env, value)
			}
			return err
		}
	}
	unpaired := func(only bool) func(string) error {
		return func(value string) error {
			if value != "1" && value != "2" {
				return command.Errorf("invalid field number: %s", wording.Cite(j.env, value))
			}
			j.sides[value[0]-'1'].unpaired, j.hidePaired = true, j.hidePaired || only
			return nil
		}
	}
	return append(j.check.options(),
		command.Func("-a FILENUM", unpaired(false), "also print the unpaired lines of file 1 or 2"),
		command.Func("-v FILENUM", unpaired(true), "print only those"),
		command.Text("-e STRING", &j.filler, "print STRING for a missing field"),
		command.Flag("-i --ignore-case", &j.foldCase, "ignore case in the join field"),
		command.Func("-1 FIELD", field(j.sides[:1]), "join on this field of file 1"),
		command.Func("-2 FIELD", field(j.sides[1:]), "join on this field of file 2"),
		command.Func("-j FIELD", field(j.sides[:]), "join on this field of both"),
		command.Func("-o FORMAT", j.addFormat, "print these fields (FILENUM.FIELD, or 0), or auto"),
		command.Func("-t BYTE", func(value string) (err error) {
			j.separator, err = parseTab(j.env, cmp.Or(value, "\n"))
			return err
		}, "fields are split at BYTE, not at blanks"),
		command.Flag("--header", &j.header, "join the first lines whatever they hold"),
		zeroOption(&j.delimiter),
	)
}

func parseJoinField(env *command.Env, text string) (index int, err error) {
	number, rest, _ := cutNumber(text)
	if number == 0 || rest != "" {
		return 0, command.Errorf("invalid field number: %s", wording.Cite(env, text))
	}
	return number - 1, nil
}

func (j *joiner) addFormat(list string) (err error) {
	if list == "auto" {
		j.auto = true
		return nil
	}
	for entry := range strings.SplitSeq(strings.NewReplacer(" ", ",", "\t", ",").Replace(list), ",") {
		column := joinColumn{side: -1}
		switch {
		case entry == "0":
		case entry == "" || entry[0] < '0' || entry[0] > '2':
			return command.Errorf("invalid file number in field spec: %s", wording.Cite(j.env, entry))
		case entry[0] == '0' || !strings.HasPrefix(entry[1:], "."):
			return command.Errorf("invalid field specifier: %s", wording.Cite(j.env, entry))
		default:
			column.side = int(entry[0] - '1')
			if column.field, err = parseJoinField(j.env, entry[2:]); err != nil {
				return err
			}
		}
		j.format = append(j.format, column)
	}
	return nil
}
