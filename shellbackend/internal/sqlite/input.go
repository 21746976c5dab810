package sqlite

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"time"

	"github.com/computerfs/computerfs/internal/pure/ascii"
)

// maxDepth is how deep .read may nest.
const maxDepth = 25

// readInput runs SQL and dot commands until the input ends, and reports whether any failed.
func (s *shell) readInput(input io.Reader) (failed bool) {
	if s.depth == maxDepth {
		s.complain("Input nesting limit (%d) reached at line %d. Check recursion.", maxDepth, s.line)
		return true
	}
	outerLine := s.line
	s.line = 0
	s.depth++
	defer func() {
		s.line = outerLine
		s.depth--
	}()
	reader := bufio.NewReader(input)
	var sql []byte
	var scan scanner
	firstLine := 0
	for !failed || !s.bail {
		s.out.Flush()
		line, err := s.readLine(reader, s.process.MaxSQL()-len(sql))
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			s.complain("Error: near line %d: %v", s.line+1, err)
			return true
		}
		s.line++
		if scan.closer == 0 && isTerminator(line) && s.process.IsComplete(append(sql, ';')) {
			line = []byte(";")
		}
		if len(sql) == 0 && len(line) > 0 && (line[0] == '.' || line[0] == '#') {
			s.echoInput(line)
			if line[0] == '#' {
				continue
			}
			err := s.runDotCommand(string(line))
			if errors.Is(err, errQuit) {
				break
			}
			failed = failed || err != nil
			continue
		}
		scan.read(line)
		if len(sql) == 0 && !scan.isBlank() {
			firstLine = s.line
			line = bytes.TrimLeft(line, spaces)
		} else if len(sql) > 0 {
			sql = append(sql, '\n')
		}
		sql = append(sql, line...)
		switch {
		case scan.isBlank():
			s.echoInput(sql)
		case scan.closer == 0 && scan.afterSemicolon && s.process.IsComplete(sql):
			failed = !s.runInputSQL(sql, firstLine) || failed
			if s.commandsLeft > 0 {
				s.resetOutput()
			}
		default:
			continue
		}
		sql, scan = sql[:0], scanner{}
	}
	if len(sql) > 0 {
		failed = !s.runInputSQL(sql, firstLine) || failed
	}
	return failed
}

var errTooLong = errors.New("statement too long")

// readLine returns a line without its ending. As in C, a NUL ends its text.
func (s *shell) readLine(reader *bufio.Reader, room int) (line []byte, err error) {
	for {
		part, err := reader.ReadSlice('\n')
		line = append(line, part...)
		switch {
		case len(line) > room:
			return nil, errTooLong
		case errors.Is(err, bufio.ErrBufferFull):
			continue
		case err != nil && (len(line) == 0 || !errors.Is(err, io.EOF)):
			return nil, err
		}
		if text, ended := bytes.CutSuffix(line, []byte("\n")); ended {
			line = bytes.TrimSuffix(text, []byte("\r"))
		}
		return beforeNUL(line), nil
	}
}

func (s *shell) echoInput(text []byte) {
	if s.echo {
		s.out.Line(string(text))
	}
}

func (s *shell) runInputSQL(sql []byte, line int) (succeeded bool) {
	s.echoInput(sql)
	started := time.Now()
	failure := s.runSQL(string(sql))
	if s.timer {
		s.env.Stdout.Printf("Run Time: real %.3f user 0.000000 sys 0.000000\n", time.Since(started).Seconds())
	}
	if failure != nil {
		kind := "Runtime error"
		if failure.compiling {
			kind = "Parse error"
		}
		s.complain("%s near line %d: %s", kind, line, failure.text)
		return false
	}
	if s.changes {
		last, total := s.connection.Changes()
		s.out.Printf("changes: %d   total_changes: %d\n", last, total)
	}
	return true
}

const spaces = " \t\n\v\f\r"

// isTerminator reports whether a line is "/" or "go", which end a statement as in other databases.
func isTerminator(line []byte) bool {
	line = bytes.Trim(line, spaces)
	return string(line) == "/" || bytes.EqualFold(line, []byte("go"))
}

// scanner follows quotes and comments from line to line, so that SQLite need be asked whether a statement
// is complete only when it may be.
type scanner struct {
	// closer ends the quotes that are open. It is '*' within a comment.
	closer                  byte
	hasText, afterSemicolon bool
}

func (s *scanner) isBlank() bool { return s.closer == 0 && !s.hasText }

func (s *scanner) read(line []byte) {
	for i := 0; i < len(line); i++ {
		c, pair := line[i], string(line[i:min(i+2, len(line))])
		switch {
		case s.closer == '*':
			if pair == "*/" {
				s.closer = 0
				i++
			}
		case s.closer != 0:
			if c == s.closer {
				s.closer = 0
			}
		case pair == "--":
			return
		case pair == "/*":
			s.closer = '*'
			i++
		case c == ';':
			s.afterSemicolon = true
		case !ascii.IsSpace(c):
			s.hasText, s.afterSemicolon = true, false
			s.closer = closerOf(c)
		}
	}
}

// closerOf returns what ends the quotes that c opens, or 0.
func closerOf(c byte) byte {
	switch c {
	case '\'', '"', '`':
		return c
	case '[':
		return ']'
	}
	return 0
}
