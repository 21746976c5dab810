package system

import (
	"fmt"
	"strings"
)

// valueRule says whether an option takes a value. It is the count of colons that declare it.
type valueRule int

const (
	noValue valueRule = iota
	requiredValue
	optionalValue
)

func ruleOf(colons string) valueRule {
	return min(valueRule(len(colons)-len(strings.TrimLeft(colons, ":"))), optionalValue)
}

// scan reads the script's arguments as getopt_long does. Unlike the parser of the commands, it
// goes on after a bad option.
func (n *normalizer) scan(args []string) (operands []string) {
	_, posix := n.env.Shell.LookupEnv("POSIXLY_CORRECT")
	for n.rest = args; len(n.rest) > 0; {
		word := n.take()
		switch {
		case word == "--":
			return append(operands, n.rest...)
		case strings.HasPrefix(word, "--"):
			n.scanLong("--", word[2:])
		case len(word) > 1 && word[0] == '-':
			if n.isLongWithOneDash(word[1:]) {
				n.scanLong("-", word[1:])
			} else {
				n.scanLetters(word[1:])
			}
		case strings.HasPrefix(*n.letters, "-"):
			n.printValue(word)
		case strings.HasPrefix(*n.letters, "+") || posix:
			return append([]string{word}, n.rest...)
		default:
			operands = append(operands, word)
		}
	}
	return operands
}

func (n *normalizer) take() (word string) {
	word, n.rest = n.rest[0], n.rest[1:]
	return word
}

func (n *normalizer) complain(format string, args ...any) {
	n.env.Status = 1
	if !n.quiet && !strings.HasPrefix(strings.TrimLeft(*n.letters, "+-"), ":") {
		fmt.Fprintf(n.env.Stderr(), "%s: %s\n", n.name, fmt.Sprintf(format, args...))
	}
}

func (n *normalizer) letterRule(letter byte) (rule valueRule, known bool) {
	letters := strings.TrimLeft(*n.letters, "+-")
	at := strings.IndexByte(letters, letter)
	return ruleOf(letters[at+1:]), at >= 0 && letter != ':'
}

func (n *normalizer) isLongWithOneDash(word string) bool {
	if !n.alternative {
		return false
	}
	_, isLetter := n.letterRule(word[0])
	name, _, _ := strings.Cut(word, "=")
	return !isLetter || len(word) > 1 && len(n.longMatches(name)) > 0
}

func (n *normalizer) scanLetters(word string) {
	for word != "" {
		letter := word[:1]
		word = word[1:]
		switch rule, known := n.letterRule(letter[0]); {
		case !known:
			n.complain("invalid option -- '%s'", letter)
		case rule == noValue:
			n.printed.WriteString(" -" + letter)
		case rule == requiredValue && word == "" && len(n.rest) == 0:
			n.complain("option requires an argument -- '%s'", letter)
		default:
			if rule == requiredValue && word == "" {
				word = n.take()
			}
			n.printed.WriteString(" -" + letter)
			n.printValue(word)
			return
		}
	}
}

// longMatches returns the declarations, with their colons, that a name spells or abbreviates.
func (n *normalizer) longMatches(name string) (matches []string) {
	for _, declared := range strings.Fields(strings.ReplaceAll(strings.Join(n.long, ","), ",", " ")) {
		if strings.TrimRight(declared, ":") == name {
			return []string{declared}
		}
		if strings.HasPrefix(declared, name) {
			matches = append(matches, declared)
		}
	}
	return matches
}

func (n *normalizer) scanLong(dashes, word string) {
	given, value, attached := strings.Cut(word, "=")
	matches := n.longMatches(given)
	if len(matches) == 0 {
		n.complain("unrecognized option '%s%s'", dashes, word)
		return
	}
	if len(matches) > 1 {
		var list strings.Builder
		for _, declared := range matches {
			list.WriteString(" '" + dashes + strings.TrimRight(declared, ":") + "'")
		}
		n.complain("option '%s%s' is ambiguous; possibilities:%s", dashes, word, &list)
		return
	}
	name := strings.TrimRight(matches[0], ":")
	switch rule := ruleOf(matches[0][len(name):]); {
	case rule == noValue && attached:
		n.complain("option '%s%s' doesn't allow an argument", dashes, name)
	case rule == noValue:
		n.printed.WriteString(" --" + name)
	case rule == requiredValue && !attached && len(n.rest) == 0:
		n.complain("option '%s%s' requires an argument", dashes, name)
	default:
		if rule == requiredValue && !attached {
			value = n.take()
		}
		n.printed.WriteString(" --" + name)
		n.printValue(value)
	}
}
