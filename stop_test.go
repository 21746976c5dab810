package computerfs_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/computerfs/computerfs"
	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
)

func TestAnotherOpeningOfTheWorkspaceStopsAJobAndNoOther(t *testing.T) {
	t.Parallel()
	everywhere(t, func(p place) {
		ctx, cancel := context.WithTimeout(p.Context(), 2*time.Minute)
		defer cancel()
		other, err := computerfs.Open(p.w.Path(), nil)
		ok(p, err)
		defer other.Close()
		spared, err := p.w.StartJob(ctx, computerfs.Request{Script: "sleep 600", Backend: p.backend})
		ok(p, err)
		left, err := p.w.FindJob(p.run("sleep 600 &").Job)
		ok(p, err)

		ok(p, lowlevel.FS.AskToStop(ctx, other.FS(), left.ID()))
		result, err := left.Wait(ctx)
		ok(p, err)
		output, err := left.Read(ctx, 0, 0)
		ok(p, err)
		if result.ExitCode != computerfs.StatusKilled || !strings.Contains(output.Text(), "was stopped from") {
			p.Errorf("the job ended with %d, and printed %q", result.ExitCode, output.Text())
		}
		if state := spared.Status().State; state != "running" {
			p.Errorf("the other job is %s", state)
		}
	})
}
