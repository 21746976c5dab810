package search

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"slices"
	"strconv"
	"sync"
	"syscall"

	"github.com/computerfs/computerfs/internal/pure/regex"
	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
	"github.com/computerfs/computerfs/sqlfs"
)

const (
	bufferSize = 192 << 10
	// loadSize is room for a full batch's small files.
	loadSize = batchBytes + bufferSize
	// readSize is the store's chunk: it is quickest to read whole ones.
	readSize  = 64 << 10
	maxBuffer = 1 << 30
	// stepSize is how much text the slowest patterns search in some tens of milliseconds.
	stepSize = 8 << 10
	// deliverySize is how much output a searcher gathers.
	deliverySize = 32 << 10
)

var (
	buffers     = sync.Pool{New: func() any { return new([bufferSize]byte) }}
	loadBuffers = sync.Pool{New: func() any { return new([loadSize]byte) }}
	errLongLine = errors.New("the buffered text exceeded its limit of 1 GiB")
)

// searcher searches one file at a time.
type searcher struct {
	*query
	progress
	context context.Context
	fs      *sqlfs.FS
	pattern *regex.Regexp
	storage *[bufferSize]byte
	loaded  *[loadSize]byte // the content of the batch's small files

	// deliver reports whether it has kept the text, which can otherwise be used again.
	deliver   func(d delivery) (kept bool)
	out       []byte
	opensFile bool
	tally     tally
	delivered int64

	// Scratch space for the printers.
	spans    []span
	replaced []byte
}

// progress is how far the search of a file has come. Positions are indexes of buffer.
type progress struct {
	*target
	buffer []byte
	base   int64 // the offset of the buffer in the file
	// at is the next line to look at, and shown the end of the last one printed, or -1.
	at, shown int
	// counted is the start of line number+1.
	counted, number int
	owed            int // lines of context after a selected one
	done            bool

	selected, matches int
	selectedEnd       int64
	began             bool  // a line has been given to the printer
	outputStart       int64 // the output's length before this file
	nul               int64 // the offset of the first NUL, or -1
	// withheld is set if a selected line was not printed, for being binary.
	withheld bool
}

type span struct{ start, end int }

func newSearcher(ctx context.Context, fs *sqlfs.FS, q *query, deliver func(delivery) bool) *searcher {
	return &searcher{query: q, context: ctx, fs: fs, pattern: q.pattern.Clone(), deliver: deliver}
}

func (s *searcher) release() {
	if s.storage != nil {
		buffers.Put(s.storage)
	}
	if s.loaded != nil {
		loadBuffers.Put(s.loaded)
	}
}

func (s *searcher) searchAll(targets []target) {
	s.preload(targets)
	for i := range targets {
		if s.context.Err() != nil || s.report == reportNothing && s.tally.matchingFiles > 0 {
			break
		}
		if err := s.search(&targets[i]); err != nil && s.context.Err() == nil {
			s.tally.failed = true
			s.warn(s.printer.failure(targets[i].name, err))
		}
	}
	s.warn("")
}

// preload reads the small files of a batch together. Any that it misses are opened in their turn,
// which also tells why.
func (s *searcher) preload(targets []target) {
	small := make([]*target, 0, batchFiles)
	inos := make([]sqlfs.Ino, 0, batchFiles)
	for i := range targets {
		if file := &targets[i]; file.err == nil && file.stream == nil && file.attr.Size <= bufferSize {
			small = append(small, file)
			inos = append(inos, file.attr.Ino)
		}
	}
	if len(small) == 0 {
		return
	}
	if s.loaded == nil {
		s.loaded = loadBuffers.Get().(*[loadSize]byte)
	}
	if contents, err := lowlevel.FS.Inodes(s.fs).ReadFiles(inos, s.loaded[:]); err == nil {
		for i, file := range small {
			file.content = contents[i]
		}
	}
}

func (s *searcher) search(file *target) error {
	if file.err != nil {
		return file.err
	}
	s.progress = progress{target: file, shown: -1, nul: -1, outputStart: s.printed()}
	if file.content != nil && (s.decoder == nil || s.decoder.leavesAlone(file.name, file.content)) {
		s.endFile(s.scanLoaded())
		return nil
	}
	var content io.Reader = file.stream
	if file.content != nil {
		content = bytes.NewReader(file.content)
	} else if file.stream == nil {
		opened, err := lowlevel.FS.Inodes(s.fs).Open(file.attr.Ino, syscall.O_RDONLY)
		if err != nil {
			return err
		}
		defer opened.Close()
		content = opened
	}
	if s.decoder != nil {
		var err error
		if content, err = s.decoder.decode(file.name, content); err != nil {
			return err
		}
	}
	s.endFile(s.scan(content))
	return nil
}

// endFile sums up a file whose search ended with err, which may be nil.
func (s *searcher) endFile(err error) {
	if err != nil && s.context.Err() == nil {
		s.tally.failed = true
		s.warn(s.printer.failure(s.name, err))
	}
	s.printer.end(s)
	s.tally.add(tally{
		files: 1, matchingFiles: min(s.selected, 1), lines: s.selected, matches: s.matches,
		searched: s.base + int64(s.at), printed: s.printed() - s.outputStart,
	})
}

// scanLoaded searches a file that has been read whole, where it lies.
func (s *searcher) scanLoaded() error {
	if s.maxCount <= 0 {
		return nil
	}
	s.buffer = s.target.content
	s.checkForNUL(0)
	s.searchInSteps(s.buffer)
	return s.pattern.Err()
}

// scan reads the file, and searches each buffer's whole lines.
func (s *searcher) scan(content io.Reader) error {
	if s.storage == nil {
		s.storage = buffers.Get().(*[bufferSize]byte)
	}
	s.buffer = s.storage[:0]
	for s.maxCount > 0 && !s.done {
		fresh := len(s.buffer)
		n, err := content.Read(s.buffer[fresh : fresh+(cap(s.buffer)-fresh)/readSize*readSize])
		ended := errors.Is(err, io.EOF)
		s.buffer = s.buffer[:fresh+n]
		if err != nil && !ended {
			return err
		}
		s.checkForNUL(fresh)
		if ended {
			s.searchInSteps(s.buffer)
			return s.pattern.Err()
		}
		if last := bytes.LastIndexByte(s.buffer[fresh:], s.delimiter); last >= 0 && !s.multiline {
			s.searchInSteps(s.buffer[:fresh+last+1])
		}
		if err := cmp.Or(s.pattern.Err(), s.context.Err(), s.makeRoom()); err != nil {
			return err
		}
		if s.stream != nil {
			s.flush() // the next read may wait
		}
	}
	return nil
}

// searchInSteps is searchLines that notices the end of the context.
func (s *searcher) searchInSteps(text []byte) {
	for end := s.at; end < len(text) && !s.done && s.context.Err() == nil; {
		if end += stepSize; end < len(text) && !s.multiline {
			end = s.lineEnd(text, end)
		} else {
			end = len(text)
		}
		s.searchLines(text[:end])
	}
}

// checkForNUL notes a binary file. Its NULs end lines, or one line might fill the memory.
func (s *searcher) checkForNUL(fresh int) {
	if s.binary == binaryAsText || s.delimiter == 0 {
		return
	}
	text := s.buffer[fresh:]
	first := bytes.IndexByte(text, 0)
	if first < 0 {
		return
	}
	if s.nul < 0 {
		s.nul = s.base + int64(fresh+first)
	}
	if s.done = s.binary == binarySkip; s.done {
		return
	}
	endLinesAtNULs(text[first:])
}

// endLinesAtNULs turns each NUL into a newline, eight bytes at a time and with no branch to mispredict.
func endLinesAtNULs(text []byte) {
	const lowBits = 0x7f7f7f7f7f7f7f7f
	for ; len(text) >= 8; text = text[8:] {
		word := binary.LittleEndian.Uint64(text)
		nuls := ^(((word & lowBits) + lowBits) | word | lowBits) // the top bit of each byte that is 0
		binary.LittleEndian.PutUint64(text, word|(nuls>>7)*'\n')
	}
	for i, c := range text {
		if c == 0 {
			text[i] = '\n'
		}
	}
}

// makeRoom drops the lines that cannot be needed as context, or else grows the buffer.
func (s *searcher) makeRoom() error {
	if cap(s.buffer)-len(s.buffer) >= readSize {
		return nil
	}
	drop := s.contextStart(s.at)
	s.numberAt(max(drop, s.counted))
	s.buffer = s.buffer[:copy(s.buffer, s.buffer[drop:])]
	s.base, s.at, s.shown, s.counted = s.base+int64(drop), s.at-drop, max(s.shown-drop, -1), s.counted-drop
	if len(s.buffer) >= maxBuffer {
		return errLongLine
	}
	s.buffer = slices.Grow(s.buffer, max(readSize, len(s.buffer)))
	return nil
}

func (s *searcher) text(text string) { s.out = append(s.out, text...) }
func (s *searcher) integer(n int64)  { s.out = strconv.AppendInt(s.out, n, 10) }
func (s *searcher) printed() int64   { return s.delivered + int64(len(s.out)) }

// openFile comes before the first line printed from a file.
func (s *searcher) openFile() {
	s.began = true
	if s.between != "" {
		s.flush()
		s.opensFile = true
	}
}

func (s *searcher) flush() {
	if len(s.out) > 0 || s.opensFile {
		s.warn("")
	}
}

// warn delivers what has been gathered, and then a line for the error stream unless it is "".
func (s *searcher) warn(warning string) {
	s.delivered += int64(len(s.out))
	if s.deliver(delivery{opensFile: s.opensFile, text: s.out, warning: warning, tally: s.tally}) {
		s.out = nil
	}
	s.out, s.opensFile, s.tally = s.out[:0], false, tally{}
}
