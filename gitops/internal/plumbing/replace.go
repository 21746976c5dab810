package plumbing

import (
	"cmp"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/revision"
	"github.com/computerfs/computerfs/internal/pure/glob"
)

// replacer edits the references by which one object is read in place of another.
type replacer struct {
	*repo.Repo
	prefix string
	force  bool
}

func replace(git *repo.Session) error {
	var mode, format string
	var p replacer
	words := git.Parse(
		modeOption("-l --list", &mode, "list the replaced objects that match a pattern"),
		modeOption("-d --delete", &mode, "delete replacements"),
		modeOption("-g --graft", &mode, "give a commit other parents: COMMIT [PARENT]..."),
		command.Flag("-f --force", &p.force, "overwrite a replacement, and allow another type"),
		command.Text("--format=FORMAT", &format, "list as short, medium or long"),
	)
	p.Repo, p.prefix = git.Repo(), cmp.Or(git.Getenv("GIT_REPLACE_REF_BASE"), repo.ReplaceRefs)
	if mode == "" && len(words) == 0 {
		mode = "--list"
	}
	switch {
	case format != "" && mode != "--list":
		return command.Usagef("--format cannot be used when not listing")
	case p.force && (mode == "--list" || mode == "--delete"):
		return command.Usagef("-f only makes sense when writing a replacement")
	case mode == "--list" && len(words) <= 1:
		return p.list(cmp.Or(strings.Join(words, ""), "*"), cmp.Or(format, "short"))
	case mode == "--delete" && len(words) > 0:
		return p.remove(words)
	case mode == "--graft" && len(words) > 0:
		return p.graft(words[0], words[1:])
	case mode == "" && len(words) == 2:
		return p.set(mustResolve(p.Repo, words[0], 0), mustResolve(p.Repo, words[1], 0))
	}
	return command.Usagef("bad number of arguments")
}

func (p *replacer) kind(id object.ID) object.Type {
	kind, _ := p.Objects.Info(id)
	return kind
}

func (p *replacer) list(pattern, format string) error {
	if format != "short" && format != "medium" && format != "long" {
		return p.Failf("invalid replace format '%s'\nvalid formats are 'short', 'medium' and 'long'", format)
	}
	wanted := glob.Compile(pattern, glob.Options{})
	for _, ref := range p.Refs.List(p.prefix) {
		switch name := strings.TrimPrefix(ref.Name, p.prefix); {
		case !wanted.Match(name):
		case format == "short":
			p.Stdout.Line(name)
		case format == "medium":
			p.Stdout.Printf("%s -> %s\n", name, ref.ID)
		default:
			p.Stdout.Printf("%s (%s) -> %s (%s)\n", name, p.kind(mustResolve(p.Repo, name, 0)), ref.ID, p.kind(ref.ID))
		}
	}
	return nil
}

func (p *replacer) remove(names []string) (failure error) {
	for _, name := range names {
		id, err := revision.Resolve(p.Repo, name)
		switch {
		case err != nil:
			failure = p.Failf("failed to resolve '%s' as a valid ref", name)
		case !p.Refs.Exists(p.prefix + id.String()):
			failure = p.Failf("replace ref '%s' not found", id)
		default:
			fatal.Check(p.Refs.Delete(p.prefix + id.String()))
			p.Stdout.Printf("Deleted replace ref '%s'\n", id)
		}
	}
	return failure
}

func (p *replacer) set(old, new object.ID) error {
	name := p.prefix + old.String()
	switch {
	case old == new:
		return p.Failf("new object is the same as the old one: '%s'", old)
	case !p.force && p.kind(old) != p.kind(new):
		return p.Failf("Objects must be of the same type: '%s' is a %s, and '%s' a %s", old, p.kind(old), new, p.kind(new))
	case !p.force && p.Refs.Exists(name):
		return p.Failf("replace ref '%s' already exists", name)
	}
	return p.Refs.Set(name, new, "")
}

// graft replaces a commit with a copy that has other parents. A signature would no longer hold.
func (p *replacer) graft(name string, parents []string) error {
	old := mustResolve(p.Repo, name, object.TypeCommit)
	_, data := p.Objects.Read(old)
	headers, message, _ := strings.Cut(string(data), "\n\n")
	var text, key string
	for line := range strings.Lines(headers + "\n") {
		if line[0] != ' ' {
			key, _, _ = strings.Cut(line, " ")
		}
		switch key {
		case "mergetag":
			return p.Failf("commit '%s' has a mergetag, which --graft does not support", name)
		case "parent", "gpgsig":
			continue
		case "tree":
			for _, parent := range parents {
				line += "parent " + mustResolve(p.Repo, parent, object.TypeCommit).String() + "\n"
			}
		}
		text += line
	}
	return p.set(old, p.Objects.Write(object.TypeCommit, []byte(text+"\n"+message)))
}
