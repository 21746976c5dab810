package plumbing

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/repo"
)

func makeTree(git *repo.Session) error {
	var nul, missing bool
	git.Parse(command.Flag("-z", &nul, "lines end in NUL"), command.Flag("--missing", &missing, "allow absent objects"))
	r := git.Repo()
	var tree object.Tree
	for _, line := range git.Records("-", nul) {
		head, name, _ := strings.Cut(line, "\t")
		fields := append(strings.Fields(head), "", "", "")
		mode, err := strconv.ParseUint(fields[0], 8, 32)
		id, ok := object.ParseID(fields[2])
		if unquoted, err := strconv.Unquote(name); err == nil && name[0] == '"' && !nul {
			name = unquoted
		}
		entry := object.Entry{Name: name, Mode: object.Mode(mode).Canonical(), ID: id}
		if err != nil || !ok || name == "" || strings.Contains(name, "/") {
			return fmt.Errorf("input format error: %s", line)
		}
		if !missing && entry.Mode != object.ModeSubmodule && !r.Objects.Has(id) {
			return fmt.Errorf("entry '%s' object %s is unavailable", name, id)
		}
		if kind := entry.Mode.Type(); kind.String() != fields[1] {
			return fmt.Errorf("entry '%s' object type (%s) doesn't match mode type (%s)", name, fields[1], kind)
		}
		if r.Objects.Has(id) {
			if kind, _ := r.Objects.Info(id); kind != entry.Mode.Type() {
				return fmt.Errorf("entry '%s' object %s is a %s but specified type was (%s)", name, id, kind, fields[1])
			}
		}
		tree = append(tree, entry)
	}
	slices.SortFunc(tree, object.CompareEntries)
	git.Stdout.Line(r.Objects.Write(object.TypeTree, tree.Encode()).String())
	return nil
}
