package worktree

import (
	"cmp"
	"runtime"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/computerfs/computerfs/gitops/internal/fatal"
)

// Each worker needs a connection to the store, which a few tasks do not repay.
const (
	tasksPerWorker = 4
	maxWorkers     = 8
)

// inParallel calls work with each number below count, on several cores if there are enough.
func (t *Tree) inParallel(count int, work func(i int)) {
	var next atomic.Int64
	worker := func() error {
		defer next.Store(int64(count)) // a failure stops the others
		return fatal.Catch(func() error {
			for i := next.Add(1) - 1; i < int64(count) && t.Context.Err() == nil; i = next.Add(1) - 1 {
				work(int(i))
			}
			return t.Context.Err()
		})
	}
	var others errgroup.Group
	for range min(runtime.GOMAXPROCS(0), count/tasksPerWorker, maxWorkers) - 1 {
		others.Go(worker)
	}
	fatal.Check(cmp.Or(worker(), others.Wait()))
}
