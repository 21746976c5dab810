package archive

import (
	"archive/zip"
	"compress/bzip2"
	"errors"
	"io"
	"math"
	"strings"

	"github.com/klauspost/compress/flate"

	"github.com/computerfs/computerfs/internal/pure/glob"
	"github.com/computerfs/computerfs/shellbackend/internal/codec"
	"github.com/computerfs/computerfs/sqlfs"
)

// The methods of compression that package zip has no name for.
const (
	deflate64Method = 9
	bzip2Method     = 12
)

// readZip reads an archive's directory.
func readZip(file *sqlfs.File) (*zip.Reader, error) {
	attr, err := file.Stat()
	if err != nil {
		return nil, err
	}
	archive, err := zip.NewReader(file, attr.Size)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // a destination confines them
		return nil, err
	}
	archive.RegisterDecompressor(zip.Deflate, flate.NewReader)
	archive.RegisterDecompressor(deflate64Method, func(r io.Reader) io.ReadCloser {
		return io.NopCloser(codec.NewDeflate64Reader(r))
	})
	archive.RegisterDecompressor(bzip2Method, func(r io.Reader) io.ReadCloser { return io.NopCloser(bzip2.NewReader(r)) })
	return archive, nil
}

// nameList is the globs that follow -x or -i, or that name members. A * matches slashes too.
type nameList struct {
	texts    []string
	patterns []*glob.Pattern
	used     []bool
}

func (l *nameList) add(text string, fold bool) {
	pattern := glob.Compile(strings.TrimPrefix(text, "./"), glob.Options{FoldCase: fold})
	l.texts, l.patterns, l.used = append(l.texts, text), append(l.patterns, pattern), append(l.used, false)
}

func (l *nameList) matches(name string) (matched bool) {
	for i, pattern := range l.patterns {
		if pattern.Match(name) {
			l.used[i], matched = true, true
		}
	}
	return matched
}

// admits is matches, but an empty list admits every name.
func (l *nameList) admits(name string) bool { return len(l.texts) == 0 || l.matches(name) }

func (l *nameList) unused() (texts []string) {
	for i, text := range l.texts {
		if !l.used[i] {
			texts = append(texts, text)
		}
	}
	return texts
}

// percentSaved rounds as zip and unzip do.
func percentSaved(compressed, plain uint64) int {
	if plain == 0 {
		return 0
	}
	return int(math.Round(saving(int64(compressed), int64(plain))))
}
