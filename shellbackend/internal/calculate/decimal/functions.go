package decimal

// guardDigits are computed beyond the scale, so that the digits kept are the true ones.
const guardDigits = 20

// Functions computes bc's mathematical library to a scale.
type Functions struct {
	Scale int
	// Pause is called at each term of a series.
	Pause func()
}

// series sums first and the terms that next derives from it, until they vanish.
func (f Functions) series(first Number, next func(term Number, index int) Number) Number {
	sum := first
	for term, index := first, 1; term.Sign() != 0; index++ {
		f.Pause()
		term = next(term, index)
		sum = sum.Add(term)
	}
	return sum
}

// Exponential returns e to the power of x.
func (f Functions) Exponential(x Number) (Number, error) {
	whole := x.Int()
	if whole > MaxDigits {
		return Number{}, ErrTooLarge
	}
	if whole < -3*(f.Scale+1) {
		return Number{scale: f.Scale}, nil
	}
	const halvings = 30
	work := f.Scale + 2*guardDigits + max(0, whole/2)
	small := x.over(Of(1<<halvings), work)
	result := f.series(Of(1), func(term Number, index int) Number {
		return term.Multiply(small, work).over(Of(index), work)
	})
	for range halvings {
		f.Pause()
		result = result.Multiply(result, work)
	}
	return result.rescale(f.Scale), nil
}

// Logarithm is the natural one. As in GNU bc, it is hugely negative where it is not defined.
func (f Functions) Logarithm(x Number) (Number, error) {
	if x.Sign() <= 0 {
		return Of(1).Subtract(Number{unscaled: powerOfTen(f.Scale)}).rescale(f.Scale), nil
	}
	work, factor := f.Scale+guardDigits+x.scale, 2
	for ; x.Subtract(Of(1)).Abs().Compare(Number{Of(1).unscaled, 1}) > 0; factor *= 2 {
		f.Pause()
		x = x.root(work)
	}
	ratio := x.Subtract(Of(1)).over(x.Add(Of(1)), work)
	return f.oddSeries(ratio, ratio.Multiply(ratio, work), work).Multiply(Of(factor), 0).rescale(f.Scale), nil
}

// oddSeries sums x + x·step/3 + x·step²/5 and so on.
func (f Functions) oddSeries(x, step Number, work int) Number {
	return f.series(x, func(_ Number, index int) Number {
		x = x.Multiply(step, work)
		return x.over(Of(2*index+1), work)
	})
}

// Arctangent returns radians.
func (f Functions) Arctangent(x Number) (Number, error) {
	return f.arctangent(x, f.Scale+guardDigits).rescale(f.Scale), nil
}

func (f Functions) arctangent(x Number, work int) Number {
	const halvings = 6
	for range halvings {
		f.Pause()
		x = x.over(Of(1).Add(Of(1).Add(x.Multiply(x, work)).root(work)), work)
	}
	return f.oddSeries(x, x.Multiply(x, work).Negate(), work).Multiply(Of(1<<halvings), 0)
}

// Sine takes radians. It has only as many spare digits as GNU's, whose last digit often shows it.
func (f Functions) Sine(x Number) (Number, error) {
	eighth, _ := Functions{f.Scale*11/10 + 2, f.Pause}.Arctangent(Of(1))
	halfTurns := x.Abs().over(eighth, 0).Add(Of(2)).over(Of(4), 0)
	rest := x.Abs().Subtract(halfTurns.Multiply(Of(4), 0).Multiply(eighth, 0))
	if (halfTurns.digits().Bit(0) == 1) != (x.Sign() < 0) {
		rest = rest.Negate()
	}
	work := f.Scale + 2
	step := rest.Multiply(rest, work).Negate()
	return f.series(rest, func(term Number, index int) Number {
		return term.Multiply(step.over(Of(2*index*(2*index+1)), work), work)
	}).rescale(f.Scale), nil
}

// Cosine takes radians. Like Sine, it is no more exact than GNU's.
func (f Functions) Cosine(x Number) (Number, error) {
	wider := Functions{f.Scale * 12 / 10, f.Pause}
	eighth, _ := wider.Arctangent(Of(1))
	sine, err := wider.Sine(x.Add(eighth).Add(eighth))
	return sine.rescale(f.Scale), err
}

// Bessel is the function of the first kind, of a whole order.
func (f Functions) Bessel(order int, x Number) (Number, error) {
	size := x.Abs().Int()
	if size > MaxDigits {
		return Number{}, ErrTooLarge
	}
	if order < 0 {
		order, x = -order, x.Negate()
	}
	work := f.Scale + guardDigits + size
	half, first := x.over(Of(2), work), Of(1)
	for i := 1; i <= order && first.Sign() != 0; i++ {
		f.Pause()
		first = first.Multiply(half, work).over(Of(i), work)
	}
	step := half.Multiply(half, work).Negate()
	return f.series(first, func(term Number, index int) Number {
		return term.Multiply(step, work).over(Of(index*(index+order)), work)
	}).rescale(f.Scale), nil
}
