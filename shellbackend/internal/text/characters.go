package text

import "github.com/computerfs/computerfs/internal/pure/ascii"

// isBlank reports whether c separates fields. A newline can be inside a line that ends in NUL.
func isBlank(c byte) bool { return c == ' ' || c == '\t' || c == '\n' }

func isPunctuation(c byte) bool {
	return ascii.IsPrint(c) && c != ' ' && !ascii.IsLetter(c) && !ascii.IsDigit(c)
}

func toUpper(c byte) byte {
	if ascii.IsLetter(c) {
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
	for i < len(text) && ascii.IsDigit(text[i]) {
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
