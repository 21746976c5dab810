package sqlite

import (
	"cmp"
	"fmt"

	"github.com/computerfs/computerfs/shellbackend/internal/sqlite/engine"
)

// reopen is .open. If that fails, the database is one in memory.
func (s *shell) reopen(args []string) error {
	var name string
	var options engine.OpenOptions
	isNew := false
	for _, word := range args {
		option, isOption := optionName(word)
		switch {
		case isOption && option == "new":
			isNew = true
		case isOption && option == "readonly":
			options.ReadOnly = true
		case isOption && option == "nofollow":
			options.NoFollow = true
		case isOption:
			return fmt.Errorf(".open %s is not supported", word)
		case name != "":
			return s.fail(`extra argument: "%s"`, word)
		default:
			name = word
		}
	}
	if s.connection != nil {
		s.connection.Close()
	}
	if isNew && name != "" {
		_ = s.process.FS.Unlink(name) // there may be none
	}
	s.filename, s.openOptions = name, options
	if !s.open() {
		s.filename, s.openOptions = "", engine.OpenOptions{}
	}
	return nil
}

func (s *shell) listDatabases([]string) error {
	rows, err := s.database().Query("PRAGMA database_list")
	for _, row := range rows {
		readOnly, read, written := s.connection.State(row[1])
		state := "r/w"
		if readOnly {
			state = "r/o"
		}
		if read {
			state += " read-txn"
		}
		if written {
			state += " write-txn"
		}
		s.out.Printf("%s: %s %s\n", row[1], cmp.Or(row[2], `""`), state)
	}
	return err
}

// openCopy opens the file of .backup or .restore, whose arguments are ?DB? FILE.
func (s *shell) openCopy(args []string, options engine.OpenOptions) (schema string, _ *engine.Connection, _ error) {
	if _, isOption := optionName(args[0]); isOption {
		return "", nil, fmt.Errorf("the option %s is not supported", args[0])
	}
	schema, name := "main", args[len(args)-1]
	if len(args) == 2 {
		schema = args[0]
	}
	connection, err := s.process.Open(name, options)
	if err != nil {
		return "", nil, fmt.Errorf(`cannot open "%s"`, name)
	}
	return schema, connection, nil
}

func (s *shell) backup(args []string) error {
	schema, target, err := s.openCopy(args, engine.OpenOptions{})
	if err != nil {
		return err
	}
	defer target.Close()
	return target.CopyFrom("main", s.database(), schema)
}

// restore refuses a file that is missing, where the real shell would make it, and empty the database.
func (s *shell) restore(args []string) error {
	schema, source, err := s.openCopy(args, engine.OpenOptions{ReadOnly: true})
	if err != nil {
		return err
	}
	defer source.Close()
	return s.database().CopyFrom(schema, source, "main")
}
