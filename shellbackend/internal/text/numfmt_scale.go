package text

import (
	"math/big"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/ascii"
	"github.com/computerfs/computerfs/internal/pure/wording"
	"github.com/computerfs/computerfs/shellbackend/internal/cformat"
)

const scaleLetters = "KMGTPEZY"

// long returns a number with the precision of C's long double, in which numfmt computes.
func long(value int64) *big.Float { return cformat.LongOf(value).Big() }

func longPower(base int64, exponent int) *big.Float {
	result := long(1)
	for range exponent {
		result.Mul(result, long(base))
	}
	return result
}

func reaches(value, limit *big.Float) bool { return new(big.Float).Abs(value).Cmp(limit) >= 0 }

// parse returns a field's value, and how many decimals it was written with.
func (n *numberFormatter) parse(text string) (value *big.Float, decimals int, err error) {
	const mostDigits = 27
	end := skipDigits(text, len(text)-len(strings.TrimPrefix(text, "-")))
	if strings.HasPrefix(text[end:], ".") {
		decimals = skipDigits(text, end+1) - end - 1
		end += decimals + 1
	}
	if end == 0 || !ascii.IsDigit(text[end-1]) {
		return nil, 0, command.Errorf("invalid number: %s", wording.Cite(n.env, text))
	}
	if end-decimals > mostDigits || decimals > mostDigits {
		return nil, 0, command.Errorf("value too large to be converted: %s", wording.Cite(n.env, text))
	}
	number, _ := cformat.ParseLong(text[:end])
	value = number.Big()
	if end < len(text) {
		factor, err := n.factor(text, strings.TrimLeft(text[end:], " \t"))
		if err != nil {
			return nil, 0, err
		}
		value, decimals = value.Mul(value, factor), 0
	}
	return value.Quo(value.Mul(value, long(n.fromUnit)), long(n.toUnit)), decimals, nil
}

func (n *numberFormatter) factor(text, suffix string) (*big.Float, error) {
	quoted := wording.Cite(n.env, text)
	if suffix == "" || !strings.Contains(scaleLetters, suffix[:1]) {
		return nil, command.Errorf("invalid suffix in input: %s", quoted)
	}
	rest, binary := suffix[1:], n.from == "iec"
	if n.from == "auto" || n.from == "iec-i" {
		rest, binary = strings.CutPrefix(rest, "i")
	}
	power := 1 + strings.Index(scaleLetters, suffix[:1])
	switch {
	case n.from == "none":
		return nil, command.Errorf("rejecting suffix in input: %s (consider using --from)", quoted)
	case n.from == "iec-i" && !binary:
		return nil, command.Errorf("missing 'i' suffix in input: %s (e.g Ki/Mi/Gi)", quoted)
	case rest != "":
		return nil, command.Errorf("invalid suffix in input %s: %s", quoted, wording.Cite(n.env, rest))
	case binary:
		return longPower(1024, power), nil
	default:
		return longPower(1000, power), nil
	}
}

func (n *numberFormatter) format(value *big.Float, decimals int) (string, error) {
	if n.decimals >= 0 {
		decimals = n.decimals
	}
	const exactDigits = 19
	if n.to == "none" && (decimals >= exactDigits || reaches(value, longPower(10, exactDigits-decimals))) {
		return "", command.Errorf("value too large to be printed: '%.6g' (consider using --to)", value)
	}
	if reaches(value, longPower(1000, len(scaleLetters)+1)) {
		return "", command.Errorf("value too large to be printed: '%.6g' (cannot handle values > 999Y)", value)
	}
	suffix := ""
	if n.to == "none" {
		n.round(value, decimals)
	} else {
		decimals, suffix = n.scale(value)
	}
	directive := cformat.Directive{Verb: 'f', Precision: decimals, Zero: true, Width: n.zeros}
	return string(directive.AppendLong(nil, cformat.NewLong(value))) + suffix, nil
}

// scale divides and rounds value, and returns the decimals and the suffix to print it with.
func (n *numberFormatter) scale(value *big.Float) (decimals int, suffix string) {
	base, power := long(1024), 0
	if n.to == "si" {
		base = long(1000)
	}
	for ; reaches(value, base); power++ {
		value.Quo(value, base)
	}
	if n.decimals >= 0 {
		decimals = min(3*power, n.decimals)
	} else if !reaches(value, long(10)) {
		decimals = 1
	}
	n.round(value, decimals)
	if reaches(value, base) && power < len(scaleLetters) {
		value.Quo(value, base)
		power++
	}
	decimals = max(n.decimals, 0)
	if power == 0 {
		return decimals, ""
	}
	if n.decimals < 0 && !reaches(value, long(10)) {
		decimals = 1
	}
	suffix = scaleLetters[power-1 : power]
	if n.to == "iec-i" {
		suffix += "i"
	}
	return decimals, suffix
}

func (n *numberFormatter) round(value *big.Float, decimals int) {
	shift, sign := longPower(10, decimals), int64(value.Sign())
	value.Mul(value, shift)
	if n.rounding == "nearest" {
		value.Add(value, big.NewFloat(float64(sign)/2))
	}
	whole, accuracy := value.Int(nil)
	away := n.rounding == "from-zero" || n.rounding == "up" && sign > 0 || n.rounding == "down" && sign < 0
	if away && accuracy != big.Exact {
		whole.Add(whole, big.NewInt(sign))
	}
	value.Quo(value.SetInt(whole), shift)
}
