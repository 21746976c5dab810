package sed

import "testing"

func FuzzParse(f *testing.F) {
	for _, seed := range []string{`1,/a/I!{s/\(a\)[/]/\U\1/2gw f` + "\n}", `$a\`, ":x;y/a\\n/é,/;tx", `s/[[:`, `0~2l 5;\,a,q3`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		script, _ := parse(&settings{sources: []source{{text: text}}})
		for _, in := range script {
			if (in.verb == '{' || in.verb == 'b') && in.number > len(script) {
				t.Errorf("%c jumps past the end, to %d", in.verb, in.number)
			}
		}
	})
}
