// Package packing moves objects between repositories: it chooses them, writes them as a pack, and
// checks and indexes a pack that arrives.
//
// It counts on one rule, and keeps it: a repository that has an object has all that the object
// refers to, but for the parents of a shallow commit.
package packing

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/objectstore"
	"github.com/computerfs/computerfs/gitops/internal/repo"
)

const bufferSize = 1 << 20

// Arrival describes a pack that is to be received.
type Arrival struct {
	// Shallow holds the commits that come without their parents.
	Shallow map[object.ID]bool
	// Progress, if set, is shown how far the work is.
	Progress io.Writer
	// Rules, if set, are checked for each object.
	Rules *Rules
}

// Receive stores a pack and its index. If the pack is damaged or incomplete, it stores nothing.
func Receive(r *repo.Repo, stream io.Reader, arrival Arrival) error {
	dir, steady := r.Objects.Dir()+"/pack", r.Steady()
	if err := r.FS.MkdirAll(dir, 0o777); err != nil {
		return command.Errorf("unable to create '%s': %w", dir, err)
	}
	file, err := r.FS.CreateTemp(dir, "tmp_pack_*", 0o444)
	if err != nil {
		return command.Errorf("unable to create temporary file: %w", err)
	}
	indexName := file.Name() + "_index"
	defer func() {
		// After a success these names are gone; after a failure its cause is the one to tell.
		_, _, _ = file.Close(), steady.Unlink(file.Name()), steady.Unlink(indexName)
	}()
	size, err := download(file, stream, arrival.Progress)
	if err != nil {
		return err
	}
	pack := indexer{repo: r, file: file, size: size, Arrival: arrival}
	objects, checksum, err := pack.index()
	if err != nil {
		return command.Errorf("the pack that was received is unusable: %w", err)
	}
	if len(objects) == 0 {
		return nil
	}
	if len(pack.borrowed) > 0 {
		if checksum, err = pack.complete(file); err != nil {
			return command.Errorf("unable to write pack: %w", err)
		}
	}
	// The index comes last, since it is what makes a pack count.
	base := dir + "/pack-" + checksum.String()
	isNew := !r.Exists(base + ".idx")
	if err = r.FS.WriteFile(indexName, objectstore.EncodePackIndex(pack.objects, checksum), 0o444); err == nil {
		if err = steady.Rename(file.Name(), base+".pack"); err == nil {
			err = steady.Rename(indexName, base+".idx")
		}
	}
	if err != nil {
		return command.Errorf("unable to write pack: %w", err)
	}
	r.Objects.Reload()
	if arrival.Rules == nil {
		return nil
	}
	items := make([]objectstore.Item, len(objects))
	for at, packed := range objects {
		items[at] = objectstore.Item{ID: packed.ID, Type: pack.kinds[at]}
	}
	// The checks read one object from another, so the pack is stored for them, and then taken back.
	err = fatal.Catch(func() error { return arrival.Rules.CheckAll(r, items) })
	if err != nil && isNew {
		r.Objects.Close()
		return errors.Join(err, steady.Unlink(base+".idx"), steady.Unlink(base+".pack"))
	}
	return err
}

func download(file io.Writer, stream io.Reader, progress io.Writer) (size int64, err error) {
	writer, buffer := bufio.NewWriterSize(file, bufferSize), make([]byte, 64<<10)
	shown := meter{to: progress, title: "Receiving objects"}
	for ended := false; !ended; {
		n, err := stream.Read(buffer)
		if ended = errors.Is(err, io.EOF); err != nil && !ended {
			return 0, err
		}
		if _, err = writer.Write(buffer[:n]); err == nil && ended {
			err = writer.Flush()
		}
		if err != nil {
			return 0, command.Errorf("unable to write pack: %w", err)
		}
		size += int64(n)
		if shown.due(ended) {
			shown.print(ended, "%.2f MiB", float64(size)/(1<<20))
		}
	}
	return size, nil
}

// meter is a line of progress that is drawn over itself.
type meter struct {
	to    io.Writer
	title string
	drawn time.Time
}

func (m *meter) due(last bool) bool {
	return m.to != nil && (last || time.Since(m.drawn) > 100*time.Millisecond)
}

func (m *meter) print(last bool, format string, args ...any) {
	end := "\r"
	m.drawn = time.Now()
	if last {
		end = ", done.\n"
	}
	fmt.Fprint(m.to, m.title, ": ", fmt.Sprintf(format, args...), end)
}

func (m *meter) count(done, total int) {
	if m.due(done == total) {
		m.print(done == total, "%3d%% (%d/%d)", 100*done/total, done, total)
	}
}
