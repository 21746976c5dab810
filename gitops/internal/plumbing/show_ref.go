package plumbing

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/repo"
)

func showRef(git *repo.Session) error {
	var head, verify, quiet, dereference, hashOnly bool
	var prefixes []string
	abbrev := object.HexSize
	patterns := git.Parse(
		command.Do("--heads", func() { prefixes = append(prefixes, refs.Heads) }, "list branches"),
		command.Do("--tags", func() { prefixes = append(prefixes, refs.Tags) }, "list tags"),
		command.Flag("--head", &head, "list HEAD too"),
		command.Flag("--verify", &verify, "each name is a full one, and must exist"),
		command.Flag("-q --quiet", &quiet, "only set the status"),
		command.Flag("-d --dereference", &dereference, "also show what tags point at"),
		command.Func("-s[N] --hash[=N]", func(value string) (err error) {
			hashOnly = true
			if value != "" {
				abbrev, err = strconv.Atoi(value)
			}
			return err
		}, "print only object names"),
		repo.AbbrevOption(&abbrev),
	)
	r := git.Repo()
	git.Status = 1
	show := func(name string, id object.ID) {
		git.Status = 0
		if quiet {
			return
		}
		if hashOnly {
			git.Stdout.Line(r.AbbrevTo(id, abbrev))
		} else {
			git.Stdout.Line(r.AbbrevTo(id, abbrev) + " " + name)
		}
		if peeled, _ := r.Objects.Peel(id, 0); dereference && peeled != id {
			git.Stdout.Line(r.AbbrevTo(peeled, abbrev) + " " + name + "^{}")
		}
	}
	if verify && len(patterns) == 0 {
		return errors.New("--verify requires a reference")
	}
	if verify {
		for _, name := range patterns {
			if (name == refs.Head || strings.HasPrefix(name, "refs/")) && r.Refs.Exists(name) {
				show(name, r.Refs.ID(name))
			} else if quiet {
				return command.Exit(1)
			} else {
				return fmt.Errorf("'%s' - not a valid ref", name)
			}
		}
		return nil
	}
	if head && r.Refs.Exists(refs.Head) {
		show(refs.Head, r.HeadID())
	}
	for _, ref := range r.Refs.List("refs/") {
		if (prefixes == nil || slices.ContainsFunc(prefixes, func(p string) bool {
			return strings.HasPrefix(ref.Name, p)
		})) &&
			(patterns == nil || slices.ContainsFunc(patterns, func(p string) bool {
				return strings.HasSuffix("/"+ref.Name, "/"+p)
			})) {
			show(ref.Name, ref.ID)
		}
	}
	return nil
}
