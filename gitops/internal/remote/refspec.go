package remote

import (
	"slices"
	"strings"

	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/transport"
)

// refspec says which references go where: [+]SOURCE[:DESTINATION], or ^SOURCE to leave some out.
type refspec struct {
	source, destination       string
	force, negative, hasColon bool
}

type refspecs []refspec

func allTags() refspec { return refspec{source: refs.Tags + "*", destination: refs.Tags + "*"} }

func (s refspec) isPattern() bool { return strings.Contains(s.source, "*") }

// parseRefspecs reads words in which "tag NAME" may stand for a tag. An invalid one is fatal.
func parseRefspecs(words []string, pushing bool) (specs refspecs) {
	for i := 0; i < len(words); i++ {
		word := words[i]
		if word == "tag" {
			if i++; i == len(words) {
				fatal.Stopf("you need to specify a tag name")
			}
			word = refs.Tags + words[i] + ":" + refs.Tags + words[i]
		}
		spec, ok := parseRefspec(word, pushing)
		if !ok {
			fatal.Stopf("invalid refspec '%s'", word)
		}
		specs = append(specs, spec)
	}
	return specs
}

func parseRefspec(word string, pushing bool) (spec refspec, ok bool) {
	if word, spec.force = strings.CutPrefix(word, "+"); !spec.force {
		word, spec.negative = strings.CutPrefix(word, "^")
	}
	spec.source = word
	if at := strings.LastIndexByte(word, ':'); at >= 0 {
		spec.source, spec.destination, spec.hasColon = word[:at], word[at+1:], true
	}
	if spec.source == "@" || spec.source == "" && !pushing {
		spec.source = refs.Head
	}
	valid := func(name string) bool { return refs.ValidName(strings.Replace(name, "*", "x", 1)) }
	switch {
	case spec.negative:
		return spec, !spec.hasColon && valid(spec.source)
	case spec.destination != "":
		// What is pushed may be any revision.
		return spec, valid(spec.destination) && spec.isPattern() == strings.Contains(spec.destination, "*") &&
			(valid(spec.source) || pushing && !spec.isPattern())
	case pushing:
		return spec, word == ":" || !spec.hasColon && valid(spec.source)
	}
	return spec, valid(spec.source) && !spec.isPattern()
}

// excludes reports whether a negative refspec leaves out a source.
func (specs refspecs) excludes(name string) bool {
	return slices.ContainsFunc(specs, func(spec refspec) bool {
		_, matches := refs.Map(spec.source, "", name)
		return spec.negative && matches
	})
}

// sources returns the names that the refspecs would fetch into one of ours.
func (specs refspecs) sources(ours string) (names []string) {
	for _, spec := range specs {
		name, ok := refs.Map(spec.destination, spec.source, ours)
		if ok && !spec.negative && !specs.excludes(name) {
			names = append(names, name)
		}
	}
	return names
}

// prefixes returns how the names start that the refspecs could match.
func (specs refspecs) prefixes() (prefixes []string) {
	for _, spec := range specs {
		if prefix, _, isPattern := strings.Cut(spec.source, "*"); isPattern {
			prefixes = append(prefixes, prefix)
		} else {
			prefixes = append(prefixes, refs.Meanings(prefix)...)
		}
	}
	return prefixes
}

// advertised is a remote's references, by name.
type advertised map[string]transport.Ref

func byName(list []transport.Ref) advertised {
	named := make(advertised, len(list))
	for _, ref := range list {
		if !ref.ID.IsZero() {
			named[ref.Name] = ref
		}
	}
	return named
}

func (a advertised) has(name string) bool {
	_, ok := a[name]
	return ok
}

// expand returns the references that a short name could mean, the best first.
func (a advertised) expand(short string) []string {
	return slices.DeleteFunc(refs.Meanings(short), func(name string) bool { return !a.has(name) })
}
