package order

import (
	"bytes"
	"io"

	"github.com/computerfs/computerfs/command"
)

// Line is a line without its delimiter, and its rank.
type Line struct {
	Text, Rank []byte
	window     uint64
}

// Run gives lines in order. Each is valid until the next is asked for.
type Run interface {
	// Next fills in line, or reports false at the end or after an error.
	Next(line *Line) bool
	Err() error
}

type streamRun struct {
	*command.Lines
	ranker lineRanker
	rank   []byte
}

// Stream returns the lines of reader as they come.
func (o *Order) Stream(reader io.Reader, delimiter byte) Run {
	return &streamRun{Lines: command.NewLines(reader, delimiter), ranker: lineRanker{Order: o}}
}

func (s *streamRun) Next(line *Line) bool {
	if !s.Lines.Next() {
		return false
	}
	s.rank = s.ranker.appendRank(s.rank[:0], s.Bytes())
	*line = Line{Text: s.Bytes(), Rank: s.rank, window: windowOf(s.rank)}
	return true
}

// cursor is a run and its current line. Of equal lines, that of the earlier run goes first.
type cursor struct {
	Line
	run   Run
	index int
}

func (c *cursor) before(other *cursor) bool {
	if c.window != other.window {
		return c.window < other.window
	}
	difference := 0
	if byte(c.window) > windowBytes {
		difference = bytes.Compare(c.Rank, other.Rank)
	}
	return difference < 0 || difference == 0 && c.index < other.index
}

// Merge hands emit the lines of all the runs, in order.
func Merge(runs []Run, emit func(line *Line)) error {
	var heap []*cursor
	for index, run := range runs {
		if first := (&cursor{run: run, index: index}); run.Next(&first.Line) {
			heap = append(heap, first)
		} else if err := run.Err(); err != nil {
			return err
		}
	}
	for i := len(heap) / 2; i >= 0; i-- {
		siftDown(heap, i)
	}
	for len(heap) > 0 {
		least := heap[0]
		emit(&least.Line)
		if !least.run.Next(&least.Line) {
			if err := least.run.Err(); err != nil {
				return err
			}
			heap[0] = heap[len(heap)-1]
			heap = heap[:len(heap)-1]
		}
		siftDown(heap, 0)
	}
	return nil
}

func siftDown(heap []*cursor, parent int) {
	for child := 2*parent + 1; child < len(heap); parent, child = child, 2*child+1 {
		if child+1 < len(heap) && heap[child+1].before(heap[child]) {
			child++
		}
		if !heap[child].before(heap[parent]) {
			return
		}
		heap[parent], heap[child] = heap[child], heap[parent]
	}
}
