package engine

import (
	"math"
	"sync"

	"modernc.org/libc"
	lib "modernc.org/sqlite/lib"
)

// This file is the table generate_series(START, STOP, STEP), which the real shell adds.

// seriesCursor is in SQLite's memory.
type seriesCursor struct {
	_ lib.Tsqlite3_vtab_cursor
	// arguments are the start, the stop and the step.
	arguments        [3]int64
	value, step, row int64
	// remaining counts the values after this one.
	remaining uint64
	ended     bool
}

var seriesModule = sync.OnceValue(func() uintptr {
	tls := libc.NewTLS()
	defer tls.Close()
	return clone(tls, lib.Tsqlite3_module{
		FxConnect: pointerTo(connectSeries), FxBestIndex: pointerTo(planSeries), FxDisconnect: pointerTo(freeSeries),
		FxOpen: pointerTo(openSeries), FxClose: pointerTo(freeSeries), FxFilter: pointerTo(startSeries),
		FxNext: pointerTo(advanceSeries), FxEof: pointerTo(seriesEnded), FxColumn: pointerTo(seriesColumn),
		FxRowid: pointerTo(seriesRow),
	})
})

func (c *Connection) addSeries() {
	name := cString(c.tls, "generate_series")
	defer libc.Xfree(c.tls, name)
	lib.Xsqlite3_create_module(c.tls, c.handle, name, seriesModule(), 0)
}

func connectSeries(tls *libc.TLS, database, _ uintptr, _ int32, _, result, _ uintptr) int32 {
	schema := cString(tls, "CREATE TABLE x(value, start HIDDEN, stop HIDDEN, step HIDDEN)")
	defer libc.Xfree(tls, schema)
	code := lib.Xsqlite3_declare_vtab(tls, database, schema)
	if code == lib.SQLITE_OK {
		*at[uintptr](result) = clone(tls, lib.Tsqlite3_vtab{})
		lib.Xsqlite3_vtab_config(tls, database, lib.SQLITE_VTAB_INNOCUOUS, 0)
	}
	return code
}

func openSeries(tls *libc.TLS, _, result uintptr) int32 {
	*at[uintptr](result) = clone(tls, seriesCursor{})
	return lib.SQLITE_OK
}

func freeSeries(tls *libc.TLS, address uintptr) int32 {
	libc.Xfree(tls, address)
	return lib.SQLITE_OK
}

// planSeries asks for the arguments in order. The plan's number has a bit for each that is given.
func planSeries(tls *libc.TLS, table, address uintptr) int32 {
	plan := at[lib.Tsqlite3_index_info](address)
	constraints := arrayAt[lib.Tsqlite3_index_constraint](plan.FaConstraint, plan.FnConstraint)
	usages := arrayAt[lib.Tsqlite3_index_constraint_usage](plan.FaConstraintUsage, plan.FnConstraint)
	var given, passed int32
	for argument := range int32(3) {
		bit := int32(1) << argument
		for i, constraint := range constraints {
			if constraint.FiColumn != argument+1 || constraint.Fop != lib.SQLITE_INDEX_CONSTRAINT_EQ {
				continue
			}
			given |= bit
			if constraint.Fusable != 0 && plan.FidxNum&bit == 0 {
				passed++
				usages[i] = lib.Tsqlite3_index_constraint_usage{FargvIndex: passed, Fomit: 1}
				plan.FidxNum |= bit
			}
		}
	}
	if given&1 == 0 {
		message := cString(tls, `first argument to "generate_series()" missing or unusable`)
		defer libc.Xfree(tls, message)
		at[lib.Tsqlite3_vtab](table).FzErrMsg = lib.Xsqlite3_mprintf(tls, message, 0)
		return lib.SQLITE_ERROR
	}
	if given != plan.FidxNum {
		return lib.SQLITE_CONSTRAINT // an argument comes from a table that this order has later
	}
	plan.FestimatedCost = 1
	plan.FestimatedRows = 1000
	return lib.SQLITE_OK
}

func startSeries(tls *libc.TLS, address uintptr, plan int32, _ uintptr, count int32, arguments uintptr) int32 {
	cursor := at[seriesCursor](address)
	cursor.arguments = [3]int64{0, math.MaxUint32, 1}
	cursor.ended = false
	values := arrayAt[uintptr](arguments, count)
	for i := range cursor.arguments {
		if plan&(1<<i) != 0 {
			cursor.arguments[i] = lib.Xsqlite3_value_int64(tls, values[0])
			cursor.ended = cursor.ended || lib.Xsqlite3_value_type(tls, values[0]) == lib.SQLITE_NULL
			values = values[1:]
		}
	}
	start, stop, step := cursor.arguments[0], cursor.arguments[1], cursor.arguments[2]
	if step == 0 {
		step = 1
	}
	stride := uint64(max(step, -step))
	cursor.value, cursor.step, cursor.row = start, step, 1
	cursor.ended = cursor.ended || start > stop
	cursor.remaining = uint64(stop-start) / stride
	if step < 0 {
		// In Debian's SQLite, a negative step gives the rising series backwards.
		cursor.value = start + int64(cursor.remaining*stride)
	}
	return lib.SQLITE_OK
}

func advanceSeries(_ *libc.TLS, address uintptr) int32 {
	cursor := at[seriesCursor](address)
	cursor.ended = cursor.remaining == 0
	cursor.remaining--
	cursor.value += cursor.step
	cursor.row++
	return lib.SQLITE_OK
}

func seriesEnded(_ *libc.TLS, address uintptr) int32 { return truth(at[seriesCursor](address).ended) }

func seriesColumn(tls *libc.TLS, address, call uintptr, column int32) int32 {
	cursor := at[seriesCursor](address)
	value := cursor.value
	if column > 0 {
		value = cursor.arguments[column-1]
	}
	lib.Xsqlite3_result_int64(tls, call, value)
	return lib.SQLITE_OK
}

func seriesRow(_ *libc.TLS, address, result uintptr) int32 {
	*at[int64](result) = at[seriesCursor](address).row
	return lib.SQLITE_OK
}
