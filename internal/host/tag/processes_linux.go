package tag

import (
	"errors"

	"golang.org/x/sys/unix"

	"github.com/computerfs/computerfs/internal/host/hostprocess"
)

// Of is [Read] in one system call, for a thread of this user and of this namespace of process ids.
func Of(thread int) (uint64, error) {
	var limit unix.Rlimit
	err := unix.Prlimit(thread, unix.RLIMIT_LOCKS, nil, &limit)
	return limit.Max, err
}

// Set gives a tag to a thread's process.
func Set(thread int, tag uint64) error {
	return unix.Prlimit(thread, unix.RLIMIT_LOCKS, &unix.Rlimit{Cur: tag, Max: tag}, nil)
}

// Processes lists, under their tags, those of [hostprocess.IDs] that [Of] can read.
func Processes() map[uint64][]int {
	// A process that ends as the list is read may have left a child that is not in it.
	const attempts = 8
	found := map[uint64][]int{}
	for range attempts {
		clear(found)
		settled := true
		for _, pid := range hostprocess.IDs() {
			tag, err := Of(pid)
			if err == nil {
				found[tag] = append(found[tag], pid)
			}
			settled = settled && !errors.Is(err, unix.ESRCH)
		}
		if settled {
			break
		}
	}
	return found
}
