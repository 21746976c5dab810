package guest

import (
	"bytes"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/computerfs/computerfs/linuxbackend/internal/link"
)

const (
	sharedMemoryDir = "/dev/shm"
	// inodeBytes is about what the kernel needs for a file, however small.
	inodeBytes = 1024
	// notableGrowth is the least change that is worth a search of every process's descriptors.
	notableGrowth = 1 << 20
)

// memoryFiles follows the memory that belongs to no process: the files in /dev, those from
// memfd_create, and System V's segments. The kernel does not say who filled them, so each growth is
// charged to the command that the evidence points to.
type memoryFiles struct {
	total int64
	// charged has each command's part of the total.
	charged usage

	// The rest is as of the latest search.
	named, onHost int64
	// held has the sizes of the files that were open, and of the segments.
	held map[fileID]int64
	// written is how much each command's processes had written to anything.
	written map[uint64]int64
}

type fileID struct {
	kind  fileKind
	inode uint64
}

type fileKind int

const (
	namedFile fileKind = iota
	namelessFile
	systemVSegment
)

// evidence is what a command has done between two searches.
type evidence struct {
	// grew is the growth of the files that it holds.
	grew  int64
	wrote int64
}

// mayHaveChanged is cheap. The host's count is the only sign that a nameless file has grown.
func (f *memoryFiles) mayHaveChanged() bool {
	return distance(namedBytes(), f.named) >= notableGrowth || distance(hostsBytes(), f.onHost) >= notableGrowth
}

func namedBytes() int64 { return bytesIn(sharedMemoryDir) + bytesIn(link.CallsDir) }
func hostsBytes() int64 { return readTable("/proc/meminfo").sum("Shmem:") }

// presumption is the command that is charged with a growth, unless the evidence against another has a
// higher score. With the zero value, a growth that leaves no evidence is charged to nobody.
type presumption struct {
	command uint64
	score   int
}

// endedScore stands in for the evidence of a command whose processes have just gone.
const endedScore = 2

// update searches the processes for their files.
func (f *memoryFiles) update(census []process, presumed presumption) {
	f.named = namedBytes()
	f.onHost = hostsBytes()
	found := f.search(census)
	total := f.named
	for id, size := range f.held {
		if id.kind != namedFile {
			total += size
		}
	}
	if growth := total - f.total; growth > 0 {
		f.charged[f.suspect(found, growth, presumed)] += growth
		delete(f.charged, 0)
	}
	if charged := f.charged.total(); charged > total {
		for id, part := range f.charged {
			f.charged[id] = int64(float64(part) * float64(total) / float64(charged))
		}
	}
	f.total = total
}

func (f *memoryFiles) search(census []process) map[uint64]evidence {
	found := map[uint64]evidence{}
	held := map[fileID]int64{}
	hold := func(command uint64, id fileID, size int64) {
		if _, seen := held[id]; !seen {
			held[id] = size
			found[command] = evidence{grew: found[command].grew + max(0, size-f.held[id])}
		}
	}
	written := map[uint64]int64{}
	commandOf := map[int]uint64{}
	for _, p := range census {
		commandOf[p.pid] = p.command
		written[p.command] += readTable(procFile(p.thread, "io")).sum("wchar:") + p.shared
		for id, size := range openMemoryFiles(p.thread) {
			hold(p.command, id, size)
		}
	}
	for _, segment := range listSegments() {
		hold(commandOf[segment.creator], fileID{systemVSegment, uint64(segment.id)}, segment.size)
	}
	for command, count := range written {
		found[command] = evidence{grew: found[command].grew, wrote: count - f.written[command]}
	}
	f.held = held
	f.written = written
	return found
}

// suspect returns the command that most likely made a growth, or 0 if nothing points to any.
func (f *memoryFiles) suspect(found map[uint64]evidence, growth int64, presumed presumption) uint64 {
	best := presumed
	for command, done := range found {
		score := 0
		if done.grew >= growth/2 {
			score += 4
		}
		if done.wrote >= growth/2 {
			score += 2
		}
		if done.grew > 0 || (score > 0 && f.charged[command] > 0) {
			score++
		}
		if command != 0 && score > best.score {
			best = presumption{command, score}
		}
	}
	return best.command
}

// counts reports whether the total has the file behind a mapping.
func (f *memoryFiles) counts(name, inode string) bool {
	if strings.HasPrefix(name, "/memfd:") {
		number, _ := strconv.ParseUint(inode, 10, 64) // the kernel wrote it
		_, isOpen := f.held[fileID{namelessFile, number}]
		return isOpen
	}
	return strings.HasPrefix(name, sharedMemoryDir+"/") || strings.HasPrefix(name, "/SYSV")
}

// openMemoryFiles gives the sizes of those that a process has open.
func openMemoryFiles(pid int) map[fileID]int64 {
	sizes := map[fileID]int64{}
	dir := procFile(pid, "fd/")
	for _, name := range namesIn(dir) {
		var start [16]byte
		_, _ = unix.Readlink(dir+name, start[:]) // one that was closed matches nothing
		kind := namedFile
		if bytes.HasPrefix(start[:], []byte("/memfd:")) {
			kind = namelessFile
		} else if !bytes.HasPrefix(start[:], []byte(sharedMemoryDir+"/")) {
			continue
		}
		var info unix.Stat_t
		if unix.Stat(dir+name, &info) == nil {
			sizes[fileID{kind, info.Ino}] = info.Blocks * 512
		}
	}
	return sizes
}

func bytesIn(mountPoint string) int64 {
	var usage unix.Statfs_t
	if unix.Statfs(mountPoint, &usage) != nil {
		return 0
	}
	return int64((usage.Blocks-usage.Bfree)*uint64(usage.Bsize) + (usage.Files-usage.Ffree)*inodeBytes)
}

func distance(a, b int64) int64 { return max(a-b, b-a) }

// segment is a piece of System V's shared memory.
type segment struct {
	id, creator int
	size        int64
	isAttached  bool
	// changed is when it was made or last attached, in seconds since 1970.
	changed int64
}

func listSegments() (segments []segment) {
	const id, creator, attachments, attached, created, resident, swapped = 1, 4, 6, 11, 13, 14, 15
	_, rows, _ := bytes.Cut(readTable("/proc/sysvipc/shm"), []byte("\n"))
	for row := range bytes.Lines(rows) {
		if fields := bytes.Fields(row); len(fields) > swapped {
			segments = append(segments, segment{
				id:         int(amount(fields[id])),
				creator:    int(amount(fields[creator])),
				size:       amount(fields[resident]) + amount(fields[swapped]),
				isAttached: amount(fields[attachments]) > 0,
				changed:    max(amount(fields[attached]), amount(fields[created])),
			})
		}
	}
	return segments
}
