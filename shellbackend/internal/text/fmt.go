package text

import (
	"bytes"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/ascii"
	"github.com/computerfs/computerfs/internal/pure/wording"
	"github.com/computerfs/computerfs/shellbackend/internal/arguments"
)

// filler is fmt. It gathers lines into paragraphs, which fmt_breaks.go then breaks anew.
type filler struct {
	out                           *command.Output
	width, goal                   int
	crown, tagged, split, uniform bool
	// prefix has no blanks around it. prefixLead counts those before, and prefixSpan all but those.
	prefix                 string
	prefixLead, prefixSpan int
	// tabs is set once the input has had one, and lets the output have them.
	tabs bool

	words                                  []word
	letters, linesRead                     int
	prefixIndent, firstIndent, otherIndent int
	lastLineLength                         int
}

// margin is what comes before a line's first word.
type margin struct {
	prefixIndent, matched, column int
	text                          []byte
}

func fill(env *command.Env) error {
	const widest = 2500
	f := filler{out: env.Stdout, width: -1, goal: -1}
	names, err := env.Parse(
		command.Flag("-c --crown-margin", &f.crown, "keep the indents of the first two lines"),
		command.Text("-p --prefix=STRING", &f.prefix, "fill only lines that start with STRING"),
		command.Flag("-s --split-only", &f.split, "break long lines, but join none"),
		command.Flag("-t --tagged-paragraph", &f.tagged, "a paragraph's first line has its own indent"),
		command.Flag("-u --uniform-spacing", &f.uniform, "one space after a word, two after a sentence"),
		numberOption(env, "-w -NUM --width=N", &f.width, 0, widest, "invalid width", "at most N columns, not 75"),
		numberOption(env, "-g --goal=N", &f.goal, 0, widest, "invalid width", "aim at N columns, not 93% of the width"),
	)
	if err != nil {
		return err
	}
	if err := f.settle(); err != nil {
		return err
	}
	for _, name := range arguments.OrStdin(names) {
		if input, err := env.Open(name); err != nil {
			env.Fail(cannotOpen(name, err))
		} else if err := f.fillInput(input); err != nil {
			env.Fail(command.Errorf("error reading %s: %w", wording.Quote(name), err))
		}
	}
	return nil
}

func (f *filler) settle() error {
	switch {
	case f.width < 0 && f.goal >= 0:
		f.width = f.goal + 10
	case f.width < 0:
		f.width = 75
	case f.goal > f.width:
		return command.Errorf("invalid width: ‘%d’: Numerical result out of range", f.goal)
	}
	if f.goal < 0 {
		f.goal = f.width * 187 / 200
	}
	f.prefixSpan = len(strings.TrimLeft(f.prefix, " "))
	f.prefixLead, f.prefix = len(f.prefix)-f.prefixSpan, strings.Trim(f.prefix, " ")
	return nil
}

func (f *filler) fillInput(input *command.Input) error {
	defer input.Close()
	f.tabs, f.otherIndent = false, 0
	lines := command.NewLines(input, '\n')
	for lines.Next() {
		m := f.readMargin(lines.Bytes())
		prose := len(m.text) > 0 && m.matched == len(f.prefix) && m.column >= m.prefixIndent+f.prefixSpan
		if f.linesRead > 0 && !f.continues(m, prose && m.prefixIndent == f.prefixIndent) {
			f.endParagraph()
		}
		if !prose || m.prefixIndent < f.prefixLead {
			f.copyLine(m, lines.Terminated())
			continue
		}
		if f.linesRead++; f.linesRead == 1 {
			f.prefixIndent, f.firstIndent = m.prefixIndent, m.column
		}
		f.addWords(bytes.Clone(m.text), m.column)
	}
	if f.linesRead > 0 {
		f.continues(margin{}, false)
		f.endParagraph()
	}
	return lines.Err()
}

func (f *filler) readMargin(line []byte) (m margin) {
	m.text, m.column = f.skipSpace(line, 0)
	m.prefixIndent = m.column
	if f.prefix == "" {
		m.prefixIndent = min(f.prefixLead, m.column)
	}
	for m.matched < min(len(f.prefix), len(m.text)) && m.text[m.matched] == f.prefix[m.matched] {
		m.matched++
	}
	m.text, m.column = m.text[m.matched:], m.column+m.matched
	if m.matched == len(f.prefix) {
		m.text, m.column = f.skipSpace(m.text, m.column)
	}
	return m
}

func (f *filler) skipSpace(text []byte, column int) (rest []byte, after int) {
	for ; len(text) > 0 && isBlank(text[0]); text = text[1:] {
		column++
		if text[0] == '\t' {
			f.tabs, column = true, (column+7)/8*8
		}
	}
	return text, column
}

// continues reports whether a line belongs to the paragraph. The second line settles its indent.
func (f *filler) continues(m margin, related bool) bool {
	if f.linesRead == 1 {
		switch {
		case f.split || !f.crown && !f.tagged || f.crown && !related:
			f.otherIndent = f.firstIndent
		case related && (f.crown || m.column != f.firstIndent):
			f.otherIndent = m.column
		case f.otherIndent == f.firstIndent:
			f.otherIndent = 3 - 3*min(f.firstIndent, 1)
		}
	}
	return related && !f.split && m.column == f.otherIndent
}

func (f *filler) copyLine(m margin, ended bool) {
	if len(m.text) > 0 || m.column > m.prefixIndent {
		f.pad(0, m.prefixIndent)
		f.out.Text(f.prefix[:m.matched])
	}
	if len(m.text) > 0 {
		f.pad(m.prefixIndent+m.matched, m.column)
		f.out.Bytes(m.text)
	}
	if ended || len(m.text) == 0 && m.column > m.prefixIndent && m.matched == len(f.prefix) {
		f.out.Byte('\n')
	}
}

func (f *filler) addWords(text []byte, column int) {
	for len(text) > 0 {
		end := 1
		for end < len(text) && !ascii.IsSpace(text[end]) {
			end++
		}
		w, start := word{text: text[:end]}, column+end
		text, column = f.skipSpace(text[end:], start)
		w.space = column - start
		w.endsSentence = w.hasPeriod() && (len(text) == 0 || w.space > 1)
		if len(text) == 0 || f.uniform {
			w.space = 1
			if w.endsSentence {
				w.space = 2
			}
		}
		if len(f.words) == mostWords || f.letters+end > mostLetters {
			f.printSome()
		}
		f.words, f.letters = append(f.words, w), f.letters+end
	}
}

// pad moves from one column to another, and returns where it is.
func (f *filler) pad(column, target int) int {
	if stop := target / 8 * 8; f.tabs && column+1 < stop {
		writeRepeated(f.out, '\t', stop/8-column/8)
		column = stop
	}
	writeRepeated(f.out, ' ', target-column)
	return max(column, target)
}
