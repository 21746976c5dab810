package sqlite

import (
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/shellbackend/internal/sqlite/engine"
)

// option is a whole word after one dash or two, so the shared parser does not suit.
type option struct {
	name, value, help string
	// early options apply before the first file of commands is read. The rest apply in order, after it.
	early bool
	apply func(s *shell, value string)
}

func modeOption(name string) option {
	return option{name: name, help: "print rows in " + name + " mode", apply: func(s *shell, _ string) {
		s.mode = mode(name)
		switch name {
		case "csv", "quote":
			s.columnSeparator = ","
		case "tabs":
			s.mode, s.columnSeparator = modeList, "\t"
		case "ascii":
			s.columnSeparator, s.rowSeparator = unitSeparator, recordSeparator
		}
	}}
}

func options() []option {
	table := []option{
		{"bail", "", "stop at the first error", true, func(s *shell, _ string) { s.bail = true }},
		{"batch", "", "show no prompts, as always", true, func(*shell, string) {}},
		{"cmd", "COMMAND", "run this first", false, (*shell).runFirst},
		{"echo", "", "print the input as it is run", false, func(s *shell, _ string) { s.echo = true }},
		{"header", "", "print the columns' names", false, func(s *shell, _ string) { s.setHeaders(true) }},
		{"noheader", "", "do not print them", false, func(s *shell, _ string) { s.setHeaders(false) }},
		{"help", "", "show this", false, (*shell).printUsage},
		{"init", "FILE", "read this in place of ~/.sqliterc", true, func(s *shell, name string) { s.initFile = name }},
		{"newline", "TEXT", "end rows with this", false, func(s *shell, text string) { s.rowSeparator = text }},
		{"nofollow", "", "refuse a symbolic link", true, func(s *shell, _ string) { s.openOptions.NoFollow = true }},
		{"nullvalue", "TEXT", "print this for NULL", false, func(s *shell, text string) { s.null = text }},
		{"readonly", "", "open for reading alone", true, func(s *shell, _ string) { s.openOptions.ReadOnly = true }},
		{"separator", "TEXT", "put this between columns", false, func(s *shell, text string) { s.columnSeparator = text }},
		{"version", "", "show SQLite's version", false, func(s *shell, _ string) {
			s.out.Line(engine.Version)
			s.exit(0)
		}},
	}
	for name := range strings.FieldsSeq("ascii box column csv html json line list markdown quote table tabs") {
		table = append(table, modeOption(name))
	}
	return table
}

// refusedOptions are the real shell's others.
const refusedOptions = "A append deserialize heap interactive lookaside maxsize memtrace mmap nonce pagecache" +
	" safe stats vfs zip"

func (s *shell) printUsage(string) {
	s.out.Line("Usage: sqlite3 [OPTION]... [FILE [SQL]...]")
	s.out.Line("Run SQL and dot commands on an SQLite database, from the arguments or else the input.\n")
	for _, option := range options() {
		s.out.Printf("  -%-18s %s\n", option.name+" "+option.value, option.help)
	}
	s.exit(0)
}

func (s *shell) runArguments(args []string) error {
	operands, later := s.readOptions(args)
	if len(operands) > 0 {
		s.filename, operands = operands[0], operands[1:]
	}
	// As in the real shell, a file that is missing is made only when it is needed.
	if _, err := s.env.FS.Stat(s.filename); err == nil {
		s.database()
	}
	s.readInitFile()
	for _, apply := range later {
		apply()
	}
	if len(operands) == 0 {
		if s.readInput(s.env.Stdin) {
			return command.Exit(1)
		}
		return nil
	}
	for _, operand := range operands {
		if status, quits := s.runArgument(operand); status != 0 || quits {
			return command.Exit(status)
		}
	}
	return nil
}

// readOptions applies the early options, and returns the others.
func (s *shell) readOptions(args []string) (operands []string, later []func()) {
	table := options()
	for i := 0; i < len(args); i++ {
		word := args[i]
		if !strings.HasPrefix(word, "-") {
			operands = append(operands, word)
			continue
		}
		name := strings.TrimPrefix(word[1:], "-")
		if name == "headers" || name == "noheaders" {
			name = strings.TrimSuffix(name, "s")
		}
		found := slices.IndexFunc(table, func(o option) bool { return o.name == name })
		if found < 0 {
			s.refuseOption(name)
		}
		option, value := table[found], ""
		if option.value != "" {
			i++
			if i == len(args) {
				s.complain("sqlite3: Error: missing argument to %s", word)
				s.exit(1)
			}
			value = args[i]
		}
		if option.early {
			option.apply(s, value)
		} else {
			later = append(later, func() { option.apply(s, value) })
		}
	}
	return operands, later
}

func (s *shell) refuseOption(name string) {
	if slices.Contains(strings.Fields(refusedOptions), name) {
		s.complain("sqlite3: Error: the option -%s is not supported", name)
	} else {
		s.complain("sqlite3: Error: unknown option: -%s\nUse -help for a list of options.", name)
	}
	s.exit(1)
}

func (s *shell) readInitFile() {
	name := s.initFile
	if name == "" {
		name = s.env.Getenv("HOME") + "/.sqliterc"
	}
	input, err := s.openFile(name)
	if errors.Is(err, fs.ErrNotExist) && s.initFile == "" {
		return
	}
	failed := err != nil
	if failed {
		s.complain(`cannot open: "%s"`, name)
	} else {
		defer input.Close()
		failed = s.readInput(input)
	}
	if failed && s.bail {
		s.exit(1)
	}
}

// runFirst is -cmd.
func (s *shell) runFirst(text string) {
	if status, quits := s.runArgument(text); s.bail && (status != 0 || quits) {
		s.exit(status)
	}
}

// runArgument returns the status that a failure gives: for SQL, that is SQLite's code.
func (s *shell) runArgument(text string) (status int, quits bool) {
	if strings.HasPrefix(text, ".") {
		err := s.runDotCommand(text)
		if status, ok := errors.AsType[command.Exit](err); ok {
			return int(status), false
		}
		if err != nil && !errors.Is(err, errQuit) {
			return 1, false
		}
		return 0, err != nil
	}
	failure := s.runSQL(text)
	if failure == nil {
		return 0, false
	}
	phase := "stepping"
	if failure.compiling {
		phase = "in prepare"
	}
	s.complain("Error: %s, %s", phase, failure.text)
	return failure.code, false
}
