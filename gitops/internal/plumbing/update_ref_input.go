package plumbing

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/revision"
)

// refScript runs the input of update-ref --stdin. Nothing changes until a transaction is committed,
// which the end of the input does unless "start" opened it.
type refScript struct {
	*repo.Repo
	lines *command.Lines
	nul   bool
	// common holds the command line's options, and noDeref is set for one command by "option no-deref".
	common  refs.Update
	noDeref bool

	updates, checks []refs.Update
	started, closed bool
	prepared        *refs.Transaction
}

func updateFromInput(r *repo.Repo, common refs.Update, nul bool) error {
	s := refScript{Repo: r, common: common, nul: nul, lines: command.NewLines(r.Stdin, '\n')}
	if nul {
		s.lines = command.NewLines(r.Stdin, 0)
	}
	defer s.abort()
	for s.lines.Next() {
		if err := s.run(string(s.lines.Bytes())); err != nil {
			return err
		}
	}
	if err := s.lines.Err(); err != nil || s.started || s.closed || s.prepared != nil {
		return err
	}
	return s.commit()
}

func (s *refScript) run(line string) error {
	verb, rest, hasRest := strings.Cut(line, " ")
	valueCount, isChange := map[string]int{"update": 2, "create": 1, "delete": 1, "verify": 1}[verb]
	isControl := !hasRest && slices.Contains([]string{"start", "prepare", "commit", "abort"}, verb)
	switch {
	case line == "":
		return errors.New("empty command in input")
	case verb == "":
		return fmt.Errorf("whitespace before command: %s", line)
	case !isControl && (!hasRest || !isChange && verb != "option"):
		return fmt.Errorf("unknown command: %s", line)
	case s.closed && verb != "start":
		return errors.New("transaction is closed")
	case s.prepared != nil && verb != "commit" && verb != "abort":
		return errors.New("prepared transactions can only be closed")
	case isControl:
		return s.control(verb)
	case verb == "option" && rest != "no-deref":
		return fmt.Errorf("option unknown: %s", rest)
	case verb == "option":
		s.noDeref = true
		return nil
	}
	return s.queue(verb, s.fields(verb, rest, valueCount))
}

func (s *refScript) control(verb string) (err error) {
	switch verb {
	case "start":
		if s.started {
			return errors.New("cannot restart ongoing transaction")
		}
		s.started, s.closed = true, false
	case "prepare":
		s.prepared, err = s.Refs.Prepare(s.updates, s.checks)
	case "commit":
		err = s.commit()
	case "abort":
		s.abort()
	}
	if err != nil {
		return fmt.Errorf("%s: %w", verb, err)
	}
	// The writer may be waiting for this before it goes on.
	s.Stdout.Line(verb + ": ok")
	s.Stdout.Flush()
	return nil
}

func (s *refScript) commit() (err error) {
	defer s.abort()
	if s.prepared == nil {
		if s.prepared, err = s.Refs.Prepare(s.updates, s.checks); err != nil {
			return err
		}
	}
	return s.prepared.Commit()
}

func (s *refScript) abort() {
	if s.prepared != nil {
		s.prepared.Abort()
	}
	s.updates, s.checks, s.prepared = nil, nil, nil
	s.started, s.closed = false, true
}

// fields returns a command's reference, and then as many of its values as were given.
func (s *refScript) fields(verb, rest string, valueCount int) []string {
	if !s.nul {
		fields := splitQuoted(rest)
		if len(fields) > valueCount+1 {
			fatal.Stopf("%s %s: extra input:  %s", verb, fields[0], strings.Join(fields[valueCount+1:], " "))
		}
		return fields
	}
	fields := []string{rest}
	for i := range valueCount {
		label := "<oldvalue>"
		if i == 0 && (verb == "update" || verb == "create") {
			label = "<newvalue>"
		}
		if rest != "" && !s.lines.Next() {
			fatal.Stopf("%s %s: unexpected end of input when reading %s", verb, rest, label)
		}
		fields = append(fields, string(s.lines.Bytes()))
	}
	// An empty last value stands for one that is left out.
	if fields[valueCount] == "" {
		return fields[:valueCount]
	}
	return fields
}

// splitQuoted cuts text at each space that is outside C's quotes.
func splitQuoted(text string) (fields []string) {
	for {
		field, rest, more := strings.Cut(text, " ")
		if strings.HasPrefix(text, `"`) {
			quoted, err := strconv.QuotedPrefix(text)
			if err != nil {
				fatal.Stopf("badly quoted argument: %s", text)
			}
			rest, more = strings.CutPrefix(text[len(quoted):], " ")
			if !more && rest != "" {
				fatal.Stopf("unexpected character after quoted argument: %s", text)
			}
			field = repo.Unquote(quoted, false)
		}
		fields, text = append(fields, field), rest
		if !more {
			return fields
		}
	}
}

func (s *refScript) queue(verb string, fields []string) error {
	update, values := s.common, fields[1:]
	update.Name, update.NoDeref, s.noDeref = fields[0], update.NoDeref || s.noDeref, false
	fault := func(words string) error { return fmt.Errorf("%s %s: %s", verb, update.Name, words) }
	read := func(label string) object.ID {
		id, err := revision.Resolve(s.Repo, cmp.Or(values[0], object.ID{}.String()))
		if err != nil {
			fatal.Check(fault("invalid " + label + ": " + values[0]))
		}
		values = values[1:]
		return id
	}
	setsValue := verb == "update" || verb == "create"
	switch {
	case update.Name == "":
		return fmt.Errorf("%s: missing <ref>", verb)
	case !refs.ValidName(update.Name):
		return fmt.Errorf("invalid ref format: %s", update.Name)
	case setsValue && len(values) == 0:
		return fault("missing <newvalue>")
	case setsValue:
		update.New = read("<newvalue>")
	}
	if len(values) > 0 {
		update.Old = new(read("<oldvalue>"))
	} else if verb == "create" || verb == "verify" {
		update.Old = &object.ID{}
	}
	switch {
	case verb == "create" && update.New.IsZero():
		return fault("zero <newvalue>")
	case verb == "delete" && update.Old != nil && update.Old.IsZero():
		return fault("zero <oldvalue>")
	case verb == "verify":
		s.checks = append(s.checks, update)
	default:
		checkTarget(s.Repo, update)
		s.updates = append(s.updates, update)
	}
	return nil
}
