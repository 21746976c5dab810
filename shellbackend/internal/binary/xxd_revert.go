package binary

import (
	"bufio"
	"errors"
	"io"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
)

// undumper turns a dump into bytes. at is where the next one would be written.
type undumper struct {
	*xxdDumper
	at int64
}

func hexValue(c byte) int {
	if 'A' <= c && c <= 'F' {
		c += 'a' - 'A'
	}
	return strings.IndexByte("0123456789abcdef", c)
}

func (d *xxdDumper) undump(input *bufio.Reader) error {
	u := undumper{xxdDumper: d}
	lines := command.NewLines(input, '\n')
	if d.style == 'p' {
		if err := u.moveTo(d.seek); err != nil {
			return err
		}
	}
	for high := -1; lines.Next(); {
		if d.style == 'p' {
			high = u.writeDigits(lines.Bytes(), high)
		} else if err := u.writeLine(lines.Bytes()); err != nil {
			return err
		}
	}
	return lines.Err()
}

// writeDigits takes pairs of digits, which blanks and newlines may split, and returns an odd one.
func (u *undumper) writeDigits(line []byte, high int) int {
	for _, c := range line {
		switch value := hexValue(c); {
		case c == ' ' || c == '\t' || c == '\r':
		case value >= 0 && high >= 0:
			u.out.Byte(byte(high<<4 | value))
			high = -1
		default:
			high = value
		}
	}
	return high
}

// writeLine takes an address, then pairs of digits up to two other characters in a row.
func (u *undumper) writeLine(line []byte) error {
	for len(line) > 0 && hexValue(line[0]) < 0 {
		line = line[1:]
	}
	if len(line) == 0 {
		return nil
	}
	var address int64
	for ; len(line) > 0 && hexValue(line[0]) >= 0; line = line[1:] {
		address = address<<4 | int64(hexValue(line[0]))
	}
	if err := u.moveTo(address + u.seek); err != nil {
		return err
	}
	high, others := -1, -1 // the colon does not count
	for end := u.at + u.columns; len(line) > 0 && u.at < end && others < 2; line = line[1:] {
		switch value := hexValue(line[0]); {
		case value < 0:
			high, others = -1, others+1
		case high < 0:
			high, others = value, 0
		default:
			u.out.Byte(byte(high<<4 | value))
			high, u.at = -1, u.at+1
		}
	}
	return nil
}

func (u *undumper) moveTo(address int64) error {
	if file := u.out.File(); address != u.at && file != nil && !lowlevel.FS.IsSpecial(file) {
		u.out.Flush()
		_, err := file.Seek(address-u.at, io.SeekCurrent)
		u.at = address
		return err
	}
	if address < u.at {
		return errors.New("Sorry, cannot seek backwards.")
	}
	for ; u.at < address; u.at++ {
		u.out.Byte(0)
	}
	return nil
}
