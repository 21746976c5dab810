package sqlfs

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"math"
	"syscall"
	"time"

	"zombiezen.com/go/sqlite"
)

const (
	// keptCommands is how many of the commands that changed something can be undone.
	keptCommands = 200
	// The log lists that many of the latest commands, and minLogRows when space is short.
	maxLogRows = 1000
	minLogRows = 50

	// unknownChanges is the count of a command whose history gave way while it ran.
	unknownChanges = -1
)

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
	// Changes lists the first MaxListedChanges of ChangeCount, in path order, while Kept.
	// The count is -1 if space ran so short that they could not be followed.
	Changes     []Change
	ChangeCount int
	// Kept says that the command's history is still there to diff and undo.
	Kept bool
	// Undoes and UndoneBy are the ids of other commands, or 0.
	Undoes, UndoneBy int64
}

const selectCommands = `SELECT id, started, duration, status, changes, kept, undoes, undone_by, backend, dir, script
	FROM commands `

func (t *transaction) scanCommand(row *sqlite.Stmt) Command {
	at := row.ColumnInt64
	logged := Command{
		ID: at(0), Started: time.Unix(0, at(1)), Duration: time.Duration(at(2)), State: Finished,
		Status: int(at(3)), ChangeCount: int(at(4)), Kept: at(5) == 1, Undoes: at(6), UndoneBy: at(7),
		Invocation: Invocation{Backend: row.ColumnText(8), Dir: row.ColumnText(9), Script: row.ColumnText(10)},
	}
	if row.ColumnIsNull(3) {
		if logged.State = Killed; t.store.side.IsRunning(logged.ID) {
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

func (t *transaction) changesOf(id int64, limit int) (changes []change) {
	for row := range t.rows("SELECT path, before, after FROM changes WHERE command = ? ORDER BY path", id) {
		if len(changes) == limit {
			break
		}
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
		Undoes      int64        `json:"undoes,omitempty"`
		UndoneBy    int64        `json:"undoneBy,omitempty"`
	}{
		c.ID, c.Started.UTC(), c.Script, c.Dir, c.Backend, c.State, exitCode, float64(c.Duration.Microseconds()) / 1000,
		append([]Change{}, c.Changes...), c.ChangeCount, c.Kept, c.Undoes, c.UndoneBy,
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
			for _, found := range t.changesOf(logged.ID, changeLimit) {
				logged.Changes = append(logged.Changes, found.public())
			}
			commands = append(commands, logged)
		}
		return nil
	})
	return commands, err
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
		}
		return err
	})
}

// dropHistory gives up what it takes to diff and undo a command. Its line in the log stays.
func (t *transaction) dropHistory(id int64) {
	t.dropSaved(beforeOwner(id))
	t.dropSaved(afterOwner(id))
	t.charge(-t.number("SELECT sum("+sqlChangeCost+") FROM changes WHERE command = ?", id))
	t.exec("DELETE FROM changes WHERE command = ?", id)
	t.exec("UPDATE commands SET kept = 0 WHERE id = ?", id)
	delete(t.batch.state.kept, id)
}

// dropOldestHistory drops one command's history, a running one's last, and reports whether
// there was any. A running command that has saved nothing yet has none to give.
func (t *transaction) dropOldestHistory() bool {
	var running int64
	for _, id := range t.numbers("SELECT id FROM commands WHERE kept = 1 ORDER BY id") {
		if !t.store.side.IsRunning(id) {
			t.dropHistory(id)
			return true
		}
		if running == 0 && t.holdsSpace(id) {
			running = id
		}
	}
	if running != 0 {
		t.dropHistory(running)
	}
	return running != 0
}

// holdsSpace reports whether dropping a command's history would free more than a few rows.
func (t *transaction) holdsSpace(id int64) bool {
	owner := beforeOwner(id)
	return t.number("SELECT 1 FROM saved_extents WHERE owner = ? AND chunk != 0 LIMIT 1", owner) != 0 ||
		t.savedNameAndInodeBytes(owner) > logMargin/4
}

// trimHistory keeps the history of the latest commands only.
func (t *transaction) trimHistory() {
	kept := t.numbers("SELECT id FROM commands WHERE kept = 1 ORDER BY id")
	for _, id := range kept[:max(0, len(kept)-keptCommands)] {
		if !t.store.side.IsRunning(id) {
			t.dropHistory(id)
		}
	}
}

// trimLog drops old lines, now and then.
func (t *transaction) trimLog(latest int64) {
	if latest%50 == 0 {
		t.dropLogRows(latest - maxLogRows)
	}
}

// dropOldestLogRows leaves the given number of lines, and reports whether it dropped any.
func (t *transaction) dropOldestLogRows(keep int64) bool {
	return t.dropLogRows(t.batch.state.nextCommand - 1 - keep)
}

func (t *transaction) dropLogRows(through int64) bool {
	const which = " FROM commands WHERE id <= ? AND kept = 0 AND changes IS NOT NULL"
	t.charge(-t.number("SELECT sum("+sqlCommandCost+")"+which, through))
	return t.exec("DELETE"+which, through)
}

// dropAllHistory drops every command's history, and the log but for running commands.
func (t *transaction) dropAllHistory() {
	for _, id := range t.numbers("SELECT id FROM commands WHERE kept = 1") {
		t.dropHistory(id)
	}
	t.dropLogRows(math.MaxInt64)
	t.store.history.Store(nil)
	t.exec("UPDATE journal SET items = ?", make([]byte, journalItemHeader)) // one item: everything
}
