package sqlite

import (
	"fmt"

	"github.com/computerfs/computerfs/shellbackend/internal/sqlite/engine"
)

// parameterTable is where the real shell keeps parameters, so SQL can set them too.
const parameterTable = "temp.sqlite_parameters"

func (s *shell) bindParameters(statement *engine.Statement) {
	names := statement.Parameters()
	if len(names) == 0 {
		return
	}
	lookup, err := s.connection.Prepare("SELECT value FROM " + parameterTable + " WHERE key = ?")
	if err != nil {
		return // none has been set, so all are NULL
	}
	defer lookup.Close()
	for i, name := range names {
		if name == "" {
			name = fmt.Sprintf("?%d", i+1)
		}
		if lookup.BindText(1, name) == nil && lookup.Step() {
			statement.BindColumn(i+1, lookup, 0)
		}
		lookup.Reset()
	}
}

func (s *shell) parameter(args []string) error {
	database := s.database()
	switch {
	case len(args) == 1 && args[0] == "clear":
		return database.Exec("DROP TABLE IF EXISTS " + parameterTable)
	case len(args) == 1 && args[0] == "init":
		return s.makeParameterTable()
	case len(args) == 1 && args[0] == "list":
		s.listParameters()
		return nil
	case len(args) == 2 && args[0] == "unset":
		_ = database.Exec("DELETE FROM "+parameterTable+" WHERE key = ?", args[1]) // there may be no table
		return nil
	case len(args) == 3 && args[0] == "set":
		if err := s.makeParameterTable(); err != nil {
			return err
		}
		// The value is an expression if it can be, and otherwise text.
		const replace = "REPLACE INTO " + parameterTable + "(key, value) VALUES(?, "
		if database.Exec(replace+args[2]+")", args[1]) == nil {
			return nil
		}
		return database.Exec(replace+"?)", args[1], args[2])
	}
	return errUsage
}

// makeParameterTable needs writable_schema for a moment, since the table's name is a reserved one.
func (s *shell) makeParameterTable() error {
	defer s.turnOn("writable_schema")()
	return s.connection.Exec("CREATE TABLE IF NOT EXISTS " + parameterTable +
		"(\n  key TEXT PRIMARY KEY,\n  value\n) WITHOUT ROWID")
}

func (s *shell) listParameters() {
	const widest = 40
	rows, _ := s.connection.Query("SELECT key, quote(value) FROM " + parameterTable) // there may be no table
	width := 0
	for _, row := range rows {
		width = max(width, min(len(row[0]), widest))
	}
	for _, row := range rows {
		s.out.Printf("%-*s %s\n", width, row[0], row[1])
	}
}
