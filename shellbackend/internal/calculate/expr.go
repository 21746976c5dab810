package calculate

import (
	"errors"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/regex"
	"github.com/computerfs/computerfs/internal/pure/wording"
)

const exprSummary = `Print the value of an expression. The status is 1 if it is empty or 0.
Operators, loosest first: |  &  < <= = != >= >  + -  * / %  STRING : REGEX
Also: ( EXPRESSION ), length S, index S CHARACTERS, substr S START LENGTH, match S REGEX, + WORD`

const deepestExpression = 10000

// exprLevels are the operators, from the loosest to the tightest.
var exprLevels = [...][]string{
	{"|"}, {"&"}, {"<", "<=", "=", "==", "!=", ">=", ">"}, {"+", "-"}, {"*", "/", "%"}, {":"},
}

// expression evaluates its words as it reads them. Every value is a string.
type expression struct {
	env         *command.Env
	words       []string
	next, depth int
	utf8        bool
}

func expr(env *command.Env) error {
	e := expression{env: env, words: env.Args, utf8: !env.ByteLocale()}
	if len(e.words) == 1 && (e.words[0] == "--help" || e.words[0] == "--version") {
		_, err := env.Parse()
		return err
	}
	e.take("--")
	if e.next == len(e.words) {
		return command.Usagef("missing operand")
	}
	value, err := e.binary(0, true)
	if err != nil {
		return err
	}
	if e.next < len(e.words) {
		return command.Errorf("syntax error: unexpected argument %s", wording.Cite(env, e.words[e.next]))
	}
	env.Stdout.Line(value)
	if isFalse(value) {
		env.Status = 1
	}
	return nil
}

func isFalse(value string) bool {
	return value != "-" && strings.TrimLeft(strings.TrimPrefix(value, "-"), "0") == ""
}

func integerOf(value string) (*big.Int, bool) {
	if strings.HasPrefix(value, "+") {
		return nil, false
	}
	return new(big.Int).SetString(value, 10)
}

// take moves past the next word if it is one of the choices, and returns it.
func (e *expression) take(choices ...string) string {
	if e.next == len(e.words) || !slices.Contains(choices, e.words[e.next]) {
		return ""
	}
	e.next++
	return e.words[e.next-1]
}

// binary reads the operators of a level. Unless wanted, it only checks the syntax.
func (e *expression) binary(level int, wanted bool) (string, error) {
	if level == len(exprLevels) {
		return e.primary(wanted)
	}
	left, err := e.binary(level+1, wanted)
	for err == nil {
		operator := e.take(exprLevels[level]...)
		if operator == "" {
			break
		}
		decided := operator == "|" && !isFalse(left) || operator == "&" && isFalse(left)
		var right string
		if right, err = e.binary(level+1, wanted && !decided); err == nil && wanted {
			left, err = e.apply(operator, left, right)
		}
	}
	return left, err
}

func (e *expression) apply(operator, left, right string) (string, error) {
	switch operator {
	case "|":
		if !isFalse(left) {
			return left, nil
		}
		if !isFalse(right) {
			return right, nil
		}
		return "0", nil
	case "&":
		if isFalse(left) || isFalse(right) {
			return "0", nil
		}
		return left, nil
	case ":":
		return e.match(left, right)
	case "+", "-", "*", "/", "%":
		return arithmetic(operator, left, right)
	}
	order := strings.Compare(left, right)
	if a, ok := integerOf(left); ok {
		if b, ok := integerOf(right); ok {
			order = a.Cmp(b)
		}
	}
	if strings.Contains(operator, "<=>"[order+1:order+2]) == (operator == "!=") {
		return "0", nil
	}
	return "1", nil
}

func arithmetic(operator, left, right string) (string, error) {
	a, leftOK := integerOf(left)
	b, rightOK := integerOf(right)
	switch {
	case !leftOK || !rightOK:
		return "", errors.New("non-integer argument")
	case operator == "+":
		a.Add(a, b)
	case operator == "-":
		a.Sub(a, b)
	case operator == "*":
		a.Mul(a, b)
	case b.Sign() == 0:
		return "", errors.New("division by zero")
	case operator == "/":
		a.Quo(a, b)
	default:
		a.Rem(a, b)
	}
	return a.String(), nil
}

func (e *expression) word() (string, error) {
	if e.next == len(e.words) {
		return "", command.Errorf("syntax error: missing argument after %s", wording.Cite(e.env, e.words[e.next-1]))
	}
	e.next++
	return e.words[e.next-1], nil
}

func (e *expression) primary(wanted bool) (string, error) {
	if e.depth++; e.depth > deepestExpression {
		return "", errors.New("the expression exceeds the limit of 10000 levels")
	}
	defer func() { e.depth-- }()
	switch word, err := e.word(); word {
	case "+":
		return e.word()
	case "(":
		return e.parenthesized(wanted)
	case ")":
		return "", errors.New("syntax error: unexpected ')'")
	case "length":
		return e.call(word, 1, wanted)
	case "match", "index":
		return e.call(word, 2, wanted)
	case "substr":
		return e.call(word, 3, wanted)
	default:
		return word, err
	}
}

func (e *expression) parenthesized(wanted bool) (string, error) {
	value, err := e.binary(0, wanted)
	switch {
	case err != nil || e.take(")") != "":
		return value, err
	case e.next == len(e.words):
		return "", command.Errorf("syntax error: expecting ')' after %s", wording.Cite(e.env, e.words[e.next-1]))
	}
	return "", command.Errorf("syntax error: expecting ')' instead of %s", wording.Cite(e.env, e.words[e.next]))
}

func (e *expression) call(name string, count int, wanted bool) (value string, err error) {
	operands := make([]string, count)
	for i := range operands {
		if operands[i], err = e.primary(wanted); err != nil {
			return "", err
		}
	}
	text := e.characters(operands[0])
	switch {
	case !wanted:
		return "", nil
	case name == "length":
		return strconv.Itoa(len(text)), nil
	case name == "match":
		return e.match(operands[0], operands[1])
	case name == "index":
		sought := e.characters(operands[1])
		return strconv.Itoa(1 + slices.IndexFunc(text, func(c string) bool { return slices.Contains(sought, c) })), nil
	default:
		start, length := countOf(operands[1]), countOf(operands[2])
		if start == 0 || start > len(text) {
			return "", nil
		}
		return strings.Join(text[start-1:min(len(text), start-1+length)], ""), nil
	}
}

// countOf gives 0 for anything but a positive integer.
func countOf(value string) int {
	number, _ := strconv.ParseUint(value, 10, 64) // it saturates
	return int(min(number, math.MaxInt32))
}

func (e *expression) characters(text string) (characters []string) {
	if e.utf8 {
		return strings.Split(text, "")
	}
	for i := range len(text) {
		characters = append(characters, text[i:i+1])
	}
	return characters
}

// match gives the first group, or the length, of a match at the start of text.
func (e *expression) match(text, pattern string) (string, error) {
	compiled, err := regex.Compile(pattern,
		regex.Options{Syntax: regex.Basic, Bytes: !e.utf8, Pause: e.env.CheckInterrupt})
	if err != nil {
		return "", err
	}
	found := compiled.FindStringAt(text, 0)
	if found == nil || found[0] != 0 {
		found = make([]int, 4)
	}
	if compiled.Groups() > 0 {
		return text[max(0, found[2]):max(0, found[3])], compiled.Err()
	}
	return strconv.Itoa(len(e.characters(text[:found[1]]))), compiled.Err()
}
