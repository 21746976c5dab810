package binary

import (
	"bytes"
	"io"

	"github.com/computerfs/computerfs/command"
)

const widestLine = 1 << 20

// rows is how od and hexdump cut up their input. Unless duplicates is set, a star stands for
// rows that repeat the one before.
type rows struct {
	start, width int64
	duplicates   bool
}

// rowPrinter is given a whole row, with zeros after its filled bytes.
type rowPrinter func(address int64, row []byte, filled int)

// eachRow returns the address of the end.
func (r rows) eachRow(out *command.Output, input io.Reader, show rowPrinter) (int64, error) {
	row, previous := make([]byte, r.width), make([]byte, r.width)
	for address, starred := r.start, false; ; row, previous = previous, row {
		n, err := readFull(input, row)
		if err != nil || n == 0 {
			return address, err
		}
		repeated := !r.duplicates && address > r.start && bytes.Equal(row[:n], previous)
		if !repeated {
			clear(row[n:])
			show(address, row, n)
		} else if !starred {
			out.Line("*")
		}
		address, starred = address+int64(n), repeated
	}
}
