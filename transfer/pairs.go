package transfer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/computerfs/computerfs/internal/pure/pathname"
	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
	"github.com/computerfs/computerfs/sqlfs"
	"github.com/computerfs/computerfs/transfer/internal/repository"
)

// Pair is a directory of the workspace and one of the host that have a base.
type Pair struct{ Path, HostPath string }

// pairPrefix starts the name of each file, among the bases, that holds a pair's paths. A base's own
// files have only a hash of them.
const pairPrefix = "pair-"

// notePair records the two tops of an import or an export. That is no command's work, as later
// transfers rely on it too.
func (j *job) notePair() error {
	content := j.sourceTop + "\x00" + j.targetTop
	if j.direction == repository.Import {
		content = j.targetTop + "\x00" + j.sourceTop
	}
	dir, err := lowlevel.FS.BaseFS(lowlevel.FS.Unrecorded(j.own.FS), true)
	if err != nil {
		return err
	}
	name := fmt.Sprintf("%s%x", pairPrefix, xxh3.HashString128(content).Bytes())
	if _, err := dir.Stat(name); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return cmp.Or(dir.WriteFile(name, []byte(content), 0o600), dir.Flush())
}

// Pairs lists the directories that have been imported or exported and still have a base, in order.
// It leaves out a pair that is only a part of another.
func Pairs(ctx context.Context, files *sqlfs.FS) ([]Pair, error) {
	noted, err := notedPairs(files.WithContext(ctx))
	if err != nil {
		return nil, err
	}
	slices.SortFunc(noted, func(a, b Pair) int {
		return cmp.Or(strings.Compare(a.Path, b.Path), strings.Compare(a.HostPath, b.HostPath))
	})
	var pairs []Pair
	for _, pair := range noted {
		if slices.ContainsFunc(pairs, pair.isPartOf) {
			continue
		}
		j := newJob(ctx, files, repository.Export, Options{DryRun: true})
		j.loadHostBase(pair.Path, pair.HostPath)
		// A directory that is only on the way to others has no mode.
		if top := j.base.Find(j.baseTop); top != nil && top.Mode != 0 {
			pairs = append(pairs, pair)
		}
	}
	return pairs, context.Cause(ctx)
}

func (p Pair) isPartOf(other Pair) bool {
	return pathname.IsWithin(p.Path, other.Path) && p.HostPath == other.HostPath+p.Path[len(other.Path):]
}

func notedPairs(files *sqlfs.FS) (pairs []Pair, err error) {
	dir, err := lowlevel.FS.BaseFS(files, false)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	entries, err := dir.ReadDir(".")
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name, pairPrefix) {
			continue
		}
		content, err := dir.ReadFile(entry.Name)
		if err != nil {
			return nil, err
		}
		own, host, _ := strings.Cut(string(content), "\x00")
		pairs = append(pairs, Pair{own, host})
	}
	return pairs, nil
}
