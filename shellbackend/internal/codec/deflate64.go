package codec

import (
	"bufio"
	"errors"
	"io"
	"math/bits"
	"slices"
)

// Deflate64 is Deflate (RFC 1951) with a window of 64 KiB, two more codes for distances, and
// sixteen extra bits after the last code for a length. Windows uses it in large zip archives.
const (
	deflate64Window = 64 << 10
	longestCode     = 15
	endOfBlock      = 256
	lastLength      = 285
)

var errDeflate64 = errors.New("corrupt Deflate64 data")

// huffman maps the next bits of the stream to symbol<<4 | the code's length, or to 0 for no code.
type huffman []uint16

type deflate64 struct {
	source *bufio.Reader
	// held has the next count bits of the stream, the first lowest.
	held  uint32
	count int
	// out[given:] has not been read. What is before it is the window.
	out   []byte
	given int

	inBlock, final, stored bool
	storedLeft             int
	lengths, distances     huffman
	err                    error
}

// NewDeflate64Reader expands method 9 of the zip format.
func NewDeflate64Reader(source io.Reader) io.Reader {
	return &deflate64{source: bufio.NewReader(source)}
}

func (d *deflate64) Read(buffer []byte) (int, error) {
	if d.given == len(d.out) {
		if len(d.out) > 4*deflate64Window {
			d.out = d.out[:copy(d.out, d.out[len(d.out)-deflate64Window:])]
			d.given = len(d.out)
		}
		for d.err == nil && len(d.out)-d.given < deflate64Window {
			d.step()
		}
	}
	if d.given == len(d.out) {
		return 0, d.err
	}
	n := copy(buffer, d.out[d.given:])
	d.given += n
	return n, nil
}

func (d *deflate64) fail(err error) {
	if d.err == nil {
		d.err = err
	}
}

// fill reads ahead as far as the stream allows. The error says why fewer than wanted bits are held.
func (d *deflate64) fill(wanted int) error {
	for d.count < wanted {
		next, err := d.source.ReadByte()
		if errors.Is(err, io.EOF) {
			return io.ErrUnexpectedEOF
		}
		if err != nil {
			return err
		}
		d.held |= uint32(next) << d.count
		d.count += 8
	}
	return nil
}

func (d *deflate64) take(count int) int {
	if err := d.fill(count); err != nil {
		d.fail(err)
		return 0
	}
	taken := d.held & (1<<count - 1)
	d.held >>= count
	d.count -= count
	return int(taken)
}

func (d *deflate64) symbol(codes huffman) int {
	_ = d.fill(longestCode) // the last code may be shorter; if it is not, take fails
	entry := codes[int(d.held)&(len(codes)-1)]
	if entry == 0 {
		d.fail(errDeflate64)
	}
	d.take(int(entry & longestCode))
	return int(entry >> 4)
}

func (d *deflate64) step() {
	switch {
	case !d.inBlock && d.final:
		d.fail(io.EOF)
	case !d.inBlock:
		d.startBlock()
	case !d.stored:
		d.expandSymbol()
	case d.storedLeft == 0:
		d.inBlock = false
	default:
		d.storedLeft--
		d.emit(d.take(8))
	}
}

func (d *deflate64) emit(literal int) {
	if d.err == nil {
		d.out = append(d.out, byte(literal))
	}
}

func (d *deflate64) startBlock() {
	const storedBlock, fixedBlock, dynamicBlock = 0, 1, 2
	d.final = d.take(1) == 1
	kind := d.take(2)
	d.inBlock, d.stored = true, kind == storedBlock
	switch kind {
	case storedBlock:
		d.take(d.count % 8)
		d.storedLeft = d.take(16)
		if d.take(16) != d.storedLeft^0xffff {
			d.fail(errDeflate64)
		}
	case fixedBlock:
		run := func(length, count int) []int { return slices.Repeat([]int{length}, count) }
		d.lengths = d.build(d.lengths, slices.Concat(run(8, 144), run(9, 112), run(7, 24), run(8, 8)))
		d.distances = d.build(d.distances, run(5, 32))
	case dynamicBlock:
		d.readCodes()
	default:
		d.fail(errDeflate64)
	}
}

func (d *deflate64) readCodes() {
	order := [...]int{16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15}
	literalCount := d.take(5) + endOfBlock + 1
	total := literalCount + d.take(5) + 1
	var ownSizes [len(order)]int
	for _, symbol := range order[:d.take(4)+4] {
		ownSizes[symbol] = d.take(3)
	}
	own := d.build(nil, ownSizes[:])
	var sizes []int
	for len(sizes) < total && d.err == nil {
		switch symbol := d.symbol(own); {
		case symbol <= longestCode:
			sizes = append(sizes, symbol)
		case symbol == 17:
			sizes = append(sizes, make([]int, 3+d.take(3))...)
		case symbol == 18:
			sizes = append(sizes, make([]int, 11+d.take(7))...)
		case len(sizes) == 0:
			d.fail(errDeflate64)
		default:
			sizes = append(sizes, slices.Repeat(sizes[len(sizes)-1:], 3+d.take(2))...)
		}
	}
	if len(sizes) != total {
		d.fail(errDeflate64)
		return
	}
	d.lengths = d.build(d.lengths, sizes[:literalCount])
	d.distances = d.build(d.distances, sizes[literalCount:])
}

// build makes the canonical code in which each symbol has the given size, in the memory of an old one.
func (d *deflate64) build(old huffman, sizes []int) huffman {
	longest := slices.Max(sizes)
	table := append(old[:0], make(huffman, 1<<longest)...)
	code := 0
	for size := 1; size <= longest; size, code = size+1, code<<1 {
		for symbol := range sizes {
			if sizes[symbol] != size {
				continue
			}
			if code >= 1<<size {
				d.fail(errDeflate64)
				return table
			}
			for at := int(bits.Reverse16(uint16(code)) >> (16 - size)); at < len(table); at += 1 << size {
				table[at] = uint16(symbol<<4 | size)
			}
			code++
		}
	}
	return table
}

// ranged reads the number that a code stands for, where each group of codes has one more extra bit.
func (d *deflate64) ranged(code, group int) int {
	if code < 2*group {
		return code
	}
	extra := code/group - 1
	return (group+code%group)<<extra + d.take(extra)
}

func (d *deflate64) expandSymbol() {
	const shortestMatch = 3
	length := shortestMatch
	switch symbol := d.symbol(d.lengths); {
	case symbol < endOfBlock:
		d.emit(symbol)
		return
	case symbol == endOfBlock:
		d.inBlock = false
		return
	case symbol < lastLength:
		length += d.ranged(symbol-endOfBlock-1, 4)
	case symbol == lastLength:
		length += d.take(16)
	default:
		d.fail(errDeflate64)
	}
	start := len(d.out) - 1 - d.ranged(d.symbol(d.distances), 2)
	if start < 0 {
		d.fail(errDeflate64)
	}
	for end := len(d.out) + length; d.err == nil && len(d.out) < end; {
		d.out = append(d.out, d.out[start:min(len(d.out), start+end-len(d.out))]...)
	}
}
