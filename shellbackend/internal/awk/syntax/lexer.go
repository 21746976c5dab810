package syntax

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/internal/pure/ascii"
)

type tokenKind int

const (
	endOfText tokenKind = iota
	// A symbol is an operator, a keyword or a newline.
	symbol
	numberToken
	stringToken
	nameToken
	// A callToken is a name that touches an opening parenthesis.
	callToken
	builtinToken
)

type token struct {
	kind        tokenKind
	text        string
	number      float64
	start, line int
}

// lexer reads one token at a time, since only the parser knows whether a slash opens a regex.
// A copy of it is a point to come back to.
type lexer struct {
	source       *Source
	offset, line int
	token        token
	warnings     []*Error
}

// IsKeyword reports whether the grammar reserves a word.
func IsKeyword(word string) bool {
	switch word {
	case "BEGIN", "END", "BEGINFILE", "ENDFILE", "function", "func", "if", "else", "while", "for", "do",
		"break", "continue", "next", "nextfile", "exit", "return", "delete", "in", "getline", "print",
		"printf", "switch", "case", "default":
		return true
	}
	return false
}

func startsName(c byte) bool { return ascii.IsLetter(c) || c == '_' }

// IsName reports whether text is spelled as a variable's name.
func IsName(text string) bool {
	return text != "" && !ascii.IsDigit(text[0]) && nameLength(text) == len(text)
}

func nameLength(text string) int {
	n := 0
	for n < len(text) && (startsName(text[n]) || ascii.IsDigit(text[n])) {
		n++
	}
	return n
}

func (l *lexer) position() Position { return Position{l.source, l.token.line} }

// fail ends the parse with a message that points at the current token.
func (l *lexer) fail(message string) {
	text := l.source.Text
	start := strings.LastIndexByte(text[:l.token.start], '\n') + 1
	excerpt, _, _ := strings.Cut(text[start:], "\n")
	panic(&Error{Position: l.position(), Message: message, Excerpt: excerpt, Column: l.token.start - start})
}

func (l *lexer) advance() {
	l.skipBlanks()
	rest := l.source.Text[l.offset:]
	l.token = token{start: l.offset, line: l.line}
	switch {
	case rest == "":
	case rest[0] == '"':
		l.scanString(rest)
	case ascii.IsDigit(rest[0]) || rest[0] == '.' && len(rest) > 1 && ascii.IsDigit(rest[1]):
		number, length := ScanConstant(rest)
		l.token.number = number
		l.take(numberToken, length)
	case startsName(rest[0]):
		l.scanWord(rest)
	default:
		l.scanSymbol(rest)
	}
}

func (l *lexer) take(kind tokenKind, length int) {
	l.token.kind, l.token.text = kind, l.source.Text[l.offset:l.offset+length]
	l.offset += length
	l.line += strings.Count(l.token.text, "\n")
}

func (l *lexer) skipBlanks() {
	for l.offset < len(l.source.Text) {
		switch rest := l.source.Text[l.offset:]; {
		case rest[0] == ' ' || rest[0] == '\t' || rest[0] == '\r':
			l.offset++
		case strings.HasPrefix(rest, "\\\n") || strings.HasPrefix(rest, "\\\r\n"):
			l.offset += strings.IndexByte(rest, '\n') + 1
			l.line++
		case rest[0] == '#':
			comment, _, _ := strings.Cut(rest, "\n")
			l.offset += len(comment)
		default:
			return
		}
	}
}

func (l *lexer) scanWord(rest string) {
	length := nameLength(rest)
	_, _, builtin := Arity(rest[:length])
	switch {
	case IsKeyword(rest[:length]):
		l.take(symbol, length)
	case builtin:
		l.take(builtinToken, length)
	case strings.HasPrefix(rest[length:], "("):
		l.take(callToken, length)
	default:
		l.take(nameToken, length)
	}
}

func (l *lexer) scanSymbol(rest string) {
	for length := min(3, len(rest)); length > 1; length-- {
		switch rest[:length] {
		case "**=", "**", "+=", "-=", "*=", "/=", "%=", "^=", "==", "<=", ">=", "!=", "++", "--", "&&", "||",
			">>", "!~", "|&":
			l.take(symbol, length)
			l.token.text = strings.Replace(l.token.text, "**", "^", 1)
			return
		}
	}
	if rest[0] == '\\' {
		l.fail("backslash not last character on line")
	}
	if !strings.Contains("\n{}()[];,+-*/%^!><|?:~$=@&.", rest[:1]) {
		l.fail("invalid char '" + rest[:1] + "' in expression")
	}
	l.take(symbol, 1)
}

func (l *lexer) scanString(rest string) {
	for i := 1; i < len(rest) && rest[i] != '\n'; i++ {
		switch rest[i] {
		case '\\':
			i++
		case '"':
			l.take(stringToken, i+1)
			l.token.text = Unescape(rest[1:i], l.warnOfEscape)
			return
		}
	}
	l.fail("unterminated string")
}

func (l *lexer) warnOfEscape(c byte) {
	message := "warning: " + PlainEscape(c)
	for _, earlier := range l.warnings {
		if earlier.Message == message {
			return
		}
	}
	l.warnings = append(l.warnings, &Error{Position: l.position(), Message: message})
}

// PlainEscape words the warning for a backslash before a character that needs none.
func PlainEscape(c byte) string {
	return fmt.Sprintf("escape sequence `\\%c' treated as plain `%c'", c, c)
}

// scanRegex reads the regex that the current token, a slash, opens.
func (l *lexer) scanRegex() string {
	l.token.start++
	rest := l.source.Text[l.token.start:]
	for i := 0; i < len(rest) && rest[i] != '\n'; i++ {
		switch rest[i] {
		case '\\':
			i++
		case '[':
			i += bracketLength(rest[i:]) - 1
		case '/':
			l.offset = l.token.start
			l.take(stringToken, i+1)
			l.advance()
			return strings.ReplaceAll(rest[:i], "\\\n", "")
		}
	}
	l.fail("unterminated regexp")
	return ""
}

// bracketLength measures the bracket expression that opens text, or returns 1 if it is not closed.
func bracketLength(text string) int {
	i := 1
	for _, opener := range []byte("^]") {
		if i < len(text) && text[i] == opener {
			i++
		}
	}
	for ; i < len(text) && text[i] != '\n'; i++ {
		switch {
		case text[i] == '\\':
			i++
		case text[i] == ']':
			return i + 1
		case strings.HasPrefix(text[i:], "[:"):
			if end := i + 2 + nameLength(text[i+2:]); strings.HasPrefix(text[end:], ":]") {
				i = end + 1
			}
		}
	}
	return 1
}

// Unescape replaces the escapes of a string constant. It calls warn for each needless backslash.
func Unescape(text string, warn func(c byte)) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	var plain []byte
	for i := 0; i < len(text); i++ {
		if text[i] != '\\' || i+1 == len(text) {
			plain = append(plain, text[i])
			continue
		}
		i++
		if known := strings.IndexByte(`abfnrtv\"`, text[i]); known >= 0 {
			plain = append(plain, "\a\b\f\n\r\t\v\\\""[known])
		} else if code, n := scanDigits(text[i:min(i+3, len(text))], 8); n > 0 {
			plain, i = append(plain, byte(int(code))), i+n-1
		} else if code, n := scanDigits(text[i+1:min(i+3, len(text))], 16); n > 0 && text[i] == 'x' {
			plain, i = append(plain, byte(code)), i+n
		} else if text[i] != '\n' {
			warn(text[i])
			plain = append(plain, text[i])
		}
	}
	return string(plain)
}

func scanDigits(text string, base int) (number float64, length int) {
	for ; length < len(text) && text[length] >= '0'; length++ {
		digit := strings.IndexByte("0123456789abcdef"[:base], text[length]|0x20)
		if digit < 0 {
			break
		}
		number = number*float64(base) + float64(digit)
	}
	return number, length
}

// ScanConstant reads the decimal, octal or hexadecimal number that opens text.
func ScanConstant(text string) (number float64, length int) {
	if len(text) > 2 && text[0] == '0' && text[1]|0x20 == 'x' {
		if number, length := scanDigits(text[2:], 16); length > 0 {
			return number, length + 2
		}
	}
	number, length = ScanDecimal(text)
	if octal, n := scanDigits(text, 8); n > 1 && n == length && text[0] == '0' {
		return octal, n
	}
	return number, length
}

// ScanDecimal reads the unsigned decimal number that opens text. The length is 0 if there is none.
func ScanDecimal(text string) (number float64, length int) {
	// Up to 15 digits and their power of ten are exact, so one division rounds correctly.
	const exactDigits = 15
	mantissa, scale, digits, point := 0, 1.0, 0, false
	for ; length < len(text); length++ {
		if c := text[length]; ascii.IsDigit(c) {
			mantissa, digits = mantissa*10+int(c-'0'), digits+1
			if point {
				scale *= 10
			}
		} else if c == '.' && !point {
			point = true
		} else {
			break
		}
	}
	if digits == 0 {
		return 0, 0
	}
	exponent := exponentLength(text[length:])
	if exponent == 0 && digits <= exactDigits {
		return float64(mantissa) / scale, length
	}
	number, _ = strconv.ParseFloat(text[:length+exponent], 64) // out of range gives infinity
	return number, length + exponent
}

func exponentLength(text string) int {
	if len(text) < 2 || text[0]|0x20 != 'e' {
		return 0
	}
	start := 1
	if text[1] == '+' || text[1] == '-' {
		start++
	}
	if _, n := scanDigits(text[start:], 10); n > 0 {
		return start + n
	}
	return 0
}
