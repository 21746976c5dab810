package arith

import "testing"

// memory is an environment whose Fail panics with the error.
type memory map[Reference]int64

func (memory) Locate(reference Reference) Reference     { return reference }
func (m memory) Load(reference Reference) int64         { return m[reference] }
func (m memory) Store(reference Reference, value int64) { m[reference] = value }
func (memory) Fail(err *Error)                          { panic(err) }

func evaluate(source string) (value int64, err *Error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = cause.(*Error)
		}
	}()
	return Compile(source).Evaluate(memory{}), nil
}

func FuzzParenthesesChangeNoValue(f *testing.F) {
	for _, seed := range []string{"1+2*3", "a=2,a<<=3,a--", "b[1]++?64#_:~0x1f", "1/0", "2**-1", "(-9223372036854775807-1)/-1"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, source string) {
		want, err := evaluate(source + ",1," + source)
		if err != nil || len(source) > 200 {
			return
		}
		if got, err := evaluate("(" + source + ",1," + source + ")"); err != nil || got != want {
			t.Errorf("%q: got %d and %v, want %d", source, got, err, want)
		}
	})
}
