package server

import (
	"os"
	"sync"
	"time"
)

const (
	// measureInterval is how often a large directory is measured, as that takes a call for each file.
	measureInterval = time.Minute
	// fewWorkspaces is how many can be measured whenever the metrics are asked for.
	fewWorkspaces = 1000
)

// storedFile is a workspace's file in the directory.
type storedFile struct {
	name     string
	modified time.Time
	bytes    int64
}

// dirSize counts the workspaces' files, and the bytes of all that is in the directory.
type dirSize struct {
	workspaces int
	bytes      int64
}

// dirMeter measures the server's directory, for eviction and for the metrics.
type dirMeter struct {
	dir string

	mutex    sync.Mutex // guards the fields below
	latest   dirSize
	measured time.Time
}

// measure returns the workspaces' files, and the bytes of all that is in the directory.
func (m *dirMeter) measure() (files []storedFile, total int64, err error) {
	entries, err := os.ReadDir(m.dir)
	if err != nil {
		return nil, 0, err
	}
	for _, entry := range entries {
		info, err := entry.Info()
		if err != nil { // it has been removed
			continue
		}
		total += info.Size()
		if name, isWorkspace := nameOfFile(entry.Name()); isWorkspace {
			files = append(files, storedFile{name, info.ModTime(), info.Size()})
		}
	}
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.latest = dirSize{len(files), total}
	m.measured = time.Now()
	return files, total, nil
}

// size is up to date for a directory with few workspaces. For any other it may be measureInterval old.
func (m *dirMeter) size(now time.Time) (dirSize, error) {
	m.mutex.Lock()
	latest, measured := m.latest, m.measured
	m.mutex.Unlock()
	if latest.workspaces > fewWorkspaces && now.Sub(measured) < measureInterval {
		return latest, nil
	}
	files, total, err := m.measure()
	return dirSize{len(files), total}, err
}
