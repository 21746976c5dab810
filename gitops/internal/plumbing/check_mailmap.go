package plumbing

import (
	"errors"
	"fmt"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/pretty"
	"github.com/computerfs/computerfs/gitops/internal/repo"
)

func checkMailmap(git *repo.Session) error {
	var fromInput bool
	contacts := git.Parse(command.Flag("--stdin", &fromInput, "read more, one a line"))
	mailmap := pretty.NewMailmap(git.Repo())
	if fromInput {
		contacts = append(contacts, git.Records("-", false)...)
	} else if len(contacts) == 0 {
		return errors.New("no contacts specified")
	}
	for _, contact := range contacts {
		if _, address, _ := strings.Cut(contact, "<"); !strings.Contains(address, ">") {
			return fmt.Errorf("unable to parse contact: %s", contact)
		}
		git.Stdout.Line(strings.TrimPrefix(mailmap.Map(object.ParseSignature(contact)).Person(), " "))
	}
	return nil
}
