package commit

import (
	"cmp"
	"errors"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/trailers"
)

const signOffKey = "Signed-off-by: "

// Comment turns each line of text into a comment.
func Comment(git *repo.Session, text string) string {
	var commented strings.Builder
	for line := range strings.Lines(text) {
		commented.WriteString(trailers.CommentMark(git))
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
	mark := trailers.CommentMark(git)
	switch mode {
	case "verbatim":
		return text
	case "scissors":
		if edited {
			text = trailers.BeforeCutLine(text, mark)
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

// CleanupMode returns the value of --cleanup, or else that of commit.cleanup. A bad one is fatal.
func CleanupMode(git *repo.Session, given string) string {
	mode := cmp.Or(given, git.Config().Get("commit.cleanup"))
	Clean(git, "", mode, false)
	return mode
}

// CutNote returns the comment below which an edited message is ignored.
func CutNote(git *repo.Session) string {
	return Comment(git, trailers.CutLine[1:]+
		"Do not modify or remove the line above.\nEverything below it will be ignored.\n")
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

// IsBlank reports whether a message says nothing but who signed it off.
func IsBlank(text string) bool { return Tidy(text, signOffKey) == "" }

// RefuseNul returns an error for a message that git could not read back.
func RefuseNul(git *repo.Session, message string) error {
	if strings.IndexByte(message, 0) < 0 {
		return nil
	}
	git.Notef("error: a NUL byte in commit log message not allowed.")
	return errors.New("failed to write commit object")
}

// SignOff adds the committer's Signed-off-by line.
func SignOff(git *repo.Session, message string) string {
	return trailers.Append(git, message, signOffKey+git.Committer().Person(), true)
}

// FirstLine returns what a reflog records of a message.
func FirstLine(message string) string {
	line, _, _ := strings.Cut(strings.TrimLeft(message, "\n"), "\n")
	return line
}
