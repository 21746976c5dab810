// Package filemode reads the modes of chmod, and prints those of ls -l.
package filemode

import (
	"errors"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/sqlfs"
)

const (
	allBits     sqlfs.Mode = 0o7777
	executeBits sqlfs.Mode = 0o111
	setIDBits              = sqlfs.SetUID | sqlfs.SetGID
)

var errInvalid = errors.New("invalid mode")

// Change is a parsed mode, such as 644 or u+x,go-w.
type Change struct{ steps []step }

type step struct {
	operator byte
	// who is zero if the step names nobody, and then the umask applies.
	who, bits sqlfs.Mode
	// copyFrom holds the bits of the class whose permissions are copied, as in g=u.
	copyFrom sqlfs.Mode
	// searchable is X: execute, for a directory or a file that someone can already execute.
	searchable bool
	// exact says that the step also clears a directory's set-id bits, which others leave alone.
	exact bool
}

// Parse reads an octal or symbolic mode.
func Parse(text string) (Change, error) {
	if bits, ok := parseOctal(text); ok {
		return Change{[]step{{operator: '=', who: allBits, bits: bits, exact: len(text) > 4}}}, nil
	}
	var change Change
	for clause := range strings.SplitSeq(text, ",") {
		steps, ok := parseClause(clause)
		if !ok {
			return Change{}, errInvalid
		}
		change.steps = append(change.steps, steps...)
	}
	return change, nil
}

func parseOctal(text string) (sqlfs.Mode, bool) {
	bits, err := strconv.ParseUint(text, 8, 12)
	return sqlfs.Mode(bits), err == nil
}

func parseClause(clause string) (steps []step, ok bool) {
	var who sqlfs.Mode
	for ; clause != "" && classBits(clause[0]) != 0; clause = clause[1:] {
		who |= classBits(clause[0])
	}
	for clause != "" {
		next := step{operator: clause[0], who: who}
		end := 1 + strings.IndexAny(clause[1:]+"=", "+-=")
		if !strings.Contains("+-=", clause[:1]) || !next.parsePermissions(clause[1:end]) {
			return nil, false
		}
		steps, clause = append(steps, next), clause[end:]
	}
	return steps, len(steps) > 0
}

func classBits(letter byte) sqlfs.Mode {
	return [...]sqlfs.Mode{0, 0o4700, 0o2070, 0o1007, allBits}[1+strings.IndexByte("ugoa", letter)]
}

func (s *step) parsePermissions(text string) bool {
	if bits, ok := parseOctal(text); ok && s.who == 0 {
		s.who, s.bits, s.exact = allBits, bits, true
		return true
	}
	if text == "u" || text == "g" || text == "o" {
		s.copyFrom = classBits(text[0]) & 0o777
		return true
	}
	for _, letter := range []byte(text) {
		index := strings.IndexByte("rwxstX", letter)
		if index < 0 {
			return false
		}
		s.bits |= [...]sqlfs.Mode{0o444, 0o222, executeBits, setIDBits, sqlfs.Sticky, 0}[index]
		s.searchable = s.searchable || letter == 'X'
	}
	return true
}

// Apply returns mode after the change. The file type is kept, and matters: X and the set-id bits
// treat directories apart. The umask limits the clauses that name nobody.
func (c Change) Apply(mode, umask sqlfs.Mode) sqlfs.Mode {
	for _, s := range c.steps {
		mode = s.apply(mode, umask)
	}
	return mode
}

func (s step) apply(mode, umask sqlfs.Mode) sqlfs.Mode {
	bits, scope := s.bits, s.who
	for _, permission := range [...]sqlfs.Mode{0o444, 0o222, executeBits} {
		if mode&s.copyFrom&permission != 0 {
			bits |= permission
		}
	}
	if s.searchable && (mode.IsDir() || mode&executeBits != 0) {
		bits |= executeBits
	}
	if scope == 0 {
		bits, scope = bits&^umask, allBits
	}
	bits &= scope
	switch s.operator {
	case '+':
		return mode | bits
	case '-':
		return mode &^ bits
	}
	if mode.IsDir() && !s.exact {
		scope &^= setIDBits
	}
	return mode&^scope | bits
}

// String returns the ten letters that open a line of ls -l.
func String(mode sqlfs.Mode) string {
	letters := []byte("?rwxrwxrwx")
	letters[0] = "?pc?d?b?-?l?s???"[mode.Type()>>12]
	for i := range 9 {
		if mode&(0o400>>i) == 0 {
			letters[1+i] = '-'
		}
	}
	for class := range 3 {
		if at := 3 + 3*class; mode&(sqlfs.SetUID>>class) != 0 && letters[at] == 'x' {
			letters[at] = "sst"[class]
		} else if mode&(sqlfs.SetUID>>class) != 0 {
			letters[at] = "SST"[class]
		}
	}
	return string(letters)
}

// TypeName names a file's type as stat, rm and diff do.
func TypeName(attr sqlfs.Attr) string {
	switch attr.Mode.Type() {
	case sqlfs.TypeDir:
		return "directory"
	case sqlfs.TypeSymlink:
		return "symbolic link"
	case sqlfs.TypeFIFO:
		return "fifo"
	case sqlfs.TypeSocket:
		return "socket"
	case sqlfs.TypeChar:
		return "character special file"
	case sqlfs.TypeBlock:
		return "block special file"
	}
	if attr.Size == 0 {
		return "regular empty file"
	}
	return "regular file"
}
