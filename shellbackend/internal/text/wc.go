package text

import (
	"bytes"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/ascii"
	"github.com/computerfs/computerfs/internal/pure/cells"
	"github.com/computerfs/computerfs/internal/pure/wording"
	"github.com/computerfs/computerfs/shellbackend/internal/arguments"
	"github.com/computerfs/computerfs/sqlfs"
)

// The counts of wc, in the order that it prints them.
const (
	lineCount = iota
	wordCount
	characterCount
	byteCount
	longestLine
	countKinds
)

type tally struct {
	counts [countKinds]int64
	utf8   bool
	inWord bool
	column int64
	// partial is the start of a character that a block's end cut in two.
	partial []byte
}

type wordCounter struct {
	env    *command.Env
	wanted [countKinds]bool
	width  int
}

func wc(env *command.Env) error {
	w := wordCounter{env: env}
	var list string
	names, err := env.Parse(
		command.Flag("-c --bytes", &w.wanted[byteCount], "count bytes"),
		command.Flag("-m --chars", &w.wanted[characterCount], "count characters"),
		command.Flag("-l --lines", &w.wanted[lineCount], "count newlines"),
		command.Text("--files0-from=FILE", &list, "take the names, each ended by NUL, from FILE"),
		command.Flag("-L --max-line-length", &w.wanted[longestLine], "measure the widest line"),
		command.Flag("-w --words", &w.wanted[wordCount], "count words"),
	)
	if err != nil {
		return err
	}
	if w.wanted == [countKinds]bool{} {
		w.wanted = [countKinds]bool{lineCount: true, wordCount: true, byteCount: true}
	}
	if list != "" {
		if names, err = arguments.ReadNames(env, list, names); err != nil || len(names) == 0 {
			return err
		}
	}
	if list == "" || isRegular(env, list) { // GNU's reads any other list a name at a time
		w.chooseWidth(arguments.OrStdin(names))
	}
	return w.countAll(names)
}

func isRegular(env *command.Env, name string) bool {
	if name == "-" {
		_, _, regular := env.Stdin.Remainder()
		return regular
	}
	attr, err := env.FS.Stat(name)
	return err == nil && attr.Mode.IsRegular()
}

// chooseWidth makes room for the sum of the sizes, which no count can pass.
func (w *wordCounter) chooseWidth(names []string) {
	first := slices.Index(w.wanted[:], true)
	if len(names) == 1 && !slices.Contains(w.wanted[first+1:], true) {
		return
	}
	var total int64
	for _, name := range names {
		var attr sqlfs.Attr
		var err error
		if name != "-" {
			attr, err = w.env.FS.Stat(name)
		} else if w.env.Stdin.File != nil {
			attr, err = w.env.Stdin.File.Stat()
		}
		if attr.Mode.IsRegular() {
			total += attr.Size
		} else if err == nil {
			w.width = 7
		}
	}
	w.width = max(w.width, len(strconv.FormatInt(total, 10)))
}

func (w *wordCounter) countAll(names []string) error {
	var total [countKinds]int64
	err := w.env.EachInput(names, func(input *command.Input) error {
		counts, err := w.count(input)
		if err != nil {
			w.env.Fail(err)
		}
		for kind, count := range counts[:longestLine] {
			total[kind] += count
		}
		total[longestLine] = max(total[longestLine], counts[longestLine])
		if len(names) == 0 {
			w.print(counts, "")
		} else {
			w.print(counts, input.Name)
		}
		return nil
	})
	if len(names) > 1 {
		w.print(total, "total")
	}
	return err
}

func (w *wordCounter) count(input *command.Input) ([countKinds]int64, error) {
	t := tally{}
	if w.wanted == [countKinds]bool{byteCount: true} {
		if start, end, seekable := input.Remainder(); seekable {
			t.counts[byteCount] = end - start
			_, err := input.File.Seek(end, io.SeekStart)
			return t.counts, err
		}
	}
	closely := w.wanted[wordCount] || w.wanted[characterCount] || w.wanted[longestLine]
	t.utf8 = closely && !w.env.ByteLocale()
	err := eachBlock(input, func(block []byte) bool {
		t.counts[byteCount] += int64(len(block))
		t.counts[lineCount] += int64(bytes.Count(block, []byte{'\n'}))
		if closely {
			t.scan(block)
		}
		return true
	})
	t.counts[longestLine] = max(t.counts[longestLine], t.column)
	return t.counts, err
}

// scan counts words, characters and columns. What cannot be printed neither starts nor ends a word.
func (t *tally) scan(block []byte) {
	if len(t.partial) > 0 {
		block, t.partial = append(t.partial, block...), nil
	}
	t.counts[characterCount] += int64(len(block))
	for i := 0; i < len(block); i++ {
		switch c := block[i]; {
		case ' ' < c && c <= '~':
			t.addToWord(1)
		case c == ' ':
			t.inWord, t.column = false, t.column+1
		case c == '\t':
			t.inWord, t.column = false, t.column+8-t.column%8
		case c == '\v':
			t.inWord = false
		case ascii.IsSpace(c):
			t.counts[longestLine] = max(t.counts[longestLine], t.column)
			t.inWord, t.column = false, 0
		case c >= utf8.RuneSelf && t.utf8:
			i += t.scanWide(block[i:]) - 1
		}
	}
}

func (t *tally) addToWord(columns int) {
	if !t.inWord {
		t.counts[wordCount]++
	}
	t.inWord, t.column = true, t.column+int64(columns)
}

// scanWide takes one character past ASCII, whose bytes scan counted as characters, and returns its size.
func (t *tally) scanWide(text []byte) int {
	if !utf8.FullRune(text) {
		t.partial = bytes.Clone(text)
		t.counts[characterCount] -= int64(len(text))
		return len(text)
	}
	const wordJoiner = 0x2060
	r, size := utf8.DecodeRune(text)
	t.counts[characterCount] -= int64(max(size-1, 1))
	switch {
	case size == 1 || !wording.IsPrintable(r):
	case unicode.IsSpace(r) || r == wordJoiner:
		t.inWord, t.column = false, t.column+int64(cells.RuneWidth(r))
	default:
		t.addToWord(cells.RuneWidth(r))
	}
	return size
}

func (w *wordCounter) print(counts [countKinds]int64, name string) {
	out, separator := w.env.Stdout, ""
	for kind, count := range counts {
		if w.wanted[kind] {
			out.Printf("%s%*d", separator, w.width, count)
			separator = " "
		}
	}
	if strings.Contains(name, "\n") {
		name = wording.Quote(name)
	}
	if name != "" {
		out.Text(" " + name)
	}
	out.Byte('\n')
}
