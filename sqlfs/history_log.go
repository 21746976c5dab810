package sqlfs

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"syscall"
	"time"

	"zombiezen.com/go/sqlite"
)

// unknownChanges is the count of a command whose history was deleted to make room while it ran.
const unknownChanges = -1

// CommandState says whether a command has ended, and how.
type CommandState string

// A command that was killed has no status or duration.
const (
	Running  CommandState = "running"
	Finished CommandState = "finished"
	Killed   CommandState = "killed"
)

// Command is an entry of the log.
type Command struct {
	ID int64
	Invocation
	Started  time.Time
	Duration time.Duration
	State    CommandState
	Status   int
	// Changes lists up to MaxListedChanges of ChangeCount, in path order, while Kept. A list that
	// is cut leaves out no deleted path, except in a deleted directory, unless it is full of them.
	// The count is -1 if space ran so short that they could not be followed.
	Changes     []Change
	ChangeCount int
	// Kept says that the command's history is still there to diff and undo.
	Kept bool
	// Undoes and UndoneBy are the ids of other commands, or 0.
	Undoes, UndoneBy int64
	// Partial says that an undo took back only some paths, and left the rest of its command.
	Partial bool
	// PassedOver is set in the result of an undo with no id. It has the later commands that were not
	// chosen as they only added to caches in $HOME, the latest first.
	PassedOver []int64
}

// CannotUndo reports whether the command changed something, and its history is gone.
func (c Command) CannotUndo() bool { return c.ChangeCount != 0 && !c.Kept }

const selectCommands = `SELECT id, started, duration, status, changes, kept, undoes, undone_by, backend, dir, script
	FROM commands `

func (t *transaction) scanCommand(row *sqlite.Stmt) Command {
	at := row.ColumnInt64
	logged := Command{
		ID: at(0), Started: time.Unix(0, at(1)), Duration: time.Duration(at(2)), State: Finished,
		Status: int(at(3)), ChangeCount: int(at(4)), Kept: at(5) == 1, UndoneBy: at(7),
		Undoes: max(at(6), -at(6)), Partial: at(6) < 0,
		Invocation: Invocation{Backend: row.ColumnText(8), Dir: row.ColumnText(9), Script: row.ColumnText(10)},
	}
	if row.ColumnIsNull(3) {
		logged.State = Killed
		if t.store.side.IsRunning(logged.ID) {
			logged.State = Running
		}
	}
	return logged
}

func (t *transaction) command(id int64) (Command, bool) {
	for row := range t.rows(selectCommands+"WHERE id = ?", id) {
		return t.scanCommand(row), true
	}
	return Command{}, false
}

// keptCommand returns a command whose history is there, or says why it is not.
func (t *transaction) keptCommand(id int64) (Command, error) {
	switch logged, found := t.command(id); {
	case id <= 0 || id >= t.loadCounters().nextCommand:
		return logged, refuse(fs.ErrNotExist, "there is no command %d in the log", id)
	case logged.State == Running:
		return logged, refuse(syscall.EBUSY, "command %d is still running", id)
	case found && logged.ChangeCount == 0:
		return logged, fmt.Errorf("command %d %w", id, ErrNoChange)
	case !logged.Kept:
		return logged, fmt.Errorf("command %d is %w", id, ErrNotKept)
	default:
		return logged, nil
	}
}

// changesOf returns a command's listed changes, in path order.
func (t *transaction) changesOf(id int64) (changes []change) {
	for row := range t.rows("SELECT path, before, after FROM changes WHERE command = ? ORDER BY path", id) {
		changes = append(changes, change{row.ColumnText(0), Ino(row.ColumnInt64(1)), Ino(row.ColumnInt64(2))})
	}
	return changes
}

// MarshalJSON gives a command the names that an exec's result has.
func (c Command) MarshalJSON() ([]byte, error) {
	var exitCode *int
	if c.State == Finished {
		exitCode = &c.Status
	}
	return json.Marshal(struct {
		ID          int64        `json:"id"`
		Time        time.Time    `json:"time"`
		Script      string       `json:"script"`
		Dir         string       `json:"cwd"`
		Backend     string       `json:"backend"`
		State       CommandState `json:"state"`
		ExitCode    *int         `json:"exitCode"`
		Duration    float64      `json:"durationMs"`
		Changes     []Change     `json:"changes"`
		ChangeCount int          `json:"changeCount"`
		Kept        bool         `json:"kept"`
		CannotUndo  bool         `json:"cannotUndo,omitempty"`
		Undoes      int64        `json:"undoes,omitempty"`
		Partial     bool         `json:"partial,omitempty"`
		UndoneBy    int64        `json:"undoneBy,omitempty"`
		PassedOver  []int64      `json:"passedOver,omitempty"`
	}{
		c.ID, c.Started.UTC(), c.Script, c.Dir, c.Backend, c.State, exitCode, float64(c.Duration.Microseconds()) / 1000,
		append([]Change{}, c.Changes...), c.ChangeCount, c.Kept, c.CannotUndo(),
		c.Undoes, c.Partial, c.UndoneBy, c.PassedOver,
	})
}

// Log returns up to limit commands (all, if it is 0), the latest first, each with up to
// changeLimit of its changes.
func (s *Store) Log(ctx context.Context, limit, changeLimit int) (commands []Command, err error) {
	if err := s.concludeKilled(ctx); err != nil {
		return nil, err
	}
	commands = []Command{}
	err = s.scan(ctx, func(t *transaction) error {
		for row := range t.rows(selectCommands + "ORDER BY id DESC") {
			if limit > 0 && len(commands) == limit {
				break
			}
			logged := t.scanCommand(row)
			if logged.Kept && changeLimit != 0 {
				logged.Changes = publicChanges(shorten(t.changesOf(logged.ID), changeLimit))
			}
			commands = append(commands, logged)
		}
		return nil
	})
	return commands, err
}

// LogEntry returns one command as [Store.Log] would, and reports whether the log has it.
func (internals) LogEntry(ctx context.Context, f *FS, id int64) (logged Command, found bool, err error) {
	if err := f.store.concludeKilled(ctx); err != nil {
		return Command{}, false, err
	}
	err = f.store.scan(ctx, func(t *transaction) error {
		logged, found = t.command(id)
		if logged.Kept {
			logged.Changes = publicChanges(shorten(t.changesOf(id), MaxListedChanges))
		}
		return nil
	})
	return logged, found, err
}

// killedCommands returns those of the commands that a query gives which are not running.
func (t *transaction) killedCommands(sql string) (killed []int64) {
	for _, id := range t.numbers(sql) {
		if !t.store.side.IsRunning(id) {
			killed = append(killed, id)
		}
	}
	return killed
}

// concludeKilled works out the changes of commands whose processes died.
func (s *Store) concludeKilled(ctx context.Context) error {
	if s.unwritable != nil {
		return nil
	}
	var killed []int64
	find := func(t *transaction) error {
		killed = t.killedCommands("SELECT id FROM commands WHERE changes IS NULL")
		return nil
	}
	view := s.FS().WithContext(ctx)
	if err := view.read(find); err != nil || killed == nil {
		return err
	}
	return view.alone(func(t *transaction) error {
		err := find(t)
		for _, id := range killed {
			t.conclude(id, t.outcomeOf(id))
			t.trimByCount(id)
		}
		return err
	})
}
