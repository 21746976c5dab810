package jq

import (
	"cmp"
	"strconv"
	"strings"
)

// literal is a number that a float64 would print otherwise than it was written, such as 1.50 or
// an integer of twenty digits. It keeps its digits until arithmetic is done on it.
type literal struct {
	// text is in the scientific form of the General Decimal Arithmetic, as jq 1.7 prints it.
	text    string
	nearest float64
}

// decimal is digits × 10^exponent. The digits have no leading zero, and are empty for zero.
type decimal struct {
	negative bool
	digits   string
	exponent int
}

// maxExponent is the largest that jq's decimals hold.
const maxExponent = 999_999_999

// parseDecimal takes a text that is known to be a number. It refuses infinity, and too large an exponent.
func parseDecimal(text string) (d decimal, ok bool) {
	d.negative = text[0] == '-'
	text = strings.TrimLeft(text, "+-")
	if mark := strings.IndexAny(text, "eE"); mark >= 0 {
		exponent, err := strconv.Atoi(text[mark+1:])
		if err != nil || exponent > maxExponent || exponent < -maxExponent {
			return d, false
		}
		text, d.exponent = text[:mark], exponent
	}
	whole, fraction, _ := strings.Cut(text, ".")
	d.digits = strings.TrimLeft(whole+fraction, "0")
	d.exponent -= len(fraction)
	return d, text[0] <= '9'
}

// magnitude is the power of ten of the first digit.
func (d decimal) magnitude() int { return d.exponent + max(len(d.digits), 1) - 1 }

func (d decimal) String() string {
	const smallestPlain = -6
	sign := ""
	if d.negative {
		sign = "-"
	}
	digits := cmp.Or(d.digits, "0")
	point := len(digits) + d.exponent
	switch {
	case d.exponent == 0:
		return sign + digits
	case d.exponent < 0 && point > 0:
		return sign + digits[:point] + "." + digits[point:]
	case d.exponent < 0 && d.magnitude() >= smallestPlain:
		return sign + "0." + strings.Repeat("0", -point) + digits
	}
	power := strconv.Itoa(d.magnitude())
	if d.magnitude() >= 0 {
		power = "+" + power
	}
	return sign + strings.TrimSuffix(digits[:1]+"."+digits[1:], ".") + "E" + power
}

func (d decimal) sign() int {
	switch {
	case d.digits == "":
		return 0
	case d.negative:
		return -1
	}
	return 1
}

// compareLiterals compares exactly.
func compareLiterals(a, b literal) int {
	if a.text == b.text {
		return 0
	}
	x, _ := parseDecimal(a.text)
	y, _ := parseDecimal(b.text)
	if x.sign() != y.sign() {
		return cmp.Compare(x.sign(), y.sign())
	}
	return x.sign() * cmp.Or(
		cmp.Compare(x.magnitude(), y.magnitude()),
		cmp.Compare(strings.TrimRight(x.digits, "0"), strings.TrimRight(y.digits, "0")),
	)
}

// survivesFloat reports whether a number is plainly one that a float64 prints as it was written.
// Most are, and this spares them the cost of a literal.
func survivesFloat(text string) bool {
	text = strings.TrimPrefix(text, "-")
	whole, fraction, hasPoint := strings.Cut(text, ".")
	switch {
	case len(whole)+len(fraction) > exactDigits, !isDigits(whole), len(whole) > 1 && whole[0] == '0':
		return false
	case !hasPoint:
		return true
	}
	tiny := whole == "0" && strings.HasPrefix(fraction, "0000")
	return isDigits(fraction) && !strings.HasSuffix(fraction, "0") && !tiny
}

func isDigits(text string) bool {
	for i := range len(text) {
		if text[i]-'0' > 9 {
			return false
		}
	}
	return text != ""
}
