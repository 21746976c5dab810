package reflist

import (
	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/repo"
)

func packRefs(git *repo.Session) error {
	var how refs.Packing
	operands := git.Parse(
		command.Flag("--all", &how.All, "pack branches too, and not only tags"),
		command.Flag("--no-prune", &how.KeepLoose, "keep the loose files"))
	if len(operands) > 0 {
		return command.Usagef("too many arguments")
	}
	r := git.Repo()
	how.Peel = func(id object.ID) (object.ID, bool) {
		for !id.IsZero() && r.Objects.Has(id) {
			if kind, _ := r.Objects.Info(id); kind != object.TypeTag {
				return id, true
			}
			id = r.Objects.Tag(id).Target
		}
		return id, false
	}
	return r.Refs.Pack(how)
}
