package engine

import (
	"errors"

	"modernc.org/libc"
	lib "modernc.org/sqlite/lib"
)

// Error is a failure that SQLite reports.
type Error struct {
	// Code is the primary result code.
	Code    int
	Message string
	// Offset is where in the SQL the fault is, or -1.
	Offset int
}

func (e *Error) Error() string { return e.Message }

// The codes of a lock that another holds, and of a damaged database.
const (
	Busy    = lib.SQLITE_BUSY
	Corrupt = lib.SQLITE_CORRUPT
)

// CodeOf returns the result code of an error. One that is not SQLite's has the general code, 1.
func CodeOf(err error) int {
	if failure, ok := errors.AsType[*Error](err); ok {
		return failure.Code
	}
	return lib.SQLITE_ERROR
}

// Connection is an open database.
type Connection struct {
	process    *Process
	tls        *libc.TLS
	handle     uintptr
	statements map[*Statement]bool
	// trimmedSize is the least that the cache has held since it was trimmed.
	trimmedSize int64
}

// OpenOptions say how to open a database.
type OpenOptions struct{ ReadOnly, NoFollow bool }

// Open opens a file of the workspace, a file: URI, or ":memory:".
func (p *Process) Open(name string, options OpenOptions) (*Connection, error) {
	path, uri, err := parseURI(name)
	if err != nil {
		return nil, err
	}
	if uri.inMemory || path == "" {
		name = ":memory:"
	}
	flags := int32(lib.SQLITE_OPEN_READWRITE | lib.SQLITE_OPEN_CREATE)
	if options.ReadOnly {
		flags = lib.SQLITE_OPEN_READONLY
	}
	if options.NoFollow {
		flags |= lib.SQLITE_OPEN_NOFOLLOW
	}
	c := &Connection{process: p, tls: p.tls, statements: map[*Statement]bool{}}
	var code int32
	c.handle, code = openDatabase(p.tls, name, flags, vfsName)
	if code != lib.SQLITE_OK {
		defer c.Close()
		return nil, c.failure(code)
	}
	p.connections[c] = true
	c.setLimits()
	c.addFunctions()
	c.addDateFunctions()
	c.addSeries()
	lib.Xsqlite3_set_authorizer(c.tls, c.handle, pointerTo(authorize), 0)
	lib.Xsqlite3_busy_handler(c.tls, c.handle, pointerTo(waitForLock), 0)
	// Debian's SQLite turns a real number to text with 15 digits, and later ones with 17.
	c.configure(lib.SQLITE_DBCONFIG_FP_DIGITS, 15)
	// Nor does it keep samples, for which ANALYZE would add the table sqlite_stat4.
	at[lib.Tsqlite3](c.handle).FdbOptFlags |= lib.SQLITE_Stat4
	return c, nil
}

func openDatabase(tls *libc.TLS, name string, flags int32, vfs uintptr) (handle uintptr, code int32) {
	text := cString(tls, name)
	defer libc.Xfree(tls, text)
	result := clone(tls, uintptr(0))
	defer libc.Xfree(tls, result)
	code = lib.Xsqlite3_open_v2(tls, text, result, flags|lib.SQLITE_OPEN_NOMUTEX|lib.SQLITE_OPEN_PRIVATECACHE, vfs)
	return *at[uintptr](result), code
}

func (c *Connection) configure(option, value int32) {
	arguments := libc.NewVaList(value, uintptr(0))
	defer libc.Xfree(c.tls, arguments)
	lib.Xsqlite3_db_config(c.tls, c.handle, option, arguments)
}

// Close ends the connection and its statements.
func (c *Connection) Close() {
	for statement := range c.statements {
		statement.Close()
	}
	delete(c.process.connections, c)
	lib.Xsqlite3_close(c.tls, c.handle)
	c.handle = 0
}

func (c *Connection) failure(code int32) *Error {
	failure := &Error{
		Code:    int(code & 0xff),
		Message: libc.GoString(lib.Xsqlite3_errmsg(c.tls, c.handle)),
		Offset:  int(lib.Xsqlite3_error_offset(c.tls, c.handle)),
	}
	if c.process.refusal != "" {
		failure.Message = c.process.refusal
		c.process.refusal = ""
	}
	return failure
}

// Query runs one statement with text for its parameters, and returns its rows. NULL is the empty string.
func (c *Connection) Query(sql string, parameters ...string) (rows [][]string, err error) {
	statement, err := c.Prepare(sql)
	if err != nil {
		return nil, err
	}
	defer statement.Close()
	for i, parameter := range parameters {
		if err := statement.BindText(i+1, parameter); err != nil {
			return nil, err
		}
	}
	size := 0
	defer func() { c.process.Release(size) }()
	for statement.Step() {
		row := make([]string, statement.ColumnCount())
		for i := range row {
			row[i] = string(statement.Bytes(i))
			size += len(row[i]) + StringOverhead
			if !c.process.Reserve(len(row[i]) + StringOverhead) {
				return nil, ErrMemory
			}
		}
		rows = append(rows, row)
	}
	return rows, statement.Err()
}

// Exec runs one statement for its effect.
func (c *Connection) Exec(sql string, parameters ...string) error {
	_, err := c.Query(sql, parameters...)
	return err
}

// Changes returns how many rows the last statement changed, and how many all have.
func (c *Connection) Changes() (last, total int64) {
	return lib.Xsqlite3_changes64(c.tls, c.handle), lib.Xsqlite3_total_changes64(c.tls, c.handle)
}

// InTransaction reports whether a BEGIN has not yet been ended.
func (c *Connection) InTransaction() bool { return lib.Xsqlite3_get_autocommit(c.tls, c.handle) == 0 }

// SetBusyTimeout sets how long to wait for a lock.
func (c *Connection) SetBusyTimeout(milliseconds int32) {
	lib.Xsqlite3_busy_timeout(c.tls, c.handle, milliseconds)
}

// State reports whether one of the connection's databases is read-only, and whether a transaction
// has read or written it.
func (c *Connection) State(schema string) (readOnly, read, written bool) {
	name := cString(c.tls, schema)
	defer libc.Xfree(c.tls, name)
	state := lib.Xsqlite3_txn_state(c.tls, c.handle, name)
	readOnly = lib.Xsqlite3_db_readonly(c.tls, c.handle, name) == 1
	return readOnly, state == lib.SQLITE_TXN_READ, state == lib.SQLITE_TXN_WRITE
}

// CopyFrom replaces one of the connection's databases with one of another's.
func (c *Connection) CopyFrom(schema string, source *Connection, sourceSchema string) error {
	const pagesAtOnce = 256
	to, from := cString(c.tls, schema), cString(c.tls, sourceSchema)
	defer libc.Xfree(c.tls, to)
	defer libc.Xfree(c.tls, from)
	backup := lib.Xsqlite3_backup_init(c.tls, c.handle, to, source.handle, from)
	if backup == 0 {
		return c.failure(lib.SQLITE_ERROR)
	}
	code := int32(lib.SQLITE_OK)
	for code == lib.SQLITE_OK && !c.process.mustStop() {
		code = lib.Xsqlite3_backup_step(c.tls, backup, pagesAtOnce)
	}
	lib.Xsqlite3_backup_finish(c.tls, backup)
	switch code {
	case lib.SQLITE_DONE:
		return nil
	case lib.SQLITE_OK:
		code = lib.SQLITE_INTERRUPT
	}
	return errors.New(libc.GoString(lib.Xsqlite3_errstr(c.tls, code)))
}

// IsComplete reports whether text ends with the semicolon of a whole statement.
func (p *Process) IsComplete(sql []byte) bool {
	text := cString(p.tls, string(sql)+"\n") // which ends any comment after the semicolon
	defer libc.Xfree(p.tls, text)
	return lib.Xsqlite3_complete(p.tls, text) != 0
}

// IsKeyword reports whether a word is one of SQL's own.
func (p *Process) IsKeyword(word string) bool {
	text := cString(p.tls, word)
	defer libc.Xfree(p.tls, text)
	return lib.Xsqlite3_keyword_check(p.tls, text, int32(len(word))) != 0
}
