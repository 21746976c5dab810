package binary

import (
	"cmp"
	"errors"
	"io"
	"math/bits"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/shellbackend/internal/cformat"
)

type octalDumper struct {
	env   *command.Env
	types []dumpType
	// address has no Verb if no address is printed.
	address cformat.Directive
	rows
	limit       int64
	bigEndian   bool
	line, field []byte
}

func od(env *command.Env) error {
	d := octalDumper{env: env, limit: noLimit, address: cformat.Directive{Verb: 'o', Precision: 7}}
	names, err := env.Parse(d.options()...)
	if err != nil {
		return err
	}
	if len(d.types) == 0 {
		d.types = []dumpType{newDumpType('o', 2)}
	}
	d.settleWidth()
	files := joinFiles(env, names)
	defer files.close()
	if !files.anyOpened {
		return nil
	}
	if files.skip(d.start) < d.start {
		return errors.New("cannot skip past end of combined input")
	}
	return d.dump(limited(files, d.limit))
}

func (d *octalDumper) options() []command.Option {
	amount := func(option string, target *int64, fallback string) func(string) error {
		return func(value string) (err error) {
			if *target, err = parseOffset(cmp.Or(value, fallback)); err != nil {
				return command.Errorf("invalid %s argument '%s'", option, value)
			}
			return nil
		}
	}
	options := []command.Option{
		command.Func("-A --address-radix=d|o|x|n", d.setRadix, "the base of addresses, or n for none"),
		command.Func("--endian=big|little", func(value string) error {
			value, err := command.Choose("--endian", value, "little", "big")
			d.bigEndian = value == "big"
			return err
		}, "the order of bytes in a number"),
		command.Func("-j --skip-bytes=N", amount("-j", &d.start, ""), "start after N bytes"),
		command.Func("-N --read-bytes=N", amount("-N", &d.limit, ""), "stop after N bytes"),
		command.Func("-t --format=TYPE", d.addTypes, "a, c, or d, f, o, u or x and a size; z adds the text"),
		command.Flag("-v --output-duplicates", &d.duplicates, "do not print * for repeated lines"),
		command.Func("-w[N] --width[=N]", amount("-w", &d.width, "32"), "N bytes a line, not 16"),
	}
	for short := range strings.FieldsSeq("-aa -bo1 -cc -du2 -Du4 -ff4 -Ff8 -hx2 -id4 -ld8 -oo2 -Oo4 -sd2 -xx2 -Xx4") {
		add := func(string) error { return d.addTypes(short[2:]) }
		options = append(options, command.Func(short[:2], add, "-t "+short[2:]))
	}
	return options
}

func (d *octalDumper) setRadix(value string) error {
	switch radix := (value + " ")[0]; radix {
	case 'd', 'o':
		d.address = cformat.Directive{Verb: radix, Precision: 7}
	case 'x':
		d.address = cformat.Directive{Verb: radix, Precision: 6}
	case 'n':
		d.address = cformat.Directive{}
	default:
		return command.Errorf("invalid output address radix '%c'; it must be one character from [doxn]", radix)
	}
	return nil
}

func (d *octalDumper) settleWidth() {
	var unit int64
	for _, t := range d.types {
		unit = max(unit, int64(t.size))
	}
	if d.width == 0 {
		d.width = 16
	} else if d.width%unit != 0 || d.width > widestLine {
		d.env.Warnf("warning: invalid width %d; using %d instead", d.width, unit)
		d.width = unit
	}
}

func (d *octalDumper) dump(input io.Reader) error {
	end, err := d.eachRow(d.env.Stdout, input, d.printBlock)
	if d.address.Verb != 0 {
		d.env.Stdout.Bytes(append(d.address.AppendInt(nil, end), '\n'))
	}
	return err
}

// printBlock prints a line for each type. They are spread to one width, so that their bytes align.
func (d *octalDumper) printBlock(address int64, block []byte, filled int) {
	widest := 0
	for _, t := range d.types {
		widest = max(widest, t.width*(len(block)/t.size))
	}
	for i, t := range d.types {
		d.line = d.line[:0]
		if i == 0 && d.address.Verb != 0 {
			d.line = d.address.AppendInt(d.line, address)
		} else {
			d.line = padTo(d.line, d.address.Precision)
		}
		margin, fields := len(d.line), len(block)/t.size
		spare := widest - t.width*fields
		for field := 1; (field-1)*t.size < filled; field++ {
			d.field = t.appendValue(d.field[:0], d.number(block[(field-1)*t.size:field*t.size]))
			end := margin + field*t.width + spare - spare*(fields-field)/fields
			d.line = append(padTo(d.line, end-len(d.field)), d.field...)
		}
		if t.showText {
			blank := (len(block) - filled) / t.size
			d.line = append(padTo(d.line, len(d.line)+blank*t.width+spare*blank/fields), "  >"...)
			d.line = append(appendText(d.line, block[:filled]), '<')
		}
		d.env.Stdout.Bytes(d.line)
		d.env.Stdout.Byte('\n')
	}
}

func (d *octalDumper) number(data []byte) uint64 {
	if d.bigEndian {
		return bits.ReverseBytes64(littleEndian(data)) >> (64 - 8*len(data))
	}
	return littleEndian(data)
}
