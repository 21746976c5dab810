package sqlite

import (
	"strings"

	"github.com/computerfs/computerfs/shellbackend/internal/sqlite/engine"
)

// mode is a way to print rows.
type mode string

const (
	modeASCII    mode = "ascii"
	modeBox      mode = "box"
	modeColumn   mode = "column"
	modeCSV      mode = "csv"
	modeHTML     mode = "html"
	modeInsert   mode = "insert"
	modeJSON     mode = "json"
	modeLine     mode = "line"
	modeList     mode = "list"
	modeMarkdown mode = "markdown"
	modeQuote    mode = "quote"
	modeTable    mode = "table"
)

// The separators of ascii mode.
const unitSeparator, recordSeparator = "\x1f", "\x1e"

func (m mode) isColumnar() bool {
	return m == modeBox || m == modeColumn || m == modeMarkdown || m == modeTable
}

// format has the settings that say how rows are printed.
type format struct {
	mode                                mode
	columnSeparator, rowSeparator, null string
	// headersChosen keeps column mode from turning headers on.
	headers, headersChosen bool
	// table is what insert mode inserts into, and rawNewlines has it leave newlines as they are.
	table       string
	rawNewlines bool
	// widths are those of .width. A negative one aligns to the right.
	widths []int
	cells  cellOptions
}

func defaultFormat() format { return format{mode: modeList, columnSeparator: "|", rowSeparator: "\n"} }

func (f *format) setHeaders(on bool) { f.headers, f.headersChosen = on, true }

// printRows runs a statement to its end. As in the real shell, no rows means no header.
func (s *shell) printRows(statement *engine.Statement) {
	if !statement.Step() {
		return
	}
	names := statement.Names()
	switch {
	case s.mode.isColumnar():
		s.printColumns(statement, names)
	case s.mode == modeLine:
		s.printLines(statement, names)
	case s.mode == modeJSON:
		s.printJSON(statement, names)
	case s.mode == modeHTML:
		s.printHTML(statement, names)
	case s.mode == modeInsert:
		s.printInserts(statement, names)
	default:
		s.printSeparated(statement, names)
	}
}

// text returns a value as the modes that show no types do.
func (s *shell) text(statement *engine.Statement, column int) []byte {
	if statement.Type(column) == engine.Null {
		return []byte(s.null)
	}
	return beforeNUL(statement.Bytes(column))
}

// printSeparated is the list, csv, quote and ascii modes.
func (s *shell) printSeparated(statement *engine.Statement, names []string) {
	endField := func(column int) {
		if column < len(names)-1 {
			s.out.Text(s.columnSeparator)
		} else {
			s.out.Text(s.rowSeparator)
		}
	}
	for i := 0; s.headers && i < len(names); i++ {
		switch s.mode {
		case modeCSV:
			s.printCSVField([]byte(names[i]))
		case modeQuote:
			s.out.Text(quoteText(names[i]))
		default:
			s.out.Text(names[i])
		}
		endField(i)
	}
	for more := true; more; more = statement.Step() {
		for i := range names {
			switch {
			case s.mode == modeQuote:
				s.out.Text(literal(statement, i))
			case s.mode == modeCSV && statement.Type(i) != engine.Null:
				s.printCSVField(s.text(statement, i))
			default:
				s.out.Bytes(s.text(statement, i))
			}
			endField(i)
		}
	}
}

func (s *shell) printCSVField(field []byte) {
	if needsCSVQuotes(field, s.columnSeparator) {
		s.out.Text(quoteName(string(field)))
	} else {
		s.out.Bytes(field)
	}
}

func (s *shell) printLines(statement *engine.Statement, names []string) {
	width := 5
	for _, name := range names {
		width = max(width, len(name))
	}
	for {
		for i, name := range names {
			s.out.Text(strings.Repeat(" ", width-len(name)) + name + " = ")
			s.out.Bytes(s.text(statement, i))
			s.out.Text(s.rowSeparator)
		}
		if !statement.Step() {
			return
		}
		s.out.Text(s.rowSeparator)
	}
}

func (s *shell) printJSON(statement *engine.Statement, names []string) {
	s.out.Text("[{")
	for {
		for i, name := range names {
			if i > 0 {
				s.out.Byte(',')
			}
			printJSONString(s.out, []byte(name))
			s.out.Byte(':')
			switch statement.Type(i) {
			case engine.Null:
				s.out.Text("null")
			case engine.Integer:
				s.out.Bytes(statement.Bytes(i))
			case engine.Real:
				s.out.Text(longReal(statement.Float(i)))
			case engine.Blob:
				printJSONString(s.out, statement.Bytes(i))
			default:
				printJSONString(s.out, s.text(statement, i))
			}
		}
		if !statement.Step() {
			s.out.Line("}]")
			return
		}
		s.out.Text("},\n{")
	}
}

func (s *shell) printHTML(statement *engine.Statement, names []string) {
	escape := strings.NewReplacer("<", "&lt;", ">", "&gt;", "&", "&amp;", `"`, "&quot;", "'", "&#39;").Replace
	if s.headers {
		s.out.Text("<TR>")
		for _, name := range names {
			s.out.Line("<TH>" + escape(name) + "</TH>")
		}
		s.out.Line("</TR>")
	}
	for more := true; more; more = statement.Step() {
		s.out.Text("<TR>")
		for i := range names {
			s.out.Line("<TD>" + escape(string(s.text(statement, i))) + "</TD>")
		}
		s.out.Line("</TR>")
	}
}

func (s *shell) printInserts(statement *engine.Statement, names []string) {
	target := s.table
	if s.headers {
		target += "(" + strings.Join(s.quoteEachIfNeeded(names), ",") + ")"
	}
	for more := true; more; more = statement.Step() {
		s.out.Text("INSERT INTO " + target + " VALUES(")
		for i := range names {
			if i > 0 {
				s.out.Byte(',')
			}
			s.out.Text(insertedValue(statement, i, s.rawNewlines))
		}
		s.out.Line(");")
	}
}
