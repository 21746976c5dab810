package bash

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/shellbackend/internal/bash/script"
	"github.com/computerfs/computerfs/shellbackend/internal/bash/vars"
)

// value is what a parameter holds: one text, or with many a list of words.
type value struct {
	text            string
	words           []string
	set, many, star bool
	// from is empty for a positional or special parameter.
	from target
}

func scalar(text string) value { return value{text: text, set: true} }

func listOf(words []string, mark string) value {
	return value{words: words, set: len(words) > 0, many: true, star: mark == "*"}
}

// each applies change to the text, or to every word.
func (v value) each(change func(string) string) value {
	if !v.many {
		if v.set {
			v.text = change(v.text)
		}
		return v
	}
	v.words = slices.Clone(v.words)
	for i, word := range v.words {
		v.words[i] = change(word)
	}
	return v
}

func (sh *shell) fetch(name string, subscript *script.Subscript) value {
	if script.NameLength(name) == 0 {
		return sh.fetchSpecial(name)
	}
	v := value{from: sh.resolve(name, subscript)}
	if v.from.subscript.All() {
		v.words = sh.readable(v.from).Values()
		v.set, v.many, v.star = len(v.words) > 0, true, v.from.subscript.Source == "*"
	} else {
		v.text, v.set = sh.read(v.from)
	}
	return v
}

func (sh *shell) fetchSpecial(name string) value {
	switch name {
	case "@", "*":
		return listOf(sh.arguments, name)
	case "#":
		return scalar(strconv.Itoa(len(sh.arguments)))
	case "?":
		return scalar(strconv.Itoa(sh.status))
	case "$":
		return scalar(strconv.Itoa(sh.pid))
	case "-":
		return scalar(sh.optionLetters())
	case "!":
		if sh.lastJob == 0 {
			return value{}
		}
		return scalar(strconv.Itoa(sh.lastJob))
	}
	position, err := strconv.Atoi(name)
	if err != nil || position > len(sh.arguments) {
		return value{}
	}
	if position > 0 {
		return scalar(sh.arguments[position-1])
	}
	return scalar(sh.name)
}

func (e *expander) parameter(p *script.Parameter, quoted bool) {
	sh := e.sh
	if p.Operator == script.BadSubstitution {
		sh.abandon("%s: bad substitution", p.Source)
	}
	var v value
	if p.Length && p.Subscript.All() {
		e.result(strconv.Itoa(sh.count(p)), quoted)
		return
	}
	if p.Indirect {
		v, p = sh.indirect(p)
	} else {
		v = sh.fetch(p.Name, p.Subscript)
	}
	if operator := strings.TrimPrefix(p.Operator, ":"); len(operator) == 1 && strings.Contains("-=+?", operator) {
		e.alternative(p, v, operator[0], quoted)
		return
	}
	if !v.set && !v.many && sh.options.has(nounset) {
		sh.fatal("%s: unbound variable", displayName(p))
	}
	if p.Length {
		v = scalar(strconv.Itoa(sh.length(v)))
	} else if p.Operator != "" {
		v = sh.operate(p, v)
	}
	e.value(v, quoted)
}

func (e *expander) value(v value, quoted bool) {
	if v.many {
		e.list(v.words, v.star, quoted)
	} else {
		e.result(v.text, quoted)
	}
}

func displayName(p *script.Parameter) string {
	if p.Subscript != nil {
		return p.Name + "[" + p.Subscript.Source + "]"
	}
	if !script.IsName(p.Name) && !strings.HasPrefix(p.Source, "${") {
		return "$" + p.Name
	}
	return p.Name
}

// count is ${#name[@]}.
func (sh *shell) count(p *script.Parameter) int {
	v := sh.lookup(p.Name)
	if (v == nil || !v.Assigned) && sh.options.has(nounset) {
		sh.abandon("%s: unbound variable", p.Name)
	}
	return v.Len()
}

func (sh *shell) length(v value) int {
	if v.many {
		return len(v.words)
	}
	return int(sh.countCharacters(v.text))
}

// indirect resolves ${!…}. It returns the value, and the parameter with the operator that is left.
func (sh *shell) indirect(p *script.Parameter) (value, *script.Parameter) {
	rest := *p
	switch own := sh.vars.Get(p.Name); {
	case p.Operator == "*" || p.Operator == "@":
		rest.Operator = ""
		return listOf(slices.DeleteFunc(sh.vars.Names(), func(name string) bool {
			v := sh.vars.Get(name)
			return !strings.HasPrefix(name, p.Name) || !v.Assigned && !v.Is(vars.Dynamic)
		}), p.Operator), &rest
	case p.Subscript.All() && p.Operator == "":
		return listOf(sh.lookup(p.Name).Keys(), p.Subscript.Source), p
	case own.Is(vars.Nameref) && p.Subscript == nil:
		name, _ := own.Text()
		return scalar(name), p
	}
	pointer := sh.fetch(p.Name, p.Subscript)
	if pointer.many {
		pointer.text = strings.Join(pointer.words, " ")
	}
	if !pointer.set {
		if script.IsName(p.Name) && pointer.from.variable == nil {
			sh.abandon("%s: invalid indirect expansion", displayName(p))
		}
		rest.Name = "!" + p.Name
		return value{}, &rest
	}
	named := script.ParseReference(pointer.text)
	if named == nil {
		sh.abandon("%s: invalid variable name", pointer.text)
	}
	rest.Name, rest.Subscript = "!"+p.Name, nil
	return sh.fetch(named.Name, named.Subscript), &rest
}

// alternative expands ${name-word} and its like.
func (e *expander) alternative(p *script.Parameter, v value, operator byte, quoted bool) {
	sh, present := e.sh, v.set
	if present && p.Operator[0] == ':' {
		present = v.text != "" || slices.ContainsFunc(v.words, func(word string) bool { return word != "" }) ||
			len(v.words) > 1 && !(v.star && (quoted || !e.splitting) && sh.joiner() == "")
	}
	switch {
	case operator == '+' && !present:
		if !v.many || v.set {
			v = value{}
		}
		e.value(v, quoted)
	case operator != '+' && present:
		e.value(v, quoted)
	case operator == '+' || operator == '-':
		vanished := e.vanished
		e.parts(p.Operand.Parts, quoted, true)
		e.vanished = vanished
	case operator == '=':
		if v.from.name == "" {
			sh.abandon("$%s: cannot assign in this way", p.Name)
		}
		text := sh.text(p.Operand)
		if !sh.store(sh.refresh(v.from), text, false) {
			sh.abandonLine()
		} else if v.from.subscript == nil {
			text = sh.get(v.from.name)
		}
		e.result(text, quoted)
	case p.Operator == "?":
		sh.fatal("%s: %s", displayName(p), cmp.Or(sh.text(p.Operand), "parameter not set"))
	default:
		sh.fatal("%s: %s", displayName(p), cmp.Or(sh.text(p.Operand), "parameter null or not set"))
	}
}
