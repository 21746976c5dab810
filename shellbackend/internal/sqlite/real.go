package sqlite

import (
	"fmt"
	"math"
	"math/big"
	"strings"
)

// longReal returns a real number as the json, quote and insert modes print it: with 20 digits, which
// always read back as the same number. The real shell finds them with the 64-bit mantissa of x86's long
// double, whose rounding shows in the last two or three, so the arithmetic here has that precision.
func longReal(value float64) string {
	const digitCount = 20
	switch {
	case value < 0:
		return "-" + longReal(-value)
	case value == 0:
		return "0.0"
	case math.IsInf(value, 0):
		return "1e999"
	}
	mantissa, exponent := normalize(value)
	mantissa.Add(mantissa, extended(5e-20))
	ten := extended(10)
	if mantissa.Cmp(ten) >= 0 {
		mantissa.Mul(mantissa, extended(0.1))
		exponent++
	}
	digits, whole := make([]byte, digitCount), extended(0)
	for i := range digits {
		digit, _ := mantissa.Int64()
		digits[i] = '0' + byte(digit)
		mantissa.Sub(mantissa, whole.SetInt64(digit))
		mantissa.Mul(mantissa, ten)
	}
	switch {
	case exponent < -4 || exponent >= digitCount:
		return withPoint(string(digits), 1) + fmt.Sprintf("e%+03d", exponent)
	case exponent < 0:
		return withPoint(strings.Repeat("0", -exponent)+string(digits), 1)
	}
	return withPoint(string(digits), exponent+1)
}

func extended(value float64) *big.Float { return big.NewFloat(value).SetPrec(64) }

// normalize splits a positive number into a mantissa, from 1 up to 10, and a power of ten.
func normalize(value float64) (mantissa *big.Float, exponent int) {
	type power struct {
		value    float64
		exponent int
	}
	mantissa, scale, next := extended(value), extended(1), extended(0)
	for _, step := range []power{{1e100, 100}, {1e10, 10}, {10, 1}} {
		for mantissa.Cmp(next.Mul(scale, extended(step.value))) >= 0 {
			scale.Set(next)
			exponent += step.exponent
		}
	}
	mantissa.Quo(mantissa, scale)
	for mantissa.Cmp(extended(1e-8)) < 0 {
		mantissa.Mul(mantissa, extended(1e8))
		exponent -= 8
	}
	for mantissa.Cmp(extended(1)) < 0 {
		mantissa.Mul(mantissa, extended(10))
		exponent--
	}
	return mantissa, exponent
}

// withPoint puts a decimal point among digits, and drops the zeros that end them, but for one.
func withPoint(digits string, position int) string {
	fraction := strings.TrimRight(digits[position:], "0")
	if fraction == "" {
		fraction = "0"
	}
	return digits[:position] + "." + fraction
}
