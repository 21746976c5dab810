package script

import "testing"

func TestCompleteTellsWhenAnotherLineIsNeeded(t *testing.T) {
	for source, want := range map[string]bool{
		"echo a\n": true, "fi\n": true, "m[a.b]=1\n": true, "cat <<E\nx\nE\n": true,
		"if true\n": false, "echo 'a\n": false, "a |\n": false, "cat <<E\nx\n": false, "a \\\n": false, "x=$(a\n": false,
	} {
		if got := Complete(source); got != want {
			t.Errorf("%q: want %v", source, want)
		}
	}
}

func FuzzParsingEndsWithATreeOrAnError(f *testing.F) {
	for _, seed := range []string{
		"m[a.b]=1; echo ${m[a.b]:-$((1 $op 2))} {a,b}", "x=$(cat <<E\na\nE)", "((a) | b)", "f() { a; } && `b`",
		"[[ a =~ (b c) && ! -f d ]]", "for ((;;)); do a=([1]=x y); done", "echo \"${x/a/'b'}\" $'\\x41' \xff", "go b; done",
		"j<<\x00",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, source string) {
		ParseWord(source)
		ParseDocument(source)
		for parser := NewParser(source, 1); !parser.Done(); {
			list, err := parser.Next(Dialect{Aliases: map[string]string{"go": "for i in "}})
			if err != nil {
				if err.Message == "" {
					t.Errorf("%q: the error has no words", source)
				}
				return
			}
			for _, statement := range list {
				_ = statement.String()
			}
		}
	})
}
