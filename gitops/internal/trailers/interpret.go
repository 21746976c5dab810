package trailers

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"unicode"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/repo"
)

// Subcommands is this package's part of git's table.
var Subcommands = []repo.Subcommand{{
	Name: "interpret-trailers", Usage: "[OPTION]... [FILE]...", Summary: "Add or list a message's trailers.", Run: run,
}}

// trailer is a key and its value. A line among trailers that has no such form has no key.
type trailer struct {
	key, value string
	rule       *rule
	placement
}

// wish is a --trailer, and what the options before it said.
type wish struct {
	text string
	placement
}

type request struct {
	wishes                                     []wish
	trimEmpty, onlyTrailers, onlyInput, unfold bool
	noDivider                                  bool
}

// Add returns a message with trailers, each given as KEY:VALUE or KEY=VALUE, as commit --trailer does.
func Add(git *repo.Session, text string, given []string) string {
	c := request{noDivider: true}
	for _, one := range given {
		c.wishes = append(c.wishes, wish{text: one})
	}
	return c.process(readRules(git), text)
}

func run(git *repo.Session) error {
	var c request
	var current placement
	var inPlace bool
	placing := func(spelling, name string, field *string, help string) command.Option {
		return command.Func(spelling, func(value string) error {
			if !current.set(name, value) {
				return command.Usagef("unknown value '%s'", value)
			}
			return nil
		}, help).Negated(func() { *field = "" })
	}
	names := git.Parse(
		command.Func("--trailer=KEY:VALUE", func(text string) error {
			c.wishes = append(c.wishes, wish{text, current})
			return nil
		}, "add a trailer").Negated(func() { c.wishes = nil }),
		placing("--where=PLACE", "where", &current.where, "after, before, end or start"),
		placing("--if-exists=ACTION", "ifexists", &current.ifExists, "what to do if the key is there"),
		placing("--if-missing=ACTION", "ifmissing", &current.ifMissing, "add or doNothing"),
		command.Flag("--in-place", &inPlace, "change the files"),
		command.Flag("--trim-empty", &c.trimEmpty, "drop trailers that have no value"),
		command.Flag("--only-trailers", &c.onlyTrailers, "print nothing else"),
		command.Flag("--only-input", &c.onlyInput, "add none from the settings"),
		command.Flag("--unfold", &c.unfold, "join continuation lines"),
		command.Do("--parse", func() { c.onlyTrailers, c.onlyInput, c.unfold = true, true, true }, "all those three"),
		command.Flag("--no-divider", &c.noDivider, "do not take --- for the end of the message"),
	)
	_, _ = git.FindRepo() // its settings count, if there is one
	switch {
	case c.onlyInput && c.wishes != nil:
		return command.Usagef("--trailer with --only-input does not make sense")
	case len(names) == 0 && inPlace:
		return errors.New("no input file given for in-place editing")
	case len(names) == 0:
		names = []string{"-"}
	}
	for _, name := range names {
		data, err := git.ReadInput(name)
		if err != nil {
			return command.Errorf("could not read input file '%s': %w", name, err)
		}
		text := c.process(readRules(git), string(data))
		if !inPlace {
			git.Stdout.Text(text)
			continue
		}
		if err := git.FS.WriteFile(name, []byte(text), 0o666); err != nil {
			return err
		}
	}
	return nil
}

func (c *request) process(r *rules, text string) string {
	end := 0
	for line := range strings.Lines(text) {
		if !c.noDivider && len(line) > 3 && line[:3] == "---" && unicode.IsSpace(rune(line[3])) {
			break
		}
		end += len(line)
	}
	parts := r.split(text[:end])
	var list []trailer
	for _, line := range parts.lines {
		list = append(list, r.parse(line, r.separatorIn(line)))
	}
	if !c.onlyInput {
		for _, added := range r.additions(c.wishes) {
			list = r.place(list, added)
		}
	}
	if c.onlyTrailers {
		return c.format(r, list)
	}
	if len(parts.lines) == 0 {
		parts.before += "\n"
	}
	return parts.before + c.format(r, list) + parts.after + text[end:]
}

// parse reads a line whose separator is at the given place, or that has none.
func (r *rules) parse(line string, at int) trailer {
	if at < 1 {
		return trailer{value: strings.TrimSuffix(line, "\n")}
	}
	parsed := trailer{key: strings.TrimSpace(line[:at]), value: strings.TrimSpace(line[min(at+1, len(line)):])}
	if parsed.rule = r.find(parsed.key); parsed.rule != nil {
		parsed.key = cmp.Or(parsed.rule.key, parsed.key)
	}
	return parsed
}

// additions returns the trailers that the settings compute, and then those that were asked for.
func (r *rules) additions(wishes []wish) (list []trailer) {
	for _, own := range r.named {
		if own.inline != "" || own.script != "" {
			list = append(list, trailer{key: cmp.Or(own.key, own.name), rule: own})
		}
	}
	for _, wish := range wishes {
		at := separatorAmong(wish.text, "="+r.separators)
		if at == 0 || wish.text == "" {
			r.Notef("error: empty trailer token in trailer '%s'", strings.TrimSpace(wish.text))
			continue
		}
		if at < 0 {
			at = len(wish.text)
		}
		added := r.parse(wish.text, at)
		added.placement = wish.placement
		list = append(list, added)
	}
	return list
}

// sameKey is true if either key begins the other.
func sameKey(a, b trailer) bool {
	x, y := bare(a.key), bare(b.key)
	return a.key != "" && (strings.HasPrefix(x, y) || strings.HasPrefix(y, x))
}

func (r *rules) place(list []trailer, added trailer) []trailer {
	own := cmp.Or(added.rule, &rule{})
	how := added.placement.or(own.placement).or(r.placement)
	downward := how.where == "after" || how.where == "end"
	// like is the trailer with this key that is nearest to the chosen end, and beside the new one's neighbour.
	like, beside, offset := -1, 0, 0
	for i, other := range list {
		if sameKey(other, added) && (like < 0 || downward) {
			like = i
		}
	}
	if downward {
		beside, offset = len(list)-1, 1
	}
	if like >= 0 && (how.where == "after" || how.where == "before") {
		beside = like
	}
	if like < 0 && how.ifMissing == "donothing" || like >= 0 && how.ifExists == "donothing" {
		return list
	}
	if own.inline != "" || own.script != "" {
		if added.value == "" && like >= 0 {
			added.value = list[like].value
		}
		added.value = r.compute(own, added.value)
	}
	same := func(other trailer) bool { return sameKey(other, added) && strings.EqualFold(other.value, added.value) }
	switch {
	case like < 0:
	case how.ifExists == "addifdifferent" && slices.ContainsFunc(list, same),
		how.ifExists == "addifdifferentneighbor" && same(list[beside]):
		return list
	case how.ifExists == "replace":
		list = slices.Delete(list, like, like+1)
		if like < beside+offset {
			beside--
		}
	}
	return slices.Insert(list, beside+offset, added)
}

func (c *request) format(r *rules, list []trailer) string {
	var text strings.Builder
	for _, one := range list {
		if c.unfold && one.key != "" {
			lines := strings.Split(one.value, "\n")
			for i := 1; i < len(lines); i++ {
				lines[i] = strings.TrimLeft(lines[i], " \t")
			}
			one.value = strings.TrimSpace(strings.Join(lines, " "))
		}
		key := strings.TrimSpace(one.key)
		switch {
		case one.value == "" && c.trimEmpty, one.key == "" && c.onlyTrailers:
		case key == "" || strings.Contains(r.separators, key[len(key)-1:]):
			text.WriteString(one.key + one.value + "\n")
		default:
			text.WriteString(one.key + cmp.Or(r.separators, ":")[:1] + " " + one.value + "\n")
		}
	}
	return text.String()
}
