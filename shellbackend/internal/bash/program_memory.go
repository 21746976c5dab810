package bash

// MemoryLimit is for a command whose memory is not on Go's heap, and so must count it itself.
// exceed ends the script for passing the limit.
func (l *launch) MemoryLimit() (bytes int64, exceed func()) {
	return l.world.limits.MemoryBytes, l.world.exceedMemory
}
