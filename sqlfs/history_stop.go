package sqlfs

import (
	"context"
	"time"
)

// AskToStop asks whichever process runs a command to stop it, and waits until it is not running or
// ctx has ended. The request lasts only as long as the wait.
func (internals) AskToStop(ctx context.Context, f *FS, id int64) error {
	const interval = 25 * time.Millisecond
	side := f.store.side
	defer side.WithdrawStop(id)
	for side.IsRunning(id) {
		side.RequestStop(id) // again each time, since another asker in this process may have withdrawn it
		select {
		case <-time.After(interval):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	return nil
}

// IsAskedToStop reports whether anyone is in AskToStop for the command that f works for.
func (internals) IsAskedToStop(f *FS) bool {
	s := f.store
	s.lock.RLock()
	defer s.lock.RUnlock()
	r := f.writer.recording
	return r != nil && r.id != 0 && !s.closed && s.side.IsStopRequested(r.id)
}
