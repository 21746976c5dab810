package bc

// quickDigits is the size up to which one operation takes a few milliseconds at most.
const quickDigits = 10_000

// compute returns the result of work on numbers of about that many digits. One operation on large
// ones cannot be stopped, so it runs aside, where an interrupt can leave it to end by itself. work
// must change nothing.
func compute[T any](m *Machine, digits int, work func() (T, error)) T {
	var result T
	var err error
	if digits > quickDigits {
		result, err = aside(m, work)
	} else {
		result, err = work()
	}
	m.env.CheckInterrupt()
	m.check(err)
	return result
}

func aside[T any](m *Machine, work func() (T, error)) (T, error) {
	var result T
	var err error
	ended := make(chan any, 1)
	go func() {
		defer func() { ended <- recover() }()
		result, err = work()
	}()
	select {
	case cause := <-ended:
		if cause != nil {
			panic(cause)
		}
	case <-m.env.Context.Done():
		m.env.CheckInterrupt()
	}
	return result, err
}
