package transfer

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"strconv"
	"strings"
	"time"

	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
	"github.com/computerfs/computerfs/sqlfs"
	"github.com/computerfs/computerfs/transfer/internal/base"
)

// generation is one forking on the way to a workspace. Each is a file among the bases: the fork's
// name and time on one line, and then the layer that describes its first files. The layers of later
// merges are in the workspace that took them.
type generation struct {
	name  string
	made  time.Time
	layer []byte
}

func generationFile(number int) string { return fmt.Sprint("origin-", number) }

func (g generation) peer() string { return "fork:" + g.name }

// readLineage returns the forkings that led to a workspace, the earliest first.
func readLineage(files *sqlfs.FS) (lineage []generation, err error) {
	bases, err := lowlevel.FS.BaseFS(files, false)
	for err == nil {
		var content []byte
		if content, err = bases.ReadFile(generationFile(len(lineage))); err == nil {
			header, layer, _ := bytes.Cut(content, []byte("\n"))
			name, made, _ := strings.Cut(string(header), " ")
			var nanoseconds int64
			nanoseconds, err = strconv.ParseInt(made, 10, 64)
			lineage = append(lineage, generation{name, time.Unix(0, nanoseconds), layer})
		}
	}
	if errors.Is(err, fs.ErrNotExist) {
		return lineage, nil
	}
	return nil, err
}

// addGeneration gives a new fork its name, and the layer of its first files.
func addGeneration(fork *sqlfs.FS, layer []byte) error {
	lineage, err := readLineage(fork)
	if err != nil {
		return err
	}
	bases, err := lowlevel.FS.BaseFS(fork, true)
	if err != nil {
		return err
	}
	header := fmt.Appendf(nil, "%s %d\n", rand.Text(), time.Now().UnixNano())
	return bases.WriteFile(generationFile(len(lineage)), append(header, layer...), 0o600)
}

// sharedStart returns the layer of what a workspace had in common with a fork before it first merged
// that fork. A fork of a fork also brings what its parent had changed, unless that is here already.
func sharedStart(files *sqlfs.FS, theirs []generation) (layer []byte, err error) {
	ours, err := readLineage(files)
	if err != nil {
		return nil, err
	}
	shared := 0
	for shared < min(len(ours), len(theirs)) && ours[shared].name == theirs[shared].name {
		shared++
	}
	if shared == len(theirs) { // this workspace comes from that fork, or is a copy of it
		return ours[min(shared, len(ours)-1)].layer, nil
	}
	layer = theirs[shared].layer
	for i, child := range theirs[shared+1:] {
		parent, err := base.Load(files, "/", theirs[shared+i].peer(), layer)
		if err != nil {
			return nil, err
		}
		layer = child.layer
		if parent.SavedAt().Before(child.made) {
			layer = parent.Whole()
		}
	}
	return layer, nil
}
