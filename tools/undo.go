package tools

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/computerfs/computerfs"
	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
	"github.com/computerfs/computerfs/sqlfs"
)

const howToFindID = `Each bash, write or edit call that changed files gave one, as "id N, for undo"; ` +
	"the workspace's log (computerfs log, or GET log on the server) has them all"

var (
	errSharedCaller = errors.New("undo needs an id here, as your calls cannot be distinguished from others'. " +
		howToFindID)
	errNewCaller = errors.New("undo needs an id, as no call on this connection has changed a file. " + howToFindID)
)

type undoArguments struct {
	ID   int64   `json:"id"`
	Path *string `json:"path"`
}

func (s toolSet) undo() Tool {
	repeat := "Repeat it to walk further back. "
	id := "The id that the call gave. The default is your own latest call that changed something and is not undone."
	if s.options.Shared {
		repeat = ""
		id = "The id that the call gave. There is no default."
	}
	return define(s, Tool{
		Name: "undo",
		Description: "Take back all that one bash, write or edit call, or a job that has ended, did to the files. " + repeat +
			"It refuses if those files have changed since.",
		OutputSchema: answering(append(changeFields(),
			optional("undid", "integer", ""), optional("partial", "boolean", ""))...),
	}, []parameter{
		optional("id", "integer", id),
		optional("path", "string", "Take back only the changes to this file or directory. The rest can be undone later."),
	}, s.runUndo)
}

func (s toolSet) runUndo(ctx context.Context, arguments undoArguments) (answer, error) {
	var paths []string
	if arguments.Path != nil {
		if *arguments.Path == "" {
			return answer{}, errors.New("path is empty: leave it out to take back all of the call")
		}
		at, err := s.locate(ctx, *arguments.Path)
		if err != nil {
			return answer{}, err
		}
		paths = []string{at.path}
	}
	logged, err := s.undoOne(ctx, arguments.ID, paths)
	if _, ok := errors.AsType[*sqlfs.ConflictError](err); ok {
		advice := "Undo the later calls first, or edit the files yourself"
		if s.workspace.HasRunningJobs() {
			advice += ". If a running job writes to that file, kill the job and undo it first"
		}
		return answer{}, fmt.Errorf("%w. Nothing was changed. %s", err, advice)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return answer{}, fmt.Errorf("%w. Give the id that a call gave", err)
	}
	if err != nil {
		return answer{}, err
	}
	undone := answer{body: fmt.Sprintf("Undid %d.\n", logged.Undoes), fields: fields{"undid": logged.Undoes}}
	if logged.Partial {
		undone.body, undone.fields["partial"] = fmt.Sprintf("Undid part of %d.\n", logged.Undoes), true
	}
	if note := logged.PassedOverNote(); note != "" {
		undone.note("It " + note + ".")
	}
	if arguments.ID == 0 {
		s.notePassedJobs(&undone, logged.Undoes)
	}
	s.addChanges(&undone, computerfs.Result{
		ID: logged.ID, Changes: logged.Changes, ChangeCount: logged.ChangeCount, CannotUndo: logged.CannotUndo(),
	})
	return undone, nil
}

// notePassedJobs names the caller's running jobs that are later than the command undone.
func (s toolSet) notePassedJobs(to *answer, undone int64) {
	ids, _ := s.caller.latest()
	for _, job := range s.workspace.Jobs() {
		if job.ID() > undone && slices.Contains(ids, job.ID()) && job.Status().State == sqlfs.Running {
			to.note(fmt.Sprintf("Skipped job %d, which is still running.", job.ID()))
		}
	}
}

// undoOne takes back a command, which with id 0 is the caller's own latest.
func (s toolSet) undoOne(ctx context.Context, id int64, paths []string) (sqlfs.Command, error) {
	if id != 0 && paths != nil {
		return s.workspace.UndoPaths(ctx, id, paths, false)
	}
	if id != 0 {
		return s.workspace.Undo(ctx, id, false)
	}
	if s.options.Shared {
		return sqlfs.Command{}, errSharedCaller
	}
	running := s.caller.runningCall()
	ids, afterUnknown := s.caller.latest()
	if len(ids) == 0 && !afterUnknown {
		return sqlfs.Command{}, errNewCaller
	}
	// The caller means that call, and not one before it.
	ids = slices.DeleteFunc(ids, func(id int64) bool { return id < running })
	logged, err := lowlevel.FS.UndoLatestOf(ctx, s.workspace.FS(), ids, paths...)
	if !errors.Is(err, sqlfs.ErrNothingToUndo) {
		return logged, err
	}
	if running != 0 {
		return logged, fmt.Errorf("nothing was undone: your call is still running, as job %d. "+
			"Wait for it or kill it first, or give the id of another", running)
	}
	if afterUnknown {
		s.caller.passUnknown()
		return logged, s.askForKilledID(ctx)
	}
	return logged, fmt.Errorf("%w among your own calls. For any other, or one that only touched /tmp, give its id", err)
}

// askForKilledID lists the commands that the caller's killed one may be. Only the caller can tell.
func (s toolSet) askForKilledID(ctx context.Context) error {
	const searched = 100
	commands, err := s.workspace.Log(ctx, searched, 0)
	if err != nil {
		return err
	}
	text := "nothing was undone: your latest call failed or was killed before it gave its id. " +
		"Give the id if it is listed below, or repeat this call to skip it."
	for _, logged := range commands {
		if logged.State == sqlfs.Killed && logged.Kept && logged.UndoneBy == 0 {
			text += fmt.Sprintf("\n  id %d: %.200q", logged.ID, logged.Script)
		}
	}
	return errors.New(text)
}
