package tools

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// replacement is one edit.
type replacement struct {
	OldText    string `json:"oldText"`
	NewText    string `json:"newText"`
	ReplaceAll bool   `json:"replaceAll"`
}

// apply returns the edited text, and the count of places. It searches the text as read shows it, and
// takes a line feed in oldText for either line end. Text that spells out its carriage returns is taken
// as it is. hasMark says that the file has a byte order mark, which is no part of its text.
func (r replacement) apply(text []byte, hasMark bool) (edited []byte, count int, err error) {
	if hasMark && strings.HasPrefix(r.OldText, byteOrderMark) {
		r.OldText, r.NewText = r.OldText[len(byteOrderMark):], strings.TrimPrefix(r.NewText, byteOrderMark)
	}
	view := textView{text: text, foldsCRLF: !strings.Contains(r.OldText, "\r")}
	old, searched := visible(r.OldText), view.String()
	count = strings.Count(searched, old)
	if err := r.check(text, searched, count); err != nil {
		return nil, 0, err
	}
	r.NewText = withControlsOf(text, r.NewText)
	withCRLF := strings.ReplaceAll(strings.ReplaceAll(r.NewText, "\r\n", "\n"), "\n", "\r\n")
	done, ends := 0, lineEnds{content: text}
	for range count {
		gap := strings.Index(searched, old)
		start := view.skip(done, gap)
		end := view.skip(start, len(old))
		newText := r.NewText
		if view.foldsCRLF && ends.isCRLF(start) {
			newText = withCRLF
		}
		if newText, err = withHiddenBytes(newText, text[start:end]); err != nil {
			return nil, 0, err
		}
		edited = append(append(edited, text[done:start]...), newText...)
		done, searched = end, searched[gap+len(old):]
	}
	return append(edited, text[done:]...), count, nil
}

func (r replacement) check(text []byte, searched string, count int) error {
	old := visible(r.OldText)
	switch {
	case old == "":
		return errors.New("oldText is empty; to make or replace a whole file, use write")
	case r.OldText == r.NewText:
		return errors.New("oldText and newText are the same, so there is nothing to change")
	case count == 0 && !utf8.Valid(text):
		return fmt.Errorf("oldText was not found; %s. Copy the text as read shows it, with %c for each such byte",
			notUTF8, shownInvalid)
	case count == 0 && strings.TrimSpace(old) != "" && strings.Contains(withoutSpaces(searched), withoutSpaces(old)):
		return errors.New("oldText was not found, but the file has it with other spaces, tabs or line ends; " +
			"read those lines again, and copy them exactly")
	case count == 0:
		return errors.New("oldText was not found; read the file again, and copy the text with its exact spaces")
	case !r.ReplaceAll && strings.Contains(searched[strings.Index(searched, old)+1:], old):
		return fmt.Errorf("oldText occurs %d times; add the lines around it to make it unique, or set replaceAll",
			max(count, 2))
	case len(text)+count*(len(r.NewText)-len(old)) > maxEdited:
		return errTooLarge
	case utf8.Valid(text):
		return nil
	}
	// A character that the file already has in UTF-8 mixes nothing new into it.
	checked := map[rune]bool{}
	for _, char := range r.NewText {
		isKept := isStandIn(char) && strings.ContainsRune(old, char)
		if char >= utf8.RuneSelf && !isKept && !checked[char] && !bytes.Contains(text, []byte(string(char))) {
			return fmt.Errorf("%s, so %q cannot be written in it. Keep to ASCII, or convert the file with iconv in bash",
				notUTF8, char)
		}
		checked[char] = true
	}
	return nil
}

func withoutSpaces(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) {
			return -1
		}
		return r
	}, text)
}

// textView is a file's text as it is searched.
type textView struct {
	text      []byte
	foldsCRLF bool
}

func (v textView) String() string {
	shown := visible(string(v.text))
	if v.foldsCRLF {
		return strings.ReplaceAll(shown, "\r\n", "\n")
	}
	return shown
}

// skip moves over the bytes of the text that stand for length bytes of the view.
func (v textView) skip(from, length int) int {
	for length > 0 {
		if v.foldsCRLF && bytes.HasPrefix(v.text[from:], []byte("\r\n")) {
			from++
		}
		char, size := utf8.DecodeRune(v.text[from:])
		from, length = from+size, length-utf8.RuneLen(shown(char))
	}
	return from
}

// withHiddenBytes puts into new text, for each stand-in, what that stood for in the text which it replaces.
func withHiddenBytes(newText string, replaced []byte) (string, error) {
	if !strings.ContainsFunc(newText, isStandIn) {
		return newText, nil
	}
	places := placesOfInvalidBytes(string(replaced))
	hidden := map[rune][]string{}
	for len(replaced) > 0 {
		char, size := utf8.DecodeRune(replaced)
		if char = shown(char); isStandIn(char) {
			hidden[char] = append(hidden[char], string(replaced[:size]))
		}
		replaced = replaced[size:]
	}
	for char, originals := range hidden {
		count := strings.Count(newText, string(char))
		if count == len(originals) || count == 0 {
			continue
		}
		if len(slices.Compact(slices.Clone(originals))) > 1 {
			return "", fmt.Errorf("%s, and it is not clear which byte each %c of newText stands for. "+
				"Keep all those of oldText, or none", notUTF8, char)
		}
		hidden[char] = slices.Repeat(originals[:1], count)
	}
	var restored strings.Builder
	for offset, char := range newText {
		if originals := hidden[char]; len(originals) > 0 {
			// The bytes go back in their old order, which is wrong if the words that hold them have moved.
			known := places[placeOf(newText, offset)]
			if len(known) > 0 && !slices.Contains(known, originals[0]) {
				return "", fmt.Errorf("%s, and newText seems to have each %c in another order, which would swap them. "+
					"Keep their order, or convert the file with iconv in bash", notUTF8, char)
			}
			restored.WriteString(originals[0])
			hidden[char] = originals[1:]
		} else {
			restored.WriteRune(char)
		}
	}
	return restored.String(), nil
}

// place is a character with those on its two sides, as read shows them. Spaces and the text's ends are
// all alike.
type place struct{ before, char, after rune }

func placeOf(text string, offset int) place {
	char, size := utf8.DecodeRuneInString(text[offset:])
	side := func(neighbour rune, size int) rune {
		if size == 0 || unicode.IsSpace(neighbour) {
			return ' '
		}
		return shown(neighbour)
	}
	before := side(utf8.DecodeLastRuneInString(text[:offset]))
	after := side(utf8.DecodeRuneInString(text[offset+size:]))
	return place{before, char, after}
}

// placesOfInvalidBytes returns, for each place in a text, the bytes there that are shown as not UTF-8.
func placesOfInvalidBytes(text string) map[place][]string {
	places := map[place][]string{}
	for offset, char := range text {
		if char != shownInvalid {
			continue
		}
		_, size := utf8.DecodeRuneInString(text[offset:])
		at, original := placeOf(text, offset), text[offset:offset+size]
		if !slices.Contains(places[at], original) {
			places[at] = append(places[at], original)
		}
	}
	return places
}

// lineEnds tells how the lines of a file end, for offsets that only grow.
type lineEnds struct {
	content []byte
	next    int // just past the end of the line last asked about
	crlf    bool
}

// isCRLF reports how the line at offset ends. A last line with no end goes by the one before.
func (l *lineEnds) isCRLF(offset int) bool {
	if offset >= l.next {
		end := offset + bytes.IndexByte(l.content[offset:], '\n')
		l.next = end + 1
		if end < offset {
			end, l.next = bytes.LastIndexByte(l.content, '\n'), len(l.content)
		}
		l.crlf = end > 0 && l.content[end-1] == '\r'
	}
	return l.crlf
}
