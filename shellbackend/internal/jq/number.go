package jq

import (
	"bytes"
	"errors"
	"math"
	"strconv"
	"strings"
)

// exactDigits is how many decimal digits always survive a float64.
const exactDigits = 15

// parseNumber reads a number as jq does, which allows 01, +1, .5, nan and infinity.
func parseNumber(text string) (value, bool) {
	digits, integer := strings.TrimPrefix(text, "-"), 0
	plain := digits != ""
	for i := 0; plain && i < len(digits); i++ {
		integer, plain = integer*10+int(digits[i]-'0'), digits[i]-'0' <= 9
	}
	switch {
	case plain && len(digits) <= exactDigits && len(digits) == len(text):
		return float64(integer), true
	case strings.EqualFold(digits, "nan"):
		return math.NaN(), true
	case strings.ContainsAny(text, "xX_"):
		return nil, false
	}
	number, err := strconv.ParseFloat(text, 64)
	if err != nil && !errors.Is(err, strconv.ErrRange) {
		return nil, false
	}
	if survivesFloat(text) {
		return number, true
	}
	if exact, ok := parseDecimal(text); ok {
		return literal{text: exact.String(), nearest: number}, true
	}
	return number, true
}

// appendNumber appends the shortest text that reads back as number.
func appendNumber(out []byte, number float64) []byte {
	if integer := int64(number); float64(integer) == number && integer != 0 && math.Abs(number) < 1e15 {
		return strconv.AppendInt(out, integer, 10)
	}
	if math.IsNaN(number) {
		return append(out, "null"...)
	}
	number = max(-math.MaxFloat64, min(number, math.MaxFloat64))
	if size := math.Abs(number); size == 0 || size >= 1e-4 && size < 1e15 {
		return strconv.AppendFloat(out, number, 'f', -1, 64)
	}
	// jq writes an exponent rather than pad with more than fifteen zeros.
	scientific := strconv.AppendFloat(nil, math.Abs(number), 'e', -1, 64)
	mantissa, power, _ := bytes.Cut(scientific, []byte("e"))
	exponent, _ := strconv.Atoi(string(power))
	if exponent < 0 || exponent+1 > max(len(mantissa)-1, 1)+exactDigits {
		return strconv.AppendFloat(out, number, 'e', -1, 64)
	}
	return strconv.AppendFloat(out, number, 'f', -1, 64)
}

// toInt truncates a number, and keeps it in range. NaN becomes the least integer, as in C.
func toInt(number float64) int {
	switch {
	case number >= math.MaxInt64:
		return math.MaxInt64
	case number > math.MinInt64:
		return int(number)
	}
	return math.MinInt64
}

func isNaN(v value) bool {
	number, _ := v.(float64)
	return math.IsNaN(number)
}
