package sqlite

import (
	"slices"
	"strings"

	"github.com/computerfs/computerfs/internal/pure/ascii"
)

// eachSchema runs a query on the schema table of each database. "%s" in the query stands for that table.
func (s *shell) eachSchema(query string, parameters func(schema string) []string, use func(string, []string)) error {
	schemas, err := s.database().Query("PRAGMA database_list")
	if err != nil {
		return err
	}
	for _, schema := range schemas {
		name := schema[1]
		rows, err := s.connection.Query(strings.Replace(query, "%s", quoteName(name)+".sqlite_schema", 1),
			parameters(name)...)
		if err != nil {
			return err
		}
		for _, row := range rows {
			use(name, row)
		}
	}
	return nil
}

func (s *shell) listTables(args []string) error {
	return s.listNames("type IN ('table', 'view') AND name NOT LIKE 'sqlite_%' AND name LIKE ?", args)
}

func (s *shell) listIndexes(args []string) error {
	return s.listNames("type = 'index' AND tbl_name LIKE ?", args)
}

// listNames prints names down as many columns as fit a terminal.
func (s *shell) listNames(condition string, args []string) error {
	const terminalWidth, gap = 80, "  "
	pattern := append(args, "%")[:1]
	var names []string
	widest := 0
	err := s.eachSchema("SELECT name FROM %s WHERE "+condition, func(string) []string { return pattern },
		func(schema string, row []string) {
			name := row[0]
			if schema != "main" {
				name = schema + "." + name
			}
			names = append(names, name)
			widest = max(widest, len(name))
		})
	if err != nil {
		return err
	}
	slices.Sort(names)
	columns := max(1, terminalWidth/(widest+len(gap)))
	rows := (len(names) + columns - 1) / columns
	for row := range rows {
		var cells []string
		for i := row; i < len(names); i += rows {
			cells = append(cells, names[i]+blanks(widest-len(names[i])))
		}
		s.out.Line(strings.Join(cells, gap))
	}
	return nil
}

func (s *shell) schema(args []string) error {
	var pattern string
	indents, condition := false, "sql IS NOT NULL"
	for _, word := range args {
		option, isOption := optionName(word)
		switch {
		case isOption && option == "indent":
			indents = true
		case isOption && option == "nosys":
			condition += " AND name NOT LIKE 'sqlite_%'"
		case isOption:
			return s.fail(`Unknown option: "%s"`, word)
		case pattern != "":
			return errUsage
		default:
			pattern = word
		}
	}
	switch strings.ToLower(pattern) {
	case "sqlite_master", "sqlite_schema", "sqlite_temp_master", "sqlite_temp_schema":
		s.printDefinition("CREATE TABLE "+pattern+
			" (\n  type text,\n  name text,\n  tbl_name text,\n  rootpage integer,\n  sql text\n)", indents)
	case "":
		pattern = "%"
	}
	if strings.ContainsAny(pattern, "*?[") {
		condition += " AND lower(?1 || tbl_name) GLOB ?2"
	} else {
		condition += ` AND lower(?1 || tbl_name) LIKE ?2 ESCAPE '\'`
	}
	parameters := func(schema string) []string {
		if strings.Contains(pattern, ".") {
			return []string{schema + ".", pattern}
		}
		return []string{"", pattern}
	}
	return s.eachSchema("SELECT name, sql FROM %s WHERE "+condition+" ORDER BY rowid", parameters,
		func(schema string, row []string) { s.printDefinition(s.qualify(schema, row[0], row[1]), indents) })
}

// qualify puts the database's name into a CREATE statement, and adds a comment with any columns that the
// statement does not name.
func (s *shell) qualify(schema, name, sql string) string {
	for _, kind := range []string{"TABLE", "INDEX", "UNIQUE INDEX", "VIEW", "TRIGGER", "VIRTUAL TABLE"} {
		start := "CREATE " + kind + " "
		rest, found := strings.CutPrefix(sql, start)
		if !found {
			continue
		}
		prefix := ""
		if schema == "temp" {
			prefix = "temp."
		} else if schema != "main" {
			prefix = s.quoteIfNeeded(schema) + "."
		}
		sql = start + prefix + rest
		if kind[0] != 'V' {
			return sql
		}
		// A view of a table that has gone has no columns to show.
		if columns, _ := s.columnsOf(schema, name); len(columns) > 0 {
			sql += "\n/* " + prefix + s.quoteIfNeeded(name) + "(" + strings.Join(s.quoteEachIfNeeded(columns), ",") + ") */"
		}
		return sql
	}
	return sql
}

// columnsOf returns the columns that an INSERT gives values to.
func (s *shell) columnsOf(schema, table string) (names []string, err error) {
	rows, err := s.connection.Query("PRAGMA " + quoteName(schema) + ".table_info(" + quoteText(table) + ")")
	for _, row := range rows {
		names = append(names, row[1])
	}
	return names, err
}

// printDefinition prints a statement of the schema, so that it can be run.
func (s *shell) printDefinition(sql string, indents bool) {
	if indents && !strings.HasPrefix(sql, "CREATE VIEW") && !strings.HasPrefix(sql, "CREATE TRIG") {
		sql = indent(sql)
	}
	// A quoted name may be that of a table which a virtual table has made already.
	const start = "CREATE TABLE "
	if strings.HasPrefix(sql, start+`"`) || strings.HasPrefix(sql, start+"'") {
		sql = start + "IF NOT EXISTS " + sql[len(start):]
	}
	s.out.Line(s.terminated(sql))
}

// terminated adds a semicolon, after ending any comment that would swallow it.
func (s *shell) terminated(sql string) string {
	for _, ending := range []string{";", "*/;", "\n;"} {
		if s.process.IsComplete([]byte(sql + ending)) {
			return sql + ending
		}
	}
	return sql + ";"
}

// indent removes needless spaces from a statement, and if it is long puts each column on its own line.
func indent(sql string) string {
	const longest = 78
	var tight []byte
	for _, c := range []byte(strings.TrimLeft(sql, spaces)) {
		last := len(tight) - 1
		if ascii.IsSpace(c) {
			if tight[last] == '\r' {
				tight[last] = '\n'
			}
			if ascii.IsSpace(tight[last]) || tight[last] == '(' {
				continue
			}
		} else if (c == '(' || c == ')') && last >= 0 && ascii.IsSpace(tight[last]) {
			tight = tight[:last]
		}
		tight = append(tight, c)
	}
	sql = strings.TrimRight(string(tight), spaces)
	if len(sql) <= longest {
		return sql
	}
	var result strings.Builder
	var closer byte
	depth, broken := 0, false
	for i := 0; i < len(sql); i++ {
		c := sql[i]
		switch {
		case closer != 0:
			if c == closer {
				closer = 0
			}
		case strings.HasPrefix(sql[i:], "--"):
			closer = '\n'
		case c == '(':
			depth++
		case c == ')':
			depth--
			if broken && depth == 0 {
				result.WriteByte('\n')
			}
		default:
			closer = closerOf(c)
		}
		breaks := depth == 1 && closer == 0 &&
			(c == '(' || c == '\n' || c == ',' && !strings.HasPrefix(strings.TrimLeft(sql[i+1:], " \t"), "--"))
		if c != '\n' || !breaks {
			result.WriteByte(c)
		}
		if breaks {
			result.WriteString("\n  ")
			broken = true
			for i+1 < len(sql) && ascii.IsSpace(sql[i+1]) {
				i++
			}
		}
	}
	return result.String()
}

func (s *shell) fullSchema(args []string) error {
	for _, word := range args {
		if option, isOption := optionName(word); !isOption || option != "indent" {
			return errUsage
		}
	}
	const wanted = " WHERE sql IS NOT NULL AND name NOT LIKE 'sqlite_%'"
	rows, err := s.database().Query(
		"SELECT sql FROM sqlite_schema" + wanted + " UNION ALL SELECT sql FROM sqlite_temp_schema" + wanted)
	if err != nil {
		return err
	}
	for _, row := range rows {
		s.printDefinition(row[0], len(args) > 0)
	}
	tables, err := s.connection.Query("SELECT name FROM sqlite_schema WHERE name GLOB 'sqlite_stat[14]'")
	if err != nil {
		return err
	}
	if len(tables) == 0 {
		s.out.Line("/* No STAT tables available */")
		return nil
	}
	s.out.Line("ANALYZE sqlite_schema;")
	for _, table := range tables {
		if err := s.printAsInserts(table[0], "SELECT * FROM "+table[0], false); err != nil {
			return err
		}
	}
	s.out.Line("ANALYZE sqlite_schema;")
	return nil
}
