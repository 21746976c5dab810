package binary

import (
	"cmp"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/command"
)

// The layouts that options name, in the language of -e.
const (
	addressAtEnd    = `"%07.7_Ax\n"` + "\n" + `"%07.7_ax " `
	defaultLayout   = addressAtEnd + `8/2 "%04x " "\n"`
	canonicalLayout = `"%08.8_Ax\n"` + "\n" + `"%08.8_ax  " 8/1 "%02x " "  " 8/1 "%02x "` + "\n" +
		`"  |" 16/1 "%_p" "|\n"`
)

type hexDumper struct {
	out *command.Output
	// Each layout prints the same block in turn. closing is the unit printed at the end, for %_A.
	layouts [][]layoutUnit
	closing *layoutUnit
	rows
	line []byte
}

func hexdump(env *command.Env) error {
	d := hexDumper{out: env.Stdout}
	var limit int64 = noLimit
	named := func(spelling, layout, help string) command.Option {
		return command.Func(spelling, func(string) error { return d.addLayouts(layout) }, help)
	}
	amount := func(what string, target *int64) func(string) error {
		return func(value string) (err error) {
			if *target, err = parseOffset(value); err != nil {
				return command.Errorf("failed to parse %s: '%s': Invalid argument", what, value)
			}
			return nil
		}
	}
	names, err := env.Parse(
		named("-b --one-byte-octal", addressAtEnd+`16/1 "%03o " "\n"`, "bytes in octal"),
		named("-c --one-byte-char", addressAtEnd+`16/1 "%3_c " "\n"`, "bytes as characters"),
		named("-C --canonical", canonicalLayout, "bytes in hexadecimal, then as text"),
		named("-d --two-bytes-decimal", addressAtEnd+`8/2 "  %05u " "\n"`, "pairs in decimal"),
		named("-o --two-bytes-octal", addressAtEnd+`8/2 " %06o " "\n"`, "pairs in octal"),
		named("-x --two-bytes-hex", addressAtEnd+`8/2 "   %04x " "\n"`, "pairs in hexadecimal"),
		command.Func("-e --format=LAYOUT", d.addLayout, `units of the form COUNT/SIZE "FORMAT"`),
		command.Func("-f --format-file=FILE", func(name string) error {
			text, err := env.FS.ReadFile(name)
			return cmp.Or(err, d.addLayouts(string(text)))
		}, "take a layout from each line of FILE"),
		command.Func("-n --length=N", amount("length", &limit), "stop after N bytes"),
		command.Func("-s --skip=N", amount("offset", &d.start), "start after N bytes"),
		command.Flag("-v --no-squeezing", &d.duplicates, "do not print * for repeated lines"),
	)
	if err == nil && len(d.layouts) == 0 {
		err = d.addLayouts(defaultLayout)
	}
	if err != nil {
		return err
	}
	d.settle()
	files := joinFiles(env, names)
	defer files.close()
	if !files.anyOpened {
		return errors.New("all input file arguments failed")
	}
	d.start = files.skip(d.start)
	return d.dump(limited(files, limit))
}

func (d *hexDumper) addLayouts(text string) error {
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			if err := d.addLayout(line); err != nil {
				return err
			}
		}
	}
	return nil
}

func (d *hexDumper) addLayout(text string) error {
	units, err := parseLayout(text)
	if end := slices.IndexFunc(units, layoutUnit.closes); end >= 0 {
		units, d.closing = units[:end], &units[end]
	}
	d.layouts = append(d.layouts, units)
	if d.width = max(d.width, int64(layoutSize(units))); d.width > widestLine {
		return errors.New("the layout exceeds the limit of 1 MiB")
	}
	return err
}

// settle repeats a layout's last unit to fill the block, unless it was given a count.
func (d *hexDumper) settle() {
	for _, units := range d.layouts {
		if len(units) == 0 {
			continue
		}
		if last := &units[len(units)-1]; !last.counted && last.size > 0 {
			last.count += (int(d.width) - layoutSize(units)) / last.size
		}
	}
}

func (d *hexDumper) dump(input io.Reader) error {
	end, err := d.eachRow(d.out, input, func(address int64, block []byte, filled int) {
		for _, units := range d.layouts {
			d.printUnits(units, block[:filled], address)
		}
	})
	if d.closing != nil && end > 0 {
		d.printUnits([]layoutUnit{*d.closing}, nil, end)
	}
	return err
}

func (d *hexDumper) printUnits(units []layoutUnit, block []byte, address int64) {
	offset := 0
	for _, unit := range units {
		for left := unit.count; left > 0; left-- {
			for i := range unit.pieces {
				piece := &unit.pieces[i]
				text := piece.text
				// The last of a repeated unit leaves off the blank that ends it.
				if left == 1 && unit.count > 1 && i == len(unit.pieces)-1 && piece.conversion == "" &&
					strings.TrimRight(text, " \t\n") != text {
					text = text[:len(text)-1]
				}
				d.out.Text(text)
				if offset < len(block) || block == nil {
					d.line = piece.appendValue(d.line[:0], block[min(offset, len(block)):], address+int64(offset))
				} else {
					d.line = padTo(d.line[:0], piece.directive.Width)
				}
				d.out.Bytes(d.line)
				offset += piece.size
			}
		}
	}
}
