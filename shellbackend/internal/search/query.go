package search

import (
	"io"
	"math"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/regex"
	"github.com/computerfs/computerfs/sqlfs"
)

const unlimited = math.MaxInt

// query says what to look for in each file. Searchers share it, and do not change it.
type query struct {
	pattern   *regex.Regexp
	delimiter byte
	invert    bool
	// multiline lets a match span lines, and so reads each file whole.
	multiline     bool
	before, after int
	passthru      bool // every line that is not selected is context
	maxCount      int
	numbered      bool
	report        report
	countMatches  bool // even where only lines are counted
	// threads, unless it is 0, is the most files to search at once.
	threads int
	decoder decoder // it may be nil
	printer printer
	// between parts the lines of one file from those of the next.
	between string
}

// decoder turns a file's bytes into the text to search.
type decoder interface {
	decode(name string, content io.Reader) (io.Reader, error)
	// leavesAlone reports whether decode would surely give this content as it is.
	leavesAlone(name string, content []byte) bool
}

// report is what is printed about a file.
type report int

const (
	reportLines report = iota
	reportCount
	reportMatchCount
	reportMatching
	reportNotMatching
	reportNothing
)

// binaryRule says what to do on meeting a NUL.
type binaryRule int

const (
	binaryReport binaryRule = iota // only say whether the rest matches
	binarySkip
	binaryAsText
)

// printer words the results. It writes to the searcher, and has no state of its own.
type printer interface {
	line(s *searcher, l line)
	// end follows each file that could be opened.
	end(s *searcher)
	// failure returns the line for the error stream, or "".
	failure(name string, err error) string
}

// line is a line of a file, with its delimiter if it has one. A multiline match can give several.
type line struct {
	text     []byte
	number   int
	offset   int64
	selected bool
	// gap is set if lines were passed over since the last one printed from this file.
	gap bool
}

// target is a file to search.
type target struct {
	name   string
	attr   sqlfs.Attr
	binary binaryRule
	// labelled is set if the name goes before each line.
	labelled bool
	// stream is set for what only the command's own goroutine can read.
	stream *command.Input
	// content is set if the file has been read already.
	content []byte
	// err is why the file cannot be searched, to be told in its turn.
	err error
}

// tally sums up the files searched.
type tally struct {
	files, matchingFiles, lines, matches int
	searched, printed                    int64
	failed                               bool
}

func (t *tally) add(more tally) {
	t.files, t.matchingFiles = t.files+more.files, t.matchingFiles+more.matchingFiles
	t.lines, t.matches = t.lines+more.lines, t.matches+more.matches
	t.searched, t.printed = t.searched+more.searched, t.printed+more.printed
	t.failed = t.failed || more.failed
}

func (q *query) status(total tally) error {
	switch {
	case total.matchingFiles > 0 && (!total.failed || q.report == reportNothing):
		return nil
	case total.failed:
		return command.Exit(statusTrouble)
	}
	return command.Exit(statusNoMatch)
}

// outputInode returns the inode of the regular file that the output goes to, or 0.
func outputInode(env *command.Env) sqlfs.Ino {
	if file := env.Stdout.File(); file != nil {
		if attr, err := file.Stat(); err == nil && attr.Mode.IsRegular() {
			return attr.Ino
		}
	}
	return 0
}
