package engine

import (
	"errors"
	"math"
	"strings"
	"sync/atomic"
	"time"
	"unsafe"

	"modernc.org/libc"
	lib "modernc.org/sqlite/lib"
)

// SQLite's memory is not Go's, and its own limit on it is for the whole process. So what a query can
// grow is bounded piece by piece:
//
//   - temporary files, WAL indexes and what the caller keeps are reserved before they are allocated;
//   - page caches (which hold a database in memory), sorters and JSON aggregates are measured as it runs;
//   - values can be made with no pause to measure in, so each may take only its share of the limit;
//   - the rest is left to the [watchdog].

// Memory is a script's limit on memory.
type Memory struct {
	Limit int64
	// Held counts the bytes of all the script's processes.
	Held *atomic.Int64
	// Exceed is called when they pass the limit.
	Exceed func()
}

// ErrMemory is the error of work that passed the limit on memory.
var ErrMemory = errors.New("out of memory")

const (
	// StringOverhead is about what keeping a string in a row costs, beyond its bytes.
	StringOverhead = 48
	// stepsBetweenChecks is few, since one step can copy a large value. Most checks only read a flag.
	stepsBetweenChecks = 32
	measureInterval    = time.Millisecond
	// sqlExpansion is about how much larger than its text a compiled statement can be.
	sqlExpansion = 32
	// minValueSize is allowed however many values a statement has.
	minValueSize = 16 << 10
)

// meter is a process's part of [Memory.Held].
type meter struct {
	reserved, measured int64
	exceeded           bool
	// due is set by timer when it is time to measure again.
	due   atomic.Bool
	timer *time.Timer
}

func (m *meter) start() { m.timer = time.AfterFunc(measureInterval, func() { m.due.Store(true) }) }

// Reserve counts memory until Release or Close, and reports whether it is within the limit.
func (p *Process) Reserve(size int) bool {
	p.meter.reserved += int64(size)
	return p.charge(int64(size))
}

// Release takes back a Reserve, even one that failed.
func (p *Process) Release(size int) {
	p.meter.reserved -= int64(size)
	p.Memory.Held.Add(-int64(size))
}

func (p *Process) charge(size int64) bool {
	if p.Memory.Held.Add(size) > p.Memory.Limit && !p.meter.exceeded {
		p.meter.exceeded = true
		p.Memory.Exceed()
	}
	return !p.meter.exceeded
}

// MaxSQL returns the length of the longest statement.
func (p *Process) MaxSQL() int { return int(min(p.Memory.Limit/sqlExpansion, math.MaxInt32)) }

func (c *Connection) setLimits() {
	lib.Xsqlite3_limit(c.tls, c.handle, lib.SQLITE_LIMIT_WORKER_THREADS, 0)
	lib.Xsqlite3_limit(c.tls, c.handle, lib.SQLITE_LIMIT_SQL_LENGTH, int32(c.process.MaxSQL()))
	instructions := c.process.Memory.Limit / 4 / int64(unsafe.Sizeof(lib.TVdbeOp{}))
	lib.Xsqlite3_limit(c.tls, c.handle, lib.SQLITE_LIMIT_VDBE_OP, int32(min(instructions, math.MaxInt32)))
	lib.Xsqlite3_progress_handler(c.tls, c.handle, stepsBetweenChecks, pointerTo(checkProgress), 0)
}

// limitValues shares the limit between a number of values. None gets more than a quarter, as in the shell.
func (c *Connection) limitValues(count int64) {
	size := max(c.process.Memory.Limit/max(count, 4), minValueSize)
	lib.Xsqlite3_limit(c.tls, c.handle, lib.SQLITE_LIMIT_LENGTH, int32(min(size, math.MaxInt32)))
}

// countValues returns how many values of its own making the statement can hold, with its triggers.
func (s *Statement) countValues() int64 {
	machine := at[lib.TVdbe](s.handle)
	count := countMakers(machine.FaOp, machine.FnOp, machine.FnMem)
	depth := int64(1)
	if at[lib.Tsqlite3](s.connection.handle).Fflags&lib.SQLITE_RecTriggers != 0 {
		depth = lib.SQLITE_MAX_TRIGGER_DEPTH
	}
	for next := machine.FpProgram; next != 0; next = at[lib.TSubProgram](next).FpNext {
		trigger := at[lib.TSubProgram](next)
		count += depth * countMakers(trigger.FaOp, trigger.FnOp, trigger.FnMem)
	}
	return count
}

func countMakers(program uintptr, length, registers int32) (count int64) {
	for _, instruction := range arrayAt[lib.TVdbeOp](program, length) {
		switch instruction.Fopcode {
		case lib.OP_Function, lib.OP_PureFunc, lib.OP_AggStep, lib.OP_Concat, lib.OP_Cast,
			lib.OP_Column, lib.OP_VColumn, lib.OP_MakeRecord, lib.OP_RowData, lib.OP_SorterData:
			count++
		case lib.OP_Copy:
			count += int64(instruction.Fp3) + 1
		}
	}
	return min(count, int64(registers))
}

func checkProgress(tls *libc.TLS, _ uintptr) int32 { return truth(processOf(tls).mustStop()) }

// mustStop reports whether the script has ended, or has passed its limit on memory.
func (p *Process) mustStop() bool {
	if !p.meter.due.Load() {
		return p.meter.exceeded
	}
	if p.Context.Err() != nil {
		return true
	}
	var size int64
	for connection := range p.connections {
		size += connection.trimCache()
	}
	if p.running != nil {
		size += p.running.workingSize()
		p.watchdog.restart()
	}
	p.charge(size - p.meter.measured)
	p.meter.measured = size
	p.meter.due.Store(false)
	p.meter.timer.Reset(measureInterval)
	return p.meter.exceeded
}

// trimCache returns the size of the page cache. Each time that has grown by a quarter of the limit, it
// first drops the pages that can be read again. The connections of a process share one pool of pages, so
// a cache can outgrow its own cache_size.
func (c *Connection) trimCache() int64 {
	size := c.cacheSize()
	if size-c.trimmedSize > c.process.Memory.Limit/4 {
		lib.Xsqlite3_db_release_memory(c.tls, c.handle)
		size = c.cacheSize()
		c.trimmedSize = size
	}
	c.trimmedSize = min(c.trimmedSize, size)
	return size
}

func (c *Connection) cacheSize() int64 {
	results := clone(c.tls, [2]int64{})
	defer libc.Xfree(c.tls, results)
	lib.Xsqlite3_db_status64(c.tls, c.handle, lib.SQLITE_DBSTATUS_CACHE_USED, results, results+8, 0)
	// With its header a page is just over a power of two, and the allocator rounds up to the next.
	return 2 * *at[int64](results)
}

// workingSize reads the state of a statement that is between two steps of its program.
func (s *Statement) workingSize() (size int64) {
	machine := at[lib.TVdbe](s.handle)
	registers := arrayAt[lib.TMem](machine.FaMem, machine.FnMem)
	for i := range registers {
		register := &registers[i]
		size += int64(register.FszMalloc)
		if register.Fflags&lib.MEM_Agg == 0 || register.Fz == 0 {
			continue
		}
		// These alone ignore the limit on a value's length until they end.
		function := at[lib.TFuncDef](unionPointer(&register.Fu))
		if strings.HasPrefix(libc.GoString(function.FzName), "json") {
			size += int64(at[lib.TJsonString](register.Fz).FnUsed)
		}
	}
	for _, address := range arrayAt[uintptr](machine.FapCsr, machine.FnCursor) {
		if address == 0 {
			continue
		}
		cursor := at[lib.TVdbeCursor](address)
		if cursor.FeCurType == lib.CURTYPE_SORTER && cursor.Fuc.FpCursor != 0 {
			sorter := at[lib.TVdbeSorter](cursor.Fuc.FpCursor)
			size += max(int64(sorter.FnMemory), sorter.Flist.FszPMA)
		}
	}
	return size
}
