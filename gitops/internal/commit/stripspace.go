package commit

import (
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/repo"
)

func stripspace(git *repo.Session) error {
	var strip, comment bool
	operands := git.Parse(
		command.Flag("-s --strip-comments", &strip, "drop comments too"),
		command.Flag("-c --comment-lines", &comment, "turn each line into a comment"))
	if len(operands) > 0 {
		return command.Usagef("too many arguments")
	}
	if strip && comment {
		return command.Usagef("options '--strip-comments' and '--comment-lines' cannot be used together")
	}
	_, _ = git.FindRepo() // its settings count, if there is one
	data, err := git.ReadInput("-")
	text := string(data)
	switch {
	case strip:
		text = Clean(git, text, "strip", false)
	case !comment:
		text = Tidy(text, "")
	case text != "":
		text = Comment(git, strings.TrimSuffix(text, "\n")+"\n")
	}
	git.Stdout.Text(text)
	return err
}
