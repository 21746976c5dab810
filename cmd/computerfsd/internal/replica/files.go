package replica

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/benbjohnson/litestream"
	"github.com/superfly/ltx"
)

// files is one prefix, as Litestream's ReplicaClient. Litestream's own client for S3 looks for
// keys in many places, a metadata address among them.
type files struct {
	bucket *Bucket
	prefix string
	// scratch is a directory for a file whose size is not known until it ends.
	scratch string
	// frozen, if it is set, stands for every listing.
	frozen []*ltx.FileInfo
	// addedFiles and addedBytes count the uploads of commits.
	addedFiles, addedBytes atomic.Int64
}

func (b *Bucket) files(name string, prefix uint64) *files {
	return &files{bucket: b, prefix: fmt.Sprintf("%s%s/%016x/", b.root, name, prefix)}
}

func (f *files) key(level int, first, last ltx.TXID) string {
	return f.prefix + strconv.Itoa(level) + "/" + ltx.FormatFilename(first, last)
}

// list returns the files, from the lowest level up. Commits move only to higher levels, so a
// listing in this order misses none, even while they move.
func (f *files) list(ctx context.Context) ([]*ltx.FileInfo, error) {
	if f.frozen != nil {
		return f.frozen, nil
	}
	infos := []*ltx.FileInfo{}
	err := f.bucket.eachKey(ctx, f.prefix, func(key string, size int64) {
		dir, name, _ := strings.Cut(key, "/")
		level, levelErr := strconv.Atoi(dir)
		if first, last, err := ltx.ParseFilename(name); err == nil && levelErr == nil {
			infos = append(infos, &ltx.FileInfo{Level: level, MinTXID: first, MaxTXID: last, Size: size})
		}
	})
	return infos, err
}

func (f *files) Type() string               { return "s3" }
func (f *files) Init(context.Context) error { return nil }
func (f *files) SetLogger(*slog.Logger)     {}

func (f *files) LTXFiles(ctx context.Context, level int, seek ltx.TXID, _ bool) (ltx.FileIterator, error) {
	infos, err := f.list(ctx)
	return ltx.NewFileInfoSliceIterator(slices.DeleteFunc(slices.Clone(infos), func(info *ltx.FileInfo) bool {
		return info.Level != level || info.MinTXID < seek
	})), err
}

func (f *files) OpenLTXFile(ctx context.Context, level int, first, last ltx.TXID, offset, size int64,
) (io.ReadCloser, error) {
	content := f.bucket.download(ctx, f.key(level, first, last), offset, size)
	if err := f.bucket.retrier.Do(ctx, content.open); err != nil {
		content.Close()
		return nil, err
	}
	return content, nil
}

func (f *files) WriteLTXFile(ctx context.Context, level int, first, last ltx.TXID, content io.Reader,
) (*ltx.FileInfo, error) {
	if last == 1 { // it holds every page, and at a low level each compaction would copy it
		level = litestream.SnapshotLevel
	}
	file, isFile := content.(*os.File)
	if !isFile {
		var err error
		if file, err = os.CreateTemp(f.scratch, "upload"); err != nil {
			return nil, err
		}
		defer file.Close()
		_ = os.Remove(file.Name()) // a leftover goes with the directory
		if _, err := io.Copy(file, content); err != nil {
			return nil, err
		}
	}
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	err = f.bucket.put(ctx, f.key(level, first, last), file, info.Size())
	if err == nil && level == 0 {
		f.addedFiles.Add(1)
		f.addedBytes.Add(info.Size())
	}
	return &ltx.FileInfo{Level: level, MinTXID: first, MaxTXID: last, Size: info.Size()}, err
}

func (f *files) DeleteLTXFiles(ctx context.Context, infos []*ltx.FileInfo) error {
	keys := make([]string, len(infos))
	for i, info := range infos {
		keys[i] = f.key(info.Level, info.MinTXID, info.MaxTXID)
	}
	return f.bucket.remove(ctx, keys)
}

func (f *files) DeleteAll(ctx context.Context) error {
	infos, err := f.list(ctx)
	if err != nil {
		return err
	}
	return f.DeleteLTXFiles(ctx, infos)
}
