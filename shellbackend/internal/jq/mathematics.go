package jq

import "math"

func (l library) addMathematics() {
	logGamma := func(x float64) float64 { result, _ := math.Lgamma(x); return result }
	powerOfTen := func(x float64) float64 { return math.Pow(10, x) }
	for name, apply := range map[string]func(float64) float64{
		"floor": math.Floor, "ceil": math.Ceil, "round": math.Round, "trunc": math.Trunc, "fabs": math.Abs,
		"rint": math.RoundToEven, "nearbyint": math.RoundToEven, "sqrt": math.Sqrt, "cbrt": math.Cbrt,
		"exp": math.Exp, "exp2": math.Exp2, "exp10": powerOfTen, "pow10": powerOfTen, "expm1": math.Expm1,
		"log": math.Log, "log2": math.Log2, "log10": logTen, "log1p": math.Log1p, "logb": math.Logb,
		"sin": math.Sin, "cos": math.Cos, "tan": math.Tan, "asin": math.Asin, "acos": math.Acos, "atan": math.Atan,
		"sinh": math.Sinh, "cosh": math.Cosh, "tanh": math.Tanh,
		"asinh": math.Asinh, "acosh": math.Acosh, "atanh": math.Atanh,
		"gamma": logGamma, "lgamma": logGamma, "tgamma": math.Gamma, "erf": math.Erf, "erfc": math.Erfc,
		"j0": math.J0, "j1": math.J1, "y0": math.Y0, "y1": math.Y1,
		"significand": func(x float64) float64 { fraction, _ := math.Frexp(x); return 2 * fraction },
	} {
		l.numeric(name, func(x float64) value { return apply(x) })
	}
	l.numeric("frexp", func(x float64) value { f, exponent := math.Frexp(x); return arrayOf(f, float64(exponent)) })
	l.numeric("modf", func(x float64) value { whole, fraction := math.Modf(x); return arrayOf(fraction, whole) })
	l.numeric("lgamma_r", func(x float64) value { y, sign := math.Lgamma(x); return arrayOf(y, float64(sign)) })
	l.plain("infinite", func(value) (value, error) { return math.Inf(1), nil })
	l.plain("nan", func(value) (value, error) { return math.NaN(), nil })
	l.numberTest("isnan", math.IsNaN)
	l.numberTest("isinfinite", func(x float64) bool { return math.IsInf(x, 0) })
	l.numberTest("isnormal", func(x float64) bool { return math.Abs(x) >= 0x1p-1022 && !math.IsInf(x, 0) })
	l.addMathematicsOfTwo()
}

func (l library) addMathematicsOfTwo() {
	const widest = 1 << 16 // past any exponent, and a bound on the work of a Bessel function
	small := func(x float64) int { return max(-widest, min(toInt(x), widest)) }
	scale := func(x, exponent float64) float64 { return math.Ldexp(x, small(exponent)) }
	for name, apply := range map[string]func(x, y float64) float64{
		"pow": math.Pow, "atan2": math.Atan2, "fmod": math.Mod, "hypot": math.Hypot, "copysign": math.Copysign,
		"drem": math.Remainder, "remainder": math.Remainder, "fdim": math.Dim, "fmax": math.Max, "fmin": math.Min,
		"nextafter": math.Nextafter, "nexttoward": math.Nextafter, "ldexp": scale, "scalb": scale, "scalbln": scale,
		"jn": func(n, x float64) float64 { return math.Jn(small(n), x) },
		"yn": func(n, x float64) float64 { return math.Yn(small(n), x) },
	} {
		l.binary(name, func(_, a, b value) (value, error) {
			if x, y, ok := bothNumbers(a, b); ok {
				return apply(x, y), nil
			}
			if kindOf(a) == numberKind {
				a = b
			}
			return nil, wrongType(a, "number required")
		})
	}
}

// logTen is exact for powers of ten, which math.Log10 is not.
func logTen(x float64) float64 {
	result := math.Log10(x)
	if nearest := math.Round(result); math.Pow10(toInt(nearest)) == x {
		return nearest
	}
	return result
}

func (l library) numeric(name string, apply func(float64) value) {
	l.plain(name, func(in value) (value, error) {
		if number, ok := asNumber(in); ok {
			return apply(number), nil
		}
		return nil, wrongType(in, "number required")
	})
}

func (l library) numberTest(name string, test func(float64) bool) {
	l.plain(name, func(in value) (value, error) {
		number, ok := asNumber(in)
		return ok && test(number), nil
	})
}
