package server

import (
	"errors"
	"net/http"
	"strconv"
	"time"

	"github.com/computerfs/computerfs"
	"github.com/computerfs/computerfs/sqlfs"
)

const (
	// offsetHeader has the offset of the body's first byte. It is past the one that was asked for if
	// older output is no longer kept.
	offsetHeader = "Computerfs-Offset"
	// endedHeader says that no output follows this body's.
	endedHeader = "Computerfs-Ended"

	// httpReader and sessionlessReader are the bookmarks of this route, and of the job tool with no session.
	httpReader        = "\x00http"
	sessionlessReader = ""
)

var errFellBehind = errors.New("the job printed faster than the caller read, and some output is no longer kept")

// readJobOutput sends raw bytes, so that a caller whose connection drops can count what it got.
func (s *Server) readJobOutput(c *call) error {
	from, err := c.number("from")
	if err != nil {
		return err
	}
	follow, err := c.flag("follow")
	if err != nil {
		return err
	}
	job, logged, err := c.findJob()
	if err != nil {
		return err
	}
	if job == nil {
		return refusal(http.StatusGone, "the output of the command %d is no longer kept", logged.ID)
	}
	output, err := job.Read(c.context(), from, 0)
	if err != nil {
		return err
	}
	if c.wantsEvents() {
		c.Header().Set("Content-Type", eventsType)
	} else {
		c.Header().Set("Content-Type", "application/octet-stream")
	}
	c.Header().Set("X-Content-Type-Options", "nosniff")
	c.Header().Set(offsetHeader, strconv.FormatInt(from+output.Dropped, 10))
	if follow {
		return c.followJob(job, output)
	}
	c.Header().Set(endedHeader, strconv.FormatBool(output.Ended))
	if !c.wantsEvents() {
		c.Header().Set("Content-Length", strconv.FormatInt(output.Next-from-output.Dropped, 10))
	}
	return c.sendOutput(job, output)
}

// followJob ends the body cleanly only when the job has ended. A gap would make the caller's count
// wrong, so it breaks the connection too.
func (c *call) followJob(job *computerfs.BackgroundJob, output computerfs.JobOutput) error {
	c.endWithWorkspace()
	commit := c.postponeCommit()
	for {
		if err := c.sendOutput(job, output); err != nil {
			return err
		}
		if output.Ended {
			return commit()
		}
		if err := c.FlushError(); err != nil {
			return err
		}
		var err error
		output, err = job.Read(c.context(), output.Next, time.Hour)
		if err != nil {
			return err
		}
		if output.Dropped > 0 {
			return errFellBehind
		}
	}
}

func (c *call) sendOutput(job *computerfs.BackgroundJob, output computerfs.JobOutput) error {
	for _, chunk := range output.Chunks {
		if err := c.sendChunk(chunk); err != nil {
			return err
		}
	}
	job.SetBookmark(httpReader, output.Next)
	return nil
}

// endWithWorkspace is for a request with no end of its own, which would keep a retired slot from closing.
// Nor does it outlast its token.
func (c *call) endWithWorkspace() {
	c.stopWith(c.held.wanted)
	if !c.caller.isOperator() {
		expiry := time.AfterFunc(time.Until(c.caller.ExpiresAt.Time), func() { c.stop(errExpiredToken) })
		c.untie = append(c.untie, expiry.Stop)
	}
}

// hasUnreadOutput reports whether closing would lose what an ended job has printed, and nobody has seen.
func hasUnreadOutput(workspace *computerfs.Workspace) bool {
	for _, job := range workspace.Jobs() {
		status := job.Status()
		read := max(job.Bookmark(httpReader), job.Bookmark(sessionlessReader))
		if status.State != sqlfs.Running && status.OutputSize > read {
			return true
		}
	}
	return false
}
