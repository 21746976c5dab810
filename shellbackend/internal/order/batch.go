package order

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"math"
	"runtime"

	"golang.org/x/sync/errgroup"
)

const (
	// smallestShare is the least text that is worth another core, and another run to merge.
	smallestShare = 256 << 10
	mostShares    = 8
	// placeSize is the size of a line's start and end, which follow its rank in an arena.
	placeSize = 8
)

var errTooLong = errors.New("the lines and their keys exceed the limit of 4 GiB")

// share is a part of a batch that one core has sorted.
type share struct {
	text []byte
	// ranks is nil if each line is its own rank.
	ranks []byte
	items []item
	// short holds a line that its window spells out, which saves fetching it from far away.
	short [8]byte
}

// Sort sorts text, in which every line ends in delimiter, on all cores. It returns runs to merge.
func (o *Order) Sort(ctx context.Context, text []byte, delimiter byte) ([]Run, error) {
	var runs []Run
	var group errgroup.Group
	cores := min(runtime.GOMAXPROCS(0), cmp.Or(o.Cores, mostShares), mostShares)
	for left := min(cores, 1+len(text)/smallestShare); len(text) > 0; left-- {
		end := max(0, len(text)/left-1)
		end += bytes.IndexByte(text[end:], delimiter) + 1
		part := &share{text: text[:end]}
		runs, text = append(runs, part), text[end:]
		group.Go(func() error { return part.sort(ctx, o, delimiter) })
	}
	return runs, group.Wait()
}

func (s *share) sort(ctx context.Context, order *Order, delimiter byte) error {
	if len(s.text) > math.MaxUint32 {
		return errTooLong
	}
	s.split(delimiter)
	sorter := radixSorter{context: ctx, arena: s.text, spare: make([]item, len(s.items))}
	if !order.plain() {
		if err := s.rank(ctx, order); err != nil {
			return err
		}
		sorter.arena = s.ranks
	}
	sorter.loadWindows(s.items, 0)
	sorter.sort(s.items, 0, 0)
	return ctx.Err()
}

func (s *share) split(delimiter byte) {
	s.items = make([]item, bytes.Count(s.text, []byte{delimiter}))
	start := 0
	for i := range s.items {
		end := start + bytes.IndexByte(s.text[start:], delimiter)
		s.items[i] = item{start: uint32(start), end: uint32(end)}
		start = end + 1
	}
}

// rank points each item at its line's rank.
func (s *share) rank(ctx context.Context, order *Order) error {
	ranker := lineRanker{Order: order}
	ranks := make([]byte, 0, 2*len(s.text)+len(s.items)*(placeSize+4))
	for i, line := range s.items {
		start := len(ranks)
		ranks = ranker.appendRank(ranks, s.text[line.start:line.end])
		if len(ranks) > math.MaxUint32-placeSize {
			return errTooLong
		}
		if i%1024 == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		s.items[i] = item{start: uint32(start), end: uint32(len(ranks))}
		ranks = binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(ranks, line.start), line.end)
	}
	s.ranks = ranks
	return nil
}

func (s *share) Next(line *Line) bool {
	if len(s.items) == 0 {
		return false
	}
	next := s.items[0]
	s.items, line.window = s.items[1:], next.window
	if s.ranks == nil {
		if line.Text = s.text[next.start:next.end]; len(line.Text) <= windowBytes {
			binary.BigEndian.PutUint64(s.short[:], next.window)
			line.Text = s.short[:len(line.Text)]
		}
		line.Rank = line.Text
		return true
	}
	place := s.ranks[next.end:]
	line.Rank = s.ranks[next.start:next.end]
	line.Text = s.text[binary.LittleEndian.Uint32(place):binary.LittleEndian.Uint32(place[4:])]
	return true
}

func (s *share) Err() error { return nil }
