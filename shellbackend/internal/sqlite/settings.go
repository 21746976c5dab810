package sqlite

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/computerfs/computerfs/shellbackend/internal/sqlite/engine"
)

const defaultWrap = 60

// modeNames are in the order in which an abbreviation is tried.
const modeNames = "lines columns list html tcl csv tabs insert quote ascii markdown table box json"

func (s *shell) setMode(args []string) error {
	var name, table string
	cells := cellOptions{wrap: defaultWrap}
	for i := 0; i < len(args); i++ {
		option, isOption := optionName(args[i])
		hasValue := i+1 < len(args)
		switch {
		case isOption && option == "wrap" && hasValue:
			i++
			cells.wrap = clampWidth(integer(args[i]))
		case isOption && option == "wordwrap" && hasValue:
			i++
			cells.wordWrap = s.boolean(args[i])
		case isOption && option == "ww":
			cells.wordWrap = true
		case isOption && (option == "quote" || option == "noquote"):
			cells.quote = option == "quote"
		case name == "" && args[i] == "qbox":
			name, cells = "box", cellOptions{wrap: defaultWrap, quote: true}
		case name == "":
			name = args[i]
		case isOption:
			return s.fail("unknown option: %s\noptions:\n  --noquote\n  --quote\n  --wordwrap on/off\n  --wrap N\n  --ww",
				args[i])
		case table == "":
			table = args[i]
		default:
			return s.fail(`extra argument: "%s"`, args[i])
		}
	}
	if name == "" {
		s.out.Line("current output mode: " + s.describeMode())
		name = string(s.mode) // the real shell then sets it afresh
	}
	for known := range strings.FieldsSeq(modeNames) {
		if strings.HasPrefix(known, name) {
			return s.enterMode(known, table, cells)
		}
	}
	return errors.New(
		"mode should be one of: ascii box column csv html insert json line list markdown qbox quote table tabs tcl")
}

func (s *shell) enterMode(name, table string, cells cellOptions) error {
	switch name {
	case "tcl":
		return errors.New(".mode tcl is not supported")
	case "lines":
		name, s.rowSeparator = "line", "\n"
	case "columns":
		name, s.rowSeparator = "column", "\n"
		s.headers = s.headers || !s.headersChosen
	case "list":
		s.columnSeparator, s.rowSeparator = "|", "\n"
	case "csv":
		s.columnSeparator, s.rowSeparator = ",", "\r\n"
	case "tabs":
		name, s.columnSeparator = "list", "\t"
	case "insert":
		s.table = s.quoteIfNeeded(cmp.Or(table, "table"))
	case "quote":
		s.columnSeparator, s.rowSeparator = ",", "\n"
	case "ascii":
		s.columnSeparator, s.rowSeparator = unitSeparator, recordSeparator
	}
	s.mode = mode(name)
	if s.mode.isColumnar() {
		s.cells = cells
	}
	return nil
}

func (s *shell) describeMode() string {
	if !s.mode.isColumnar() {
		return string(s.mode)
	}
	quoting := "noquote"
	if s.cells.quote {
		quoting = "quote"
	}
	return fmt.Sprintf("%s --wrap %d --wordwrap %s --%s", s.mode, s.cells.wrap, onOrOff(s.cells.wordWrap), quoting)
}

func onOrOff(on bool) string {
	if on {
		return "on"
	}
	return "off"
}

func (s *shell) setNull(args []string) error {
	s.null = args[0]
	return nil
}

func (s *shell) setSeparators(args []string) error {
	s.columnSeparator = args[0]
	if len(args) == 2 {
		s.rowSeparator = args[1]
	}
	return nil
}

func clampWidth(width int) int { return max(-maxWidth, min(width, maxWidth)) }

func (s *shell) setWidths(args []string) error {
	s.widths = nil
	for _, word := range args {
		s.widths = append(s.widths, clampWidth(integer(word)))
	}
	return nil
}

func (s *shell) setPlans(args []string) error {
	if args[0] == "full" || args[0] == "trigger" {
		return fmt.Errorf(".eqp %s is not supported", args[0])
	}
	s.plans = s.boolean(args[0])
	return nil
}

func (s *shell) setTimeout(args []string) error {
	s.database().SetBusyTimeout(int32(integer(strings.Join(args, ""))))
	return nil
}

func (s *shell) show([]string) error {
	var widths strings.Builder
	for _, width := range s.widths {
		fmt.Fprintf(&widths, "%d ", width)
	}
	for _, setting := range [][2]string{
		{"echo", onOrOff(s.echo)}, {"eqp", onOrOff(s.plans)}, {"explain", "auto"}, {"headers", onOrOff(s.headers)},
		{"mode", s.describeMode()}, {"nullvalue", quoteC(s.null)}, {"output", cmp.Or(s.outputName, "stdout")},
		{"colseparator", quoteC(s.columnSeparator)}, {"rowseparator", quoteC(s.rowSeparator)}, {"stats", "off"},
		{"width", widths.String()}, {"filename", s.filename},
	} {
		s.out.Printf("%12s: %s\n", setting[0], setting[1])
	}
	return nil
}

func (s *shell) version([]string) error {
	s.out.Line("SQLite " + engine.Version)
	return nil
}

func (s *shell) printWords(args []string) error {
	s.out.Line(strings.Join(args, " "))
	return nil
}

func (s *shell) exitCommand(args []string) error {
	if len(args) > 0 && integer(args[0]) != 0 {
		s.exit(integer(args[0]) & 0xff)
	}
	return errQuit
}
