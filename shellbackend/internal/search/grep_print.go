package search

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/wording"
)

type grepPrinter struct {
	onlyMatching, byteOffsets bool
	tabs, nullNames, silent   bool
	// anyBytes is set in the C locale, where no byte is an encoding error.
	anyBytes  bool
	separator *string
	colors    grepColors
}

// grepColors holds the parameters of terminal escapes. An empty one means no escape.
type grepColors struct{ match, name, number, offset, separator string }

func (g *grepPrinter) setColor(env *command.Env, when string) error {
	switch strings.ToLower(when) {
	case "", "auto", "tty", "if-tty", "never", "no", "none":
		g.colors = grepColors{}
		return nil
	case "always", "yes", "force":
	default:
		return command.Usagef("invalid argument ‘%s’ for ‘--color’", when)
	}
	c := &g.colors
	*c = grepColors{cmp.Or(env.Getenv("GREP_COLOR"), "01;31"), "35", "32", "32", "36"}
	fields := map[string]*string{
		"mt": &c.match, "ms": &c.match, "fn": &c.name, "ln": &c.number, "bn": &c.offset, "se": &c.separator,
	}
	for setting := range strings.SplitSeq(env.Getenv("GREP_COLORS"), ":") {
		if key, value, _ := strings.Cut(setting, "="); fields[key] != nil {
			*fields[key] = value
		}
	}
	return nil
}

func paint[Text string | []byte](out []byte, color string, text Text) []byte {
	if color == "" {
		return append(out, text...)
	}
	out = append(append(append(out, "\x1b["...), color...), "m\x1b[K"...)
	return append(append(out, text...), "\x1b[m\x1b[K"...)
}

func (g *grepPrinter) line(s *searcher, l line) {
	if !s.began {
		s.openFile()
	} else if l.gap {
		s.text(s.between)
	}
	text, mark := s.trimDelimiter(l.text), "-"
	if l.selected {
		mark = ":"
	}
	var spans []span
	if l.selected != s.invert && (g.onlyMatching || g.colors.match != "") {
		spans = s.findSpans(text)
	}
	if g.onlyMatching {
		g.matches(s, l, spans, mark)
		return
	}
	if g.withholds(s, text) {
		return
	}
	g.head(s, l, mark, len(text))
	at := 0
	for _, match := range spans {
		if match.start < match.end {
			s.out = paint(append(s.out, text[at:match.start]...), g.colors.match, text[match.start:match.end])
			at = match.end
		}
	}
	s.out = append(append(s.out, text[at:]...), s.delimiter)
}

func (g *grepPrinter) matches(s *searcher, l line, spans []span, mark string) {
	for _, match := range spans {
		if text := l.text[match.start:match.end]; len(text) > 0 && !g.withholds(s, text) {
			g.head(s, line{number: l.number, offset: l.offset + int64(match.start)}, mark, len(text))
			s.out = append(paint(s.out, g.colors.match, text), s.delimiter)
		}
	}
}

// withholds reports whether text is not to be printed, for not being valid in the locale.
func (g *grepPrinter) withholds(s *searcher, text []byte) bool {
	if g.anyBytes || s.binary == binaryAsText || utf8.Valid(text) {
		return false
	}
	s.withheld = true
	return true
}

func (g *grepPrinter) head(s *searcher, l line, mark string, length int) {
	if s.labelled {
		g.name(s, mark)
	}
	if s.numbered {
		g.number(s, int64(l.number), g.colors.number, mark)
	}
	if g.byteOffsets {
		g.number(s, l.offset, g.colors.offset, mark)
	}
	if g.tabs && length > 0 && (s.labelled || s.numbered || g.byteOffsets) {
		s.text("\t")
	}
}

func (g *grepPrinter) name(s *searcher, mark string) {
	s.out = paint(s.out, g.colors.name, s.name)
	switch {
	case g.nullNames:
		s.text("\x00")
	case mark == "\n":
		s.text(mark)
	default:
		s.out = paint(s.out, g.colors.separator, mark)
	}
}

func (g *grepPrinter) number(s *searcher, value int64, color, mark string) {
	var storage [20]byte
	digits := strconv.AppendInt(storage[:0], value, 10)
	if g.tabs {
		// It is as wide as the largest that the input could give.
		largest := int64(unlimited)
		if s.attr.Mode.IsRegular() {
			largest = s.attr.Size
			if s.numbered {
				largest++
			}
		}
		digits = fmt.Appendf(nil, "%*d", len(strconv.FormatInt(largest, 10)), value)
	}
	s.out = paint(paint(s.out, color, digits), g.colors.separator, mark)
}

func (g *grepPrinter) end(s *searcher) {
	if s.binary == binarySkip && s.nul >= 0 {
		s.selected = 0
	}
	switch {
	case s.report == reportCount:
		if s.labelled {
			g.name(s, ":")
		}
		s.integer(int64(s.selected))
		s.text("\n")
	case s.report == reportMatching && s.selected > 0, s.report == reportNotMatching && s.selected == 0:
		g.name(s, "\n")
	case s.withheld && s.binary == binaryReport:
		s.warn("grep: " + s.name + ": binary file matches")
	}
}

func (g *grepPrinter) failure(name string, err error) string {
	if g.silent {
		return ""
	}
	return "grep: " + name + ": " + wording.Reason(err)
}
