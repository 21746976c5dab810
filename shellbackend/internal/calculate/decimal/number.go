// Package decimal is bc's arithmetic: exact decimal numbers, cut (never rounded) to a scale.
package decimal

import (
	"errors"
	"math"
	"math/big"
)

// MaxDigits bounds a number, because one operation on it cannot be stopped.
const MaxDigits = 1_000_000

// The ways in which arithmetic fails.
var (
	errDivideByZero = errors.New("Divide by zero")
	errModuloByZero = errors.New("Modulo by zero")
	errNegativeRoot = errors.New("Square root of a negative number")
	ErrTooLarge     = errors.New("number exceeds the limit of 1000000 digits")
)

var zero big.Int

// Number is an integer divided by 10 to the power of its scale. It never changes. The zero Number is 0.
type Number struct {
	unscaled *big.Int
	scale    int
}

// Of returns an integer as a Number.
func Of(value int) Number { return Number{unscaled: big.NewInt(int64(value))} }

func (n Number) digits() *big.Int {
	if n.unscaled == nil {
		return &zero
	}
	return n.unscaled
}

func powerOfTen(exponent int) *big.Int {
	return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(exponent)), nil)
}

// Scale returns the number of digits after the point.
func (n Number) Scale() int { return n.scale }

// Sign returns -1, 0 or 1.
func (n Number) Sign() int { return n.digits().Sign() }

// Length returns the number of significant digits.
func (n Number) Length() int { return max(n.scale, len(n.Abs().digits().String())) }

// RoughLength is Length, but quick, and a digit or two out.
func (n Number) RoughLength() int {
	return max(n.scale, int(float64(n.digits().BitLen())*math.Ln2/math.Ln10))
}

// Check returns ErrTooLarge for a number that is too large to go on with.
func (n Number) Check() error {
	if n.RoughLength() > MaxDigits {
		return ErrTooLarge
	}
	return nil
}

// Int returns the whole part, held within 32 bits.
func (n Number) Int() int {
	if whole := n.rescale(0).digits(); whole.BitLen() < 32 {
		return int(whole.Int64())
	}
	return n.Sign() * math.MaxInt32
}

// rescale cuts digits off, or adds zeros.
func (n Number) rescale(scale int) Number {
	switch {
	case scale > n.scale:
		return Number{new(big.Int).Mul(n.digits(), powerOfTen(scale-n.scale)), scale}
	case scale < n.scale:
		return Number{new(big.Int).Quo(n.digits(), powerOfTen(n.scale-scale)), scale}
	}
	return n
}

func align(a, b Number) (x, y *big.Int, scale int) {
	scale = max(a.scale, b.scale)
	return a.rescale(scale).digits(), b.rescale(scale).digits(), scale
}

// Compare returns -1, 0 or 1.
func (n Number) Compare(other Number) int {
	x, y, _ := align(n, other)
	return x.Cmp(y)
}

// Negate returns -n.
func (n Number) Negate() Number { return Number{new(big.Int).Neg(n.digits()), n.scale} }

// Abs returns n without its sign.
func (n Number) Abs() Number { return Number{new(big.Int).Abs(n.digits()), n.scale} }

// Add is exact.
func (n Number) Add(other Number) Number {
	x, y, scale := align(n, other)
	return Number{new(big.Int).Add(x, y), scale}
}

// Subtract is exact.
func (n Number) Subtract(other Number) Number {
	x, y, scale := align(n, other)
	return Number{new(big.Int).Sub(x, y), scale}
}

// Multiply keeps the largest of the three scales, or fewer digits if the product has no more.
func (n Number) Multiply(other Number, scale int) Number {
	product := Number{new(big.Int).Mul(n.digits(), other.digits()), n.scale + other.scale}
	return product.rescale(min(product.scale, max(scale, n.scale, other.scale)))
}

// Divide returns the quotient to the given scale.
func (n Number) Divide(divisor Number, scale int) (Number, error) {
	if divisor.Sign() == 0 {
		return Number{}, errDivideByZero
	}
	return n.over(divisor, scale), nil
}

func (n Number) over(divisor Number, scale int) Number {
	return Number{new(big.Int).Quo(n.rescale(scale+divisor.scale).digits(), divisor.digits()), scale}
}

// Modulo returns what is left after Divide.
func (n Number) Modulo(divisor Number, scale int) (Number, error) {
	if divisor.Sign() == 0 {
		return Number{}, errModuloByZero
	}
	return n.Subtract(n.over(divisor, scale).Multiply(divisor, scale+divisor.scale)), nil
}

// Power raises n to a whole power.
func (n Number) Power(exponent, scale int) (Number, error) {
	count := max(exponent, -exponent)
	bitsEach := max(n.digits().BitLen()-1, 3*n.scale)
	if bitsEach*count > 4*MaxDigits {
		return Number{}, ErrTooLarge
	}
	exact := Number{new(big.Int).Exp(n.digits(), big.NewInt(int64(count)), nil), n.scale * count}
	if exponent < 0 {
		return Of(1).Divide(exact, scale)
	}
	return exact.rescale(min(exact.scale, max(scale, n.scale))), nil
}

// Root returns the square root.
func (n Number) Root(scale int) (Number, error) {
	if n.Sign() < 0 {
		return Number{}, errNegativeRoot
	}
	if n.Compare(Of(1)) == 0 {
		return Of(1), nil
	}
	return n.root(max(scale, n.scale)), nil
}

func (n Number) root(scale int) Number {
	return Number{new(big.Int).Sqrt(n.rescale(2 * scale).digits()), scale}
}
