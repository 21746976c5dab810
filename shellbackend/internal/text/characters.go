package text

func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }
func isSpace(c byte) bool  { return c == ' ' || '\t' <= c && c <= '\r' }
func isPrint(c byte) bool  { return ' ' <= c && c <= '~' }

// isBlank reports whether c separates fields. A newline can be inside a line that ends in NUL.
func isBlank(c byte) bool { return c == ' ' || c == '\t' || c == '\n' }

func isPunctuation(c byte) bool { return isPrint(c) && c != ' ' && !isLetter(c) && !isDigit(c) }

func toUpper(c byte) byte {
	if isLetter(c) {
		return c &^ 0x20
	}
	return c
}

func skipBlanks(line []byte, i int) int {
	for i < len(line) && isBlank(line[i]) {
		i++
	}
	return i
}

// skipField passes over blanks, and then over the word that follows them.
func skipField(line []byte, i int) int {
	for i = skipBlanks(line, i); i < len(line) && !isBlank(line[i]); {
		i++
	}
	return i
}

func skipDigits[Text string | []byte](text Text, i int) int {
	for i < len(text) && isDigit(text[i]) {
		i++
	}
	return i
}

// compareFolded orders as if ASCII letters had one case.
func compareFolded(a, b []byte) int {
	for i := range min(len(a), len(b)) {
		if difference := int(toUpper(a[i])) - int(toUpper(b[i])); difference != 0 {
			return difference
		}
	}
	return len(a) - len(b)
}
