package sqlfs

import (
	"errors"
	"fmt"
	"iter"
	"strings"
	"syscall"

	"zombiezen.com/go/sqlite"
	"zombiezen.com/go/sqlite/sqlitex"
)

// storageFailure is the panic for an error that no operation can handle. See [transaction.run].
type storageFailure struct{ err error }

func must(err error) {
	if err != nil {
		panic(storageFailure{explain(err)})
	}
}

const (
	damagePrefix = "the workspace file is damaged: "
	checkHint    = "; run computerfs check"
)

func damaged(format string, args ...any) error {
	return &Failure{syscall.EIO, damagePrefix + fmt.Sprintf(format, args...) + checkHint}
}

// isDamage reports whether err, or its cause, came from damaged.
func isDamage(err error) bool {
	failure, ok := errors.AsType[*Failure](err)
	return ok && strings.HasSuffix(failure.Reason, checkHint)
}

const hostDiskFull = "the host disk that holds the workspace is full"

// explain puts an error of SQLite in a user's terms.
func explain(err error) error {
	if _, ok := errors.AsType[*Failure](err); ok {
		return err
	}
	switch code := sqlite.ErrCode(err); {
	case code == sqlite.ResultFull || code == sqlite.ResultIOErrSHMSize:
		return &Failure{syscall.ENOSPC, hostDiskFull}
	case code == sqlite.ResultNotADB:
		return errNotWorkspace
	case code.ToPrimary() == sqlite.ResultCorrupt:
		return damaged("SQLite cannot read a page")
	case code.ToPrimary() == sqlite.ResultBusy:
		return &Failure{syscall.EBUSY, "another program, such as sqlite3, is holding the workspace file"}
	case code.ToPrimary() == sqlite.ResultReadOnly || code.ToPrimary() == sqlite.ResultCantOpen:
		return &Failure{syscall.EACCES, "the workspace file and its directory must be writable"}
	}
	return &Failure{syscall.EIO, "workspace storage: " + err.Error()}
}

// statement returns a cached statement with its parameters bound.
func (t *transaction) statement(sql string, args []any) *sqlite.Stmt {
	if t.conn == nil {
		t.beginRead()
	} else if t.batch != nil {
		t.store.side.Progress.Add(1)
		t.insertBefore(sql)
	}
	stmt, err := t.conn.Prepare(sql)
	must(err)
	for i, arg := range args {
		switch arg := arg.(type) {
		case int64:
			stmt.BindInt64(i+1, arg)
		case Ino:
			stmt.BindInt64(i+1, int64(arg))
		case string:
			stmt.BindText(i+1, arg)
		case []byte:
			if len(arg) > 0 {
				stmt.BindBytes(i+1, arg)
			}
		case bool:
			stmt.BindBool(i+1, arg)
		default:
			panic("sqlfs: a parameter of an unknown type in " + sql)
		}
	}
	return stmt
}

func step(stmt *sqlite.Stmt) bool {
	found, err := stmt.Step()
	must(err)
	return found
}

// exec runs a statement, and reports whether it changed a row.
func (t *transaction) exec(sql string, args ...any) bool {
	stmt := t.statement(sql, args)
	for step(stmt) {
	}
	if t.batch != nil {
		t.batch.changed = true
	}
	return t.conn.Changes() > 0
}

// script runs several statements, once.
func (t *transaction) script(sql string) { must(sqlitex.ExecuteScript(t.conn, sql, nil)) }

// pragma runs statements that take effect as they are prepared, and so cannot be cached.
func (t *transaction) pragma(settings ...string) {
	for _, setting := range settings {
		stmt, _, err := t.conn.PrepareTransient("PRAGMA " + setting)
		must(err)
		for more := true; more && err == nil; {
			more, err = stmt.Step()
		}
		_ = stmt.Finalize() // it repeats the step's error
		must(err)
	}
}

// number returns the first column of the first row, or 0 if there is none.
func (t *transaction) number(sql string, args ...any) int64 {
	stmt := t.statement(sql, args)
	if !step(stmt) {
		return 0
	}
	value := stmt.ColumnInt64(0)
	must(stmt.Reset())
	return value
}

// numbers returns the first column of every row.
func (t *transaction) numbers(sql string, args ...any) []int64 {
	var values []int64
	for row := range t.rows(sql, args...) {
		values = append(values, row.ColumnInt64(0))
	}
	return values
}

// rows yields each row of a query. The loop must not run the same query again.
func (t *transaction) rows(sql string, args ...any) iter.Seq[*sqlite.Stmt] {
	// This is short enough to be inlined, which keeps the loop's variables off the heap.
	return func(yield func(*sqlite.Stmt) bool) { t.eachRow(sql, args, yield) }
}

func (t *transaction) eachRow(sql string, args []any, yield func(*sqlite.Stmt) bool) {
	stmt := t.statement(sql, args)
	defer func() { _ = stmt.Reset() }() // it repeats the step's error
	for step(stmt) && yield(stmt) {
	}
}

func columnBytes(row *sqlite.Stmt, column int) []byte {
	length := row.ColumnLen(column)
	if length == 0 {
		return nil
	}
	bytes := make([]byte, length)
	row.ColumnBytes(column, bytes)
	return bytes
}
