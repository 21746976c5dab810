package sqlite

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/computerfs/computerfs/internal/pure/ascii"
	"github.com/computerfs/computerfs/shellbackend/internal/sqlite/engine"
)

// sqlFailure is why SQL stopped.
type sqlFailure struct {
	compiling bool
	code      int
	text      string
}

func describe(err error, compiling bool, sql string) *sqlFailure {
	failure := &sqlFailure{compiling: compiling, code: 1, text: err.Error()}
	if cause, ok := errors.AsType[*engine.Error](err); ok {
		failure.code = cause.Code
		if cause.Code > 1 {
			failure.text += fmt.Sprintf(" (%d)", cause.Code)
		}
		if compiling && 0 <= cause.Offset && cause.Offset <= len(sql) {
			failure.text += pointAt(sql, cause.Offset)
		}
	}
	return failure
}

// pointAt returns two lines, which show the SQL around a fault and where it is.
func pointAt(sql string, offset int) string {
	const mostBefore, mostShown, label = 50, 78, "error here ---"
	for offset > mostBefore || sql != "" && offset > 0 && !utf8.RuneStart(sql[0]) {
		sql = sql[1:]
		offset--
	}
	length := min(len(sql), mostShown)
	for 0 < length && length < len(sql) && !utf8.RuneStart(sql[length]) {
		length--
	}
	shown := []byte(sql[:length])
	for i, c := range shown {
		if ascii.IsSpace(c) {
			shown[i] = ' '
		}
	}
	if offset < 25 {
		return fmt.Sprintf("\n  %s\n  %*s^--- error here", shown, offset, "")
	}
	return fmt.Sprintf("\n  %s\n  %*s%s^", shown, offset-len(label), "", label)
}

// runSQL runs statements and prints their rows, until one fails.
func (s *shell) runSQL(sql string) *sqlFailure {
	script := s.database().NewScript(sql)
	defer script.Close()
	for {
		statement, err := script.Next()
		if err != nil {
			return describe(err, true, script.Rest())
		}
		if statement == nil {
			return nil
		}
		s.runStatement(statement)
		err = statement.Err()
		statement.Close()
		if err != nil {
			return describe(err, false, "")
		}
	}
}

func (s *shell) runStatement(statement *engine.Statement) {
	s.bindParameters(statement)
	switch {
	case statement.IsQueryPlan():
		s.printPlan(statement)
	case statement.IsExplain():
		s.printProgram(statement)
	default:
		if s.plans {
			s.printPlanOf(statement.SQL())
		}
		s.printRows(statement)
	}
}

// turnOn sets a pragma that is a flag, until restore is called. Only the script's end can make that fail.
func (s *shell) turnOn(pragma string) (restore func()) {
	setting, err := s.connection.Query("PRAGMA " + pragma)
	if err != nil {
		return func() {}
	}
	_ = s.connection.Exec("PRAGMA " + pragma + " = 1")
	return func() { _ = s.connection.Exec("PRAGMA " + pragma + " = " + setting[0][0]) }
}

func (s *shell) printPlanOf(sql string) {
	if plan, err := s.connection.Prepare("EXPLAIN QUERY PLAN " + sql); err == nil {
		defer plan.Close()
		s.printPlan(plan)
	}
}

// printPlan draws the rows of EXPLAIN QUERY PLAN as a tree.
func (s *shell) printPlan(statement *engine.Statement) {
	type step struct{ id, text string }
	children := map[string][]step{}
	for statement.Step() {
		parent := string(statement.Bytes(1))
		children[parent] = append(children[parent], step{string(statement.Bytes(0)), string(statement.Bytes(3))})
	}
	if len(children) == 0 {
		return
	}
	s.out.Line("QUERY PLAN")
	var draw func(parent, margin string)
	draw = func(parent, margin string) {
		steps := children[parent]
		delete(children, parent)
		for i, step := range steps {
			branch, below := "|--", "|  "
			if i == len(steps)-1 {
				branch, below = "`--", "   "
			}
			s.out.Line(margin + branch + step.text)
			draw(step.id, margin+below)
		}
	}
	draw("0", "")
}

// printProgram prints the rows of EXPLAIN, with the bodies of loops indented.
func (s *shell) printProgram(statement *engine.Statement) {
	var rows [][]string
	var indents []int
	for statement.Step() {
		row := make([]string, statement.ColumnCount())
		for i := range row {
			row[i] = string(statement.Bytes(i))
		}
		// A trigger's program follows the statement's, and counts its addresses from 0 again.
		address, _ := strconv.Atoi(row[0])
		target, _ := strconv.Atoi(row[3])
		loops := strings.HasSuffix(row[1], "Next") || row[1] == "Prev" || row[1] == "Return"
		for i := len(rows) - address + target; loops && target > 0 && i < len(rows); i++ {
			indents[i] += 2
		}
		rows, indents = append(rows, row), append(indents, 0)
	}
	widths := []int{4, 13, 4, 4, 4, 13, 2, 13}
	s.out.Line("addr  opcode         p1    p2    p3    p4             p5  comment      ")
	s.out.Line("----  -------------  ----  ----  ----  -------------  --  -------------")
	for i, row := range rows {
		s.out.Printf("%-4s  %*s", row[0], indents[i], "")
		for column := 1; column < len(row)-1; column++ {
			s.out.Printf("%-*s  ", widths[column], row[column])
		}
		s.out.Line(row[len(row)-1])
	}
}
