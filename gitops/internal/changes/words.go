package changes

import (
	"bytes"
	"cmp"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/internal/pure/diff"
	"github.com/computerfs/computerfs/internal/pure/regex"
)

// wordMarks surround a run of words.
type wordMarks struct{ open, close string }

// wordStyle is a mode of --word-diff.
type wordStyle struct {
	old, new, common wordMarks
	newline          string
}

var (
	plainWords     = wordStyle{old: wordMarks{"[-", "-]"}, new: wordMarks{"{+", "+}"}, newline: "\n"}
	colorWords     = wordStyle{newline: "\n"}
	porcelainWords = wordStyle{wordMarks{"-", "\n"}, wordMarks{"+", "\n"}, wordMarks{" ", "\n"}, "~\n"}
)

func (o *Options) setWordStyle(mode string) error {
	switch mode {
	case "":
		o.words = cmp.Or(o.words, &plainWords)
	case "plain":
		o.words = &plainWords
	case "color":
		o.words, o.Color = &colorWords, true
	case "porcelain":
		o.words = &porcelainWords
	case "none":
		o.words = nil
	default:
		return command.Usagef("bad --word-diff argument: %s", mode)
	}
	return nil
}

func (d *Differ) appendWords(to []byte, script *diff.Script, hunk diff.Hunk) []byte {
	var old, new []byte
	for sign, line := range script.Lines(hunk) {
		line = bytes.TrimSuffix(line, []byte("\n"))
		switch sign {
		case '-':
			old = append(append(old, line...), '\n')
		case '+':
			new = append(append(new, line...), '\n')
		default:
			to, old, new = d.appendWordChanges(to, old, new), old[:0], new[:0]
			if d.words == &porcelainWords {
				to = append(to, d.Paint(Context, " "+string(line))+"\n~"...)
			} else if len(line) > 0 {
				to = append(to, d.Paint(Context, string(line))...)
			}
			to = append(to, '\n')
		}
	}
	return d.appendWordChanges(to, old, new)
}

// wordList is the words of a text, and where each of them ends.
type wordList struct {
	words [][]byte
	ends  []int
}

// bounds returns where some words lie. No words lie at the end of the word before.
func (w wordList) bounds(first, limit int) (start, end int) {
	if limit > 0 {
		end = w.ends[limit-1]
	}
	if first == limit {
		return end, end
	}
	return w.ends[first] - len(w.words[first]), end
}

// chooseWords sets what a word is in a file: as the command line says, or its driver, or diff.wordRegex.
func (d *Differ) chooseWords(path string) {
	found := d.driver(path)
	if found.words == nil {
		pattern := cmp.Or(d.wordPattern, found.wordPattern, d.git.Config().Get("diff.wordRegex"))
		options := regex.Options{Syntax: regex.Extended, Multiline: true, Bytes: pattern == "", OnLimit: fatal.Check}
		var err error
		if found.words, err = regex.Compile(cmp.Or(pattern, "[^ \t\r\n]+"), options); err != nil {
			fatal.Stopf("invalid regular expression: %s", pattern)
		}
	}
	d.wordFinder = found.words
}

func (d *Differ) splitWords(text []byte) (list wordList) {
	for at := 0; at < len(text); {
		start, end := d.wordFinder.Locate(text, at)
		if start < 0 {
			break
		}
		word, _, _ := bytes.Cut(text[start:end], []byte("\n"))
		at = start + max(len(word), 1)
		if len(word) > 0 {
			list.words, list.ends = append(list.words, word), append(list.ends, at)
		}
	}
	return list
}

func (d *Differ) appendWordChanges(to, old, new []byte) []byte {
	if len(new) == 0 {
		return d.appendRun(to, d.words.old, OldText, old)
	}
	oldWords, newWords := d.splitWords(old), d.splitWords(new)
	options := diff.Options{NoIndentHeuristic: true, WholeFile: true}
	shown := 0
	for _, c := range fatal.Must(diff.CompareLines(d.git.Context, oldWords.words, newWords.words, options)).Changes {
		oldStart, oldEnd := oldWords.bounds(c.OldStart, c.OldEnd)
		newStart, newEnd := newWords.bounds(c.NewStart, c.NewEnd)
		to = d.appendRun(to, d.words.common, Context, new[shown:newStart])
		to = d.appendRun(to, d.words.old, OldText, old[oldStart:oldEnd])
		to, shown = d.appendRun(to, d.words.new, NewText, new[newStart:newEnd]), newEnd
	}
	return d.appendRun(to, d.words.common, Context, new[shown:])
}

// appendRun marks each line of text on its own.
func (d *Differ) appendRun(to []byte, marks wordMarks, color Slot, text []byte) []byte {
	for line := range bytes.Lines(text) {
		line, ended := bytes.CutSuffix(line, []byte("\n"))
		marked := marks.open + string(line) + marks.close
		if len(line) > 0 && d.Code(color) != "" {
			to = append(to, d.Paint(color, marked)...)
		} else if len(line) > 0 {
			to = append(to, marked...)
		}
		if ended {
			to = append(to, d.words.newline...)
		}
	}
	return to
}
