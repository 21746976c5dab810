package sqlite

import (
	"cmp"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/shellbackend/internal/sqlite/engine"
)

// dumper is one .dump.
type dumper struct {
	*shell
	dataOnly, noSystem, rawNewlines, keepsRowids bool
	// writesSchema says that the output has turned writable_schema on.
	writesSchema bool
	failed       bool
}

func (s *shell) dump(args []string) error {
	d := &dumper{shell: s}
	flags := map[string]*bool{
		"data-only": &d.dataOnly, "nosys": &d.noSystem, "newlines": &d.rawNewlines, "preserve-rowids": &d.keepsRowids,
	}
	var conditions []string
	for _, word := range args {
		option, isOption := optionName(word)
		switch {
		case !isOption:
			// A virtual table brings the tables that hold its content, whose names start with its own.
			matches := " LIKE " + quoteText(word) + ` ESCAPE '\'`
			conditions = append(conditions, "name"+matches+" OR EXISTS (SELECT 1 FROM sqlite_schema WHERE name"+matches+
				" AND sql LIKE 'CREATE VIRTUAL TABLE%' AND substr(o.name, 1, length(name) + 1) = name || '_')")
		case flags[option] == nil:
			return s.fail(`Unknown option "%s" on ".dump"`, word)
		default:
			*flags[option] = true
		}
	}
	d.run("FROM sqlite_schema AS o WHERE sql IS NOT NULL AND (" + cmp.Or(strings.Join(conditions, " OR "), "1") + ")")
	return nil // as in the real shell, only the output tells of a failure
}

// run dumps what a FROM clause selects. It goes on after a failure, to save what it can of a damaged file.
func (d *dumper) run(source string) {
	database := d.database()
	if !d.dataOnly {
		d.out.Line("PRAGMA foreign_keys=OFF;\nBEGIN TRANSACTION;")
	}
	// One transaction, so that the tables agree.
	if database.Exec("SAVEPOINT dump") == nil {
		defer func() { _ = database.Exec("RELEASE dump") }() // it has written nothing
	}
	defer d.turnOn("writable_schema")() // SQLite then reads a file that is cut short
	tables, err := database.Query(
		"SELECT name, sql " + source + " AND type = 'table' ORDER BY tbl_name = 'sqlite_sequence', rowid")
	if d.dataOnly {
		d.note(err) // otherwise the next query fails too
	}
	d.failed = err != nil
	for _, table := range tables {
		d.note(d.dumpTable(table[0], table[1]))
	}
	if d.dataOnly {
		return
	}
	others, err := database.Query("SELECT sql " + source + " AND type IN ('index', 'trigger', 'view') ORDER BY rowid")
	d.note(err)
	for _, other := range others {
		if strings.Contains(other[0], "--") {
			other[0] += "\n"
		}
		d.out.Line(other[0] + ";")
	}
	if d.writesSchema {
		d.out.Line("PRAGMA writable_schema=OFF;")
	}
	if d.failed {
		d.out.Line("ROLLBACK; -- due to errors")
	} else {
		d.out.Line("COMMIT;")
	}
}

func (d *dumper) note(err error) {
	if err != nil {
		d.out.Printf("/**** ERROR: (%d) %v *****/\n", engine.CodeOf(err), err)
		d.failed = true
	}
}

func (d *dumper) dumpTable(name, sql string) error {
	isStatistics := strings.HasPrefix(name, "sqlite_stat")
	isVirtual := strings.HasPrefix(sql, "CREATE VIRTUAL TABLE")
	switch {
	case strings.HasPrefix(name, "sqlite_") && (d.noSystem || name != "sqlite_sequence" && !isStatistics):
		return nil
	case d.dataOnly:
	case name == "sqlite_sequence":
		d.out.Line("DELETE FROM sqlite_sequence;")
	case isStatistics:
		d.out.Line("ANALYZE sqlite_schema;")
	case isVirtual:
		if !d.writesSchema {
			d.out.Line("PRAGMA writable_schema=ON;")
			d.writesSchema = true
		}
		d.out.Printf("INSERT INTO sqlite_schema(type,name,tbl_name,rootpage,sql)VALUES('table',%s,%[1]s,0,%s);\n",
			quoteText(name), quoteText(sql))
		return nil
	default:
		d.printDefinition(sql, false)
	}
	columns, err := d.columnsOf("main", name)
	if err != nil {
		return err
	}
	target, list := d.quoteIfNeeded(name), strings.Join(d.quoteEachIfNeeded(columns), ",")
	if rowid := d.rowidToKeep(name, columns); rowid != "" {
		list = rowid + "," + list
		target += "(" + list + ")"
	}
	query := "SELECT " + list + " FROM main." + quoteName(name)
	err = d.printAsInserts(target, query, d.rawNewlines)
	if engine.CodeOf(err) != engine.Corrupt {
		return err
	}
	// The rows beyond the damage may be reached from the other end, until it is met again.
	d.out.Line("/****** CORRUPTION ERROR *******/")
	d.failed = true
	defer d.turnOn("reverse_unordered_selects")()
	_ = d.printAsInserts(target, query, d.rawNewlines)
	return nil
}

// rowidToKeep returns a name for a table's rowid, if that is to be dumped and no column holds it.
func (d *dumper) rowidToKeep(table string, columns []string) string {
	if !d.keepsRowids {
		return ""
	}
	// A primary key that has no index is the rowid.
	isAliased, _ := d.connection.Query("SELECT 1 FROM pragma_table_info(?1) WHERE pk"+
		" AND NOT EXISTS (SELECT 1 FROM pragma_index_list(?1) WHERE origin = 'pk')", table)
	if len(isAliased) > 0 {
		return ""
	}
	for _, name := range []string{"rowid", "_rowid_", "oid"} {
		isTaken := slices.ContainsFunc(columns, func(column string) bool { return strings.EqualFold(column, name) })
		if !isTaken && d.connection.Exec("SELECT "+name+" FROM main."+quoteName(table)+" LIMIT 0") == nil {
			return name
		}
	}
	return ""
}

func (s *shell) printAsInserts(target, query string, rawNewlines bool) error {
	statement, err := s.connection.Prepare(query)
	if err != nil {
		return err
	}
	defer statement.Close()
	saved := s.format
	defer func() { s.format = saved }()
	s.format = format{mode: modeInsert, table: target, rawNewlines: rawNewlines}
	s.printRows(statement)
	return statement.Err()
}
