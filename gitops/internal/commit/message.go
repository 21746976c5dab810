package commit

import (
	"strings"
	"unicode"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/repo"
)

const scissors = " ------------------------ >8 ------------------------\n"

// CommentMark returns what starts a comment in a message that is being edited.
func CommentMark(git *repo.Session) string {
	if mark := git.Config().Get("core.commentChar"); mark != "" && mark != "auto" {
		return mark
	}
	return "#"
}

// Comment turns each line of text into a comment.
func Comment(git *repo.Session, text string) string {
	var commented strings.Builder
	for line := range strings.Lines(text) {
		commented.WriteString(CommentMark(git))
		if line[0] != '\n' && line[0] != '\t' {
			commented.WriteByte(' ')
		}
		commented.WriteString(line)
	}
	return commented.String()
}

// Tidy drops trailing space, and blank lines that lead, trail or repeat. It also drops the lines that
// start with mark, unless that is "".
func Tidy(text, mark string) string {
	var tidy strings.Builder
	gap := false
	for line := range strings.Lines(text) {
		switch line = strings.TrimRight(line, " \t\r\n"); {
		case mark != "" && strings.HasPrefix(line, mark):
		case line == "":
			gap = tidy.Len() > 0
		case gap:
			tidy.WriteString("\n" + line + "\n")
			gap = false
		default:
			tidy.WriteString(line + "\n")
		}
	}
	return tidy.String()
}

// Clean tidies a message as --cleanup=MODE says. The mode "" depends on whether it was edited.
func Clean(git *repo.Session, text, mode string, edited bool) string {
	mark := CommentMark(git)
	switch mode {
	case "verbatim":
		return text
	case "scissors":
		if edited {
			text, _, _ = strings.Cut(text, mark+scissors)
		}
		fallthrough
	case "whitespace":
		mark = ""
	case "", "default":
		if !edited {
			mark = ""
		}
	case "strip":
	default:
		fatal.Stopf("Invalid cleanup mode %s", mode)
	}
	return Tidy(text, mark)
}

// Given is a message from the command line.
type Given struct {
	Paragraphs []string
	File       string
}

// Options returns -m and -F, and the other options.
func (g *Given) Options(others ...command.Option) []command.Option {
	return append(others,
		command.List("-m --message=MESSAGE", &g.Paragraphs, "add a paragraph to the message"),
		command.Text("-F --file=FILE", &g.File, "read the message from FILE"))
}

// IsSet reports whether either option was used.
func (g *Given) IsSet() bool { return g.Paragraphs != nil || g.File != "" }

// Text returns the message.
func (g *Given) Text(git *repo.Session) string {
	if g.File == "" {
		var paragraphs []string
		for _, paragraph := range g.Paragraphs {
			paragraphs = append(paragraphs, strings.TrimSuffix(paragraph, "\n")+"\n")
		}
		return strings.Join(paragraphs, "\n")
	}
	if g.Paragraphs != nil {
		fatal.Stopf("options '-m' and '-F' cannot be used together")
	}
	text, err := git.ReadInput(g.File)
	if err != nil {
		fatal.Stopf("could not read log file '%s': %w", g.File, err)
	}
	return string(text)
}

// AddTrailer appends a line such as "Signed-off-by: ..." to a message's last block of such lines,
// or starts one. It does not repeat the last line.
func AddTrailer(message, trailer string) string {
	body := strings.TrimRight(message, "\n")
	// Comments at the end stay at the end.
	for at := strings.LastIndexByte(body, '\n'); at >= 0 && strings.HasPrefix(body[at+1:], "#"); {
		body = strings.TrimRight(body[:at], "\n")
		at = strings.LastIndexByte(body, '\n')
	}
	comments := strings.TrimPrefix(message[len(body):], "\n")
	at := strings.LastIndex(body, "\n\n")
	switch {
	case strings.HasSuffix(body, "\n"+trailer):
		return message
	case at >= 0 && isTrailerBlock(body[at+2:]):
		return body + "\n" + trailer + "\n" + comments
	}
	return body + "\n\n" + trailer + "\n" + comments
}

// isTrailerBlock follows git: all lines are trailers, or a quarter are and git wrote one of them.
func isTrailerBlock(paragraph string) bool {
	trailers, others, ours := 0, 0, false
	for line := range strings.Lines(paragraph) {
		key, _, hasColon := strings.Cut(line, ":")
		switch {
		case strings.HasPrefix(line, "Signed-off-by: ") || strings.HasPrefix(line, "(cherry picked from commit "):
			trailers, ours = trailers+1, true
		case line[0] == ' ' || line[0] == '\t':
		case hasColon && key != "" && !strings.ContainsFunc(strings.TrimSpace(key), notInKey):
			trailers++
		default:
			others++
		}
	}
	return trailers > 0 && others == 0 || ours && 3*trailers >= others
}

func notInKey(r rune) bool {
	return r > unicode.MaxASCII || r != '-' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
}

// SignOff adds the committer's Signed-off-by line.
func SignOff(git *repo.Session, message string) string {
	return AddTrailer(message, "Signed-off-by: "+git.Committer().Person())
}

// FirstLine returns what a reflog records of a message.
func FirstLine(message string) string {
	line, _, _ := strings.Cut(strings.TrimLeft(message, "\n"), "\n")
	return line
}
