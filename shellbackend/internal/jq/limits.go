package jq

import "fmt"

// These bounds make a runaway program fail before the process does.
const (
	maxNesting     = 10_000
	maxItems       = 1 << 25
	maxStringBytes = 512 << 20
	// maxCallWeight bounds the summed sizes of the calls in progress, and so the Go stack.
	maxCallWeight = 1_500_000
)

// overLimit is the panic that ends a program which has passed a limit. try cannot catch it.
type overLimit string

func (e overLimit) Error() string { return string(e) }

func checkLimit(amount, limit int, what string) {
	if amount > limit {
		exceed(limit, what)
	}
}

func exceed(limit int, what string) {
	panic(overLimit(fmt.Sprintf("%s exceeds the limit of %d", what, limit)))
}

func checkItems(count int) { checkLimit(count, maxItems, "the length of an array") }
func checkBytes(count int) { checkLimit(count, maxStringBytes, "the length of a string") }

// deeper returns the depth of a value's children.
func deeper(depth int) int {
	checkLimit(depth, maxNesting, "nesting")
	return depth + 1
}

// withinLimits runs work, and returns a passed limit as its error.
func withinLimits(work func() error) (err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case overLimit:
			err = cause
		default:
			panic(cause)
		}
	}()
	return work()
}
