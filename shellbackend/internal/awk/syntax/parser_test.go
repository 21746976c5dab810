package syntax

import (
	"errors"
	"testing"
)

func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		`BEGIN { FS = "\t\x41\101" } $1 ~ /[/]a\/b/, 0 { print $NF, -x^2 > "f" }`,
		"function f(a,\n b) { for (k in a) if ((k, 1) in b) delete a[k][2]; else return 0x1f }",
		`{ while ("c" | getline x > 0) switch (x) { case @/a/: printf("%d", @f(1)); default: next } }`,
		`@include "x"`, `{ substr(1) `, `"\`,
	} {
		f.Add(seed)
	}
	refuse := func(string) (Source, error) { return Source{}, errors.New("no files") }
	f.Fuzz(func(t *testing.T, text string) {
		program, err := Parse([]Source{{Text: text}}, refuse)
		if failure, ok := errors.AsType[*Error](err); ok {
			if failure.Line < 1 || failure.Error() == "" {
				t.Fatalf("the error has no place: %+v", failure)
			}
		} else if err != nil || program == nil {
			t.Fatalf("got %v, %v; want a program or a syntax error", program, err)
		}
	})
}
