package bash

import (
	"unicode/utf8"
	"unsafe"
)

// markSpacing is how many characters lie between two marks of a characterIndex.
const markSpacing = 64

// characterIndex finds characters in a long text without counting from its start each time, which
// would make a loop over ${s:i:1} or ${#s} quadratic. It reads only as far as it has been asked.
type characterIndex struct {
	text string
	// marks[n] is the byte offset of character n × markSpacing.
	marks []int
}

// skipCharacters returns the offset that is count characters after at, and how many there were.
func skipCharacters(text string, at int, count int64) (end int, skipped int64) {
	for ; skipped < count && at < len(text); skipped++ {
		size := 1
		if text[at] >= utf8.RuneSelf {
			_, size = utf8.DecodeRuneInString(text[at:])
		}
		at += size
	}
	return at, skipped
}

// seek is skipCharacters from the start.
func (x *characterIndex) seek(count int64) (end int, skipped int64) {
	for int64(len(x.marks)) <= count/markSpacing {
		next, _ := skipCharacters(x.text, x.marks[len(x.marks)-1], markSpacing)
		if next > len(x.text)-utf8.UTFMax { // an append may yet complete the last character
			break
		}
		x.marks = append(x.marks, next)
	}
	mark := min(count/markSpacing, int64(len(x.marks)-1))
	end, skipped = skipCharacters(x.text, x.marks[mark], count-mark*markSpacing)
	return end, skipped + mark*markSpacing
}

// indexOf returns the index of a text, which is kept if the text was used lately, or has only grown.
func (sh *shell) indexOf(text string) *characterIndex {
	recent := &sh.indexes
	position := len(recent) - 1
	for i := range recent {
		if unsafe.StringData(recent[i].text) == unsafe.StringData(text) && len(recent[i].text) <= len(text) {
			position = i
			break
		}
	}
	found := recent[position]
	if unsafe.StringData(found.text) != unsafe.StringData(text) || len(found.text) > len(text) {
		found.marks = append(found.marks[:0], 0)
	}
	found.text = text
	copy(recent[1:position+1], recent[:position])
	recent[0] = found
	if int64(len(text)) > sh.world.maxValue()/int64(len(recent)) {
		clear(recent[1:]) // an index keeps its text in memory
	}
	return &recent[0]
}

// seekCharacter returns the offset that is count characters into text, and how many there were.
func (sh *shell) seekCharacter(text string, count int64) (end int, skipped int64) {
	if min(count, int64(len(text))) > 2*markSpacing {
		end, skipped = sh.indexOf(text).seek(count)
	} else {
		end, skipped = skipCharacters(text, 0, count)
	}
	if int64(end) != skipped && sh.bytewise() {
		skipped = min(count, int64(len(text)))
		end = int(skipped)
	}
	return end, skipped
}

func (sh *shell) countCharacters(text string) int64 {
	_, count := sh.seekCharacter(text, int64(len(text)))
	return count
}

// substring is ${name:offset:count} of one text.
func (sh *shell) substring(text string, offset, count int64) string {
	if offset < 0 && offset >= -markSpacing && len(text) > 2*markSpacing*utf8.UTFMax {
		text = text[len(text)-2*markSpacing*utf8.UTFMax:] // the last few need no count of the rest
	}
	if offset < 0 {
		offset += sh.countCharacters(text)
	}
	if offset < 0 || offset > int64(len(text)) {
		return ""
	}
	start, skipped := sh.seekCharacter(text, offset)
	if skipped < offset {
		return ""
	}
	if count >= int64(len(text)-start) {
		return text[start:]
	}
	last := offset + count
	if count < 0 {
		last = sh.countCharacters(text) + count
	}
	if last < offset {
		sh.abandon("%d: substring expression < 0", count)
	}
	end, _ := sh.seekCharacter(text, last)
	return text[start:end]
}
