package trailers

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/config"
	"github.com/computerfs/computerfs/gitops/internal/repo"
)

// placement says where a new trailer goes, and whether. An empty field leaves that to a wider rule.
type placement struct{ where, ifExists, ifMissing string }

func (p placement) or(wider placement) placement {
	return placement{
		cmp.Or(p.where, wider.where), cmp.Or(p.ifExists, wider.ifExists), cmp.Or(p.ifMissing, wider.ifMissing),
	}
}

// set stores the value of the setting or option with that name, and reports whether it is valid.
func (p *placement) set(name, value string) bool {
	field, valid := &p.where, "after before end start"
	switch name {
	case "ifexists":
		field, valid = &p.ifExists, "addifdifferentneighbor addifdifferent add replace donothing"
	case "ifmissing":
		field, valid = &p.ifMissing, "add donothing"
	}
	value = strings.ToLower(value)
	if !slices.Contains(strings.Fields(valid), value) {
		return false
	}
	*field = value
	return true
}

// rule is the settings trailer.NAME.*.
type rule struct {
	placement
	name, key string
	// inline is a script in which $ARG stands for the value, and script one that is passed it.
	inline, script string
}

type rules struct {
	*repo.Session
	placement
	separators, mark string
	named            []*rule
}

func readRules(git *repo.Session) *rules {
	r := &rules{
		Session: git, separators: ":", mark: CommentMark(git),
		placement: placement{"end", "addifdifferentneighbor", "add"},
	}
	for _, entry := range git.Config() {
		section, subsection, name := config.SplitKey(entry.Key)
		if section != "trailer" {
			continue
		}
		own, target := &rule{}, &r.placement
		if subsection != "" {
			own = r.declare(subsection[1:])
			target = &own.placement
		}
		switch name {
		case "separators":
			r.separators = entry.Value
		case "key":
			own.key = entry.Value
		case "command":
			own.inline = entry.Value
		case "cmd":
			own.script = entry.Value
		case "where", "ifexists", "ifmissing":
			if !target.set(name, entry.Value) {
				git.Notef("warning: unknown value '%s' for key '%s'", entry.Value, entry.Key)
			}
		}
	}
	return r
}

func (r *rules) declare(name string) *rule {
	at := slices.IndexFunc(r.named, func(known *rule) bool { return strings.EqualFold(known.name, name) })
	if at >= 0 {
		return r.named[at]
	}
	r.named = append(r.named, &rule{name: name})
	return r.named[len(r.named)-1]
}

// find returns the rule whose name or key starts with a key, or nil.
func (r *rules) find(key string) *rule {
	key = bare(key)
	for _, known := range r.named {
		if strings.HasPrefix(strings.ToLower(known.name), key) ||
			known.key != "" && strings.HasPrefix(strings.ToLower(known.key), key) {
			return known
		}
	}
	return nil
}

// bare returns a key in lower case, without any separator that it ends in.
func bare(key string) string {
	return strings.ToLower(strings.TrimRightFunc(key, func(c rune) bool {
		return !unicode.IsLetter(c) && !unicode.IsDigit(c)
	}))
}

// compute runs a rule's script for a value. Its failure leaves the value empty.
func (r *rules) compute(own *rule, value string) string {
	var output strings.Builder
	script := strings.Replace(own.inline, "$ARG", value, 1)
	args := []string{"sh", "-c", script}
	if own.script != "" {
		script, args = own.script, []string{"sh", "-c", own.script + ` "$@"`, own.script, value}
	}
	status, err := r.Run(command.Call{Args: args, Stdin: strings.NewReader(""), Stdout: &output})
	r.CheckInterrupt()
	if err != nil || status != 0 {
		r.Notef("error: running trailer command '%s' failed", script)
		return ""
	}
	return strings.TrimSpace(output.String())
}
