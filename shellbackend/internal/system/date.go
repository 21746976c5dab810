package system

import (
	"cmp"
	"errors"
	"strings"
	"syscall"
	"time"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/datetime"
	"github.com/computerfs/computerfs/internal/pure/wording"
)

var dateCommand = command.Command{
	Name: "date", Usage: "[OPTION]... [+FORMAT]", Run: date,
	Summary: "Print a date in the zone of TZ, by a format of strftime: %F %T %s %N %z and the rest.",
}

type dater struct {
	env    *command.Env
	format *string
	now    time.Time
	// sources holds a way to find the dates for each option that names some.
	sources map[string]func() error
}

func date(env *command.Env) error {
	d := dater{env: env, sources: map[string]func() error{}}
	zone := datetime.Zone(env.Getenv("TZ"))
	operands, err := env.Parse(
		d.source("-d --date=DATE", d.printText, "print DATE, such as '2024-03-01 12:00', '@0' or '2 days ago'"),
		d.source("-f --file=FILE", d.printEachLine, "as -d, for each line of FILE"),
		d.source("-r --reference=FILE", d.printModified, "print when FILE was modified"),
		d.source("-s --set=DATE", d.refuseToSet, "refused: a script cannot set the clock"),
		command.Func("-I[UNIT] --iso-8601[=UNIT]", d.useISO8601, "ISO 8601, to the date, hours, minutes, seconds or ns"),
		command.Func("--rfc-3339=UNIT", d.useRFC3339, "RFC 3339, to the date, seconds or ns"),
		command.Func("-R --rfc-email --rfc-2822 --rfc-822", func(string) error {
			return d.use("%a, %d %b %Y %H:%M:%S %z")
		}, "as in a mail header"),
		command.Set("-u --utc --universal", &zone, time.UTC, "use UTC"),
	)
	d.now = time.Now().In(zone)
	switch {
	case err != nil:
		return err
	case len(d.sources) > 1:
		return command.Usagef("the options to specify dates for printing are mutually exclusive")
	case len(operands) > 1:
		return command.Usagef("extra operand %s", wording.Cite(env, operands[1]))
	case len(operands) == 1:
		if err := d.useOperand(operands[0]); err != nil {
			return err
		}
	}
	for _, source := range d.sources {
		return source()
	}
	d.print(d.now)
	return nil
}

func (d *dater) source(spelling string, use func(value string) error, help string) command.Option {
	return command.Func(spelling, func(value string) error {
		d.sources[spelling] = func() error { return use(value) }
		return nil
	}, help)
}

func (d *dater) use(format string) error {
	if d.format != nil {
		return errors.New("multiple output formats specified")
	}
	d.format = &format
	return nil
}

func (d *dater) useOperand(text string) error {
	switch format, isFormat := strings.CutPrefix(text, "+"); {
	case isFormat:
		return d.use(format)
	case len(d.sources) > 0:
		return command.Usagef("the argument %s lacks a leading '+';\nwhen using an option to specify date(s), "+
			"any non-option\nargument must be a format string beginning with '+'", wording.Cite(d.env, text))
	case len(text) >= len("MMDDhhmm") && strings.Trim(text, "0123456789.") == "":
		return d.refuseToSet(text)
	}
	return command.Errorf("invalid date %s", wording.Cite(d.env, text))
}

func (d *dater) useISO8601(unit string) error {
	unit, err := command.Choose("--iso-8601", cmp.Or(unit, "date"), "hours", "minutes", "date", "seconds", "ns")
	clocks := map[string]string{"hours": "T%H%:z", "minutes": "T%R%:z", "seconds": "T%T%:z", "ns": "T%T,%N%:z"}
	return cmp.Or(err, d.use("%Y-%m-%d"+clocks[unit]))
}

func (d *dater) useRFC3339(unit string) error {
	unit, err := command.Choose("--rfc-3339", unit, "date", "seconds", "ns")
	return cmp.Or(err, d.use("%Y-%m-%d"+map[string]string{"seconds": " %T%:z", "ns": " %T.%N%:z"}[unit]))
}

func (d *dater) print(t time.Time) {
	format := cmp.Or(d.format, new("%a %b %e %H:%M:%S %Z %Y"))
	d.env.Stdout.Line(datetime.Format(*format, t.In(d.now.Location())))
}

func (d *dater) printText(text string) error {
	t, err := datetime.Parse(text, d.now)
	if err != nil {
		return command.Errorf("invalid date %s", wording.Cite(d.env, text))
	}
	d.print(t)
	return nil
}

func (d *dater) printEachLine(name string) error {
	return d.env.EachInput([]string{name}, func(input *command.Input) error {
		lines := command.NewLines(input, '\n')
		for lines.Next() {
			if err := d.printText(string(lines.Bytes())); err != nil {
				d.env.Fail(err)
			}
		}
		return lines.Err()
	})
}

func (d *dater) printModified(name string) error {
	attr, err := d.env.FS.Stat(name)
	if err == nil {
		d.print(attr.Mtime)
	}
	return err
}

func (d *dater) refuseToSet(string) error {
	return command.Errorf("cannot set date: %w", syscall.EPERM)
}
