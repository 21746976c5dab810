package remote

import (
	"slices"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/config"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/repo"
)

// mentions returns the keys of the local configuration whose value is a remote's name.
func (m remote) mentions() (keys []string) {
	for _, entry := range m.git.Config() {
		section, _, name := config.SplitKey(entry.Key)
		names := section == "branch" && (name == "remote" || name == "pushremote") || entry.Key == "remote.pushdefault"
		if names && entry.Value == m.name && entry.Scope == "local" {
			usual := map[string]string{"remote": "remote", "pushremote": "pushRemote", "pushdefault": "pushDefault"}[name]
			keys = append(keys, strings.TrimSuffix(entry.Key, name)+usual)
		}
	}
	return keys
}

// trackingRefs returns the remote's tracking branches, the symbolic ones first.
func (m remote) trackingRefs(r *repo.Repo, keep func(name string) bool) (all []refs.Ref) {
	if head, ok := r.Refs.Read(m.trackingPrefix() + refs.Head); ok && head.Target != "" {
		all = append(all, head) // it is not listed if it dangles
	}
	for _, ref := range r.Refs.List(refs.Remotes) {
		if keep(ref.Name) && (len(all) == 0 || ref.Name != all[0].Name) {
			all = append(all, ref)
		}
	}
	return all
}

func removeRemote(r *repo.Repo) error {
	gone := existing(r, operandsOf(r, 1, 1)[0], ":")
	var others refspecs
	for _, name := range r.Config().Subsections("remote") {
		if name != gone.name {
			others = append(others, remoteOf(r, name).refspecs("fetch")...)
		}
	}
	own, keys := gone.refspecs("fetch"), gone.mentions()
	isOwn := func(name string) bool { return len(own.sources(name)) > 0 && len(others.sources(name)) == 0 }
	for _, ref := range gone.trackingRefs(r, isOwn) {
		fatal.Check(r.Refs.Delete(ref.Name))
	}
	r.EditConfig(func(file *config.File) {
		for _, key := range keys {
			if branch, ok := strings.CutSuffix(key, ".remote"); ok {
				file.Unset(branch+".merge", nil)
			}
			file.Unset(key, nil)
		}
		file.RemoveSection("remote." + gone.name)
	})
	moveRecord(r, gone.name, "")
	tellOfKept(r, slices.DeleteFunc(r.Refs.List(refs.Heads), func(ref refs.Ref) bool { return !isOwn(ref.Name) }))
	return nil
}

// tellOfKept names the branches that a removed remote used to fetch into.
func tellOfKept(r *repo.Repo, branches []refs.Ref) {
	if len(branches) == 1 {
		r.Notef("Note: A branch outside the refs/remotes/ hierarchy was not removed;\nto delete it, use:")
	} else if len(branches) > 1 {
		r.Notef("Note: Some branches outside the refs/remotes/ hierarchy were not removed;\nto delete them, use:")
	}
	for _, branch := range branches {
		r.Notef("  git branch -d %s", refs.Short(branch.Name))
	}
}

func renameRemote(r *repo.Repo) error {
	operands := operandsOf(r, 2, 2, command.Implied("--progress --no-progress", "there is no progress to show"))
	from, to := existing(r, operands[0], ":"), remoteOf(r, operands[1])
	if err := checkNewName(r, to.name); err != nil {
		return err
	}
	renamed := func(name string) string { return strings.Replace(name, from.trackingPrefix(), to.trackingPrefix(), 1) }
	specs, keys := r.Config().All(from.key("fetch")), from.mentions()
	r.EditConfig(func(file *config.File) {
		file.RenameSection("remote."+from.name, "remote."+to.name)
		file.Unset(to.key("fetch"), nil)
		for _, spec := range specs {
			file.Add(to.key("fetch"), renamed(spec))
		}
		for _, key := range keys {
			file.Set(key, to.name)
		}
	})
	moveRecord(r, from.name, to.name)
	if !slices.ContainsFunc(specs, func(spec string) bool { return renamed(spec) != spec }) {
		return nil
	}
	for _, ref := range from.trackingRefs(r, func(name string) bool { return renamed(name) != name }) {
		if ref.Target == "" {
			fatal.Check(r.Refs.Copy(ref.Name, renamed(ref.Name), true, "remote: renamed "+ref.Name+" to "+renamed(ref.Name)))
			continue
		}
		fatal.Check(r.Refs.SetSymbolic(renamed(ref.Name), renamed(ref.Target), ""))
		fatal.Check(r.Refs.Delete(ref.Name))
	}
	return nil
}
