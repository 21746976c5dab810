package engine

import (
	"modernc.org/libc"
	lib "modernc.org/sqlite/lib"

	"github.com/computerfs/computerfs/internal/pure/ascii"
)

// Type is the type of a value.
type Type int32

// SQLite's types.
const (
	Integer Type = lib.SQLITE_INTEGER
	Real    Type = lib.SQLITE_FLOAT
	Text    Type = lib.SQLITE_TEXT
	Blob    Type = lib.SQLITE_BLOB
	Null    Type = lib.SQLITE_NULL
)

// Script is SQL that is compiled a statement at a time, since each may rely on the effects of the last.
type Script struct {
	connection *Connection
	sql        string
	// copy is the same text where SQLite can read it, and offset how much has been compiled.
	copy   uintptr
	offset int
}

// NewScript returns a script that the caller must Close.
func (c *Connection) NewScript(sql string) *Script {
	return &Script{connection: c, sql: sql, copy: cString(c.tls, sql)}
}

// Close frees the script, but not its statements.
func (s *Script) Close() { libc.Xfree(s.connection.tls, s.copy) }

// Rest returns the text that has not been compiled. The offset of an error from Next is within it.
func (s *Script) Rest() string { return s.sql[s.offset:] }

// Next compiles the next statement. It returns nil at the end.
func (s *Script) Next() (*Statement, error) {
	c := s.connection
	results := clone(c.tls, [2]uintptr{})
	defer libc.Xfree(c.tls, results)
	c.process.refusal = ""
	c.limitValues(0)
	for {
		for s.offset < len(s.sql) && ascii.IsSpace(s.sql[s.offset]) {
			s.offset++
		}
		if s.offset == len(s.sql) || s.sql[s.offset] == 0 {
			return nil, nil
		}
		c.process.watchdog.enter()
		code := lib.Xsqlite3_prepare_v2(c.tls, c.handle, s.copy+uintptr(s.offset), -1, results, results+pointerSize)
		c.process.watchdog.leave()
		if code != lib.SQLITE_OK {
			return nil, c.failure(code)
		}
		handle, tail := at[[2]uintptr](results)[0], at[[2]uintptr](results)[1]
		s.offset = int(tail - s.copy)
		if handle != 0 {
			statement := &Statement{connection: c, tls: c.tls, handle: handle}
			statement.values = statement.countValues()
			c.statements[statement] = true
			return statement, nil
		}
	}
}

// Prepare compiles the first statement of sql.
func (c *Connection) Prepare(sql string) (*Statement, error) {
	script := c.NewScript(sql)
	defer script.Close()
	statement, err := script.Next()
	if statement == nil && err == nil {
		return nil, &Error{Code: lib.SQLITE_ERROR, Message: "incomplete input", Offset: -1}
	}
	return statement, err
}

// Statement is a compiled statement. Columns count from 0, and parameters from 1.
type Statement struct {
	connection *Connection
	tls        *libc.TLS
	handle     uintptr
	// values is how many strings it may hold at once.
	values int64
	err    error
}

// Step moves to the next row, and reports whether there is one. If not, see Err.
func (s *Statement) Step() bool {
	p := s.connection.process
	if p.mustStop() {
		s.err = &Error{Code: lib.SQLITE_INTERRUPT, Message: "interrupted", Offset: -1}
		return false
	}
	s.connection.limitValues(s.values)
	p.running = s
	p.watchdog.enter()
	code := lib.Xsqlite3_step(s.tls, s.handle)
	p.watchdog.leave()
	p.running = nil
	if code != lib.SQLITE_ROW && code != lib.SQLITE_DONE {
		s.err = s.connection.failure(code)
	}
	return code == lib.SQLITE_ROW
}

// Err returns the error that ended the rows, if any did.
func (s *Statement) Err() error { return s.err }

// Reset makes the statement ready to run again.
func (s *Statement) Reset() {
	lib.Xsqlite3_reset(s.tls, s.handle)
	s.err = nil
}

// Close frees the statement.
func (s *Statement) Close() {
	lib.Xsqlite3_finalize(s.tls, s.handle)
	s.handle = 0
	delete(s.connection.statements, s)
}

// IsExplain reports whether the statement is a plain EXPLAIN.
func (s *Statement) IsExplain() bool { return lib.Xsqlite3_stmt_isexplain(s.tls, s.handle) == 1 }

// IsQueryPlan reports whether the statement is an EXPLAIN QUERY PLAN.
func (s *Statement) IsQueryPlan() bool { return lib.Xsqlite3_stmt_isexplain(s.tls, s.handle) == 2 }

// SQL returns the statement's text.
func (s *Statement) SQL() string { return libc.GoString(lib.Xsqlite3_sql(s.tls, s.handle)) }

// ColumnCount returns the number of values in a row.
func (s *Statement) ColumnCount() int { return int(lib.Xsqlite3_column_count(s.tls, s.handle)) }

// Names returns the names of the columns.
func (s *Statement) Names() []string {
	names := make([]string, s.ColumnCount())
	for i := range names {
		names[i] = libc.GoString(lib.Xsqlite3_column_name(s.tls, s.handle, int32(i)))
	}
	return names
}

// Type returns a column's type. Ask it before Bytes, which may convert the value.
func (s *Statement) Type(column int) Type {
	return Type(lib.Xsqlite3_column_type(s.tls, s.handle, int32(column)))
}

// Bytes returns a blob, or any other value as text. It is valid until the next Step.
func (s *Statement) Bytes(column int) []byte {
	read := lib.Xsqlite3_column_text
	if s.Type(column) == Blob {
		read = lib.Xsqlite3_column_blob
	}
	address := read(s.tls, s.handle, int32(column))
	return arrayAt[byte](address, lib.Xsqlite3_column_bytes(s.tls, s.handle, int32(column)))
}

// Float returns a column as a real number.
func (s *Statement) Float(column int) float64 {
	return lib.Xsqlite3_column_double(s.tls, s.handle, int32(column))
}

// Parameters returns the name of each parameter, which is empty for a bare question mark.
func (s *Statement) Parameters() []string {
	names := make([]string, lib.Xsqlite3_bind_parameter_count(s.tls, s.handle))
	for i := range names {
		names[i] = libc.GoString(lib.Xsqlite3_bind_parameter_name(s.tls, s.handle, int32(i+1)))
	}
	return names
}

// BindText sets a parameter to text.
func (s *Statement) BindText(parameter int, text string) error {
	code := lib.Xsqlite3_bind_text(s.tls, s.handle, int32(parameter),
		cString(s.tls, text), int32(len(text)), pointerTo(libc.Xfree))
	if code != lib.SQLITE_OK {
		return s.connection.failure(code)
	}
	return nil
}

// BindNull sets a parameter to NULL.
func (s *Statement) BindNull(parameter int) {
	lib.Xsqlite3_bind_null(s.tls, s.handle, int32(parameter))
}

// BindColumn sets a parameter to a column of another statement's row.
func (s *Statement) BindColumn(parameter int, source *Statement, column int) {
	value := lib.Xsqlite3_column_value(s.tls, source.handle, int32(column))
	lib.Xsqlite3_bind_value(s.tls, s.handle, int32(parameter), value)
}
