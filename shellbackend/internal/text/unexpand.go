package text

import "github.com/computerfs/computerfs/command"

type unexpander struct {
	out    *command.Output
	stops  tabStops
	all    bool
	column int
	// spaces are held until it is known whether they reach a stop. loneAtStop says that the
	// first of them did so alone, and becomes a tab only if another blank follows.
	spaces                          int
	loneAtStop, afterWord, finished bool
}

func unexpand(env *command.Env) error {
	u := unexpander{out: env.Stdout}
	var firstOnly bool
	names, err := env.Parse(
		command.Flag("-a --all", &u.all, "change all blanks, not only those that start a line"),
		command.Flag("--first-only", &firstOnly, "change only those, despite -a or -t"),
		command.Func("-t --tabs=LIST", func(list string) error {
			u.all = true
			return u.stops.add(env, list)
		}, tabStopsHelp+"; implies -a"),
		command.Func("-NUM", func(list string) error { return u.stops.add(env, list) }, "a stop every NUM columns"),
	)
	if err != nil {
		return err
	}
	u.all = u.all && !firstOnly
	err = eachByte(env, names, u.add)
	u.release()
	return err
}

func (u *unexpander) add(c byte) {
	if (c == ' ' || c == '\t') && !u.finished {
		if stop, found := u.stops.next(u.column); found {
			u.addBlank(c, stop)
			return
		}
		u.finished = true
	}
	u.release()
	u.out.Byte(c)
	u.afterWord, u.finished = true, u.finished || !u.all
	switch c {
	case '\n':
		u.column, u.afterWord, u.finished = 0, false, false
	case '\b':
		u.column = max(0, u.column-1)
	default:
		u.column++
	}
}

func (u *unexpander) addBlank(c byte, stop int) {
	if u.column++; c == ' ' && (u.column < stop || u.afterWord) {
		u.spaces, u.loneAtStop = u.spaces+1, u.loneAtStop || u.column == stop
	} else {
		if u.loneAtStop {
			u.out.Byte('\t')
		}
		u.out.Byte('\t')
		u.column, u.spaces, u.loneAtStop = stop, 0, false
	}
	u.afterWord = false
}

func (u *unexpander) release() {
	if u.loneAtStop && u.spaces > 1 {
		u.out.Byte('\t')
		u.spaces--
	}
	writeRepeated(u.out, ' ', u.spaces)
	u.spaces, u.loneAtStop = 0, false
}
