// Package units reads and prints sizes with suffixes, as coreutils does.
package units

import (
	"errors"
	"math"
	"math/bits"
	"strconv"
	"strings"
)

const prefixes = "KMGTPEZY"

// The errors of [Parse].
var (
	ErrSyntax = errors.New("invalid size")
	ErrRange  = errors.New("Value too large for defined data type")
)

// Parse reads an unsigned size: digits, a suffix, or both. K and KiB are 1024, KB is 1000, and so
// on up to Y; b is 512. With ErrRange it returns the largest size.
func Parse(text string) (int64, error) {
	text = strings.TrimLeft(text, " \t")
	suffix := strings.TrimLeft(text, "0123456789")
	base, power, ok := parseSuffix(suffix)
	if !ok || text == "" {
		return 0, ErrSyntax
	}
	size := int64(1)
	if digits := text[:len(text)-len(suffix)]; digits != "" {
		var err error
		if size, err = strconv.ParseInt(digits, 10, 64); err != nil {
			return math.MaxInt64, ErrRange
		}
	}
	for range power {
		if size > math.MaxInt64/base {
			return math.MaxInt64, ErrRange
		}
		size *= base
	}
	return size, nil
}

func parseSuffix(suffix string) (base int64, power int, ok bool) {
	switch suffix {
	case "":
		return 1, 0, true
	case "b":
		return 512, 1, true
	}
	power = 1 + max(strings.IndexByte(prefixes, suffix[0]), strings.IndexByte("kmgt", suffix[0]))
	if suffix[1:] == "B" {
		return 1000, power, power > 0
	}
	return 1024, power, power > 0 && (suffix[1:] == "" || suffix[1:] == "iB")
}

// Human prints a size as -h does, rounding up: 1023, 1.0K, 9.9K, 10K, 1.5M.
func Human(size int64) string { return human(size, 1024, prefixes) }

// HumanSI is [Human] in powers of 1000, as --si prints.
func HumanSI(size int64) string { return human(size, 1000, "k"+prefixes[1:]) }

func human(size int64, base uint64, letters string) string {
	if size < int64(base) {
		return strconv.FormatInt(size, 10)
	}
	for unit := base; ; unit, letters = unit*base, letters[1:] {
		high, low := bits.Mul64(uint64(size), 10)
		tenths, rest := bits.Div64(high, low, unit)
		if rest > 0 {
			tenths++
		}
		if tenths < 100 {
			return strconv.FormatUint(tenths/10, 10) + "." + strconv.FormatUint(tenths%10, 10) + letters[:1]
		}
		if whole := (tenths + 9) / 10; whole < base {
			return strconv.FormatUint(whole, 10) + letters[:1]
		}
	}
}
