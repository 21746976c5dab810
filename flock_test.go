package computerfs_test

import (
	"context"
	"testing"
	"time"

	"github.com/computerfs/computerfs"
)

func TestAScriptsFlockEndsWithItHoweverItEnds(t *testing.T) {
	t.Parallel()
	w := open(t, computerfs.Options{})
	for _, ending := range []string{"true", "exit 3", "kill -9 $$", "exec true", "flock other sleep 1000", "flock lock true"} {
		ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
		_, _ = w.Exec(ctx, computerfs.Request{Script: "exec 9> lock; flock 9; " + ending}) // the last two are cut short
		cancel()
		wantOutput(t, w, "flock -n lock flock -n other echo free", "free\n")
	}
}
