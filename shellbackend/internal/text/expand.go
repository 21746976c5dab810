package text

import "github.com/computerfs/computerfs/command"

func expand(env *command.Env) error {
	var stops tabStops
	var initial bool
	names, err := env.Parse(
		command.Flag("-i --initial", &initial, "change only the tabs that start a line"),
		command.Func("-t -NUM --tabs=LIST", func(list string) error { return stops.add(env, list) }, tabStopsHelp),
	)
	if err != nil {
		return err
	}
	out, column, converting := env.Stdout, 0, true
	return eachByte(env, names, func(c byte) {
		switch {
		case c == '\t' && converting:
			stop, _ := stops.next(column)
			writeRepeated(out, ' ', stop-column)
			column = stop
			return
		case c == '\n':
			column, converting = 0, true
		case c == '\b':
			column, converting = max(0, column-1), converting && !initial
		default:
			column, converting = column+1, converting && (!initial || c == ' ')
		}
		out.Byte(c)
	})
}
