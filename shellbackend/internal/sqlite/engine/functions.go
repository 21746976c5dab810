package engine

import (
	"crypto/sha3"
	"errors"
	"io"
	"path"
	"regexp"
	"strings"
	"syscall"

	"modernc.org/libc"
	lib "modernc.org/sqlite/lib"

	"github.com/computerfs/computerfs/sqlfs"
)

const (
	pure = lib.SQLITE_DETERMINISTIC | lib.SQLITE_INNOCUOUS
	// direct keeps a function out of triggers and views, which a database from elsewhere could bring.
	direct = lib.SQLITE_DIRECTONLY
)

// functions are those that the real shell adds to the library's.
var functions = [...]struct {
	name             string
	arguments, flags int32
	run              func(c call) error
}{
	{"regexp", 2, pure, func(c call) error { return c.match("") }},
	{"regexpi", 2, pure, func(c call) error { return c.match("(?i)") }},
	{"readfile", 1, direct, call.readFile},
	{"writefile", 2, direct, call.writeFile},
	{"sha3", 1, pure, call.hash},
	{"sha3", 2, pure, call.hash},
}

func (c *Connection) addFunctions() {
	for i, function := range functions {
		c.define(function.name, function.arguments, function.flags, i, callFunction)
	}
}

// define adds a function, which gets its index as user data.
func (c *Connection) define(name string, arguments, flags int32, index int, function scalarFunction) {
	text := cString(c.tls, name)
	defer libc.Xfree(c.tls, text)
	lib.Xsqlite3_create_function(c.tls, c.handle, text, arguments, lib.SQLITE_UTF8|flags, uintptr(index),
		pointerTo(function), 0, 0)
}

func callFunction(tls *libc.TLS, handle uintptr, count int32, arguments uintptr) {
	c := call{tls: tls, handle: handle, arguments: arrayAt[uintptr](arguments, count)}
	if err := functions[lib.Xsqlite3_user_data(tls, handle)].run(c); err != nil {
		message := cString(tls, err.Error())
		defer libc.Xfree(tls, message)
		lib.Xsqlite3_result_error(tls, handle, message, -1)
	}
}

// call is a call of an SQL function. Its result is NULL unless it is given one.
type call struct {
	tls       *libc.TLS
	handle    uintptr
	arguments []uintptr
}

func (c call) isNull(i int) bool {
	return lib.Xsqlite3_value_type(c.tls, c.arguments[i]) == lib.SQLITE_NULL
}

func (c call) bytes(i int) []byte {
	read := lib.Xsqlite3_value_text
	if lib.Xsqlite3_value_type(c.tls, c.arguments[i]) == lib.SQLITE_BLOB {
		read = lib.Xsqlite3_value_blob
	}
	address := read(c.tls, c.arguments[i])
	return arrayAt[byte](address, lib.Xsqlite3_value_bytes(c.tls, c.arguments[i]))
}

func (c call) text(i int) string { return string(c.bytes(i)) }

func (c call) returnText(text string) {
	lib.Xsqlite3_result_text(c.tls, c.handle, cString(c.tls, text), int32(len(text)), pointerTo(libc.Xfree))
}

func (c call) returnBlob(data []byte) {
	lib.Xsqlite3_result_blob(c.tls, c.handle, cString(c.tls, data), int32(len(data)), pointerTo(libc.Xfree))
}

// maxPattern bounds the memory of a compiled expression.
const maxPattern = 50_000

func (c call) match(flags string) error {
	if c.isNull(0) || c.isNull(1) {
		return nil
	}
	p := processOf(c.tls)
	pattern := "(?s)" + flags + c.text(0)
	if len(pattern) > maxPattern {
		return errors.New("REGEXP pattern too big")
	}
	compiled := p.patterns[pattern]
	if compiled == nil {
		var err error
		if compiled, err = regexp.Compile(pattern); err != nil {
			return errors.New(strings.Replace(err.Error(), "(?s)"+flags, "", 1))
		}
		const patternsKept = 16
		if len(p.patterns) == patternsKept {
			clear(p.patterns)
		}
		p.patterns[pattern] = compiled
	}
	lib.Xsqlite3_result_int(c.tls, c.handle, truth(compiled.Match(c.bytes(1))))
	return nil
}

// readFile gives NULL for a file that cannot be read, as the real one does.
func (c call) readFile() error {
	opened, err := processOf(c.tls).FS.Open(c.text(0))
	if err != nil {
		return nil
	}
	defer opened.Close()
	database := lib.Xsqlite3_context_db_handle(c.tls, c.handle)
	limit := lib.Xsqlite3_limit(c.tls, database, lib.SQLITE_LIMIT_LENGTH, -1)
	// With one byte more than the limit, SQLite says that it is too big.
	if data, err := io.ReadAll(io.LimitReader(opened, int64(limit)+1)); err == nil {
		c.returnBlob(data)
	}
	return nil
}

// writeFile makes any missing directories. It gives the number of bytes, or NULL if it fails.
func (c call) writeFile() error {
	p, name, data := processOf(c.tls), c.text(0), c.bytes(1)
	if p.Context.Err() != nil {
		return p.Context.Err()
	}
	const permissions = sqlfs.Mode(0o666)
	err := p.FS.WriteFile(name, data, permissions)
	if errors.Is(err, syscall.ENOENT) && p.FS.MkdirAll(path.Dir(name), 0o777) == nil {
		err = p.FS.WriteFile(name, data, permissions)
	}
	if err == nil {
		lib.Xsqlite3_result_int64(c.tls, c.handle, int64(len(data)))
	}
	return nil
}

func (c call) hash() error {
	bits := int32(256)
	if len(c.arguments) == 2 {
		bits = lib.Xsqlite3_value_int(c.tls, c.arguments[1])
	}
	start := map[int32]func() *sha3.SHA3{224: sha3.New224, 256: sha3.New256, 384: sha3.New384, 512: sha3.New512}[bits]
	if start == nil {
		return errors.New("SHA3 size should be one of: 224 256 384 512")
	}
	if !c.isNull(0) {
		digest := start()
		_, _ = digest.Write(c.bytes(0)) // it never fails
		c.returnBlob(digest.Sum(nil))
	}
	return nil
}
