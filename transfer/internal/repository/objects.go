package repository

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/hex"
	"errors"
	"io"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/idxfile"

	"github.com/computerfs/computerfs/internal/wiring"
	"github.com/computerfs/computerfs/sqlfs"
	"github.com/computerfs/computerfs/transfer/internal/side"
)

// maxAlternateDepth is git's own limit.
const maxAlternateDepth = 5

// objectDirs returns the directory of objects, and those that it borrows from.
func (r *Repository) objectDirs() []string {
	dirs := []string{r.CommonDir + "/objects"}
	for depth, next := 0, 0; depth <= maxAlternateDepth; depth++ {
		for end := len(dirs); next < end; next++ {
			for line := range strings.Lines(r.line(dirs[next] + "/info/alternates")) {
				line = strings.TrimRight(line, "\r\n")
				if dir := from(dirs[next], line); line != "" && line[0] != '#' && !slices.Contains(dirs, dir) {
					dirs = append(dirs, dir)
				}
			}
		}
	}
	return dirs
}

// objectFiles returns the files that hold objects, by their paths in a directory of objects. It leaves
// out caches that git can make again, and files that are still being written.
func (r *Repository) objectFiles() (files []Entry, losses []sqlfs.Loss, err error) {
	seen := map[string]bool{}
	for _, objects := range r.objectDirs() {
		dirs, lost, err := r.salvage(objects)
		if err != nil {
			return nil, nil, err
		}
		losses = append(losses, lost...)
		for _, dir := range dirs {
			if !dir.IsDir() || dir.Name() != "pack" && len(dir.Name()) != 2 {
				continue
			}
			listing, err := r.Side.List(dir)
			if err != nil {
				return nil, nil, err
			}
			losses = append(losses, listing.Losses...)
			for _, file := range listing.Files {
				if name := dir.Name() + "/" + file.Name(); file.IsRegular() && holdsObjects(name) && !seen[name] {
					seen[name] = true
					files = append(files, Entry{Name: name, File: file})
				}
			}
		}
	}
	// An index makes its pack count, so it comes after it.
	isIndex := func(file Entry) int { return strings.Count(file.Name, ".idx") }
	slices.SortStableFunc(files, func(a, b Entry) int { return cmp.Compare(isIndex(a), isIndex(b)) })
	return files, losses, nil
}

// salvage is list for a caller that goes on past damage.
func (r *Repository) salvage(name string) ([]*side.File, []sqlfs.Loss, error) {
	dir, err := r.Side.Stat(name)
	if !dir.IsDir() {
		return nil, nil, err
	}
	listing, err := r.Side.List(dir)
	return listing.Files, listing.Losses, err
}

func holdsObjects(name string) bool {
	if file, packed := strings.CutPrefix(name, "pack/"); packed {
		kinds := []string{".pack", ".idx", ".promisor", ".mtimes"}
		return slices.Contains(kinds, path.Ext(file)) && !strings.HasPrefix(file, ".") && !strings.HasPrefix(file, "tmp_")
	}
	_, err := hex.DecodeString(strings.Replace(name, "/", "", 1))
	return err == nil
}

// copyObjects gives a workspace's repository each file of objects that it lacks.
func copyObjects(source, target *Repository) error {
	files, losses, err := source.objectFiles()
	if err != nil {
		return err
	}
	if len(losses) > 0 {
		return errors.New(losses[0].Path + ": " + losses[0].Reason)
	}
	had, _, err := target.objectFiles()
	if err != nil {
		return err
	}
	// One that the target has already is whole there, or marked.
	shallow := source.shallow()
	known := target.having(slices.DeleteFunc(slices.Clone(shallow), func(id string) bool { return !isID(id) }))
	shallow = slices.DeleteFunc(shallow, func(id string) bool { return !isID(id) || slices.Contains(known, id) })
	if err := target.addShallow(shallow); err != nil {
		return err
	}
	has := map[string]bool{}
	for _, file := range had {
		has[file.Name] = true
	}
	for _, file := range files {
		if has[file.Name] {
			continue
		}
		copied := *file.File
		copied.Path = target.CommonDir + "/objects/" + file.Name
		if err := target.Side.Put(&copied, side.Copy(source.Side, file.File, &side.Digest{}), false); err != nil {
			return err
		}
	}
	return nil
}

// addShallow marks commits that have come without their parents.
func (r *Repository) addShallow(commits []string) error {
	if len(commits) == 0 {
		return nil
	}
	return r.Side.EditLocked(r.CommonDir+"/shallow", func() ([]byte, error) {
		all := slices.Compact(slices.Sorted(slices.Values(append(r.shallow(), commits...))))
		return []byte(strings.Join(all, "\n") + "\n"), nil
	})
}

// shallow returns the commits whose parents were left out of a shallow clone.
func (r *Repository) shallow() []string { return strings.Fields(r.line(r.CommonDir + "/shallow")) }

// having returns those of some objects that the repository has.
func (r *Repository) having(ids []string) (found []string) {
	for _, objects := range r.objectDirs() {
		ids = slices.DeleteFunc(ids, func(id string) bool {
			isLoose := r.has(objects + "/" + id[:2] + "/" + id[2:])
			if isLoose {
				found = append(found, id)
			}
			return isLoose
		})
		packs, _ := r.list(objects + "/pack")
		for _, file := range packs {
			if len(ids) > 0 && path.Ext(file.Path) == ".idx" {
				var packed []string
				packed, ids = r.searchIndex(file.Path, ids)
				found = append(found, packed...)
			}
		}
	}
	return found
}

func (r *Repository) searchIndex(name string, ids []string) (found, others []string) {
	content, _ := r.Side.ReadFile(name)
	index := idxfile.NewMemoryIndex()
	if idxfile.NewDecoder(bytes.NewReader(content)).Decode(index) != nil {
		return nil, ids // more is sent than need be
	}
	for _, id := range ids {
		if contains, _ := index.Contains(plumbing.NewHash(id)); contains {
			found = append(found, id)
		} else {
			others = append(others, id)
		}
	}
	return found, others
}

// receive writes a pack, and then its index.
func (r *Repository) receive(pack wiring.Pack) error {
	name := r.CommonDir + "/objects/pack/" + pack.Name
	if r.has(name + ".idx") {
		return nil
	}
	if !r.has(path.Dir(name)) {
		if err := r.Side.Mkdir(&side.File{Path: path.Dir(name), Mode: 0o777}); err != nil {
			return err
		}
	}
	var index []byte
	stream := func(write side.WriteAt) (size int64, err error) {
		out := io.NewOffsetWriter(writerAt(write), 0)
		buffer := bufio.NewWriterSize(out, 1<<20)
		index, err = pack.Write(buffer)
		if err := cmp.Or(err, buffer.Flush()); err != nil {
			return 0, err
		}
		return out.Seek(0, io.SeekCurrent)
	}
	now := time.Now()
	file := side.File{Path: name + ".pack", Mode: sqlfs.TypeRegular | 0o444, Atime: now, Mtime: now}
	if err := r.Side.Put(&file, side.Content{Stream: stream}, r.has(file.Path)); err != nil {
		return err
	}
	file.Path = name + ".idx"
	// No reference may reach the disk before its objects.
	return cmp.Or(r.Side.Put(&file, side.Content{Data: index}, false), r.Side.Sync())
}

type writerAt side.WriteAt

func (w writerAt) WriteAt(data []byte, offset int64) (int, error) { return w(data, offset) }
