package sed

import "github.com/computerfs/computerfs/internal/pure/regex"

// source is a piece of the script: the text of an -e, or of a file.
type source struct {
	text   string
	file   string
	number int // of an -e
}

// instruction is a command of the script, with its addresses.
type instruction struct {
	verb        byte
	first, last *address
	negated     bool

	// text is a file's name, a label, a command, or the lines of a, i or c.
	text string
	// number is the index to jump to, an exit status, or l's width.
	number       int
	substitution *substitution
	translation  *translation

	state rangeState
	// lastLine is where the open range ends, if it is counted from its start.
	lastLine int
}

type rangeState uint8

const (
	rangeWaiting rangeState = iota
	rangeOpen
	rangeClosed
)

type addressKind uint8

const (
	atNumber   addressKind = iota // 5
	atStep                        // 5~2
	atEnd                         // $
	atPattern                     // /re/
	atOffset                      // ,+2
	atMultiple                    // ,~2
)

type address struct {
	kind       addressKind
	line, step int
	// pattern is nil for //, which stands for the last one used.
	pattern *regex.Regexp
}

type substitution struct {
	pattern     *regex.Regexp // as an address's
	replacement []piece
	// groups is the highest group that the replacement uses.
	groups         int
	occurrence     int
	global, prints bool
	// evaluates runs the result as a command. A p before the e prints the command, not its output.
	evaluates, printsCommand bool
}

// piece is a part of a replacement: a change of case, a group, or else text.
type piece struct {
	conversion byte // one of U, L, E, u and l
	group      int  // -1 for text
	text       []byte
}

// translation is the table of a y command.
type translation struct {
	// bytes serves if each character is one byte, and characters if not.
	bytes      *[256]byte
	characters map[string]string
}
