package page

import (
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/computerfs/computerfs"
	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
	"github.com/computerfs/computerfs/sqlfs"
)

const (
	// maxSummaries is how many commands one call describes.
	maxSummaries = 200
	// maxSummaryScript is how much of a script a row of the timeline gets.
	maxSummaryScript = 300
)

// summary is a command without the list of its changes.
type summary struct {
	ID         int64              `json:"id"`
	Script     text               `json:"script"`
	Dir        text               `json:"dir"`
	Backend    text               `json:"backend"`
	Started    time.Time          `json:"started"`
	DurationMs float64            `json:"durationMs"`
	State      sqlfs.CommandState `json:"state"`
	Status     int                `json:"status"`
	// ChangeCount is the log's, and is -1 if the changes could not be followed. The next three are about
	// the list that the page shows, and leave out git's data unless there is nothing else.
	ChangeCount int   `json:"changeCount"`
	FileCount   int   `json:"fileCount"`
	Deleted     int   `json:"deleted"`
	FirstPath   text  `json:"firstPath"`
	Kept        bool  `json:"kept"`
	Undoes      int64 `json:"undoes"`
	UndoneBy    int64 `json:"undoneBy"`
	// IsJob says that this process has the command as a job, and so has its output.
	IsJob   bool `json:"isJob"`
	CanStop bool `json:"canStop"`
}

// search gives only ids, so that the page can lay out the whole timeline and ask for the rows in view.
func (c *call) search() (any, error) {
	onlyWithChanges, err := c.flag("changed")
	if err != nil {
		return nil, err
	}
	ids, err := lowlevel.FS.SearchLog(c.ctx, c.files, c.query.Get("text"), onlyWithChanges)
	return append([]int64{}, ids...), err
}

func (c *call) summaries() (any, error) {
	var ids []int64
	for given := range strings.SplitSeq(c.query.Get("ids"), ",") {
		id, err := parseID(given)
		if err != nil {
			return nil, err
		}
		ids = append(ids, id)
	}
	if len(ids) > maxSummaries {
		return nil, refuse(http.StatusBadRequest, "ask for up to %d commands at once", maxSummaries)
	}
	return c.summariesOf(ids)
}

// summariesOf leaves out the commands that the log no longer has.
func (c *call) summariesOf(ids []int64) ([]summary, error) {
	summaries := []summary{}
	for _, id := range ids {
		logged, found, err := lowlevel.FS.LogEntry(c.ctx, c.files, id)
		if err != nil {
			return nil, err
		}
		if !found {
			continue
		}
		list, err := c.changesOf(logged)
		if err != nil {
			return nil, err
		}
		summaries = append(summaries, c.rowOf(logged).with(list))
	}
	return summaries, nil
}

func (c *call) rowOf(logged sqlfs.Command) summary {
	if short := head(logged.Script, maxSummaryScript); short != logged.Script {
		logged.Script = short + "…"
	}
	return c.summaryOf(logged)
}

func (c *call) summaryOf(logged sqlfs.Command) summary {
	_, noJob := c.Workspace.FindJob(logged.ID)
	return summary{
		ID: logged.ID, Script: text(logged.Script), Dir: text(logged.Dir), Backend: text(logged.Backend),
		Started: logged.Started, DurationMs: float64(logged.Duration.Microseconds()) / 1000,
		State: logged.State, Status: logged.Status, ChangeCount: logged.ChangeCount,
		Kept: logged.Kept, Undoes: logged.Undoes, UndoneBy: logged.UndoneBy,
		IsJob: noJob == nil, CanStop: noJob == nil || isScript(logged),
	}
}

// with sums up the command's changes.
func (s summary) with(list changeList) summary {
	files := list.Files
	if gitData := slices.IndexFunc(files, func(file changedFile) bool { return file.IsGitData }); gitData > 0 {
		files = files[:gitData]
	}
	for _, file := range files {
		if file.Kind == "deleted" {
			s.Deleted++
		}
	}
	if len(files) > 0 {
		s.FirstPath = files[0].Path
		s.FileCount = len(files) + list.Unlisted
	}
	return s
}

// changesOf returns an empty list for a command that is running, or whose history is gone.
func (c *call) changesOf(logged sqlfs.Command) (changeList, error) {
	if len(logged.Changes) == 0 {
		return changeList{Files: []changedFile{}}, nil
	}
	_, changes, err := lowlevel.FS.CommandChanges(c.ctx, c.files, logged.ID)
	if errors.Is(err, sqlfs.ErrNotKept) { // since a moment ago
		return changeList{Files: []changedFile{}}, nil
	}
	if err != nil {
		return changeList{}, err
	}
	list := listChanges(changes.List(), "")
	list.Unlisted += max(0, logged.ChangeCount-len(logged.Changes))
	return list, nil
}

// isScript reports whether a command is of the kind whose process heeds a request to stop.
func isScript(logged sqlfs.Command) bool {
	return logged.Backend == computerfs.ShellBackend || logged.Backend == computerfs.LinuxBackend
}

// logEntry returns the command that the call's id names.
func (c *call) logEntry() (sqlfs.Command, error) {
	id, err := c.id()
	if err != nil {
		return sqlfs.Command{}, err
	}
	logged, found, err := lowlevel.FS.LogEntry(c.ctx, c.files, id)
	if err == nil && !found {
		err = refuse(http.StatusNotFound, "there is no command %d in the log", id)
	}
	return logged, err
}

func (c *call) command() (any, error) {
	logged, err := c.logEntry()
	if err != nil {
		return nil, err
	}
	list, err := c.changesOf(logged)
	return struct {
		summary
		changeList
	}{c.summaryOf(logged).with(list), list}, err
}

func (c *call) commandDiff() (any, error) {
	id, err := c.id()
	if err != nil {
		return nil, err
	}
	_, changes, err := lowlevel.FS.CommandChanges(c.ctx, c.files, id)
	if err != nil {
		return nil, err
	}
	return compareListed(c.ctx, changes, c.query.Get("before"), c.query.Get("after"))
}
