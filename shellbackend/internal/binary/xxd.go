package binary

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"strconv"
	"strings"
	"syscall"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/wording"
	"github.com/computerfs/computerfs/shellbackend/internal/cformat"
)

type xxdDumper struct {
	out *command.Output
	// style is the letter of -b, -e, -i or -p, or 0.
	style                               byte
	columns, group, seek, limit, shift  int64
	autoskip, capitals, decimal, revert bool
	variable, digits                    string
}

func xxd(env *command.Env) error {
	d := xxdDumper{out: env.Stdout, columns: -1, group: -1, limit: -1, digits: "0123456789abcdef"}
	names, err := command.Parser{Options: d.options(), InOrder: true}.Parse(env, shortenXxdArguments(env.Args))
	if err := cmp.Or(err, d.settle()); err != nil {
		return err
	}
	if len(names) > 2 {
		return command.Usagef("extra operand %s", wording.Quote(names[2]))
	}
	names = append(names, "-", "-")
	input, err := env.Open(names[0])
	if err != nil {
		env.Warnf("%s: %s", names[0], wording.Reason(err))
		return command.Exit(2)
	}
	defer input.Close()
	if names[1] == "-" {
		return d.convert(input)
	}
	// Reverting patches a file, and so does not empty it.
	mode := syscall.O_WRONLY | syscall.O_CREAT
	if !d.revert {
		mode |= syscall.O_TRUNC
	}
	file, err := env.FS.OpenFile(names[1], mode, 0o666)
	if err != nil {
		env.Warnf("%s: %s", names[1], wording.Reason(err))
		return command.Exit(3)
	}
	defer file.Close()
	d.out = env.NewOutput(file)
	defer d.out.Flush()
	return d.convert(input)
}

func (d *xxdDumper) options() []command.Option {
	number := func(spelling string, target *int64, help string) command.Option {
		return command.Func(spelling, func(value string) (err error) {
			if *target, err = strconv.ParseInt(value, 0, 64); err != nil {
				return command.Usagef("invalid number %s", wording.Quote(value))
			}
			return nil
		}, help)
	}
	return []command.Option{
		command.Flag("-a", &d.autoskip, "print * for a run of lines of zeros"),
		command.Set("-b", &d.style, 'b', "binary digits"),
		command.Flag("-C", &d.capitals, "with -i, names in capitals"),
		number("-c N", &d.columns, "N bytes a line"),
		command.Flag("-d", &d.decimal, "addresses in decimal"),
		command.Set("-e", &d.style, 'e', "little-endian groups"),
		number("-g N", &d.group, "N bytes a group"),
		command.Set("-i", &d.style, 'i', "a C array"),
		number("-l N", &d.limit, "stop after N bytes"),
		command.Text("-n NAME", &d.variable, "with -i, the array's name"),
		number("-o N", &d.shift, "add N to the addresses"),
		command.Set("-p", &d.style, 'p', "digits alone"),
		command.Flag("-r", &d.revert, "turn a dump back into bytes"),
		number("-s N", &d.seek, "start at byte N, or N before the end if it is negative"),
		command.Set("-u", &d.digits, "0123456789ABCDEF", "digits in capitals"),
	}
}

// shortenXxdArguments turns xxd's words, such as -plain, -ps and -cols, into their first letters.
func shortenXxdArguments(args []string) []string {
	const words = " -autoskip -bits -cols -groupsize -include -len -name -offset -plain -postscript -ps -revert" +
		" -seek -skip -uppercase "
	short := make([]string, len(args))
	for i, word := range args {
		if strings.HasPrefix(word, "--") && strings.Contains(words, " "+word[1:]+" ") {
			word = word[1:]
		}
		short[i] = word
		if strings.HasPrefix(word, "-") && strings.Contains(words, " "+word+" ") {
			short[i] = word[:2]
		}
	}
	return short
}

func (d *xxdDumper) settle() error {
	var columns, group int64 = 16, 2
	switch d.style {
	case 'b':
		columns, group = 6, 1
	case 'e':
		group = 4
	case 'i':
		columns = 12
	case 'p':
		columns = 30
	}
	if d.columns < 0 || d.columns == 0 && d.style != 'p' {
		d.columns = columns
	}
	if d.group < 0 {
		d.group = group
	}
	if d.limit < 0 {
		d.limit = noLimit
	}
	switch {
	case d.columns > 256 && d.style != 'p' && d.style != 'i':
		return command.Errorf("invalid number of columns (max. 256).")
	case d.revert && d.style != 0 && d.style != 'p':
		return command.Errorf("Sorry, cannot revert this type of hexdump")
	case d.group == 0 || d.group > d.columns:
		d.group = d.columns
	case d.style == 'e' && d.group&(d.group-1) != 0:
		return command.Errorf("number of octets per group must be a power of 2 with -e.")
	}
	return nil
}

func (d *xxdDumper) convert(input *command.Input) error {
	if d.revert {
		return d.undump(limited(input, noLimit))
	}
	if d.seek < 0 {
		start, end, seekable := input.Remainder()
		if d.seek += end - start; !seekable || d.seek < 0 {
			return command.Errorf("Sorry, cannot seek.")
		}
	}
	if _, err := skip(input, d.seek); err != nil {
		return err
	}
	reader := limited(input, d.limit)
	switch d.style {
	case 'i':
		return d.dumpArray(reader, input.Name)
	case 'p':
		return d.dumpDigits(reader)
	default:
		return d.dumpLines(reader)
	}
}

// eachByte hands use each byte, and whether it starts a line. It returns how many there were.
func (d *xxdDumper) eachByte(input io.Reader, use func(c byte, index int64, startsLine bool)) (int64, error) {
	var count int64
	for block := make([]byte, 4096); ; {
		n, err := readFull(input, block)
		for _, c := range block[:n] {
			use(c, count, count == 0 || d.columns > 0 && count%d.columns == 0)
			count++
		}
		if n < len(block) {
			return count, err
		}
	}
}

func (d *xxdDumper) dumpDigits(input io.Reader) error {
	count, err := d.eachByte(input, func(c byte, index int64, startsLine bool) {
		if startsLine && index > 0 {
			d.out.Byte('\n')
		}
		d.out.Byte(d.digits[c>>4])
		d.out.Byte(d.digits[c&15])
	})
	if count > 0 || d.columns == 0 {
		d.out.Byte('\n')
	}
	return err
}

func (d *xxdDumper) dumpArray(input io.Reader, name string) error {
	if d.variable != "" || name == "-" {
		name = d.variable
	}
	variable, length, format := cIdentifier(name), "_len", "0x%02x"
	if d.capitals {
		variable, length = strings.ToUpper(variable), "_LEN"
	}
	if d.digits[10] == 'A' {
		format = "0X%02X"
	}
	if variable != "" {
		d.out.Printf("unsigned char %s[] = {\n", variable)
	}
	count, err := d.eachByte(input, func(c byte, index int64, startsLine bool) {
		separator := ", "
		if index == 0 {
			separator = "  "
		} else if startsLine {
			separator = ",\n  "
		}
		d.out.Text(separator)
		d.out.Printf(format, c)
	})
	if count > 0 {
		d.out.Byte('\n')
	}
	if variable != "" {
		d.out.Printf("};\nunsigned int %s%s = %d;\n", variable, length, count)
	}
	return err
}

func cIdentifier(name string) string {
	letters := []byte(name)
	for i, c := range letters {
		if (c|0x20 < 'a' || c|0x20 > 'z') && (c < '0' || c > '9') {
			letters[i] = '_'
		}
	}
	if name != "" && '0' <= name[0] && name[0] <= '9' {
		return "__" + string(letters)
	}
	return string(letters)
}

func (d *xxdDumper) dumpLines(input io.Reader) error {
	var line []byte
	block, zeros := make([]byte, d.columns), make([]byte, d.columns)
	show := func(address int64, data []byte) {
		line = d.appendLine(line[:0], address, data)
		d.out.Bytes(line)
	}
	// Of a run of lines of zeros, the first is printed, and the last if it ends the dump.
	run := 0
	for address := d.seek + d.shift; ; address += d.columns {
		n, err := readFull(input, block)
		if d.autoskip && bytes.Equal(block[:n], zeros) {
			if run++; run == 1 {
				show(address, zeros)
			}
			continue
		}
		hidden, last := run-1, address-d.columns
		if n == 0 {
			hidden, last = hidden-1, last-d.columns
		}
		if hidden == 1 {
			show(last, zeros)
		} else if hidden > 1 {
			d.out.Line("*")
		}
		if n == 0 {
			if run > 1 {
				show(address-d.columns, zeros)
			}
			return err
		}
		show(address, block[:n])
		run = 0
	}
}

func (d *xxdDumper) appendLine(line []byte, address int64, data []byte) []byte {
	directive := cformat.Directive{Verb: 'x', Precision: 8}
	if d.decimal {
		directive.Verb = 'd'
	}
	line = append(directive.AppendInt(line, address), ": "...)
	margin, group, digits := len(line), int(d.group), 2
	if d.style == 'b' {
		digits = 8
	}
	groupWidth := digits*group + 1
	line = padTo(line, margin+(groupWidth*int(d.columns)-1)/group+2)
	for i, c := range data {
		if d.style == 'e' {
			i ^= group - 1
		}
		at := margin + groupWidth*i/group
		line = padTo(line, at+digits)
		if d.style == 'b' {
			_ = fmt.Appendf(line[:at], "%08b", c) // in place
		} else {
			line[at], line[at+1] = d.digits[c>>4], d.digits[c&15]
		}
	}
	return append(appendText(line, data), '\n')
}
