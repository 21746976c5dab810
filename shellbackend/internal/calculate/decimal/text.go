package decimal

import (
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"
)

const numerals = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"

// Parse reads digits and capitals, with at most one point. One digit alone has its own value in
// any base. Otherwise a digit that is too large counts as the largest.
func Parse(text string, base int) Number {
	whole, fraction, _ := strings.Cut(text, ".")
	if whole = strings.TrimLeft(whole, "0"); len(whole) == 1 && fraction == "" {
		return Of(strings.Index(numerals, whole))
	}
	clamped := strings.Map(func(digit rune) rune { return min(digit, rune(numerals[base-1])) }, "0"+whole+fraction)
	digits, _ := new(big.Int).SetString(clamped, base)
	if base == 10 {
		return Number{digits, len(fraction)}
	}
	divisor := new(big.Int).Exp(big.NewInt(int64(base)), big.NewInt(int64(len(fraction))), nil)
	return Number{unscaled: digits}.over(Number{unscaled: divisor}, len(fraction))
}

// Format spells n as bc does: no 0 before the point, and above base 16 each digit in decimal.
// It calls pause often, since the other bases take long for a large number.
func (n Number) Format(base int, pause func()) string {
	switch {
	case n.Sign() == 0:
		return "0"
	case n.Sign() < 0:
		return "-" + n.Abs().Format(base, pause)
	case n.scale == 0:
		return formatWhole(n.digits(), base, 0, pause)
	}
	one := powerOfTen(n.scale)
	whole, fraction := new(big.Int).QuoRem(n.digits(), one, new(big.Int))
	count := n.scale
	if base != 10 {
		count = 0
		for unit, radix := big.NewInt(1), big.NewInt(int64(base)); unit.Cmp(one) < 0; count++ {
			pause()
			unit.Mul(unit, radix)
			fraction.Mul(fraction, radix)
		}
		fraction.Quo(fraction, one)
	}
	return formatWhole(whole, base, 0, pause) + "." + strings.TrimPrefix(formatWhole(fraction, base, count, pause), " ")
}

// formatWhole gives at least count digits, and none for 0.
func formatWhole(value *big.Int, base, count int, pause func()) string {
	if base <= 16 {
		digits := strings.TrimPrefix(strings.ToUpper(value.Text(base)), "0")
		return strings.Repeat("0", max(0, count-len(digits))) + digits
	}
	var digits []string
	rest, digit, radix := new(big.Int).Set(value), new(big.Int), big.NewInt(int64(base))
	for rest.Sign() != 0 || len(digits) < count {
		pause()
		rest.QuoRem(rest, radix, digit)
		digits = append(digits, fmt.Sprintf(" %0*d", len(strconv.Itoa(base-1)), digit))
	}
	slices.Reverse(digits)
	return strings.Join(digits, "")
}
