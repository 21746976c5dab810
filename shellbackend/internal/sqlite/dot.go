package sqlite

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/ascii"
)

var (
	// errQuit ends the input, and is no failure.
	errQuit = errors.New("quit")
	// errUsage has a dot command's usage printed.
	errUsage = errors.New("usage")
	// errReported is a failure that has been described already, as is any other [command.Exit].
	errReported error = command.Exit(1)
)

// dotCommand is a line that starts with a dot.
type dotCommand struct {
	name string
	// shortest is how few of its letters will do, and least and most count its arguments.
	shortest, least, most int
	usage, help           string
	run                   func(s *shell, args []string) error
}

const many = math.MaxInt

func dotCommands() []dotCommand {
	return []dotCommand{
		{"backup", 3, 1, 2, "?DB? FILE", "Copy a database to FILE", (*shell).backup},
		{"bail", 3, 1, 1, "on|off", "Stop at the first error", toggle(func(s *shell, on bool) { s.bail = on })},
		{"cd", 2, 1, 1, "DIRECTORY", "Change the directory", (*shell).changeDirectory},
		{"changes", 3, 1, 1, "on|off", "Count changed rows", toggle(func(s *shell, on bool) { s.changes = on })},
		{"databases", 2, 0, many, "", "List the attached databases", (*shell).listDatabases},
		{"dump", 1, 0, many, "?OBJECTS?", "Print the database as SQL", (*shell).dump},
		{"echo", 1, 1, 1, "on|off", "Print the input", toggle(func(s *shell, on bool) { s.echo = on })},
		{"eqp", 2, 1, 1, "on|off", "Print each query's plan", (*shell).setPlans},
		{"exit", 2, 0, many, "?CODE?", "Stop, with a status", (*shell).exitCommand},
		{"fullschema", 2, 0, 1, "?--indent?", "Show the schema and its statistics", (*shell).fullSchema},
		{"headers", 1, 1, 1, "on|off", "Print the columns' names", toggle((*shell).setHeaders)},
		{"help", 3, 0, 1, "?PATTERN?", "List these commands", (*shell).help},
		{"import", 1, 0, many, "?--csv|--ascii? ?--skip N? ?--schema S? ?-v? FILE TABLE",
			"Insert the rows of FILE", (*shell).importFile},
		{"indexes", 2, 0, 1, "?LIKE-PATTERN?", "List the indexes", (*shell).listIndexes},
		{"indices", 4, 0, 1, "?LIKE-PATTERN?", "The same", (*shell).listIndexes},
		{"mode", 1, 0, many, "?MODE? ?OPTIONS?", "Choose how rows are printed", (*shell).setMode},
		{"nullvalue", 2, 1, 1, "STRING", "Print this for NULL", (*shell).setNull},
		{"open", 2, 0, many, "?--new? ?--readonly? ?FILE?", "Use another database", (*shell).reopen},
		{"output", 1, 0, many, "?--bom? ?FILE?", "Send the output to FILE", (*shell).redirectAll},
		{"once", 2, 0, many, "?--bom? ?FILE?", "Send the next command's there", (*shell).redirectOnce},
		{"parameter", 3, 1, 3, "clear|init|list|set NAME VALUE|unset NAME", "Bind parameters", (*shell).parameter},
		{"print", 3, 0, many, "STRING...", "Print the words", (*shell).printWords},
		{"quit", 1, 0, many, "", "Stop", func(*shell, []string) error { return errQuit }},
		{"read", 3, 1, 1, "FILE", "Run the commands in FILE", (*shell).read},
		{"restore", 3, 1, 2, "?DB? FILE", "Replace a database with FILE", (*shell).restore},
		{"save", 3, 1, 2, "?DB? FILE", "The same as .backup", (*shell).backup},
		{"schema", 3, 0, many, "?--indent? ?--nosys? ?LIKE-PATTERN?", "Show the CREATE statements", (*shell).schema},
		{"separator", 2, 1, 2, "COL ?ROW?", "Set the separators", (*shell).setSeparators},
		{"shell", 3, 1, many, "COMMAND", "Run a command in the script's shell", (*shell).system},
		{"show", 3, 0, 0, "", "Show the settings", (*shell).show},
		{"system", 2, 1, many, "COMMAND", "The same as .shell", (*shell).system},
		{"tables", 2, 0, many, "?LIKE-PATTERN?", "List the tables and views", (*shell).listTables},
		{"timeout", 5, 0, 1, "MS", "Wait this long for a lock", (*shell).setTimeout},
		{"timer", 5, 1, 1, "on|off", "Time each statement", toggle(func(s *shell, on bool) { s.timer = on })},
		{"version", 2, 0, many, "", "Show SQLite's version", (*shell).version},
		{"width", 2, 0, many, "NUM...", "Set the columns' widths", (*shell).setWidths},
	}
}

// refusedCommands are the real shell's others.
const refusedCommands = "archive auth binary check clone connection dbconfig dbinfo excel expert explain filectrl" +
	" imposter limit lint load log nonce progress prompt recover scanstats selftest session sha3sum stats testcase" +
	" testctrl trace vfsinfo vfslist vfsname"

// runDotCommand runs a line, and describes any failure.
func (s *shell) runDotCommand(line string) error {
	s.env.CheckInterrupt()
	words := splitWords(line[1:])
	if len(words) == 0 {
		return nil
	}
	err := s.dispatch(words[0], words[1:])
	_, isReported := errors.AsType[command.Exit](err)
	if err != nil && !isReported && !errors.Is(err, errQuit) {
		s.complain("Error: %v", err)
	}
	if s.commandsLeft > 0 {
		s.commandsLeft--
		if s.commandsLeft == 0 {
			s.resetOutput()
		}
	}
	return err
}

func (s *shell) dispatch(name string, args []string) error {
	for _, dot := range dotCommands() {
		if len(name) < dot.shortest || !strings.HasPrefix(dot.name, name) {
			continue
		}
		err := errUsage
		if dot.least <= len(args) && len(args) <= dot.most {
			err = dot.run(s, args)
		}
		if errors.Is(err, errUsage) {
			return s.fail("%s", strings.TrimSpace("Usage: ."+dot.name+" "+dot.usage))
		}
		return err
	}
	for refused := range strings.FieldsSeq(refusedCommands) {
		if len(name) > 1 && strings.HasPrefix(refused, name) {
			return fmt.Errorf(".%s is not supported", refused)
		}
	}
	return fmt.Errorf(`unknown command or invalid arguments:  "%s". Enter ".help" for help`, name)
}

// fail prints a message that does not start with "Error".
func (s *shell) fail(format string, args ...any) error {
	s.complain(format, args...)
	return errReported
}

func (s *shell) help(args []string) error {
	prefix := ""
	if len(args) == 1 && !slices.Contains([]string{"-a", "-all", "--all"}, args[0]) {
		prefix = strings.TrimPrefix(args[0], ".")
	}
	found := false
	for _, dot := range dotCommands() {
		if strings.HasPrefix(dot.name, prefix) {
			s.out.Printf("%-24s %s\n", "."+dot.name+" "+dot.usage, dot.help)
			found = true
		}
	}
	if !found {
		s.out.Printf("Nothing matches '%s'\n", args[0])
	}
	return nil
}

// splitWords splits a dot command. Backslashes have C's meanings, except in single quotes.
func splitWords(line string) (words []string) {
	for {
		line = strings.TrimLeft(line, spaces)
		if line == "" {
			return words
		}
		var quote byte
		if line[0] == '\'' || line[0] == '"' {
			quote, line = line[0], line[1:]
		}
		end := 0
		for end < len(line) && line[end] != quote && (quote != 0 || !ascii.IsSpace(line[end])) {
			if quote == '"' && line[end] == '\\' && end+1 < len(line) {
				end++
			}
			end++
		}
		word := line[:end]
		if quote != '\'' {
			word = resolveBackslashes(word)
		}
		words, line = append(words, word), line[min(end+1, len(line)):]
	}
}

func resolveBackslashes(word string) string {
	isOctal := func(i int) bool { return i < len(word) && '0' <= word[i] && word[i] <= '7' }
	var plain []byte
	for i := 0; i < len(word); i++ {
		c := word[i]
		if c == '\\' && i+1 < len(word) {
			i++
			c = word[i]
			if letter := strings.IndexByte("abtnvfr", c); letter >= 0 {
				c = '\a' + byte(letter)
			} else if isOctal(i) {
				c -= '0'
				for digits := 1; digits < 3 && isOctal(i+1); digits++ {
					i++
					c = c<<3 + word[i] - '0'
				}
			}
		}
		plain = append(plain, c)
	}
	return string(beforeNUL(plain))
}

// optionName returns a word without its one or two dashes, and reports whether it had any.
func optionName(word string) (name string, isOption bool) {
	name, isOption = strings.CutPrefix(word, "-")
	return strings.TrimPrefix(name, "-"), isOption
}

// integer reads the number that starts a word, or gives 0.
func integer(word string) int {
	end := 0
	for end < len(word) && (ascii.IsDigit(word[end]) || end == 0 && (word[0] == '-' || word[0] == '+')) {
		end++
	}
	number, _ := strconv.ParseInt(word[:end], 10, 32) // one that is too large becomes the largest
	return int(number)
}

func (s *shell) boolean(word string) bool {
	switch strings.ToLower(word) {
	case "on", "yes":
		return true
	case "off", "no":
		return false
	}
	if word == "" || strings.Trim(word, "0123456789") != "" {
		s.complain(`ERROR: Not a boolean value: "%s". Assuming "no".`, word)
		return false
	}
	return integer(word) != 0
}

// toggle returns a dot command that takes on or off.
func toggle(set func(s *shell, on bool)) func(*shell, []string) error {
	return func(s *shell, args []string) error {
		set(s, s.boolean(args[0]))
		return nil
	}
}
