package engine

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"modernc.org/libc"
	lib "modernc.org/sqlite/lib"
)

// SQLite's modifiers 'localtime' and 'utc' read the host's zone. So each function that takes modifiers is
// replaced by one that turns those two into a number of seconds, and then calls the original.

type scalarFunction = func(tls *libc.TLS, call uintptr, count int32, arguments uintptr)

type dateFunction struct {
	name string
	// first is the position of the time among the arguments.
	first    int
	original scalarFunction
}

// dateFunctions is completed by findDateFunctions. The first is used to work out a moment.
var dateFunctions = [...]dateFunction{
	{name: "unixepoch"}, {name: "date"}, {name: "time"}, {name: "datetime"}, {name: "julianday"},
	{name: "strftime", first: 1},
}

// findDateFunctions takes each original from a compiled call of it, as the library exports none.
func findDateFunctions(tls *libc.TLS) error {
	database, _ := openDatabase(tls, ":memory:", lib.SQLITE_OPEN_READWRITE, 0)
	defer lib.Xsqlite3_close(tls, database)
	result := clone(tls, uintptr(0))
	defer libc.Xfree(tls, result)
	for i := range dateFunctions {
		function := &dateFunctions[i]
		sql := cString(tls, "SELECT "+function.name+"(?)")
		code := lib.Xsqlite3_prepare_v2(tls, database, sql, -1, result, 0)
		libc.Xfree(tls, sql)
		if code == lib.SQLITE_OK {
			function.original = calledFunction(*at[uintptr](result))
			lib.Xsqlite3_finalize(tls, *at[uintptr](result))
		}
		if function.original == nil {
			return errors.New("this build of SQLite lacks " + function.name + "()")
		}
	}
	return nil
}

func calledFunction(statement uintptr) scalarFunction {
	machine := at[lib.TVdbe](statement)
	program := arrayAt[lib.TVdbeOp](machine.FaOp, machine.FnOp)
	for i := range program {
		if program[i].Fopcode == lib.OP_Function {
			call := at[lib.Tsqlite3_context](unionPointer(&program[i].Fp4))
			return functionAt[scalarFunction](at[lib.TFuncDef](call.FpFunc).FxSFunc)
		}
	}
	return nil
}

func (c *Connection) addDateFunctions() {
	for i, function := range dateFunctions {
		c.define(function.name, -1, pure, i, callDateFunction)
	}
}

func callDateFunction(tls *libc.TLS, handle uintptr, count int32, arguments uintptr) {
	function := &dateFunctions[lib.Xsqlite3_user_data(tls, handle)]
	c := call{tls: tls, handle: handle, arguments: arrayAt[uintptr](arguments, count)}
	for i := function.first + 1; i < len(c.arguments); i++ {
		modifier := libc.GoString(lib.Xsqlite3_value_text(tls, c.arguments[i])) // just as SQLite reads it
		toLocal := strings.EqualFold(modifier, "localtime")
		if !toLocal && !strings.EqualFold(modifier, "utc") || c.mustBePure() {
			continue
		}
		dateFunctions[0].original(tls, handle, int32(i-function.first), arguments+uintptr(function.first)*pointerSize)
		output := at[lib.Tsqlite3_context](handle).FpOut
		shift := zoneShift(lib.Xsqlite3_value_int64(tls, output), processOf(tls).Zone, toLocal)
		if !toLocal && i == function.first+1 && namesZone(c.text(function.first)) {
			shift = 0
		}
		c.returnText(fmt.Sprintf("%+d seconds", shift))
		replacement := lib.Xsqlite3_value_dup(tls, output)
		lib.Xsqlite3_result_null(tls, handle)
		if replacement == 0 {
			lib.Xsqlite3_result_error_nomem(tls, handle)
			return
		}
		given := c.arguments[i]
		c.arguments[i] = replacement
		defer func() {
			c.arguments[i] = given
			lib.Xsqlite3_value_free(tls, replacement)
		}()
	}
	function.original(tls, handle, count, arguments)
}

// mustBePure reports whether the call is for an index or a constraint, where SQLite refuses both modifiers.
func (c call) mustBePure() bool {
	context := at[lib.Tsqlite3_context](c.handle)
	if context.FpVdbe == 0 {
		return false
	}
	machine := at[lib.TVdbe](context.FpVdbe)
	return arrayAt[lib.TVdbeOp](machine.FaOp, machine.FnOp)[context.FiOp].Fopcode == lib.OP_PureFunc
}

// zoneShift returns the seconds to add to a time to make it local, or to a local time to make it UTC.
func zoneShift(seconds int64, zone *time.Location, toLocal bool) int {
	moment := time.Unix(seconds, 0).UTC()
	if toLocal {
		_, offset := moment.In(zone).Zone()
		return offset
	}
	local := time.Date(moment.Year(), moment.Month(), moment.Day(),
		moment.Hour(), moment.Minute(), moment.Second(), 0, zone)
	return int(local.Unix() - seconds)
}

// namesZone reports whether a time ends in Z or an offset, so that it is UTC already.
func namesZone(text string) bool {
	_, clock, hasClock := strings.Cut(text, ":")
	return hasClock && strings.ContainsAny(clock, "Zz+-")
}
