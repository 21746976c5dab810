package sqlfs

import (
	"slices"
	"strings"
)

// Half of an INSERT's time goes on starting and ending the statement. So new rows wait in the batch,
// and are inserted several at a time. Nobody can tell: the rows that wait for a table go in before any
// other statement that names it, and before the commit.

const rowsPerInsert = 16

// insertion is a way to add rows to a table.
type insertion struct {
	table   string
	columns int
	// one and many are the statements for one row, and for rowsPerInsert.
	one, many string
}

// newInsertion takes SQLite's word for what a conflict does. With its default, ABORT, a statement of
// several rows would first copy each page that it changes. A failure abandons the whole batch anyway.
func newInsertion(onConflict, table string, columns int) *insertion {
	row := "(?" + strings.Repeat(", ?", columns-1) + ")"
	one := "INSERT OR " + onConflict + " INTO " + table + " VALUES" + row
	return &insertion{table, columns, one, one + strings.Repeat(", "+row, rowsPerInsert-1)}
}

var (
	inodeInsertion       = newInsertion("REPLACE", "inodes", inodeColumnCount)
	entryInsertion       = newInsertion("FAIL", "entries", 5)
	extentInsertion      = newInsertion("REPLACE", "extents", 4)
	changeInsertion      = newInsertion("FAIL", "changes", 4)
	savedInodeInsertion  = newInsertion("IGNORE", "saved_inodes", savedInodeColumnCount)
	savedEntryInsertion  = newInsertion("IGNORE", "saved_entries", 8)
	savedExtentInsertion = newInsertion("IGNORE", "saved_extents", 5)
)

// value is one column of a row that waits.
type value struct {
	kind   valueKind
	number int64
	text   string
	blob   []byte
}

type valueKind byte

const (
	nullKind valueKind = iota
	numberKind
	textKind
	blobKind
)

func numberValue[N ~int64 | ~uint64 | ~uint32](number N) value {
	return value{kind: numberKind, number: int64(number)}
}

func textValue(text string) value { return value{kind: textKind, text: text} }

// blobValue is NULL for no bytes. The bytes must not change afterwards.
func blobValue(blob []byte) value {
	if len(blob) == 0 {
		return value{}
	}
	return value{kind: blobKind, blob: blob}
}

// waitingRows are fewer than rowsPerInsert rows of one insertion.
type waitingRows struct {
	*insertion
	values []value
}

// insert adds a row, which may wait.
func (t *transaction) insert(into *insertion, row ...value) {
	current := t.batch
	current.changed = true
	at := slices.IndexFunc(current.waiting, func(rows *waitingRows) bool { return rows.insertion == into })
	if at < 0 {
		at = len(current.waiting)
		current.waiting = append(current.waiting, &waitingRows{insertion: into})
	}
	rows := current.waiting[at]
	rows.values = append(rows.values, row...)
	if len(rows.values) == rowsPerInsert*into.columns {
		t.runInsert(into.many, rows.values)
		rows.values = rows.values[:0]
	}
}

// insertNow adds a row at once, and reports whether it was new.
func (t *transaction) insertNow(into *insertion, row ...value) bool {
	t.batch.changed = true
	t.insertBefore(into.one)
	t.runInsert(into.one, row)
	return t.conn.Changes() > 0
}

// insertBefore inserts the waiting rows that a statement may see.
func (t *transaction) insertBefore(sql string) {
	for _, rows := range t.batch.waiting {
		if len(rows.values) > 0 && strings.Contains(sql, rows.table) {
			t.insertEach(rows)
		}
	}
}

func (t *transaction) insertAllWaiting() {
	for _, rows := range t.batch.waiting {
		t.insertEach(rows)
	}
}

// insertEach leaves the rows waiting if it fails, so that the batch cannot be committed without them.
func (t *transaction) insertEach(rows *waitingRows) {
	for row := range slices.Chunk(rows.values, rows.columns) {
		t.runInsert(rows.one, row)
	}
	rows.values = rows.values[:0]
}

func (t *transaction) runInsert(sql string, values []value) {
	t.store.side.Progress.Add(1)
	stmt, err := t.conn.Prepare(sql)
	must(err)
	for i := range values {
		switch column := &values[i]; column.kind {
		case numberKind:
			stmt.BindInt64(i+1, column.number)
		case textKind:
			stmt.BindText(i+1, column.text)
		case blobKind:
			stmt.BindBytes(i+1, column.blob)
		}
	}
	step(stmt)
}
