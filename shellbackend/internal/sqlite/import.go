package sqlite

import (
	"bufio"
	"errors"
	"fmt"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/shellbackend/internal/sqlite/engine"
)

// importer is one .import.
type importer struct {
	*shell
	fields          fieldReader
	schema, table   string
	skip, verbosity int
}

func (s *shell) importFile(args []string) error {
	m := &importer{shell: s}
	if err := m.readOptions(args); err != nil {
		return err
	}
	s.database()
	name := m.fields.name
	input, err := s.openInput(name)
	if err != nil {
		return fmt.Errorf(`cannot open "%s"`, name)
	}
	defer input.Close()
	if strings.HasPrefix(name, "|") {
		m.fields.name = "<pipe>"
	}
	m.fields.start(s, bufio.NewReader(input))
	defer m.fields.release()
	if m.verbosity > 1 {
		s.out.Printf("Column separator %s, row separator %s\n",
			quoteC(string(m.fields.column)), quoteC(string(m.fields.row)))
	}
	for ; m.skip > 0 && !m.fields.ended; m.skip-- {
		m.fields.readRecord(0)
	}
	count, err := m.findTable()
	if err != nil {
		return err
	}
	return errors.Join(m.insertRows(count), m.fields.err)
}

func (m *importer) readOptions(args []string) error {
	var operands []string
	column, row := m.columnSeparator, m.rowSeparator
	m.fields.quotes = m.mode != modeASCII
	usesMode := true
	for i := 0; i < len(args); i++ {
		option, isOption := optionName(args[i])
		hasValue := i+1 < len(args)
		switch {
		case !isOption:
			operands = append(operands, args[i])
		case option == "v":
			m.verbosity++
		case option == "schema" && hasValue:
			i++
			m.schema = args[i]
		case option == "skip" && hasValue:
			i++
			m.skip = integer(args[i])
		case option == "csv":
			column, row, m.fields.quotes, usesMode = ",", "\n", true, false
		case option == "ascii":
			column, row, m.fields.quotes, usesMode = unitSeparator, recordSeparator, false, false
		default:
			m.complain(`ERROR: unknown option: "%s".`, args[i])
			return errUsage
		}
	}
	if len(operands) != 2 {
		return errUsage
	}
	if usesMode && m.mode == modeCSV && row == "\r\n" {
		row = "\n"
		m.rowSeparator = row // for the output too, as in the real shell
	}
	switch {
	case column == "":
		return errors.New("non-null column separator required for import")
	case len(column) > 1:
		return errors.New("multi-character column separators not allowed for import")
	case row == "":
		return errors.New("non-null row separator required for import")
	case len(row) > 1:
		return errors.New("multi-character row separators not allowed for import")
	}
	m.fields.name, m.table = operands[0], operands[1]
	m.fields.column, m.fields.row = column[0], row[0]
	return nil
}

func (m *importer) target() string {
	if m.schema == "" {
		return quoteName(m.table)
	}
	return quoteName(m.schema) + "." + quoteName(m.table)
}

// findTable returns how many columns the table has. If there is none, the first record names them.
func (m *importer) findTable() (columns int, err error) {
	statement, err := m.connection.Prepare("SELECT * FROM " + m.target())
	if err == nil {
		defer statement.Close()
		return statement.ColumnCount(), nil
	}
	if !strings.HasPrefix(err.Error(), "no such table: ") {
		return 0, err
	}
	const mostColumns, perLine = 32767, 4
	names, _ := m.fields.readRecord(mostColumns)
	if len(names) == 0 {
		return 0, m.fail("%s: empty file", m.fields.name)
	}
	sql := []byte("CREATE TABLE " + m.target() + "(\n")
	for i, name := range m.distinctNames(names) {
		if i > 0 && i%perLine == 0 {
			sql = append(sql, ",\n "...)
		} else if i > 0 {
			sql = append(sql, ", "...)
		}
		sql = append(sql, quoteName(name)+" TEXT"...)
	}
	sql = append(sql, ")\n"...)
	if m.verbosity > 0 {
		m.out.Line(string(sql))
	}
	if err := m.connection.Exec(string(sql)); err != nil {
		return 0, m.fail("%s failed:\n%v", sql, err)
	}
	return len(names), nil
}

// distinctNames adds its position to each name that is repeated, with as many zeros as make them all differ.
func (m *importer) distinctNames(names []string) []string {
	counts := map[string]int{}
	for i, name := range names {
		if name == "" {
			names[i] = "?"
		}
		counts[strings.ToLower(names[i])]++
	}
	for zeros := ""; ; zeros += "0" {
		distinct, clashes := make([]string, len(names)), false
		var renamed []string
		for i, name := range names {
			distinct[i] = name
			if counts[strings.ToLower(name)] > 1 {
				distinct[i] = fmt.Sprintf("%s_%s%d", name, zeros, i+1)
				clashes = clashes || counts[strings.ToLower(distinct[i])] == 1
				renamed = append(renamed, quoteName(name)+" to "+quoteName(distinct[i]))
			}
		}
		if clashes {
			continue
		}
		if len(renamed) > 0 {
			m.complain("Columns renamed during .import %s due to duplicates:\n%s",
				m.fields.name, strings.Join(renamed, ",\n"))
		}
		return distinct
	}
}

func (m *importer) insertRows(columns int) error {
	sql := "INSERT INTO " + m.target() + " VALUES(?" + strings.Repeat(",?", columns-1) + ")"
	if m.verbosity > 1 {
		m.out.Line("Insert using: " + sql)
	}
	statement, err := m.connection.Prepare(sql)
	if err != nil {
		return err
	}
	defer statement.Close()
	commits := !m.connection.InTransaction()
	if commits {
		if err := m.connection.Exec("BEGIN"); err != nil {
			return err
		}
	}
	added, failed := 0, 0
	var last error
	for !m.fields.ended {
		line := m.fields.line
		record, count := m.fields.readRecord(columns)
		if count == 0 || !m.fields.quotes && count == 1 && record[0] == "" {
			continue
		}
		if count < columns {
			m.complain("%s:%d: expected %d columns but found %d - filling the rest with NULL",
				m.fields.name, line, columns, count)
		}
		if count > columns {
			m.complain("%s:%d: expected %d columns but found %d - extras ignored", m.fields.name, line, columns, count)
		}
		last = insert(statement, record, columns)
		if last == nil {
			added++
			continue
		}
		m.complain("%s:%d: INSERT failed: %v", m.fields.name, line, last)
		failed++
		if engine.CodeOf(last) == engine.Busy {
			break // each row would wait as long
		}
	}
	if commits && m.connection.InTransaction() {
		if err := m.connection.Exec("COMMIT"); err != nil {
			return err
		}
	}
	if m.verbosity > 0 {
		m.out.Printf("Added %d rows with %d errors using %d lines of input\n", added, failed, m.fields.line-1)
	}
	// As in the real shell, only the last row decides the status.
	if last != nil {
		return command.Exit(engine.CodeOf(last))
	}
	return nil
}

func insert(statement *engine.Statement, record []string, columns int) error {
	defer statement.Reset()
	for i := range columns {
		if i >= len(record) {
			statement.BindNull(i + 1)
		} else if err := statement.BindText(i+1, record[i]); err != nil {
			return err
		}
	}
	statement.Step()
	return statement.Err()
}
