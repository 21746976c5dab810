package regex

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"strings"
)

const (
	caseBit  = 0x20
	eachByte = 0x0101010101010101
	// commonBytes lists the bytes of source code and prose, the most frequent first.
	commonBytes = " e\ttrnsaoi\nlcd0u,p.f/m()\"h_g=1xb:y2vT{}SEA-wCIR3kNP4OL6D8*M5F'[]79UB;<>GH\\!V&W#+q%zjK`XY|"
)

// needle is text to look for, whose ASCII letters may be of either case.
type needle struct {
	// A byte c matches text[i] if c|mask[i] is equal to it.
	text, mask []byte
	folds      bool
	// The offsets of its two rarest bytes, which are looked for first.
	rarest, second int
}

func rarity(c byte) int {
	if rank := strings.IndexByte(commonBytes, c); rank >= 0 {
		return rank
	}
	return len(commonBytes)
}

func (n *needle) chooseProbes() {
	for i, c := range n.text {
		if rarity(c) > rarity(n.text[n.rarest]) {
			n.rarest, n.second = i, n.rarest
		} else if n.second == n.rarest || rarity(c) > rarity(n.text[n.second]) {
			n.second = i
		}
	}
}

// index returns the first place at or after from where the needle is, or -1.
func (n *needle) index(text []byte, from int) int {
	last := len(text) - len(n.text)
	// IndexByte uses vector instructions, and wins for as long as its byte proves rare.
	for start, misses := from, 0; n.mask[n.rarest] == 0 && misses <= 4+(from-start)/128; misses++ {
		if from > last {
			return -1
		}
		skipped := bytes.IndexByte(text[from+n.rarest:last+n.rarest+1], n.text[n.rarest])
		if skipped < 0 {
			return -1
		}
		if from += skipped; n.isAt(text, from) {
			return from
		}
		from++
	}
	return n.indexByPairs(text, from)
}

// indexByPairs tests the two rarest bytes at eight places at once.
func (n *needle) indexByPairs(text []byte, from int) int {
	last := len(text) - len(n.text)
	for from+16 <= last {
		skipped, hits := n.nextHits(text[from+n.rarest:last+n.rarest], text[from+n.second:last+n.second])
		from += skipped
		if hits == 0 {
			break
		}
		for ; hits != 0; hits &= hits - 1 {
			if at := from + bits.TrailingZeros64(hits)/8; n.isAt(text, at) {
				return at
			}
		}
		from += 8
	}
	for ; from <= last; from++ {
		if text[from+n.rarest]|n.mask[n.rarest] == n.text[n.rarest] && n.isAt(text, from) {
			return from
		}
	}
	return -1
}

// nextHits finds the first eight places of which some may have both bytes, and flags those.
func (n *needle) nextHits(first, second []byte) (skipped int, hits uint64) {
	firstMask, firstWant := eachByte*uint64(n.mask[n.rarest]), eachByte*uint64(n.text[n.rarest])
	secondMask, secondWant := eachByte*uint64(n.mask[n.second]), eachByte*uint64(n.text[n.second])
	second = second[:len(first)]
	for ; skipped <= len(first)-8; skipped += 8 {
		differences := (binary.LittleEndian.Uint64(first[skipped:skipped+8]) | firstMask ^ firstWant) |
			(binary.LittleEndian.Uint64(second[skipped:skipped+8]) | secondMask ^ secondWant)
		if hits = (differences - eachByte) &^ differences & (0x80 * eachByte); hits != 0 {
			break
		}
	}
	return skipped, hits
}

func (n *needle) isAt(text []byte, at int) bool {
	text = text[at : at+len(n.text)]
	if !n.folds {
		return text[n.second] == n.text[n.second] && bytes.Equal(text, n.text)
	}
	for i, c := range text {
		if c|n.mask[i] != n.text[i] {
			return false
		}
	}
	return true
}
