package pretty

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/gitops/internal/colors"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/revwalk"
)

// expansion is the state of filling in one template.
type expansion struct {
	*Printer
	node *revwalk.Node
	text []byte
	// autoColor is set by %C(auto).
	autoColor bool
	// pad, if set, shapes the next placeholder.
	pad *padding
	// wrapping holds the width and indents for the text from wrapFrom on.
	wrapping [3]int
	wrapFrom int
}

// Expand fills in a template. A placeholder that means nothing stands for itself.
func (p *Printer) Expand(template string, n *revwalk.Node) string {
	e := expansion{Printer: p, node: n}
	for {
		literal, rest, found := strings.Cut(template, "%")
		e.text = append(e.text, literal...)
		if !found {
			e.rewrap([3]int{})
			return string(e.text)
		}
		length := e.expandOne(rest)
		template = rest[length:]
		if length == 0 {
			e.text = append(e.text, '%')
		}
	}
}

// expandOne reads what follows a percent sign, and returns its length.
func (e *expansion) expandOne(text string) int {
	if text == "" {
		return 0
	}
	if text[0] == '%' {
		e.text = append(e.text, '%')
		return 1
	}
	modifier := ""
	if strings.Contains("+- ", text[:1]) {
		modifier, text = text[:1], text[1:]
	}
	if modifier != "" && strings.HasPrefix(text, "w") {
		return 0
	}
	start, read := len(e.text), e.placeholder
	if e.pad != nil {
		read = e.padded
	}
	length := read(text)
	switch added := len(e.text) != start; {
	case !added && modifier == "-":
		e.text = bytes.TrimRight(e.text, "\n")
	case added && modifier == "+":
		e.text = slices.Insert(e.text, min(start, len(e.text)), '\n')
	case added && modifier == " ":
		e.text = slices.Insert(e.text, min(start, len(e.text)), ' ')
	}
	e.wrapFrom = min(e.wrapFrom, len(e.text))
	return len(modifier) + length
}

func (e *expansion) placeholder(text string) int {
	if length := e.control(text); length > 0 {
		return length
	}
	value, length := e.value(text)
	if length > 0 {
		e.text = append(e.text, value...)
	}
	return length
}

// control reads a placeholder that sets a colour, padding or wrapping.
func (e *expansion) control(text string) int {
	for _, name := range []string{"red", "green", "blue", "reset"} {
		if strings.HasPrefix(text, "C"+name) {
			e.setColor(name)
			return 1 + len(name)
		}
	}
	name, rest, _ := strings.Cut(text, "(")
	arguments, _, closed := strings.Cut(rest, ")")
	switch {
	case !closed:
		return 0
	case name == "C":
		e.setColor(arguments)
	case name == "w":
		var wrapping [3]int
		for i, word := range strings.SplitN(arguments, ",", len(wrapping)) {
			number, err := strconv.ParseUint(cmp.Or(strings.TrimSpace(word), "0"), 10, 32)
			if err != nil || number > maxWidth {
				return 0
			}
			wrapping[i] = int(number)
		}
		e.rewrap(wrapping)
	case !slices.Contains([]string{"<", ">", "><", ">>"}, strings.TrimSuffix(name, "|")) || !e.setPadding(name, arguments):
		return 0
	}
	return len(name) + len(arguments) + len("()")
}

func (e *expansion) setColor(words string) {
	if words == "auto" {
		e.autoColor = e.Color
		if e.Color && len(e.text) > 0 {
			e.text = append(e.text, colors.Reset...)
		}
		return
	}
	words, always := strings.CutPrefix(strings.TrimPrefix(words, "auto,"), "always,")
	e.autoColor = false
	if always || e.Color {
		e.text = append(e.text, fatal.Must(colors.Parse(words))...)
	}
}

func (e *expansion) rewrap(next [3]int) {
	if now := e.wrapping; now != [3]int{} {
		e.text = append(e.text[:e.wrapFrom], Wrap(string(e.text[e.wrapFrom:]), now[0], now[1], now[2])...)
	}
	e.wrapping, e.wrapFrom = next, len(e.text)
}

// name colours a commit's name, after %C(auto).
func (e *expansion) name(text string) string {
	if e.autoColor {
		return commitColor(e.repo) + text + colors.Reset
	}
	return text
}

func commitColor(r *repo.Repo) string { return colors.Slot(r.Config(), "yellow", "color.diff.commit") }

// value reads a placeholder that stands for some text.
func (e *expansion) value(text string) (value string, length int) {
	switch {
	case text == "":
		return "", 0
	case text[0] == 'n':
		return "\n", 1
	case text[0] == 'x' && len(text) >= 3:
		if code, err := strconv.ParseUint(text[1:3], 16, 8); err == nil {
			return string([]byte{byte(code)}), 3
		}
	case e.node == nil:
	case strings.HasPrefix(text, "(trailers"):
		e.repo.Refuse("trailer.separators", ":")
		e.repo.Refuse("trailer.*.key")
		options, _, closed := strings.Cut(text[len("(trailers"):], ")")
		if value, ok := FormatTrailers(e.node.Message, strings.TrimPrefix(options, ":")); ok && closed {
			return value, len("(trailers)") + len(options)
		}
	case strings.HasPrefix(text, "(describe"):
		if options, _, closed := strings.Cut(text[len("(describe"):], ")"); closed {
			return e.describe(strings.TrimPrefix(options, ":")), len("(describe)") + len(options)
		}
	default:
		if value, ok := e.letter(text[0]); ok {
			return value, 1
		}
		if len(text) < 2 {
			break
		}
		if value, ok := e.pair(text[0], text[1]); ok {
			return value, 2
		}
	}
	return "", 0
}

func (e *expansion) letter(letter byte) (string, bool) {
	n := e.node
	switch letter {
	case 'H':
		return e.name(n.ID.String()), true
	case 'h':
		return e.name(e.Short(n.ID)), true
	case 'T':
		return n.Tree.String(), true
	case 't':
		return e.Short(n.Tree), true
	case 'P':
		return joinIDs(n.ShownIDs(), object.ID.String), true
	case 'p':
		return joinIDs(n.ShownIDs(), e.Short), true
	case 'd':
		return e.Decorate(n.ID, " (", ")", e.autoColor), true
	case 'D':
		return e.Decorate(n.ID, "", "", e.autoColor), true
	case 'S':
		return n.Source, true
	case 's':
		return n.Subject(), true
	case 'f':
		first, _, _ := strings.Cut(strings.TrimLeft(n.Message, "\n"), "\n")
		return FileName(first), true
	case 'b':
		_, body := object.SplitMessage(n.Message)
		return body, true
	case 'B':
		return n.Message, true
	case 'e':
		return e.headerValue(e.node.ID, "encoding"), true
	case 'N':
		return e.NotesOf(n.ID, false), e.Notes.shown
	case 'm':
		return n.Side(), true
	}
	return "", false
}

// describe returns what git describe prints, or "" if no tag leads to the commit.
func (e *expansion) describe(options string) string {
	args := []string{"describe", "--always"}
	for option := range strings.FieldsFuncSeq(options, func(r rune) bool { return r == ',' }) {
		args = append(args, "--"+strings.TrimSuffix(option, "=true"))
	}
	name := strings.TrimSpace(e.repo.Capture(append(args, e.node.ID.String())...))
	if strings.HasPrefix(e.node.ID.String(), name) {
		return ""
	}
	return name
}

func (e *expansion) pair(group, letter byte) (string, bool) {
	entry := e.node.Reflog
	switch {
	case group == 'a':
		return e.personField(e.node.Author, letter)
	case group == 'c':
		return e.personField(e.node.Committer, letter)
	case group == 'G' && letter == '?' && e.headerValue(e.node.ID, "gpgsig") != "":
		return "E", true // signatures cannot be checked
	case group == 'G' && letter == '?':
		return "N", true
	case group == 'G' && letter == 'T':
		return "undefined", true
	case group == 'G':
		return "", strings.IndexByte("GSKFP", letter) >= 0
	case group != 'g' || strings.IndexByte("dDsnNeE", letter) < 0:
		return "", false
	case entry == nil:
		return "", true
	case letter == 'd' || letter == 'D':
		return e.Selector(entry, letter == 'd'), true
	case letter == 's':
		return entry.Message, true
	}
	return e.personField(entry.Who, letter)
}

func (e *expansion) personField(who object.Signature, letter byte) (string, bool) {
	if letter == 'N' || letter == 'E' || letter == 'L' {
		who, letter = e.mailmap.Map(who), letter|0x20
	}
	switch letter {
	case 'n':
		return who.Name, true
	case 'e':
		return who.Email, true
	case 'l':
		user, _, _ := strings.Cut(who.Email, "@")
		return user, true
	case 'd':
		return e.Date.Format(who.When, e.now), true
	}
	if i := strings.IndexByte("DrtiIsh", letter); i >= 0 {
		style := [...]string{"rfc", "relative", "unix", "iso", "iso-strict", "short", "human"}[i]
		return Named(style).Format(who.When, e.now), true
	}
	return "", false
}
