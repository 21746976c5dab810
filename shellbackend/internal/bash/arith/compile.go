// Package arith compiles and evaluates bash's integer expressions.
package arith

import (
	"strings"
)

// Expression is a compiled expression. It is safe for concurrent use.
type Expression struct {
	source string
	root   *node
	err    *Error
}

// Error is a fault in an expression.
type Error struct{ Source, Problem, Token string }

func (e *Error) Error() string {
	return strings.TrimLeft(e.Source, " \t\n") + ": " + e.Problem + ` (error token is "` + e.Token + `")`
}

type operator uint8

const (
	number operator = iota
	variable
	negate
	not
	complement
	assign // left = right, or with combine left op= right
	postfix
	conditional
	comma
	or
	and
	bitOr
	bitXor
	bitAnd
	equal
	unequal
	lessOrEqual
	greaterOrEqual
	less
	greater
	shiftLeft
	shiftRight
	add
	subtract
	multiply
	divide
	remainder
	power
)

// binaries lists longer spellings before their prefixes.
var binaries = [...]struct {
	spelling   string
	operator   operator
	precedence int
	assigns    bool
}{
	{"||", or, 1, false}, {"&&", and, 2, false}, {"==", equal, 6, false}, {"!=", unequal, 6, false},
	{"<<", shiftLeft, 8, true}, {">>", shiftRight, 8, true}, {"<=", lessOrEqual, 7, false},
	{">=", greaterOrEqual, 7, false}, {"**", power, 11, false}, {"|", bitOr, 3, true}, {"^", bitXor, 4, true},
	{"&", bitAnd, 5, true}, {"<", less, 7, false}, {">", greater, 7, false}, {"+", add, 9, true},
	{"-", subtract, 9, true}, {"*", multiply, 10, true}, {"/", divide, 10, true}, {"%", remainder, 10, true},
}

type node struct {
	operator, combine  operator
	value              int64
	reference          Reference
	left, right, other *node
	// rest is the source from the right operand on, which an error quotes.
	rest string
}

// Reference names a variable, or an element of one.
type Reference struct {
	Name string
	// Subscript has not been expanded.
	Subscript string
	Indexed   bool
}

// Both bound the recursion of compiling and evaluating.
const (
	maxDepth     = 1024
	maxOperators = 100_000
)

type compiler struct {
	source, rest string
	// token is the source from the last token on.
	token            string
	depth, operators int
}

// Compile compiles an expression. A syntax error is reported when it is evaluated.
func Compile(source string) (expression *Expression) {
	expression = &Expression{source: source}
	defer func() {
		if cause := recover(); cause != nil {
			expression.err = cause.(*Error)
		}
	}()
	c := compiler{source: source, rest: source}
	c.skipSpace()
	if c.rest == "" {
		expression.root = &node{}
		return expression
	}
	expression.root = c.sequence()
	if c.rest != "" && (isWordByte(c.rest[0]) || strings.IndexByte("():!~", c.rest[0]) >= 0) {
		c.fail("syntax error in expression")
	} else if c.rest != "" {
		c.fail("syntax error: invalid arithmetic operator")
	}
	return expression
}

func (c *compiler) fail(problem string) {
	if c.rest != "" {
		c.token = c.rest
	}
	panic(&Error{Source: c.source, Problem: problem, Token: c.token})
}

func (c *compiler) skipSpace() {
	for c.rest != "" && (c.rest[0] == ' ' || c.rest[0] == '\t' || c.rest[0] == '\n') {
		c.rest = c.rest[1:]
	}
}

func (c *compiler) advance(length int) {
	if c.operators++; c.operators > maxOperators {
		c.fail("expression exceeds the limit on size")
	}
	c.token, c.rest = c.rest, c.rest[length:]
	c.skipSpace()
}

func (c *compiler) take(spelling string) bool {
	found := strings.HasPrefix(c.rest, spelling)
	if found {
		c.advance(len(spelling))
	}
	return found
}

// nested compiles a part that may hold itself.
func (c *compiler) nested(part func(*compiler) *node) *node {
	if c.depth++; c.depth > maxDepth {
		c.fail("expression recursion level exceeded")
	}
	result := part(c)
	c.depth--
	return result
}

func (c *compiler) sequence() *node {
	left := c.assignment()
	for c.take(",") {
		left = &node{operator: comma, left: left, right: c.assignment()}
	}
	return left
}

func (c *compiler) assignment() *node {
	left := c.conditional()
	combine, length := assign, 1
	if i := c.binaryAhead(); i >= 0 {
		combine, length = binaries[i].operator, len(binaries[i].spelling)+1
	} else if !strings.HasPrefix(c.rest, "=") {
		return left
	}
	if left.operator != variable {
		c.fail("attempted assignment to non-variable")
	}
	c.advance(length)
	rest := c.rest
	return &node{operator: assign, combine: combine, left: left, rest: rest, right: c.nested((*compiler).assignment)}
}

func (c *compiler) conditional() *node {
	condition := c.binary(1)
	if !c.take("?") {
		return condition
	}
	then := c.nested((*compiler).sequence)
	if !c.take(":") {
		c.fail("`:' expected for conditional expression")
	}
	return &node{operator: conditional, left: condition, right: then, other: c.nested((*compiler).conditional)}
}

func (c *compiler) binaryAhead() int {
	for i := 0; c.rest != "" && i < len(binaries); i++ {
		if spelling := binaries[i].spelling; spelling[0] == c.rest[0] && strings.HasPrefix(c.rest, spelling) {
			return i
		}
	}
	return -1
}

func (c *compiler) binary(lowest int) *node {
	left := c.unary()
	for {
		i := c.binaryAhead()
		if i < 0 {
			return left
		}
		found := &binaries[i]
		if found.precedence < lowest || found.assigns && strings.HasPrefix(c.rest[len(found.spelling):], "=") {
			return left
		}
		c.advance(len(found.spelling))
		left = &node{operator: found.operator, left: left, rest: c.rest}
		if found.operator == power {
			left.right = c.binary(found.precedence)
		} else {
			left.right = c.binary(found.precedence + 1)
		}
	}
}

// step returns +1 or -1 if ++ or -- comes next.
func (c *compiler) step() int64 {
	if strings.HasPrefix(c.rest, "++") {
		return 1
	}
	if strings.HasPrefix(c.rest, "--") {
		return -1
	}
	return 0
}

func (c *compiler) unary() *node {
	if step := c.step(); step != 0 && startsName(strings.TrimLeft(c.rest[2:], " \t\n")) {
		c.advance(2)
		return &node{operator: assign, combine: add, left: c.variable(), right: &node{value: step}}
	}
	switch {
	case startsName(c.rest):
		target := c.variable()
		if step := c.step(); step != 0 {
			c.advance(2)
			return &node{operator: postfix, left: target, value: step}
		}
		return target
	case c.rest != "" && isWordByte(c.rest[0]):
		return c.number()
	case c.take("-"):
		return &node{operator: negate, left: c.nested((*compiler).unary)}
	case c.take("+"):
		return &node{operator: add, left: c.nested((*compiler).unary), right: &node{}}
	case c.take("!"):
		return &node{operator: not, left: c.nested((*compiler).unary)}
	case c.take("~"):
		return &node{operator: complement, left: c.nested((*compiler).unary)}
	case !c.take("("):
		c.fail("syntax error: operand expected")
	}
	inner := c.nested((*compiler).sequence)
	if !c.take(")") {
		c.fail("missing `)'")
	}
	if inner.operator == variable { // (a) cannot be assigned to
		return &node{operator: add, left: inner, right: &node{}}
	}
	return inner
}

func isWordByte(c byte) bool {
	return c == '_' || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}

func startsName(text string) bool { return text != "" && isWordByte(text[0]) && text[0] > '9' }

func (c *compiler) variable() *node {
	end := 0
	for end < len(c.rest) && isWordByte(c.rest[end]) {
		end++
	}
	reference := Reference{Name: c.rest[:end]}
	start := end
	if strings.HasPrefix(c.rest[end:], "[") {
		for depth := 0; depth > 0 || end == start; end++ {
			if end == len(c.rest) {
				c.fail("bad array subscript")
			} else if c.rest[end] == '[' {
				depth++
			} else if c.rest[end] == ']' {
				depth--
			}
		}
		reference.Subscript, reference.Indexed = c.rest[start+1:end-1], true
	}
	c.advance(end)
	return &node{operator: variable, reference: reference}
}

func (c *compiler) number() *node {
	end := 0
	for end < len(c.rest) && (isWordByte(c.rest[end]) || c.rest[end] == '#' || c.rest[end] == '@') {
		end++
	}
	value, problem := parseNumber(c.rest[:end])
	if problem != "" {
		panic(&Error{Source: c.source[:len(c.source)-len(c.rest)+end], Problem: problem, Token: c.rest[:end]})
	}
	c.advance(end)
	return &node{value: value}
}

const digitNames = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ@_"

func parseNumber(text string) (value int64, problem string) {
	base := int64(10)
	if prefix, digits, found := strings.Cut(text, "#"); found {
		if text[0] == '0' || strings.Contains(digits, "#") {
			return 0, "invalid number"
		}
		if base, problem = parseNumber(prefix); problem != "" || base < 2 || base > 64 {
			return 0, "invalid arithmetic base"
		}
		if text = digits; text == "" {
			return 0, "invalid integer constant"
		}
	} else if len(text) > 1 && text[0] == '0' {
		base = 8
		if text[1]|0x20 == 'x' {
			base, text = 16, text[2:]
		}
	}
	for i := range len(text) {
		digit := int64(strings.IndexByte(digitNames, text[i]))
		if base <= 36 && 36 <= digit && digit < 62 {
			digit -= 26
		}
		if digit >= base {
			return 0, "value too great for base"
		}
		value = value*base + digit
	}
	return value, ""
}

// Decimal returns the value of text if it is a plain decimal number, which needs no compiling.
func Decimal(text string) (value int64, ok bool) {
	digits := strings.TrimPrefix(text, "-")
	if digits == "" || len(digits) > 18 || digits[0] == '0' && len(digits) > 1 {
		return 0, false
	}
	for i := range len(digits) {
		if digits[i]-'0' > 9 {
			return 0, false
		}
		value = value*10 + int64(digits[i]-'0')
	}
	if len(digits) < len(text) {
		value = -value
	}
	return value, true
}
