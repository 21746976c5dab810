package page

import (
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
	"github.com/computerfs/computerfs/sqlfs"
)

const (
	// maxShownOutput is how much of the end of a job's output the page gets.
	maxShownOutput = 32 << 10
	// stopPatience is how long another process has to stop its script.
	stopPatience = 20 * time.Second
)

func (c *call) output() (any, error) {
	id, err := c.id()
	if err != nil {
		return nil, err
	}
	job, err := c.Workspace.FindJob(id)
	if err != nil {
		return nil, refuse(http.StatusNotFound, "the output of command %d is not kept", id)
	}
	from := max(0, job.Status().OutputSize-maxShownOutput)
	output, err := job.Read(c.ctx, from, 0)
	shown := output.Text()
	if _, rest, found := strings.Cut(shown, "\n"); found && from > 0 && rest != "" {
		shown = rest // the first line has lost its start
	}
	return struct {
		Text    text  `json:"text"`
		Earlier int64 `json:"earlier"`
	}{text(shown), output.Next - int64(len(shown))}, err
}

// stop answers when the command has ended.
func (c *call) stop() (any, error) {
	logged, err := c.logEntry()
	if err != nil || logged.State != sqlfs.Running {
		return struct{}{}, err
	}
	if job, err := c.Workspace.FindJob(logged.ID); err == nil {
		job.Kill()
		return struct{}{}, nil
	}
	if !isScript(logged) {
		return nil, refuse(http.StatusConflict, "command %d can be stopped only where it was started", logged.ID)
	}
	ctx, cancel := context.WithTimeout(c.ctx, stopPatience)
	defer cancel()
	if lowlevel.FS.AskToStop(ctx, c.files, logged.ID) != nil {
		return nil, refuse(http.StatusConflict, "the process that runs command %d has not stopped it: "+
			"it may be suspended, or of an older release", logged.ID)
	}
	return struct{}{}, nil
}
